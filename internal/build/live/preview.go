package live

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/formats/baked"
	"kiln/internal/project"
	"kiln/scene"
)

// Preview takes the live folder to one world: first a ball round the focus, then chunk after chunk, and at last, as
// the round publishes them, the final light.
type Preview struct {
	// First is closed when the first light has been shown or there is none to show, and Done when all has.
	First, Done chan struct{}

	folder  *Folder
	world   *project.World
	locked  func(id string) bool
	planned chan struct{}
	stop    func()
	needs   map[string]Need // nil until the plan is known; guarded by Folder.mu
	stopped bool            // likewise

	// The rest belongs to the goroutine that paints.
	boxes map[*chunk]scene.Box // round each chunk's objects, in baked/ and in the world
	edits map[[2]*plan.State]*plan.Edit
	ball  bake.Ball       // that was painted first
	begun map[*chunk]bool // the chunks that it was painted in
}

// Need is what a round is going to do with a chunk.
type Need uint8

// The needs.
const (
	Nothing Need = iota // its files stay, though they may be stale
	Current             // its files are right
	Quick               // its final light will come about as soon as a preview would
	Slow
)

// Start begins the preview of a world. The last one must have been stopped. Locked chunks keep their light.
func (f *Folder) Start(ctx context.Context, world *project.World, locked func(id string) bool) *Preview {
	p := &Preview{
		First: make(chan struct{}), Done: make(chan struct{}), planned: make(chan struct{}),
		folder: f, world: world, locked: locked,
		boxes: map[*chunk]scene.Box{}, edits: map[[2]*plan.State]*plan.Edit{}, begun: map[*chunk]bool{},
	}
	p.survey()
	ctx, cancel := context.WithCancel(ctx)
	var painter sync.WaitGroup
	p.stop = func() {
		cancel()
		painter.Wait()
		f.mu.Lock()
		defer f.mu.Unlock()
		p.stopped = true
	}
	painter.Go(func() { p.run(ctx) })
	return p
}

// Stop returns when the preview no longer runs. After that only what its round publishes reaches the live folder.
func (p *Preview) Stop() { p.stop() }

// survey finds the world's chunks.
func (p *Preview) survey() {
	f := p.folder
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.last == nil {
		// Nothing records the world that baked/ was made in. If this is not it, edits still show, over stale light.
		for _, entry := range f.mirror.Entries() {
			c := f.chunk(entry.ID)
			c.base, c.shown, c.bounds = p.world, p.world, entry.Bounds
		}
	}
	for _, c := range f.chunks {
		p.boxes[c] = c.bounds
	}
	for _, state := range p.world.States {
		for id := range state.Owned() {
			c := f.chunk(id)
			c.unplanned = c.unplanned || f.last == nil && c.base == nil
			p.boxes[c] = c.bounds.Union(p.boundsOf(c))
		}
	}
	for scenario := range slices.Backward(p.world.States[0].EachSky()) {
		if at, known := p.editBetween(f.last.In(scenario), p.world.States[0].In(scenario)).Place(); known {
			f.edited = &at
		}
	}
	f.last = p.world.States[0]
	f.mirror.SetWorld(p.world.Stage, p.world.Prefabs, p.world.Placements)
	f.mirror.SetScenarios(p.world.Scenarios)
}

func owned(world *project.World, id string) []*plan.Object {
	if world == nil || world.StateOf(id) == nil {
		return nil
	}
	return world.StateOf(id).Owned()[id]
}

func (p *Preview) boundsOf(c *chunk) scene.Box {
	box := scene.EmptyBox()
	for _, o := range owned(p.world, c.id) {
		box = box.Union(o.Bounds)
	}
	return box
}

func (p *Preview) run(ctx context.Context) {
	p.paintNear(ctx)
	p.folder.relist()
	close(p.First)
	p.paintRest(ctx)
	select {
	case <-p.planned:
		p.paintRest(ctx)
	case <-ctx.Done():
	}
	p.folder.relist()
	close(p.Done)
	for ctx.Err() == nil {
		p.warm(ctx)
		select {
		case <-p.folder.chill:
		case <-ctx.Done():
		}
	}
}

// reaches reports whether what has changed since some world, which may be nil, shows on a chunk in any scenario.
func (p *Preview) reaches(since *project.World, c *chunk) bool {
	var from *plan.State
	if since != nil {
		from = since.StateOf(c.id)
	}
	to := p.world.StateOf(c.id)
	for scenario := range to.EachSky() {
		if p.editBetween(from.In(scenario), to.In(scenario)).Reaches(p.boxes[c]) {
			return true
		}
	}
	return false
}

func (p *Preview) editBetween(from, to *plan.State) *plan.Edit {
	if from != nil && !to.Follows(from) {
		from = nil
	}
	key := [2]*plan.State{from, to}
	if p.edits[key] == nil {
		p.edits[key] = to.EditFrom(from)
	}
	return p.edits[key]
}

// paintNear shows the first light: round the focus or, if nothing changes there, round the edit.
func (p *Preview) paintNear(ctx context.Context) {
	f := p.folder
	f.mu.Lock()
	places := []*mgl64.Vec3{f.focus, cmp.Or(f.edited, p.middle())}
	f.mu.Unlock()
	for _, at := range places {
		if at == nil || len(p.begun) > 0 {
			continue
		}
		p.ball = p.ballAt(*at)
		near := p.outdated(p.within(p.ball))
		for _, c := range near {
			p.begun[c] = true
		}
		p.paint(ctx, near, p.ball, true)
	}
}

func (p *Preview) middle() *mgl64.Vec3 {
	all := scene.EmptyBox()
	for c, box := range p.boxes {
		if !baked.IsPrefab(c.id) {
			all = all.Union(box)
		}
	}
	if all.Empty() {
		return nil
	}
	return new(all.Center())
}

// ballAt returns the part of the world that is painted first for a focus, which may be high above it. The ball holds
// about as many texels at any density, so that it takes the same time.
func (p *Preview) ballAt(focus mgl64.Vec3) bake.Ball {
	const radiusInTexels = 50
	ball, least := bake.Ball{Radius: radiusInTexels / p.world.Config.Lightmap.TexelsPerMeter}, math.Inf(1)
	for _, o := range p.world.States[0].Objects {
		var nearest mgl64.Vec3
		for axis, v := range focus {
			nearest[axis] = min(max(v, o.Bounds.Min[axis]), o.Bounds.Max[axis])
		}
		if gap := nearest.Sub(focus).LenSqr(); gap < least {
			ball.Center, least = nearest, gap
		}
	}
	if least < ball.Radius*ball.Radius/4 {
		ball.Center = focus
	}
	return ball
}

func (p *Preview) within(ball bake.Ball) (chunks []*chunk) {
	for c, box := range p.boxes {
		if !baked.IsPrefab(c.id) && ball.Touches(box) {
			chunks = append(chunks, c)
		}
	}
	slices.SortFunc(chunks, func(a, b *chunk) int { return cmp.Compare(a.id, b.id) })
	return chunks
}

// paintRest paints each chunk that the edit reaches, the nearest to the focus first.
func (p *Preview) paintRest(ctx context.Context) {
	queue := slices.Collect(maps.Keys(p.boxes))
	var sortedFor *mgl64.Vec3
	// Reading and writing a chunk take one thread each, so a few chunks go together.
	together := min(p.folder.machine.Budget.Threads, 4)
	for first := true; len(queue) > 0 && ctx.Err() == nil; first = false {
		if focus := p.folder.Focus(); first || focus != sortedFor {
			sortedFor = focus
			p.sortByDistance(queue)
		}
		var chunks []*chunk
		begun := p.begun[queue[0]]
		for ; len(queue) > 0 && len(chunks) < together && p.begun[queue[0]] == begun; queue = queue[1:] {
			chunks = append(chunks, p.outdated(queue[:1])...)
		}
		var done bake.Ball
		if begun {
			done = p.ball
		}
		p.paint(ctx, chunks, done, false)
	}
}

// sortByDistance puts prefabs first, since they may be seen anywhere, and then the chunks nearest to the focus.
func (p *Preview) sortByDistance(chunks []*chunk) {
	focus := bake.Ball{Center: *cmp.Or(p.folder.Focus(), &p.ball.Center)}.Box()
	distances := map[*chunk]float64{}
	for _, c := range chunks {
		distances[c] = -1
		if !baked.IsPrefab(c.id) {
			distances[c] = p.boxes[c].Distance(focus)
		}
	}
	slices.SortFunc(chunks, func(a, b *chunk) int {
		return cmp.Or(cmp.Compare(distances[a], distances[b]), cmp.Compare(a.id, b.id))
	})
}

// outdated returns those of some chunks that need painting. It first deals with those that need none: one that has
// left the world, and one whose edit has been undone.
func (p *Preview) outdated(chunks []*chunk) (left []*chunk) {
	f := p.folder
	for _, c := range chunks {
		c.files.Lock()
		f.mu.Lock()
		switch gone := len(owned(p.world, c.id)) == 0; {
		case p.needs == nil && (c.unplanned || p.locked(c.id)), p.needs != nil && p.needs[c.id] != Slow:
		case c.shown == p.world:
		case p.world.StateOf(c.id) == nil || gone && (c.base == nil || len(owned(c.base, c.id)) > 0):
			c.shown, c.revised, c.canvas = p.world, true, nil
			f.mirror.Unlist(c.id)
		case !p.reaches(c.shown, c):
			c.shown = p.world
		case p.reaches(c.base, c):
			left = append(left, c)
		default:
			c.shown, c.canvas = p.world, nil
			if c.revised {
				f.list([]string{c.id}, f.restore(c))
			}
		}
		f.mu.Unlock()
		c.files.Unlock()
	}
	return left
}
