package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"kiln/scene"
)

const (
	maxLODLevel = 99
	// lumensPerWatt is what Blender's exporter multiplies lights by, but not emitters.
	lumensPerWatt = 683
)

// Options returns an object's controls. Each of these wins over those before it: the [scene] and
// [lightmap] values, a name that ends in _LOD<n>, its extras, and the matching rules in order.
// Warnings and the error name the object and its file.
func (c *Config) Options(o *scene.Object) (scene.Options, []scene.Warning, error) {
	return c.options(o, indexRules(c.Rules))
}

// OptionsOf is Options for many objects. It stops at the first error.
func (c *Config) OptionsOf(objects []scene.Object) (all []scene.Options, warnings []scene.Warning, err error) {
	rules := indexRules(c.Rules)
	for i := range objects {
		opts, more, err := c.options(&objects[i], rules)
		if err != nil {
			return nil, warnings, err
		}
		all, warnings = append(all, opts), append(warnings, more...)
	}
	return all, warnings, nil
}

func (c *Config) options(o *scene.Object, rules *ruleIndex) (opts scene.Options, warnings []scene.Warning, err error) {
	opts = scene.DefaultOptions()
	opts.UV2 = c.Lightmap.UV2
	opts.AlbedoBoost, opts.EmissionScale = float32(c.Scene.AlbedoBoost), float32(c.Scene.EmissionScale)
	opts.LODGroup, opts.LODLevel = lodFromName(o.Name)

	controls, warnings, err := readExtras(o.Extras, objectKeys, o.File, o.Name, false)
	if err != nil {
		return opts, warnings, err
	}
	for _, i := range rules.candidates(o.ID, o.Name) {
		if r := &c.Rules[i]; r.matchesObject(o) {
			controls = append(controls, r.object...)
		}
	}
	for _, set := range controls {
		objectKeys.find(set.name).store(&opts, set.value)
	}
	return opts, warnings, nil
}

// Adjust returns a scene's light with light_units, its extras and the matching rules applied. The
// lengths that these set are metres, so scale the light first. Keys that do not suit its type are
// passed over, as one rule or one parent may cover lights of many types. The lights from
// SceneLights come back as they are.
func (c *Config) Adjust(l scene.Light) (scene.Light, []scene.Warning, error) {
	if l.File == FileName {
		return l, nil, nil
	}
	if c.Scene.LightUnits == "blender" && l.Type != scene.Area {
		l.Intensity /= lumensPerWatt
	}
	controls, warnings, err := readExtras(l.Extras, lampKeys, l.File, l.Name, l.Type == scene.Area)
	if err != nil {
		return l, warnings, err
	}
	for i := range c.Rules {
		if r := &c.Rules[i]; r.matchesLight(&l) {
			controls = append(controls, r.light...)
		}
	}
	for _, set := range controls {
		if appliesTo(set.name, l.Type) {
			lampKeys.find(set.name).store(&l, set.value)
		}
	}
	l.Mode = c.modeOf(l.Mode)
	if l.Falloff == scene.FalloffLegacy && l.Range == 0 {
		err = fmt.Errorf(`%s: falloff "legacy" needs a range; give the light one in the scene, or set range in an [[object]] rule`,
			subject(l.File, l.Name))
	}
	return l, warnings, err
}

// lodFromName reads Unity's convention, by which Rock_LOD1 is level 1 of the group Rock.
func lodFromName(name string) (group string, level int) {
	rest := strings.TrimRight(name, "0123456789")
	if stem, ok := strings.CutSuffix(rest, "_LOD"); ok && stem != "" {
		if n, err := strconv.Atoi(name[len(rest):]); err == nil && n <= maxLODLevel {
			return stem, n
		}
	}
	return "", 0
}

func subject(file, name string) string { return printable(file) + ": " + show(name) }

var extrasNames = slices.Concat(objectKeys.names(), lampKeys.names(), markerKeys.names(), areaKeys.names(), []string{"prefab"})

// readExtras returns the values that extras give for ks. Objects, lights and points inherit extras
// from the same parents, so none takes another's keys for unknown ones. Empty says that the node holds nothing.
func readExtras[T any](
	extras map[string]any, ks keys[T], file, name string, empty bool,
) (controls []control, warnings []scene.Warning, err error) {
	written, ok := kilnExtras(extras)
	if !ok {
		return nil, nil, fmt.Errorf("%s: kiln in its extras %w", subject(file, name),
			mustBe(`an object such as {"lightmap_scale": 2}`, extras["kiln"]))
	}
	for _, w := range written {
		bare := w.name[len("kiln_"):]
		if k := ks.find(bare); k != nil {
			parsed, err := k.parse(w.value)
			if err != nil {
				return nil, warnings, fmt.Errorf("%s: %s in its extras %w", subject(file, name), w.name, err)
			}
			controls = append(controls, control{bare, parsed})
		} else if marks, _ := flag(w.value); !empty && (marks && markerKeys.find(bare) != nil || areaKeys.find(bare) != nil) {
			warnings = append(warnings, scene.Warnf("%s: %s in its extras is ignored; put it on a node that holds nothing, such as an Empty",
				subject(file, name), w.name))
		} else if !slices.Contains(extrasNames, bare) {
			advice := "the keys are " + series(ks.names(), "and")
			if near := nearest(bare, extrasNames); near != "" {
				advice = "did you mean " + w.name[:len("kiln_")] + near + "?"
			}
			warnings = append(warnings, scene.Warnf("%s: unknown key %s in its extras is ignored; %s",
				subject(file, name), show(w.name), advice).About(advice))
		}
	}
	return controls, warnings, nil
}

// kilnExtras lists Kiln's extras, unchecked and in a fixed order: "kiln.KEY" for each nested one,
// then "kiln_KEY" for each flat one. It fails if "kiln" is not an object.
func kilnExtras(extras map[string]any) (written []control, ok bool) {
	if value, given := extras["kiln"]; given {
		nested, ok := value.(map[string]any)
		if !ok {
			return nil, false
		}
		for _, name := range slices.Sorted(maps.Keys(nested)) {
			written = append(written, control{"kiln." + name, nested[name]})
		}
	}
	flat := len(written)
	for name, value := range extras {
		if strings.HasPrefix(name, "kiln_") {
			written = append(written, control{name, value})
		}
	}
	slices.SortFunc(written[flat:], func(a, b control) int { return strings.Compare(a.name, b.name) })
	return written, true
}
