package build

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"kiln/scene"
)

// sourceMesh is a mesh as another program holds it. These tests know of uvs.bin only what docs/reference/output.md says.
type sourceMesh struct {
	points  []scene.Vec3
	indices []uint32
}

// tent has a vertex that nothing uses, a triangle of no area, and vertices that two slopes share.
func tent(side float32) sourceMesh {
	return sourceMesh{
		[]scene.Vec3{{X: 9, Y: 9}, {X: side, Z: side}, {X: side}, {X: side / 2, Y: side, Z: side}, {X: side / 2, Y: side}, {Z: side}, {}},
		[]uint32{6, 5, 3, 2, 2, 1, 6, 3, 4, 4, 3, 1, 4, 1, 2},
	}
}

func (m sourceMesh) fingerprint() string {
	digest := sha256.New()
	for _, i := range m.indices {
		_ = binary.Write(digest, binary.LittleEndian, i)
		_ = binary.Write(digest, binary.LittleEndian, m.points[i])
	}
	return fmt.Sprintf("%x", digest.Sum(nil))
}

// gltf has the mesh in two primitives and without normals, placed as it is and mirrored.
func (m sourceMesh) gltf() []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, m.points)
	data, _ = binary.Append(data, binary.LittleEndian, m.indices)
	return fmt.Appendf(nil, `{"asset": {"version": "2.0"},
		"buffers": [{"byteLength": %d, "uri": "data:application/octet-stream;base64,%s"}],
		"bufferViews": [{"buffer": 0, "byteLength": %[1]d}],
		"accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": %[3]d},
			{"bufferView": 0, "componentType": 5125, "type": "SCALAR", "byteOffset": %d, "count": 9},
			{"bufferView": 0, "componentType": 5125, "type": "SCALAR", "byteOffset": %d, "count": 6}],
		"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}, {"attributes": {"POSITION": 0}, "indices": 2}]}],
		"nodes": [{"name": "Tent", "mesh": 0}, {"name": "Mirrored", "mesh": 0, "scale": [-1, 1, 1], "translation": [-1, 0, 0]}]}`,
		len(data), base64.StdEncoding.EncodeToString(data), len(m.points), 12*len(m.points), 12*len(m.points)+36)
}

func (m sourceMesh) obj() []byte {
	text := []byte("o Tent\n")
	for _, p := range m.points {
		text = fmt.Appendln(text, "v", p.X, p.Y, p.Z)
	}
	for t := range slices.Chunk(m.indices, 3) {
		text = fmt.Appendln(text, "f", t[0]+1, t[1]+1, t[2]+1)
	}
	return text
}

// wantMapped holds that uvs.bin leads from each baked corner to the same place in the source, and covers the source once.
func (s *fixture) wantMapped(m sourceMesh, id string) (renderers int) {
	s.Helper()
	covered := make([]float64, len(m.indices)/3)
	for _, r := range s.listing().Renderers {
		if r.ID != id {
			continue
		}
		renderers++
		if r.Origin.Fingerprint != m.fingerprint() {
			s.Fatalf("%s has the fingerprint %s, want %s", id, r.Origin.Fingerprint, m.fingerprint())
		}
		vertices := make([]struct {
			Source uint32
			UV     scene.Vec2
		}, r.Origin.Vertices)
		triangles, shares := make([][3]uint32, r.Origin.Triangles), make([]scene.SourceTriangle, r.Origin.Triangles)
		file := bytes.NewReader(r.uvs[r.Origin.Offset:])
		s.must(binary.Read(file, binary.LittleEndian, vertices))
		s.must(binary.Read(file, binary.LittleEndian, triangles))
		for t := range shares {
			shares[t] = scene.SourceTriangle{Triangle: uint32(t), Weights: [3]scene.Vec2{{}, {X: 1}, {Y: 1}}}
		}
		if r.Origin.Piece {
			s.must(binary.Read(file, binary.LittleEndian, shares))
		}
		drawn := s.drawn(r, triangles)
		for t, share := range shares {
			corners, w := m.indices[3*share.Triangle:], share.Weights
			covered[share.Triangle] += float64((w[1].X-w[0].X)*(w[2].Y-w[0].Y) - (w[1].Y-w[0].Y)*(w[2].X-w[0].X))
			for k, v := range triangles[t] {
				a, b, c := m.points[corners[0]], m.points[corners[1]], m.points[corners[2]]
				at, source := a.Add(b.Sub(a).Scale(w[k].X)).Add(c.Sub(a).Scale(w[k].Y)), vertices[v].Source
				if source == scene.NoVertex && !r.Origin.Piece || source != scene.NoVertex && m.points[source] != at ||
					at.Sub(drawn.Positions[v]).Len() > 1e-3 || vertices[v].UV != drawn.Lightmap[v] {
					s.Fatalf("%s: corner %d of triangle %d is %+v at %v, and is drawn at %v", id, k, t, vertices[v], at, drawn.Positions[v])
				}
			}
		}
	}
	for t, share := range covered {
		if hasArea := m.indices[3*t] != m.indices[3*t+1]; hasArea && math.Abs(share-1) > 1e-4 {
			s.Errorf("%s: source triangle %d is covered %g times", id, t, share)
		}
	}
	return renderers
}

// drawn returns the mesh in mesh.glb of the renderer that r is.
func (s *fixture) drawn(r listedNode, triangles [][3]uint32) *scene.Mesh {
	chunk, _, err := s.output().Chunk(r.chunk)
	s.must(err)
	mesh := chunk.Renderers[r.index].Mesh
	if !slices.Equal(mesh.Triangles, triangles) {
		s.Fatalf("%s has the triangles %v, and is drawn with %v", r.ID, triangles, mesh.Triangles)
	}
	return mesh
}

func TestUVsLeadBackToTheSourceMesh(t *testing.T) {
	for _, side := range []float32{2, 70} {
		s, m := newFixture(t), tent(side)
		s.write("kiln.toml", []byte(strings.NewReplacer("size = 8", "size = 64", "samples = 4", "samples = 1").Replace(quickSettings)+"[probes]\nspacing = 0"))
		s.write("a.gltf", m.gltf())
		s.write("b.obj", m.obj())
		s.bake()
		for _, id := range []string{"a.gltf#Tent", "a.gltf#Mirrored", "b.obj#Tent"} {
			if pieces := s.wantMapped(m, id); (pieces > 1) != (side > 64) {
				t.Errorf("%s, %g m across, has %d renderers", id, side, pieces)
			}
		}
	}
}

func TestTheFingerprintFollowsTheSourceMesh(t *testing.T) {
	s, m := newFixture(t), tent(2)
	rebake := func() eventLog {
		s.write("a.gltf", m.gltf())
		defer s.wantMapped(m, "a.gltf#Tent")
		return s.bake()
	}
	rebake()

	// The same surface with its vertices numbered anew needs a new map, and no new light.
	m.points = append(m.points[1:], m.points[0])
	for i := range m.indices {
		m.indices[i]--
	}
	s.wantTraced(rebake(), "")

	m.points[2].Y = math.Nextafter32(m.points[2].Y, 9)
	rebake()
	s.wantClean()
}
