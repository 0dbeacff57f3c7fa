package project

import (
	"cmp"
	"context"
	"slices"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/formats/baked"
	"kiln/scene"
)

// A world is loaded once for all its scenarios. It has the lights of them all, each with its strength in each.

// light gives the world the lights of its settings, and each file its own, as the rules have them.
func (l *Loader) light(w *World) error {
	before := l.patterns
	l.patterns = patterns{}
	scenarios := w.Config.EachScenario()
	rated := func(lightsIn func(*config.Config) []scene.Light) (_ []scene.Light, err error) {
		each := make([][]scene.Light, len(scenarios))
		for i := 0; i < len(each) && err == nil; i++ {
			each[i], err = l.rated(w, lightsIn(scenarios[i]), before)
		}
		return w.merged(each), err
	}
	var err error
	w.Lights, err = rated((*config.Config).SceneLights)
	for i := 0; i < len(w.scenes) && err == nil; i++ {
		file, lit := w.scenes[i], *w.scenes[i]
		lit.lights, err = rated(func(c *config.Config) []scene.Light {
			ruled := file.withRules(c)
			lit.warnings, lit.err = ruled.warnings, cmp.Or(lit.err, ruled.err)
			return ruled.lights
		})
		w.scenes[i] = &lit
	}
	return err
}

// merged makes one list of the lights of each scenario. A sun is listed once, and so is a lamp that needs a shadowmask
// channel. Any other lamp is listed once for each strength that it has, so that the lamps which shine in the same
// scenarios can share a layer, however their strengths differ.
func (w *World) merged(each [][]scene.Light) (all []scene.Light) {
	if w.Config.Scenarios == nil {
		return each[0]
	}
	type identity struct {
		file, id, name string
		does           scene.Hash
		important      bool
		repeat         int
	}
	places := map[identity]int{}
	for scenario, lights := range each {
		repeats := map[identity]int{}
		for _, l := range lights {
			source := l
			if isSun(l) || l.Mode == scene.Shadowmask || l.Mode == scene.Subtractive {
				source.Color, source.Intensity = scene.RGB{}, 0
			}
			key := identity{l.File, l.ID, l.Name, plan.HashLight(&source), l.Important, 0}
			repeats[key]++
			key.repeat = repeats[key]
			if _, known := places[key]; !known {
				places[key], all = len(all), append(all, l)
				all[len(all)-1].Strengths, all[len(all)-1].Off = make([]scene.Strength, len(each)), true
			}
			if one := &all[places[key]]; !l.Off {
				one.Strengths[scenario], one.Off = scene.Strength{Color: l.Color, Intensity: l.Intensity}, false
			}
		}
	}
	for i := range all {
		all[i] = all[i].WithStrengths(all[i].Strengths)
	}
	return all
}

// setSkies gives the world the sky of each scenario, and the suns that those bring.
func (l *Loader) setSkies(ctx context.Context, w *World, scenes []*sceneFile) error {
	scenarios, unlit := w.Config.EachScenario(), w.unlit()
	l.skyFiles = append(l.skyFiles, make([]skyFile, scene.MaxScenarios)...)[:len(scenarios)]
	l.domed = append(l.domed, make([]domedSky, scene.MaxScenarios)...)[:len(scenarios)]
	suns := make([][]scene.Light, len(scenarios))
	shared := w.chooseSky(scenes)
	for i, c := range scenarios {
		settings := shared
		if c.Sky != w.Config.Sky {
			settings = c.Sky
		}
		sky, sun, err := l.readySky(ctx, w, settings, unlit, i)
		if err != nil {
			return err
		}
		w.skies, suns[i] = append(w.skies, l.domed[i].add(sky, w.scenes, i)), sun
	}
	w.Lights = append(w.Lights, w.merged(suns)...)
	return nil
}

// underSkies returns a space with a sky for each of the world's scenarios.
func (w *World) underSkies(space plan.Space, skies []*plan.Sky) plan.Space {
	space.Sky = skies[0]
	if w.Config.Scenarios != nil {
		space.Skies = skies
	}
	return space
}

// stageIn returns what the manifest of one scenario is to say.
func (w *World) stageIn(scenario int) (stage baked.World, prefabs []baked.Prefab) {
	stage, sky := w.Stage, w.skies[scenario].Sampler
	stage.Groups = w.States[0].Groups // the same in all
	stage.ChunkSize = w.Config.Chunks.Size
	stage.Sky, stage.SkyImage = sky.Mean, skyImage(sky)
	stage.Lights = live(scene.LightsIn(scenario, w.States[0].Lights))
	for _, p := range w.prefabs {
		lamps := live(scene.LightsIn(scenario, p.lamps))
		prefabs = append(prefabs, baked.Prefab{Entry: baked.Entry{ID: p.id}, Name: p.name, Lights: lamps})
	}
	return stage, prefabs
}

// scenarioKey covers all the light of one scenario, without its emitters.
func (w *World) scenarioKey(scenario int) scene.Hash {
	var keys []scene.Hash
	for _, l := range scene.LightsIn(scenario, w.States[0].Lights) {
		keys = append(keys, plan.HashLight(&l))
	}
	slices.SortFunc(keys, func(a, b scene.Hash) int { return slices.Compare(a[:], b[:]) })
	return plan.NewDigest("scenario").Hashes(w.skies[scenario].Key).Hashes(keys...).Sum()
}
