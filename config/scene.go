package config

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// sceneKeys are what a scene's own extras can set.
var sceneKeys = keys[Config]{
	newKey("sky", sceneSky, func(c *Config) *Sky { return &c.Sky }),
	newKey("light_units", oneOf("gltf", "blender"), func(c *Config) *string { return &c.Scene.LightUnits }),
	newKey("mixed_mode", mixedMode, func(c *Config) *scene.LightMode { return &c.Mixed.Mode }),
}

// ForScene returns the settings for one file: c, changed by the extras of the file's scene. Its Sky is
// the file's alone, and is not Given if the file has none.
func (c *Config) ForScene(file string, extras map[string]any) (*Config, []scene.Warning, error) {
	own := *c
	own.Sky = Sky{}
	written, ok := kilnExtras(extras)
	if !ok {
		return nil, nil, fmt.Errorf("kiln in the scene's extras %w", mustBe(`an object such as {"light_units": "gltf"}`, extras["kiln"]))
	}
	var warnings []scene.Warning
	for _, w := range written {
		k := sceneKeys.find(w.name[len("kiln_"):])
		if k == nil {
			warnings = append(warnings, scene.Warnf("unknown key %s in the scene's extras is ignored; the keys are %s",
				show(w.name), series(sceneKeys.names(), "and")).About(w.name))
			continue
		}
		parsed, err := k.parse(w.value)
		if err != nil {
			return nil, warnings, fmt.Errorf("%s in the scene's extras %w", w.name, err)
		}
		k.store(&own, parsed)
	}
	if own.Sky.Image != "" {
		own.Sky.Image = path.Join(path.Dir(file), own.Sky.Image)
	}
	return &own, warnings, nil
}

// StatesUnits reports whether a scene's extras give light_units.
func StatesUnits(extras map[string]any) bool {
	written, _ := kilnExtras(extras)
	return slices.ContainsFunc(written, func(w control) bool { return w.name[len("kiln_"):] == "light_units" })
}

func sceneSky(v any) (Sky, error) {
	c := Default()
	if err := readObject(v, tables["sky"], c); err != nil {
		return Sky{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(v.(map[string]any))) {
		for model, ks := range skyModelKeys {
			if model != c.Sky.Model && ks.find(name) != nil {
				return Sky{}, fmt.Errorf("has %s, which is for the model %q; remove the key or change the model", name, model)
			}
		}
	}
	if path.IsAbs(c.Sky.Image) || strings.Contains(c.Sky.Image, ":") {
		return Sky{}, errors.New("has an image that is not a relative path; give its path from the scene file")
	}
	c.Sky.Given, c.Sky.ColorGiven = true, v.(map[string]any)["color"] != nil
	return c.Sky, nil
}

// readObject reads a JSON object that has only the given keys.
func readObject[T any](v any, ks keys[T], into *T) error {
	object, ok := v.(map[string]any)
	if !ok {
		return mustBe("an object with any of "+series(ks.names(), "and"), v)
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		k := ks.find(name)
		if k == nil {
			return fmt.Errorf("has the unknown key %s; the keys are %s", show(name), series(ks.names(), "and"))
		}
		parsed, err := k.parse(object[name])
		if err != nil {
			return fmt.Errorf("has a key, %s, that %w", name, err)
		}
		k.store(into, parsed)
	}
	return nil
}

var (
	panelKeys = keys[Light]{*lightKeys.find("size"), *lightKeys.find("color"), *lightKeys.find("intensity")}
	areaKeys  = keys[*Light]{newKey("area_light", panel, func(l **Light) **Light { return l })}
)

func panel(v any) (*Light, error) {
	l := &Light{Size: [2]float64{1, 1}, Color: scene.Grey(1), Intensity: 1}
	return l, readObject(v, panelKeys, l)
}

// AreaLights returns the lights that the extras of a scene's points ask for. Scale the points first.
// Their other extras are left for Adjust.
func AreaLights(points []scene.Object) (lights []scene.Light, err error) {
	for i := range points {
		point := &points[i]
		controls, _, err := readExtras(point.Extras, areaKeys, point.File, point.Name, true) // Marked gives the warnings
		if err != nil {
			return nil, err
		}
		if len(controls) == 0 {
			continue
		}
		l, place := controls[len(controls)-1].value.(*Light), point.Transform
		across, up, back := place.Col(0).Vec3(), place.Col(1).Vec3(), place.Col(2).Vec3()
		normal := across.Cross(up)
		size := mgl64.Vec2{l.Size[0] * normal.Len() / up.Len(), l.Size[1] * up.Len()}
		if _, err := rectangle([]any{size[0], size[1]}); err != nil {
			return nil, fmt.Errorf("%s: its area light has no area, or is over a million metres across; check its scale", subject(point.File, point.Name))
		}
		if normal.Dot(back) >= 0 {
			normal = normal.Mul(-1)
		}
		lights = append(lights, scene.Light{
			ID: point.ID, Name: point.Name, File: point.File, Extras: point.Extras, Type: scene.Area,
			Position: place.Col(3).Vec3(), Direction: scene.Narrow(normal.Normalize()), Up: scene.Narrow(up.Normalize()),
			Size: scene.Vec2{X: float32(size[0]), Y: float32(size[1])}, Color: l.Color, Intensity: float32(l.Intensity), Indirect: 1,
		})
	}
	return lights, nil
}
