package render

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"math"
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

// Viewer draws pictures of an output folder, and of the drafts that it is told of. It reads chunks
// as pictures need them, and holds only so many. It is safe for concurrent use, and needs no closing.
type Viewer struct {
	dir      string
	patience time.Duration

	reading chan struct{} // full while a chunk is being read; guards bitmaps
	bitmaps map[scene.Hash]weak.Pointer[scene.Bitmap]

	mu      sync.Mutex // never held while reading or drawing
	shelf   shelf
	folder  *baked.Folder // nil until there is a manifest
	changes int           // counts the events after which the manifest may differ
	opened  int           // what changes was when folder was opened
	plan    *viewPlan     // nil until there is one
	prefabs []baked.Prefab

	stops   float64 // the automatic exposure
	metered int     // the most chunks that it has been set from
}

// Frame is a drawn picture.
type Frame struct {
	Image *image.RGBA
	// Partial says that the Viewer's patience ran out before all was read. Draw again for more.
	Partial bool
	// Damage tells of a chunk that was left out because it could not be read.
	Damage error
	// Tiers are the lights that reach the test object, in the tiers mode.
	Tiers []RankedLight
}

// NewViewer returns a viewer of the output folder dir, which need not exist yet. A picture spends
// about patience on reading chunks, and is then Partial; with 0 it reads all that it shows.
func NewViewer(dir string, patience time.Duration) *Viewer {
	return &Viewer{
		dir: dir, patience: patience, reading: make(chan struct{}, 1),
		bitmaps: map[scene.Hash]weak.Pointer[scene.Bitmap]{},
		shelf:   shelf{budget: viewerBudget, now: map[string]*edition{}, before: map[string]*edition{}},
	}
}

// Bounds returns the box round the named chunks, or round the world if none is named. It may be empty.
// That of a prefab is in its own space.
func (v *Viewer) Bounds(chunks ...string) scene.Box {
	_ = v.openFolder() // the next picture reports it
	v.mu.Lock()
	defer v.mu.Unlock()
	box := scene.EmptyBox()
	wanted := func(id string) bool { return len(chunks) == 0 && !baked.IsPrefab(id) || slices.Contains(chunks, id) }
	if len(chunks) == 0 {
		for i := range v.shelf.copies {
			box = box.Union(v.shelf.copies[i].Bounds)
		}
	}
	for id, e := range v.shelf.now {
		if wanted(id) {
			box = box.Union(e.bounds)
		}
	}
	if v.plan != nil {
		for id, bounds := range v.plan.bounds {
			if wanted(id) {
				box = box.Union(bounds)
			}
		}
	}
	return box
}

// Cameras returns the scenes' cameras.
func (v *Viewer) Cameras() []Camera {
	world := v.Bounds()
	var cameras []Camera
	for _, c := range v.setting().Cameras {
		cameras = append(cameras, CameraOf(c, world))
	}
	return cameras
}

// Sun returns the light that has real-time shadows, or nil if every sun is baked.
func (v *Viewer) Sun() *scene.Light {
	_ = v.openFolder() // the next picture reports it
	return Sun(v.setting().Lights)
}

// HasBefore reports whether Film.Before would show something, and something different.
func (v *Viewer) HasBefore() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	for id := range v.shelf.before {
		if e := v.shelf.edition(id, true); e != v.shelf.now[id] {
			return len(v.shelf.editions(true)) > 0
		}
	}
	return !sameSites(v.shelf.copies, v.shelf.copiesBefore)
}

// Draw draws the world in 3D. With nothing baked, it draws the sky.
func (v *Viewer) Draw(ctx context.Context, view View) (Frame, error) {
	shot, err := v.shotOf(view)
	if err != nil {
		return Frame{}, err
	}
	return v.draw(ctx, shot, view)
}

// DrawMap draws the world from above.
func (v *Viewer) DrawMap(ctx context.Context, view MapView) (Frame, error) {
	shot, err := NewMapShot(view, v.Bounds())
	if err != nil {
		return Frame{}, err
	}
	return v.draw(ctx, shot, View{Film: view.Film})
}

// Pick returns what lies under a pixel of a view, or nil if nothing does.
func (v *Viewer) Pick(ctx context.Context, view View, pixel image.Point) (*Spot, error) {
	shot, err := v.shotOf(view)
	if err != nil {
		return nil, err
	}
	stage, _, err := v.stageFor(ctx, shot, view)
	if err != nil {
		return nil, err
	}
	return shot.Pick(stage, pixel), nil
}

// Pages returns the sizes of a chunk's pages.
func (v *Viewer) Pages(ctx context.Context, chunk string) ([]image.Point, error) {
	model, err := v.modelOf(ctx, chunk, false)
	if err != nil {
		return nil, err
	}
	return model.Pages(), nil
}

// Maps returns the names that PageView.Map can have for a chunk's page, ColorMap first.
func (v *Viewer) Maps(ctx context.Context, view PageView) ([]string, error) {
	model, err := v.modelOf(ctx, view.Chunk, view.Before)
	if err != nil {
		return nil, err
	}
	return model.Maps(view.Page), nil
}

// DrawPage draws a page.
func (v *Viewer) DrawPage(ctx context.Context, view PageView) (Frame, error) {
	model, err := v.modelOf(ctx, view.Chunk, view.Before)
	if err != nil {
		return Frame{}, err
	}
	picture, err := model.DrawPage(ctx, view, v.exposure())
	return Frame{Image: picture}, err
}

// Texel returns the texel of a view's page and mip level that covers a texel of the full page, or
// nil if that is off the page.
func (v *Viewer) Texel(ctx context.Context, view PageView, at image.Point) (*Texel, error) {
	model, err := v.modelOf(ctx, view.Chunk, view.Before)
	if err != nil {
		return nil, err
	}
	return model.Texel(view, at)
}

func (v *Viewer) shotOf(view View) (*Shot, error) {
	if view.Only != "" {
		return NewShot(view, v.Bounds(view.Only))
	}
	return NewShot(view, v.Bounds())
}

func (v *Viewer) draw(ctx context.Context, shot *Shot, view View) (Frame, error) {
	stage, frame, err := v.stageFor(ctx, shot, view)
	if err == nil {
		frame.Image, err = shot.Draw(ctx, stage)
	}
	if err == nil && view.Mode == Tiers {
		frame.Tiers = shot.Tiers(stage)
	}
	return frame, err
}

// sighting is a chunk that a shot sees, or needs for its shadow or its probes.
type sighting struct {
	appearance
	detailed bool
	distance float64
}

// sightings returns the chunks that a shot sees, nearest first.
func (v *Viewer) sightings(shot *Shot, view View, needed func(scene.Box) bool) []sighting {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.shelf.clock++
	var seen []sighting
	for _, a := range v.shelf.appearances(view) {
		if sight := shot.Sight(a.bounds); needed(a.bounds) {
			seen = append(seen, sighting{a, true, sight.Distance})
		} else if sight.Visible {
			seen = append(seen, sighting{a, sight.Detailed || a.copy != nil || view.Only != "", sight.Distance})
		} else if a.bounds.Empty() && a.edition.thumbnail == nil { // only reading it tells where it is
			seen = append(seen, sighting{appearance: a, detailed: true})
		}
	}
	slices.SortStableFunc(seen, func(a, b sighting) int {
		if a.distance != b.distance {
			return cmp.Compare(a.distance, b.distance)
		}
		return cmp.Compare(a.edition.id, b.edition.id)
	})
	return seen
}

// stageFor gathers what a shot sees, reading the nearest chunks first for as long as patience lasts.
func (v *Viewer) stageFor(ctx context.Context, shot *Shot, view View) (Stage, Frame, error) {
	frame := Frame{Damage: v.openFolder()}
	setting := v.setting()
	stage := Stage{Sky: setting.Sky, Lights: v.lightsOn(view.Only), ChunkSize: setting.ChunkSize}
	seen := v.sightings(shot, view, shot.Offstage(stage))
	pieces := make([]Piece, 0, len(seen))
	room, spent := v.shelf.budget/2, time.Duration(0)
	counted := map[*edition]bool{} // copies share a model
	for _, s := range seen {
		want := need{model: s.detailed && (room > 0 || counted[s.edition]), seams: view.Mode == Seams}
		got := v.holdings(s.edition, want)
		if !got.enough && v.patience > 0 && spent >= v.patience {
			frame.Partial = true
		} else if !got.enough {
			start := time.Now()
			var err error
			if got, err = v.read(ctx, s.edition, want); err != nil {
				return Stage{}, Frame{}, err
			}
			spent += time.Since(start)
		}
		if want.model && !counted[s.edition] {
			room, counted[s.edition] = room-got.bytes, true
		}
		if s.copy != nil {
			got.Piece = placedPiece(got.Piece, s.copy)
		}
		pieces, frame.Damage = append(pieces, got.Piece), cmp.Or(frame.Damage, got.damage)
	}
	stage.Pieces, stage.Stops = pieces, v.exposure()
	return stage, frame, nil
}

func (v *Viewer) modelOf(ctx context.Context, chunk string, before bool) (*Model, error) {
	if err := v.openFolder(); err != nil {
		return nil, err
	}
	v.mu.Lock()
	v.shelf.clock++
	e := v.shelf.edition(chunk, before)
	if e == nil || (e.model == nil && !e.readable()) {
		e = v.shelf.now[chunk]
	}
	v.mu.Unlock()
	var got holding
	if e != nil {
		var err error
		if got, err = v.read(ctx, e, need{model: true}); err != nil {
			return nil, err
		}
	}
	if got.Model == nil {
		return nil, cmp.Or(got.damage, fmt.Errorf("chunk %q has not been baked", chunk))
	}
	return got.Model, nil
}

// Stops returns the automatic exposure, which is 0 until a picture has been drawn.
func (v *Viewer) Stops() float64 { return v.exposure() }

// exposure returns the automatic exposure. It follows the light while chunks are first seen, and
// then holds unless the light changes greatly, so that an edit to a lamp shows as what it is.
func (v *Viewer) exposure() float64 {
	lights := v.setting().Lights
	v.mu.Lock()
	defer v.mu.Unlock()
	var meter Meter
	count := 0
	for _, e := range v.shelf.now {
		if t := e.shown().thumbnail; t != nil {
			meter, count = meter.Add(t.Meter()), count+1
		}
	}
	tolerance := 2.0
	if count > v.metered {
		tolerance, v.metered = 0.2, count
	}
	if stops := meter.Under(lights).Stops(); count > 0 && math.Abs(stops-v.stops) > tolerance {
		v.stops = math.Round(stops*4) / 4
	}
	return v.stops
}
