package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"kiln/scene/quality"
)

// Waiver is one [[waiver]]: a seam that is known and accepted.
type Waiver struct {
	Objects [2]string // each a name or an ID, alone or after "file.glb:"
	Reason  string
	Ceiling float64 // the largest error that is accepted; 0 is any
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
		newKey(&w.Ceiling, "ceiling", 0, fraction).
			doc("The largest error that is accepted. A seam that gets worse than this fails again. 0 accepts any."),
	}}
}

// Covers reports whether the waiver accepts so large an error.
func (w *Waiver) Covers(seamError float64) bool {
	return w != nil && (w.Ceiling == 0 || seamError <= w.Ceiling)
}

// WaiverFor returns the first waiver for the seam between two objects, in either order, or nil.
func (c *Config) WaiverFor(a, b quality.Object) *Waiver {
	if i := c.waiverIndex(a, b); i < len(c.Waivers) {
		return &c.Waivers[i]
	}
	return nil
}

func (c *Config) waiverIndex(a, b quality.Object) int {
	if len(c.Waivers) == 0 { // spares normalising the names
		return 0
	}
	isA, isB := namedBy(a), namedBy(b)
	for i, w := range c.Waivers {
		if isA(w.Objects[0]) && isB(w.Objects[1]) || isB(w.Objects[0]) && isA(w.Objects[1]) {
			return i
		}
	}
	return len(c.Waivers)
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

// Waive accepts the seam between two objects up to a ceiling. A waiver that it has already is rewritten.
func (d *Draft) Waive(a, b quality.Object, reason string, ceiling float64) {
	if strings.TrimSpace(reason) == "" {
		d.fail(errors.New("a waiver needs a reason"))
	}
	i := d.Config.waiverIndex(a, b)
	if i == len(d.Config.Waivers) {
		objects := fmt.Sprintf("objects = [%s, %s]", quote(lastingName(a)), quote(lastingName(b)))
		if lastingName(a) != fullName(a) || lastingName(b) != fullName(b) {
			objects += fmt.Sprintf("  # %s and %s", quote(a.Name), quote(b.Name))
		}
		d.appendLines("[[waiver]]", objects)
	}
	d.put(item("waiver", i), "reason", reason)
	d.put(item("waiver", i), "ceiling", ceiling)
	d.check()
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
