package trace

import "kiln/bake/internal/surface"

// batch lets texels share the wavefront. One texel's rays are few, and fewer go on at each bounce, but the kernels and
// the shading are quick only with many.
type batch struct {
	runs    []run
	count   int // of the slots that are taken
	bounces int
	deliver func(*Tracer, run) // is given each run in turn, with its results in the tracer's seen
}

// run is the slots of one texel.
type run struct {
	owner, from, to int
	last            bool // whether the texel has no more rays
}

func (b *batch) room() int { return surface.Batch - b.count }

// send aims a texel's rays, whose points of the unit square are in the next slots, and traces the batch if it is full.
func (t *Tracer) send(owner int, f *frames, rays int, last bool) {
	b := &t.batch
	t.aim(f, b.count, b.count+rays)
	b.runs, b.count = append(b.runs, run{owner, b.count, b.count + rays, last}), b.count+rays
	if b.room() == 0 {
		t.flush()
	}
}

func (t *Tracer) flush() {
	b := &t.batch
	if b.count > 0 {
		t.tracePaths(b.count, b.bounces, t.options.misRatio(), &t.seen)
	}
	for _, r := range b.runs {
		b.deliver(t, r)
	}
	b.runs, b.count = b.runs[:0], 0
}
