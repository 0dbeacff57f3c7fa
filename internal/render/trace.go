package render

import (
	"cmp"
	"image"
	"math"
	"slices"
	"sync/atomic"

	"kiln/bake/bvh"
	"kiln/scene"
)

const (
	tileSide  = 16  // samples
	maxLayers = 8   // of glass, one behind another
	maxHoles  = 128 // back faces and cut-outs that a ray passes in one chunk
)

var infinity = float32(math.Inf(1))

// subject is a piece as one shot sees it.
type subject struct {
	Piece
	footprint
	eye     scene.Vec3            // from the model's origin, or from the corner of the thumbnail
	level   int                   // of the thumbnail
	tint    scene.RGB             // in the chunks mode
	ambient float32               // the light on what has no lightmap
	rigs    []atomic.Pointer[rig] // by renderer, in a studio
}

// subjects returns the pieces that are in sight, nearest first.
func (s *Shot) subjects(stage Stage) []*subject {
	room := make([]subject, len(stage.Pieces))
	subjects := make([]*subject, 0, len(room))
	for i, piece := range stage.Pieces {
		sub := &room[i]
		sub.Piece = piece
		var id string
		var meter Meter
		if m, t := piece.Model, piece.Thumbnail; m != nil {
			sub.footprint, sub.eye = s.lens.footprint(m.bounds), scene.Narrow(s.lens.eye.Sub(m.origin))
			id, meter = m.chunk.ID, m.meter
		} else if t != nil {
			sub.footprint, sub.eye = s.lens.footprint(t.bounds), scene.Narrow(s.lens.eye.Sub(t.bounds.Min))
			id, meter, sub.level = t.id, t.meter, levelFor(sub.extent)
		}
		if sub.samples.Empty() {
			continue
		}
		sub.ambient = float32(meter.typical())
		if meter.texels == 0 {
			sub.ambient = float32(wellLit * math.Exp2(-stage.Stops))
		}
		if s.mode == Chunks {
			sub.tint = chunkColor(id)
		}
		subjects = append(subjects, sub)
	}
	slices.SortStableFunc(subjects, func(a, b *subject) int { return cmp.Compare(a.depth, b.depth) })
	return subjects
}

// path is the way of one sample through the surfaces that it meets.
type path struct {
	offset, direction scene.Vec3
	near              float32
	sunlight          float32  // the screen-space shadow mask, at hit
	hit               bvh.Hit  // the next surface; on a thumbnail, Triangle is the cell
	subject           *subject // that was hit, or nil
	color, through    scene.RGB
	layers            int
	done              bool
}

// point returns where the path's hit is, from the eye.
func (p *path) point() scene.Vec3 { return p.offset.AddScaled(p.direction, p.hit.Distance) }

// facing returns the normal of the triangle that was hit, on the side that is seen.
func (p *path) facing() scene.Vec3 {
	normal := p.subject.Model.normal(p.hit.Triangle)
	if normal.Dot(p.direction) > 0 {
		return normal.Scale(-1)
	}
	return normal
}

// tracer holds what one thread needs to draw tiles.
type tracer struct {
	*Shot
	fan       fan
	developer developer
	backdrop  scene.RGB
	studio    *studio // nil if all the light is in lightmaps
	gain      float32 // of the exposure, even in a mode that has none

	tile   image.Rectangle
	paths  []path // the tile's, row by row
	rays   []bvh.Ray
	hits   []bvh.Hit
	owners []*path // of the rays
}

func newTracer(s *Shot, stage Stage) *tracer {
	const most = tileSide * tileSide
	t := &tracer{
		Shot: s, fan: s.lens.fan(), developer: s.film.developer(stage.Stops), backdrop: stage.Sky,
		paths: make([]path, most), rays: make([]bvh.Ray, most), hits: make([]bvh.Hit, most), owners: make([]*path, most),
	}
	t.gain = t.developer.gain
	if s.mode != Lit && s.mode != Light && s.mode != Seams {
		t.developer = developer{gain: 1, plain: true}
	}
	if s.mode != Lit && s.mode != Light {
		t.backdrop = slate.Scale(1 / t.developer.gain)
	}
	return t
}

func (t *tracer) start(tile image.Rectangle) {
	t.tile, t.paths = tile, t.paths[:tile.Dx()*tile.Dy()]
	clear(t.paths)
	for y := range tile.Dy() {
		for x := range tile.Dx() {
			p := &t.paths[y*tile.Dx()+x]
			p.offset, p.direction = t.fan.ray(tile.Min.X+x, tile.Min.Y+y)
			p.hit.Distance, p.through = infinity, scene.Grey(1)
		}
	}
}

// trace finds the colour of each sample of a tile.
func (t *tracer) trace(tile image.Rectangle, subjects []*subject) {
	t.start(tile)
	for open := true; open; {
		t.advance(subjects)
		if t.studio != nil {
			t.collect()
		}
		open = false
		for i := range t.paths {
			p := &t.paths[i]
			if p.done {
				continue
			}
			if p.subject == nil {
				p.color, p.done = p.color.Add(p.through.Mul(t.backdrop)), true
				continue
			}
			p.layers++
			p.done = !t.shade(p) || p.layers == maxLayers
			if !p.done {
				p.near, p.hit.Distance, p.subject, open = beyond(p.hit.Distance), infinity, nil, true
			}
		}
	}
}

// probe returns the path of one sample, at the first surface that it meets.
func (t *tracer) probe(sample image.Point, subjects []*subject) *path {
	t.start(image.Rectangle{sample, sample.Add(image.Pt(1, 1))})
	t.advance(subjects)
	return &t.paths[0]
}

// beyond is far enough past a hit not to meet it again.
func beyond(distance float32) float32 { return distance * (1 + 1.0/(1<<20)) }

// advance finds the next surface of each path that is not done.
func (t *tracer) advance(subjects []*subject) {
	for _, s := range subjects {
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
					s.meetThumbnail(p, t.lens.parallel)
				default:
					t.rays[count] = s.Model.ray(bvh.Ray{Origin: s.eye.Add(p.offset), Near: p.near, Direction: p.direction, Far: p.hit.Distance})
					t.owners[count] = p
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
func (t *tracer) meetModel(s *subject, count int) (kept int) {
	s.Model.tree.Closest(t.rays[:count], t.hits)
	for i, hit := range t.hits[:count] {
		switch p := t.owners[i]; {
		case hit.Triangle < 0:
		case s.Model.stops(hit, t.rays[i].Direction):
			p.hit, p.subject = hit, s
		default:
			t.rays[kept], t.owners[kept] = t.rays[i], p
			t.rays[kept].Near = beyond(hit.Distance)
			kept++
		}
	}
	return kept
}
