package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/plain"
	"kiln/scene"
)

// An extra is one of Kiln's keys in glTF extras, as it was written.
type extra struct {
	prefix, name string // the prefix is "kiln." or "kiln_"
	value        any
}

// kilnExtras lists Kiln's extras, unchecked and in a fixed order: the nested ones, then the flat ones.
// It fails if "kiln" is not an object.
func kilnExtras(extras map[string]any) (written []extra, ok bool) {
	value, given := extras["kiln"]
	nested, ok := value.(map[string]any)
	for name, value := range nested {
		written = append(written, extra{"kiln.", name, value})
	}
	for name, value := range extras {
		if name, flat := strings.CutPrefix(name, "kiln_"); flat {
			written = append(written, extra{"kiln_", name, value})
		}
	}
	slices.SortFunc(written, func(a, b extra) int {
		return cmp.Or(cmp.Compare(a.prefix, b.prefix), cmp.Compare(a.name, b.name))
	})
	return written, ok || !given
}

func subject(file, name string) string { return plain.Text(file) + ": " + show(name) }

// The names of the keys that a node's extras can have, and of those that need a node that holds nothing.
var (
	emptyNodeNames = append(new(mark).keys().names(), "area_light")
	nodeNames      = slices.Concat(objectControlNames, lightControlNames, emptyNodeNames, []string{"prefab"})
)

// readExtras stores the values that a node's extras give for ks. Objects, lights and points inherit extras from the
// same parents, so none takes another's keys for unknown ones. Empty says that the node holds nothing.
func readExtras(extras map[string]any, ks keys, file, name string, empty bool) (warnings []scene.Warning, err error) {
	written, ok := kilnExtras(extras)
	if !ok {
		return nil, fmt.Errorf("%s: kiln in its extras %w", subject(file, name),
			mustBe(`an object such as {"lightmap_scale": 2}`, extras["kiln"]))
	}
	for _, w := range written {
		k := ks.find(w.name)
		on, _ := flag(w.value)
		switch {
		case k != nil:
			if err := k.set(w.value); err != nil {
				return warnings, fmt.Errorf("%s: %s in its extras %w", subject(file, name), w.prefix+w.name, err)
			}
		case !empty && (on && slices.Contains(emptyNodeNames, w.name) || w.name == "area_light"):
			warnings = append(warnings, scene.Warnf("%s: %s in its extras is ignored; "+
				"put it on a node that holds nothing, such as an Empty", subject(file, name), w.prefix+w.name))
		case !slices.Contains(nodeNames, w.name):
			advice := "the keys are " + series(ks.names(), "and")
			if near := nearest(w.name, nodeNames); near != "" {
				advice = "did you mean " + w.prefix + near + "?"
			}
			warnings = append(warnings, scene.Warnf("%s: unknown key %s in its extras is ignored; %s",
				subject(file, name), show(w.prefix+w.name), advice).About(advice))
		}
	}
	return warnings, nil
}

// readObject reads a JSON object that has only the given keys, and fills in their defaults.
func (ks keys) readObject(v any) error {
	object, ok := v.(map[string]any)
	if !ok {
		return mustBe("an object with any of "+series(ks.names(), "and"), v)
	}
	names := slices.Sorted(maps.Keys(object))
	for _, name := range names {
		k := ks.find(name)
		if k == nil {
			return fmt.Errorf("has the unknown key %s; the keys are %s", show(name), series(ks.names(), "and"))
		}
		if err := k.set(object[name]); err != nil {
			return fmt.Errorf("has a key, %s, that %w", name, err)
		}
	}
	ks.fillDefaults(object)
	for _, name := range names {
		if k := ks.find(name); !ks.applies(k) {
			return fmt.Errorf("has a key, %s, that %s", name, ks.misfit(k))
		}
	}
	return nil
}

// sceneKeys are what a scene's own extras can set.
func (c *Config) sceneKeys() keys {
	return keys{
		newKey(&c.Sky, "sky", nil, sceneSky).
			doc("The world's sky, as an object with the keys of `[sky]`. Its `image` is relative to the scene file."),
		newKey(&c.Scene.LightUnits, "light_units", nil, lightUnits).
			doc("Replaces `[scene] light_units` for this file's lights."),
		newKey(&c.MixedMode, "mixed_mode", nil, mixedMode).doc("Replaces `[mixed] mode` for this file's lights."),
	}
}

// ForScene returns the settings for one file: c, changed by the extras of the file's scene. Its Sky is
// the file's alone, and is not Given if the file has none.
func (c *Config) ForScene(file string, extras map[string]any) (*Config, []scene.Warning, error) {
	written, ok := kilnExtras(extras)
	if !ok {
		return nil, nil, fmt.Errorf("kiln in the scene's extras %w",
			mustBe(`an object such as {"light_units": "gltf"}`, extras["kiln"]))
	}
	own := *c
	own.Sky = Sky{}
	ks := own.sceneKeys()
	var warnings []scene.Warning
	for _, w := range written {
		if k := ks.find(w.name); k == nil {
			warnings = append(warnings, scene.Warnf("unknown key %s in the scene's extras is ignored; the keys are %s",
				show(w.prefix+w.name), series(ks.names(), "and")).About(w.prefix+w.name))
		} else if err := k.set(w.value); err != nil {
			return nil, warnings, fmt.Errorf("%s in the scene's extras %w", w.prefix+w.name, err)
		}
	}
	own.Sky.Off = own.Sky.Off || c.Scene.silences(SkyID)
	if own.Sky.Image != "" {
		own.Sky.Image = path.Join(path.Dir(file), own.Sky.Image)
	}
	return &own, warnings, nil
}

// StatesUnits reports whether a scene's extras give light_units.
func StatesUnits(extras map[string]any) bool {
	written, _ := kilnExtras(extras)
	return slices.ContainsFunc(written, func(w extra) bool { return w.name == "light_units" })
}

func sceneSky(v any) (Sky, error) {
	sky := Sky{Given: true}
	err := sky.table().keys.readObject(v)
	if err == nil && (path.IsAbs(sky.Image) || strings.Contains(sky.Image, ":")) {
		err = errors.New("has an image that is not a relative path; give its path from the scene file")
	}
	return sky, err
}

// A panel is an area light as extras give it, before its node's transform is applied.
type panel struct {
	light scene.Light
	size  mgl64.Vec2
}

func readPanel(v any) (*panel, error) {
	p := &panel{light: scene.Light{Type: scene.Area, Indirect: 1}}
	return p, emitterKeys(&p.light, &p.size).readObject(v)
}

// AreaLights returns the lights that the extras of a scene's points ask for. Scale the points first.
// Their other extras are left for Adjust.
func AreaLights(points []scene.Object) (lights []scene.Light, err error) {
	for i := range points {
		point := &points[i]
		var p *panel
		// Marked gives the warnings.
		_, err := readExtras(point.Extras, keys{newKey(&p, "area_light", nil, readPanel)}, point.File, point.Name, true)
		if err != nil {
			return nil, err
		}
		if p == nil {
			continue
		}
		place := point.Transform
		across, up, back := place.Col(0).Vec3(), place.Col(1).Vec3(), place.Col(2).Vec3()
		normal := across.Cross(up)
		width, height := p.size[0]*normal.Len()/up.Len(), p.size[1]*up.Len()
		if _, err := rectangle([]any{width, height}); err != nil {
			return nil, fmt.Errorf("%s: its area light has no area, or is over a million metres across; "+
				"check its scale", subject(point.File, point.Name))
		}
		if normal.Dot(back) >= 0 {
			normal = normal.Mul(-1)
		}
		l := p.light
		l.ID, l.Name, l.File, l.Extras = point.ID, point.Name, point.File, point.Extras
		l.Position = place.Col(3).Vec3()
		l.Direction, l.Up = scene.Narrow(normal.Normalize()), scene.Narrow(up.Normalize())
		l.Size = scene.Vec2{X: float32(width), Y: float32(height)}
		lights = append(lights, l)
	}
	return lights, nil
}
