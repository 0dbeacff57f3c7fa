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

// drawList is what there is to draw.
type drawList struct {
	Items     []drawItem
	Sky       scene.RGB      // its mean
	SkyImage  *scene.Picture // nil if it is even
	Stops     float64        // the automatic exposure
	Lights    []scene.Light  // the real-time and mixed ones
	ChunkSize float64        // metres

	SkyGain  *scene.RGB // multiplies the sky that is seen, if set
	relights []relight
	fade     *fading
	linear   []scene.RGB // if set, it gets the light of each pixel
}

// drawItem is a chunk on a list. It is drawn from its model or, failing that, as a flat thumbnail.
type drawItem struct {
	Model     *Model
	thumbnail *thumbnail
	Seams     []seamLine
	held      *Lighting // what its pages were baked under, if that is known
}

// seamLine is a measured stretch of edge.
type seamLine struct {
	From, To mgl64.Vec3
	Error    float64
}

// pass is a view that has been checked and is ready to be drawn.
type pass struct {
	film      Film
	proj      projection
	mode      Mode
	seamLimit float64
	game      Game
	world     scene.Box
	target    mgl64.Vec3
}

// newPass prepares a 3D view of a world with the given bounds.
func newPass(v View, world scene.Box) (*pass, error) {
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
	return &pass{v.Film, perspective(c, v.Film), mode, cmp.Or(v.SeamLimit, 0.05), v.Game, world, c.Target}, nil
}

// newMapPass prepares a view from above of a world with the given bounds.
func newMapPass(v MapView, world scene.Box) (*pass, error) {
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
	size := image.Pt(v.Width, v.Height).Mul(v.samples())
	return &pass{film: v.Film, proj: overhead(v.Area, size), mode: Lit, world: world}, nil
}

// sees reports whether a box is in the picture, and whether it is too large there for a thumbnail to do.
func (s *pass) sees(bounds scene.Box) (visible, large bool) {
	f := s.proj.footprint(bounds)
	maxPixels := 12.0
	if s.proj.parallel {
		maxPixels = thumbnailSide
	}
	return !f.samples.Empty(), f.extent > maxPixels*float64(s.film.samples())
}

// samplesPerThread keeps a picture the size of a terminal on one thread, out of a bake's way.
const samplesPerThread = 200_000

// draw renders the list.
func (s *pass) draw(ctx context.Context, list drawList) (*image.RGBA, error) {
	picture := s.film.blank()
	sh, items := s.setUp(list)
	shaders, seen := []*shader{sh}, [][]*visibleItem{items}
	if list.fade != nil {
		other, items := s.setUp(list.fade.drawList)
		shaders, seen = append(shaders, other), append(seen, items)
	}
	side := max(tileSide/s.film.samples(), 1) // in pixels
	var next atomic.Int64
	var threads sync.WaitGroup
	for range min(1+s.proj.size.X*s.proj.size.Y/samplesPerThread, runtime.GOMAXPROCS(0)) {
		threads.Go(func() {
			var tracers []*tracer
			for _, sh := range shaders {
				tracers = append(tracers, newTracer(sh))
			}
			for ctx.Err() == nil {
				top := side * int(next.Add(1)-1)
				if top >= s.film.Height {
					return
				}
				band := image.Rect(0, top, s.film.Width, min(top+side, s.film.Height))
				drawBand(ctx, picture, band, side, tracers, seen)
			}
		})
	}
	threads.Wait()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	sh.drawOverlays(picture)
	return picture, nil
}

// drawBand has a tracer and its items for the list, and for any that it fades to.
func drawBand(
	ctx context.Context, picture *image.RGBA, band image.Rectangle, side int, tracers []*tracer, seen [][]*visibleItem,
) {
	t := tracers[0]
	n := t.film.samples()
	scaled := func(r image.Rectangle) image.Rectangle { return image.Rectangle{r.Min.Mul(n), r.Max.Mul(n)} }
	samples := scaled(band)
	outside := func(s *visibleItem) bool { return !s.samples.Overlaps(samples) }
	var items [][]*visibleItem
	for _, all := range seen {
		items = append(items, slices.DeleteFunc(slices.Clone(all), outside))
	}
	for left := 0; left < band.Max.X && ctx.Err() == nil; left += side {
		runtime.Gosched() // or a key would wait for this to be preempted
		tile := image.Rect(left, band.Min.Y, min(left+side, band.Max.X), band.Max.Y)
		t.trace(scaled(tile), items[0])
		if fade := t.list.fade; fade != nil {
			tracers[1].trace(scaled(tile), items[1])
			t.fadeTo(tracers[1], fade.share)
		}
		for y := range tile.Dy() {
			for x := range tile.Dx() {
				picture.SetRGBA(left+x, tile.Min.Y+y, t.pixel(x*n, y*n, n))
				if t.list.linear != nil {
					t.list.linear[(tile.Min.Y+y)*t.film.Width+left+x] = t.paths[(y*n+n/2)*t.tile.Dx()+x*n+n/2].color
				}
			}
		}
	}
}

// pixel tone-maps a square of the tile's samples. Each is tone-mapped alone, so that the edge of a lamp
// is as smooth as any other.
func (t *tracer) pixel(left, top, side int) color.RGBA {
	var sum scene.RGB
	count := 0
	for y := top; y < top+side; y++ {
		row := t.paths[y*t.tile.Dx()+left:][:side]
		for x := range row {
			if p := &row[x]; p.layers > 0 || !t.proj.parallel {
				sum = sum.Add(t.toneMapper.apply(p.color))
				count++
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

// pick returns the nearest surface under a pixel, or nil. It sees through the test object.
func (s *pass) pick(list drawList, pixel image.Point) *Spot {
	if !pixel.In(image.Rect(0, 0, s.film.Width, s.film.Height)) {
		return nil
	}
	n := s.film.samples()
	sample := pixel.Mul(n).Add(image.Pt(n/2, n/2))
	t := newTracer(&shader{pass: s, list: list})
	t.start(image.Rect(0, 0, 1, 1).Add(sample))
	t.advance(s.visibleItems(list))
	p := &t.paths[0]
	if p.item == nil || p.item.Model == nil {
		return nil
	}
	at := p.item.Model.surface(p.hit)
	spot := &Spot{Chunk: p.item.Model.chunk.ID, Placement: p.item.Model.name, Page: at.Page}
	spot.Object = quality.Object{Name: at.Name, File: at.File, ID: at.ID}
	spot.Position, spot.Normal = at.position(), p.facing()
	if at.page != nil {
		spot.Texel = at.texel()
	}
	if isBaked(at.Renderer) {
		spot.Light = at.bakedLight()
	}
	return spot
}
