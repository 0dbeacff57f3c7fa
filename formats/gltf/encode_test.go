package gltf

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/readertest"
	"kiln/scene"
)

// strip returns a mesh with a part for every so many triangles.
func strip(triangles, perPart int) *scene.Mesh {
	m := &scene.Mesh{}
	for v := range triangles + 2 {
		m.Positions, m.Normals = append(m.Positions, scene.Vec3{X: float32(v), Y: float32(v % 2)}), append(m.Normals, scene.Vec3{Z: 1})
		m.UV0, m.UV1 = append(m.UV0, scene.Vec2{X: float32(v)}), append(m.UV1, scene.Vec2{Y: float32(v)})
	}
	for t := range uint32(triangles) {
		m.Triangles = append(m.Triangles, [3]uint32{t, t + 1, t + 2})
		if len(m.Triangles)%perPart == 0 {
			m.PartEnds = append(m.PartEnds, len(m.Triangles))
		}
	}
	return m
}

func town(t testing.TB) *scene.Scene {
	image := []byte(readertest.PNG(t, 1, 2, 3, 4))
	plain := &scene.Texture{Image: scene.HashOf(image), Scale: scene.Vec2{X: 1, Y: 1}}
	turned := &scene.Texture{
		Image: plain.Image, UVSet: 1, WrapU: scene.Clamp, WrapV: scene.Mirror, Nearest: true,
		Scale: scene.Vec2{X: 2, Y: 3}, Rotation: 0.3, Offset: scene.Vec2{X: 0.1},
	}
	rich := &scene.Material{
		Name: "rich", BaseColor: scene.RGBA{RGB: scene.Grey(0.3), A: 0.7}, BaseTexture: plain,
		Emission: scene.RGB{R: 17, G: 0.1}, EmissionTexture: plain, AlphaMode: scene.AlphaMask, AlphaCutoff: 0.3,
		Transmission: 0.4, DoubleSided: true, Metallic: 0.2, Roughness: 0.6,
		NormalMap: plain, NormalScale: 2, Occlusion: turned, OcclusionStrength: 0.5,
	}
	m, grey := strip(2, 1), scene.DefaultMaterial
	m.Colors = slices.Repeat([]scene.RGBA{{RGB: scene.Grey(0.25), A: 1}}, 4)
	return &scene.Scene{
		Images: map[scene.Hash][]byte{plain.Image: image},
		Objects: []scene.Object{
			{Name: "a", Mesh: m, Materials: []*scene.Material{rich, grey()}, Transform: mgl64.Translate3D(1e7, 0.1, 2), Extras: map[string]any{"k": "<v>"}},
			{Name: "b", Mesh: m, Materials: []*scene.Material{rich, grey()}, Transform: mgl64.Scale3D(1, 2, -3)},
			{Name: "c", Mesh: m, Materials: []*scene.Material{grey(), {Unlit: true, AlphaMode: scene.AlphaBlend}}, Transform: mgl64.Ident4()},
		},
		Lights: []scene.Light{{
			Name: "lamp", Type: scene.Spot, Position: mgl64.Vec3{1, 2, 3}, Direction: scene.Vec3{Z: 1}, Up: scene.Vec3{Y: -1},
			Color: scene.Grey(0.5), Intensity: 9, Range: 4, InnerCone: 0.2, OuterCone: 0.5, Indirect: 1,
		}},
		Cameras: []scene.Camera{{Name: "eye", Position: mgl64.Vec3{0, 9, 0}, Forward: scene.Vec3{X: 1}, Up: scene.Vec3{Y: 1}, FieldOfView: 1}},
	}
}

func encode(t testing.TB, s *scene.Scene, imageURI func(scene.Hash) string) (string, *document) {
	t.Helper()
	data, err := Encode(s, imageURI)
	readertest.Must(t, err)
	text, _, err := SplitGLB(data)
	readertest.Must(t, err)
	doc := new(document)
	readertest.Must(t, json.Unmarshal(text, doc))
	return string(data), doc
}

func TestEncodeRoundTrips(t *testing.T) {
	data, doc := encode(t, town(t), nil)
	again, _ := encode(t, town(t), nil)
	equal(t, "same bytes", data == again, true)
	got, want := load(t, data), town(t)
	near(t, "camera", got.Cameras[0].Forward.Wide(), want.Cameras[0].Forward.Wide())
	got.Cameras[0].Forward = want.Cameras[0].Forward
	want.ImageNames = map[scene.Hash]string{want.Objects[0].Materials[0].BaseTexture.Image: "image 0"}
	want.Generator, want.Lights[0].ID = "Kiln", "#lamp"
	want.Objects[0].Mesh.SourceVertices = []uint32{0, 1, 2, 3}
	for i, id := range []string{"#a", "#b", "#c"} {
		want.Objects[i].ID = id
	}
	equal(t, "scene", got, want)
	equal(t, "meshes, materials, accessors", []int{len(doc.Meshes), len(doc.Materials), len(doc.Accessors)}, []int{2, 3, 7})
}

func TestEncodeWithALightmapAndImageFiles(t *testing.T) {
	s := town(t)
	m := s.Objects[0].Mesh
	m.UV0, m.Lightmap, s.Images = nil, m.UV0, nil
	data, doc := encode(t, s, func(scene.Hash) string { return "../a b/ä:+%.png" })
	equal(t, "uri", doc.Images[0].URI, "../a%20b/%C3%A4%3A%2B%25.png")
	_, third := doc.Meshes[0].Primitives[0].Attributes["TEXCOORD_2"]
	equal(t, "third set", []any{third, doc.Materials[0].Occlusion.TexCoord}, []any{true, 2})
	back := load(t, data).Objects[0].Mesh
	equal(t, "sets", [][]scene.Vec2{back.UV0, back.UV1}, [][]scene.Vec2{make([]scene.Vec2, 4), m.Lightmap})
}

func TestAnyTransformIsKept(t *testing.T) {
	random, s := rand.New(rand.NewPCG(1, 2)), &scene.Scene{}
	mesh, materials := strip(1, 1), []*scene.Material{scene.DefaultMaterial()}
	for i := range 2000 {
		m := mgl64.Ident4()
		for j := range 15 {
			m[j] = random.NormFloat64()
			if i%2 == 0 {
				m[j] = float64(random.IntN(3) - 1) // often singular or mirrored
			}
		}
		m.SetRow(3, mgl64.Vec4{0, 0, 0, 1})
		s.Objects = append(s.Objects, scene.Object{Mesh: mesh, Materials: materials, Transform: m})
	}
	data, _ := encode(t, s, nil)
	back := load(t, data)
	for i, o := range s.Objects {
		if got := back.Objects[i].Transform; !got.ApproxFuncEqual(o.Transform, func(a, b float64) bool { return max(a-b, b-a) < 1e-12 }) {
			t.Fatalf("got\n%v\nwant\n%v", got, o.Transform)
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, times := range []int{1, 10} {
		for _, c := range []struct {
			name                        string
			triangles, nodes, materials int
		}{
			{"triangles", 150_000 * times, 1, 1}, {"nodes", 1, 10_000 * times, 1}, {"materials", 1000 * times, 1, 1000 * times},
		} {
			b.Run(fmt.Sprint(c.name, "=", max(c.triangles, c.nodes)), func(b *testing.B) {
				o := scene.Object{Mesh: strip(c.triangles, c.triangles/c.materials), Transform: mgl64.Translate3D(1, 2, 3)}
				for i := range c.materials {
					o.Materials = append(o.Materials, &scene.Material{Name: fmt.Sprint(i)})
				}
				data, err := Encode(&scene.Scene{Objects: slices.Repeat([]scene.Object{o}, c.nodes)}, nil)
				readertest.Must(b, err)
				b.ReportAllocs()
				path := filepath.Join(readertest.Folder(b, map[string]string{"a.glb": string(data)}), "a.glb")
				for b.Loop() {
					_, err := Load(path, scene.Unlimited)
					readertest.Must(b, err)
				}
			})
		}
	}
}
