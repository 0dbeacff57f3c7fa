package bake_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

func (w *world) plant(name string, mesh *scene.Mesh) *thing {
	t := w.add(name, mesh)
	t.Receive = scene.ReceiveVertices
	return t
}

// verticesHold holds the light at each vertex of an object to a function of its place and its normal.
func (b *baked) verticesHold(t *testing.T, name string, want func(at, normal vec) float64, tolerance float64) {
	t.Helper()
	r := b.renderer(name)
	if r.Page >= 0 || len(r.VertexLight) != len(r.Mesh.Positions) {
		t.Fatalf("%s is on page %d, with the light of %d vertices", name, r.Page, len(r.VertexLight))
	}
	for v, light := range r.VertexLight {
		at := r.Mesh.Positions[v].Transformed(&r.Transform)
		near(t, fmt.Sprint(name, " at ", at), float64(light.G), want(at, r.Mesh.Normals[v].Wide()), tolerance)
	}
}

func (b *baked) renderer(name string) scene.Renderer {
	for _, done := range b.chunks {
		chunk := done.Chunk
		if i := slices.IndexFunc(chunk.Renderers, func(r scene.Renderer) bool { return r.Name == name }); i >= 0 {
			return chunk.Renderers[i]
		}
	}
	return scene.Renderer{}
}

func TestVerticesHoldALampsLight(t *testing.T) {
	w, lamp := newWorld(), vec{0.3, 2, -0.2}
	w.Lightmap.TexelsPerMeter = 16
	w.shine(scene.Point, lamp, down, 10)
	grid := patch(4, 4, func(u, v float64) (vec, vec) { return vec{4*v - 2, 0, 4*u - 2}, vec{0, 1, 0} })
	w.plant("mat", grid)
	w.plant("its copy", grid)
	b := w.bake(t)
	for _, name := range []string{"mat", "its copy"} {
		b.verticesHold(t, name, func(at, _ vec) float64 { return 10 * fromBulb(at, lamp) }, 0.01)
	}
}

func TestALeafHasTheMeanOfTheSidesThatAreSeen(t *testing.T) {
	const sun, albedo = 1.0, 0.5
	for name, c := range map[string]struct {
		height                  float64
		doubleSided, upsideDown bool
		translucency, want      float64
	}{
		"one-sided":               {height: 40, want: sun},
		"two-sided":               {height: 40, doubleSided: true, want: (sun + albedo*sun) / 2},
		"upside down":             {height: 40, doubleSided: true, upsideDown: true, want: (sun + albedo*sun) / 2},
		"translucent":             {height: 40, doubleSided: true, translucency: 0.5, want: (sun + albedo*sun) / 2},
		"on the ground":           {height: 0.01, doubleSided: true, want: sun},
		"face down on the ground": {height: 0.01, doubleSided: true, upsideDown: true, want: sun},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			w.sun(down)
			w.Chunks.Size, w.Trace.Bounces = 1e4, 1
			w.prop("ground", floor(-2000, -2000, 2000, 2000, 0)).material().BaseColor.RGB = scene.Grey(albedo)
			mesh := floor(0, 0, 1, 1, c.height)
			if c.upsideDown {
				mesh = flipped(mesh)
			}
			m := w.plant("leaf", mesh).material()
			m.DoubleSided, m.Translucency, m.TranslucentColor = c.doubleSided, float32(c.translucency), scene.Grey(1)
			w.bake(t).verticesHold(t, "leaf", func(_, _ vec) float64 { return c.want }, 0.02)
		})
	}
}

func TestALeafIsLitThroughATranslucentOne(t *testing.T) {
	w := newWorld()
	w.sun(down)
	w.Trace.Samples, w.Trace.Bounces = 1024, 1
	m := w.plant("canopy", floor(-3, -3, 3, 3, 1)).material()
	m.DoubleSided, m.Translucency, m.TranslucentColor = true, 0.8, scene.Grey(0.75)
	w.plant("leaf", floor(-1, -1, 1, 1, 0))
	w.bake(t).verticesHold(t, "leaf", func(at, _ vec) float64 { return 0.6 * fromAbove(at, -3, -3, 3, 3, 1) }, 0.01)
}

// Over black ground, an upright face has half of an even sky. Under the ground it would have none, or the lower half.
func TestBuriedVerticesHaveTheLightWhereTheyComeOut(t *testing.T) {
	for name, ground := range map[string]*scene.Mesh{
		"a sheet": floor(-200, -200, 200, 200, 0), "a slab": box(vec{-200, -2, -200}, vec{200, 0, 200}),
	} {
		for _, depth := range []float64{0, 0.05, 0.8} {
			t.Run(fmt.Sprint(name, " ", depth), func(t *testing.T) {
				w := newWorld()
				w.sky.Color, w.Trace.Samples, w.Chunks.Size = scene.Grey(1), 256, 1e3
				w.sun(vec{0, -1, -1}.Normalize())
				w.prop("ground", ground).material().BaseColor.RGB = scene.RGB{}
				w.plant("blade", quad(vec{0, -depth, 0}, vec{0.3, 0, 0}, vec{0, 1, 0})).material().DoubleSided = true
				w.bake(t).verticesHold(t, "blade", func(_, _ vec) float64 { return 0.5 + math.Sqrt(0.5)/2 }, 0.02)
			})
		}
	}
}

func TestTheInsideOfADoubleSidedRockDoesNotCount(t *testing.T) {
	w := newWorld()
	w.sky.Color, w.Trace.Samples, w.Chunks.Size = scene.Grey(1), 256, 1e3
	w.prop("ground", floor(-200, -200, 200, 200, 0)).material().BaseColor.RGB = scene.RGB{}
	rock := w.plant("rock", box(vec{0, -0.2, 0}, vec{1, 0.5, 1}))
	rock.material().DoubleSided, rock.Transform = true, mgl64.Translate3D(3, 0, 1)
	r := w.bake(t).renderer("rock")
	for v, light := range r.VertexLight {
		if up := float64(r.Mesh.Normals[v].Y); up >= 0 {
			near(t, fmt.Sprint(r.Mesh.Positions[v], " facing ", r.Mesh.Normals[v]), float64(light.G), (1+up)/2, 0.02)
		}
	}
}
