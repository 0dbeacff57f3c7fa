package config

import (
	"cmp"
	"fmt"
	"slices"

	"kiln/scene"
)

// MaterialRule is one [[material]].
type MaterialRule struct {
	Line int // of its heading in kiln.toml

	name, file, object string // globs; an empty one matches everything
	controls           []control
}

// paint is a material as rules see it.
type paint struct {
	scene.Material
	emissionScale       float32
	attenuationColor    *scene.RGB
	attenuationDistance float32
}

func (p *paint) keys() keys {
	return keys{
		newKey(&p.Shadowless, "cast_shadows", nil, convert(flag, func(on bool) bool { return !on })).
			doc("Whether it blocks light. It bounces light either way."),
		newKey(&p.BaseColor.RGB, "albedo", nil, rgb(1)).
			doc("Replaces its base colour, which a texture still multiplies."),
		newKey(&p.Emission, "emission", nil, rgb(maxIntensity)).
			doc("Replaces its emission, in nits, which a texture still multiplies."),
		newKey(&p.emissionScale, "emission_scale", nil, narrow(emissionScale)).doc("Multiplies its emission."),
		newKey(&p.Translucency, "translucency", nil, narrow(between(0, 1))).
			doc("The share of light that it passes diffusely instead of reflecting it. " +
				"That light takes the base colour, unless the material was translucent already."),
		newKey(&p.Transmission, "transmission", nil, narrow(between(0, 1))).
			doc("The share of light that goes straight through, tinted by the base colour."),
		newKey(&p.attenuationColor, "attenuation_color", nil, optional(rgb(1))).
			doc("What is left of white light after the attenuation distance, inside a closed mesh that transmits."),
		newKey(&p.attenuationDistance, "attenuation_distance", 1, narrow(between(1e-6, 1e6))).
			doc("The depth at which light has the attenuation colour."),
	}
}

func (c *Config) materialTable() table {
	var r MaterialRule
	controls := new(paint).keys()
	ks := append(keys{
		newKey(&r.name, "name", nil, nameGlob).required(`a name; name = "*" matches all`).
			doc("A glob that matches the material's name."),
		newKey(&r.object, "object", nil, nameGlob).doc("A glob that matches the name of an object that has it."),
		newKey(&r.file, "file", nil, fileGlob).doc("A glob that matches the scene file's path."),
	}, controls...)
	return table{name: "material", keys: ks, next: c.materialTable, finish: func(s section) error {
		r.Line, r.controls = s.lines[s.path], controls.controls(s)
		switch {
		case r.controls == nil:
			return s.errorf("", "[[material]] sets nothing; add a key such as translucency, or remove the rule")
		case s.has("attenuation_distance") && !s.has("attenuation_color"):
			return s.errorf("attenuation_distance", "material.attenuation_distance needs an attenuation_color")
		}
		c.MaterialRules = append(c.MaterialRules, r)
		return nil
	}}
}

// String names the rule for a message.
func (r MaterialRule) String() string {
	return fmt.Sprintf("%s:%d: [[material]] name = %s", FileName, r.Line, show(r.name))
}

// MaterialRulesFor returns the places in MaterialRules of those that may match in a file, and all that they say.
func (c *Config) MaterialRulesFor(file string) (places []int, rules []MaterialRule) {
	for i, r := range c.MaterialRules {
		if r.file == "" || matchFile(r.file, file) {
			r.Line = 0
			places, rules = append(places, i), append(rules, r)
		}
	}
	return places, rules
}

// Repaint gives the objects of a file the materials that some rules make of theirs, and reports which rules matched.
func Repaint(objects []scene.Object, rules []MaterialRule) (matched []bool) {
	matched = make([]bool, len(rules))
	type version struct {
		of    *scene.Material
		rules string
	}
	made := map[version]*scene.Material{}
	for i := 0; i < len(objects) && len(rules) > 0; i++ {
		o := &objects[i]
		o.Materials = slices.Clone(o.Materials)
		for part, m := range o.Materials {
			var places []int
			for k, r := range rules {
				if matchName(r.name, m.Name) && (r.object == "" || matchName(r.object, o.Name)) {
					matched[k], places = true, append(places, k)
				}
			}
			if places == nil {
				continue
			}
			key := version{m, fmt.Sprint(places)}
			if made[key] == nil {
				made[key] = repainted(m, rules, places)
			}
			o.Materials[part] = made[key]
		}
	}
	return matched
}

func repainted(m *scene.Material, rules []MaterialRule, places []int) *scene.Material {
	p := paint{Material: *m, emissionScale: 1, attenuationDistance: 1}
	for _, k := range places {
		p.keys().apply(rules[k].controls)
	}
	p.Emission, p.Reflects = p.Emission.Scale(p.emissionScale), p.Shadowless
	if m.Translucency == 0 && p.Translucency > 0 {
		p.TranslucentColor, p.TranslucentTexture, p.TranslucencyTexture = p.BaseColor.RGB, p.BaseTexture, nil
	}
	if p.Translucency == 0 {
		p.TranslucentTexture, p.TranslucencyTexture = nil, nil
	}
	if p.Transmission > m.Transmission || p.Translucency > m.Translucency {
		p.Metallic = 0 // metal lets no light through
	}
	if p.attenuationColor != nil {
		p.Absorption = scene.Absorption(*p.attenuationColor, float64(p.attenuationDistance))
		p.Thickness = cmp.Or(p.Thickness, p.attenuationDistance)
	}
	return &p.Material
}
