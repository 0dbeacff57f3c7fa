package surface

import (
	"cmp"
	"slices"

	"kiln/bake/bvh"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Most lamps of a level are behind a wall. One ray that meets a large triangle well inside its edges shows that for a
// whole texel, and a tree of only such triangles is quick to walk.

const (
	minOccluderRadius = 0.4 // metres, of the largest circle within it
	maxOccluders      = 4096
)

// occluders are the world's largest opaque triangles.
type occluders struct {
	tree  *bvh.Tree
	faces []occluder
}

type occluder struct {
	face    int32
	normal  scene.Vec3
	heights [3]float32 // of each corner, over the opposite side
	radius  float32
}

func (w *World) findOccluders(t *pool.Task, end int32) {
	faces := pool.Collect(t, int(end), 1<<14, func(_ *pool.Task, from, to int) (large []occluder) {
		for i := from; i < to; i++ {
			p := &w.Triangles[i]
			a, b, c := p[2].Sub(p[1]), p[0].Sub(p[2]), p[1].Sub(p[0])
			doubleArea := a.Cross(b).Len()
			if radius := doubleArea / (a.Len() + b.Len() + c.Len()); radius > minOccluderRadius {
				heights := [3]float32{doubleArea / a.Len(), doubleArea / b.Len(), doubleArea / c.Len()}
				large = append(large, occluder{int32(i), w.Faces[i].Normal, heights, radius})
			}
		}
		return large
	})
	if len(faces) > maxOccluders {
		slices.SortStableFunc(faces, func(a, b occluder) int { return cmp.Compare(b.radius, a.radius) })
		faces = slices.Clone(faces[:maxOccluders])
	}
	triangles := make([]bvh.Triangle, len(faces))
	for i := range faces {
		triangles[i] = w.Triangles[faces[i].face]
	}
	w.occluders = occluders{bvh.Build(t, triangles), faces}
}

// Beam is all the rays that stay within Radius + Slope × t of a ray of unit direction, from its start to its end.
type Beam struct {
	bvh.Ray
	Radius, Slope float32
}

// Stopped returns whether each beam is sure to be stopped whole. The result is good until the next call.
func (c *Caster) Stopped(beams []Beam) []bool {
	const tries = 3
	stopped, count := c.blocked[:len(beams)], len(beams)
	clear(stopped)
	if c.occluders.tree.Empty() {
		return stopped
	}
	for i := range beams {
		c.rays[i], c.asked[i] = beams[i].Ray, i
	}
	for range tries {
		c.Rays += uint64(count)
		c.occluders.tree.Closest(c.rays[:count], c.hits[:count])
		kept := 0
		for k, hit := range c.hits[:count] {
			switch i := c.asked[k]; {
			case hit.Triangle < 0:
			case c.occluders.faces[hit.Triangle].stops(&beams[i], hit):
				stopped[i] = true
			default:
				c.rays[kept], c.asked[kept] = Past(c.rays[k], hit), i
				kept++
			}
		}
		count = kept
	}
	return stopped
}

// stops reports whether all of a beam crosses the triangle, given where its middle does.
func (o *occluder) stops(b *Beam, hit bvh.Hit) bool {
	const slack = 0.01 // metres
	cosine := o.normal.Dot(b.Direction)
	steepness := max(cosine, -cosine) - max(b.Slope, -b.Slope)
	// No ray of it meets the plane further than this from the hit, either in the plane or along the beam.
	reach := (b.Radius+b.Slope*hit.Distance)/steepness + slack
	return steepness > 0 && reach < hit.Distance && reach < b.Far-hit.Distance &&
		reach < (1-hit.U-hit.V)*o.heights[0] && reach < hit.U*o.heights[1] && reach < hit.V*o.heights[2]
}
