package preview

import (
	"cmp"
	"math"
	"slices"

	"kiln/scene"
)

// Page is a lightmap that is being previewed.
type Page struct {
	Base  *scene.Page // the converged light; nil if there is none
	Shown *scene.Page
	// Changed is set when Relight changes Shown.
	Changed bool
}

// Surface is a baked mesh on a page. Its texels are found from the mesh alone, so that nothing but the output folder
// is needed to preview an edit to it.
type Surface struct {
	page        *Page
	mesh        *scene.Mesh
	scale, skip scene.Vec2 // from the mesh's lightmap coordinates to texels
	spots       []spot
}

// spot is the place on a mesh that is nearest to the middle of a texel.
type spot struct {
	index    int32 // on the page
	triangle int32
	u, v     float32
}

// NewSurface finds a renderer's texels. On a page with no converged light, it marks them as mapped.
func NewSurface(r *scene.Renderer, page *Page) *Surface {
	width, height := float32(page.Shown.Width), float32(page.Shown.Height)
	s := &Surface{
		page: page, mesh: r.Mesh,
		scale: scene.Vec2{X: r.ScaleOffset[0] * width, Y: r.ScaleOffset[1] * height},
		skip:  scene.Vec2{X: r.ScaleOffset[2] * width, Y: r.ScaleOffset[3] * height},
	}
	left, top := max(int(s.skip.X+0.5), 0), max(int(s.skip.Y+0.5), 0)
	columns := max(min(int(s.scale.X+0.5), page.Shown.Width-left), 0)
	rows := max(min(int(s.scale.Y+0.5), page.Shown.Height-top), 0)
	nearest, gaps := make([]spot, columns*rows), make([]float32, columns*rows)
	const touching = 0.75 // in texels, from the middle of one to its corner
	for i := range gaps {
		gaps[i] = touching
	}
	for triangle := range s.mesh.Triangles {
		a, ab, ac := s.onPage(int32(triangle))
		x0, x1 := span(a.X, ab.X, ac.X, left, columns)
		y0, y1 := span(a.Y, ab.Y, ac.Y, top, rows)
		find := closest
		if collapsed(ab, ac) {
			find = s.closestOnLine(triangle)
		}
		for y := y0; y < y1; y++ {
			for x := x0; x < x1; x++ {
				at := (y-top)*columns + x - left
				if gaps[at] == 0 {
					continue
				}
				u, v, gap := find(scene.Vec2{X: float32(x) + 0.5, Y: float32(y) + 0.5}.Sub(a), ab, ac)
				if gap < gaps[at] {
					nearest[at], gaps[at] = spot{int32(y*page.Shown.Width + x), int32(triangle), u, v}, gap
				}
			}
		}
	}
	for i, at := range nearest {
		if gaps[i] < touching && page.Base == nil {
			page.Shown.Coverage[at.index] = scene.Mapped
		}
		if gaps[i] < touching && page.Shown.Coverage[at.index] >= scene.Mapped {
			s.spots = append(s.spots, at)
		}
	}
	return s
}

// Bytes returns the memory that the surface holds beside its mesh and its page.
func (s *Surface) Bytes() int64 { return scene.SizeOf(s.spots) }

// onPage returns a triangle's first corner and its two sides from there, in texels.
func (s *Surface) onPage(triangle int32) (a, ab, ac scene.Vec2) {
	var corners [3]scene.Vec2
	for i, vertex := range s.mesh.Triangles[triangle] {
		uv := s.mesh.Lightmap[vertex]
		corners[i] = scene.Vec2{X: uv.X*s.scale.X + s.skip.X, Y: uv.Y*s.scale.Y + s.skip.Y}
	}
	return corners[0], corners[1].Sub(corners[0]), corners[2].Sub(corners[0])
}

// span returns the texels that a triangle touches along one axis, among count from first.
func span(a, ab, ac float32, first, count int) (from, to int) {
	return max(int(a+min(ab, ac, 0)), first), min(int(a+max(ab, ac, 0))+1, first+count)
}

// closest returns the place on a triangle at the origin that is nearest to p, and how far away it is. One on an edge
// is drawn a little way in, where no other face meets it.
func closest(p, ab, ac scene.Vec2) (u, v, gap float32) {
	const inset = 0.02
	area := ab.Cross(ac)
	u, v = p.Cross(ac)/area, ab.Cross(p)/area
	if u < 0 || v < 0 || u+v > 1 {
		gap = math.MaxFloat32
		for _, edge := range [3][4]float32{{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, -1, 1}} {
			from := p.Sub(ab.Scale(edge[0]))
			along := ab.Scale(edge[2]).Add(ac.Scale(edge[3]))
			share := min(max((from.X*along.X+from.Y*along.Y)/(along.X*along.X+along.Y*along.Y), 0), 1)
			if distance := from.Sub(along.Scale(share)).Len(); distance < gap {
				u, v, gap = edge[0]+share*edge[2], share*edge[3], distance
			}
		}
		return u + inset*(1.0/3-u), v + inset*(1.0/3-v), gap
	}
	return u + 1e-3*(1.0/3-u), v + 1e-3*(1.0/3-v), 0
}

// collapsed reports whether a triangle is a line or a point on its page, as those of thin charts are.
func collapsed(ab, ac scene.Vec2) bool { return abs(ab.Cross(ac)) <= 1e-3*max(ab.Len(), ac.Len()) }

// closestOnLine returns what does the work of closest for a collapsed triangle. It finds the middle of the triangle's
// width. Many faces can share a texel, so it adds to the gap of those that are narrow.
func (s *Surface) closestOnLine(triangle int) func(p, ab, ac scene.Vec2) (u, v, gap float32) {
	a, b, c := s.mesh.Corners(triangle)
	return func(p, ab, ac scene.Vec2) (u, v, gap float32) {
		type corner struct{ along, u, v float32 }
		line := ab
		for _, side := range [2]scene.Vec2{ac, ac.Sub(ab)} {
			if side.Len() > line.Len() {
				line = side
			}
		}
		length := max(line.Len(), 1e-9)
		along := func(q scene.Vec2) float32 { return (q.X*line.X + q.Y*line.Y) / length }
		corners := [3]corner{{0, 0, 0}, {along(ab), 1, 0}, {along(ac), 0, 1}}
		slices.SortFunc(corners[:], func(x, y corner) int { return cmp.Compare(x.along, y.along) })
		at := min(max(along(p), corners[0].along+0.02*length), corners[2].along-0.02*length)
		gap = p.Sub(line.Scale(at / length)).Len()
		width := sqrt(b.Sub(a).Cross(c.Sub(a)).Len())
		u, v = 1.0/3, 1.0/3
		if length > 1 {
			on := func(x, y corner) corner {
				share := (at - x.along) / (y.along - x.along)
				return corner{at, x.u + share*(y.u-x.u), x.v + share*(y.v-x.v)}
			}
			long, short := on(corners[0], corners[2]), on(corners[1], corners[2])
			if at < corners[1].along {
				short = on(corners[0], corners[1])
			}
			u, v = (long.u+short.u)/2, (long.v+short.v)/2
			width = b.Sub(a).Scale(long.u-short.u).AddScaled(c.Sub(a), long.v-short.v).Len()
		}
		if !(width > 0) {
			return u, v, math.MaxFloat32
		}
		return u, v, max(gap, 0.2) + 0.2/(1+width)
	}
}
