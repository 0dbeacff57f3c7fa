package preview

import (
	"kiln/internal/base/radix"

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
	triangles   []int32 // those of each spot in turn
}

// place is a point on a mesh.
type place struct {
	triangle int32
	u, v     float32
}

// spot is a texel that some triangles overlap.
type spot struct {
	place          // the middle of its largest piece
	index    int32 // on the page
	from, to int32 // in the surface's triangles
	even     bool  // whether it is flat, and all on the surface, so that its middle stands for it
}

// NewSurface finds a renderer's texels, and marks them as mapped.
func NewSurface(r *scene.Renderer, page *Page) *Surface {
	width, height := float32(page.Shown.Width), float32(page.Shown.Height)
	s := &Surface{
		page: page, mesh: r.Mesh,
		scale: scene.Vec2{X: r.ScaleOffset[0] * width, Y: r.ScaleOffset[1] * height},
		skip:  scene.Vec2{X: r.ScaleOffset[2] * width, Y: r.ScaleOffset[3] * height},
	}
	overlaps := s.overlaps()
	order := make([]uint64, len(overlaps))
	for i, o := range overlaps {
		order[i] = uint64(o.index)<<32 | uint64(i)
	}
	radix.Sort(order)
	s.triangles = make([]int32, len(order))
	for from, to := 0, 0; from < len(order); from = to {
		largest := &overlaps[uint32(order[from])]
		for ; to < len(order) && order[to]>>32 == order[from]>>32; to++ {
			o := &overlaps[uint32(order[to])]
			if o.area > largest.area {
				largest = o
			}
			s.triangles[to] = o.triangle
		}
		var covered float32
		for _, key := range order[from:to] {
			if o := &overlaps[uint32(key)]; o.normal.Dot(largest.normal) > 0.999 {
				covered += o.covered
			}
		}
		s.spots = append(s.spots, spot{largest.place, largest.index, int32(from), int32(to), covered > 0.99})
		page.Shown.Coverage[largest.index] = max(page.Shown.Coverage[largest.index], scene.Mapped)
	}
	return s
}

// overlap is the part of a triangle that lies in one texel.
type overlap struct {
	place
	index   int32
	area    float32 // on the mesh
	covered float32 // of the texel
	normal  scene.Vec3
}

func (s *Surface) overlaps() (all []overlap) {
	shown := s.page.Shown
	for triangle := range int32(len(s.mesh.Triangles)) {
		t := s.onPage(triangle)
		x0, x1 := span(t.corner.X, t.ab.X, t.ac.X, shown.Width)
		y0, y1 := span(t.corner.Y, t.ab.Y, t.ac.Y, shown.Height)
		for y := y0; y < y1; y++ {
			for x := x0; x < x1; x++ {
				part := t.clip(x, y)
				share := part.area()
				covered := share * abs(t.ab.Cross(t.ac))
				// Rounding takes a triangle that ends at a texel's side a little way in.
				if share*t.area > 0 && (covered > 2e-3 || share > 0.01) {
					middle := part.middle()
					all = append(all, overlap{
						place{triangle, middle.X, middle.Y}, int32(y*shown.Width + x),
						share * t.area, covered, t.normal,
					})
				}
			}
		}
	}
	return all
}

// Bytes returns the memory that the surface holds beside its mesh and its page.
func (s *Surface) Bytes() int64 { return scene.SizeOf(s.spots) + scene.SizeOf(s.triangles) }

// span returns the texels, of count, that a triangle touches along one axis.
func span(a, ab, ac float32, count int) (from, to int) {
	return max(int(a+min(ab, ac, 0)), 0), min(int(a+max(ab, ac, 0))+1, count)
}
