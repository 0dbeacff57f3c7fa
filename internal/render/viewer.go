package render

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"sync"
	"time"
	"weak"

	"kiln/formats/baked"
	"kiln/scene"
)

// viewerBudget is the bytes of whole chunks that a Viewer holds. One picture uses up to half, so that
// before and after both fit.
const viewerBudget = 512 << 20

// Viewer draws pictures of an output folder or a live folder, and follows the changes that it is told of.
// It reads chunks as pictures need them, and holds only so many. It is safe for concurrent use, and needs no closing.
type Viewer struct {
	dir         string
	scenario    string  // "" for the first
	first       *Viewer // of the scenario that sets the exposure, if that is not its own
	loadTimeout time.Duration

	reading chan struct{} // full while a chunk is being read; guards bitmaps
	bitmaps map[scene.Hash]weak.Pointer[scene.Bitmap]

	mu      sync.Mutex // never held while reading or drawing
	cache   chunkCache
	folder  *baked.Folder        // nil until there is a manifest
	changes int                  // counts the times that the manifest may have changed
	opened  int                  // what changes was when folder was opened
	planned map[string]scene.Box // the bounds of the plan's chunks; nil until there is a plan
	stage   baked.World          // from the plan, or else from the folder
	prefabs []baked.Prefab       // likewise

	staged   *Lighting // the plan's
	lighting *Lighting // see SetLighting
	expected *Lighting // see Expect
	sky      skyCache

	stops   float64 // the automatic exposure
	metered int     // the most chunks that it has been set from
}

// Frame is a drawn picture.
type Frame struct {
	Image *image.RGBA
	// Partial says that the Viewer's loadTimeout ran out before all was read. Draw again for more.
	Partial bool
	// Damage tells of a chunk that was left out because it could not be read.
	Damage error
	// Tiers are the lights that reach the test object, in the tiers mode.
	Tiers []RankedLight
}

// NewViewer returns a viewer of the output folder dir, which need not exist yet. A picture spends
// about loadTimeout on reading chunks, and is then Partial; with 0 it reads all that it shows.
func NewViewer(dir string, loadTimeout time.Duration) *Viewer {
	return NewScenarioViewer(dir, "", loadTimeout)
}

// NewScenarioViewer is NewViewer for the scenario of a name, which it exposes as if there were no other.
func NewScenarioViewer(dir, scenario string, loadTimeout time.Duration) *Viewer {
	return &Viewer{
		dir: dir, scenario: scenario, loadTimeout: loadTimeout, reading: make(chan struct{}, 1),
		bitmaps: map[scene.Hash]weak.Pointer[scene.Bitmap]{},
		cache:   chunkCache{budget: viewerBudget, now: map[string]*version{}, before: map[string]*version{}},
	}
}

// Scenario returns a viewer of another scenario that shares the exposure of this one, so that a night looks dark.
// The empty name stands for this one.
func (v *Viewer) Scenario(name string) *Viewer {
	if name == "" {
		return v
	}
	other := NewScenarioViewer(v.dir, name, v.loadTimeout)
	other.first = v
	return other
}

// Bounds returns the box round the named chunks, or round the world if none is named. It may be empty.
// That of a prefab is in its own space.
func (v *Viewer) Bounds(chunks ...string) scene.Box {
	_ = v.openFolder() // the next picture reports it
	v.mu.Lock()
	defer v.mu.Unlock()
	box := scene.EmptyBox()
	wanted := func(id string) bool { return len(chunks) == 0 && !baked.IsPrefab(id) || slices.Contains(chunks, id) }
	for i := range v.cache.copies {
		if len(chunks) == 0 {
			box = box.Union(v.cache.copies[i].Bounds)
		}
	}
	for id, e := range v.cache.now {
		if wanted(id) {
			box = box.Union(e.bounds)
		}
	}
	for id, bounds := range v.planned {
		if wanted(id) {
			box = box.Union(bounds)
		}
	}
	return box
}

// Cameras returns the scenes' cameras.
func (v *Viewer) Cameras() []Camera {
	world := v.Bounds()
	var cameras []Camera
	for _, c := range v.currentStage().Cameras {
		cameras = append(cameras, cameraOf(c, world))
	}
	return cameras
}

// Sun returns the light that has real-time shadows, or nil if every sun is baked.
func (v *Viewer) Sun() *scene.Light {
	_ = v.openFolder() // the next picture reports it
	return mainSun(v.currentStage().Lights)
}

// HasBefore reports whether Film.Before would show something, and something different.
func (v *Viewer) HasBefore() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	for id := range v.cache.before {
		if v.cache.version(id, true) != v.cache.now[id] {
			return len(v.cache.versions(true)) > 0
		}
	}
	return !samePlacements(v.cache.copies, v.cache.copiesBefore)
}

// Draw draws the world in 3D. With nothing baked, it draws the sky.
func (v *Viewer) Draw(ctx context.Context, view View) (Frame, error) {
	pass, err := v.passOf(view)
	if err != nil {
		return Frame{}, err
	}
	return v.draw(ctx, pass, view)
}

// DrawMap draws the world from above.
func (v *Viewer) DrawMap(ctx context.Context, view MapView) (Frame, error) {
	pass, err := newMapPass(view, v.Bounds())
	if err != nil {
		return Frame{}, err
	}
	return v.draw(ctx, pass, View{Film: view.Film})
}

// Pick returns what lies under a pixel of a view, or nil if nothing does.
func (v *Viewer) Pick(ctx context.Context, view View, pixel image.Point) (*Spot, error) {
	pass, err := v.passOf(view)
	if err != nil {
		return nil, err
	}
	list, _, err := v.gather(ctx, pass, view)
	if err != nil {
		return nil, err
	}
	return pass.pick(list, pixel), nil
}

// DrawPage draws a page.
func (v *Viewer) DrawPage(ctx context.Context, view PageView) (Frame, error) {
	model, err := v.Model(ctx, view.Chunk, view.Before)
	if err != nil {
		return Frame{}, err
	}
	picture, err := model.drawPage(ctx, view, v.Stops())
	return Frame{Image: picture}, err
}

// Model returns a chunk as it is now, or as it was before the last round.
func (v *Viewer) Model(ctx context.Context, chunk string, before bool) (*Model, error) {
	if err := v.openFolder(); err != nil {
		return nil, err
	}
	v.mu.Lock()
	v.cache.clock++
	e := v.cache.version(chunk, before)
	if e == nil || (e.model == nil && !e.readable()) {
		e = v.cache.now[chunk]
	}
	v.mu.Unlock()
	var got loaded
	if e != nil {
		if err := v.load(ctx, e, need{model: true}); err != nil {
			return nil, err
		}
		got = v.lookUp(e, need{model: true})
	}
	if got.Model == nil {
		return nil, cmp.Or(got.damage, fmt.Errorf("chunk %q has not been baked", chunk))
	}
	return got.Model, nil
}

func (v *Viewer) passOf(view View) (*pass, error) {
	if view.Only != "" {
		return newPass(view, v.Bounds(view.Only))
	}
	return newPass(view, v.Bounds())
}

func (v *Viewer) draw(ctx context.Context, pass *pass, view View) (Frame, error) {
	list, frame, err := v.gather(ctx, pass, view)
	if err == nil {
		err = v.addFade(ctx, &list, &frame, pass, view)
	}
	if err == nil {
		frame.Image, err = pass.draw(ctx, list)
	}
	if err == nil && view.Mode == Tiers {
		frame.Tiers = pass.tiers(list)
	}
	return frame, err
}

// candidate is a chunk, or one copy of a prefab, that has passed culling.
type candidate struct {
	*version
	copy     *baked.Placement // nil if it is drawn in its own space
	detailed bool
	distance float64
}

// cull returns what a pass sees, or needs for its shadows or its probes, nearest first.
func (v *Viewer) cull(pass *pass, view View, needed func(scene.Box) bool) (kept []candidate) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.cache.clock++
	consider := func(e *version, bounds scene.Box, at *baked.Placement) {
		visible, large := pass.sees(bounds)
		distance := distanceTo(bounds, pass.proj.eye)
		if needed := needed(bounds); needed || visible {
			kept = append(kept, candidate{e, at, needed || large || at != nil || view.Only != "", distance})
		} else if bounds.Empty() && e.thumbnail == nil { // only reading it tells where it is
			kept = append(kept, candidate{e, at, true, 0})
		}
	}
	for _, e := range v.cache.versions(view.Before) {
		if view.Only == e.id || view.Only == "" && !baked.IsPrefab(e.id) {
			consider(e, e.bounds, nil)
		}
	}
	copies := v.cache.copies
	if view.Before {
		copies = v.cache.copiesBefore
	}
	for i := range copies {
		if e := v.cache.version(copies[i].Prefab, view.Before); e != nil && view.Only == "" {
			consider(e, e.bounds.Transformed(&copies[i].Matrix), &copies[i])
		}
	}
	slices.SortStableFunc(kept, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(a.id, b.id))
	})
	return kept
}

// gather lists what a pass draws, reading the nearest chunks first until loadTimeout is spent.
func (v *Viewer) gather(ctx context.Context, pass *pass, view View) (drawList, Frame, error) {
	frame := Frame{Damage: v.openFolder()}
	world := v.currentStage()
	list := drawList{Sky: world.Sky, Lights: v.lightsOn(view.Only), ChunkSize: world.ChunkSize}
	list.SkyImage = v.sky.decode(world.SkyImage)
	room := v.cache.budget / 2
	var spent time.Duration
	read := func(from *Viewer, e *version, want need) error {
		if v.loadTimeout > 0 && spent >= v.loadTimeout {
			frame.Partial = true
			return nil
		}
		defer func(start time.Time) { spent += time.Since(start) }(time.Now())
		return from.load(ctx, e, want)
	}
	counted := map[*version]bool{} // copies share a model
	for _, c := range v.cull(pass, view, pass.neededUnseen(list)) {
		want := need{model: c.detailed && (room > 0 || counted[c.version]), seams: view.Mode == Seams}
		if e := v.first.unmetered(c.id); e != nil {
			if err := read(v.first, e, need{}); err != nil {
				return drawList{}, Frame{}, err
			}
		}
		got := v.lookUp(c.version, want)
		if !got.complete {
			if err := read(v, c.version, want); err != nil {
				return drawList{}, Frame{}, err
			}
			got = v.lookUp(c.version, want)
		}
		if want.model && !counted[c.version] {
			room -= got.bytes
			counted[c.version] = true
		}
		list.Items = append(list.Items, got.placed(c.copy))
		frame.Damage = cmp.Or(frame.Damage, got.damage)
	}
	if view.Only == "" && !view.Before {
		v.anticipate(&list)
	}
	list.Stops = v.Stops()
	return list, frame, nil
}
