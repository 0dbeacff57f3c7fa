package bake

import (
	"encoding/binary"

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
func (b *Baker) traceLight(t *pool.Task, job *plan.Job, s *setup) (*tracedLight, error) {
	l, g, texels := s.layout, s.geometry, s.texels
	traced := &tracedLight{packing: l.packing}
	err := both(t, func(t *pool.Task) error {
		traced.Layered = s.integrator.TraceTexels(t, texels, func(t *pool.Task, samples []float32) []bool {
			t.Stage("denoise")
			traced.links = filter.Link(t, g.world, texels, samples)
			return traced.links.Confine(texels.Own)
		})
		return nil
	}, func(t *pool.Task) error {
		t.Stage("stitch")
		return b.outline(t, l)
	})
	if err != nil {
		return nil, err
	}
	traced.context = sampleContext(t, job, l, g, s.integrator)
	traced.vertices = traceVertices(t, job, s, traced.Layered)

	t.Stage("stitch")
	outlines := make([]seam.Outline, len(l.objects))
	for i, o := range l.objects {
		outlines[i] = seam.Outline{
			Target: &texels.Targets[i], HalfEdges: *o.edges, Object: int32(o.renderer), Guard: i >= l.own,
		}
		if o.Options.LODLevel > 0 {
			outlines[i].Layer = binary.LittleEndian.Uint32(o.Group[:]) + uint32(o.Options.LODLevel)
		}
	}
	var searched int64
	traced.edges, searched = seam.FindEdges(t, g.world, texels.Texels, outlines,
		localBounds(job, l.objects[:l.own], 0), localBounds(job, l.objects[l.own:], 0))

	traced.memory = l.bytes() + g.bytes + texels.Bytes() + traced.Held + searched
	return traced, nil
}

// filterLight is the filter stage. It applies the layers' gains.
func (b *Baker) filterLight(t *pool.Task, job *plan.Job, layers light.Layers, traced *tracedLight) (*lightmaps, error) {
	l := listSampled(job)
	l.packing = traced.packing
	if err := b.rasterize(t, l); err != nil {
		return nil, err
	}
	mixed := traced.Mix(t, layers, len(job.Groups), &job.Settings.Maps)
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
