package build

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kiln/bake"
	"kiln/formats/baked"
	"kiln/scene"
)

// task is one step for one chunk.
type task struct {
	chunk  *chunk
	run    func(context.Context, *task) error
	draft  bool
	stage  string  // shown while it runs, if its meter has none
	work   float64 // zero if it is quick
	memory int64
	meter  bake.Meter

	portable bool                    // whether it may go to the cluster
	recall   context.CancelCauseFunc // set while it is there
	recalled bool

	waiting int // how many tasks must end before it starts
	next    []*task
}

// after makes the task wait for those of a chunk and its neighbours, where they have one.
func (t *task) after(earlier map[*chunk]*task, c *chunk) *task {
	for _, other := range append([]*chunk{c}, c.neighbours...) {
		if before := earlier[other]; before != nil {
			before.next = append(before.next, t)
			t.waiting++
		}
	}
	return t
}

// The share of the samples that each preset drafts with.
var draftShare = map[Preset]float64{Production: 1.0 / 32, Draft: 1.0 / 16, Preview: 1.0 / 4}

func (r *round) draftTask(c *chunk) *task {
	job := c.Draft(draftShare[r.preset])
	return &task{chunk: c, draft: true, work: work(job), memory: c.memory.tracing(), run: func(ctx context.Context, t *task) error {
		raw, err := r.baker.Trace(ctx, job, &t.meter)
		if err != nil {
			return err
		}
		done, err := r.baker.Finish(ctx, job, raw, nil)
		if err != nil {
			return err
		}
		r.emit(Drafted{Chunk: c.ID, Seconds: r.seconds(), Data: done.Chunk, Measures: &done.Measures, Texture: r.assets.Texture})
		return nil
	}}
}

func (r *round) traceTask(c *chunk, cached bool) *task {
	t := &task{chunk: c, run: func(ctx context.Context, t *task) error {
		if cluster := r.options.Cluster; cluster != nil && c.state == Stale && slices.Contains(r.forced, c.ID) {
			cluster.Forget(ctx, c.Key)
		}
		_, traced, err := r.rawOf(ctx, c, &t.meter, t.recall != nil)
		if err == nil && !traced && c.state == Stale {
			r.count(&r.tally.Cached, 0)
			r.emit(Cached{c.ID, c.reason, r.seconds()})
		}
		return err
	}}
	if !cached {
		t.work, t.memory, t.portable = work(c.Job), c.memory.tracing(), r.options.Cluster != nil
	}
	return t
}

// rawOf returns a chunk's light: from memory, from a cache, or else by tracing it, here or away.
func (r *round) rawOf(ctx context.Context, c *chunk, meter *bake.Meter, away bool) (raw *bake.Raw, traced bool, err error) {
	start := time.Now()
	var got Delivery
	raw, err = r.raws.Get(c.Key, func() (*bake.Raw, error) {
		if cached := new(bake.Raw); cached.UnmarshalBinary(r.cache.Get(c.Key)) == nil {
			return cached, nil
		}
		var raw *bake.Raw
		var err error
		raw, got, err = r.fromCluster(ctx, c, away || r.options.RemoteOnly)
		if raw == nil && err == nil {
			raw, got, err = r.traceHere(ctx, c, meter)
			traced = true
		}
		if err == nil {
			err = r.cache.Put(c.Key, got.Result)
		}
		if limit := r.world.config.CacheSize; r.cache.Written() > limit/4 {
			r.cache.Trim(limit)
		}
		return raw, err
	})
	if errors.Is(err, errComeHome) && !away {
		return r.rawOf(ctx, c, meter, false) // it was waiting on another chunk with the same job
	}
	if err != nil || !traced && got.Machine == "" {
		return raw, false, err
	}
	reason := c.reason
	if c.state != Stale {
		reason = "its light is needed for stitching, and is not in the cache"
	}
	if got.Machine == "" {
		r.count(&r.tally.Traced, work(c.Job))
	} else {
		r.count(&r.tally.Traced, 0) // it says nothing of this machine's pace
	}
	r.emit(Baked{Chunk: c.ID, Reason: reason, Seconds: r.seconds(), Took: time.Since(start).Seconds(), Rays: got.Rays, Machine: got.Machine})
	return raw, true, nil
}

func (r *round) traceHere(ctx context.Context, c *chunk, meter *bake.Meter) (*bake.Raw, Delivery, error) {
	raw, err := r.baker.Trace(ctx, c.Job, meter)
	if err != nil {
		return nil, Delivery{}, err
	}
	data, err := raw.MarshalBinary()
	if err == nil {
		_ = r.share(ctx, c.Key, func() []byte { return data }) // shareRest tries again
	}
	_, _, rays := meter.Read()
	return raw, Delivery{Result: data, Rays: rays}, err
}

func (r *round) publishTask(c *chunk) *task {
	return &task{chunk: c, stage: "stitch", work: float64(c.Texels()), memory: c.memory.publishing(), run: func(ctx context.Context, _ *task) error {
		done, err := r.finish(ctx, c)
		if err != nil {
			return err
		}
		return r.baker.Do(ctx, "write", func() error { return r.publish(c, done) })
	}}
}

func (r *round) finish(ctx context.Context, c *chunk) (*bake.Finished, error) {
	own, _, err := r.rawOf(ctx, c, new(bake.Meter), false)
	neighbours := make([]bake.Neighbour, len(c.neighbours))
	for i := 0; i < len(neighbours) && err == nil; i++ {
		n := c.neighbours[i]
		neighbours[i].Job = n.Job
		if n.fixed {
			neighbours[i].Border, err = r.border(n.ID)
		} else {
			neighbours[i].Raw, _, err = r.rawOf(ctx, n, new(bake.Meter), false)
		}
	}
	if err != nil {
		return nil, err
	}
	return r.baker.Finish(ctx, c.Job, own, neighbours)
}

func (r *round) publish(c *chunk, done *bake.Finished) error {
	files, err := baked.Encode(done.Chunk, done.Border, r.assets.Export)
	if err != nil {
		return err
	}
	stamp := &baked.Stamp{Job: c.Key, Key: c.key, Settings: effortOf(c.Job), Measures: done.Measures}
	stamp.Measures.Memory.Disk = files.PageBytes

	if err := r.output.Publish(files, c.Bounds, stamp); err != nil {
		return err
	}
	r.count(&r.tally.Published, 0)
	r.emit(Published{c.ID, r.seconds()})
	r.emit(measured(c.ID, stamp, false))
	return nil
}

func measured(id string, stamp *baked.Stamp, complete bool) Measured {
	m := &stamp.Measures
	return Measured{
		Chunk: id, Texels: m.Texels, Border: m.Seams.Border.Shipped, Joint: m.Seams.Joint.Shipped, Noise: m.Noise, Memory: m.Memory,
		Complete: complete, Measures: m,
	}
}

// border returns the light that a chunk ships along its border, which is on its pages if they were retouched.
func (r *round) border(id string) ([]byte, error) {
	folder := r.output.Folder()
	border, err := folder.Border(id)
	if err != nil || r.output.Condition(id).Intact() {
		return border, err
	}
	pages, err := folder.Pages(id)
	if err != nil {
		return nil, err
	}
	return bake.BorderOn(pages, border)
}

// borders returns the neighbours that are in baked/, and a hash of the borders that they ship.
func (r *round) borders(c *chunk) (ids []string, key scene.Hash) {
	var parts []byte
	if own := r.output.Condition(c.ID); !own.Intact() {
		parts = own.BorderKey[:]
	}
	for _, n := range c.neighbours {
		if files := r.output.Condition(n.ID); files.Intact() || n.fixed {
			ids, parts = append(ids, n.ID), append(parts, files.BorderKey[:]...)
		}
	}
	return ids, scene.HashOf(parts)
}

func (r *round) borderIsStale(c *chunk) bool {
	_, key := r.borders(c)
	files := r.output.Condition(c.ID)
	return (files.Intact() || c.fixed) && files.Stamp.Neighbours != key
}

// measureTask measures a chunk's border seams from the files that it and its neighbours shipped.
func (r *round) measureTask(c *chunk) *task {
	measure := func() error {
		stamp := *r.output.Condition(c.ID).Stamp
		var ids []string
		ids, stamp.Neighbours = r.borders(c)
		borders := make([][]byte, len(ids)+1)
		for i, id := range append([]string{c.ID}, ids...) {
			var err error
			if borders[i], err = r.border(id); err != nil {
				return err
			}
		}
		if err := bake.MeasureBorder(borders[0], borders[1:], &stamp.Measures); err != nil {
			return fmt.Errorf("cannot measure its border: %w", err)
		}
		if err := r.output.Restamp(c.ID, &stamp); err != nil {
			return err
		}
		r.emit(measured(c.ID, &stamp, true))
		return nil
	}
	return &task{chunk: c, run: func(ctx context.Context, _ *task) error {
		if !r.borderIsStale(c) {
			return nil
		}
		return r.baker.Do(ctx, "measure", measure)
	}}
}
