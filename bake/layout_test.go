package bake_test

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/scene"
)

// These are about layouts that follow the geometry and the lights.

// tower returns the sides of a regular prism round the y axis, facing outward, from below the ground up to 2 m.
func tower(sides int, radius float64) *scene.Mesh {
	var faces []*scene.Mesh
	for i := range sides {
		a, b := onTower(sides, radius, float64(i)), onTower(sides, radius, float64(i+1))
		faces = append(faces, quad(a.Add(vec{0, -0.1, 0}), vec{0, 2.1, 0}, b.Sub(a)))
	}
	return merged(faces...)
}

// onTower returns a point at the foot of a tower's wall, some number of sides round.
func onTower(sides int, radius, round float64) vec {
	corner := func(i float64) vec {
		sin, cos := math.Sincos(2*math.Pi*math.Mod(i, float64(sides))/float64(sides) + 0.3)
		return vec{cos, 0, sin}.Mul(radius)
	}
	whole := math.Floor(round)
	return corner(whole).Mul(1 - round + whole).Add(corner(whole + 1).Mul(round - whole))
}

func TestAWallOfAnyThicknessPartsTheFloor(t *testing.T) {
	for _, sides := range []int{3, 4, 7, 32} {
		for _, thickness := range []float64{0, 0.03, 0.3} {
			for _, density := range []float64{max(1, float64(sides)/16), 4} { // a side is a texel long or more
				t.Run(fmt.Sprint(sides, " sides, ", thickness, " m, density ", density), func(t *testing.T) {
					w := newWorld()
					w.Lightmap.TexelsPerMeter, w.Trace.Samples = density, 8
					w.add("ground", floor(-5, -5, 5, 5, 0))
					w.prop("wall", merged(flipped(tower(sides, 2.5)), tower(sides, 2.5+thickness)))
					w.prop("roof", flipped(floor(-3, -3, 3, 3, 1.99)))
					w.shine(scene.Point, vec{0, 1.5, 0}, down, 10)
					b := w.bake(t)
					var inside, outside []float64
					for i := range 97 {
						round := float64(i*sides) / 97
						p := onTower(sides, 2.49, round)
						inside = append(inside, b.light("ground", p)/(10*fromBulb(p, vec{0, 1.5, 0})))
						outside = append(outside, b.light("ground", onTower(sides, 2.51+thickness, round)))
					}
					allNear(t, "the light outside", outside, 0, 1e-3)
					near(t, "the light inside, over the truth", mean(inside), 1, 0.25/density)
					allNear(t, "each point of it", inside, 1.3, 0.75)
				})
			}
		}
	}
}

func TestAWallIsLitUpToACeilingThatItPokesThrough(t *testing.T) {
	w := newWorld()
	w.add("wall", quad(vec{-2, 0, 0}, vec{4, 0, 0}, vec{0, 3, 0}))
	w.prop("ceiling", flipped(floor(-9, -9, 9, 9, 2.95)))
	w.sun(vec{0, 0, -1})
	b := w.bake(t)
	allNear(t, "under the ceiling", b.along("wall", vec{-2, 2.94, 0}, vec{2, 2.94, 0}, 20), 1, 0.01)
	w.lights[0].Direction = scene.Vec3{Y: -0.6, Z: -0.8}
	b = w.bake(t)
	allNear(t, "in its shade", b.along("wall", vec{-2, 2.94, 0}, vec{2, 2.94, 0}, 20), 0, 0.01)
	allNear(t, "above it", b.along("wall", vec{-2, 2.96, 0}, vec{2, 2.96, 0}, 20), 0.8, 0.01)
}

func TestBacksThatCanBeSeenHaveTheirOwnLight(t *testing.T) {
	w := newWorld()
	w.add("sheet", flipped(floor(0, 0, 2, 2, 1))).material().DoubleSided = true
	w.add("turned", flipped(box(vec{4, 0, 0}, vec{6, 1, 2}))).material().DoubleSided = true
	w.add("solid", box(vec{8, 0, 0}, vec{10, 1, 2})).material().DoubleSided = true
	w.add("one-sided", flipped(floor(12, 0, 14, 2, 1)))
	w.sun(down)
	b := w.bake(t)
	// A back lies a little behind its front, so the nearer of the two is the one that is seen.
	near(t, "the top of the sheet", b.light("sheet", vec{1, 1.001, 1}), 1, 0.001)
	near(t, "its underside", b.light("sheet", vec{1, 0.999, 1}), 0, 0)
	near(t, "the top of the inside-out box", b.light("turned", vec{5, 1.001, 1}), 1, 0.001)
	for name, want := range map[string]int{"sheet": 2, "turned": 12, "solid": 0, "one-sided": 0} {
		near(t, "the backs of "+name, float64(b.usage(name).Backs), float64(want), 0)
	}
	for _, r := range b.chunks[0].Chunk.Renderers {
		if culled := !r.Materials[0].DoubleSided; culled == (r.Name == "solid") {
			t.Errorf("the material of %s culls backs: %v", r.Name, culled)
		}
	}
}

func TestAClosedMeshIsARoomIfSomethingIsInIt(t *testing.T) {
	for name, c := range map[string]struct {
		add  func(*world)
		room bool
	}{
		"nothing":          {func(*world) {}, false},
		"a lamp":           {func(w *world) { w.shine(scene.Point, vec{2, 2, 2}, down, 1) }, true},
		"a table":          {func(w *world) { w.prop("table", box(vec{2, 0, 2}, vec{3, 1, 3})) }, true},
		"a camera":         {func(w *world) { w.cameras = []scene.Camera{{Position: vec{2, 1.6, 2}}} }, true},
		"half of a window": {func(w *world) { w.prop("window", box(vec{1, 1, -0.2}, vec{2, 2, 0.3})) }, false},
	} {
		w := newWorld()
		w.add("house", box(vec{0, 0, 0}, vec{5, 3, 5})).material().DoubleSided = true
		w.sun(down)
		c.add(w)
		if backs := w.bake(t).usage("house").Backs; backs > 0 != c.room {
			t.Errorf("with %s in it, it has %d backs", name, backs)
		}
	}
}

func TestNothingCloseAboveAFloorLeavesAHalo(t *testing.T) {
	holes := func(w *world, alpha uint8) *scene.Texture {
		return w.texture(4, 4, func(x, y int) [4]uint8 { return [4]uint8{255, 255, 255, alpha * uint8((x+y)%2)} })
	}
	for _, half := range []float64{0.93, 1, 1.076} {
		for name, add := range map[string]func(w *world){
			"a cabinet on feet": func(w *world) { w.prop("it", box(vec{-half, 0.05, -half}, vec{half, 1, half})) },
			"a cut-out decal": func(w *world) {
				m := w.prop("it", floor(-half, -half, half, half, 0.006)).material()
				m.AlphaMode, m.BaseTexture = scene.AlphaMask, holes(w, 255)
			},
			"a blended decal": func(w *world) {
				m := w.prop("it", floor(-half, -half, half, half, 0.006)).material()
				m.AlphaMode, m.BaseTexture = scene.AlphaBlend, holes(w, 200)
			},
			"a crate with a cut-out material": func(w *world) {
				w.prop("it", box(vec{-half, -0.1, -half}, vec{half, 1, half})).material().AlphaMode = scene.AlphaMask
			},
		} {
			w := newWorld()
			w.add("ground", floor(-4, -4, 4, 4, 0))
			w.sun(down)
			add(w)
			b, edge := w.bake(t), half+0.01
			around := append(b.along("ground", vec{-edge, 0, edge}, vec{edge, 0, edge}, 20), b.along("ground", vec{-edge, 0, -edge}, vec{-edge, 0, edge}, 20)...)
			allNear(t, fmt.Sprint("the floor round ", name, " of ", half), around, 1, 0.03)
			if name == "a cabinet on feet" {
				near(t, "the floor under it", b.light("ground", vec{}), 0, 0)
			}
		}
	}
}

func TestLappedPiecesAreStitchedAndMeasured(t *testing.T) {
	for _, chunkSize := range []float64{32, 4} {
		w := newWorld()
		w.Chunks.Size = chunkSize
		w.add("lower", box(vec{0, -0.2, 0}, vec{4, 0, 4}))
		w.add("upper", box(vec{3.93, -0.1, 0.41}, vec{7.3, 0.001, 3.8}))
		w.prop("roof", floor(0, 0, 8, 1.87, 2))
		w.sky.Color = scene.Grey(0.1)
		w.sun(down)
		b := w.bake(t)
		lower, upper := b.along("lower", vec{3.93, 0, 0.5}, vec{3.93, 0, 3.7}, 99), b.along("upper", vec{3.9301, 0.001, 0.5}, vec{3.9301, 0.001, 3.7}, 99)
		for i := range lower {
			upper[i] /= lower[i]
		}
		allNear(t, "the step", upper, 1, 0.01)
		near(t, "the shade, 20 cm from its edge", b.light("upper", vec{3.9301, 0.001, 1.67}), 0.05, 0.03)
		near(t, "the sun, 20 cm from it", b.light("upper", vec{3.9301, 0.001, 2.07}), 1.07, 0.04)
		seams := &b.chunks[0].Measures.Seams
		near(t, "the length that is measured", seams.Joint.Length+seams.Border.Length, 3.39, 0.2)
	}
}

func TestALapDrawsNoStreakWhereverItLies(t *testing.T) {
	for i := range 24 {
		w, x := newWorld(), 3.92+0.0025*float64(i)
		w.Chunks.Size, w.Trace.Samples = 4, 16
		w.add("lower", box(vec{0, -0.2, -2}, vec{4, 0, 2}))
		w.add("upper", box(vec{x, -0.2, -1.59}, vec{x + 3.4, 0.001, 1.81}))
		w.prop("shade", floor(4, 0.1, 4.2, 0.3, 0.25)).material().BaseColor = scene.RGBA{A: 1}
		w.shine(scene.Point, vec{4.1, 0.4, 0}, down, 10)
		b := w.bake(t)
		near(t, "the light at the edge, over that beside it", b.light("lower", vec{x, 0, 0})/b.light("lower", vec{x - 0.1, 0, 0}), 1.33, 0.1)
	}
}

// yard has one shadow on a wide floor.
func yard() *world {
	w := newWorld()
	w.Trace.Samples = 8
	w.add("ground", floor(0, 0, 30, 30, 0))
	w.prop("roof", floor(-2, -2, 2, 2, 3)).Transform = mgl64.Translate3D(9, 0, 9).Mul4(mgl64.HomogRotate3DY(0.3))
	w.sun(down)
	w.shine(scene.Point, vec{20, 3, 20}, down, 1e-3)
	return w
}

func TestTexelsGoToShadowEdges(t *testing.T) {
	b := yard().bake(t)
	turn := mgl64.Translate3D(9, 0, 9).Mul4(mgl64.HomogRotate3DY(0.3))
	beside := func(x float64) []float64 {
		return b.along("ground", mgl64.TransformCoordinate(vec{x, 0, -1.5}, turn), mgl64.TransformCoordinate(vec{x, 0, 1.5}, turn), 60)
	}
	// At the density that was asked for, the edge would be half a metre wide.
	allNear(t, "the shade, 10 cm from the edge", beside(1.9), 0, 0.02)
	allNear(t, "the sun, 10 cm from it", beside(2.1), 1, 0.02)
	if texels := b.usage("ground").Texels; texels > 121*121*11/10 {
		t.Errorf("it takes %d texels, and its budget is %d", texels, 121*121)
	}
}

func TestALayoutIgnoresTheColourAndStrengthOfLights(t *testing.T) {
	meshOf := func(change func(*world)) *scene.Mesh {
		w := yard()
		change(w)
		renderers := w.bake(t).chunks[0].Chunk.Renderers
		return renderers[slices.IndexFunc(renderers, func(r scene.Renderer) bool { return r.Name == "ground" })].Mesh
	}
	meshes := []*scene.Mesh{
		meshOf(func(*world) {}),
		meshOf(func(w *world) { w.lights[0].Intensity, w.lights[1].Intensity, w.lights[1].Color.G = 1e-3, 1e4, 0 }),
		meshOf(func(w *world) { w.lights[0].Direction = scene.Vec3{X: 0.8, Y: -0.6} }),
	}
	if tinted, turned := reflect.DeepEqual(meshes[0], meshes[1]), reflect.DeepEqual(meshes[0], meshes[2]); !tinted || turned {
		t.Errorf("the mesh is the same under other strengths: %v; under a turned sun: %v", tinted, turned)
	}
}

func TestInstancesShareAMeshUnlessAWallRunsOverOne(t *testing.T) {
	w := newWorld()
	w.Trace.Denoise = config.DenoiseBuiltin
	tile := floor(0, 0, 4, 4, 0)
	for i := range 6 {
		w.add(fmt.Sprint("tile ", i), tile).Transform = mgl64.Translate3D(4*float64(i), 0, 0)
	}
	w.prop("wall", box(vec{5.9, -1, -1}, vec{5.95, 3, 5}))
	w.sun(down)
	users := map[*scene.Mesh]int{}
	b := w.bake(t)
	for _, r := range b.chunks[0].Chunk.Renderers {
		if r.Page >= 0 {
			users[r.Mesh]++
		}
	}
	var counts []int
	for _, count := range users {
		counts = append(counts, count)
	}
	if slices.Max(counts) < 4 || b.usage("tile 1").Splits == 0 || b.usage("tile 4").Splits > 0 {
		t.Errorf("the meshes have %v users, and the tile under the wall %d splits", counts, b.usage("tile 1").Splits)
	}
}

func TestAnAuthoredLayoutGivesWayOnlyIfItMayAndMust(t *testing.T) {
	for _, c := range []struct {
		uv2        scene.UV2
		wall, kept bool
	}{{scene.UV2Auto, false, true}, {scene.UV2Auto, true, false}, {scene.UV2Keep, true, true}} {
		w := newWorld()
		for i := range 2 {
			mesh := floor(4*float64(i), 0, 4*float64(i)+4, 4, 0)
			mesh.UV1 = mesh.UV0 // it runs to the edges of its square
			w.add(fmt.Sprint("tile ", i), mesh).UV2 = c.uv2
		}
		if c.wall {
			w.prop("wall", box(vec{1.9, -1, -1}, vec{1.95, 3, 5}))
		}
		w.sun(down)
		b := w.bake(t)
		for _, r := range b.chunks[0].Chunk.Renderers {
			if kept := reflect.DeepEqual(r.Mesh.Lightmap, r.Mesh.UV1); r.Name == "tile 0" && kept != c.kept {
				t.Errorf("with %+v, it is kept: %v", c, kept)
			}
		}
		allNear(t, "the joint", b.along("tile 0", vec{4, 0, 0}, vec{4, 0, 4}, 20), 1, 0.002)
	}
}
