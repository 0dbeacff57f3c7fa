package bake

import (
	"encoding/binary"

	"kiln/bake/internal/atlas"
	"kiln/bake/internal/filter"
	"kiln/bake/internal/texel"
	"kiln/bake/internal/trace"
	"kiln/bake/plan"
	"kiln/bake/seam"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
)

// lightmaps is the result of the filter stage: a chunk's pages, with all that stitching and measuring need.
type lightmaps struct {
	filter.Output
	places  []atlas.Place // one for each of the chunk's own lightmapped objects
	edges   []seam.Edge
	context contextSamples
	memory  int64 // what the job held
}

// filterLight is the filter stage. It overwrites the traced light.
func filterLight(
	t *pool.Task, store Store, job *plan.Job, l *layout, g *geometry, texels *texel.Set, traced *trace.Light,
) (*lightmaps, error) {
	maps := &lightmaps{places: l.places, context: sampleContext(job, l, texels, traced.Early)}
	filtered, err := filter.Run(t, filter.Input{
		World: g.world, Texels: texels, Light: traced, Groups: job.Groups, PageSizes: l.pages,
		Settings: &job.Settings, OIDN: store.Denoise,
	})
	if err != nil {
		return nil, err
	}
	maps.Output = *filtered

	t.Stage("stitch")
	outlines := make([]seam.Outline, l.own)
	for i, o := range l.objects[:l.own] {
		outlines[i] = seam.Outline{Target: &texels.Targets[i], HalfEdges: o.edges, Object: int32(o.renderer)}
		if o.Options.LODLevel > 0 {
			outlines[i].Layer = binary.LittleEndian.Uint32(o.Group[:]) + uint32(o.Options.LODLevel)
		}
	}
	var searched int64
	maps.edges, searched = seam.FindEdges(t, g.world, texels.Texels, outlines, localBounds(job, l.objects[l.own:], 0))

	maps.memory = l.bytes + g.bytes + texels.Bytes() + traced.Held + filtered.Held + searched
	return maps, nil
}

// contextSamples are the light of a few texels on either side of a chunk's border. A chunk and its neighbour draw
// the same rays for them, so they differ only by what is missing from the chunks' contexts.
type contextSamples struct{ own, guard []contextSample }

type contextSample struct {
	object    uint64 // the start of its key
	index     int32
	luminance float32
}

func sampleContext(job *plan.Job, l *layout, texels *texel.Set, luminance []float32) (samples contextSamples) {
	const spacing = 4
	band := localBounds(job, l.objects[l.own:], job.Settings.Chunks.GuardBand)
	for i, at := range texels.Texels {
		width := int32(texels.Targets[at.Target].Raster.Width)
		if at.Index%width%spacing != 0 || at.Index/width%spacing != 0 || at.State == texel.Buried {
			continue
		}
		s := contextSample{binary.LittleEndian.Uint64(l.objects[at.Target].Key[:]), at.Index, luminance[i]}
		if i >= texels.Own {
			samples.guard = append(samples.guard, s)
		} else if band.Touches(boxtree.Box{Min: at.Origin, Max: at.Origin}) {
			samples.own = append(samples.own, s)
		}
	}
	return samples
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
