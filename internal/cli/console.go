package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"kiln/internal/base/plain"
)

// console is all that a command prints through, so that no name can steer the terminal. Results go
// to standard output, as text or as events; warnings and errors go to standard error.
type console struct {
	out, errs io.Writer
	json      bool
	columns   func() int // the width of the terminal that out is, or 0 if it is none

	status  int    // the width of the status line now showing
	failure string // the last one told, which is not told twice
	writing sync.Mutex
	broken  error // the first fault in writing to out
}

func newConsole(out, errs *os.File) *console {
	return &console{out: out, errs: errs, columns: func() int {
		if !isTerminal(out) {
			return 0
		}
		if width, _, err := term.GetSize(int(out.Fd())); err == nil && width > 0 {
			return width
		}
		return 80
	}}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb" }

func (c *console) write(s string) {
	c.writing.Lock()
	defer c.writing.Unlock()
	if _, err := io.WriteString(c.out, s); err != nil && c.broken == nil {
		c.broken = err
	}
}

// say prints a line, unless --json asks for events alone.
func (c *console) say(format string, args ...any) {
	if !c.json {
		c.clearStatus()
		c.write(plain.Text(fmt.Sprintf(format, args...)) + "\n")
	}
}

// showStatus replaces the line under the cursor.
func (c *console) showStatus(line string) {
	width := utf8.RuneCountInString(line)
	c.write("\r" + line + strings.Repeat(" ", max(min(c.status, c.columns()-1)-width, 0)))
	c.status = width
}

func (c *console) clearStatus() {
	if c.status > 0 {
		c.write("\r" + strings.Repeat(" ", max(c.columns()-1, 0)) + "\r")
		c.status = 0
	}
}

func (c *console) complain(message string) {
	c.clearStatus()
	_, _ = fmt.Fprintln(c.errs, "kiln: "+plain.Text(message)) // there is nowhere left to tell of a fault
}

// warn may be called from any goroutine, while no status is showing.
func (c *console) warn(message string) {
	c.send("warning", fields{"message": message})
	c.complain("warning: " + message)
}

// credentials are those of a server's URL, which a message quotes if it was typed in place of a path.
var credentials = regexp.MustCompile(`\b((?:nats|tls|wss?):/+)\S*@`)

func (c *console) fail(message string) {
	message = credentials.ReplaceAllString(message, "$1")
	if message != c.failure {
		c.failure = message
		c.send("failed", fields{"message": message})
		for fault := range strings.SplitSeq(message, "\n") {
			c.complain(fault)
		}
	}
}

// fields are those of an event that needs no type of its own. They are printed in order of their names.
type fields map[string]any

// send prints an event, if --json asks for them. It must marshal as an object with a key.
func (c *console) send(kind string, event any) {
	if !c.json {
		return
	}
	object, err := json.Marshal(event)
	if err != nil {
		c.complain("warning: an event was left out: " + err.Error())
		return
	}
	c.write(plain.JSON(fmt.Sprintf(`{"event":%q,%s`, kind, object[1:])) + "\n")
}

// table prints rows in columns, of which those in right are aligned right.
func (c *console) table(rows [][]string, right ...int) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(plain.Text(cell)))
		}
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			pad := strings.Repeat(" ", widths[i]-ansi.StringWidth(plain.Text(cell)))
			cells[i] = cell + pad
			if slices.Contains(right, i) {
				cells[i] = pad + cell
			}
		}
		c.say("%s", strings.TrimRight(strings.Join(cells, "  "), " "))
	}
}
