package picture

import (
	"context"
	"image"
	"os"
	"slices"
	"sync"
	"time"

	"kiln/tui/internal/canvas"
)

// Painting is what a Painter makes.
type Painting struct {
	Image   *image.RGBA // nil if there is nothing to show
	Partial bool        // painting again would show more
	Notes   any         // whatever else the pane wants to know of this picture
	Err     error
}

// Painter draws a picture. It runs on another goroutine, so it must not touch a pane.
type Painter func(context.Context, Grid) Painting

// Picture is a finished painting.
type Picture struct {
	Painting
	encoded
	order order
	fine  bool
}

// Small returns the picture with two pixels to a cell, or nil.
func (p *Picture) Small() *image.RGBA { return p.small }

// Subject returns what the picture was asked to show, which may lag behind what was last asked for.
func (p *Picture) Subject() any { return p.order.subject }

// order is all that a picture depends on.
type order struct {
	subject  any
	size     image.Point
	terminal Terminal
	edition  int
}

func (o order) sameSubject(other order) bool {
	o.edition = other.edition
	return o == other
}

// Slot is one pane's place on an Easel. The zero Slot is ready for use.
type Slot struct {
	id     uint8
	wanted order
	paint  Painter
	latest *Picture

	// These belong to the update loop.
	on    canvas.Canvas
	shown *Picture
	sent  placement
}

// During a bake the easel may paint for one part in restRatio of the time. It can save up its share
// of savedRest, so that the burst of drafts at the start of a round shows one by one.
const (
	restRatio = 30
	savedRest = 10 * time.Second
)

// Easel paints the pictures of the frame on show, one at a time, the newest request winning. What
// the user asked for comes at once. What only the bake has changed waits its turn while the bake
// runs, and the fine version waits until it is over.
type Easel struct {
	Terminal Terminal

	finished func(awaited bool)
	wake     chan struct{}
	edition  int
	frame    []*Slot // those of the frame being drawn
	known    []*Slot
	serial   int

	mu        sync.Mutex
	visible   []*Slot
	baking    bool
	interrupt context.CancelFunc // stops a painting that nobody waits for
}

// NewEasel returns an easel that calls finished after each picture, saying whether a user waits for it.
func NewEasel(t Terminal, finished func(awaited bool)) *Easel {
	return &Easel{Terminal: t, finished: finished, wake: make(chan struct{}, 1), interrupt: func() {}}
}

// Outdate says that the world has changed, so that every picture needs painting again.
func (e *Easel) Outdate() { e.edition++ }

// Show draws the slot's latest picture on c and returns it. If that is not of the given subject,
// which must be comparable, paint is asked for one that is.
func (e *Easel) Show(slot *Slot, c canvas.Canvas, subject any, paint Painter) *Picture {
	if c.W == 0 || c.H == 0 {
		return &Picture{}
	}
	e.mu.Lock()
	if slot.id == 0 {
		// Kitty's IDs are shared by all the programs in a terminal, and must fit a 256-colour index.
		slot.id = uint8(16 + (os.Getpid()*8+len(e.known))%240)
		e.known = append(e.known, slot)
	}
	wanted := order{subject, image.Pt(c.W, c.H), e.Terminal, e.edition}
	if !wanted.sameSubject(slot.wanted) || !slices.Contains(e.visible, slot) {
		e.interrupt()
	}
	slot.wanted, slot.paint = wanted, paint
	p := slot.latest
	e.mu.Unlock()

	if p == nil || p.order.size != wanted.size || p.order.terminal != wanted.terminal {
		p = &Picture{}
	}
	c.Copy(p.cells)
	slot.on, slot.shown = c, p
	e.frame = append(e.frame, slot)
	return p
}

// EndFrame sets the easel to work on the slots that were shown since the last call.
func (e *Easel) EndFrame(baking bool) {
	e.mu.Lock()
	e.visible, e.frame, e.baking = e.frame, nil, baking
	e.mu.Unlock()
	select {
	case e.wake <- struct{}{}:
	default:
	}
}

// Settled reports whether every picture in the last frame was up to date and fine.
func (e *Easel) Settled() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	return !slices.ContainsFunc(e.visible, func(s *Slot) bool { return s.needs(s.shown) != nothing })
}

type need int

const (
	nothing need = iota
	refining
	refreshing
	answering // a user waits for it
)

func (s *Slot) needs(p *Picture) need {
	switch {
	case p == nil || !p.order.sameSubject(s.wanted):
		return answering
	case p.order != s.wanted || p.Partial:
		return refreshing
	case !p.fine:
		return refining
	}
	return nothing
}

// job is one painting to do.
type job struct {
	slot  *Slot
	need  need
	order order
	paint Painter
}

// next returns the most pressing job. Among equals it is the slot painted longest ago.
func (e *Easel) next(last *Slot) (j job) {
	start := slices.Index(e.visible, last) + 1
	for i := range e.visible {
		slot := e.visible[(start+i)%len(e.visible)]
		if n := slot.needs(slot.latest); n > j.need {
			j = job{slot, n, slot.wanted, slot.paint}
		}
	}
	return j
}

// Run paints until ctx ends.
func (e *Easel) Run(ctx context.Context) {
	var last *Slot
	rested := time.Now().Add(-savedRest)
	for ctx.Err() == nil {
		painting, stop := context.WithCancel(ctx)
		e.mu.Lock()
		j, baking := e.next(last), e.baking
		if j.need == refining {
			e.interrupt = stop
		}
		e.mu.Unlock()

		switch start := time.Now(); {
		case j.need == nothing || baking && j.need == refining:
			e.wait(ctx, nil)
		case baking && j.need == refreshing && start.Before(rested):
			e.wait(ctx, time.After(rested.Sub(start)))
		default:
			e.do(painting, j, baking)
			last = j.slot
			if j.need == refreshing && baking {
				rested = start.Add(max(rested.Sub(start), -savedRest) + restRatio*time.Since(start))
			}
		}
		stop()
	}
}

func (e *Easel) wait(ctx context.Context, until <-chan time.Time) {
	select {
	case <-ctx.Done():
	case <-e.wake:
	case <-until:
	}
}

func (e *Easel) do(ctx context.Context, j job, baking bool) {
	terminal := j.order.terminal
	p := &Picture{order: j.order, fine: j.need == refining}
	p.Painting = j.paint(ctx, terminal.grid(j.order.size, p.fine))
	if ctx.Err() != nil {
		return
	}
	if p.Image != nil {
		var err error
		if p.encoded, err = terminal.encode(p.Image, j.order.size, j.slot.id); err != nil {
			p.Err = err
		}
	}
	e.mu.Lock()
	j.slot.latest = p
	e.mu.Unlock()
	e.finished(j.need == answering || !baking)
}
