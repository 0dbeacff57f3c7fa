package light

import (
	"kiln/bake/bvh"
	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/internal/base/boxtree"
	"kiln/scene"
)

// Emitters samples a world's emissive faces.
type Emitters struct {
	world  *surface.World
	faces  []emitter
	byFace map[int32]int32
	tree   lightBVH
}

type emitter struct {
	face     int32
	area     float32
	emission *EmissionDistribution
}

func newEmitters(world *surface.World) *Emitters {
	type paint struct {
		material *surface.Material
		mesh     *scene.Mesh
		triangle int32
	}
	e := &Emitters{world: world, byFace: map[int32]int32{}}
	emissions := map[paint]*EmissionDistribution{}
	var sources []lightBounds
	for i := range world.Faces {
		f := &world.Faces[i]
		// Coarser levels of detail would only give the finest one's light a second time.
		if !f.Material.Emits || f.Instance.Far || f.Instance.LOD.Level > 0 {
			continue
		}
		key := paint{f.Material, f.Instance.Mesh, f.Triangle}
		if emissions[key] == nil {
			emissions[key] = NewEmissionDistribution(key.material, key.mesh, key.triangle)
		}
		t := &world.Triangles[i]
		area := t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Len() / 2
		if power := area * emissions[key].Mean; power > 0 {
			e.byFace[int32(i)] = int32(len(e.faces))
			e.faces = append(e.faces, emitter{int32(i), area, emissions[key]})
			sources = append(sources, lightBounds{
				boxtree.Around(t[0].Min(t[1]).Min(t[2]), t[0].Max(t[1]).Max(t[2]), 0), power, surface.MaxDistance,
			})
		}
	}
	e.tree = newLightBVH(sources)
	return e
}

// Any reports whether anything emits.
func (e *Emitters) Any() bool { return len(e.faces) > 0 }

// Sample picks a point on a emissive face, as seen from p: a face by the light BVH, then a point by its
// texture (area sampling; Physically Based Rendering, 4th edition, 12.4).
func (e *Emitters) Sample(p *surface.Point, u, v float32) Sample {
	index, pmf, u := e.tree.pick(p.Origin, p.Normal, u)
	if pmf == 0 {
		return Sample{}
	}
	picked := &e.faces[index]
	b1, b2, pdf := picked.emission.sample(u, v)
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
	spot := f.Location(b1, b2)
	stopped, _ := f.Material.Opacity(spot)
	pdf *= pmf * distance * distance / (picked.area * facing)
	return Sample{
		direction, distance*shortOfLight - f.Offset/facing, f.Material.Emission(spot).Scale(stopped / pdf), pdf,
		f.Material.Group,
	}
}

// PDF returns how likely Sample is to give the direction of a ray that hit a emissive face,
// where the ray left a surface with the given normal.
func (e *Emitters) PDF(ray *bvh.Ray, normal scene.Vec3, hit *bvh.Hit) float32 {
	index, ok := e.byFace[hit.Triangle]
	if !ok {
		return 0
	}
	picked := &e.faces[index]
	facing := ray.Direction.Dot(e.world.Faces[hit.Triangle].Normal)
	return e.tree.pmf(ray.Origin, normal, index) * picked.emission.pdf(hit.U, hit.V) *
		hit.Distance * hit.Distance / (picked.area * max(facing, -facing, 1e-6))
}

// EmissionDistribution knows where on a triangle its texture is bright, so that one bright pixel is found.
// It cuts the unit square into cells, which sample.Triangle folds onto the triangle.
type EmissionDistribution struct {
	Mean  float32 // luminance
	side  int
	cells sample.Distribution
}

// NewEmissionDistribution measures the emission of one triangle. It taps ever closer until it has found plenty of
// light, since only in a map that is nearly black can a few pixels matter.
func NewEmissionDistribution(m *surface.Material, mesh *scene.Mesh, triangle int32) *EmissionDistribution {
	const firstTaps, maxTaps = 48, 4096 // along a side
	const plenty = 128                  // taps, as bright as the brightest
	// Two taps a pixel each way cannot step over one.
	thorough := 1 + int(min(2*m.EmissionSpan(mesh, triangle), maxTaps))
	for taps := min(firstTaps, thorough); ; taps = min(4*taps, thorough) {
		g, weights, lit := scanEmission(m, surface.Location{Mesh: mesh, Triangle: triangle}, taps)
		if taps < thorough && lit < plenty {
			continue
		}
		// What lies between the taps must still have a probability.
		for i := 0; taps < thorough && i < len(weights); i++ {
			weights[i] += g.Mean / 4
		}
		g.cells = sample.NewDistribution(weights)
		return g
	}
}

// scanEmission returns a distribution without its table, the mean luminance of each cell, and the sum of all the
// taps over the brightest.
func scanEmission(
	m *surface.Material, spot surface.Location, taps int,
) (g *EmissionDistribution, weights []float32, lit float64) {
	const maxCells = 256 // along a side
	g = &EmissionDistribution{side: min(1+taps/3, maxCells)}
	each := (taps + g.side - 1) / g.side
	taps, weights = each*g.side, make([]float32, g.side*g.side)
	var sum, brightest float64
	for y := range taps {
		for x := range taps {
			spot.U, spot.V = sample.UniformTriangle((float32(x)+0.5)/float32(taps), (float32(y)+0.5)/float32(taps))
			if luminance := m.Emission(spot).Luminance(); luminance > 0 {
				weights[y/each*g.side+x/each] += luminance / float32(each*each)
				sum, brightest = sum+float64(luminance), max(brightest, float64(luminance))
			}
		}
	}
	g.Mean = float32(sum / float64(taps*taps))
	return g, weights, sum / max(brightest, 1e-300)
}

// sample returns barycentric coordinates, and their PDF over that of an even spread.
func (g *EmissionDistribution) sample(u, v float32) (b1, b2, pdf float32) {
	cell, u := g.cells.Sample(u)
	side := float32(g.side)
	b1, b2 = sample.UniformTriangle((float32(cell%g.side)+u)/side, (float32(cell/g.side)+v)/side)
	return b1, b2, g.cells.PMF(cell) * side * side
}

func (g *EmissionDistribution) pdf(b1, b2 float32) float32 {
	u, v := b1+b2, 2*b2
	if b2 > b1 {
		u, v = 2*b1, b1+b2
	}
	side := float32(g.side)
	x, y := min(max(int(u*side), 0), g.side-1), min(max(int(v*side), 0), g.side-1)
	return g.cells.PMF(y*g.side+x) * side * side
}
