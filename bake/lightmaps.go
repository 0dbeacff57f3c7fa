package bake

import (
	"encoding/binary"

	"kiln/bake/internal/atlas"
	"kiln/bake/internal/filter"
	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
	"kiln/bake/plan"
	"kiln/bake/seam"
	"kiln/internal/base/pool"
)

// lightmaps is the result of the filter stage: a chunk's pages, with all that stitching and measuring need.
type lightmaps struct {
	filter.Output
	designs []*atlas.Design
	places  []atlas.Place // these two have one for each of the chunk's own lightmapped objects
	edges   []seam.Edge
	context contextSamples
	memory  int64 // what the job held
}

// filterLight is the filter stage. It overwrites the traced light.
func filterLight(
	t *pool.Task, store Store, job *plan.Job, l *layout, g *geometry, texels *texel.Set, traced *trace.Light,
) (*lightmaps, error) {
	maps := &lightmaps{designs: l.designs, places: l.places}
	filtered, err := filter.Run(t, filter.Input{
		World: g.world, Texels: texels, Light: traced, Groups: job.Groups, PageSizes: l.pages,
		Settings: &job.Settings, OIDN: store.Denoise,
	})
	if err != nil {
		return nil, err
	}
	maps.Output = *filtered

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
	maps.edges, searched = seam.FindEdges(t, g.world, texels.Texels, outlines,
		localBounds(job, l.objects[:l.own], 0), localBounds(job, l.objects[l.own:], 0))

	maps.memory = l.bytes + g.bytes + texels.Bytes() + traced.Held + filtered.Held + searched
	return maps, nil
}
