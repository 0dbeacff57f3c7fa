package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// Rule is one [[object]]. Config.OptionsOf and Config.Adjust apply it.
type Rule struct {
	File, Name, Material string // globs; an empty one matches everything
	ID                   string // not a glob
	Line                 int    // of its heading in kiln.toml

	forObjects, forLights []control
	scenario              int // the one that has it, from 1; or 0
}

// A control is a checked value for one of objectControls or lightControls.
type control struct {
	name  string
	value any
}

func (ks keys) apply(controls []control) {
	for _, c := range controls {
		ks.find(c.name).store(c.value)
	}
}

// controls returns the values that a section, once it has been read, gives for ks.
func (ks keys) controls(s section) (controls []control) {
	for _, name := range s.names() {
		if k := ks.find(name); k != nil {
			value, _ := k.parse(s.values[name])
			controls = append(controls, control{name, value})
		}
	}
	return controls
}

// lightOverrides replace what a scene file says of a light. Only rules have them.
func lightOverrides(l *scene.Light) keys {
	var towards mgl64.Vec3
	aim := newKey(&towards, "direction", nil, direction).doc("Replaces the way that a light travels.")
	aim.store = func(v any) {
		to := v.(mgl64.Vec3)
		if l.Up != (scene.Vec3{}) {
			turn := mgl64.QuatBetweenVectors(l.Direction.Wide(), to)
			l.Up = scene.Narrow(perpendicularUp(to, turn.Rotate(l.Up.Wide())))
		}
		l.Direction = scene.Narrow(to)
	}
	strength := newKey(&l.Intensity, "intensity", nil, narrow(between(0, maxIntensity))).
		doc("Replaces a light's intensity. It is in the units of `[[light]]`, whatever `light_units` says.")
	strength.store = func(v any) { l.Intensity, l.Rating.Lumens, l.Rating.AsMeasured = v.(float32), 0, false }
	return keys{
		newKey(&l.Color, "color", nil, color).doc("Replaces a light's colour."),
		strength,
		newKey(&l.Position, "position", nil, vector).
			doc("Replaces a light's position. That of a prefab's light is in the prefab's space."),
		aim,
	}
}

func (c *Config) ruleTable() table { return c.ruleTableOf(objectControls) }

// ruleTableOf declares a rule that can set some controls on objects, and all on lights.
func (c *Config) ruleTableOf(controls func(*scene.Options) keys) table {
	var r Rule
	object := controls(new(scene.Options))
	light := slices.Concat(lightOverrides(new(scene.Light)), lightControls(new(scene.Light)))
	lightOnly := slices.DeleteFunc(slices.Clone(light), func(k *key) bool { return object.find(k.name) != nil })
	ks := slices.Concat(keys{
		newKey(&r.ID, "id", nil, filled).doc("Matches the ID of an object or light. It is not a glob."),
		newKey(&r.File, "file", nil, fileGlob).doc("A glob that matches the scene file's path."),
		newKey(&r.Name, "name", nil, nameGlob).doc("A glob that matches the name of an object or light."),
		newKey(&r.Material, "material", nil, nameGlob).
			doc("A glob that matches any of an object's materials. The rule then applies to the whole object, " +
				"unlike a `[[material]]`."),
	}, object, lightOnly)
	next := func() table { return c.ruleTableOf(controls) }
	return table{name: "object", keys: ks, next: next, finish: func(s section) error {
		r.Line = s.lines[s.path]
		r.forObjects = object.controls(s)
		if r.Material == "" {
			r.forLights = light.controls(s)
		} else if stray := lightOnly.controls(s); stray != nil {
			return s.errorf(stray[0].name,
				"object.%s is for lights, which have no material; match them by file or name", stray[0].name)
		}
		switch {
		case r.ID == "" && r.File == "" && r.Name == "" && r.Material == "":
			return s.errorf("", `[[object]] needs an id, file, name or material to match; name = "*" matches all`)
		case s.has("lumens") && s.has("intensity"):
			return s.errorf("lumens", "object.lumens and intensity both say how strong a light is; remove one")
		case r.forObjects == nil && r.forLights == nil:
			return s.errorf("", "[[object]] sets nothing; add a key such as %s, or remove the rule", object[0].name)
		}
		c.Rules = append(c.Rules, r)
		return nil
	}}
}

// String names the rule for a message, as `kiln.toml:12: [[object]] name = "Crate*"`.
func (r Rule) String() string {
	var globs []string
	for _, g := range [][2]string{{"id", r.ID}, {"file", r.File}, {"name", r.Name}, {"material", r.Material}} {
		if g[1] != "" {
			globs = append(globs, g[0]+" = "+show(g[1]))
		}
	}
	heading := "[[object]]"
	if r.scenario > 0 {
		heading = "[[scenario.object]]"
	}
	return fmt.Sprintf("%s:%d: %s %s", FileName, r.Line, heading, strings.Join(globs, ", "))
}

func (r *Rule) matches(id, file, name string) bool {
	return (r.ID == "" || matchID(r.ID, id)) && (r.Name == "" || matchName(r.Name, name)) &&
		(r.File == "" || matchFile(r.File, file))
}

// Subject is as much of an object as a rule can match.
type Subject struct {
	ID, File, Name string
	Materials      []*scene.Material
}

// SubjectOf returns what rules see of an object.
func SubjectOf(o *scene.Object) Subject { return Subject{o.ID, o.File, o.Name, o.Materials} }

func (r *Rule) matchesObject(o Subject) bool {
	isNamed := func(m *scene.Material) bool { return m != nil && matchName(r.Material, m.Name) }
	return len(r.forObjects) > 0 && r.matches(o.ID, o.File, o.Name) &&
		(r.Material == "" || slices.ContainsFunc(o.Materials, isNamed))
}

// matchesLight passes over a [[light]], whose values are written in it, unless a scenario changes those.
func (r *Rule) matchesLight(l *scene.Light) bool {
	return (l.File != FileName || r.scenario > 0) && r.matches(l.ID, l.File, l.Name) &&
		slices.ContainsFunc(r.forLights, func(c control) bool { return lightHas(l.Type, c.name) })
}

// ForObjects returns, as text, all that a rule does to objects, wherever it stands in the file.
func (r Rule) ForObjects() string {
	r.Line, r.forLights = 0, nil
	return fmt.Sprintf("%#v", r)
}

// Matcher finds the rules that set something on the things of a file.
type Matcher struct {
	rules []Rule
	index *ruleIndex
}

// Matcher returns one for AllRules.
func (c *Config) Matcher() Matcher {
	rules := c.AllRules()
	return Matcher{rules, indexRules(rules)}
}

// Matching returns, in order, the rules that set something on any of these objects and lights.
func (m Matcher) Matching(objects []Subject, lights []scene.Light) (rules []Rule) {
	matched := map[int]bool{}
	for _, o := range objects {
		for _, i := range m.index.candidates(o.ID, o.Name) {
			matched[i] = matched[i] || m.rules[i].matchesObject(o)
		}
	}
	for k := range lights {
		for _, i := range m.index.candidates(lights[k].ID, lights[k].Name) {
			matched[i] = matched[i] || m.rules[i].matchesLight(&lights[k])
		}
	}
	for _, i := range slices.Sorted(maps.Keys(matched)) {
		if matched[i] {
			rules = append(rules, m.rules[i])
		}
	}
	return rules
}

// SameForObjects reports whether two lists of rules do the same to any object.
func SameForObjects(a, b []Rule) bool {
	forObjects := func(rules []Rule) []Rule {
		return slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool { return len(r.forObjects) == 0 })
	}
	same := func(a, b Rule) bool { return a.ForObjects() == b.ForObjects() }
	return slices.EqualFunc(forObjects(a), forObjects(b), same)
}

// ruleIndex finds the rules that may match a thing, so that a rule for each object does not cost their square.
type ruleIndex struct {
	byID, byName map[string][]int
	others       []int
}

// idStem returns an ID without the suffixes that tell copies apart.
func idStem(id string) string {
	stem, _, _ := strings.Cut(id, "~")
	return stem
}

func indexRules(rules []Rule) *ruleIndex {
	x := &ruleIndex{byID: map[string][]int{}, byName: map[string][]int{}}
	for i, r := range rules {
		switch id, name := idStem(r.ID), composed(r.Name); {
		case r.ID != "":
			x.byID[id] = append(x.byID[id], i)
		case name != "" && !strings.ContainsAny(name, "*?[{\\"):
			x.byName[name] = append(x.byName[name], i)
		default:
			x.others = append(x.others, i)
		}
	}
	return x
}

// candidates returns the indices of rules, in order.
func (x *ruleIndex) candidates(id, name string) []int {
	found := slices.Concat(x.others, x.byID[idStem(id)], x.byName[composed(name)])
	slices.Sort(found)
	return found
}
