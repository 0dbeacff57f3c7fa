package gltf

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/readertest"
	"kiln/formats/internal/source"
	"kiln/scene"
)

// sample returns a file with a triangle. Properties in more replace its own. Its accessors are:
// 0, four positions; 1, indices; 2, zero vectors; 3, weights; 4, joints; 5, vectors with a NaN.
func sample(more string) string {
	data := appendFloats(nil, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0, float32(math.NaN()))
	data = append(append(data, 0, 1, 2, 0), slices.Repeat([]byte{255, 0, 0, 0}, 4)...)
	base := fmt.Sprintf(`{"asset":{"version":"2.0"},
		"buffers":[{"byteLength":72,"uri":"data:application/octet-stream;base64,%s"}],
		"bufferViews":[{"buffer":0,"byteLength":72}],
		"accessors":[{"bufferView":0,"componentType":5126,"count":4,"type":"VEC3"},
			{"bufferView":0,"byteOffset":52,"componentType":5121,"count":3,"type":"SCALAR"},
			{"componentType":5126,"count":4,"type":"VEC3"},
			{"bufferView":0,"byteOffset":56,"componentType":5121,"normalized":true,"count":4,"type":"VEC4"},
			{"componentType":5121,"count":4,"type":"VEC4"},
			{"bufferView":0,"byteOffset":4,"componentType":5126,"count":4,"type":"VEC3"}],
		"meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1}]}],"nodes":[{"mesh":0}]}`,
		base64.StdEncoding.EncodeToString(data))
	var properties map[string]json.RawMessage
	for _, text := range []string{base, "{" + more + "}"} {
		if err := json.Unmarshal([]byte(text), &properties); err != nil {
			panic(err)
		}
	}
	text, _ := json.Marshal(properties)
	return string(text)
}

func primitives(list string) string { return `"meshes":[{"primitives":[` + list + `]}]` }

func load(t testing.TB, text string) *scene.Scene {
	t.Helper()
	s, err := decode([]byte(text), t.TempDir())
	readertest.Must(t, err)
	readertest.Check(t, s)
	return s
}

func equal(t testing.TB, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func near(t testing.TB, what string, got, want mgl64.Vec3) {
	t.Helper()
	if !(got.Sub(want).Len() < 1e-6) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func vertex(o scene.Object, v int) mgl64.Vec3 { return o.Mesh.Positions[v].Transformed(&o.Transform) }

func TestHierarchy(t *testing.T) {
	s := load(t, "\ufeff"+sample(`"scene":1,"scenes":[{"nodes":[5]},{"nodes":[0]}],
		"meshes":[{"extras":{"a":1,"b":1,"c":1},"primitives":[{"attributes":{"POSITION":0},"indices":1}]}],
		"cameras":[{"type":"perspective","perspective":{"yfov":1}}],
		"extensions":{"KHR_lights_punctual":{"lights":[{"type":"spot","range":9,"extras":{"b":0,"d":0}}]}},
		"nodes":[{"children":[2,1,3],"translation":[1e7,0,0],"rotation":[0,1,0,1],"extras":{"b":2,"c":2}},
			{"name":"door","mesh":0,"scale":[2,2,2],"extras":{"c":3}},
			{"mesh":0,"camera":0,"extras":"text","extensions":{"KHR_lights_punctual":{"light":0}}},
			{"children":[4],"extensions":{"KHR_node_visibility":{"visible":false}}},{"mesh":0},{"mesh":0}]`)+"\r\n")
	readertest.Warned(t, s, "2 scenes")
	door, other := s.Objects[0], s.Objects[1]
	equal(t, "objects", []any{len(s.Objects), door.Name, other.Name, door.Mesh == other.Mesh}, []any{2, "door", "node 2", true})
	equal(t, "extras", door.Extras, map[string]any{"a": 1.0, "b": 2.0, "c": 3.0})
	equal(t, "material", door.Materials[0], scene.DefaultMaterial())
	near(t, "vertex", vertex(door, 1), mgl64.Vec3{1e7, 0, -2})
	equal(t, "lights", s.Lights, []scene.Light{{
		ID: "#node/node", Name: "node 2", Extras: map[string]any{"b": 2.0, "c": 2.0, "d": 0.0}, Type: scene.Spot, Position: mgl64.Vec3{1e7},
		Direction: scene.Vec3{X: -1}, Up: scene.Vec3{Y: 1}, Color: scene.Grey(1), Intensity: 1, Range: 9, OuterCone: math.Pi / 4, Indirect: 1,
	}})
	equal(t, "camera", []scene.Vec3{s.Cameras[0].Forward, s.Cameras[0].Up}, []scene.Vec3{{X: -1}, {Y: 1}})
}

func TestIntegersMayBeSpeltAsDecimals(t *testing.T) {
	plain := sample(`"nodes":[{"name":"a\"1.0\\","mesh":0,"translation":[-2.0,0.25,1e10]}]`)
	decimal := strings.NewReplacer(`:0,`, `:0.0,`, `:72`, `:7.2E+1`, `:5126`, `:5126.000`).Replace(plain)
	equal(t, "scene", load(t, decimal), load(t, plain))
	if _, err := decode([]byte(strings.Replace(decimal, `"mesh":0.0`, `"mesh":0.5`, 1)), t.TempDir()); !strings.Contains(fmt.Sprint(err), "0.5") {
		t.Errorf("half an index gives %v", err)
	}
}

func TestPrimitivesAreMerged(t *testing.T) {
	s := load(t, sample(primitives(`{"attributes":{"POSITION":0,"NORMAL":2},"indices":1},{"attributes":{"POSITION":0},"mode":1},
		{"attributes":{"POSITION":0,"COLOR_0":3},"mode":5},{"attributes":{"POSITION":0},"indices":1,"mode":6}`)))
	readertest.Warned(t, s, "lines")
	m := s.Objects[0].Mesh
	equal(t, "triangles", m.Triangles, [][3]uint32{{0, 1, 2}, {3, 4, 5}, {4, 6, 5}, {8, 9, 7}})
	equal(t, "parts", m.PartEnds, []int{1, 3, 4})
	equal(t, "normals", m.Normals, slices.Repeat([]scene.Vec3{{Z: 1}}, 10))
	equal(t, "colours", []scene.RGBA{m.Colors[0], m.Colors[3], m.Colors[9]}, []scene.RGBA{white, {RGB: scene.RGB{R: 1}}, white})
}

func TestSparseAccessor(t *testing.T) {
	s := load(t, sample(primitives(`{"attributes":{"POSITION":0}}`)+`,"accessors":[{"componentType":5126,"count":3,"type":"VEC3",
		"sparse":{"count":2,"indices":{"bufferView":0,"byteOffset":53,"componentType":5121},"values":{"bufferView":0,"byteOffset":24}}}]`))
	equal(t, "positions", s.Objects[0].Mesh.Positions, []scene.Vec3{{}, {Y: 1}, {X: 1, Y: 1}})
}

func TestPosesAndInstances(t *testing.T) {
	s := load(t, sample(`"meshes":[{"weights":[0.5],"primitives":[{"indices":1,"targets":[{"POSITION":0}],
			"attributes":{"POSITION":0,"WEIGHTS_0":3,"JOINTS_0":4}}]}],"skins":[{"joints":[4]}],
		"nodes":[{"mesh":0},{"mesh":0,"weights":[2]},{"mesh":0,"skin":0,"translation":[9,9,9]},
			{"mesh":0,"scale":[2,2,2],"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":0}}}},
			{"translation":[0,0,5]}]`))
	want := []mgl64.Vec3{{1.5, 0, 0}, {3, 0, 0}, {1.5, 0, 5}, {3, 0, 0}, {5, 0, 0}, {3, 2, 0}, {5, 2, 0}}
	equal(t, "objects", len(s.Objects), len(want))
	for i, o := range s.Objects {
		near(t, fmt.Sprint("object ", i), vertex(o, 1), want[i])
	}
}

func TestMaterialExtensions(t *testing.T) {
	material := func(text string) *scene.Material {
		return load(t, sample(primitives(`{"attributes":{"POSITION":0},"material":0}`)+`,"materials":[`+text+`]`)).Objects[0].Materials[0]
	}
	glossy := material(`{"extensions":{"KHR_materials_pbrSpecularGlossiness":{"diffuseFactor":[0.5,0.5,0.5,1],"glossinessFactor":0}}}`)
	equal(t, "specular-glossiness", glossy, scene.DefaultMaterial())
	glass := material(`{"pbrMetallicRoughness":{"metallicFactor":0.5},"extensions":{"KHR_materials_transmission":{"transmissionFactor":0.5}}}`)
	equal(t, "transmission", glass.Transmission, float32(0.25))
	lamp := material(`{"alphaMode":"MASK","emissiveFactor":[1,0.5,0],"extensions":{"KHR_materials_emissive_strength":{"emissiveStrength":8}}}`)
	equal(t, "lamp", []any{lamp.Emission, lamp.AlphaCutoff}, []any{scene.RGB{R: 8, G: 4}, float32(0.5)})
}

func TestTextureFiles(t *testing.T) {
	folder := readertest.Folder(t, map[string]string{
		"a b/100%.png": readertest.PNG(t, 1, 2, 3, 4), "note.png": "a private note", "large.png": "version https://git-lfs.github.com/spec/v1",
	})
	for uri, warning := range map[string]string{
		"a%20b/100%25.png": "", `a b\\100%.png`: "", "gone.png": "missing", "note.png": "not a PNG", "large.png": "LFS", "a b": "folder",
	} {
		s, err := decode([]byte(sample(primitives(`{"attributes":{"POSITION":0},"material":0}`)+`,"images":[{"uri":"`+uri+`"}],
			"textures":[{"source":0}],"materials":[{"pbrMetallicRoughness":{"baseColorTexture":{"index":0}}}]`)), folder)
		readertest.Must(t, err)
		usable := warning == ""
		equal(t, uri, []bool{s.Objects[0].Materials[0].BaseTexture != nil, len(s.Images) == 1, len(s.Files) == 1}, []bool{usable, usable, true})
		if !usable {
			readertest.Warned(t, s, warning)
		}
	}
}

func TestAMissingBufferIsAmongTheFiles(t *testing.T) {
	folder := readertest.Folder(t, map[string]string{"a.gltf": sample(`"buffers":[{"uri":"a.bin","byteLength":72}]`)})
	s, err := Load(filepath.Join(folder, "a.gltf"), scene.Unlimited)
	equal(t, "outcome", []any{err != nil, s.Files}, []any{true, []string{filepath.Join(folder, "a.bin")}})
}

func packed(t testing.TB, name string) string {
	data, err := os.ReadFile("testdata/hill-" + name + ".glb")
	readertest.Must(t, err)
	return string(data)
}

func TestCompressedFiles(t *testing.T) {
	// The mean of a triangle's corners does not depend on their order.
	type summary struct{ position, normal, color mgl64.Vec3 }
	summarize := func(name string) (all []summary) {
		for _, o := range load(t, packed(t, name)).Objects {
			for _, triangle := range o.Mesh.Triangles {
				var s summary
				for _, v := range triangle {
					c, n := o.Mesh.Colors[v], scene.NormalMatrix(&o.Transform).Mul3x1(o.Mesh.Normals[v].Wide())
					s = summary{s.position.Add(vertex(o, int(v))), s.normal.Add(n.Normalize()), s.color.Add(scene.Vec3{X: c.R, Y: c.G, Z: c.B}.Wide())}
				}
				all = append(all, s)
			}
		}
		return all
	}
	want := summarize("plain")
	for _, name := range []string{"quantized", "meshopt-ext", "meshopt-khr", "draco"} {
		got := summarize(name)
		equal(t, name, len(got), len(want))
		for _, w := range want {
			if !slices.ContainsFunc(got, func(g summary) bool {
				return g.position.Sub(w.position).Len() < 0.05 && g.normal.Sub(w.normal).Len() < 0.05 && g.color.Sub(w.color).Len() < 0.03
			}) {
				t.Fatalf("%s lacks %v", name, w)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	var deep []string
	for i := range 1001 {
		deep = append(deep, fmt.Sprintf(`{"children":[%d]}`, i+1))
	}
	const positions = `"accessors":[{"bufferView":0,"componentType":5126,"type":"VEC3","count":`
	for _, c := range [][2]string{
		{"", "empty"},
		{"Kaydara FBX Binary", "not a glTF"},
		{packed(t, "plain")[:999], "truncated"},
		{sample("")[:99], "truncated"},
		{sample(`"asset":{"version":"1.0"},"nodes":{}`), "glTF 2.0"},
		{sample(`"nodes":[{"mesh":"a"}]`), "nodes.mesh"},
		{sample(`"extensionsRequired":["ACME_fog"]`), "ACME_fog"},
		{sample(primitives(`{"extensions":{"KHR_draco_mesh_compression":{"bufferView":0}}}`)), "mesh 0: buffer view 0: its Draco data is damaged"},
		{strings.Replace(packed(t, "draco"), `"VEC3"`, `"VEC2"`, 3), "that fits accessor"},
		{sample(`"buffers":[{"uri":"secret.key"}]`), ".bin"},
		{sample(`"nodes":[{"mesh":-1}]`), "mesh -1"},
		{sample(`"nodes":[{"children":[1]},{"children":[0]}]`), "cycle"},
		{sample(`"nodes":[{"children":[1,1]},{}]`), "more than one parent"},
		{sample(`"nodes":[` + strings.Join(deep, ",") + `,{}]`), "deeper"},
		{sample(`"nodes":[{"mesh":0,"scale":[1e300,1,1]}]`), "node 0"},
		{sample(primitives(`{"attributes":{"POSITION":5},"mode":5}`)), "accessor 5: vertex 3 is not finite"},
		{sample(positions + `99}]`), "accessor 0: its 99 elements"},
		{sample(positions + `2},{"bufferView":0,"byteOffset":52,"componentType":5121,"count":3,"type":"SCALAR"}]`), "names vertex 2"},
		{sample(positions + `3},{"componentType":5125,"count":4000000000,"type":"SCALAR"}]`), "limit of 50000000 triangles"},
		{sample(positions + `3},{"componentType":5125,"count":3,"type":"SCALAR"},{"componentType":5126,"count":4000000000,"type":"VEC3"}],
			"nodes":[{"mesh":0,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"SCALE":2}}}}]`), "objects"},
	} {
		if _, err := decode([]byte(c[0]), t.TempDir()); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("got %v, want %q", err, c[1])
		}
	}
}

func FuzzLoad(f *testing.F) {
	town, err := Encode(town(f), nil)
	readertest.Must(f, err)
	f.Add(town)
	f.Add([]byte(sample(`"nodes":[{"name":"\"","mesh":0.0}]`)))
	f.Add([]byte(packed(f, "meshopt-khr")))
	f.Add([]byte(packed(f, "draco")))
	f.Add([]byte(sample(`"skins":[{"joints":[1]}],"nodes":[{"mesh":0,"skin":0,"weights":[1],"children":[1]},{"scale":[1,2,3]}],` +
		primitives(`{"attributes":{"POSITION":0,"WEIGHTS_0":3,"JOINTS_0":4},"mode":5,"targets":[{"POSITION":0}]}`))))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		l := loader{out: source.NewCollector(scene.Unlimited)}
		_ = l.parse(data)
		namesFile := func(uri string) bool { return uri != "" && !isData(uri) }
		if slices.ContainsFunc(l.doc.Buffers, func(b buffer) bool { return namesFile(b.URI) }) ||
			slices.ContainsFunc(l.doc.Images, func(i image) bool { return namesFile(i.URI) }) {
			return // a fuzzer must not read files that are not its own
		}
		if s, err := decode(data, folder); err == nil {
			readertest.Check(t, s)
		}
	})
}

func TestEmptyNodesWithExtrasArePoints(t *testing.T) {
	s := load(t, sample(`"nodes":[{"children":[1,2],"translation":[1,0,0],"extras":{"kiln_probe":1}},
		{"name":"Spot","translation":[0,2,0]},{"mesh":0},{"name":"Bare"},
		{"extras":{"a":1},"extensions":{"KHR_node_visibility":{"visible":false}}}]`))
	equal(t, "points", s.Points, []scene.Object{{
		ID: "#node/Spot", Name: "Spot", Transform: mgl64.Translate3D(1, 2, 0), Extras: map[string]any{"kiln_probe": 1.0},
	}})
}

func decode(data []byte, folder string) (*scene.Scene, error) {
	path := filepath.Join(folder, "scene.glb")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		return nil, err
	}
	return Load(path, scene.Unlimited)
}

func TestExtensionsThatAreNotReadAreNamed(t *testing.T) {
	s := load(t, sample(`"extensionsUsed":["KHR_materials_sheen","KHR_lights_punctual","EXT_lights_image_based"]`))
	equal(t, "warnings", len(s.Warnings), 1)
	readertest.Warned(t, s, "EXT_lights_image_based")
}

func TestTranslucencyAndVolumeAreReadAndWritten(t *testing.T) {
	s := load(t, sample(primitives(`{"attributes":{"POSITION":0},"indices":1,"material":0}`)+`,"materials":[{
		"pbrMetallicRoughness":{"metallicFactor":0.5},"extensions":{
		"KHR_materials_diffuse_transmission":{"diffuseTransmissionFactor":0.5,"diffuseTransmissionColorFactor":[1,0.5,0]},
		"KHR_materials_volume":{"thicknessFactor":3,"attenuationDistance":2,"attenuationColor":[0.25,0.5,1]}}}]`))
	again, err := Encode(s, nil)
	readertest.Must(t, err)
	for _, s := range []*scene.Scene{s, load(t, string(again))} {
		m := s.Objects[0].Materials[0]
		equal(t, "translucency", []any{m.Translucency, m.TranslucentColor}, []any{float32(0.25), scene.RGB{R: 1, G: 0.5}})
		near(t, "absorption", scene.Vec3{X: m.Absorption.R, Y: m.Absorption.G, Z: m.Absorption.B}.Wide(), mgl64.Vec3{math.Ln2, math.Ln2 / 2, 0})
	}
}
