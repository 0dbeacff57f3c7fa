package bake

import (
	"encoding/binary"
	"slices"

	"kiln/bake/internal/atlas"
	"kiln/bake/internal/filter"
	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
	"kiln/bake/light"
	"kiln/bake/plan"
	"kiln/bake/seam"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// lightmaps is the result of the filter stage: a chunk's pages, with all that stitching and measuring need.
type lightmaps struct {
	filter.Output
	designs  []*atlas.Design
	places   []atlas.Place // these two have one for each of the chunk's own lightmapped objects
	edges    []seam.Edge
	context  contextSamples
	vertices [][]scene.RGB // for each of the chunk's own objects that is lit at its vertices
	memory   int64         // what the job held
}

// tracedLight is the result of the light stage, with all else that the filter needs of the geometry.
type tracedLight struct {
	*trace.Layered
	packing
	links    filter.Links
	edges    []seam.Edge
	context  layeredContext
	vertices [][]scene.RGB // as in lightmaps, with each layer of each vertex in turn
	memory   int64         // what the stages so far held
}

// traceLight is the light stage.
func traceLight(t *pool.Task, job *plan.Job, s *setup) *tracedLight {
	l, g, texels := s.layout, s.geometry, s.texels
	traced := &tracedLight{packing: l.packing}
	traced.Layered = s.integrator.TraceTexels(t, texels, func(samples []float32) []bool {
		t.Stage("denoise")
		defer t.Stage("trace")
		traced.links = filter.Link(t, g.world, texels, samples)
		return traced.links.Confine(texels.Own)
	})
	if t.Err() != nil {
		return nil
	}
	traced.context = sampleContext(t, job, l, g, s.integrator)
	traced.vertices = traceVertices(t, job, s, traced.Layered)

	t.Stage("stitch")
	outlines := make([]seam.Outline, len(l.objects))
	for i, o := range l.objects {
		outlines[i] = seam.Outline{
			Target: &texels.Targets[i], HalfEdges: o.edges, Object: int32(o.renderer), Guard: i >= l.own,
		}
		if o.Options.LODLevel > 0 {
			outlines[i].Layer = binary.LittleEndian.Uint32(o.Group[:]) + uint32(o.Options.LODLevel)
		}
	}
	var searched int64
	traced.edges, searched = seam.FindEdges(t, g.world, texels.Texels, outlines,
		localBounds(job, l.objects[:l.own], 0), localBounds(job, l.objects[l.own:], 0))

	traced.memory = l.bytes + g.bytes + texels.Bytes() + traced.Held + searched
	return traced
}

// filterLight is the filter stage. It applies the layers' gains.
func (b *Baker) filterLight(t *pool.Task, job *plan.Job, layers light.Layers, traced *tracedLight) (*lightmaps, error) {
	l := listSampled(job)
	l.packing = traced.packing
	if err := b.unwrapAll(t, l); err != nil {
		return nil, err
	}
	mixed := traced.Mix(t, layers, len(job.Groups), &job.Settings.Maps)
	if job.Scenarios() > 1 { // the filter works in place, and the next scenario needs these as they were traced
		m := &mixed.Maps
		m.AO, m.Mask = slices.Clone(m.AO), slices.Clone(m.Mask)
		m.Sky, m.Bent = slices.Clone(m.Sky), slices.Clone(m.Bent)
	}
	filtered, err := filter.Run(t, filter.Input{
		Links: traced.links, Texels: texel.Restore(l.targets(), l.own, traced.Texels), Light: mixed,
		Groups: job.Groups, PageSizes: l.pages, Settings: &job.Settings, OIDN: b.store.Denoise,
	})
	if err != nil {
		return nil, err
	}
	return &lightmaps{
		Output: *filtered, designs: l.designs, places: l.places, edges: traced.edges,
		context: traced.context.mix(layers), vertices: mixVertices(traced.vertices, layers),
		memory: traced.memory + mixed.Held + filtered.Held,
	}, nil
}
