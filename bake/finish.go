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
		done := &Finished{Chunk: &scene.Chunk{ID: job.ID}}
		var err error
		t.Do(func(t *pool.Task) { err = b.finishPages(t, job, raw, neighbours, done) }, func(t *pool.Task) {
			probe.Finish(t, probe.Traced{Job: job, Raw: raw.probes}, probeSharers(neighbours), done.Chunk)
		})
		return done, err
	})
}

// finishPages is all of Finish but the probes.
func (b *Baker) finishPages(t *pool.Task, job *plan.Job, raw *Raw, neighbours []Neighbour, done *Finished) error {
	var own *seam.EdgeSet
	var joints *seam.Joints
	err := both(t, func(t *pool.Task) error {
		own = edgeSetOf(t, job, raw, raw.edges)
		others, err := neighbourEdges(t, job, neighbours)
		if err != nil {
			return err
		}
		joints = seam.FindJoints(t, own, others)
		if job.Settings.Lightmap.Stitch {
			joints.Stitch(t)
		}
		done.Chunk.Pages = finalPages(t, job, raw, own)
		return nil
	}, func(t *pool.Task) error { return b.bind(t, job, raw, done) })
	if err != nil {
		return err
	}
	t.Do(func(t *pool.Task) {
		done.Spots, done.Measures.Spots = raw.spots.Encode(), raw.spots.Check(t, done.Chunk)
		done.Measures.Unreaching = raw.unreaching
		measurePages(done.Chunk.Pages, &done.Measures)
	}, func(t *pool.Task) {
		own.ReadShipped(done.Chunk.Pages)
		joints.MeasureWithin(t, &done.Measures.Seams)
		done.Measures.Seams.Context = contextError(raw, neighbours)
	}, func(t *pool.Task) {
		border := edgeSetOf(t, job, raw, joints.Border())
		border.ReadShipped(done.Chunk.Pages)
		done.Border = border.Encode()
	})
	return nil
}

func probeSharers(neighbours []Neighbour) (sharers []probe.Traced) {
	for _, n := range neighbours {
		if n.Raw != nil { // a locked neighbour has no raw probes, so it shares none
			sharers = append(sharers, probe.Traced{Job: n.Job, Raw: n.Raw.probes})
		}
	}
	return sharers
}

func edgeSetOf(t *pool.Task, job *plan.Job, raw *Raw, edges []seam.Edge) *seam.EdgeSet {
	set := &seam.EdgeSet{Chunk: job.ID, Origin: job.Origin}
	for _, o := range job.Own() {
		set.Objects = append(set.Objects, identityOf(o))
	}
	set.SetEdges(t, edges, raw.Pages, raw.Floor)
	return set
}

func neighbourEdges(t *pool.Task, job *plan.Job, neighbours []Neighbour) (sets []*seam.EdgeSet, err error) {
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
		sets = append(sets, edgeSetOf(t, n.Job, n.Raw, near))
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
