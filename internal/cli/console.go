package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"kiln/internal/base/plain"
	"kiln/internal/build"
)

// console is all that a command prints through, so that no name can steer the terminal. Results go
// to standard output, as text or as events; warnings and errors go to standard error.
type console struct {
	out, errs io.Writer
	json      bool
	columns   func() int // the width of the terminal that out is, or 0 if it is none

	status  int    // the width of the status line now showing
	failure string // the last one told, which is not told twice
	broken  error  // the first fault in writing to out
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

func (c *console) warn(message string) {
	c.send(build.Warning{Message: message})
	c.complain("warning: " + message)
}

// credentials are those of a server's URL, which a message quotes if it was typed in place of a path.
var credentials = regexp.MustCompile(`\b((?:nats|tls|wss?):/+)\S*@`)

func (c *console) fail(message string) {
	message = credentials.ReplaceAllString(message, "$1")
	if message != c.failure {
		c.failure = message
		c.send(build.Failed{Message: message})
		for fault := range strings.SplitSeq(message, "\n") {
			c.complain(fault)
		}
	}
}

// send prints one of the workspace's events, if --json asks for them.
func (c *console) send(e build.Event) {
	if c.json {
		c.sendOwn(e.Kind(), e)
	}
}

// sendOwn does the same for an event of a command's own. fields must marshal as an object with a key.
func (c *console) sendOwn(event string, fields any) {
	if c.json {
		object, err := json.Marshal(fields)
		c.sendLine(fmt.Appendf(nil, `{"event":%q,%s`+"\n", event, strings.TrimPrefix(string(object), "{")), err)
	}
}

func (c *console) sendLine(line []byte, err error) {
	if err != nil {
		c.complain("warning: an event was left out: " + err.Error())
		return
	}
	c.write(plain.JSON(strings.TrimSuffix(string(line), "\n")) + "\n")
}
