package gltf

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/surface"
	"kiln/scene"
)

// geometry is the accessors of one mesh.
type geometry struct {
	attributes map[string]int
	indices    map[int]int // by part; an empty part has none
}

type meshKey struct {
	mesh      *scene.Mesh
	materials string
}

func (w *writer) mesh(o *scene.Object) (int, error) {
	m := o.Mesh
	if len(o.Materials) != len(m.PartEnds) {
		return 0, fmt.Errorf("it has %d materials for %d parts", len(o.Materials), len(m.PartEnds))
	}
	materials := make([]int, len(o.Materials))
	for i, material := range o.Materials {
		var err error
		if materials[i], err = w.material(material, m.Lightmap != nil); err != nil {
			return 0, err
		}
	}
	return cached(w.meshes, meshKey{m, fmt.Sprint(materials)}, func() (int, error) {
		g := w.geometries[m]
		if g == nil {
			g = w.geometry(m)
			w.geometries[m] = g
		}
		w.addUVSets(g, o)
		var out mesh
		attributes := maps.Clone(g.attributes)
		for part := range materials {
			if indices, ok := g.indices[part]; ok {
				add(&out.Primitives, primitive{Attributes: attributes, Indices: &indices, Material: &materials[part]})
			}
		}
		return add(&w.doc.Meshes, out), nil
	})
}

func (w *writer) geometry(m *scene.Mesh) *geometry {
	w.blob = slices.Grow(w.blob, int(m.Bytes())+8*(len(m.Positions)-len(m.UV0))) // an absent set may be written
	g := &geometry{attributes: map[string]int{"POSITION": w.positions(m.Positions)}, indices: map[int]int{}}
	if m.Normals != nil {
		g.attributes["NORMAL"] = writeRows(w, m.Normals, "VEC3", appendVec3)
	}
	if m.Colors != nil {
		g.attributes["COLOR_0"] = writeRows(w, m.Colors, "VEC4", func(b []byte, c scene.RGBA) []byte {
			c = surface.Reflectance(mgl64.Vec4{float64(c.R), float64(c.G), float64(c.B), float64(c.A)})
			return appendFloats(b, c.R, c.G, c.B, c.A)
		})
	}
	for part := range m.PartEnds {
		if first, end := m.Part(part); first < end {
			g.indices[part] = w.indices(m.Triangles[first:end], len(m.Positions))
		}
	}
	return g
}

// addUVSets writes the sets that an object needs and its mesh has not written yet. glTF allows no
// gap in their numbers, so an absent set below a needed one is zeros.
func (w *writer) addUVSets(g *geometry, o *scene.Object) {
	m := o.Mesh
	sets, needed := [][]scene.Vec2{m.UV0, m.UV1}, 0
	switch {
	case m.Lightmap != nil:
		sets, needed = [][]scene.Vec2{m.UV0, m.Lightmap, m.UV1}, 2
	case m.UV1 != nil:
		needed = 2
	case m.UV0 != nil:
		needed = 1
	}
	for _, material := range o.Materials {
		for _, t := range material.Textures() {
			needed = max(needed, 1+texCoord(t, m.Lightmap != nil))
		}
	}
	for i, set := range sets[:needed] {
		name := fmt.Sprint("TEXCOORD_", i)
		if _, written := g.attributes[name]; written {
			continue
		}
		if set == nil {
			set = make([]scene.Vec2, len(m.Positions))
		}
		g.attributes[name] = writeRows(w, set, "VEC2", appendVec2)
	}
}

func texCoord(t *scene.Texture, lightmapped bool) int {
	switch {
	case t.UVSet == 0:
		return 0
	case lightmapped:
		return 2
	}
	return 1
}

func (w *writer) positions(positions []scene.Vec3) int {
	low, high := positions[0], positions[0]
	for _, p := range positions {
		low, high = low.Min(p), high.Max(p)
	}
	i := writeRows(w, positions, "VEC3", appendVec3)
	w.doc.Accessors[i].Min, w.doc.Accessors[i].Max = new(low.Wide())[:], new(high.Wide())[:]
	return i
}

func writeRows[T any](w *writer, rows []T, kind string, appendRow func([]byte, T) []byte) int {
	start := len(w.blob)
	for _, row := range rows {
		w.blob = appendRow(w.blob, row)
	}
	return add(&w.doc.Accessors, accessor{
		BufferView: w.view(start, targetVertices), ComponentType: typeFloat32, Count: uint32(len(rows)), Type: kind,
	})
}

func appendVec2(b []byte, v scene.Vec2) []byte { return appendFloats(b, v.X, v.Y) }
func appendVec3(b []byte, v scene.Vec3) []byte { return appendFloats(b, v.X, v.Y, v.Z) }

func appendFloats(b []byte, values ...float32) []byte {
	for _, v := range values {
		b = binary.LittleEndian.AppendUint32(b, math.Float32bits(v))
	}
	return b
}

func (w *writer) indices(triangles [][3]uint32, vertices int) int {
	start, component := len(w.blob), typeUint32
	if vertices <= math.MaxUint16 {
		component = typeUint16
	}
	for _, triangle := range triangles {
		for _, v := range triangle {
			if component == typeUint16 {
				w.blob = binary.LittleEndian.AppendUint16(w.blob, uint16(v))
			} else {
				w.blob = binary.LittleEndian.AppendUint32(w.blob, v)
			}
		}
	}
	return add(&w.doc.Accessors, accessor{
		BufferView: w.view(start, targetIndices), ComponentType: component,
		Count: uint32(3 * len(triangles)), Type: "SCALAR",
	})
}
