package config

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"unicode"

	encodings "golang.org/x/text/encoding/unicode"

	"kiln/internal/base/atomicfile"
	"kiln/scene/quality"
)

// Waiver is one [[waiver]]: a seam that is known and accepted.
type Waiver struct {
	Objects [2]string // each a name or an ID, alone or after "file.glb:"
	Reason  string
}

var twoNames = tuple(2, `two names, such as ["Road", "docks.glb:Pier"]`, filled,
	func(names []string) [2]string { return [2]string(names) })

func (c *Config) waiverTable() table {
	var w Waiver
	add := func(section) error {
		c.Waivers = append(c.Waivers, w)
		return nil
	}
	return table{name: "waiver", next: c.waiverTable, finish: add, keys: keys{
		newKey(&w.Objects, "objects", nil, twoNames).required(`the seam's two objects; add objects = ["A", "B"]`).
			doc("The seam's two objects, in either order. Each is a name or an ID, not a glob. " +
				"To limit one to a file, write `path/file.glb:Name`."),
		newKey(&w.Reason, "reason", nil, filled).required(`a reason; add reason = "why this seam is accepted"`).
			doc("Why the seam is accepted."),
	}}
}

// Waived returns the reason of the first waiver for the seam between two objects, in either order.
func (c *Config) Waived(a, b quality.Object) (reason string, ok bool) {
	isA, isB := namedBy(a), namedBy(b)
	for _, w := range c.Waivers {
		if isA(w.Objects[0]) && isB(w.Objects[1]) || isB(w.Objects[0]) && isA(w.Objects[1]) {
			return w.Reason, true
		}
	}
	return "", false
}

func namedBy(o quality.Object) func(string) bool {
	short, full := composed(validText(o.Name)), composed(fullName(o))
	return func(name string) bool {
		typed := composed(name)
		return typed == short || typed == full || matchID(strings.TrimPrefix(name, o.File+":"), o.ID)
	}
}

func fullName(o quality.Object) string {
	if o.File == "" {
		return validText(o.Name)
	}
	return validText(o.File + ":" + o.Name)
}

// lastingName returns what a new waiver calls an object: the ID that it was given, which outlasts its
// name, or else that name.
func lastingName(o quality.Object) string {
	if o.ID == "" || strings.HasPrefix(o.ID, o.File+"#") {
		return fullName(o)
	}
	return validText(o.File + ":" + o.ID)
}

// validText gives the nearest that TOML can hold to a name that is not UTF-8.
func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }

// editing keeps two edits at once from losing one of them.
var editing sync.Mutex

// AddWaiver appends a waiver to dir/kiln.toml, which it creates if need be. The bytes already there
// stay as they are, and a reader sees the old file or the new one, never a part.
func AddWaiver(dir string, a, b quality.Object, reason string) error {
	if strings.TrimSpace(reason) == "" {
		return errors.New("a waiver needs a reason")
	}
	editing.Lock()
	defer editing.Unlock()
	path := filepath.Join(dir, FileName)
	file, err := readFile(path)
	if err != nil {
		return err
	}
	if _, err := parse(file, nil); err != nil {
		return err
	}
	objects := fmt.Sprintf("[%s, %s]", quote(lastingName(a)), quote(lastingName(b)))
	if lastingName(a) != fullName(a) || lastingName(b) != fullName(b) {
		objects += fmt.Sprintf("  # %s and %s", quote(a.Name), quote(b.Name))
	}
	file, err = appendLines(file, fmt.Sprintf("[[waiver]]\nobjects = %s\nreason = %s\n", objects, quote(reason)))
	if err != nil {
		return err
	}
	if _, err := parse(file, nil); err != nil {
		return fmt.Errorf("cannot add a [[waiver]] to the end of %s, so add it by hand: %w", FileName, err)
	}
	return atomicfile.Edit(path, file)
}

// appendLines adds a blank line and more lines, in the file's own encoding and line ends.
func appendLines(file []byte, lines string) ([]byte, error) {
	source, err := decode(file)
	if err != nil {
		return nil, err
	}
	if len(source) > 0 {
		lines = "\n" + lines
		if !bytes.HasSuffix(source, []byte("\n")) {
			lines = "\n" + lines
		}
	}
	if bytes.Contains(source, []byte("\r\n")) {
		lines = strings.ReplaceAll(lines, "\n", "\r\n")
	}
	orders := map[string]encodings.Endianness{"\xff\xfe": encodings.LittleEndian, "\xfe\xff": encodings.BigEndian}
	for mark, order := range orders {
		if bytes.HasPrefix(file, []byte(mark)) {
			lines, err = encodings.UTF16(order, encodings.IgnoreBOM).NewEncoder().String(lines)
		}
	}
	return append(file, lines...), err
}

// quote writes a TOML string that stays on one line.
func quote(s string) string {
	var out strings.Builder
	for _, r := range validText(s) {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&out, `\u%04X`, r)
		default:
			out.WriteRune(r)
		}
	}
	return `"` + out.String() + `"`
}
