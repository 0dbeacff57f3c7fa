package texel

import (
	"math/bits"

	"kiln/bake/bvh"
	"kiln/bake/internal/atlas"
	"kiln/bake/internal/surface"
	"kiln/scene"
)

// Target is an object whose texels are sampled.
type Target struct {
	Instance *surface.Instance
	Raster   *Raster
	Faces    []int32 // the world's face for each triangle of the mesh
	Size     float32 // of a texel at the density asked for, in metres
	Seed     uint32
	Place    atlas.Place // of its rectangle, if it is one of the chunk's own
	// Texels holds, for each texel of the layout, its index among the job's samples, or −1.
	Texels []int32
}

// State says how a texel lies among other geometry.
type State uint8

// The states of a texel.
const (
	Open    State = iota
	Crossed       // a wall runs through it or along its edge
	Moved         // it is inside a solid, and takes its light from just outside
	Buried        // it is deep inside a solid, and dark
)

// Texel is one texel that is sampled.
type Texel struct {
	surface.Point       // the point nearest to its middle
	Target        int32 // indexes the job's targets
	Index         int32 // y × width + x in the target's layout
	State         State
	Climbed       bool    // whether another surface lies just above it
	Area          float32 // how much surface it stands for, over that of a texel at the density asked for
	Size          float32 // its longer side, in metres
	Whole         float32 // the Area that it would have if it were all on the surface
}

// Covered returns the share of the texel that is on the surface.
func (t *Texel) Covered() float32 { return t.Area / t.Whole }

// Sample is one of the places in a texel that light is gathered at.
type Sample struct {
	surface.Point
	Face int32
	U, V float32
}

// Footprint are the places in one texel, spread evenly over its surface.
type Footprint struct {
	All    []Sample // any leading part of them is well spread too
	Anchor int      // the one nearest to the middle
	Area   float32
	Size   float32
	target *Target
	texel  int
	middle scene.Vec3
	axes   [2]scene.Vec3 // one step along the layout's x and y
	room   [MaxSamples]Sample
}

// MaxSamples is the number of samples in a whole texel.
const MaxSamples = 16

// Patterns is how many patterns a texel can be sampled in.
const Patterns = 3

// patterns are lattices with one point in each sixteenth of a row and of a column, and together a finer one. The points
// of the first come in opposite pairs, the corners first, so that any even number of them has its mean in the middle.
var patterns = func() (points [Patterns][MaxSamples]scene.Vec2) {
	const cells = Patterns * MaxSamples
	for k, shift := range [Patterns]int{0, 4, cells - 4} {
		at := func(column, row int) scene.Vec2 {
			x, y := (Patterns*column+1+shift)%cells, (Patterns*row+1+shift)%cells
			return scene.Vec2{X: (float32(x) + 0.5) / cells, Y: (float32(y) + 0.5) / cells}
		}
		for i, column := range [MaxSamples / 2]int{3, 2, 7, 1, 6, 4, 0, 5} {
			row := (5*column + 2) % MaxSamples
			points[k][2*i], points[k][2*i+1] = at(column, row), at(MaxSamples-1-column, MaxSamples-1-row)
		}
	}
	return points
}()

// Face returns the world's face that one of the layout's triangles lies in.
func (t *Target) Face(triangle int32) int32 { return t.Faces[t.Raster.Source(triangle).Triangle] }

// Corners returns where one of the layout's triangles lies in the world.
func (t *Target) Corners(w *surface.World, triangle int32) bvh.Triangle {
	if t.Raster.Sources == nil {
		return w.Triangles[t.Faces[triangle]]
	}
	source := &t.Raster.Sources[triangle]
	p := &w.Triangles[t.Faces[source.Triangle]]
	var corners bvh.Triangle
	for k, at := range source.Weights {
		corners[k] = p[0].Scale(1-at.X-at.Y).AddScaled(p[1], at.X).AddScaled(p[2], at.Y)
	}
	return corners
}

// Sample returns the place on one of the layout's triangles with barycentric coordinates u and v.
func (t *Target) Sample(w *surface.World, triangle int32, u, v float32) (s Sample) {
	s.set(w, t, triangle, u, v)
	return s
}

func (s *Sample) set(w *surface.World, t *Target, triangle int32, u, v float32) {
	back := false
	if t.Raster.Sources != nil {
		source := &t.Raster.Sources[triangle]
		at := source.At(u, v)
		triangle, u, v, back = int32(source.Triangle), at.X, at.Y, source.Back()
	}
	s.Face, s.U, s.V = t.Faces[triangle], u, v
	s.Set(&w.Faces[s.Face], w.Position(s.Face, u, v), u, v, back)
}

// sidesIn returns the longer and the shorter side of a chart's texels, over Size.
func (t *Target) sidesIn(chart int32) scene.Vec2 {
	if t.Raster.TexelSizes == nil || chart < 0 {
		return scene.Vec2{X: 1, Y: 1}
	}
	return t.Raster.TexelSizes[chart]
}

// corners returns where a triangle is sampled, from the top left of a texel.
func (t *Target) corners(triangle int32, texel int) (a, b, c scene.Vec2) {
	at, width := uint32(texel), uint32(t.Raster.Width)
	origin, spread := scene.Vec2{X: float32(at % width), Y: float32(at / width)}, &t.Raster.Spread[triangle]
	return spread[0].Sub(origin), spread[1].Sub(origin), spread[2].Sub(origin)
}

// piece returns the middle of the part of a triangle that lies in a texel, and its area in texels.
func (t *Target) piece(triangle int32, texel int) (u, v, area float32) {
	a, b, c := t.corners(triangle, texel)
	middle, area := fragment([3]scene.Vec2{a, b, c})
	ab, ac, ap := b.Sub(a), c.Sub(a), middle.Sub(a)
	perArea := 1 / ab.Cross(ac)
	u, v = inside(ap.Cross(ac)*perArea, ab.Cross(ap)*perArea)
	return u, v, area
}

// near returns a position on or close to the texel, cheaply.
func (t *Target) near(w *surface.World, texel int) scene.Vec3 {
	triangle := t.Raster.At(texel)[0]
	u, v, _ := t.piece(triangle, texel)
	return t.Sample(w, triangle, u, v).Origin
}

// inside moves barycentric coordinates that rounding has put on or past an edge back into the triangle.
func inside(u, v float32) (float32, float32) {
	const least = 1e-5
	if !(u > least) {
		u = least
	}
	if !(v > least) {
		v = least
	}
	if sum := u + v + least; sum > 1 {
		return u / sum, v / sum
	}
	return u, v
}

// Find fills s with the samples of a texel that some triangle overlaps, in the first pattern.
func (s *Footprint) Find(w *surface.World, t *Target, texel int) { s.FindIn(w, t, texel, 0) }

// FindIn is Find in one of the patterns.
func (s *Footprint) FindIn(w *surface.World, t *Target, texel, pattern int) {
	s.Size, s.Area, s.target, s.texel = t.Size, 0, t, texel
	var taken uint16
	var triangles [MaxSamples]int32
	var points [MaxSamples]scene.Vec2
	share := t.patternIn(texel, &patterns[pattern], &points)
	for _, triangle := range t.Raster.At(texel) {
		a, b, c := t.corners(triangle, texel)
		ab, ac := b.Sub(a), c.Sub(a)
		perArea, before := 1/ab.Cross(ac), taken
		for left := ^taken; left != 0; left &= left - 1 {
			i := bits.TrailingZeros16(left) % MaxSamples
			p := points[i].Sub(a)
			// The slack keeps a point on a shared edge from falling between its two triangles.
			if u, v := p.Cross(ac)*perArea, ab.Cross(p)*perArea; u >= -1e-6 && v >= -1e-6 && u+v <= 1+1e-6 {
				s.room[i].set(w, t, triangle, u, v)
				triangles[i], taken = triangle, taken|1<<i
			}
		}
		if count := bits.OnesCount16(taken &^ before); count > 0 {
			s.Area += share * float32(count) / MaxSamples * t.areaOfTexel(w, triangle)
		}
	}
	whole := bits.TrailingZeros16(^taken) // these are in their places already
	s.All = s.room[:whole]
	for i := whole; i < MaxSamples; i++ {
		if taken&(1<<i) != 0 {
			triangles[len(s.All)] = triangles[i]
			s.All = append(s.All, s.room[i])
		}
	}
	if taken == 0 {
		triangles[0] = s.findSliver(w, t, texel)
	}
	s.findAnchor()
	s.axes = t.axes(w, triangles[s.Anchor])
}

// patternIn fits the pattern to the bounds of a texel's triangles, and returns the share of the texel that those are.
// So the half texel at a chart's edge finds a shadow's edge just where the whole one beside it does.
func (t *Target) patternIn(texel int, pattern, points *[MaxSamples]scene.Vec2) (share float32) {
	low, high := scene.Vec2{X: 1, Y: 1}, scene.Vec2{}
	for _, triangle := range t.Raster.At(texel) {
		a, b, c := t.corners(triangle, texel)
		low = scene.Vec2{X: min(low.X, a.X, b.X, c.X), Y: min(low.Y, a.Y, b.Y, c.Y)}
		high = scene.Vec2{X: max(high.X, a.X, b.X, c.X), Y: max(high.Y, a.Y, b.Y, c.Y)}
	}
	low, high = scene.Vec2{X: max(low.X, 0), Y: max(low.Y, 0)}, scene.Vec2{X: min(high.X, 1), Y: min(high.Y, 1)}
	size := high.Sub(low)
	for i, p := range pattern {
		points[i] = scene.Vec2{X: low.X + p.X*size.X, Y: low.Y + p.Y*size.Y}
	}
	return size.X * size.Y
}

// findSliver puts one point on the largest piece of surface in a texel whose pattern missed them all.
func (s *Footprint) findSliver(w *surface.World, t *Target, texel int) (triangle int32) {
	largest := float32(-1)
	for _, candidate := range t.Raster.At(texel) {
		u, v, area := t.piece(candidate, texel)
		s.Area += area * t.areaOfTexel(w, candidate)
		if area > largest {
			s.All = append(s.room[:0], t.Sample(w, candidate, u, v))
			largest, triangle = area, candidate
		}
	}
	return triangle
}

func (s *Footprint) findAnchor() {
	var sum scene.Vec3
	for i := range s.All {
		sum = sum.Add(s.All[i].Origin.Sub(s.All[0].Origin))
	}
	s.middle, s.Anchor = s.All[0].Origin.AddScaled(sum, 1/float32(len(s.All))), 0
	nearest := float32(surface.MaxDistance)
	for i := range s.All {
		if to := s.All[i].Origin.Sub(s.middle); to.Dot(to) < nearest {
			nearest, s.Anchor = to.Dot(to), i
		}
	}
}

// Middle returns the middle of the samples, if they fill a flat texel.
func (s *Footprint) Middle() (middle scene.Vec3, flat bool) {
	anchor := &s.All[s.Anchor]
	for i := range s.All {
		p := &s.All[i]
		height := p.Origin.Sub(anchor.Origin).Dot(anchor.GeometricNormal)
		if p.GeometricNormal.Dot(anchor.GeometricNormal) < 0.99999 || p.Normal.Dot(anchor.Normal) < 0.999 ||
			max(height, -height) > 1e-4*s.Size {
			return middle, false
		}
	}
	return s.middle, len(s.All) == MaxSamples
}

// shows reports whether a point lies over surface that bilinear filtering can show the texel on.
func (s *Footprint) shows(w *surface.World, point scene.Vec3) bool {
	r := s.target.Raster
	for y := max(s.texel/r.Width-1, 0); y <= min(s.texel/r.Width+1, r.Height-1); y++ {
		for x := max(s.texel%r.Width-1, 0); x <= min(s.texel%r.Width+1, r.Width-1); x++ {
			for _, triangle := range r.At(y*r.Width + x) {
				if r.Chart[triangle] == r.Owner[s.texel] &&
					over(new(s.target.Corners(w, triangle)), point, skimHeight*s.Size/2) {
					return true
				}
			}
		}
	}
	return false
}

// over reports whether a point is straight above or below a triangle, with some slack round its edges.
func over(t *bvh.Triangle, point scene.Vec3, slack float32) bool {
	normal := t[1].Sub(t[0]).Cross(t[2].Sub(t[0]))
	for i, corner := range t {
		if inward := normal.Cross(t[(i+1)%3].Sub(corner)); point.Sub(corner).Dot(inward) <= -slack*inward.Len() {
			return false
		}
	}
	return true
}

// areaOfTexel returns how much of a triangle one texel covers, over the area of a usual texel.
func (t *Target) areaOfTexel(w *surface.World, triangle int32) float32 {
	p, c := t.Corners(w, triangle), &t.Raster.Spread[triangle]
	onPage := c[1].Sub(c[0]).Cross(c[2].Sub(c[0]))
	size := t.Size * t.sidesIn(t.Raster.Chart[triangle]).X
	return min(p[1].Sub(p[0]).Cross(p[2].Sub(p[0])).Len()/max(onPage, -onPage), 4*size*size) / (t.Size * t.Size)
}

// axes returns the steps in the world that one texel along x and along y make on a triangle.
func (t *Target) axes(w *surface.World, triangle int32) [2]scene.Vec3 {
	p, c := t.Corners(w, triangle), &t.Raster.Spread[triangle]
	ab, ac, e1, e2 := c[1].Sub(c[0]), c[2].Sub(c[0]), p[1].Sub(p[0]), p[2].Sub(p[0])
	perArea := 1 / ab.Cross(ac)
	x, y := e1.Scale(ac.Y*perArea).AddScaled(e2, -ab.Y*perArea), e2.Scale(ab.X*perArea).AddScaled(e1, -ac.X*perArea)
	size := t.Size * t.sidesIn(t.Raster.Chart[triangle]).X
	if max(x.Len(), y.Len()) < 3*size {
		return [2]scene.Vec3{x, y}
	}
	x, y = w.Faces[t.Face(triangle)].Normal.Basis() // a sliver's own axes are rounding noise
	return [2]scene.Vec3{x.Scale(size), y.Scale(size)}
}
