package seam

import (
	"math"
	"math/bits"
	"slices"

	"kiln/bake/internal/atlas"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// HalfEdge is the side of a triangle from one corner to the next: 3 × triangle + corner.
type HalfEdge int32

// ChartEdges returns the edges of a mesh's layout that have no triangle of the same chart on their other side.
func ChartEdges(t *pool.Task, mesh *scene.Mesh, layout *atlas.Layout) []HalfEdge {
	ends, count := weld(mesh, layout)
	each := func(from, to int, visit func(edge int, a, b int32)) {
		for i := from; i < to; i++ {
			if e := ends[i]; layout.Chart[i] >= 0 {
				visit(3*i, e[0], e[1])
				visit(3*i+1, e[1], e[2])
				visit(3*i+2, e[2], e[0])
			}
		}
	}
	// The edges from a lead to far[starts[a]:starts[a+1]].
	starts, far := make([]int32, count+2), make([]int32, 3*len(ends))
	each(0, len(ends), func(_ int, a, _ int32) { starts[a+2]++ })
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	each(0, len(ends), func(_ int, a, b int32) {
		far[starts[a+1]] = b
		starts[a+1]++
	})
	const tile = 8192
	t.For(count, tile, func(_ *pool.Task, from, to int) {
		for a := from; a < to; a++ {
			slices.Sort(far[starts[a]:starts[a+1]])
		}
	})
	return pool.Collect(t, len(ends), tile, func(_ *pool.Task, from, to int) (edges []HalfEdge) {
		each(from, to, func(edge int, a, b int32) {
			if _, shared := slices.BinarySearch(far[starts[b]:starts[b+1]], a); !shared {
				edges = append(edges, HalfEdge(edge))
			}
		})
		return edges
	})
}

// corner is a place both on a mesh and in its layout.
type corner struct {
	position scene.Vec3
	texel    scene.Vec2
}

func (c *corner) hash() (hash uint64) {
	for _, v := range [...]float32{c.position.X, c.position.Y, c.position.Z, c.texel.X, c.texel.Y} {
		hash = (hash ^ uint64(math.Float32bits(v)<<1)) * 0x9e3779b97f4a7c15 // without the sign, as −0 equals 0
	}
	return hash
}

// weld numbers the distinct corners of the layout's triangles. A map would take several times as long.
func weld(mesh *scene.Mesh, layout *atlas.Layout) (ends [][3]int32, count int) {
	// Both hold numbers plus one: the last in each bucket, and the last that each of the mesh's vertices was given.
	expected := len(mesh.Positions) + len(layout.UV) - len(mesh.Triangles)
	shift := bits.LeadingZeros64(uint64(expected + 1))
	buckets, recent := make([]int32, 1<<(64-shift)), make([]int32, len(mesh.Positions))
	type entry struct {
		corner
		earlier int32 // in its bucket
	}
	known := make([]entry, 0, expected)
	number := func(at corner) int32 {
		bucket := &buckets[at.hash()>>shift]
		for found := *bucket; found != 0; found = known[found-1].earlier {
			if known[found-1].corner == at {
				return found
			}
		}
		known = append(known, entry{at, *bucket})
		*bucket = int32(len(known))
		return *bucket
	}
	ends = make([][3]int32, len(layout.UV))
	for t := range ends {
		from := layout.Source(int32(t))
		for k, texel := range &layout.UV[t] {
			whole := from.Corner(k)
			if whole < 0 {
				ends[t][k] = number(corner{mesh.Blend(int(from.Triangle), from.Barycentric(k)).Position, texel}) - 1
				continue
			}
			vertex := mesh.Triangles[from.Triangle][whole]
			if found := recent[vertex]; found == 0 || known[found-1].texel != texel {
				recent[vertex] = number(corner{mesh.Positions[vertex], texel})
			}
			ends[t][k] = recent[vertex] - 1
		}
	}
	return ends, len(known)
}
