package bake

import (
	"cmp"
	"context"

	"kiln/bake/internal/atlas"
	"kiln/bake/plan"
	"kiln/internal/base/codec"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// layout is the result of the layout stage: the objects that have texels, and the pages of the chunk's own.
type layout struct {
	objects []sampled // the chunk's own, then those of the guard band
	own     int       // how many are its own
	packing
	bytes int64
}

// sampled is an object that has texels.
type sampled struct {
	*plan.Object
	*unwrapped
	member   int // its index in the job
	renderer int // its index among the chunk's own objects
}

// packing is where the chunk's own objects lie on its pages.
type packing struct {
	places []atlas.Place
	pages  [][2]int // width and height
}

var packingCodec = codec.New[packing]()

// layOut unwraps the sampled objects, and packs the chunk's own on pages.
func (b *Baker) layOut(t *pool.Task, job *plan.Job) (*layout, error) {
	l := &layout{}
	var guard []sampled
	renderer := 0
	for i, m := range job.Members {
		switch {
		case m.Sampled() && m.Role == plan.Own:
			l.objects = append(l.objects, sampled{Object: m.Object, member: i, renderer: renderer})
		case m.Sampled():
			guard = append(guard, sampled{Object: m.Object, member: i})
		}
		if m.Role == plan.Own {
			renderer++
		}
	}
	l.own = len(l.objects)
	l.objects = append(l.objects, guard...)
	if err := b.unwrapAll(t, l); err != nil {
		return nil, err
	}
	packed, err := cached(t.Context(), b.store, packingCodec, job.Keys.Layout, func() (*packing, error) {
		sizes := make([][2]int, l.own)
		for i, o := range l.objects[:l.own] {
			sizes[i] = [2]int{o.raster.Width, o.raster.Height}
		}
		s := &job.Settings.Lightmap
		places, pages := atlas.Pack(sizes, s.PageSize, s.Padding, s.MipLevel)
		return &packing{places, pages}, nil
	})
	if err != nil {
		return nil, err
	}
	l.packing = *packed
	return l, nil
}

// unwrapAll unwraps each distinct mesh of a layout once.
func (b *Baker) unwrapAll(t *pool.Task, l *layout) error {
	var instances [][]*sampled
	index := map[scene.Hash]int{}
	for i := range l.objects {
		key := l.objects[i].LayoutKey()
		if _, ok := index[key]; !ok {
			index[key] = len(instances)
			instances = append(instances, nil)
		}
		instances[index[key]] = append(instances[index[key]], &l.objects[i])
	}
	errs := make([]error, len(instances))
	t.For(len(instances), 1, func(_ *pool.Task, i, _ int) {
		var u *unwrapped
		u, errs[i] = b.unwrap(t.Context(), instances[i][0].Object)
		for _, o := range instances[i] {
			o.unwrapped = u
		}
	})
	if err := cmp.Or(t.Err(), cmp.Or(errs...)); err != nil {
		return err
	}
	for _, same := range instances {
		l.bytes += same[0].bytes()
	}
	return nil
}

// PageSizes returns the width and height of each page that a job will have.
func (b *Baker) PageSizes(ctx context.Context, job *plan.Job) ([][2]int, error) {
	l, err := run(ctx, b, func(t *pool.Task) (*layout, error) { return b.layOut(t, job) })
	if err != nil {
		return nil, err
	}
	return l.pages, nil
}
