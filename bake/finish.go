package bake

import (
	"context"
	"errors"

	"kiln/bake/internal/probe"
	"kiln/bake/plan"
	"kiln/bake/seam"
	"kiln/internal/base/pool"
	"kiln/scene"
	"kiln/scene/quality"
)

// Neighbour is a chunk to stitch to: a job with its result, or else the border of a chunk that will
// stay as it is.
type Neighbour struct {
	Job    *plan.Job
	Raw    *Raw
	Border []byte
}

// Finished is a chunk that is ready to ship.
type Finished struct {
	Chunk *scene.Chunk
	// Measures lacks the size of the files, and the seams at the chunk's borders: see MeasureBorder.
	Measures quality.Measures
	// Border is the light along the edges where the chunk meets its neighbours.
	Border []byte
	// Spots is the reference of the spot check, by which pages that were changed later can be judged.
	Spots []byte
}

// Finish stitches a job's result to its neighbours', pads its charts and measures it.
func (b *Baker) Finish(ctx context.Context, job *plan.Job, raw *Raw, neighbours []Neighbour) (*Finished, error) {
	return run(ctx, b, func(t *pool.Task) (*Finished, error) {
		t.Stage("stitch")
		own := edgeSetOf(job, raw, raw.edges)
		others, err := neighbourEdges(job, neighbours)
		if err != nil {
			return nil, err
		}
		if job.Settings.Lightmap.Stitch {
			seam.Stitch(own, others)
		}
		done := &Finished{Chunk: &scene.Chunk{ID: job.ID, Pages: finalPages(job, raw, own)}}
		if err := b.bind(ctx, job, raw, done); err != nil {
			return nil, err
		}
		var sharers []probe.Traced
		for _, n := range neighbours {
			if n.Raw != nil { // a locked neighbour has no raw probes, so it shares none
				sharers = append(sharers, probe.Traced{Job: n.Job, Raw: n.Raw.probes})
			}
		}
		probe.Finish(probe.Traced{Job: job, Raw: raw.probes}, sharers, done.Chunk)
		own.ReadShipped(done.Chunk.Pages)
		seam.MeasureWithin(own, &done.Measures.Seams)
		done.Measures.Seams.Context = contextError(raw, neighbours)
		done.Spots, done.Measures.Spots = raw.spots.Encode(), raw.spots.Check(done.Chunk)
		done.Measures.Unreaching = raw.unreaching

		border := edgeSetOf(job, raw, seam.Border(own, others))
		border.ReadShipped(done.Chunk.Pages)
		done.Border = border.Encode()
		return done, nil
	})
}

func edgeSetOf(job *plan.Job, raw *Raw, edges []seam.Edge) *seam.EdgeSet {
	set := &seam.EdgeSet{Chunk: job.ID, Origin: job.Origin}
	for _, o := range job.Own() {
		set.Objects = append(set.Objects, identityOf(o))
	}
	set.SetEdges(edges, raw.Pages, raw.Floor)
	return set
}

func neighbourEdges(job *plan.Job, neighbours []Neighbour) (sets []*seam.EdgeSet, err error) {
	for _, n := range neighbours {
		if n.Raw == nil {
			fixed, err := seam.Decode(n.Border)
			if err != nil {
				return nil, err
			}
			fixed.Fix()
			sets = append(sets, fixed)
			continue
		}
		near := seam.EdgesNear(n.Raw.edges, n.Job.Origin, job.Bounds)
		sets = append(sets, edgeSetOf(n.Job, n.Raw, near))
	}
	return sets, nil
}

// BorderOn returns a border with the light that other pages, such as retouched ones, have along it.
func BorderOn(pages []*scene.Page, border []byte) ([]byte, error) {
	set, err := seam.Decode(border)
	if err != nil {
		return nil, err
	}
	if !set.LiesOn(pages) {
		return nil, errors.New("its border does not lie on its pages")
	}
	set.ReadShipped(pages)
	return set.Encode(), nil
}

// MeasureBorder adds the seams between a chunk and its neighbours to its measures, from the borders
// that they shipped.
func MeasureBorder(own []byte, neighbours [][]byte, into *quality.Measures) error {
	sets, err := seam.DecodeBorders(own, neighbours)
	if err != nil {
		return err
	}
	seam.MeasureBorder(sets[0], sets[1:], &into.Seams)
	return nil
}
