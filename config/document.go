package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"kiln/internal/base/plain"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	encodings "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A document is the settings as they were written, and where each was written.
type document struct {
	values map[string]any
	// lines and sets are indexed by paths such as "trace.samples" and "light.0.type".
	lines map[string]int
	sets  map[string]string // the --set that gave a value
}

// decode drops a byte-order mark, and turns UTF-16 that has one into UTF-8.
func decode(file []byte) ([]byte, error) {
	source, _, err := transform.Bytes(encodings.BOMOverride(transform.Nop), file)
	return source, err
}

func parseDocument(file []byte) (*document, error) {
	source, err := decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; save it as UTF-8", FileName, err)
	}
	d := &document{values: map[string]any{}, lines: map[string]int{}, sets: map[string]string{}}
	if err := toml.Unmarshal(source, &d.values); err != nil {
		return nil, syntaxError(source, err)
	}
	d.findLines(source)
	return d, nil
}

func syntaxError(source []byte, err error) error {
	cause := plain.Text(strings.TrimPrefix(err.Error(), "toml: "))
	var at *toml.DecodeError
	if !errors.As(err, &at) {
		return fmt.Errorf("%s: %s", FileName, cause)
	}
	row, _ := at.Position()
	lines := strings.Split(string(source), "\n")
	line := strings.TrimSpace(lines[min(max(row, 1), len(lines))-1])
	shown := plain.Text(strings.ReplaceAll(line, "\t", " "))
	return fmt.Errorf("%s:%d: %s, in `%.100s`; %s", FileName, row, cause, shown, syntaxAdvice(line, cause))
}

func syntaxAdvice(line, cause string) string {
	switch {
	case !utf8.ValidString(line) || strings.ContainsRune(line, 0):
		return "save the file as UTF-8"
	case strings.Contains(line, "\r"):
		return "save the file with LF or CRLF line ends, not CR alone"
	case strings.ContainsAny(line, "\u00a0\u202f\u3000"):
		return "replace the no-break or wide space with a plain one"
	case strings.HasPrefix(line, "version https://git-lfs"):
		return "this is a Git LFS pointer, so run git lfs pull"
	case strings.HasPrefix(line, "<<<<<<<"):
		return "finish the merge that left this mark"
	case strings.Contains(line, `\`) && strings.Contains(line, `"`):
		return "a backslash in double quotes starts an escape, so " + slashAdvice
	case strings.ContainsAny(line, "“”‘’"):
		return `use straight quotes (")`
	case strings.Contains(cause, "already"):
		return "write each key and each [table] once"
	}
	return `write key = value, with text in "quotes", decimals as 0.5, lists as [1, 2] and comments after #`
}

// findLines notes the line of every key and heading in valid TOML.
func (d *document) findLines(source []byte) {
	finder := lineFinder{source: source, line: 1, lines: d.lines}
	var p unstable.Parser
	p.Reset(source)
	table, counts := "", map[string]int{}
	for p.NextExpression() {
		switch node := p.Expression(); node.Kind {
		case unstable.Table:
			table = finder.heading(node, counts)
		case unstable.ArrayTable:
			list := finder.heading(node, counts)
			table = join(list, strconv.Itoa(counts[list]))
			counts[list]++
			d.lines[table] = finder.line
		case unstable.KeyValue:
			finder.value(finder.key(table, node), node.Value())
		}
	}
}

// A lineFinder counts lines as it is led through a file from top to bottom.
type lineFinder struct {
	source       []byte
	offset, line int
	lines        map[string]int
}

// maxPath is the length past which a path cannot be a setting's, and is not worth noting.
const maxPath = 200

func (f *lineFinder) note(path string, node *unstable.Node) {
	if offset := int(node.Raw.Offset); offset > f.offset {
		f.line += bytes.Count(f.source[f.offset:offset], []byte("\n"))
		f.offset = offset
	}
	if f.lines[path] == 0 {
		f.lines[path] = f.line
	}
}

func (f *lineFinder) key(path string, node *unstable.Node) string {
	for parts := node.Key(); parts.Next() && len(path) < maxPath; {
		path = join(path, string(parts.Node().Data))
		f.note(path, parts.Node())
	}
	return path
}

// heading is key for the name of a table, which may lead through the last item of a list of tables.
func (f *lineFinder) heading(node *unstable.Node, counts map[string]int) (path string) {
	for parts := node.Key(); parts.Next() && len(path) < maxPath; {
		if counts[path] > 0 {
			path = item(path, counts[path]-1)
		}
		path = join(path, string(parts.Node().Data))
		f.note(path, parts.Node())
	}
	return path
}

func (f *lineFinder) value(path string, node *unstable.Node) {
	for i, children := 0, node.Children(); children.Next(); i++ {
		switch child := children.Node(); child.Kind {
		case unstable.KeyValue:
			f.value(f.key(path, child), child.Value())
		case unstable.InlineTable:
			item := join(path, strconv.Itoa(i))
			f.note(item, child)
			f.value(item, child)
		}
	}
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

// A section is one table of a document.
type section struct {
	*document
	path   string // "light.0"
	values map[string]any
}

// names returns the section's keys in the order they were written, so the first fault is told first.
func (s section) names() []string {
	names := slices.Sorted(maps.Keys(s.values))
	slices.SortStableFunc(names, func(a, b string) int { return s.lines[join(s.path, a)] - s.lines[join(s.path, b)] })
	return names
}

func (s section) has(name string) bool { return s.values[name] != nil }

// where names the section's place in the file, for a later message.
func (s section) where() string { return FileName + ":" + strconv.Itoa(s.lines[s.path]) }

// errorf returns an error placed at a key, or at the section's heading if the key was not written.
func (s section) errorf(name, format string, args ...any) error {
	place, path := FileName, join(s.path, name)
	if set, ok := s.sets[path]; ok {
		place = "--set " + plain.Text(set)
	} else if line := max(s.lines[path], s.lines[s.path]); line > 0 {
		place += ":" + strconv.Itoa(line)
	}
	return fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...))
}
