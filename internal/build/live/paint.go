package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/formats/baked"
	"kiln/internal/project"
	"kiln/scene"
)

// canvas is a chunk in memory, ready to be painted.
type canvas struct {
	scenarios []*bake.Canvas
	original  *baked.Original
	from      *plan.State // nil if it starts from no light
	bytes     int64
	overrides bool // whether the live folder has a preview that was painted on another canvas
}

// paint paints some chunks inside a ball or outside it, and shows them together.
func (p *Preview) paint(ctx context.Context, chunks []*chunk, ball bake.Ball, inside bool) {
	if len(chunks) == 0 {
		return
	}
	defer p.trim()
	canvases, err := p.load(ctx, chunks, inside)
	var steps []bake.Step
	for i := 0; i < len(chunks) && err == nil; i++ {
		for scenario, one := range canvases[i].scenarios {
			edit := p.editBetween(canvases[i].from.In(scenario), p.world.StateOf(chunks[i].id).In(scenario))
			at := slices.IndexFunc(steps, func(s bake.Step) bool { return s.Edit == edit })
			if at < 0 || !inside { // chunks that lie apart would need all the world between them
				at, steps = len(steps), append(steps, bake.Step{Edit: edit, Ball: ball, Inside: inside})
			}
			steps[at].Canvases = append(steps[at].Canvases, one)
		}
	}
	p.markUnfinished(chunks, canvases)
	for i := 0; i < len(steps) && err == nil; i++ {
		err = p.folder.previewer.Paint(ctx, steps[i])
	}
	if err == nil {
		err = p.show(chunks, canvases, !inside)
	}
	if errors.Is(err, bake.ErrNoRoom) {
		err = fmt.Errorf("%w: raise --memory", err)
	}
	if err != nil && ctx.Err() == nil {
		p.folder.listener.Failed(err)
	}
}

// markUnfinished notes that some chunks, which are about to be painted, show no one world all over.
func (p *Preview) markUnfinished(chunks []*chunk, canvases []*canvas) {
	p.folder.mu.Lock()
	defer p.folder.mu.Unlock()
	for i, c := range chunks {
		if c.canvas != nil && c.canvas == canvases[i] && c.base != p.world {
			c.shown = nil
		}
	}
}

// each calls visit for the numbers below count, on as many threads as the machine has.
func (p *Preview) each(count int, visit func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(p.folder.machine.Budget.Threads)
	for i := range count {
		group.Go(func() error { return visit(i) })
	}
	return group.Wait()
}

// load returns the canvases of some chunks, and reads from baked/ those that are not in memory.
func (p *Preview) load(ctx context.Context, chunks []*chunk, near bool) ([]*canvas, error) {
	f, canvases := p.folder, make([]*canvas, len(chunks))
	return canvases, p.each(len(chunks), func(i int) error {
		c := chunks[i]
		c.files.Lock()
		defer c.files.Unlock()
		f.mu.Lock()
		base, kept := c.base, c.canvas
		made := &canvas{original: &baked.Original{Chunk: &scene.Chunk{ID: c.id}}, overrides: c.revised}
		f.mu.Unlock()
		if base != nil && base.StateOf(c.id) != nil && p.world.StateOf(c.id).Follows(base.StateOf(c.id)) {
			made.from = base.StateOf(c.id)
		}
		count := len(p.world.States[0].EachSky())
		fits := kept != nil && kept.from == made.from && len(kept.scenarios) == count
		if canvases[i] = kept; fits || ctx.Err() != nil {
			return ctx.Err()
		}
		if err := made.read(f.mirror.Source(), base, count, near); err != nil {
			return err
		}
		canvases[i] = made
		f.mu.Lock()
		defer f.mu.Unlock()
		if c.base == base {
			c.canvas = made
		}
		return nil
	})
}

// read fills in a canvas for some scenarios. Each starts from the one in its place in the world that the chunk was
// baked in, or else from the first.
func (c *canvas) read(source *baked.Folder, base *project.World, scenarios int, near bool) (err error) {
	id := c.original.Chunk.ID
	if c.from != nil {
		if c.original, err = source.Original(id); err != nil {
			return err
		}
	}
	c.bytes = c.original.Bytes()
	for i := range scenarios {
		chunk := c.original.Chunk
		if i > 0 && c.from != nil && i < len(base.Scenarios) {
			if own, _, err := source.AsScenario(base.Scenarios[i].Name).Chunk(id); err == nil {
				chunk = own
			}
		}
		c.scenarios = append(c.scenarios, bake.NewCanvas(chunk, c.from.In(i), near))
		c.bytes += c.scenarios[i].Bytes()
	}
	return nil
}

// revision returns what a canvas shows, or nil if the live folder has that already.
func (p *Preview) revision(c *canvas) (*baked.Revision, error) {
	first, originals, changed := c.scenarios[0].Take()
	var others []*scene.Chunk
	for _, one := range c.scenarios[1:] {
		chunk, _, differs := one.Take()
		others, changed = append(others, chunk), changed || differs
	}
	if !changed && !c.overrides {
		return nil, nil
	}
	c.overrides = false
	r, err := c.original.Revise(first, originals, p.folder.machine.Assets.Export)
	for i := 0; i < len(others) && err == nil; i++ {
		err = r.AddScenario(p.world.Scenarios[1+i].Name, others[i])
	}
	return r, err
}

// show writes the canvases that have changed, unless their chunks' final light has come meanwhile.
func (p *Preview) show(chunks []*chunk, canvases []*canvas, finished bool) error {
	f, revisions := p.folder, make([]*baked.Revision, len(chunks))
	err := p.each(len(chunks), func(i int) (err error) {
		revisions[i], err = p.revision(canvases[i])
		return err
	})
	for _, c := range chunks {
		c.files.Lock()
		defer c.files.Unlock()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	var shown []string
	for i, c := range chunks {
		if c.canvas != canvases[i] || c.base == p.world || p.needs != nil && p.needs[c.id] <= Current {
			continue
		}
		if revisions[i] != nil && err == nil {
			bounds := p.boundsOf(c)
			if bounds.Empty() {
				bounds = c.bounds
			}
			c.revised = true
			shown, err = append(shown, c.id), f.mirror.Show(revisions[i], bounds)
		}
		// A canvas that starts from no light is painted whole, and is of no use to the next edit.
		blank := canvases[i].from == nil
		if err == nil && (finished || blank) {
			c.shown = p.world
		}
		if err != nil || blank {
			c.canvas = nil
		}
	}
	f.list(shown, nil)
	return err
}

// trim lets go of the canvases that are farthest from the focus, until the rest fit their share of the memory.
func (p *Preview) trim() {
	f := p.folder
	f.mu.Lock()
	held := slices.DeleteFunc(slices.Collect(maps.Keys(p.boxes)), func(c *chunk) bool { return c.canvas == nil })
	f.mu.Unlock()
	p.sortByDistance(held)
	f.mu.Lock()
	defer f.mu.Unlock()
	room := f.machine.Budget.Live - f.previewer.Bytes()
	for _, c := range held {
		if room -= cmp.Or(c.canvas, &canvas{}).bytes; room < 0 {
			c.canvas = nil
		}
	}
}

// warm reads and builds what an edit at the focus would need.
func (p *Preview) warm(ctx context.Context) {
	f := p.folder
	focus := cmp.Or(f.Focus(), p.middle())
	if focus == nil {
		return
	}
	ball := p.ballAt(*focus)
	f.mu.Lock()
	near := slices.DeleteFunc(p.within(ball), func(c *chunk) bool { return c.base == nil })
	f.mu.Unlock()
	// What fails here fails again in the preview, which tells of it.
	if _, err := p.load(ctx, near, true); err == nil && len(near) > 0 {
		p.trim()
		_ = f.previewer.Warm(ctx, p.world.States[0].In(0), ball)
	}
}
