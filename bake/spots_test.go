package bake_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/spot"
	"kiln/config"
	"kiln/scene"
	"kiln/scene/quality"
)

func referenceOf(t *testing.T, b *baked) *spot.Reference {
	t.Helper()
	reference, err := spot.Decode(b.chunks[0].Spots)
	must(t, err)
	if len(reference.Points) < 200 {
		t.Fatalf("the reference has only %d points", len(reference.Points))
	}
	return reference
}

func spotWorld() *world {
	w := newWorld()
	w.Trace.Samples, w.Trace.Denoise = 128, config.DenoiseBuiltin
	return w
}

func TestSpotsHoldTheTrueLightOfEachSide(t *testing.T) {
	w := spotWorld()
	w.add("ground", floor(1, 1, 9, 9, 0)).material().BaseColor.RGB = scene.RGB{}
	w.add("awning", flipped(floor(3, 3, 7, 7, 2))).material().DoubleSided = true
	lamp := vec{5, 4, 5}
	w.shine(scene.Point, lamp, vec{0, -1, 0}, 20)
	reference := referenceOf(t, w.bake(t))
	var tops, undersides int
	for _, p := range reference.Points {
		at, want := p.Position.Wide().Add(reference.Origin), 0.0
		if at.Y() > 1 && p.Side.Y > 0 {
			want = 20 * 2 / math.Pow(lamp.Sub(at).Len(), 3) / math.Pi
			tops++
		} else if at.Y() > 1 {
			undersides++
		}
		near(t, "the light", float64(p.Light), want, 0.002)
	}
	if tops < 30 || undersides < 30 {
		t.Errorf("the awning has %d points on its back and %d on its front", tops, undersides)
	}
}

func TestSpotsLieWhereAnEyeCanLookAndUpToContactLines(t *testing.T) {
	w := spotWorld()
	w.sky.Color = scene.Grey(1)
	w.add("ground", floor(1, 1, 11, 7, 0))
	w.add("crate", box(vec{2, -0.2, 3}, vec{4, 1, 5}))
	w.add("cabinet", box(vec{7, 0.05, 3}, vec{9, 1, 5}))
	for _, thing := range w.things {
		thing.material().DoubleSided = true
	}
	reference := referenceOf(t, w.bake(t))
	beside := map[float64]int{}
	for _, p := range reference.Points {
		at := p.Position.Wide().Add(reference.Origin)
		for _, x := range []float64{3, 8} {
			out := max(math.Abs(at.X()-x), math.Abs(at.Z()-4)) - 1
			inward := p.Side.Wide().Dot(vec{x, 0.5, 4}.Sub(at)) > 0
			switch {
			case at.Y() < -0.04 || out < -1e-3 && at.Y() < 0.9 || out < 1e-3 && at.Y() > 1e-3 && inward:
				t.Fatalf("no eye sees %v from %v", at, p.Side)
			case out < 0.06 && math.Abs(at.Y()) < 1e-3 && p.Contact:
				beside[x]++
			}
		}
	}
	if beside[3] < 8 || beside[8] < 8 {
		t.Errorf("the points within 6 cm of the crate and of the cabinet number %v", beside)
	}
}

func TestBlurAndNoiseAreNoFaults(t *testing.T) {
	for name, build := range map[string]func(*world){
		"a hard shadow with no fill": func(w *world) {
			w.add("ground", floor(1, 1, 9, 9, 0))
			for x := 2.0; x < 8; x += 1.3 {
				w.prop("slat", floor(x, 2, x+0.6, 8, 2)).Transform = mgl64.HomogRotate3DY(0.1)
			}
			w.sun(vec{0.2, -1, 0.1})
		},
		"a post thinner than a texel": func(w *world) {
			w.add("ground", floor(1, 1, 7, 7, 0))
			w.add("post", patch(12, 1, func(u, v float64) (vec, vec) {
				normal := vec{math.Sin(2 * math.Pi * u), 0, math.Cos(2 * math.Pi * u)}
				return vec{4, 0.5 + 20*v, 4}.Add(normal.Mul(0.1)), normal
			}))
			w.sun(vec{1, -0.3, 0})
		},
		"a room lit through a skylight": func(w *world) {
			w.Trace.Bounces, w.sky.Color = 2, scene.Grey(1)
			w.add("floor", floor(1, 1, 13, 13, 0))
			w.prop("roof", merged(floor(-30, -30, 6, 40, 3), floor(8, -30, 40, 40, 3), floor(6, -30, 8, 6, 3),
				floor(6, 8, 8, 40, 3)))
		},
	} {
		w := spotWorld()
		build(w)
		if spots := w.bake(t).chunks[0].Measures.Spots; spots.Points < 100 || spots.Wrong > 1 {
			t.Errorf("%s: %+v", name, spots)
		}
	}
}

// A chunk of one sheet, 2 m square, whose page has 1 on its left half and 0.25 on its right.
func TestSpotsAreFoundByPlaceAndSide(t *testing.T) {
	page := scene.NewPage(4, 1)
	copy(page.Pix, []scene.RGB{scene.Grey(1), scene.Grey(1), scene.Grey(0.25), scene.Grey(0.25)})
	sheet := func(m *scene.Mesh, u float32) *scene.Mesh {
		m.Lightmap = slices.Repeat([]scene.Vec2{{X: u, Y: 0.5}}, len(m.Positions))
		return m
	}
	both := merged(flipped(floor(-1, -1, 1, 1, 0)), floor(-1, -1, 0.3, 1, 0), floor(0.3, -1, 1, 1, 0))
	sheet(both, 0.25)
	for i := range 4 {
		both.Lightmap[i].X = 0.75
	}
	reference := &spot.Reference{Origin: vec{5000, 0, 0}}
	for _, x := range []float32{-0.9, -0.3, 0.3, 0.9} {
		reference.Points = append(reference.Points,
			spot.Point{Position: scene.Vec3{X: x}, Side: scene.Vec3{Y: 1}, Light: 1, Min: 0.9, Max: 1.1},
			spot.Point{Position: scene.Vec3{X: x}, Side: scene.Vec3{Y: -1}, Light: 0.25, Min: 0.2, Max: 0.3})
	}
	for name, c := range map[string]struct {
		mesh        *scene.Mesh
		doubleSided bool
		mirror      float64
		want        quality.ProblemKind
	}{
		"split, with a back of its own": {both, false, 1, ""},
		"that, mirrored":                {both, true, -1, ""},
		"its front's light on its back": {sheet(floor(-1, -1, 1, 1, 0), 0.25), true, 1, quality.Leak},
		"no back":                       {sheet(floor(-1, -1, 1, 1, 0), 0.25), false, 1, quality.BlackFace},
	} {
		object := scene.Object{
			Mesh: c.mesh, Materials: []*scene.Material{{DoubleSided: c.doubleSided}},
			Transform: mgl64.Translate3D(5000, 0, 0).Mul4(mgl64.Scale3D(c.mirror, 1, 1)),
		}
		spots := reference.Check(nil, &scene.Chunk{
			Renderers: []scene.Renderer{{Object: object, ScaleOffset: [4]float32{1, 1}}}, Pages: []*scene.Page{page},
		})
		if c.want == "" && spots.Wrong != 0 || c.want != "" && (spots.Wrong != 4 || spots.Faults[0].Kind != c.want) {
			t.Errorf("%s: %+v", name, spots)
		}
	}

	data := reference.Encode()
	if read, err := spot.Decode(data); err != nil || !reflect.DeepEqual(read, reference) {
		t.Errorf("the reference came back as %v, %v", read, err)
	}
	for _, damaged := range [][]byte{nil, data[:20], data[:len(data)-1], data[1:]} {
		if _, err := spot.Decode(damaged); err == nil {
			t.Errorf("%d damaged bytes were read", len(damaged))
		}
	}
}

func TestLightsThatReachNothingAreListed(t *testing.T) {
	w := newWorld()
	w.add("ground", floor(1, 1, 9, 9, 0))
	w.prop("pillar", box(vec{2, 0.5, 2}, vec{5, 4, 5}))
	w.shine(scene.Point, vec{3, 2, 3}, vec{0, -1, 0}, 10).Name = "in the pillar"
	w.shine(scene.Spot, vec{7, 2, 7}, vec{0, 1, 0}, 10).Name = "aimed at the sky"
	w.sun(vec{0, 1, 0}).Name = "from below"
	short := w.shine(scene.Point, vec{7, 3, 7}, vec{0, -1, 0}, 10)
	short.Name, short.Range = "short", 1
	w.shine(scene.Spot, vec{8, 2, 3}, vec{0, -1, 0}, 10).OuterCone = 0.01
	w.shine(scene.Point, vec{7, 25, 7}, vec{0, -1, 0}, 1000)
	w.shine(scene.Area, vec{7, 2, 7}, vec{0, -1, 0}, 10)
	w.sun(vec{0, -1, 0})
	b := w.bake(t)
	var names []string
	for _, i := range b.chunks[0].Measures.Unreaching {
		names = append(names, b.jobs[0].Lights[i].Name)
	}
	slices.Sort(names)
	if want := []string{"aimed at the sky", "from below", "in the pillar", "short"}; !slices.Equal(names, want) {
		t.Errorf("these reach nothing: %q, want %q", names, want)
	}
}
