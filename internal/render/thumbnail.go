package render

import (
	"image"

	"kiln/bake/bvh"
	"kiln/scene"
)

const (
	thumbnailLevels = 6
	thumbnailSide   = 1 << (thumbnailLevels - 1)
)

// thumbnail is a small picture of a lit chunk from above, which stands in for it when it is far off.
type thumbnail struct {
	id           string
	bounds       scene.Box
	width, depth float32
	meter        meter
	levels       [thumbnailLevels][]cell // each half as wide as the last
}

type cell struct {
	color  scene.RGB
	height float32 // above the bottom of the bounds; negative where there is nothing
}

// thumbnail draws the model from above, under the world's real-time and mixed lights.
func (m *Model) thumbnail(lights ...scene.Light) *thumbnail {
	t := &thumbnail{id: m.chunk.ID, bounds: m.bounds, meter: m.meter}
	if m.bounds.Empty() {
		return t
	}
	t.bounds = m.bounds.Grow(1e-3) // a lone wall has no area
	t.width, t.depth = float32(t.bounds.Size()[0]), float32(t.bounds.Size()[2])
	cells := m.overheadCells(t.bounds, 2*thumbnailSide, lights)
	for level := range t.levels {
		cells = halve(cells, thumbnailSide>>level)
		t.levels[level] = cells
	}
	return t
}

func (m *Model) overheadCells(bounds scene.Box, side int, lights []scene.Light) []cell {
	pass := &pass{proj: overhead(bounds, image.Pt(side, side)), mode: Lit, world: bounds}
	sh, items := pass.setUp(drawList{Items: []drawItem{{Model: m}}, Lights: lights})
	t := newTracer(sh)
	eyeHeight := float32(pass.proj.eye[1] - bounds.Min[1])
	cells := make([]cell, side*side)
	for y := range side {
		t.trace(image.Rect(0, y, side, y+1), items)
		for x, p := range t.paths {
			cells[y*side+x] = cell{height: -1}
			if p.layers > 0 {
				depth := p.hit.Distance
				if p.item == nil { // glass over nothing
					depth = p.near
				}
				cells[y*side+x] = cell{p.color, max(eyeHeight-depth, 0)}
			}
		}
	}
	return cells
}

// halve returns the square of the given side whose cells each stand for four of fine.
func halve(fine []cell, side int) []cell {
	coarse := make([]cell, side*side)
	for i := range coarse {
		var sum cell
		var count float32
		first := i/side*4*side + i%side*2
		for _, j := range [...]int{0, 1, 2 * side, 2*side + 1} {
			if c := fine[first+j]; c.height >= 0 {
				sum = cell{sum.color.Add(c.color), sum.height + c.height}
				count++
			}
		}
		coarse[i].height = -1
		if count > 0 {
			coarse[i] = cell{sum.color.Scale(1 / count), sum.height / count}
		}
	}
	return coarse
}

// levelFor returns the coarsest level that has about a cell for each sample across.
func levelFor(extent float64) (level int) {
	for level < thumbnailLevels-1 && float64(int(thumbnailSide)>>(level+1)) >= 0.9*extent {
		level++
	}
	return level
}

// meetThumbnail tests a path against a level card at the chunk's mean height. From straight above,
// each cell is at its own height, so that chunks which overlap hide each other rightly.
func (s *visibleItem) meetThumbnail(p *path, fromAbove bool) {
	t, origin := s.thumbnail, s.eye.Add(p.offset)
	distance := (t.levels[thumbnailLevels-1][0].height - origin.Y) / p.direction.Y
	u, v := (origin.X+distance*p.direction.X)/t.width, (origin.Z+distance*p.direction.Z)/t.depth
	if !(u >= 0 && u < 1 && v >= 0 && v < 1) {
		return
	}
	side := thumbnailSide >> s.level
	index := int(v*float32(side))*side + int(u*float32(side))
	height := t.levels[s.level][index].height
	if fromAbove {
		distance = origin.Y - height
	}
	if height >= 0 && distance > p.near && distance < p.hit.Distance {
		p.hit, p.item = bvh.Hit{Distance: distance, Triangle: int32(index)}, s
	}
}
