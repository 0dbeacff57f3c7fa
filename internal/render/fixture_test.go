package render

import (
	"image"
	"image/color"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// square is a floor from (0, 0) to (1, 1) on X and Z, with the same coordinates on texture and page.
func square() *scene.Mesh {
	uv := []scene.Vec2{{X: 0, Y: 0}, {X: 0, Y: 1}, {X: 1, Y: 1}, {X: 1, Y: 0}}
	m := &scene.Mesh{UV0: uv, Lightmap: uv, Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}}, PartEnds: []int{2}}
	for _, p := range uv {
		m.Positions, m.Normals = append(m.Positions, scene.Vec3{X: p.X, Z: p.Y}), append(m.Normals, scene.Vec3{Y: 1})
	}
	return m
}

func matte(c scene.RGB) *scene.Material { return &scene.Material{BaseColor: scene.RGBA{RGB: c, A: 1}} }

// floor is a square of 8 m at some height, on all of page 0.
func floor(name string, y float64, material *scene.Material) scene.Renderer {
	return scene.Renderer{
		Object: scene.Object{
			Name: name, File: "test.glb", Mesh: square(), Materials: []*scene.Material{material},
			Transform: mgl64.Translate3D(0, y, 0).Mul4(mgl64.Scale3D(8, 1, 8)),
		},
		ScaleOffset: [4]float32{1, 1, 0, 0},
	}
}

// flipped turns a floor to face down, in the same place.
func flipped(r scene.Renderer) scene.Renderer {
	r.Mesh.Triangles = [][3]uint32{{0, 3, 1}, {1, 3, 2}}
	return r
}

// backed gives a floor a back as the bake does, which reads the page's last texel while its front reads the first.
func backed(r scene.Renderer) scene.Renderer {
	m := r.Mesh
	m.UV0, m.Lightmap = nil, make([]scene.Vec2, 4)
	for _, p := range m.Positions {
		m.Positions, m.Normals = append(m.Positions, p.Sub(scene.Vec3{Y: 2e-4})), append(m.Normals, scene.Vec3{Y: -1})
		m.Lightmap = append(m.Lightmap, scene.Vec2{X: 1, Y: 1})
	}
	m.Triangles, m.PartEnds = append(m.Triangles, [3]uint32{4, 6, 5}, [3]uint32{4, 7, 6}), []int{4}
	return r
}

func pageOf(light func(x, y int) float32) *scene.Page {
	page := scene.NewPage(8, 8)
	for i := range page.Pix {
		page.Pix[i], page.Coverage[i] = scene.Grey(light(i%8, i/8)), scene.Mapped
	}
	return page
}

func evenly(light float32) *scene.Page { return pageOf(func(int, int) float32 { return light }) }

// leftHalf is a white texture whose right half is cut out.
var leftHalf = &scene.Bitmap{Width: 2, Height: 1, Pix: []uint8{255, 255, 255, 255, 255, 255, 255, 0}}

func modelOf(page *scene.Page, renderers ...scene.Renderer) *Model {
	chunk := &scene.Chunk{ID: "0_0", Renderers: renderers, Pages: []*scene.Page{page}}
	return newModel(chunk, func(scene.Hash) *scene.Bitmap { return leftHalf }, nil)
}

func listOf(models ...*Model) (list drawList) {
	for _, m := range models {
		list.Items = append(list.Items, drawItem{Model: m})
	}
	return list
}

// fromAbove sees just the floor at height 0, at 4 pixels a metre.
func fromAbove(mode Mode) View {
	return View{
		Film: Film{Width: 32, Height: 32, Plain: true}, Mode: mode,
		Camera: Camera{Eye: mgl64.Vec3{4, 40, 4}, Target: mgl64.Vec3{4, 0, 4}, FieldOfView: 2 * math.Atan(0.1)},
	}
}

func passOf(t testing.TB, v View) *pass {
	t.Helper()
	pass, err := newPass(v, scene.EmptyBox())
	if err != nil {
		t.Fatal(err)
	}
	return pass
}

func drawn(t testing.TB, pass *pass, list drawList) *image.RGBA {
	t.Helper()
	picture, err := pass.draw(t.Context(), list)
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// wantLinear holds a pixel to a linear colour, by the sRGB standard's own formula.
func wantLinear(t *testing.T, what string, got color.RGBA, want scene.RGB) {
	t.Helper()
	for i, pair := range [][2]float64{{float64(got.R), float64(want.R)}, {float64(got.G), float64(want.G)}, {float64(got.B), float64(want.B)}} {
		code := 255 * 12.92 * pair[1]
		if pair[1] > 0.0031308 {
			code = 255 * (1.055*math.Pow(pair[1], 1/2.4) - 0.055)
		}
		if math.Abs(pair[0]-code) > 1 || got.A != 255 {
			t.Fatalf("%s: got %v, and channel %d should be %.1f", what, got, i, code)
		}
	}
}
