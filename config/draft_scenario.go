package config

import (
	"fmt"
	"slices"
	"strings"

	"kiln/scene"
)

// SetIn is SetOn for a key that the named scenario sets: one of its own sky or lights, or one that its rules overrule.
// It reports whether the key was such a one. The sky's ID is SkyID.
func (d *Draft) SetIn(scenario string, of Subject, key string, value any) bool {
	at := slices.Index(d.Config.ScenarioNames(), scenario)
	if at < 0 {
		return false
	}
	s, light := d.Config.Scenarios[at], d.ownLight(at, of.ID)
	overrules := func(r Rule) bool { return r.sets(key) && r.matches(of.ID, of.File, of.Name) }
	overruled := of.ID != SkyID && light < 0 && slices.ContainsFunc(s.rules, overrules)
	if !overruled && light < 0 && (of.ID != SkyID || !s.sky.Given) {
		return false
	}
	d.inScenario(at, func(part *Draft) {
		table := "sky"
		if light >= 0 {
			table = item("light", light)
		} else if overruled {
			rule := (&Draft{Config: &Config{Rules: s.rules}}).ruleFor(of.ID, key)
			if rule < 0 && value == nil {
				return
			} else if rule < 0 {
				rule = len(s.rules)
				part.appendRule(of)
			}
			table = item("object", rule)
		}
		table = part.partTable(table)
		part.put(table, key, value)
		if key == "intensity" && value != nil {
			part.put(table, "lumens", nil)
		}
		if overruled && len(outlineOf(part.text).keys[table]) == 1 {
			part.removeTable(table) // a rule must set something
		}
	})
	return true
}

// RemoveFrom takes away a light if it is the named scenario's own, and reports whether it was.
func (d *Draft) RemoveFrom(scenario, id string) bool {
	at := slices.Index(d.Config.ScenarioNames(), scenario)
	if at < 0 || d.ownLight(at, id) < 0 {
		return false
	}
	d.inScenario(at, func(part *Draft) {
		table := part.partTable(item("light", d.ownLight(at, id)))
		if outlineOf(part.text).opened[table].inline {
			part.fail(inlineError("light", "remove it"))
		}
		part.removeTable(table)
	})
	return true
}

// ownLight returns the place of a light among those of a scenario, or a negative number.
func (d *Draft) ownLight(scenario int, id string) int {
	lights := d.Config.EachScenario()[scenario].SceneLights()[len(d.Config.lights):]
	return slices.IndexFunc(lights, func(l scene.Light) bool { return l.ID == id })
}

// inScenario edits the text from one [[scenario]] to the next, as if it were the whole file.
func (d *Draft) inScenario(index int, change func(part *Draft)) {
	opened := outlineOf(d.text).opened
	if opened[item("scenario", index)].inline {
		d.fail(inlineError("scenario", "change it"))
		return
	}
	start, _, _ := d.line(opened[item("scenario", index)].at)
	end := len(d.text)
	if next, ok := opened[item("scenario", index+1)]; ok {
		end, _, _ = d.line(next.at)
		// The blank lines and comments above a heading belong to it.
		for {
			above, _, _ := d.line(end - 1)
			if line := strings.TrimSpace(d.text[above:end]); line != "" && line[0] != '#' {
				break
			}
			end = above
		}
	}
	part := &Draft{text: d.text[start:end], newline: d.newline}
	change(part)
	d.fail(part.err)
	d.replace(start, end, part.text)
	d.check()
}

// partTable returns the path in a scenario's text of one of its tables, which has a heading or is the value of a key.
func (d *Draft) partTable(table string) string {
	if _, headed := outlineOf(d.text).opened[join("scenario", table)]; headed {
		return join("scenario", table)
	}
	return join(item("scenario", 0), table)
}

func (d *Draft) appendRule(of Subject) {
	keys := outlineOf(d.text).keys[item("scenario", 0)]
	if slices.ContainsFunc(keys, func(e entry) bool { return e.key == "object" }) {
		d.fail(inlineError("object", "add this one"))
	}
	d.appendLines("[[scenario.object]]", "id = "+quote(of.ID))
}

func inlineError(list, what string) error {
	return fmt.Errorf("%s has %s = [...] in place of tables, so %s by hand", FileName, list, what)
}
