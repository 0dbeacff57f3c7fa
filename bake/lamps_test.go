package bake_test

import (
	"fmt"
	"math"
	"testing"

	"kiln/bake/plan"
	"kiln/scene"
)

// lopsided is a profile of (1 − polar/π) × (a tent that rises from ¼ at azimuth 0 to 1 at 90° and falls back by 360°).
func lopsided() (*scene.Profile, func(polar, azimuth float64) float64) {
	p := &scene.Profile{
		Polar: []float32{0, math.Pi}, Azimuth: []float32{0, math.Pi / 2, 2 * math.Pi}, Values: []float32{0.25, 0, 1, 0, 0.25, 0},
	}
	p.Key = p.Hash()
	return p, func(polar, azimuth float64) float64 {
		quarters := math.Mod(azimuth+2*math.Pi, 2*math.Pi) / (math.Pi / 2)
		return (1 - polar/math.Pi) * (0.25 + 0.75*min(quarters, (4-quarters)/3))
	}
}

func TestAProfileShapesLightmapsAndProbes(t *testing.T) {
	profile, share := lopsided()
	for _, mirrored := range []bool{false, true} {
		w, at := stage(), vec{0.4, 2, -0.6}
		w.Lightmap.TexelsPerMeter = 16
		l := w.shine(scene.Point, at, down, 10)
		l.Profile, l.Up, l.Mirrored = profile, scene.Vec3{Z: -1}, mirrored // so its right is +X
		candela := func(p vec) float64 {
			to := p.Sub(at)
			if mirrored {
				to[0] = -to[0]
			}
			return 10 * share(math.Acos(-to.Y()/to.Len()), math.Atan2(-to.Z(), to.X()))
		}
		probe := vec{1, 1, -1.5}
		w.mark(probe)
		b := w.bake(t)
		b.holds(func(p vec) float64 { return candela(p) * fromBulb(p, at) }, 0.015)
		to := at.Sub(probe)
		want := 17.0 / 16 * candela(probe) / to.LenSqr() / math.Pi // three bands overshoot by a sixteenth
		near(t, "the probe", green(&b.probeAt(probe).Light, to), want, 0.01*want)
	}
}

// quarters is a cookie whose top left, top right, bottom left and bottom right are red, green, blue and half clear.
func quarters() *scene.Cookie {
	const side = 1024
	image := &scene.Bitmap{Width: side, Height: side}
	colors := [4][4]uint8{{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 255, 128}}
	for i := range side * side {
		image.Pix = append(image.Pix, colors[2*(2*(i/side)/side)+2*(i%side)/side][:]...)
	}
	return scene.NewCookie(image)
}

func TestCookies(t *testing.T) {
	cookie, at := quarters(), vec{0, 2, 0}
	tints := map[vec]scene.RGB{{-1, 0, -1}: {R: 1}, {1, 0, -1}: {G: 1}, {-1, 0, 1}: {B: 1}, {1, 0, 1}: scene.Grey(0.5)}
	for _, kind := range []scene.LightType{scene.Directional, scene.Point, scene.Spot} {
		w := stage()
		w.Lightmap.TexelsPerMeter = 12
		l := w.shine(kind, at, down, 10)
		l.Cookie, l.Up, l.CookieSize, l.InnerCone, l.OuterCone = cookie, scene.Vec3{Z: -1}, 4, 1, 1.1
		if kind == scene.Directional {
			l.Position = vec{4e6, 0, -8} // a whole number of tiles away
		}
		b := w.bake(t)
		for p, tint := range tints {
			white := 10 * fromBulb(p, at)
			if kind == scene.Directional {
				white = 10 / math.Pi
			}
			off := b.color("floor", p).AddScaled(tint, -float32(white))
			near(t, fmt.Sprint("the error of kind ", kind, " at ", p), float64(max(off.Peak(), off.Scale(-1).Peak())), 0, 0.015*white)
		}
	}
}

func TestDiscsAndTubes(t *testing.T) {
	for _, height := range []float64{0.8, 6} { // they are sampled differently from afar
		w := stage()
		w.Trace.Samples, w.Lightmap.TexelsPerMeter = 128, 8
		l := w.shine(scene.Area, vec{0, height, 0}, down, 10)
		l.Shape, l.Size = scene.Disc, scene.Vec2{X: 1.6, Y: 1.6}
		w.bake(t).holds(func(p vec) float64 {
			const r = 0.8
			s := height*height + p.LenSqr()
			return 10 * (1 - (s-r*r)/math.Sqrt((s+r*r)*(s+r*r)-4*r*r*p.LenSqr())) / 2
		}, 0.015)
	}
	w := stage()
	w.Trace.Samples = 128
	l := w.shine(scene.Area, vec{0, 1.5, 0}, vec{0, 1, 0}, 10) // it has no back
	l.Shape, l.Size, l.Up = scene.Tube, scene.Vec2{X: 0.4, Y: 2}, scene.Vec3{Z: 1}
	w.bake(t).holds(func(p vec) float64 {
		return 10 * 0.4 * 2 * integrate(func(u, v float64) float64 {
			normal := vec{math.Cos(2 * math.Pi * u), math.Sin(2 * math.Pi * u), 0}
			to := vec{0, 1.5, 2*v - 1}.Add(normal.Mul(0.2)).Sub(p)
			return max(-to.Dot(normal), 0) * to.Y() / (to.LenSqr() * to.LenSqr())
		})
	}, 0.015)
}

func TestEveryPartOfALampIsHashed(t *testing.T) {
	profile, _ := lopsided()
	l, seen := scene.Light{Type: scene.Point}, map[scene.Hash]bool{}
	for i, change := range []func(){
		func() {}, func() { l.Profile = profile }, func() { l.Direction.X = 1 }, func() { l.Up.Y = 1 }, func() { l.Mirrored = true },
		func() { l.Cookie = &scene.Cookie{} }, func() { l.Cookie = &scene.Cookie{Key: scene.Hash{1}} },
		func() { l.Type = scene.Directional }, func() { l.CookieSize = 2 }, func() { l.Position[0] = 1 },
		func() { l = scene.Light{Type: scene.Area} }, func() { l.Shape = scene.Disc }, func() { l.Shape = scene.Tube },
	} {
		change()
		if seen[plan.HashLight(&l)] {
			t.Errorf("change %d leaves the hash as it was", i)
		}
		seen[plan.HashLight(&l)] = true
	}
}
