package bake

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/atlas"
	"kiln/scene"
)

// bakedMesh is a mesh as it ships: with lightmap coordinates, the cuts of its layout, and its backs.
type bakedMesh struct {
	mesh      *scene.Mesh
	vertices  []uint32               // the source's vertex that each is a copy of, or scene.NoVertex
	triangles []scene.SourceTriangle // nil if they are the source's own
	parts     []bakedPart
}

type bakedPart struct {
	source int
	// twinned says that its faces have reversed twins, so its material must cull backs for each to show.
	twinned bool
}

func (m *bakedMesh) bytes() int64 {
	return m.mesh.Bytes() + scene.SizeOf(m.vertices) + scene.SizeOf(m.triangles)
}

// newBakedMesh returns one whose triangles are in the layout's order. Vertices are split where charts meet.
func newBakedMesh(source *scene.Mesh, layout *atlas.Layout, behind []scene.Vec3) *bakedMesh {
	m := &bakedMesh{mesh: &scene.Mesh{Triangles: make([][3]uint32, len(layout.UV))}, triangles: layout.Sources}
	v := vertexSet{bakedMesh: m, source: source, behind: behind, latest: make([]uint32, len(source.Positions))}
	v.reserve(len(source.Positions)*5/4 + len(layout.UV) - len(source.Triangles))
	for t := range layout.UV {
		from := layout.Source(int32(t))
		back := from.Back()
		for k, texel := range &layout.UV[t] {
			uv := scene.Vec2{X: texel.X / float32(layout.Width), Y: texel.Y / float32(layout.Height)}
			if layout.Authored {
				uv = source.UV1[source.Triangles[t][k]]
			}
			if corner := from.Corner(k); corner >= 0 && !back {
				m.mesh.Triangles[t][k] = v.copyOf(source.Triangles[from.Triangle][corner], uv)
			} else {
				m.mesh.Triangles[t][k] = v.add(&from, k, uv)
			}
		}
	}
	for part, end := range source.PartEnds {
		if m.triangles != nil {
			end, _ = slices.BinarySearchFunc(m.triangles, end, func(s scene.SourceTriangle, end int) int {
				return cmp.Compare(int(s.Triangle), end)
			})
		}
		m.mesh.PartEnds, m.parts = append(m.mesh.PartEnds, end), append(m.parts, bakedPart{source: part})
	}
	return m
}

// stepsBehind returns the step from each vertex of a front to its back, given its length in texels and the texels in a
// unit along each axis. Corners in one place take one step, so the backs have no cracks.
func stepsBehind(source *scene.Mesh, l *atlas.Layout, gap float32, scale [3]float64) []scene.Vec3 {
	if l.Roots[1] == nil {
		return nil
	}
	// A vertex's place is numbered from one, when it is first met.
	places, placeOf := map[scene.Vec3]int32{}, make([]int32, len(source.Positions))
	steps, stretch := make([]scene.Vec3, 1), mgl64.Diag3(scale)
	for t := range l.Roots[1] {
		if l.Roots[1][t] == atlas.NoTriangle {
			continue
		}
		a, b, c := source.Corners(t)
		normal := scene.Narrow(stretch.Mul3x1(b.Sub(a).Wide()).Cross(stretch.Mul3x1(c.Sub(a).Wide()))).Unit()
		for _, vertex := range source.Triangles[t] {
			if placeOf[vertex] == 0 {
				placeOf[vertex] = places[source.Positions[vertex]]
			}
			if placeOf[vertex] == 0 {
				placeOf[vertex], places[source.Positions[vertex]] = int32(len(steps)), int32(len(steps))
				steps = append(steps, scene.Vec3{})
			}
			// A face adds only what the step still lacks of it, so a fan of many counts as one.
			step := &steps[placeOf[vertex]]
			*step = step.AddScaled(normal, -max(1+step.Dot(normal), 0))
		}
	}
	for i, step := range steps {
		s := step.Scale(gap / max(step.Len()/2, 1)).Wide()
		steps[i] = scene.Narrow(mgl64.Vec3{s[0] / scale[0], s[1] / scale[1], s[2] / scale[2]})
	}
	behind := make([]scene.Vec3, len(placeOf))
	for vertex, place := range placeOf {
		behind[vertex] = steps[place]
	}
	return behind
}

// vertexSet adds each distinct vertex once.
type vertexSet struct {
	*bakedMesh
	source *scene.Mesh
	behind []scene.Vec3
	// The copies of a source vertex form a chain, from its latest back. Indices are stored plus one.
	latest, earlier []uint32
	// The other vertices form chains too, by their hashes.
	made map[uint64]uint32
}

type madeVertex struct {
	scene.Vertex
	uv scene.Vec2
}

// hash is several times quicker than that of a map with such keys.
func (m *madeVertex) hash() (hash uint64) {
	for _, v := range [...]float32{m.Position.X, m.Position.Y, m.Position.Z, m.uv.X, m.uv.Y} {
		hash = (hash ^ uint64(math.Float32bits(v)<<1)) * 0x9e3779b97f4a7c15 // without the sign, as −0 equals 0
	}
	return hash
}

// copyOf returns one of the source's vertices, with lightmap coordinates.
func (v *vertexSet) copyOf(source uint32, uv scene.Vec2) uint32 {
	for found := v.latest[source]; found != 0; found = v.earlier[found-1] {
		if v.mesh.Lightmap[found-1] == uv {
			return found - 1
		}
	}
	index := v.append(&madeVertex{v.source.Vertex(source), uv}, source, v.latest[source])
	v.latest[source] = index + 1
	return index
}

// add returns a vertex that the source lacks: one on a cut, or of a back.
func (v *vertexSet) add(from *scene.SourceTriangle, corner int, uv scene.Vec2) uint32 {
	weights := from.Barycentric(corner)
	made := madeVertex{v.source.Blend(int(from.Triangle), weights), uv}
	if from.Back() {
		var step mgl64.Vec3
		for k, vertex := range v.source.Triangles[from.Triangle] {
			step = step.Add(v.behind[vertex].Wide().Mul(weights[k]))
		}
		made.Position, made.Normal = made.Position.Add(scene.Narrow(step)), made.Normal.Scale(-1)
	}
	key := made.hash()
	latest := v.made[key]
	for found := latest; found != 0; found = v.earlier[found-1] {
		if v.mesh.Lightmap[found-1] == uv && v.mesh.Vertex(found-1) == made.Vertex {
			return found - 1
		}
	}
	index := v.append(&made, scene.NoVertex, latest)
	v.made[key] = index + 1
	return index
}

// reserve makes room for some vertices.
func (v *vertexSet) reserve(count int) {
	m := v.mesh
	v.made = map[uint64]uint32{}
	v.vertices, v.earlier = make([]uint32, 0, count), make([]uint32, 0, count)
	m.Positions, m.Normals = make([]scene.Vec3, 0, count), make([]scene.Vec3, 0, count)
	m.Lightmap = make([]scene.Vec2, 0, count)
	if v.source.UV0 != nil {
		m.UV0 = make([]scene.Vec2, 0, count)
	}
}

func (v *vertexSet) append(made *madeVertex, source, earlier uint32) uint32 {
	v.vertices, v.earlier = append(v.vertices, source), append(v.earlier, earlier)
	v.mesh.Lightmap = append(v.mesh.Lightmap, made.uv)
	return v.mesh.Append(&made.Vertex, v.source)
}

// backs returns how many of its triangles are reversed.
func (m *bakedMesh) backs() (count int) {
	for i := range m.triangles {
		if m.triangles[i].Back() {
			count++
		}
	}
	return count
}

// partBacks moves the faces that have twins, and their twins, into a part that follows the rest of their own.
func (m *bakedMesh) partBacks() {
	if m.backs() == 0 {
		return
	}
	twinned := make([]bool, m.triangles[len(m.triangles)-1].Triangle+1)
	for i := range m.triangles {
		if s := &m.triangles[i]; s.Back() {
			twinned[s.Triangle] = true
		}
	}
	before, sources := *m.mesh, m.triangles
	m.mesh.Triangles, m.triangles = make([][3]uint32, 0, len(sources)), make([]scene.SourceTriangle, 0, len(sources))
	m.mesh.PartEnds, m.parts = nil, nil
	for part := range before.PartEnds {
		for _, wanted := range [2]bool{false, true} {
			count := len(m.triangles)
			for t, end := before.Part(part); t < end; t++ {
				if twinned[sources[t].Triangle] == wanted {
					m.mesh.Triangles = append(m.mesh.Triangles, before.Triangles[t])
					m.triangles = append(m.triangles, sources[t])
				}
			}
			if len(m.triangles) > count {
				m.mesh.PartEnds = append(m.mesh.PartEnds, len(m.triangles))
				m.parts = append(m.parts, bakedPart{part, wanted})
			}
		}
	}
}

// origin ties the mesh to the one in its scene file, given how that is tied to the mesh that it was made from.
func (m *bakedMesh) origin(fingerprint string, through *scene.Mesh) *scene.Origin {
	o := &scene.Origin{Fingerprint: fingerprint, Vertices: slices.Clone(m.vertices), Triangles: m.triangles}
	for i, v := range o.Vertices {
		if v != scene.NoVertex {
			o.Vertices[i] = through.SourceVertex(v)
		}
	}
	if through.SourceTriangles == nil {
		return o
	}
	o.Triangles = through.SourceTriangles
	if m.triangles != nil {
		o.Triangles = slices.Clone(m.triangles)
		for i := range o.Triangles {
			inner := &o.Triangles[i]
			outer := &through.SourceTriangles[inner.Triangle]
			inner.Triangle = outer.Triangle
			for k, w := range inner.Weights {
				inner.Weights[k] = outer.At(w.X, w.Y)
			}
		}
	}
	return o
}
