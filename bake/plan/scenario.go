package plan

import (
	"fmt"
	"slices"
	"sync"

	"kiln/bake/light"
	"kiln/config"
	"kiln/scene"
)

// Scenarios are planned and traced together. A space has the sources of them all, each as strong as it ever is, and a
// scenario is one set of gains on the layers that those are traced in.

// EachSky returns the sky of each scenario, or the only one.
func (s *Space) EachSky() []*Sky { return eachSky(s.Sky, s.Skies) }

// EachSky is as that of a Space.
func (j *Job) EachSky() []*Sky { return eachSky(j.Sky, j.Skies) }

func eachSky(first *Sky, all []*Sky) []*Sky {
	if all == nil {
		return []*Sky{first}
	}
	return all
}

// Scenarios returns how many the job has, which is one if the world names none.
func (j *Job) Scenarios() int { return max(len(j.Skies), 1) }

// SkyShines reports whether the sky does in any scenario.
func (j *Job) SkyShines() bool {
	return slices.ContainsFunc(j.EachSky(), func(s *Sky) bool { return s.Sampler.Shines() })
}

// skySuns returns the ways to the suns in the skies' images.
func (j *Job) skySuns() (suns []scene.Vec3) {
	for _, sky := range j.EachSky() {
		if sun := sky.Sampler.Sun; sun != (scene.Vec3{}) && !slices.Contains(suns, sun) {
			suns = append(suns, sun)
		}
	}
	return suns
}

// FilterKey returns that of one scenario's lightmaps, which the gains of the others do not change.
func (j *Job) FilterKey(scenario int) scene.Hash {
	if j.Skies == nil || j.Keys.Filter.IsZero() {
		return j.Keys.Filter
	}
	return stage("filter", j.Keys.Light, j.Settings.Hash(config.StageFilter)).gains(j.layering(), scenario).Sum()
}

// checkLayers refuses a job whose scenarios take more layers than a tracer has.
func (j *Job) checkLayers() error {
	if j.Skies == nil {
		return nil
	}
	layers := j.Layers(0)
	lamps := slices.DeleteFunc(slices.Clone(layers), func(l light.Layer) bool { return l.Daylight })
	if len(layers) > light.MaxLayers || len(lamps)+max(len(j.Groups), 1) > 2*light.MaxGroups {
		return fmt.Errorf("the scenarios change the lights of chunk %s in too many ways, which take %d layers: "+
			"give more of the lamps and emitters the same values, or use fewer scenarios or light groups",
			j.ID, len(layers))
	}
	return nil
}

// roundShares makes the shares of sources that are turned up and down alike equal.
func roundShares(shares scene.Shares) scene.Shares {
	for i, c := range shares {
		shares[i] = scene.RGB{R: roundShare(c.R), G: roundShare(c.G), B: roundShare(c.B)}
	}
	return shares
}

func compareShares(a, b scene.Shares) int {
	return slices.CompareFunc(a[:], b[:], func(x, y scene.RGB) int {
		return slices.Compare([]float32{x.R, x.G, x.B}, []float32{y.R, y.G, y.B})
	})
}

// shares returns how much of its light the object emits in each scenario.
func (o *Object) shares() (shares scene.Shares) {
	for i, share := range o.Options.EmissionShares {
		shares[i] = scene.Grey(roundShare(share))
	}
	return shares
}

// in returns the object as it emits in one scenario.
func (o *Object) in(scenario int) *Object {
	if o.Emissive == 0 || o.Options.EmissionScaleIn(scenario) == o.Options.EmissionScale {
		return o
	}
	own := *o
	own.Options.EmissionScale = o.Options.EmissionScaleIn(scenario)
	clear(own.Options.EmissionShares[:])
	return own.Repainted(o.Mesh, o.Materials)
}

// In returns the state as one scenario has it, always under the same pointer. The first stands in for one that it
// lacks. The state may be nil.
func (s *State) In(scenario int) *State {
	switch {
	case s == nil || s.Skies == nil:
		return s
	case scenario >= len(s.Skies):
		return s.scenarios[0]()
	}
	return s.scenarios[scenario]()
}

func (s *State) addScenarios() {
	for i, sky := range s.Skies {
		s.scenarios = append(s.scenarios, sync.OnceValue(func() *State {
			own := s.Space
			own.Sky, own.Skies, own.Lights, own.Objects = sky, nil, scene.LightsIn(i, s.Lights), slices.Clone(s.Objects)
			for k, o := range own.Objects {
				own.Objects[k] = o.in(i)
			}
			return newState(s.Settings, own, s.Groups)
		}))
	}
}

// In returns the job with only the light of one scenario. Its hashes are still those of the job.
func (j *Job) In(scenario int) *Job {
	own := *j
	own.Sky, own.Skies, own.Lights = j.EachSky()[scenario], nil, scene.LightsIn(scenario, j.Lights)
	own.Members, own.Distant = slices.Clone(j.Members), light.Distant{Column: j.Distant.Column}
	for i, m := range j.Members {
		own.Members[i].Object = m.in(scenario)
	}
	for i, l := range j.Distant.Lights {
		if l, on := l.In(scenario); on {
			own.Distant.Lights = append(own.Distant.Lights, l)
			own.Distant.Routes = append(own.Distant.Routes, j.Distant.Routes[i])
		}
	}
	return &own
}
