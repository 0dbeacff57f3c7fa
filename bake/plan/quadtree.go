package plan

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// cell is a square of the grid, or at level n a block of 2ⁿ × 2ⁿ of them.
type cell struct{ x, z int }

func cellOf(p mgl64.Vec3, size float64) cell {
	return cell{int(math.Floor(p[0] / size)), int(math.Floor(p[2] / size))}
}

// cells is a rectangle of the grid, with both corners in it.
type cells struct{ from, to cell }

func (r cells) grow(rings int) cells {
	return cells{cell{r.from.x - rings, r.from.z - rings}, cell{r.to.x + rings, r.to.z + rings}}
}

// gap returns how many cells lie between two rectangles; it is negative if they overlap.
func (r cells) gap(o cells) int {
	return max(r.from.x-o.to.x, o.from.x-r.to.x, r.from.z-o.to.z, o.from.z-r.to.z) - 1
}

// column returns the rectangle in metres, between two heights.
func (r cells) column(size, bottom, top float64) scene.Box {
	return scene.Box{
		Min: mgl64.Vec3{float64(r.from.x) * size, bottom, float64(r.from.z) * size},
		Max: mgl64.Vec3{float64(r.to.x+1) * size, top, float64(r.to.z+1) * size},
	}
}

// block is a node of a quadtree over the grid.
type block struct {
	cells
	level    int
	bounds   scene.Box // of all its objects, which may reach outside it
	children []*block
	objects  []int // at level 0: those whose home it is
	mass     mass
	quads    []ProxyQuad
}

// The tree has this many levels whatever the world's size, so that growing the world far away does
// not change the blocks nearby.
const levels = 16

// newQuadtree returns the top blocks over the objects.
func newQuadtree(ctx context.Context, objects []*Object, size float64) ([]*block, error) {
	blocks := map[cell]*block{}
	at := func(c cell, level int) *block {
		if blocks[c] == nil {
			blocks[c] = &block{
				cells: cells{cell{c.x << level, c.z << level}, cell{(c.x+1)<<level - 1, (c.z+1)<<level - 1}},
				level: level, bounds: scene.EmptyBox(), mass: newMass(),
			}
		}
		return blocks[c]
	}
	counted := map[scene.Hash]bool{}
	for i, o := range objects {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		b := at(cellOf(o.home, size), 0)
		b.objects, b.bounds = append(b.objects, i), b.bounds.Union(o.Bounds)
		if o.proxy == nil && o.Options.CastShadows && o.Options.LODLevel == 0 && !counted[o.surface] {
			counted[o.surface] = true
			b.mass.add(o, size/slabsPerSide)
		}
	}
	for level := 1; ; level++ {
		children := slices.SortedFunc(maps.Values(blocks), func(a, b *block) int {
			return cmp.Or(a.from.x-b.from.x, a.from.z-b.from.z)
		})
		if level > levels {
			return children, nil
		}
		blocks = map[cell]*block{}
		for _, child := range children {
			b := at(cell{child.from.x >> level, child.from.z >> level}, level)
			b.children, b.bounds = append(b.children, child), b.bounds.Union(child.bounds)
			b.mass.merge(&child.mass)
			child.quads, child.mass = child.mass.quads(child.column(size, 0, 0)), mass{}
		}
	}
}

// search visits the objects of the cells that can be reached through wanted blocks.
func search(blocks []*block, wanted func(*block) bool, visit func(object int)) {
	for _, b := range blocks {
		if wanted(b) {
			for _, object := range b.objects {
				visit(object)
			}
			search(b.children, wanted, visit)
		}
	}
}

// farQuads appends what stands in for the cells outside the rings. A block serves if it is no wider
// than its distance from the chunk, so their number grows with the logarithm of the world's size.
func farQuads(quads []ProxyQuad, blocks []*block, own, rings cells) []ProxyQuad {
	for _, b := range blocks {
		if b.gap(rings) >= 0 && (b.level == 0 || b.level < levels && b.gap(own) >= 1<<b.level) {
			quads = append(quads, b.quads...)
		} else {
			quads = farQuads(quads, b.children, own, rings)
		}
	}
	return quads
}
