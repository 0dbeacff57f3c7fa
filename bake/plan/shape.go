package plan

import (
	"maps"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/light"
	"kiln/internal/base/boxtree"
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

// NewShape returns the shape of a mesh with one material for each of its parts.
func NewShape(mesh *scene.Mesh, materials []*surface.Material) *Shape {
	identity := mgl64.Ident4()
	bounds, shape := mesh.Bounds(&identity), &Shape{}
	facets, weights := map[int]*Facet{}, map[int]float32{}
	var whole float64
	var opaque []int
	glows := glowsByWay{}
	for part, material := range materials {
		for t, end := mesh.Part(part); t < end; t++ {
			a, b, c := mesh.Corners(t)
			normal := b.Sub(a).Wide().Cross(c.Sub(a).Wide()).Mul(0.5)
			area, box := normal.Len(), scene.EmptyBox().With(a.Wide()).With(b.Wide()).With(c.Wide())
			if area == 0 {
				continue
			}
			key := 6*grid(bounds, 4, box.Center()) + facing(normal)
			if facets[key] == nil {
				facets[key] = &Facet{Bounds: box}
			}
			albedo, opacity := meanMaterial(material, mesh, t)
			f := facets[key]
			f.Bounds = f.Bounds.Union(box)
			f.Area = f.Area.Add(normal.Mul(float64(opacity)))
			f.Albedo = f.Albedo.AddScaled(albedo, float32(area))
			weights[key] += float32(area)
			whole += area
			if opacity == 1 && !material.Shadowless() {
				opaque = append(opaque, t)
			}
			if !material.Emits {
				continue
			}
			radiance := light.NewEmissionDistribution(material, mesh, int32(t)).Mean
			shape.Emission += area * float64(radiance.Luminance())
			middle := a.Wide().Add(b.Wide()).Add(c.Wide()).Mul(1.0 / 3)
			glows.add(middle, normal, radiance.Scale(opacity), false)
			if material.DoubleSided {
				glows.add(middle, normal.Mul(-1), radiance.Scale(opacity), true)
			}
		}
	}
	shape.Hulls, shape.HullTree = newHulls(mesh, bounds, opaque)
	shape.Glows = glows.list(shape)
	for _, key := range slices.Sorted(maps.Keys(facets)) {
		if f := facets[key]; weights[key] > 0 {
			shape.Albedo = shape.Albedo.AddScaled(f.Albedo, float32(1/whole))
			f.Albedo = f.Albedo.Scale(1 / weights[key])
			shape.Facets = append(shape.Facets, *f)
		}
	}
	shape.Emission /= max(whole, 1e-300)
	return shape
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
	vertexOf, merged := map[int]uint32{}, make([]uint32, len(mesh.Positions))
	var counts []float32
	for i, p := range mesh.Positions {
		cell := grid(bounds, 16, p.Wide())
		if _, ok := vertexOf[cell]; !ok {
			vertexOf[cell] = uint32(len(counts))
			counts, coarse.Positions = append(counts, 0), append(coarse.Positions, p)
			coarse.Normals = append(coarse.Normals, scene.Vec3{})
			coarse.Colors = append(coarse.Colors, scene.RGBA{RGB: albedo, A: 1})
		}
		v := vertexOf[cell]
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
