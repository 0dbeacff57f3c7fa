package bake

import (
	"context"
	"errors"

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
}

// Finish stitches a job's result to its neighbours', pads its charts and measures it.
func (b *Baker) Finish(ctx context.Context, job *plan.Job, raw *Raw, neighbours []Neighbour) (*Finished, error) {
	return run(ctx, b, func(t *pool.Task) (*Finished, error) {
		t.Stage("stitch")
		own := sheetOf(job, raw, raw.rims)
		others, err := neighbourSheets(job, neighbours)
		if err != nil {
			return nil, err
		}
		if job.Settings.Lightmap.Stitch {
			seam.Stitch(own, others)
		}
		done := &Finished{Chunk: &scene.Chunk{ID: job.ID, Pages: finalPages(job, raw, own)}}
		if err := b.bind(job, raw, done); err != nil {
			return nil, err
		}
		finishProbes(job, raw, neighbours, done.Chunk)
		own.ReadShipped(done.Chunk.Pages)
		seam.MeasureWithin(own, &done.Measures.Seams)
		done.Measures.Seams.Context = contextError(raw, neighbours)

		border := sheetOf(job, raw, seam.Border(own, others))
		border.ReadShipped(done.Chunk.Pages)
		done.Border = border.Encode()
		return done, nil
	})
}

func sheetOf(job *plan.Job, raw *Raw, rims []seam.Edge) *seam.EdgeSet {
	sheet := &seam.EdgeSet{Chunk: job.ID, Origin: job.Origin}
	for _, o := range job.Own() {
		sheet.Objects = append(sheet.Objects, identityOf(o))
	}
	sheet.SetEdges(rims, raw.pages, raw.floor)
	return sheet
}

func neighbourSheets(job *plan.Job, neighbours []Neighbour) (sheets []*seam.EdgeSet, err error) {
	for _, n := range neighbours {
		if n.Raw == nil {
			fixed, err := seam.Decode(n.Border)
			if err != nil {
				return nil, err
			}
			fixed.Fix()
			sheets = append(sheets, fixed)
			continue
		}
		var near []seam.Edge
		for _, rim := range n.Raw.rims {
			box := scene.EmptyBox().With(rim.Ends[0].Wide().Add(n.Job.Origin)).With(rim.Ends[1].Wide().Add(n.Job.Origin))
			if box.Overlaps(job.Bounds.Grow(seam.StitchReach * float64(rim.Size))) {
				near = append(near, rim)
			}
		}
		sheets = append(sheets, sheetOf(n.Job, n.Raw, near))
	}
	return sheets, nil
}

// BorderOn returns a border with the light that other pages, such as retouched ones, have along it.
func BorderOn(pages []*scene.Page, border []byte) ([]byte, error) {
	sheet, err := seam.Decode(border)
	if err != nil {
		return nil, err
	}
	if !sheet.LiesOn(pages) {
		return nil, errors.New("its border does not lie on its pages")
	}
	sheet.ReadShipped(pages)
	return sheet.Encode(), nil
}

// MeasureBorder adds the seams between a chunk and its neighbours to its measures, from the borders
// that they shipped.
func MeasureBorder(own []byte, neighbours [][]byte, into *quality.Measures) error {
	sheets, err := seam.DecodeBorders(own, neighbours)
	if err != nil {
		return err
	}
	seam.MeasureBorder(sheets[0], sheets[1:], &into.Seams)
	return nil
}
