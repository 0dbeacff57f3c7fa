package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"kiln/scene"
)

// Rule is one [[object]]. Config.Options and Config.Adjust apply it.
type Rule struct {
	File, Name, Material string // globs; an empty one matches everything
	ID                   string // not a glob
	Line                 int    // of its heading in kiln.toml

	object, light []control
}

// A control is a checked value for one of objectKeys or lampKeys.
type control struct {
	name  string
	value any
}

// objectKeys are what rules and extras can set on an object.
var objectKeys = keys[scene.Options]{
	newKey("lightmap_scale", positive(1024), func(o *scene.Options) *float64 { return &o.LightmapScale }),
	newKey("receive", enum[scene.Receive]("lightmap", "probes", "nothing"), func(o *scene.Options) *scene.Receive { return &o.Receive }),
	newKey("cast_shadows", flag, func(o *scene.Options) *bool { return &o.CastShadows }),
	newKey("bounce", flag, func(o *scene.Options) *bool { return &o.Bounce }),
	newKey("uv2", uv2Choice, func(o *scene.Options) *scene.UV2 { return &o.UV2 }),
	newKey("albedo_boost", narrow(between(0.1, maxBoost)), func(o *scene.Options) *float32 { return &o.AlbedoBoost }),
	newKey("emission_scale", narrow(between(0, maxMultiplier)), func(o *scene.Options) *float32 { return &o.EmissionScale }),
	newKey("lod_group", text, func(o *scene.Options) *string { return &o.LODGroup }),
	newKey("lod_level", whole(0, maxLODLevel), func(o *scene.Options) *int { return &o.LODLevel }),
	newKey("chunk", chunkID, func(o *scene.Options) *string { return &o.Chunk }),
	newKey("keep_whole", flag, func(o *scene.Options) *bool { return &o.KeepWhole }),
	newKey("proxy_for", text, func(o *scene.Options) *string { return &o.ProxyFor }),
	newKey("group", groupName, func(o *scene.Options) *string { return &o.LightGroup }),
}

// lampKeys are what rules and extras can set on a scene's light.
var lampKeys = keys[scene.Light]{
	newKey("falloff", falloffChoice, func(l *scene.Light) *scene.Falloff { return &l.Falloff }),
	newKey("range", narrow(lightLength), func(l *scene.Light) *float32 { return &l.Range }),
	newKey("radius", narrow(lightLength), func(l *scene.Light) *float32 { return &l.Radius }),
	newKey("angle", halfAngle, func(l *scene.Light) *float32 { return &l.Radius }),
	newKey("indirect", narrow(bounceScale), func(l *scene.Light) *float32 { return &l.Indirect }),
	newKey("mode", lightMode, func(l *scene.Light) *scene.LightMode { return &l.Mode }),
	newKey("group", groupName, func(l *scene.Light) *string { return &l.Group }),
	newKey("important", flag, func(l *scene.Light) *bool { return &l.Important }),
}

var ruleKeys = slices.Concat(
	keys[Rule]{
		newKey("id", filled, func(r *Rule) *string { return &r.ID }),
		newKey("file", fileGlob, func(r *Rule) *string { return &r.File }),
		newKey("name", nameGlob, func(r *Rule) *string { return &r.Name }),
		newKey("material", nameGlob, func(r *Rule) *string { return &r.Material }),
	},
	keptIn(objectKeys, func(r *Rule) *[]control { return &r.object }),
	// A key that objects have too is read as theirs, and readRule passes it on to lights.
	keptIn(slices.DeleteFunc(slices.Clone(lampKeys), func(k key[scene.Light]) bool { return objectKeys.find(k.name) != nil }),
		func(r *Rule) *[]control { return &r.light }),
)

// keptIn turns keys into ones that keep their values in a rule, to be stored when it matches.
func keptIn[T any](ks keys[T], list func(*Rule) *[]control) keys[Rule] {
	var kept keys[Rule]
	for _, k := range ks {
		kept = append(kept, key[Rule]{k.name, k.parse, func(r *Rule, parsed any) {
			*list(r) = append(*list(r), control{k.name, parsed})
		}})
	}
	return kept
}

func halfAngle(v any) (float32, error) {
	degrees, err := sunAngle(v)
	return radians(degrees / 2), err
}

var chunkPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{0,64}$`)

// chunkID reads a name that is safe as a folder's. An empty one takes a pin away.
func chunkID(v any) (string, error) {
	if s, ok := v.(string); ok && chunkPattern.MatchString(s) {
		return s, nil
	}
	return "", refusal{`a name in quotes of up to 64 letters, digits, - and _, such as "2_-1"`, shape{"type": "string", "maxLength": 64}, v}
}

func readRule(s section) (Rule, error) {
	r := Rule{Line: s.lines[s.path]}
	if err := read(s, ruleKeys, &r); err != nil {
		return r, err
	}
	switch {
	case r.ID == "" && r.File == "" && r.Name == "" && r.Material == "":
		return r, s.errorf("", `[[object]] needs an id, file, name or material to match; name = "*" matches everything`)
	case len(r.object)+len(r.light) == 0:
		return r, s.errorf("", "[[object]] sets nothing; add a key such as lightmap_scale, or remove the rule")
	case r.Material != "" && len(r.light) > 0:
		name := r.light[0].name
		return r, s.errorf(name, "object.%s is for lights, which have no material; match them by file or name", name)
	}
	for _, set := range r.object {
		if r.Material == "" && lampKeys.find(set.name) != nil {
			r.light = append(r.light, set)
		}
	}
	return r, nil
}

// String names the rule for a message, as `kiln.toml:12: [[object]] name = "Crate*"`.
func (r Rule) String() string {
	var globs []string
	for _, g := range [][2]string{{"id", r.ID}, {"file", r.File}, {"name", r.Name}, {"material", r.Material}} {
		if g[1] != "" {
			globs = append(globs, g[0]+" = "+show(g[1]))
		}
	}
	return fmt.Sprintf("%s:%d: [[object]] %s", FileName, r.Line, strings.Join(globs, ", "))
}

func (r *Rule) matches(id, file, name string) bool {
	return (r.ID == "" || matchID(r.ID, id)) && (r.Name == "" || matchName(r.Name, name)) && (r.File == "" || matchFile(r.File, file))
}

func (r *Rule) matchesObject(o *scene.Object) bool {
	return len(r.object) > 0 && r.matches(o.ID, o.File, o.Name) && (r.Material == "" ||
		slices.ContainsFunc(o.Materials, func(m *scene.Material) bool { return m != nil && matchName(r.Material, m.Name) }))
}

func (r *Rule) matchesLight(l *scene.Light) bool {
	return l.File != FileName && r.matches(l.ID, l.File, l.Name) &&
		slices.ContainsFunc(r.light, func(c control) bool { return appliesTo(c.name, l.Type) })
}

// Unmatched returns the rules that set nothing on any of these objects and lights. For a world that
// is read a file at a time, start from Config.Rules and pass each result to the next call.
func Unmatched(rules []Rule, objects []scene.Object, lights []scene.Light) []Rule {
	index, matched := indexRules(rules), make([]bool, len(rules))
	for k := range objects {
		for _, i := range index.candidates(objects[k].ID, objects[k].Name) {
			matched[i] = matched[i] || rules[i].matchesObject(&objects[k])
		}
	}
	for k := range lights {
		for _, i := range index.candidates(lights[k].ID, lights[k].Name) {
			matched[i] = matched[i] || rules[i].matchesLight(&lights[k])
		}
	}
	var unmatched []Rule
	for i, r := range rules {
		if !matched[i] {
			unmatched = append(unmatched, r)
		}
	}
	return unmatched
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
