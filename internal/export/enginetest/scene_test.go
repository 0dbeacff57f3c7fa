package enginetest

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/gltf"
	"kiln/internal/base/atomicfile"
	"kiln/internal/base/testtool"
	"kiln/internal/render"
	"kiln/scene"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// The court lies across eight chunks, which with its two huts is more lightmaps than Godot draws at once.
// Light near its lamp is far over 1.
const court = `
chunks = {size = 4}
lightmap = {texels_per_meter = 4, page_size = 64}
trace = {samples = 16, bounces = 1}
probes = {spacing = 2}
sky = {color = [0.1, 0.13, 0.2]}
object = [{name = "Cart", receive = "probes"}, {name = "Hedge", receive = "vertices"}]
place = [
  {prefab = "hut", name = "Turned", position = [12.5, 0, 3], rotation = 30},
  {prefab = "hut", name = "Mirrored", position = [11.5, 0, 6], scale = [-0.6, 0.6, 0.6]},
]
[[light]]
type = "point"
position = [6, 0.8, 1.3]
color = [1, 0.6, 0.2]
intensity = 3
[[light]]
type = "directional"
direction = [0.7, -0.6, -0.3]
intensity = 2
`

type v = mgl64.Vec3

// ball is where something that moves stands, between probes.
var ball = v{7.3, 0.9, 2.6}

func box(name string, centre, size v, material *scene.Material) scene.Object {
	mesh := &scene.Mesh{PartEnds: []int{12}}
	for face := range uint32(6) {
		var normal, across, up v
		normal[face/2] = 1 - float64(face%2*2)
		across[(face/2+1)%3], up[(face/2+2)%3] = normal[face/2], 1
		for _, uv := range []scene.Vec2{{Y: 1}, {X: 1, Y: 1}, {X: 1}, {}} {
			p := normal.Mul(0.5).Add(across.Mul(float64(uv.X) - 0.5)).Add(up.Mul(0.5 - float64(uv.Y)))
			mesh.Positions = append(mesh.Positions, scene.Narrow(mgl64.Diag3(size).Mul3x1(p)))
			mesh.Normals, mesh.UV0 = append(mesh.Normals, scene.Narrow(normal)), append(mesh.UV0, uv)
		}
		i := 4 * face
		mesh.Triangles = append(mesh.Triangles, [3]uint32{i, i + 1, i + 2}, [3]uint32{i, i + 2, i + 3})
	}
	return scene.Object{Name: name, Mesh: mesh, Materials: []*scene.Material{material}, Transform: mgl64.Translate3D(centre.Elem())}
}

func camera(name string, from, to v) scene.Camera {
	forward := scene.Narrow(to.Sub(from)).Unit()
	return scene.Camera{Name: name, Position: from, Forward: forward, Up: forward.Cross(scene.Vec3{Y: 1}).Cross(forward).Unit(), FieldOfView: 0.5}
}

func encoded(picture image.Image) []byte {
	var file bytes.Buffer
	check(png.Encode(&file, picture))
	return file.Bytes()
}

// bakeCourt returns the project's folder. More settings go after the sun's.
func bakeCourt(t *testing.T, more string) string {
	images := map[scene.Hash][]byte{}
	texture := func(c color.Color) *scene.Texture {
		file := encoded(image.NewPaletted(image.Rect(0, 0, 4, 4), color.Palette{c}))
		images[scene.HashOf(file)] = file
		return &scene.Texture{Image: scene.HashOf(file), Scale: scene.Vec2{X: 1, Y: 1}}
	}
	paint := func(r, g, b float32) *scene.Material {
		return &scene.Material{BaseColor: scene.RGBA{RGB: scene.RGB{R: r, G: g, B: b}, A: 1}, Roughness: 1}
	}
	stone := paint(1, 1, 1)
	stone.BaseTexture = texture(color.RGBA{200, 190, 170, 255})
	crate := box("Crate", v{5, 0.5, 5}, v{1, 1, 1}, paint(0.2, 0.6, 0.3))
	twin := crate // with the same mesh and name
	twin.Transform = mgl64.Translate3D(3.5, 0.5, 3).Mul4(mgl64.HomogRotate3DY(0.5))
	wall := paint(0.8, 0.3, 0.2)
	wall.NormalMap, wall.NormalScale = texture(color.RGBA{190, 172, 230, 255}), 1
	cameras := []scene.Camera{camera("Above", v{8, 8, 11.5}, v{8, 0, 3.8}), camera("Ball", v{6.5, 2, 5.5}, ball), camera("Bumps", v{5.5, 1.5, 4}, v{5, 1.2, 0})}
	dir := t.TempDir()
	for name, s := range map[string]*scene.Scene{
		"court.glb": {Cameras: cameras, Objects: []scene.Object{
			box("West", v{4, -0.1, 4}, v{8, 0.2, 8}, stone), box(`East: "the/yard"`, v{12, -0.1, 4}, v{8, 0.2, 8}, stone),
			box("Wall", v{4, 1.5, 0.5}, v{8, 3, 0.5}, wall), box("Fence", v{12, 1.5, 0.5}, v{8, 3, 0.5}, paint(0.1, 0.1, 0.1)),
			crate, twin, box("Cart", v{9, 1, 4}, v{1, 1, 1}, paint(0.7, 0.7, 0.7)),
			box("Hedge", v{3.2, 0.7, 5.2}, v{1.4, 1.2, 1}, stone), box("Hedge", v{10, 0.7, 2}, v{1.5, 1.2, 1}, stone),
			box("Post_LOD0", v{7, 1, 6}, v{0.4, 2, 0.4}, stone), box("Post_LOD1", v{7, 1, 6}, v{1.5, 2, 1.5}, paint(0, 0.8, 0)),
		}},
		"prefabs/hut.glb": {Objects: []scene.Object{
			box("Floor", v{0, 0.1, 0}, v{2.5, 0.2, 2.5}, stone), box("Side", v{-1.1, 1.2, 0}, v{0.3, 2, 2.5}, paint(0.1, 0.2, 0.8)),
		}},
	} {
		s.Images = images
		check(atomicfile.Write(filepath.Join(dir, name), must(gltf.Encode(s, nil))))
	}
	check(atomicfile.Write(filepath.Join(dir, "kiln.toml"), []byte(court+more)))
	testtool.Run(t, testtool.Kiln(t), "bake", dir)
	return dir
}

// rendered returns kiln render's picture with no exposure, no tone curve and one sample to a pixel.
func rendered(t *testing.T, dir, from string, flags ...string) image.Image {
	viewer := render.NewViewer(filepath.Join(dir, "baked"), 0)
	for _, c := range viewer.Cameras() {
		if c.Name == from {
			view := render.View{Film: render.Film{Width: 32, Height: 18, Supersample: 1}, Camera: c}
			if slices.Contains(flags, "--object") { // the chunks that are read for its probes count in the exposure
				view.Game.Object.Position, view.Game.Object.Finish = ball, render.Finishes()[0]
			}
			must(viewer.Draw(t.Context(), view))
		}
	}
	file := filepath.Join(t.TempDir(), "render.png")
	testtool.Run(t, testtool.Kiln(t), append([]string{"render", dir, "--camera", from, "--size", "320x180", "--plain",
		"--supersample", "1", fmt.Sprint("--exposure=", -viewer.Stops()), "-o", file}, flags...)...)
	return decoded(must(os.ReadFile(file)))
}

func decoded(file []byte) image.Image { return must(png.Decode(bytes.NewReader(file))) }
