package plan

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/light"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Shape is a rough account of a mesh and its materials, in its own space: enough to stand in for it far away.
type Shape struct {
	Facets   []Facet
	Albedo   scene.RGB // the mean
	Emission float64   // the mean luminance of its emission
	Glows    []Glow
	Hulls    []Hull
	HullTree boxtree.Tree
}

// Facet is the triangles in one part of a mesh that face one way.
type Facet struct {
	Bounds scene.Box
	Area   mgl64.Vec3 // the sum of normal × area × opacity
	Albedo scene.RGB
}

// grid returns the cell of a cells³ grid over bounds that holds p.
func grid(bounds scene.Box, cells int, p mgl64.Vec3) (cell int) {
	for axis, size := range bounds.Size() {
		cell *= cells
		if size > 0 {
			cell += min(max(int(float64(cells)*(p[axis]-bounds.Min[axis])/size), 0), cells-1)
		}
	}
	return cell
}

// look is what a shape keeps of one triangle.
type look struct {
	facet   int32 // or −1 if it has no area
	albedo  scene.RGB
	opacity float32
}

const facetCells = 4 // along each axis

// NewShape returns the shape of a mesh with one material for each of its parts.
func NewShape(task *pool.Task, mesh *scene.Mesh, materials []*surface.Material) *Shape {
	identity := mgl64.Ident4()
	bounds, shape, looks := mesh.Bounds(&identity), &Shape{}, make([]look, len(mesh.Triangles))
	opaque := pool.Collect(task, len(looks), 4096, func(_ *pool.Task, from, to int) (opaque []int) {
		for t := from; t < to; t++ {
			looks[t].facet = -1
			normal, material := areaOf(mesh, t), materials[mesh.PartOf(t)]
			if normal.Len() == 0 {
				continue
			}
			a, b, c := mesh.Corners(t)
			box := scene.Box{Min: a.Min(b).Min(c).Wide(), Max: a.Max(b).Max(c).Wide()}
			looks[t].facet = int32(6*grid(bounds, facetCells, box.Center()) + facing(normal))
			looks[t].albedo, looks[t].opacity = meanMaterial(material, mesh, t)
			if looks[t].opacity == 1 && !material.Shadowless() {
				opaque = append(opaque, t)
			}
		}
		return opaque
	})
	var area float64
	glows := glowsByWay{}
	task.Do(func(*pool.Task) { area = shape.addFacets(mesh, looks) },
		func(*pool.Task) { shape.Hulls, shape.HullTree = newHulls(mesh, bounds, opaque) },
		func(*pool.Task) { shape.Emission = addGlows(glows, mesh, materials, looks) })
	if task.Err() == nil {
		shape.Glows = glows.list(shape)
	}
	shape.Emission /= max(area, 1e-300)
	return shape
}

// areaOf returns a triangle's normal × area.
func areaOf(mesh *scene.Mesh, t int) mgl64.Vec3 {
	a, b, c := mesh.Corners(t)
	return b.Sub(a).Wide().Cross(c.Sub(a).Wide()).Mul(0.5)
}

// addFacets sums up the triangles, and returns their area.
func (s *Shape) addFacets(mesh *scene.Mesh, looks []look) (whole float64) {
	var sums [6 * facetCells * facetCells * facetCells]struct {
		Facet
		low, high scene.Vec3
		weight    float32
	}
	for t, l := range looks {
		if l.facet < 0 {
			continue
		}
		a, b, c := mesh.Corners(t)
		f, normal := &sums[l.facet], areaOf(mesh, t)
		if f.weight == 0 {
			f.low, f.high = a, a
		}
		area := normal.Len()
		f.low, f.high = f.low.Min(a).Min(b).Min(c), f.high.Max(a).Max(b).Max(c)
		f.Area = f.Area.Add(normal.Mul(float64(l.opacity)))
		f.Albedo = f.Albedo.AddScaled(l.albedo, float32(area))
		f.weight += float32(area)
		whole += area
	}
	for i := range sums {
		if f := &sums[i]; f.weight > 0 {
			s.Albedo = s.Albedo.AddScaled(f.Albedo, float32(1/whole))
			f.Bounds, f.Albedo = scene.Box{Min: f.low.Wide(), Max: f.high.Wide()}, f.Albedo.Scale(1/f.weight)
			s.Facets = append(s.Facets, f.Facet)
		}
	}
	return whole
}

// addGlows adds the triangles that emit, and returns the sum of their luminance × area.
func addGlows(glows glowsByWay, mesh *scene.Mesh, materials []*surface.Material, looks []look) (emission float64) {
	for part, material := range materials {
		for t, end := mesh.Part(part); t < end && material.Emits; t++ {
			if looks[t].facet < 0 {
				continue
			}
			a, b, c := mesh.Corners(t)
			normal, radiance := areaOf(mesh, t), light.NewEmissionDistribution(material, mesh, int32(t)).Mean
			emission += normal.Len() * float64(radiance.Luminance())
			middle := a.Wide().Add(b.Wide()).Add(c.Wide()).Mul(1.0 / 3)
			glows.add(middle, normal, radiance.Scale(looks[t].opacity), false)
			if material.DoubleSided {
				glows.add(middle, normal.Mul(-1), radiance.Scale(looks[t].opacity), true)
			}
		}
	}
	return emission
}

// facing returns which of the six axis directions a normal is nearest to.
func facing(normal mgl64.Vec3) (way int) {
	best := 0.0
	for axis, v := range normal {
		for side, along := range [2]float64{v, -v} {
			if along > best {
				best, way = along, 2*axis+side
			}
		}
	}
	return way
}

// meanMaterial returns a triangle's albedo and opacity, from a few places on it.
func meanMaterial(m *surface.Material, mesh *scene.Mesh, triangle int) (albedo scene.RGB, opacity float32) {
	places := [4]scene.Vec2{{X: 0.2, Y: 0.4}, {X: 0.4, Y: 0.9}, {X: 0.6, Y: 0.1}, {X: 0.9, Y: 0.7}}
	for _, at := range places {
		spot := surface.Location{Mesh: mesh, Triangle: int32(triangle)}
		spot.U, spot.V = sample.UniformTriangle(at.X, at.Y)
		stopped, _ := m.Opacity(spot)
		albedo, opacity = albedo.AddScaled(m.Albedo(spot), 1.0/4), opacity+stopped/4
	}
	return albedo, opacity
}

// A mesh of up to this many triangles is its own proxy.
const maxProxyTriangles = 512

// ProxyMaterial returns the material of automatic proxies, whose colour and opacity are in their vertices.
func ProxyMaterial() *scene.Material {
	return &scene.Material{
		BaseColor: scene.RGBA{RGB: scene.Grey(1), A: 1}, AlphaMode: scene.AlphaBlend, DoubleSided: true,
	}
}

// decimate returns a coarse version of a mesh, made by merging the vertices in each cell of a grid.
func decimate(mesh *scene.Mesh, albedo scene.RGB) *scene.Mesh {
	identity := mgl64.Ident4()
	bounds, coarse := mesh.Bounds(&identity), &scene.Mesh{}
	const cells = 16
	var vertexOf [cells * cells * cells]uint32 // counted from one
	merged := make([]uint32, len(mesh.Positions))
	var counts []float32
	for i, p := range mesh.Positions {
		cell := grid(bounds, cells, p.Wide())
		if vertexOf[cell] == 0 {
			vertexOf[cell] = uint32(len(counts)) + 1
			counts, coarse.Positions = append(counts, 0), append(coarse.Positions, p)
			coarse.Normals = append(coarse.Normals, scene.Vec3{})
			coarse.Colors = append(coarse.Colors, scene.RGBA{RGB: albedo, A: 1})
		}
		v := vertexOf[cell] - 1
		counts[v]++
		merged[i], coarse.Positions[v] = v, coarse.Positions[v].AddScaled(p.Sub(coarse.Positions[v]), 1/counts[v])
	}
	seen := map[[3]uint32]bool{}
	for _, t := range mesh.Triangles {
		corners := [3]uint32{merged[t[0]], merged[t[1]], merged[t[2]]}
		slices.Sort(corners[:])
		if corners[0] != corners[1] && corners[1] != corners[2] && !seen[corners] {
			seen[corners], coarse.Triangles = true, append(coarse.Triangles, corners)
		}
	}
	coarse.PartEnds = []int{len(coarse.Triangles)}
	return coarse
}
