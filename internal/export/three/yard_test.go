package three

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/gltf"
	"kiln/internal/base/atomicfile"
	"kiln/internal/base/testtool"
	"kiln/scene"
)

func box(name string, centre, size mgl64.Vec3, material *scene.Material) scene.Object {
	mesh := &scene.Mesh{PartEnds: []int{12}}
	for face := range 6 {
		axis, sign := face/2, float32(1-face%2*2)
		for _, corner := range []scene.Vec2{{X: -1, Y: -1}, {X: 1, Y: -1}, {X: 1, Y: 1}, {X: -1, Y: 1}} {
			var p, n [3]float32
			p[axis], p[(axis+1)%3], p[(axis+2)%3], n[axis] = sign, sign*corner.X, corner.Y, sign
			mesh.Positions = append(mesh.Positions, scene.Vec3{X: p[0] * float32(size[0]), Y: p[1] * float32(size[1]), Z: p[2] * float32(size[2])}.Scale(0.5))
			mesh.Normals = append(mesh.Normals, scene.Vec3{X: n[0], Y: n[1], Z: n[2]})
			mesh.UV0 = append(mesh.UV0, scene.Vec2{X: corner.X/2 + 0.5, Y: corner.Y/2 + 0.5})
		}
		i := uint32(4 * face)
		mesh.Triangles = append(mesh.Triangles, [3]uint32{i, i + 1, i + 2}, [3]uint32{i, i + 2, i + 3})
	}
	return scene.Object{Name: name, Mesh: mesh, Materials: []*scene.Material{material}, Transform: mgl64.Translate3D(centre[0], centre[1], centre[2])}
}

// bakeYard bakes testdata/yard.toml over two chunks of ground and a prefab, which all share one image.
func bakeYard(t *testing.T) string {
	images := map[scene.Hash][]byte{}
	texture := func(c color.Color) *scene.Texture {
		picture, file := image.NewRGBA(image.Rect(0, 0, 1, 1)), new(bytes.Buffer)
		picture.Set(0, 0, c)
		check(png.Encode(file, picture))
		images[scene.HashOf(file.Bytes())] = file.Bytes()
		return &scene.Texture{Image: scene.HashOf(file.Bytes()), Scale: scene.Vec2{X: 1, Y: 1}}
	}
	grain := texture(color.RGBA{200, 190, 170, 255})
	paint := func(r, g, b float32) *scene.Material {
		return &scene.Material{BaseColor: scene.RGBA{RGB: scene.RGB{R: r, G: g, B: b}, A: 1}, BaseTexture: grain, Roughness: 1}
	}
	stone, tilted := paint(1, 1, 1), paint(1, 1, 1)
	tilted.NormalMap, tilted.NormalScale = texture(color.RGBA{204, 128, 230, 255}), 1 // 37° towards +U
	type v = mgl64.Vec3
	bulb := scene.Light{Name: "Bulb", Type: scene.Point, Color: scene.Grey(1), Intensity: 4, Indirect: 1, Position: v{0.3, 1.5, 0.3}, Range: 4}
	far := bulb
	far.Position, far.Intensity, far.Range = v{10, 10, 0}, 2000, 0
	bulb.Extras = map[string]any{"kiln_mode": "mixed"}
	lights := map[string][]scene.Light{"prefabs/hut.glb": {bulb}, "prefabs/slab.glb": {far}}
	forward := scene.Vec3{X: -0.1, Y: -0.7, Z: -1}.Unit()
	cameras := map[string][]scene.Camera{"yard.glb": {
		{Name: "<b>Above</b>", Position: mgl64.Vec3{9, 6.5, 13}, Forward: forward, Up: forward.Cross(scene.Vec3{Y: 1}).Cross(forward).Unit(), FieldOfView: 0.7},
	}}
	dir := t.TempDir()
	for name, objects := range map[string][]scene.Object{
		"yard.glb": {
			box("West", v{4, -0.1, 4}, v{8, 0.2, 8}, stone), box("East", v{12, -0.1, 4}, v{8, 0.2, 8}, stone),
			box("Wall", v{4, 1.5, 0.5}, v{7, 3, 0.5}, paint(0.8, 0.1, 0.1)), box("Crate", v{7, 0.8, 6}, v{1.5, 1.5, 1.5}, paint(0.7, 0.7, 0.7)),
			box("Post_LOD0", v{2, 1, 6}, v{0.5, 2, 0.5}, stone), box("Post_LOD1", v{2, 1, 6}, v{2, 2, 2}, paint(0, 0.8, 0)),
		},
		"prefabs/hut.glb": {
			box("Floor", v{0, 0.1, 0}, v{2.5, 0.2, 2.5}, stone), box("Side", v{-1.1, 1.2, 0}, v{0.3, 2, 2.5}, paint(0.1, 0.2, 0.8)),
			box("Back", v{0.15, 1.2, -1.1}, v{2.2, 2, 0.3}, stone),
		},
		"prefabs/slab.glb": {box("Slab", v{}, v{2, 0.1, 2}, tilted)},
	} {
		s := &scene.Scene{Objects: objects, Lights: lights[name], Cameras: cameras[name], Images: images}
		check(atomicfile.Write(filepath.Join(dir, name), must(gltf.Encode(s, nil))))
	}
	check(atomicfile.Write(filepath.Join(dir, "kiln.toml"), must(os.ReadFile("testdata/yard.toml"))))
	testtool.Run(t, testtool.Kiln(t), "bake", dir)
	return dir
}

// bakeSheet bakes a double-sided square of albedo 0.5, with a red sun above it and a blue one below.
func bakeSheet(t *testing.T) string {
	dir := t.TempDir()
	sheet := box("Sheet", mgl64.Vec3{8, 0, 3}, mgl64.Vec3{4, 0, 4}, new(*scene.DefaultMaterial()))
	sheet.Materials[0].DoubleSided = true
	sheet.Mesh.Triangles, sheet.Mesh.PartEnds = sheet.Mesh.Triangles[4:6], []int{2}
	const settings = `trace = {samples = 4, bounces = 0}
probes = {spacing = 0}
sky = {intensity = 0}
light = [{type = "directional", direction = [0, -1, 0], color = [1, 0, 0], intensity = 3.14159},
  {type = "directional", direction = [0, 1, 0], color = [0, 0, 1], intensity = 3.14159}]
`
	glb := must(gltf.Encode(&scene.Scene{Objects: []scene.Object{sheet}}, nil))
	check(os.WriteFile(filepath.Join(dir, "sheet.glb"), glb, 0o666))
	check(os.WriteFile(filepath.Join(dir, "kiln.toml"), []byte(settings), 0o666))
	testtool.Run(t, testtool.Kiln(t), "bake", dir)
	return dir
}

// bakeSlope bakes a level slab whose normal map leans towards a red sun, and away from a blue one.
func bakeSlope(t *testing.T) string {
	dir, file := t.TempDir(), new(bytes.Buffer)
	check(png.Encode(file, image.NewPaletted(image.Rect(0, 0, 1, 1), color.Palette{color.RGBA{204, 128, 230, 255}})))
	leaning, hash := scene.DefaultMaterial(), scene.HashOf(file.Bytes())
	leaning.NormalMap, leaning.NormalScale = &scene.Texture{Image: hash, Scale: scene.Vec2{X: 1, Y: 1}}, 1
	slab := box("Slab", mgl64.Vec3{8, -0.1, 3}, mgl64.Vec3{4, 0.2, 4}, leaning) // U runs along +Z on its top
	const settings = `trace = {samples = 4, bounces = 0}
maps = {sh = true}
probes = {spacing = 0}
sky = {intensity = 0}
light = [{type = "directional", direction = [0, -0.8, -0.6], color = [1, 0, 0], intensity = 3.14159},
  {type = "directional", direction = [0, -0.8, 0.6], color = [0, 0, 1], intensity = 3.14159}]
`
	s := &scene.Scene{Objects: []scene.Object{slab}, Images: map[scene.Hash][]byte{hash: file.Bytes()}}
	check(os.WriteFile(filepath.Join(dir, "slope.glb"), must(gltf.Encode(s, nil)), 0o666))
	check(os.WriteFile(filepath.Join(dir, "kiln.toml"), []byte(settings), 0o666))
	testtool.Run(t, testtool.Kiln(t), "bake", dir)
	return dir
}

// bakeSlab bakes one slab under a sky of gain × (1, 2, 3).
func bakeSlab(t *testing.T, gain float64) string {
	dir := t.TempDir()
	s := &scene.Scene{
		Objects: []scene.Object{box("Slab", mgl64.Vec3{8, -0.1, 3}, mgl64.Vec3{4, 0.2, 4}, scene.DefaultMaterial())},
		Cameras: []scene.Camera{{
			Name: "Low", Position: mgl64.Vec3{8, 1, 7}, FieldOfView: 1,
			Forward: scene.Vec3{Z: -1}, Up: scene.Vec3{Y: 1},
		}},
	}
	settings := fmt.Sprintf("trace = {samples = 4, bounces = 0}\nreflections = {size = 8}\n"+
		"reflection = [{position = [8, 1, 3], box = [[4, 0, -1], [12, 4, 7]]}]\n"+
		"sky = {color = [1, 2, 3], intensity = %g}\n", gain)
	check(os.WriteFile(filepath.Join(dir, "slab.glb"), must(gltf.Encode(s, nil)), 0o666))
	check(os.WriteFile(filepath.Join(dir, "kiln.toml"), []byte(settings), 0o666))
	testtool.Run(t, testtool.Kiln(t), "bake", dir)
	return dir
}

// bakeGarden bakes a lawn and two copies of a hedge that is lit at its vertices, by day and by night. The sun is mixed,
// and the night has a moon from elsewhere. The hedge glows only by day.
func bakeGarden(t *testing.T) string {
	type v = mgl64.Vec3
	dir, forward := t.TempDir(), scene.Vec3{Y: -0.7, Z: -1}.Unit()
	hedge := box("Hedge", v{6.5, 0.6, 3}, v{1.5, 1, 1}, scene.DefaultMaterial())
	hedge.Mesh.PartEnds = []int{4, 12}
	hedge.Materials = append(hedge.Materials, &scene.Material{BaseColor: scene.RGBA{RGB: scene.RGB{R: 0.2, G: 0.7, B: 0.2}, A: 1}, Emission: scene.RGB{R: 0.3}, Roughness: 1})
	twin := hedge
	twin.Transform = mgl64.Translate3D(9.5, 0.6, 3)
	s := &scene.Scene{
		Objects: []scene.Object{box("Lawn", v{8, -0.1, 3}, v{8, 0.2, 6}, scene.DefaultMaterial()), hedge, twin},
		Cameras: []scene.Camera{{Name: "Gate", Position: v{8, 3.5, 8}, Forward: forward, Up: scene.Vec3{X: 1}.Cross(forward), FieldOfView: 0.7}},
	}
	const settings = `trace = {samples = 8, bounces = 0}
probes = {spacing = 4}
reflections = {size = 8}
object = [{name = "Hedge", receive = "vertices"}]
[[scenario]]
name = "day"
sky = {color = [0.2, 0.3, 0.5]}
light = [{type = "directional", mode = "mixed", direction = [0.7, -0.6, -0.3], intensity = 2}]
[[scenario]]
name = "<i>night</i>"
sky = {color = [0.01, 0.02, 0.06]}
object = [{name = "Hedge", emit = false}]
light = [{type = "point", position = [7.5, 1.5, 4.5], color = [1, 0.5, 0.1], intensity = 4},
  {type = "directional", mode = "mixed", direction = [-0.7, -0.6, 0.3], color = [0.3, 0.5, 1], intensity = 0.6}]
`
	check(os.WriteFile(filepath.Join(dir, "garden.glb"), must(gltf.Encode(s, nil)), 0o666))
	check(os.WriteFile(filepath.Join(dir, "kiln.toml"), []byte(settings), 0o666))
	testtool.Run(t, testtool.Kiln(t), "bake", dir)
	return dir
}
