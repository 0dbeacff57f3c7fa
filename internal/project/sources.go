package project

import (
	"cmp"

	"kiln/config"
	"kiln/scene"
)

// SourceKind says how a source of light is changed.
type SourceKind uint8

// The kinds of source.
const (
	Sky     SourceKind = iota // by [sky]
	Lamp                      // by its [[light]], or by a rule; a sun is one too
	Emitter                   // by a rule
)

// Source is something that gives light, with the values that the settings can change. An emitter's Intensity is its
// emission_scale, and the sky's Color and Intensity are those of [sky].
type Source struct {
	scene.Light
	Kind     SourceKind
	Sky      config.Sky
	InPrefab bool // it stands for all its copies, and its Position is in the prefab's space
	// Default marks the sky and the sun of a world that has no light of its own. No file holds them.
	Default bool
}

// listSources is called before the sky adds its sun to the lights.
func (w *World) listSources(sky config.Sky) {
	unlit := !sky.Given && w.unlit()
	if !sky.Given {
		sky = config.Default().Sky
		sky.Off = !unlit
		sky.Color = daySky
	}
	own := scene.Light{Name: "Sky", Color: sky.Color, Intensity: float32(sky.Intensity), Group: sky.Group, Off: sky.Off}
	w.Lighting = []Source{{Light: own, Kind: Sky, Sky: sky, Default: unlit}}
	if unlit {
		w.Lighting = append(w.Lighting, Source{Light: daySun, Kind: Lamp, Default: true})
	}
	for _, l := range w.Config.SceneLights() {
		w.Lighting = append(w.Lighting, Source{Light: l, Kind: Lamp})
	}
	for _, file := range w.scenes {
		for _, l := range file.lights {
			w.Lighting = append(w.Lighting, Source{Light: l, Kind: Lamp, InPrefab: isPrefab(file.name)})
		}
	}
	for _, file := range w.scenes {
		w.Lighting = append(w.Lighting, file.emitters...)
	}
}

// switchEmitters lists the objects that glow, and takes the light from those that are off.
func (c *cast) switchEmitters() (emitters []Source) {
	for i, o := range c.objects {
		options := &c.options[i]
		if glows(o.Materials) && options.LODLevel == 0 && options.ProxyFor == "" {
			e := Source{Kind: Emitter, InPrefab: isPrefab(o.File), Light: scene.Light{
				ID: o.ID, Name: o.Name, File: o.File, Position: c.bounds[i].Center(),
				Intensity: options.EmissionScale, Group: options.LightGroup, Off: options.Off,
			}}
			for _, m := range o.Materials {
				e.Color = cmp.Or(e.Color, m.Emission)
			}
			emitters = append(emitters, e)
		}
		if options.Off {
			options.EmissionScale = 0
		}
	}
	return emitters
}
