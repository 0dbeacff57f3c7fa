package render

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
	"kiln/scene/quality"
)

// Stage is what there is to draw.
type Stage struct {
	Pieces    []Piece
	Sky       scene.RGB
	Stops     float64       // the automatic exposure
	Lights    []scene.Light // the real-time and mixed ones
	ChunkSize float64       // metres
}

// Piece is a chunk on a stage. It is drawn from its model or, failing that, as a flat thumbnail.
type Piece struct {
	Model     *Model
	Thumbnail *Thumbnail
	Seams     []SeamLine
}

// SeamLine is a measured stretch of edge.
type SeamLine struct {
	From, To mgl64.Vec3
	Error    float64
}

// Shot is a view that has been checked and is ready to be taken.
type Shot struct {
	film      Film
	lens      lens
	mode      Mode
	seamLimit float64
	game      Game
	world     scene.Box
	target    mgl64.Vec3
}

// NewShot prepares a 3D view of a world with the given bounds.
func NewShot(v View, world scene.Box) (*Shot, error) {
	if err := cmp.Or(v.check(), v.Game.check()); err != nil {
		return nil, err
	}
	c, mode := v.Camera, cmp.Or(v.Mode, Lit)
	switch {
	case !slices.Contains(Modes(), mode):
		return nil, fmt.Errorf("there is no mode %q: the modes are %v", mode, Modes())
	case !finite(c.distance(), c.Up.Len()):
		return nil, errors.New("the camera's position and target must be finite")
	case !(c.FieldOfView >= 0 && c.FieldOfView < math.Pi):
		return nil, errors.New("the field of view must be between 0° and 180°")
	case c.distance() == 0:
		c = c.Framing(world, v.Aspect())
	}
	return &Shot{v.Film, perspective(c, v.Film), mode, cmp.Or(v.SeamLimit, 0.05), v.Game, world, c.Target}, nil
}

// NewMapShot prepares a view from above of a world with the given bounds.
func NewMapShot(v MapView, world scene.Box) (*Shot, error) {
	if err := v.check(); err != nil {
		return nil, err
	}
	if size := v.Area.Size(); !finite(size[0], size[2]) || size[0] <= 0 || size[2] <= 0 {
		return nil, errors.New("the map's area is empty")
	}
	v.Area.Max[1] = 0
	if !world.Empty() {
		v.Area.Max[1] = world.Max[1]
	}
	return &Shot{film: v.Film, lens: overhead(v.Area, image.Pt(v.Width, v.Height).Mul(v.samples())), mode: Lit, world: world}, nil
}

// Sight is how a chunk stands to a shot.
type Sight struct {
	Visible  bool
	Detailed bool    // it is too large in the picture for a thumbnail to do
	Distance float64 // from the eye
}

// Sight returns how a chunk with the given bounds is seen.
func (s *Shot) Sight(bounds scene.Box) Sight {
	f := s.lens.footprint(bounds)
	flatEnough := 12.0 // pixels
	if s.lens.parallel {
		flatEnough = thumbnailSide
	}
	return Sight{
		Visible:  !f.samples.Empty(),
		Detailed: f.extent > flatEnough*float64(s.film.samples()),
		Distance: bounds.Distance(scene.Box{Min: s.lens.eye, Max: s.lens.eye}),
	}
}

// samplesPerThread keeps a picture the size of a terminal on one thread, out of a bake's way.
const samplesPerThread = 200_000

// Draw takes the shot.
func (s *Shot) Draw(ctx context.Context, stage Stage) (*image.RGBA, error) {
	picture := s.film.blank()
	st, subjects := s.setUp(stage)
	side := max(tileSide/s.film.samples(), 1) // in pixels
	var next atomic.Int64
	var threads sync.WaitGroup
	for range min(1+s.lens.size.X*s.lens.size.Y/samplesPerThread, runtime.GOMAXPROCS(0)) {
		threads.Go(func() {
			t := newTracer(s, stage)
			t.studio = st
			for ctx.Err() == nil {
				top := side * int(next.Add(1)-1)
				if top >= s.film.Height {
					return
				}
				t.drawBand(picture, image.Rect(0, top, s.film.Width, min(top+side, s.film.Height)), side, subjects)
			}
		})
	}
	threads.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if s.mode == Seams {
		s.drawSeams(picture, stage, subjects)
	}
	if s.game.Probes {
		s.newOverlay(st, picture).drawProbes()
	}
	if s.mode == Tiers && st.ball != nil {
		s.newOverlay(st, picture).drawLamps()
	}
	return picture, nil
}

func (t *tracer) drawBand(picture *image.RGBA, band image.Rectangle, side int, all []*subject) {
	n := t.film.samples()
	scaled := func(r image.Rectangle) image.Rectangle { return image.Rectangle{r.Min.Mul(n), r.Max.Mul(n)} }
	subjects := slices.DeleteFunc(slices.Clone(all), func(s *subject) bool { return !s.samples.Overlaps(scaled(band)) })
	for left := 0; left < band.Max.X; left += side {
		tile := image.Rect(left, band.Min.Y, min(left+side, band.Max.X), band.Max.Y)
		t.trace(scaled(tile), subjects)
		for y := range tile.Dy() {
			for x := range tile.Dx() {
				picture.SetRGBA(left+x, tile.Min.Y+y, t.pixel(x*n, y*n, n))
			}
		}
	}
}

// pixel develops a square of the tile's samples. Each is developed alone, so that the edge of a lamp
// is as smooth as any other.
func (t *tracer) pixel(left, top, side int) color.RGBA {
	var sum scene.RGB
	count := 0
	for y := top; y < top+side; y++ {
		row := t.paths[y*t.tile.Dx()+left:][:side]
		for x := range row {
			if p := &row[x]; p.layers > 0 || !t.lens.parallel {
				sum, count = sum.Add(t.developer.develop(p.color)), count+1
			}
		}
	}
	if count == 0 {
		return color.RGBA{}
	}
	c := encode(sum.Scale(1 / float32(count)))
	if count < side*side {
		return mix(color.RGBA{}, c, float64(count)/float64(side*side))
	}
	return c
}

// Pick returns the nearest surface under a pixel, or nil. It sees through the test object.
func (s *Shot) Pick(stage Stage, pixel image.Point) *Spot {
	if !pixel.In(image.Rect(0, 0, s.film.Width, s.film.Height)) {
		return nil
	}
	n := s.film.samples()
	p := newTracer(s, stage).probe(pixel.Mul(n).Add(image.Pt(n/2, n/2)), s.subjects(stage))
	if p.subject == nil || p.subject.Model == nil {
		return nil
	}
	at := p.subject.Model.surface(p.hit)
	spot := &Spot{Chunk: p.subject.Model.chunk.ID, Page: at.Page}
	spot.Object = quality.Object{Name: at.Name, File: at.File, ID: at.ID}
	spot.Position, spot.Normal = at.position(), p.facing()
	if stance := p.subject.Model.stance; stance != nil {
		spot.Placement = stance.name
	}
	if at.page != nil {
		spot.Texel, spot.Light = at.texel(), at.page.Bilinear(at.onPage())
	}
	return spot
}
