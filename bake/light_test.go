package bake_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// integrate returns the mean of f over the unit square.
func integrate(f func(u, v float64) float64) (sum float64) {
	const steps = 100
	for i := range steps * steps {
		sum += f((float64(i%steps)+0.5)/steps, (float64(i/steps)+0.5)/steps)
	}
	return sum / (steps * steps)
}

// formFactor returns what a point with a normal gets from a polygon of radiance 1 above its horizon,
// by Lambert's formula.
func formFactor(p, normal vec, corners ...vec) (sum float64) {
	for i, corner := range corners {
		a, b := corner.Sub(p).Normalize(), corners[(i+1)%len(corners)].Sub(p).Normalize()
		sum += math.Acos(a.Dot(b)) * a.Cross(b).Normalize().Dot(normal)
	}
	return math.Abs(sum) / (2 * math.Pi)
}

// fromAbove is formFactor for a floor under a level rectangle.
func fromAbove(p vec, x0, z0, x1, z1, y float64) float64 {
	return formFactor(p, vec{0, 1, 0}, vec{x0, y, z0}, vec{x1, y, z0}, vec{x1, y, z1}, vec{x0, y, z1})
}

// fromBulb returns what a floor at p gets from a bulb of one candela.
func fromBulb(p, bulb vec) float64 {
	to := bulb.Sub(p)
	return to.Y() / math.Pow(to.Len(), 3) / math.Pi
}

// stage returns a world with one floor, 4 m across and centred on the origin.
func stage() *world {
	w := newWorld()
	w.Chunks.LightCutoff = 0
	w.add("floor", floor(-2, -2, 2, 2, 0))
	return w
}

var onStage = []vec{{0, 0, 0}, {0.7, 0, 0.2}, {-1.1, 0, 0.9}, {0.3, 0, -1.5}, {1.6, 0, 1.4}}

// holds checks the stage's floor against a formula, to a share of the formula's value at the middle.
func (b *baked) holds(want func(p vec) float64, tolerance float64) {
	b.t.Helper()
	for _, p := range onStage {
		near(b.t, fmt.Sprint("the light at ", p), b.light("floor", p), want(p), tolerance*want(vec{}))
	}
}

func TestFalloffs(t *testing.T) {
	const reach = 3.2
	for falloff, fade := range map[scene.Falloff]func(d, q float64) float64{
		scene.FalloffGLTF:   func(d, q float64) float64 { return (1 - q*q) / (d * d) },
		scene.FalloffURP:    func(d, q float64) float64 { return (1 - q*q) * (1 - q*q) / (d * d) },
		scene.FalloffLegacy: func(_, q float64) float64 { return min((1-q)/0.36, 1) / (1 + 25*q) },
	} {
		fromPoint := func(to vec) float64 {
			d := to.Len()
			return fade(d, min(d*d/(reach*reach), 1)) * to.Y() / d / math.Pi
		}
		t.Run(fmt.Sprint("point ", falloff), func(t *testing.T) {
			w := stage()
			l := w.shine(scene.Point, vec{0, 2, 0}, down, 10)
			l.Range, l.Falloff = reach, falloff
			b := w.bake(t)
			b.holds(func(p vec) float64 { return 10 * fromPoint(vec{0, 2, 0}.Sub(p)) }, 0.02)
			near(t, "the light beyond the range", b.light("floor", vec{2, 0, 2}), 0, 0)
		})
		t.Run(fmt.Sprint("area ", falloff), func(t *testing.T) {
			w := stage()
			l := w.shine(scene.Area, vec{0, 2, 0}, down, 10)
			l.Range, l.Falloff, w.Trace.Samples = reach, falloff, 128
			w.bake(t).holds(func(p vec) float64 {
				return 10 * integrate(func(u, v float64) float64 {
					to := vec{u - 0.5, 2, v - 0.5}.Sub(p)
					return fromPoint(to) * to.Y() / to.Len()
				})
			}, 0.03)
		})
	}
}

func TestSpotCone(t *testing.T) {
	const inner, outer = 0.2, 0.55
	w := stage()
	w.Lightmap.TexelsPerMeter = 8
	l := w.shine(scene.Spot, vec{0, 3, 0}, down, 10)
	l.InnerCone, l.OuterCone = inner, outer
	w.bake(t).holds(func(p vec) float64 {
		cone := mgl64.Clamp((3/p.Sub(l.Position).Len()-math.Cos(outer))/(math.Cos(inner)-math.Cos(outer)), 0, 1)
		return 10 * cone * cone * fromBulb(p, l.Position)
	}, 0.015)
}

func TestAreaLightLiesAlongItsUpAndShinesOneWay(t *testing.T) {
	w := stage()
	w.Trace.Samples = 128
	w.add("ceiling", flipped(floor(-2, -2, 2, 2, 3)))
	l := w.shine(scene.Area, vec{0, 1.5, 0}, down, 3)
	l.Up, l.Size = scene.Vec3{Z: 1}, scene.Vec2{X: 0.5, Y: 3}
	b := w.bake(t)
	b.holds(func(p vec) float64 { return 3 * fromAbove(p, -0.25, -1.5, 0.25, 1.5, 1.5) }, 0.03)
	near(t, "the light behind it", b.light("ceiling", vec{0, 3, 0}), 0, 0)
}

func TestSizeSoftensShadowsAndKeepsBrightness(t *testing.T) {
	// An edge 2 m up crosses a disc of angular radius 0.3, and leaves a circular segment in sight.
	inSight := func(x float64) float64 {
		h := mgl64.Clamp(x/2/math.Tan(0.3), -1, 1)
		return 0.5 + (h*math.Sqrt(1-h*h)+math.Asin(h))/math.Pi
	}
	for name, add := range map[string]func(w *world){
		"sun":   func(w *world) { w.sun(down).Radius = 0.3 },
		"point": func(w *world) { w.shine(scene.Point, vec{0, 100, 0}, down, math.Pi*1e4).Radius = 29.5 },
		"spot":  func(w *world) { w.shine(scene.Spot, vec{0, 100, 0}, down, math.Pi*1e4).Radius = 29.5 },
	} {
		t.Run(name, func(t *testing.T) {
			w := stage()
			w.Trace.Samples, w.Lightmap.TexelsPerMeter = 128, 6
			w.prop("roof", floor(-9, -9, 0, 9, 2))
			add(w)
			b := w.bake(t)
			for _, x := range []float64{-1, -0.5, -0.3, 0, 0.3, 0.5, 1} {
				near(t, fmt.Sprint("the light at x = ", x), mean(b.along("floor", vec{x, 0, -1.8}, vec{x, 0, 1.8}, 40)), inSight(x), 0.03)
			}
		})
	}
}

func TestManyLampsAddUp(t *testing.T) {
	w := stage()
	for i := range 200 {
		turn := 2.4 * float64(i)
		w.shine(scene.Point, vec{math.Cos(turn) * float64(i) / 40, 2 + float64(i%3), math.Sin(turn) * float64(i) / 40}, down, float32(1+i%5))
	}
	var want []float64
	for i := range 31 {
		sum := 0.0
		for _, l := range w.lights {
			sum += float64(l.Intensity) * fromBulb(vec{float64(i)/10 - 1.5, 0, 0}, l.Position)
		}
		want = append(want, sum)
	}
	w.Trace.Samples = 128
	got := w.bake(t).along("floor", vec{-1.5, 0, 0}, vec{1.5, 0, 0}, 31)
	near(t, "the mean", mean(got)/mean(want), 1, 0.015)
	for i := range got {
		near(t, "one place", got[i]/want[i], 1, 0.08)
	}
}

// globe returns a world inside a sphere of radius 1 about the origin, where all light has a closed form.
func globe(albedo float32, bounces int) (*world, *thing) {
	w := newWorld()
	w.Trace.Bounces, w.Chunks.LightCutoff, w.Lightmap.TexelsPerMeter = bounces, 0, 3
	shell := w.add("globe", flipped(ball(vec{}, 1, 48)))
	shell.material().BaseColor.RGB = scene.Grey(albedo)
	return w, shell
}

// meanTexel returns the mean of all the mapped texels.
func (b *baked) meanTexel() scene.RGB {
	var sum scene.RGB
	var count float32
	for _, done := range b.chunks {
		for _, page := range done.Chunk.Pages {
			for i, c := range page.Pix {
				if page.Coverage[i] == scene.Mapped {
					sum, count = sum.Add(c), count+1
				}
			}
		}
	}
	return sum.Scale(1 / count)
}

func TestBounceControls(t *testing.T) {
	for name, c := range map[string]struct {
		change func(l *scene.Light, shell *thing)
		want   float64
	}{
		"plain":        {func(*scene.Light, *thing) {}, 1.25},
		"indirect 0":   {func(l *scene.Light, _ *thing) { l.Indirect = 0 }, 1},
		"indirect 3":   {func(l *scene.Light, _ *thing) { l.Indirect = 3 }, 1.75},
		"albedo boost": {func(_ *scene.Light, shell *thing) { shell.AlbedoBoost = 2 }, 1.5},
		"no bounce":    {func(_ *scene.Light, shell *thing) { shell.Bounce = false }, 1},
		"vertex colour": {func(_ *scene.Light, shell *thing) {
			shell.Mesh.Colors = slices.Repeat([]scene.RGBA{{RGB: scene.Grey(0.4), A: 1}}, len(shell.Mesh.Positions))
		}, 1.1},
		"emission scale": {func(l *scene.Light, shell *thing) {
			l.Intensity, shell.material().Emission, shell.EmissionScale = 0, scene.Grey(0.5), 4
		}, 2.5},
	} {
		t.Run(name, func(t *testing.T) {
			w, shell := globe(0.25, 1)
			c.change(w.shine(scene.Point, vec{}, down, math.Pi), shell)
			near(t, "the light", float64(w.bake(t).meanTexel().G), c.want, 0.015*c.want)
		})
	}
}

func TestManyLampsBounceInColour(t *testing.T) {
	bakeWith := func(bounces int) scene.RGB {
		w, shell := globe(0, bounces)
		shell.material().BaseColor.RGB = scene.RGB{R: 0.8, G: 0.4}
		for i := range 40 {
			at := float64(i)
			w.shine(scene.Point, vec{math.Sin(at), math.Sin(2.3 * at), math.Sin(3.7 * at)}.Mul(0.3), down, math.Pi/60*float32(1+i%2))
		}
		return w.bake(t).meanTexel()
	}
	bounced := bakeWith(1).Sub(bakeWith(0))
	near(t, "red", float64(bounced.R), 0.8, 0.02)
	near(t, "green", float64(bounced.G), 0.4, 0.01)
	near(t, "blue", float64(bounced.B), 0, 0.005)
}

func TestFarFromTheOrigin(t *testing.T) {
	far := vec{40000.3, 900, -40000.7}
	for name, inMesh := range map[string]bool{"moved by its node": false, "moved in its vertices": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld()
			w.sun(vec{4, -1, 0})
			if inMesh {
				w.add("floor", floor(far[0]-2, far[2]-2, far[0]+2, far[2]+2, far[1]))
			} else {
				w.add("floor", floor(-2, -2, 2, 2, 0)).Transform = mgl64.Translate3D(far.Elem())
			}
			w.add("kerb", box(vec{-0.6, 0, -3}, vec{0, 0.25, 3})).Transform = mgl64.Translate3D(far.Elem())
			b := w.bake(t)
			allNear(t, "the lit floor", b.along("floor", far.Add(vec{-1.9, 0, -1.9}), far.Add(vec{-0.61, 0, 1.9}), 50), 1/math.Sqrt(17), 0.001)
			allNear(t, "the shadow", b.along("floor", far.Add(vec{0.05, 0, -1.9}), far.Add(vec{0.6, 0, 1.9}), 50), 0, 0.001)
			near(t, "the light past the shadow", b.light("floor", far.Add(vec{1.4, 0, 0})), 1/math.Sqrt(17), 0.001)
		})
	}
}
