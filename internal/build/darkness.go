package build

import (
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/plan"
	"kiln/internal/project"
	"kiln/scene"
	"kiln/scene/quality"
)

// addWorldProblems finds the problems that no one chunk can tell of, and lists each under the nearest chunk.
// It takes a world whose chunks are all current.
func addWorldProblems(world *project.World, chunks []ChunkPlan) {
	unsure := func(c ChunkPlan) bool {
		return c.State != Current || c.Measures == nil || len(c.Scenarios) != max(len(world.Scenarios)-1, 0)
	}
	if len(chunks) == 0 || len(chunks) != len(world.Chunks) || slices.ContainsFunc(chunks, unsure) {
		return
	}
	for _, p := range append(blackBake(world.Lights, chunks), unusedLights(world, chunks)...) {
		c := nearestTo(p, chunks)
		m := *c.Measures // the stamp's own stays as it is
		m.Problems = append(slices.Clip(m.Problems), p)
		c.Measures = &m
	}
	for i, other := range chunks[0].Scenarios {
		in := make([]ChunkPlan, len(chunks))
		for k := range chunks {
			in[k] = chunks[k].In(other.Name)
		}
		for _, p := range blackBake(scene.LightsIn(1+i, world.States[0].Lights), in) {
			c := nearestTo(p, chunks)
			c.Scenarios = slices.Clone(c.Scenarios)
			m := &c.Scenarios[i].Measures
			m.Problems = append(slices.Clip(m.Problems), p)
		}
	}
}

func nearestTo(p quality.Problem, chunks []ChunkPlan) *ChunkPlan {
	at, nearest := scene.Box{Min: p.Position, Max: p.Position}, &chunks[0]
	for i := range chunks {
		c := &chunks[i]
		if c.Prefab == "" && (nearest.Prefab != "" || c.Bounds.Distance(at) < nearest.Bounds.Distance(at)) {
			nearest = c
		}
	}
	return nearest
}

// blackBake places the problem at the object with the most texels. Mixed lights may leave pages black on purpose.
func blackBake(lights []scene.Light, chunks []ChunkPlan) []quality.Problem {
	var black, mapped int
	var largest quality.Usage
	for _, c := range chunks {
		black += c.Measures.Texels.Black
		mapped += c.Measures.Texels.Mapped - c.Measures.Texels.Buried
		for _, u := range c.Measures.Objects {
			if u.Mapped > largest.Mapped {
				largest = u
			}
		}
	}
	mixed := func(l scene.Light) bool { return l.Mode == scene.Indirect || l.Mode == scene.Shadowmask }
	if !scene.IsBlack(black, mapped) || slices.ContainsFunc(lights, mixed) {
		return nil
	}
	return []quality.Problem{{Place: largest.Place, Kind: quality.BlackBake, Detail: fmt.Sprintf(
		"The bake is black: over 99%% of its texels hold less than %g. Add a light or a sky, raise their intensity, "+
			"or look for a mesh that shuts them out.", scene.BlackLevel)}}
}

// lightID tells a world's light from the others, in any job.
type lightID struct {
	quality.Object
	position mgl64.Vec3
}

func idOf(l *scene.Light) lightID {
	return lightID{quality.Object{Name: l.Name, File: l.File, ID: l.ID}, l.Position}
}

// unusedLights returns the baked and mixed lights that reach no surface in any chunk.
func unusedLights(world *project.World, chunks []ChunkPlan) (problems []quality.Problem) {
	reaches := map[lightID]bool{}
	for i, c := range world.Chunks {
		vertexLit := slices.ContainsFunc(c.Own(), (*plan.Object).VertexLit)
		for k := range c.Lights {
			_, unreaching := slices.BinarySearch(chunks[i].Measures.Unreaching, k)
			if vertexLit && c.Lights[k].Type == scene.Directional { // a sun is looked for only from lightmaps
				unreaching = false
			}
			id := idOf(&c.Lights[k])
			reaches[id] = reaches[id] || !unreaching
		}
	}
	for i := range world.States[0].Lights {
		l := &world.States[0].Lights[i]
		inRange := func(c ChunkPlan) bool {
			return l.Range == 0 || c.Bounds.Distance(scene.Box{Min: l.Position, Max: l.Position}) < float64(l.Range)
		}
		off := l.Mode == scene.Realtime || l.Color.Peak()*l.Intensity <= 0
		reached, traced := reaches[idOf(l)]
		if off || l.Placement != "" || reached || !traced && slices.ContainsFunc(chunks, inRange) {
			continue
		}
		reaches[idOf(l)] = true // it is listed again if its strength differs among scenarios
		place := quality.Place{Object: idOf(l).Object, Position: l.Position}
		problems = append(problems, quality.Problem{Place: place, Kind: quality.UnusedLight, Detail: unusedLight})
	}
	return problems
}

const unusedLight = "This light reaches no surface. Move it out of what encloses it, aim it at the scene, " +
	"raise its range, or delete it."

// warnOfDarkness names a black bake and the unused lights, after a round that wrote something.
func (r *round) warnOfDarkness(s BakeStatus) {
	var warnings []scene.Warning
	for _, c := range s.Chunks {
		if c.Measures == nil || r.published.Load() == 0 {
			continue
		}
		for _, p := range c.Measures.Problems {
			switch p.Kind {
			case quality.BlackBake:
				warnings = append(warnings, scene.Warnf("%s", p.Detail))
			case quality.UnusedLight:
				warnings = append(warnings, scene.Warnf("%s: %s", quality.Names(p.Object), p.Detail))
			}
		}
		for _, other := range c.Scenarios {
			for _, p := range other.Measures.Problems {
				if p.Kind == quality.BlackBake {
					warnings = append(warnings, scene.Warnf("scenario %s: %s", other.Name, p.Detail))
				}
			}
		}
	}
	for _, message := range project.Summarize(warnings) {
		r.emit(Warning{message})
	}
}
