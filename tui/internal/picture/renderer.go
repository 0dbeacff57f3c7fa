package picture

import (
	"cmp"
	"context"
	"image"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"kiln/internal/render"
	"kiln/tui/internal/canvas"
)

// Result is what a DrawFunc returns. Its Image is nil if there is nothing to show.
type Result struct {
	render.Frame
	Notes any // whatever else the pane wants to know of this picture
	Err   error
}

// DrawFunc draws a picture. It runs on another goroutine, so it must not touch a pane.
type DrawFunc func(context.Context, render.Film) Result

// Picture is a result that is ready for the terminal.
type Picture struct {
	Result
	encoded
	request request
	fine    bool
}

// Subject returns what the picture was asked to show, which may lag behind what was last asked for.
func (p *Picture) Subject() any { return p.request.subject }

// request is all that a picture depends on.
type request struct {
	subject  any
	size     image.Point
	terminal Terminal
	film     render.Film // without its size
	edits    int
	version  int
}

func (o request) sameSubject(other request) bool {
	o.version = other.version
	return o == other
}

// Slot is one pane's place on a Renderer. The zero Slot is ready for use.
type Slot struct {
	id     uint8
	wanted request
	draw   DrawFunc
	latest *Picture

	// These belong to the update loop.
	on    canvas.Canvas
	shown *Picture
	sent  placement
}

// During a bake the renderer may draw for one part in restRatio of the time. It can save up its share
// of savedRest, so that the burst of live light at the start of a round shows one by one.
const (
	restRatio = 30
	savedRest = 10 * time.Second
)

// After an edit's first picture, finer ones wait this long. That picture then reaches the terminal sooner, and the key
// may repeat.
const afterEdit = 120 * time.Millisecond

// Renderer draws the pictures of the frame on show, one at a time, the newest request winning. What
// the user asked for comes at once. What only the bake has changed waits its turn while the bake
// runs, and so does the fine version. A picture that is fine stays so as the bake changes it.
type Renderer struct {
	Terminal Terminal
	Film     render.Film // the exposure of every picture, and whether it shows the round before

	finished       func(awaited bool)
	wake           chan struct{}
	version, edits int
	frame          []*Slot // those of the frame being drawn
	known          []*Slot
	serial         int

	refilled atomic.Bool

	mu        sync.Mutex
	visible   []*Slot
	baking    bool
	interrupt context.CancelFunc // stops a drawing that nobody waits for
}

// NewRenderer returns a renderer that calls finished after each picture, saying whether a user waits for it.
func NewRenderer(t Terminal, finished func(awaited bool)) *Renderer {
	return &Renderer{Terminal: t, finished: finished, wake: make(chan struct{}, 1), interrupt: func() {}}
}

// CellFilm returns the film of a picture with one pixel to a cell.
func (e *Renderer) CellFilm(cells image.Point) render.Film {
	film := e.Film
	film.Width, film.Height, film.PixelAspect = cells.X, cells.Y, e.Terminal.CellAspect()
	return film
}

// Invalidate says that the world has changed, so that every picture needs drawing again.
func (e *Renderer) Invalidate() { e.version++ }

// Hurry says that the user has changed the world, and waits to see it.
func (e *Renderer) Hurry() { e.edits++ }

// Refill gives the renderer back all the time that it can save up, so that a new round's first light shows at once.
func (e *Renderer) Refill() { e.refilled.Store(true) }

// Show draws the slot's latest picture on c and returns it. If that is not of the given subject,
// which must be comparable, draw is asked for one that is.
func (e *Renderer) Show(slot *Slot, c canvas.Canvas, subject any, draw DrawFunc) *Picture {
	if c.W == 0 || c.H == 0 {
		return &Picture{}
	}
	e.mu.Lock()
	if slot.id == 0 {
		// Kitty's IDs are shared by all the programs in a terminal, and must fit a 256-colour index.
		slot.id = uint8(16 + (os.Getpid()*8+len(e.known))%240)
		e.known = append(e.known, slot)
	}
	wanted := request{subject, image.Pt(c.W, c.H), e.Terminal, e.Film, e.edits, e.version}
	if !wanted.sameSubject(slot.wanted) || !slices.Contains(e.visible, slot) {
		e.interrupt()
	}
	slot.wanted, slot.draw = wanted, draw
	p := slot.latest
	e.mu.Unlock()

	if p == nil || p.request.size != wanted.size || p.request.terminal != wanted.terminal {
		p = &Picture{}
	}
	c.Copy(p.cells)
	slot.on, slot.shown = c, p
	e.frame = append(e.frame, slot)
	return p
}

// EndFrame sets the renderer to work on the slots that were shown since the last call.
func (e *Renderer) EndFrame(baking bool) {
	e.mu.Lock()
	e.visible, e.frame = e.frame, nil
	e.baking = baking
	e.mu.Unlock()
	select {
	case e.wake <- struct{}{}:
	default:
	}
}

// Settled reports whether every picture in the last frame was up to date and fine.
func (e *Renderer) Settled() bool {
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
	case p == nil || !p.request.sameSubject(s.wanted):
		return answering
	case p.request != s.wanted || p.Partial:
		return refreshing
	case !p.fine:
		return refining
	}
	return nothing
}

// job is one drawing to do.
type job struct {
	slot    *Slot
	need    need
	request request
	draw    DrawFunc
	fine    bool
	edited  bool // whether it is the first picture of an edit
}

// next returns the most pressing job. Among equals it is the slot drawn longest ago.
func (e *Renderer) next(last *Slot) (j job) {
	start := slices.Index(e.visible, last) + 1
	for i := range e.visible {
		slot := e.visible[(start+i)%len(e.visible)]
		if n := slot.needs(slot.latest); n > j.need {
			j = job{
				slot, n, slot.wanted, slot.draw, n == refining || n == refreshing && slot.latest.fine,
				slot.latest != nil && slot.latest.request.edits != slot.wanted.edits,
			}
		}
	}
	return j
}

// Run draws until ctx ends.
func (e *Renderer) Run(ctx context.Context) {
	var last *Slot
	var quiet time.Time
	rested := time.Now().Add(-savedRest)
	for ctx.Err() == nil {
		if e.refilled.Swap(false) {
			rested = time.Now().Add(-savedRest)
		}
		drawing, stop := context.WithCancel(ctx)
		e.mu.Lock()
		j, baking := e.next(last), e.baking
		if j.fine {
			e.interrupt = stop
		}
		e.mu.Unlock()

		switch start := time.Now(); {
		case j.need == nothing:
			e.wait(ctx, nil)
		case j.need != answering && start.Before(quiet):
			e.wait(ctx, time.After(quiet.Sub(start)))
		case baking && j.need != answering && start.Before(rested):
			e.wait(ctx, time.After(rested.Sub(start)))
		default:
			e.do(drawing, j, baking)
			if j.edited {
				quiet = time.Now().Add(afterEdit)
			}
			last = j.slot
			if j.need != answering && baking && drawing.Err() == nil {
				rested = start.Add(max(rested.Sub(start), -savedRest) + restRatio*time.Since(start))
			}
		}
		stop()
	}
}

func (e *Renderer) wait(ctx context.Context, until <-chan time.Time) {
	select {
	case <-ctx.Done():
	case <-e.wake:
	case <-until:
	}
}

func (e *Renderer) do(ctx context.Context, j job, baking bool) {
	terminal := j.request.terminal
	p := &Picture{request: j.request, fine: j.fine}
	film := terminal.sizeFilm(j.request.film, j.request.size, p.fine)
	if j.edited {
		film.Supersample = 1 // an edit's estimate costs shadow rays, and a key may be repeating
	}
	p.Result = j.draw(ctx, film)
	p.Err = cmp.Or(p.Err, p.Damage)
	if ctx.Err() != nil {
		return
	}
	if p.Image != nil {
		p.encoded = terminal.encode(p.Image, j.request.size, j.slot.id)
	}
	e.mu.Lock()
	j.slot.latest = p
	e.mu.Unlock()
	e.finished(j.need == answering || !baking)
}
