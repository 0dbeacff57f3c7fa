package atlas

import (
	"math"

	"kiln/internal/base/unionfind"
	"kiln/scene"
)

// texelCentre moves texel centres to whole coordinates when it is subtracted.
var texelCentre = vec2{0.5, 0.5}

// islands joins the triangles that share a corner both on the mesh and in the square.
func (a *authoredUVs) islands() unionfind.Sets {
	type corner struct{ vertex, u, v int32 }
	islands, first := unionfind.New(len(a.uv)), make(map[corner]int32, len(a.points))
	for c, v := range a.vertex {
		t := int32(c / 3)
		if a.area[t] == 0 {
			continue
		}
		p := a.uv[t][c%3].scale(1 << 16)
		key := corner{v, int32(math.Round(p.x)), int32(math.Round(p.y))}
		if other, ok := first[key]; ok {
			islands.Join(t, other)
		} else {
			first[key] = t
		}
	}
	return islands
}

// growApart returns the least rectangle in which no islands share a texel, or the largest tried.
func (j *unwrapper) growApart(a *authoredUVs, islands unionfind.Sets) (w, h int, apart bool) {
	const steps = 8
	side := func(length, growth float64) int {
		return int(min(math.Ceil(mul(max(length, 2), growth)-0.01), float64(j.MaxSize)))
	}
	for step := 0; step <= steps && !apart; step++ {
		growth := 1 + mul(maxGrowth-1, float64(step)/steps)
		if nextW, nextH := side(a.size.x, growth), side(a.size.y, growth); nextW != w || nextH != h {
			w, h = nextW, nextH
			_, apart = a.claim(w, h, j.block, islands, false)
		}
	}
	return w, h, apart
}

// claim returns a triangle that reads each texel of a w×h rectangle, or none. With a block over 1
// they are the texels of that mip level, with a ring around them. Where two islands read one texel
// it joins them if merge is set, and otherwise gives up.
func (a *authoredUVs) claim(w, h, block int, islands unionfind.Sets, merge bool) (readers []int32, apart bool) {
	columns, rows, ring := w, h, 0.0
	if block > 1 {
		columns, rows, ring = ceilDiv(w, block)+2, ceilDiv(h, block)+2, 1
	}
	readers, apart = filled[int32](columns*rows, none), true
	for t := int32(0); t < a.triangles() && (apart || merge); t++ {
		if a.area[t] == 0 {
			continue
		}
		scaled := a.scaled(t, w, h, vec2{})
		for i, p := range scaled {
			scaled[i] = p.scale(1 / float64(block)).sub(texelCentre).add(vec2{ring, ring})
		}
		cover(&scaled, bilinearReach, columns, rows, func(y, first, last int) {
			for i := y*columns + first; i <= y*columns+last; i++ {
				if readers[i] != none && islands.Find(readers[i]) != islands.Find(t) {
					apart = false
					if merge {
						islands.Join(readers[i], t)
					}
				}
				readers[i] = t
			}
		})
	}
	return readers, apart
}

// touchesBorder reports whether any triangle reads texels outside a w×h rectangle.
func (a *authoredUVs) touchesBorder(w, h int) bool {
	const margin = 1 - bilinearReach
	for t := range a.triangles() {
		scaled := a.scaled(t, w, h, texelCentre)
		b := scaled.bounds()
		if a.area[t] > 0 && (min(b.lo.x, b.lo.y) < -margin || max(b.hi.x-float64(w-1), b.hi.y-float64(h-1)) > margin) {
			return true
		}
	}
	return false
}

// layout returns the authored coordinates in a w×h rectangle, with a chart for each island.
func (a *authoredUVs) layout(w, h int, islands unionfind.Sets) *Layout {
	l := blank(len(a.uv), w, h)
	l.Authored = true
	readers, _ := a.claim(w, h, 1, islands, true)
	achieved := 0.0
	for t := range a.triangles() {
		scaled := a.scaled(t, w, h, vec2{})
		l.UV[t] = [3]scene.Vec2{narrow(scaled[0]), narrow(scaled[1]), narrow(scaled[2])}
		l.Spread[t] = l.UV[t]
		if a.area[t] == 0 {
			continue
		}
		if root := islands.Find(t); root == t {
			l.Chart[t] = int32(l.Charts)
			l.Charts++
		} else {
			l.Chart[t] = l.Chart[root]
		}
		area := math.Abs(scaled.area())
		achieved += math.Sqrt(mul(area, a.area[t]))
		if area < 1e-9 {
			l.Spread[t] = speck(scaled.centre(), w, h)
		}
	}
	for i, t := range readers {
		if t != none {
			l.Owner[i] = l.Chart[t]
		}
	}
	l.Density = achieved / a.total
	a.gatherFans()
	l.parkUnsampled(a.surface)
	return l
}

// speck returns a small triangle in the cell that holds p, in which to sample a collapsed one.
func speck(p vec2, w, h int) [3]scene.Vec2 {
	centre := vec2{float64(min(max(floor(p.x), 0), w-1)), float64(min(max(floor(p.y), 0), h-1))}.add(texelCentre)
	return [3]scene.Vec2{narrow(centre), narrow(centre.add(vec2{x: 0.1})), narrow(centre.add(vec2{y: 0.1}))}
}
