package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
)

// outline says where the tables and keys of valid TOML are in its text. Tables are named by paths such as "light.0".
type outline struct {
	text   string
	opened map[string]opening
	keys   map[string][]entry // in order
}

// opening is a table's heading, or its opening brace.
type opening struct {
	at     int
	inline bool
}

// entry is one key = value. Its text is start:name for the tables that a dotted key has first, then name:value.
type entry struct {
	key                     string
	start, name, value, end int
	inline                  bool
}

func outlineOf(text string) *outline {
	o := &outline{text, map[string]opening{}, map[string][]entry{}}
	var p unstable.Parser
	p.Reset([]byte(text))
	table, counts := "", map[string]int{}
	for p.NextExpression() {
		node := p.Expression()
		if node.Kind == unstable.KeyValue {
			o.add(table, node, false)
			continue
		}
		parent, last := splitKey("", node)
		table = join(parent, string(last.Data))
		if node.Kind == unstable.ArrayTable {
			counts[table]++
			table = item(table, counts[table]-1)
		}
		o.opened[table] = opening{at: int(last.Raw.Offset)}
	}
	return o
}

// splitKey returns the table that a dotted key leads to, and its last part.
func splitKey(table string, node *unstable.Node) (string, *unstable.Node) {
	parts := node.Key()
	for parts.Next() && !parts.IsLast() {
		table = join(table, string(parts.Node().Data))
	}
	return table, parts.Node()
}

func (o *outline) add(table string, node *unstable.Node, inline bool) {
	table, last := splitKey(table, node)
	e := entry{key: string(last.Data), start: int(node.Raw.Offset), name: int(last.Raw.Offset), inline: inline}
	e.end = e.start + int(node.Raw.Length)
	e.value = e.end - len(strings.TrimLeft(o.text[e.name+int(last.Raw.Length):e.end], " \t="))
	o.keys[table] = append(o.keys[table], e)
	o.descend(join(table, e.key), node.Value())
}

func (o *outline) descend(path string, node *unstable.Node) {
	if node.Kind == unstable.InlineTable {
		o.opened[path] = opening{int(node.Raw.Offset), true}
	}
	for i, children := 0, node.Children(); children.Next(); i++ {
		if child := children.Node(); child.Kind == unstable.KeyValue {
			o.add(path, child, true)
		} else {
			o.descend(item(path, i), child)
		}
	}
}

func (d *Draft) replace(from, to int, with string) { d.text = d.text[:from] + with + d.text[to:] }

// line returns where the line that holds an offset starts, where its text ends, and where the next one starts.
func (d *Draft) line(at int) (start, end, next int) {
	start, next = strings.LastIndexByte(d.text[:at], '\n')+1, len(d.text)
	if i := strings.IndexByte(d.text[at:], '\n'); i >= 0 {
		next = at + i + 1
	}
	return start, at + len(strings.TrimRight(d.text[at:next], "\r\n")), next
}

// appendLines adds a table at the end, after a blank line.
func (d *Draft) appendLines(lines ...string) {
	list := strings.Trim(lines[0], "[]")
	if slices.ContainsFunc(outlineOf(d.text).keys[""], func(e entry) bool { return e.key == list }) {
		d.fail(fmt.Errorf("%s has %s = [...] in place of %s tables, so add this one by hand", FileName, list, lines[0]))
	}
	if d.text != "" {
		if !strings.HasSuffix(d.text, "\n") {
			d.text += d.newline
		}
		d.text += d.newline
	}
	d.text += strings.Join(lines, d.newline) + d.newline
}

// put writes one key of a table, in the way that the table is written.
func (d *Draft) put(table, key string, value any) {
	if d.err != nil {
		return
	}
	o := outlineOf(d.text)
	entries, line := o.keys[table], key+" = "+literal(value)
	i := slices.IndexFunc(entries, func(e entry) bool { return e.key == key })
	opened, isOpened := o.opened[table]
	switch {
	case i >= 0 && value == nil:
		d.remove(entries[i])
	case i >= 0:
		d.rewrite(entries[i], literal(value))
	case value == nil:
	case len(entries) > 0:
		d.insertAfter(entries[len(entries)-1], line)
	case opened.inline:
		d.replace(opened.at+1, opened.at+1, line)
	case isOpened:
		_, end, _ := d.line(opened.at)
		d.replace(end, end, d.newline+line)
	default:
		d.appendLines("["+table+"]", line)
	}
}

// rewrite replaces a value. A comment that was lined up with others stays in its column if it can.
func (d *Draft) rewrite(e entry, value string) {
	const minGap = 2
	old, rest := d.text[e.value:e.end], strings.TrimLeft(d.text[e.end:], " ")
	gap := len(d.text) - e.end - len(rest)
	if strings.HasPrefix(rest, "#") && gap >= minGap && !strings.Contains(old, "\n") {
		value += strings.Repeat(" ", max(gap+utf8.RuneCountInString(old)-utf8.RuneCountInString(value), minGap))
		e.end += gap
	}
	d.replace(e.value, e.end, value)
}

func (d *Draft) insertAfter(e entry, line string) {
	if e.inline {
		d.replace(e.end, e.end, ", "+d.text[e.start:e.name]+line)
		return
	}
	start, _, _ := d.line(e.start)
	_, end, _ := d.line(e.end)
	d.replace(end, end, d.newline+d.text[start:e.name]+line)
}

// remove takes a key away, and leaves its comment.
func (d *Draft) remove(e entry) {
	before, after := strings.TrimRight(d.text[:e.start], " \t"), strings.TrimLeft(d.text[e.end:], " \t")
	switch _, end, _ := d.line(e.end); {
	case e.inline && strings.HasPrefix(after, ","):
		d.text = d.text[:e.start] + strings.TrimLeft(after[1:], " \t")
	case e.inline:
		d.text = strings.TrimSuffix(before, ",") + d.text[e.end:]
	case strings.HasPrefix(after, "#"):
		d.text = d.text[:e.start] + after
	default:
		d.text = strings.TrimSuffix(before, d.newline) + d.text[end:]
	}
}

// removeTable takes away a table that has a heading, with the blank line above it. Comments on lines of their own stay.
func (d *Draft) removeTable(table string) {
	o := outlineOf(d.text)
	if o.opened[table].inline {
		return
	}
	for _, e := range slices.Backward(o.keys[table]) {
		start, _, _ := d.line(e.start)
		_, _, next := d.line(e.end)
		d.replace(start, next, "")
	}
	start, _, next := d.line(o.opened[table].at)
	if strings.HasSuffix(d.text[:start], d.newline+d.newline) {
		start -= len(d.newline)
	}
	d.replace(start, next, "")
}
