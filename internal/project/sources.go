package project

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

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

// HasSun reports whether the source is a sky whose model makes a sun.
func (s *Source) HasSun() bool {
	return s.Kind == Sky && s.Sky.Model == "daylight" && s.Sky.Daylight.Sun != "off"
}

// Bearing returns where light that travels some way comes from, in degrees: the compass bearing, with north at −Z and
// east at +X, and the angle above the horizon.
func Bearing(travel scene.Vec3) (azimuth, elevation float64) {
	from := travel.Unit().Wide().Mul(-1)
	tidy := func(radians float64) float64 { return math.Round(mgl64.RadToDeg(radians)*10)/10 + 0 }
	return math.Mod(tidy(math.Atan2(from[0]+0, 0-from[2]))+360, 360), tidy(math.Asin(mgl64.Clamp(from[1], -1, 1)))
}

// Lighting is what a world's scenes say of its light. The zero Lighting is that of no scenes.
type Lighting struct {
	files    []*sceneFile
	patterns patterns
	sky      config.Sky // the first that a scene has
	unlit    bool       // the scenes have things in them, and no light
}

func (w *World) lightingOf(scenes []*sceneFile, p patterns) Lighting {
	l := Lighting{files: w.scenes, patterns: p}
	for _, file := range scenes {
		l.sky = cmp.Or(l.sky, file.sky)
	}
	scenesAlone := *w
	scenesAlone.Lights = slices.DeleteFunc(slices.Clone(w.Lights),
		func(l scene.Light) bool { return l.File == config.FileName })
	l.unlit = scenesAlone.unlit()
	return l
}

// Under lists the sources as some settings have them: the sky, the lights and then the emitters, on or off. The
// settings may be newer than the world, so that an edit shows before it has been loaded. What their scenarios
// change is left out: for that, give it one of EachScenario.
func (l Lighting) Under(c *config.Config) []Source {
	c = c.Shared()
	sky, lights := c.Sky, c.SceneLights()
	if !sky.Given {
		sky = l.sky
	}
	unlit := l.unlit && !sky.Given && len(lights) == 0
	if !sky.Given {
		sky = config.Default().Sky
		sky.Off, sky.Color = !unlit, daySky
	}
	own := scene.Light{
		ID: config.SkyID, Name: "Sky", File: config.FileName,
		Color: sky.Color, Intensity: float32(sky.Intensity), Group: sky.Group, Off: sky.Off,
	}
	sources := []Source{{Light: own, Kind: Sky, Sky: sky, Default: unlit}}
	if unlit {
		sources = append(sources, Source{Light: daySun, Kind: Lamp, Default: true})
	}
	for _, light := range lights {
		sources = append(sources, Source{Light: l.patterns.apply(light), Kind: Lamp})
	}
	var emitters []emitter
	for _, file := range l.files {
		for _, light := range file.withRules(c).lights {
			light = l.patterns.apply(light)
			sources = append(sources, Source{Light: light, Kind: Lamp, InPrefab: isPrefab(file.name)})
		}
		emitters = append(emitters, file.emitters...)
	}
	return append(sources, emitterSources(c, emitters)...)
}

// emitter is an object that glows, without its mesh.
type emitter struct {
	scene.Object
	centre mgl64.Vec3
}

func emitterSources(c *config.Config, emitters []emitter) (sources []Source) {
	objects := make([]scene.Object, len(emitters))
	for i, e := range emitters {
		objects[i] = e.Object
	}
	all, _, _ := c.OptionsOf(objects) // reading their files has checked their extras
	for i, options := range all {
		e := emitters[i]
		source := Source{Kind: Emitter, InPrefab: isPrefab(e.File), Light: scene.Light{
			ID: e.ID, Name: e.Name, File: e.File, Position: e.centre,
			Intensity: options.EmissionScale, Group: options.LightGroup, Off: options.Off,
		}}
		for _, m := range e.Materials {
			source.Color = cmp.Or(source.Color, m.Emission)
		}
		sources = append(sources, source)
	}
	return sources
}

// switchEmitters lists the objects that glow, and takes the light from those that are off.
func (c *cast) switchEmitters() (emitters []emitter) {
	for i, o := range c.objects {
		options := &c.options[i]
		if glows(o.Materials) && options.LODLevel == 0 && options.ProxyFor == "" {
			o.Mesh = nil
			emitters = append(emitters, emitter{o, c.bounds[i].Center()})
		}
		if options.Off {
			options.EmissionScale = 0
		}
	}
	return emitters
}
