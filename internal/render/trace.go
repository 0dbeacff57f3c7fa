package render

import (
	"cmp"
	"image"
	"math"
	"slices"
	"sync/atomic"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/scene"
)

const (
	tileSide  = 16  // samples
	maxLayers = 8   // of glass, one behind another
	maxHoles  = 128 // back faces and cut-outs that a ray passes in one chunk
)

var infinity = float32(math.Inf(1))

// visibleItem is an item as one pass sees it.
type visibleItem struct {
	drawItem
	footprint
	eye     scene.Vec3                     // from the model's origin, or from the corner of the thumbnail
	skipped float32                        // the distance at which its rays start
	level   int                            // of the thumbnail
	tint    scene.RGB                      // in the chunks mode
	ambient float32                        // the light on what has no lightmap
	lights  []atomic.Pointer[objectLights] // by renderer
}

// visibleItems returns the items that are in sight, nearest first.
func (s *pass) visibleItems(list drawList) []*visibleItem {
	room := make([]visibleItem, len(list.Items))
	items := make([]*visibleItem, 0, len(room))
	for i, item := range list.Items {
		sub := &room[i]
		sub.drawItem = item
		var id string
		var meter meter
		if m, t := item.Model, item.thumbnail; m != nil {
			sub.footprint, sub.eye = s.proj.footprint(m.bounds), scene.Narrow(s.proj.eye.Sub(m.origin))
			// From afar, distances are too coarse to pass a back face and still meet the face that it lies against.
			sub.skipped = max(sub.depth-float32(m.bounds.Size().Len()), 0)
			id, meter = m.chunk.ID, m.meter
			sub.lights = make([]atomic.Pointer[objectLights], len(m.extents))
		} else if t != nil {
			sub.footprint, sub.eye = s.proj.footprint(t.bounds), scene.Narrow(s.proj.eye.Sub(t.bounds.Min))
			id, meter = t.id, t.meter
			sub.level = levelFor(sub.extent)
		}
		if sub.samples.Empty() {
			continue
		}
		sub.ambient = float32(meter.typical())
		if meter.texels == 0 {
			sub.ambient = float32(wellLit * math.Exp2(-list.Stops))
		}
		if s.mode == Chunks {
			sub.tint = chunkColor(id)
		}
		items = append(items, sub)
	}
	slices.SortStableFunc(items, func(a, b *visibleItem) int { return cmp.Compare(a.depth, b.depth) })
	return items
}

// path is the way of one sample through the surfaces that it meets.
type path struct {
	offset, direction scene.Vec3
	near              float32
	sunlight          float32      // the screen-space shadow mask, at hit
	hit               bvh.Hit      // the next surface; on a thumbnail, Triangle is the cell
	item              *visibleItem // that was hit, or nil
	color, through    scene.RGB
	was, is           scene.RGB // direct light at hit, before and after an edit that the pages lack
	layers            int
	done              bool
}

// point returns where the path's hit is, from the eye.
func (p *path) point() scene.Vec3 { return p.offset.AddScaled(p.direction, p.hit.Distance) }

// facing returns the normal of the triangle that was hit, on the side that is seen.
func (p *path) facing() scene.Vec3 {
	normal := p.item.Model.normal(p.hit.Triangle)
	if normal.Dot(p.direction) > 0 {
		return normal.Scale(-1)
	}
	return normal
}

// tracer holds what one thread needs to draw tiles.
type tracer struct {
	*shader
	camera     rayGenerator
	toneMapper toneMapper
	backdrop   scene.RGB
	skyGain    scene.RGB
	gain       float32 // of the exposure, even in a mode that has none

	tile   image.Rectangle
	paths  []path // the tile's, row by row
	rays   []bvh.Ray
	hits   []bvh.Hit
	owners []*path // of the rays

	shadowRays []shadowRay
}

func newTracer(s *shader) *tracer {
	const n = tileSide * tileSide
	t := &tracer{
		shader: s, camera: s.proj.rayGenerator(), toneMapper: s.film.toneMapper(s.list.Stops), backdrop: s.list.Sky,
		paths: make([]path, n), rays: make([]bvh.Ray, n), hits: make([]bvh.Hit, n), owners: make([]*path, n),
	}
	t.gain = t.toneMapper.gain
	if !s.drawsBakedLight() {
		t.toneMapper = toneMapper{gain: 1, plain: true}
	}
	t.skyGain = *cmp.Or(s.list.SkyGain, new(scene.Grey(1)))
	t.backdrop = t.backdrop.Mul(t.skyGain)
	if s.mode != Lit && s.mode != Light {
		t.backdrop = slate.Scale(1 / t.toneMapper.gain)
	}
	return t
}

func (t *tracer) start(tile image.Rectangle) {
	t.tile, t.paths = tile, t.paths[:tile.Dx()*tile.Dy()]
	clear(t.paths)
	for y := range tile.Dy() {
		for x := range tile.Dx() {
			p := &t.paths[y*tile.Dx()+x]
			p.offset, p.direction = t.camera.ray(tile.Min.X+x, tile.Min.Y+y)
			p.hit.Distance, p.through = infinity, scene.Grey(1)
		}
	}
}

// trace finds the colour of each sample of a tile.
func (t *tracer) trace(tile image.Rectangle, items []*visibleItem) {
	t.start(tile)
	for open := true; open; {
		t.advance(items)
		if t.shadows != nil || t.depths != nil {
			t.collect()
		}
		if t.list.relights != nil {
			t.estimateDirect()
		}
		open = false
		for i := range t.paths {
			p := &t.paths[i]
			if p.done {
				continue
			}
			if p.item == nil {
				p.color, p.done = p.color.Add(p.through.Mul(t.background(p.direction))), true
				continue
			}
			p.layers++
			p.done = !t.shade(p) || p.layers == maxLayers
			if !p.done {
				p.near = beyond(p.hit.Distance)
				p.hit.Distance, p.item = infinity, nil
				open = true
			}
		}
	}
}

// background returns what is seen past every surface.
func (t *tracer) background(direction scene.Vec3) scene.RGB {
	sky := t.list.SkyImage
	if sky == nil || t.proj.parallel || t.mode != Lit && t.mode != Light {
		return t.backdrop
	}
	d := direction.Unit().Wide()
	x := float32(0.5+math.Atan2(d[2], d[0])/(2*math.Pi)) * float32(sky.Width)
	y := float32(math.Acos(mgl64.Clamp(d[1], -1, 1))/math.Pi) * float32(sky.Height)
	// Within half a pixel of an edge, it blends with the other edge.
	other := max(0.5-min(x, float32(sky.Width)-x), 0)
	return sky.Bilinear(scene.Vec2{X: x, Y: y}).Scale(1-other).
		AddScaled(sky.Bilinear(scene.Vec2{X: float32(sky.Width) - x, Y: y}), other).Mul(t.skyGain)
}

// beyond is far enough past a hit not to meet it again.
func beyond(distance float32) float32 { return distance * (1 + 1.0/(1<<20)) }

// advance finds the next surface of each path that is not done.
func (t *tracer) advance(items []*visibleItem) {
	for _, s := range items {
		if !s.samples.Overlaps(t.tile) {
			continue
		}
		within, count := s.samples.Intersect(t.tile).Sub(t.tile.Min), 0
		for y := within.Min.Y; y < within.Max.Y; y++ {
			row := t.paths[y*t.tile.Dx():][within.Min.X:within.Max.X]
			for x := range row {
				switch p := &row[x]; {
				case p.done || p.hit.Distance < s.depth:
				case s.Model == nil:
					s.meetThumbnail(p, t.proj.parallel)
				default:
					origin := s.eye.Add(p.offset).AddScaled(p.direction, s.skipped)
					ray := bvh.Ray{Origin: origin, Direction: p.direction}
					ray.Near, ray.Far = p.near-s.skipped, p.hit.Distance-s.skipped
					t.rays[count], t.owners[count] = s.Model.ray(ray), p
					count++
				}
			}
		}
		for holes := 0; count > 0 && holes < maxHoles; holes++ {
			count = t.meetModel(s, count)
		}
	}
}

// meetModel traces the first count rays, and keeps those that went through a hole to go on.
func (t *tracer) meetModel(s *visibleItem, count int) (kept int) {
	s.Model.accel.Closest(t.rays[:count], t.hits)
	for i, hit := range t.hits[:count] {
		switch p := t.owners[i]; {
		case hit.Triangle < 0:
		case s.Model.stops(hit, t.rays[i].Direction):
			hit.Distance += s.skipped
			p.hit, p.item = hit, s
		default:
			t.rays[kept], t.owners[kept] = t.rays[i], p
			t.rays[kept].Near = beyond(hit.Distance)
			kept++
		}
	}
	return kept
}
