package bake

import (
	"cmp"
	"context"
	"errors"

	"kiln/bake/internal/adapt"
	"kiln/bake/internal/atlas"
	"kiln/bake/internal/texel"
	"kiln/bake/plan"
	"kiln/bake/seam"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/codec"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// layout is the result of the layout stage: the objects that have texels, and the pages of the chunk's own.
type layout struct {
	objects []sampled // the chunk's own, then those of the guard band
	own     int       // how many are its own
	packing
}

// sampled is an object that has texels.
type sampled struct {
	*plan.Object
	raster   *texel.Raster
	edges    *[]seam.HalfEdge // of its charts
	plain    *atlas.Layout
	member   int // its index in the job
	renderer int // its index among the chunk's own objects
}

// packing is how the chunk's own objects are laid out, and where they lie on its pages. Those of the guard band keep
// their plain layouts, since their own chunks' depend on more than this job holds.
type packing struct {
	designs []*atlas.Design
	places  []atlas.Place
	pages   [][2]int // width and height
}

var packingCodec = codec.New[packing]()

// listSampled lists the objects that have texels.
func listSampled(job *plan.Job) *layout {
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
	return l
}

// plainLayouts lists the objects that have texels, each with the layout of its mesh by itself.
func (b *Baker) plainLayouts(t *pool.Task, job *plan.Job) (*layout, error) {
	l := listSampled(job)
	return l, l.eachVariant(t, func(t *pool.Task, same []*sampled, _ *atlas.Design) error {
		plain, err := b.plainLayout(t, same[0].Object)
		for _, o := range same {
			o.plain = plain
		}
		return err
	})
}

// eachVariant visits the objects that share each layout, in parallel.
func (l *layout) eachVariant(t *pool.Task, visit func(*pool.Task, []*sampled, *atlas.Design) error) error {
	var variants []variant
	instances := map[variant][]*sampled{}
	for i := range l.objects {
		v := variant{layout: l.objects[i].LayoutKey()}
		if i < len(l.designs) {
			v.design = l.designs[i]
		}
		if instances[v] == nil {
			variants = append(variants, v)
		}
		instances[v] = append(instances[v], &l.objects[i])
	}
	errs := make([]error, len(variants))
	t.For(len(variants), 1, func(t *pool.Task, i, _ int) {
		errs[i] = visit(t, instances[variants[i]], variants[i].design)
	})
	return cmp.Or(t.Err(), cmp.Or(errs...))
}

// layOut fits the layouts of the chunk's own objects to their surroundings, and packs them on pages.
func (b *Baker) layOut(t *pool.Task, job *plan.Job, key scene.Hash, l *layout, g *geometry) error {
	in := b.surroundings(job, l, g)
	packed, err := cached(t, b.store, packingCodec, key, func() (*packing, error) {
		l.designs = adapt.Designs(t, in)
		if err := b.rasterize(t, l); err != nil {
			return nil, err
		}
		l.places, l.pages = l.pack(job, func(o *sampled) *atlas.Layout { return o.raster.Layout })
		return &l.packing, nil
	})
	if err == nil && packed != &l.packing {
		l.packing = *packed
		err = b.rasterize(t, l)
	}
	if err != nil {
		return err
	}
	for i := range l.own {
		adapt.MarkBacks(g.world, &in.Objects[i], l.designs[i])
	}
	return nil
}

// rasterize gives each object the layout of its design.
func (b *Baker) rasterize(t *pool.Task, l *layout) error {
	return l.eachVariant(t, func(t *pool.Task, same []*sampled, design *atlas.Design) error {
		raster, err := b.rasterOf(t, same[0].Object, design)
		for _, o := range same {
			o.raster = raster
		}
		return err
	})
}

// outline gives each object the edges of its charts.
func (b *Baker) outline(t *pool.Task, l *layout) error {
	return l.eachVariant(t, func(t *pool.Task, same []*sampled, design *atlas.Design) error {
		edges, err := b.chartEdgesOf(t, same[0].Object, design, same[0].raster.Layout)
		for _, o := range same {
			o.edges = edges
		}
		return err
	})
}

// bytes returns the memory of the layouts.
func (l *layout) bytes() (bytes int64) {
	counted := map[*texel.Raster]bool{}
	for _, o := range l.objects {
		if !counted[o.raster] {
			counted[o.raster], bytes = true, bytes+o.raster.Bytes()+scene.SizeOf(*o.edges)
		}
	}
	return bytes
}

// targets returns the objects' rectangles of texels, without their places in a world.
func (l *layout) targets() []texel.Target {
	targets := make([]texel.Target, len(l.objects))
	for i, o := range l.objects {
		targets[i] = texel.Target{Raster: o.raster, Size: float32(1 / (o.Density * o.raster.Density))}
	}
	for i, place := range l.places {
		targets[i].Place = place
	}
	return targets
}

func (b *Baker) surroundings(job *plan.Job, l *layout, g *geometry) *adapt.Input {
	s := &job.Settings.Lightmap
	in := &adapt.Input{
		Sky: job.SkyShines(), Scenarios: job.Scenarios(),
		Origin: job.Origin,
		World:  g.world, Lights: job.LayoutLights(), MaxSize: s.PageSize, Gap: max(s.Padding, 2<<s.MipLevel-2),
		Fits: func(t *pool.Task, object int, design *atlas.Design) bool {
			_, err := b.rasterOf(t, l.objects[object].Object, design)
			return !errors.Is(err, errTooLarge) // any other comes up again
		},
	}
	for i := range in.Lights {
		in.Lights[i].Position = in.Lights[i].Position.Sub(job.Origin)
	}
	for _, o := range l.objects {
		in.Objects = append(in.Objects, adapt.Object{
			Instance: g.instances[o.member], Layout: o.plain, Density: o.Density,
			TexelSize: float32(1 / (o.Density * o.plain.FlatDensity)),
		})
	}
	in.Objects, in.Neighbours = in.Objects[:l.own], in.Objects[l.own:]
	for _, m := range job.Members {
		if m.Role != plan.Proxy && m.Bounds.Overlaps(job.Bounds) {
			in.Occupants = append(in.Occupants, localBox(job, m.Bounds, 0))
		}
	}
	for _, at := range job.Cameras {
		in.Occupants = append(in.Occupants, localBox(job, scene.Box{Min: at, Max: at}, 0))
	}
	return in
}

// localBox returns a box around the job's origin, grown by a margin.
func localBox(job *plan.Job, box scene.Box, margin float64) boxtree.Box {
	return boxtree.Around(scene.Narrow(box.Min.Sub(job.Origin)), scene.Narrow(box.Max.Sub(job.Origin)), float32(margin))
}

func (l *layout) pack(job *plan.Job, layoutOf func(*sampled) *atlas.Layout) ([]atlas.Place, [][2]int) {
	sizes := make([][2]int, l.own)
	for i := range sizes {
		rectangle := layoutOf(&l.objects[i])
		sizes[i] = [2]int{rectangle.Width, rectangle.Height}
	}
	s := &job.Settings.Lightmap
	return atlas.Pack(sizes, s.PageSize, s.Padding, s.MipLevel)
}

// PageSizes returns the width and height of each page that a job's plain layouts take, which is its budget.
func (b *Baker) PageSizes(ctx context.Context, job *plan.Job) ([][2]int, error) {
	return run(ctx, b, func(t *pool.Task) ([][2]int, error) {
		l, err := b.plainLayouts(t, job)
		if err != nil {
			return nil, err
		}
		_, pages := l.pack(job, func(o *sampled) *atlas.Layout { return o.plain })
		return pages, nil
	})
}
