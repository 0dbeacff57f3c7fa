package light

import (
	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/internal/base/boxtree"
	"kiln/scene"
)

// Emitters samples a world's glowing faces.
type Emitters struct {
	world  *surface.World
	faces  []emitter
	byFace map[int32]int32
	tree   tree
}

type emitter struct {
	face int32
	area float32
	glow *Glow
}

func newEmitters(world *surface.World) *Emitters {
	type paint struct {
		material *surface.Material
		mesh     *scene.Mesh
		triangle int32
	}
	e := &Emitters{world: world, byFace: map[int32]int32{}}
	glows := map[paint]*Glow{}
	var sources []source
	for i := range world.Faces {
		f := &world.Faces[i]
		// Coarser levels of detail would only give the finest one's light a second time.
		if !f.Material.Emits || f.Instance.Far || f.Instance.Detail.Level > 0 {
			continue
		}
		key := paint{f.Material, f.Instance.Mesh, f.Triangle}
		if glows[key] == nil {
			glows[key] = NewGlow(key.material, key.mesh, key.triangle)
		}
		t := &world.Triangles[i]
		area := t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Len() / 2
		if power := area * glows[key].Mean; power > 0 {
			e.byFace[int32(i)] = int32(len(e.faces))
			e.faces = append(e.faces, emitter{int32(i), area, glows[key]})
			sources = append(sources, source{boxtree.Around(t[0].Min(t[1]).Min(t[2]), t[0].Max(t[1]).Max(t[2]), 0), power, surface.Endless})
		}
	}
	e.tree = newTree(sources)
	return e
}

// Any reports whether anything glows.
func (e *Emitters) Any() bool { return len(e.faces) > 0 }

// Sample picks a point on a glowing face, as seen from p.
func (e *Emitters) Sample(p *surface.Point, u, v float32) Sample {
	index, chance, u := e.tree.pick(p.Origin, p.Normal, u)
	if chance == 0 {
		return Sample{}
	}
	picked := &e.faces[index]
	b1, b2, density := picked.glow.sample(u, v)
	f := &e.world.Faces[picked.face]
	to := e.world.Position(picked.face, b1, b2).Sub(p.Origin)
	distance := to.Len()
	direction := to.Scale(1 / distance)
	facing := -direction.Dot(f.Normal)
	if f.Material.DoubleSided && facing < 0 {
		facing = -facing
	}
	if !(facing > 1e-6) {
		return Sample{}
	}
	spot := f.Spot(b1, b2)
	stopped, _ := f.Material.Opacity(spot)
	density *= chance * distance * distance / (picked.area * facing)
	return Sample{direction, distance*shortOfLight - f.Offset/facing, f.Material.Emission(spot).Scale(stopped / density), density, f.Material.Group}
}

// Density returns how likely Sample is to give the direction of a ray that hit a glowing face,
// where the ray left a surface with the given normal.
func (e *Emitters) Density(ray *bvh.Ray, normal scene.Vec3, hit *bvh.Hit) float32 {
	index, ok := e.byFace[hit.Triangle]
	if !ok {
		return 0
	}
	picked := &e.faces[index]
	facing := ray.Direction.Dot(e.world.Faces[hit.Triangle].Normal)
	return e.tree.chance(ray.Origin, normal, index) * picked.glow.density(hit.U, hit.V) *
		hit.Distance * hit.Distance / (picked.area * max(facing, -facing, 1e-6))
}

// Glow knows where on a triangle its texture is bright, so that one bright pixel is found.
// It cuts the unit square into cells, which sample.Triangle folds onto the triangle.
type Glow struct {
	Mean  float32 // luminance
	side  int
	cells sample.Table
}

// NewGlow surveys the emission of one triangle. It looks ever closer until it has found plenty of
// light, since only in a map that is nearly black can a few pixels matter.
func NewGlow(m *surface.Material, mesh *scene.Mesh, triangle int32) *Glow {
	const firstLooks, mostLooks = 48, 4096 // along a side
	const plenty = 128                     // looks, as bright as the brightest
	// Two looks a pixel each way cannot step over one.
	thorough := 1 + int(min(2*m.EmissionSpan(mesh, triangle), mostLooks))
	for looks := min(firstLooks, thorough); ; looks = min(4*looks, thorough) {
		g, weights, lit := survey(m, surface.Spot{Mesh: mesh, Triangle: triangle}, looks)
		if looks < thorough && lit < plenty {
			continue
		}
		// What lies between the looks must still have a chance.
		for i := 0; looks < thorough && i < len(weights); i++ {
			weights[i] += g.Mean / 4
		}
		g.cells = sample.NewTable(weights)
		return g
	}
}

// survey returns a glow without its table, the mean luminance of each cell, and the sum of all the
// looks over the brightest.
func survey(m *surface.Material, spot surface.Spot, looks int) (g *Glow, weights []float32, lit float64) {
	const mostCells = 256 // along a side
	g = &Glow{side: min(1+looks/3, mostCells)}
	each := (looks + g.side - 1) / g.side
	looks, weights = each*g.side, make([]float32, g.side*g.side)
	var sum, brightest float64
	for y := range looks {
		for x := range looks {
			spot.U, spot.V = sample.Triangle((float32(x)+0.5)/float32(looks), (float32(y)+0.5)/float32(looks))
			if luminance := m.Emission(spot).Luminance(); luminance > 0 {
				weights[y/each*g.side+x/each] += luminance / float32(each*each)
				sum, brightest = sum+float64(luminance), max(brightest, float64(luminance))
			}
		}
	}
	g.Mean = float32(sum / float64(looks*looks))
	return g, weights, sum / max(brightest, 1e-300)
}

// sample returns barycentric coordinates, and their density over that of an even spread.
func (g *Glow) sample(u, v float32) (b1, b2, density float32) {
	cell, u := g.cells.Pick(u)
	side := float32(g.side)
	b1, b2 = sample.Triangle((float32(cell%g.side)+u)/side, (float32(cell/g.side)+v)/side)
	return b1, b2, g.cells.Chance(cell) * side * side
}

func (g *Glow) density(b1, b2 float32) float32 {
	u, v := b1+b2, 2*b2
	if b2 > b1 {
		u, v = 2*b1, b1+b2
	}
	side := float32(g.side)
	x, y := min(max(int(u*side), 0), g.side-1), min(max(int(v*side), 0), g.side-1)
	return g.cells.Chance(y*g.side+x) * side * side
}
