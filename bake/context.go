package bake

import (
	"encoding/binary"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
	"kiln/bake/light"
	"kiln/bake/plan"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// contextSamples are the light of a few points on either side of a chunk's border. A chunk and its neighbour draw
// the same rays for them, so they differ only by what is missing from the chunks' contexts.
type contextSamples struct{ own, guard []contextSample }

type contextSample struct {
	object    uint64 // the start of its form
	index     int32
	luminance float32
}

// layeredContext is contextSamples as they were traced.
type layeredContext struct {
	samples []contextSample // the chunk's own first
	own     int
	light   []scene.RGB // each layer of each in turn
}

func (c *layeredContext) mix(layers light.Layers) contextSamples {
	samples := slices.Clone(c.samples)
	for i := range samples {
		samples[i].luminance = layers.Mix(c.light[i*len(layers):]).Luminance()
	}
	return contextSamples{samples[:c.own], samples[c.own:]}
}

func sampleContext(t *pool.Task, job *plan.Job, l *layout, g *geometry, in *trace.Integrator) layeredContext {
	const texelsEach = 16
	margin := job.Settings.Chunks.GuardBand
	bands := [2]*boxtree.Tree{localBounds(job, l.objects[l.own:], margin), localBounds(job, l.objects[:l.own], margin)}
	var points []texel.Sample
	var seeds []uint32
	var samples []contextSample
	own := 0
	for i, o := range l.objects {
		band, key := bands[min(i/max(l.own, 1), 1)], binary.LittleEndian.Uint64(o.Form[:])
		if margin == 0 || !band.Touches(localBox(job, o.Bounds, 0)) {
			continue
		}
		instance := g.instances[o.member]
		// Areas are taken from the mesh, so that they are the same around any origin.
		mesh, faces, index := instance.Mesh, instance.FaceIndices(), int32(0)
		step := max(o.Area*o.Density*o.Density/texelsEach, 1) / mesh.Area(&identity)
		due := 0.5
		for triangle, face := range faces {
			a, b, c := mesh.Corners(triangle)
			for due -= step * b.Sub(a).Wide().Cross(c.Sub(a).Wide()).Len() / 2; due < 0; due++ {
				index++
				u, v := inTriangle(index)
				if at := g.world.PointAt(face, u, v); band.Touches(boxtree.Box{Min: at.Origin, Max: at.Origin}) {
					points = append(points, texel.Sample{Point: at, Face: face, U: u, V: v})
					seeds = append(seeds, uint32(key)+uint32(index))
					samples = append(samples, contextSample{key, index, 0})
				}
			}
		}
		if i < l.own {
			own = len(samples)
		}
	}
	return layeredContext{samples, own, in.RoughLight(t, points, seeds)}
}

var identity = mgl64.Ident4()

// inTriangle returns the barycentric coordinates of a point of the R2 sequence (Roberts, 2018).
func inTriangle(index int32) (u, v float32) {
	u, v = float32(uint32(index)*0xc13fa9a9>>8)/(1<<24), float32(uint32(index)*0x91e10da5>>8)/(1<<24)
	if u+v > 1 {
		return 1 - u, 1 - v
	}
	return u, v
}

// contextError compares a chunk's guard band with its neighbours' own light.
func contextError(own *Raw, neighbours []Neighbour) float64 {
	theirs := map[contextSample]float32{}
	for _, n := range neighbours {
		if n.Raw != nil {
			for _, s := range n.Raw.context.own {
				theirs[contextSample{object: s.object, index: s.index}] = s.luminance
			}
		}
	}
	var difference, level float64
	for _, s := range own.context.guard {
		if other, ok := theirs[contextSample{object: s.object, index: s.index}]; ok {
			difference += float64(max(s.luminance-other, other-s.luminance))
			level += float64(max((s.luminance+other)/2, own.Floor))
		}
	}
	return difference / max(level, 1e-300)
}
