package bake_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake"
	"kiln/config"
	"kiln/scene"
	"kiln/scene/quality"
)

// junction returns a noisy floor with a seam along the given x, from z = 1 to z = 5. The west side is
// one tile, and the east side two, at densities whose grids do not line up.
func junction(x float64) *world {
	w := newWorld()
	w.sky.Color, w.Trace.Samples = scene.RGB{R: 0.3, G: 0.5, B: 1}, 16
	w.shine(scene.Point, vec{x + 0.5, 1.5, 2}, down, 5).Color = scene.RGB{R: 1, G: 0.3}
	w.prop("canopy", floor(x-2, 1, x+1, 5, 2))
	w.add("west", floor(x-2, 1, x, 5, 0))
	w.add("east", floor(x, 1, x+2, 2.7, 0)).LightmapScale = 1.37
	w.add("east", floor(x, 2.7, x+2, 5, 0)).LightmapScale = 0.8
	return w
}

// steps reads both sides of a junction's seam from the pages, and returns the errors, least first.
func (b *baked) steps(x float64) (errors []float64) {
	for i := range 800 {
		p := vec{x, 0, 1 + (float64(i)+0.5)/200}
		west, east := b.color("west", p), b.color("east", p)
		step := max(west.Sub(east).Peak(), east.Sub(west).Peak())
		errors = append(errors, float64(2*step/west.Add(east).Luminance()))
	}
	slices.Sort(errors)
	return errors
}

func TestBorderFiguresAgreeWithThePages(t *testing.T) {
	var figures [2]quality.SeamErrors
	for i, stitch := range []bool{false, true} {
		w := junction(32)
		w.Lightmap.Stitch = stitch
		b := w.bake(t)
		read, seams := b.steps(32), b.chunks[0].Measures.Seams
		figures[i] = seams.Border
		near(t, "the length", seams.Border.Length, 4, 0.01)
		near(t, "the mean", seams.Border.Shipped.Mean, mean(read), 0.1*mean(read)+0.0005)
		near(t, "the 99th percentile", seams.Border.Shipped.P99, read[792], 0.2*read[792]+0.003)
		near(t, "the mean from the other side", b.chunks[1].Measures.Seams.Border.Shipped.Mean, seams.Border.Shipped.Mean, 1e-6)

		worst := seams.Worst[0]
		if worst.Kind != quality.ChunkBorder || worst.Sides[0].Object.Name != "west" || worst.Sides[1].Object.Name != "east" {
			t.Fatalf("the worst seam is a %s between %v and %v", worst.Kind, worst.Sides[0].Object, worst.Sides[1].Object)
		}
		west, east := b.color("west", worst.Position), b.color("east", worst.Position)
		near(t, "the step at the worst place", float64(2*max(west.Sub(east).Peak(), east.Sub(west).Peak())/west.Add(east).Luminance()), worst.Shipped, 0.001)
	}
	near(t, "the raw figure, with stitching", figures[1].Raw.Mean, figures[0].Raw.Mean, 1e-6)
	if figures[0].Shipped.P99 < 0.05 || figures[1].Shipped.P99 > 0.01 {
		t.Errorf("the 99th percentile is %.4f without stitching and %.4f with it", figures[0].Shipped.P99, figures[1].Shipped.P99)
	}
}

func TestTJunctionsAreStitched(t *testing.T) {
	for name, x := range map[string]float64{"in a chunk": 8, "between chunks": 32, "far away": 40000} {
		t.Run(name, func(t *testing.T) {
			w := junction(x)
			b := w.bake(t)
			near(t, "the 99th percentile", b.steps(x)[792], 0, 0.012)
			w.Lightmap.Stitch = false
			across := func(b *baked) float64 {
				return mean(b.along("west", vec{x, 0, 1}, vec{x, 0, 5}, 99)) + mean(b.along("east", vec{x, 0, 1}, vec{x, 0, 5}, 99))
			}
			near(t, "the light along the seam, over that without stitching", across(b)/across(w.bake(t)), 1, 0.02)
		})
	}
	t.Run("to a mirrored tile", func(t *testing.T) {
		w := junction(8)
		west := w.things[1]
		west.Mesh, west.Transform = floor(-8, 1, -6, 5, 0), mgl64.Scale3D(-1, 1, 1)
		near(t, "the 99th percentile", w.bake(t).steps(8)[792], 0, 0.012)
	})
	t.Run("to a chunk that stays as it is", func(t *testing.T) {
		w := junction(32)
		before := w.bake(t)
		w.lights[0].Intensity *= 1.2
		b := w.bake(t)
		done, err := b.baker.Finish(t.Context(), b.jobs[0], b.raws[0], []bake.Neighbour{{Border: before.chunks[1].Border}})
		must(t, err)
		b.chunks = []*bake.Finished{done, before.chunks[1]}
		// One side alone cannot follow every bend of a finer grid.
		near(t, "the mean", mean(b.steps(32)), 0, 0.03)
	})
}

func TestASliverDoesNotDragTheFaceBesideIt(t *testing.T) {
	w := newWorld()
	w.add("floor", floor(0, 0, 4, 4, 0))
	w.add("trim", floor(4, 0, 4.01, 4, 0)).LightmapScale = 0.01
	w.prop("roof", floor(-1, -1, 5, 2, 2))
	w.sun(down)
	b := w.bake(t)
	allNear(t, "the sun beside it", b.along("floor", vec{4, 0, 2.5}, vec{4, 0, 3.9}, 20), 1, 0.27)
	allNear(t, "the shade beside it", b.along("floor", vec{4, 0, 0.1}, vec{4, 0, 1.5}, 20), 0, 0.02)
}

func TestAShadowsEdgeRunsStraightToTheEdgeOfAChart(t *testing.T) {
	for i := range 8 {
		w, z := newWorld(), 2+0.007*float64(i)
		w.add("floor", floor(0, 0, 4, 4, 0))
		w.prop("roof", floor(-1, -1, 5, z, 2))
		w.sun(down)
		b := w.bake(t)
		allNear(t, "the light along it", b.along("floor", vec{0, 0, z}, vec{4, 0, z}, 40), b.light("floor", vec{2, 0, z}), 0.01)
	}
}

func TestASlantingShadowEdgeFadesInFineSteps(t *testing.T) {
	var lights []float64
	for i := range 4 {
		w := newWorld()
		w.Trace.Samples = 128
		w.add("floor", floor(0, 0, 4, 4, 0))
		w.prop("roof", quad(vec{-1, 2, -2 + 0.002*float64(i)}, vec{0, 0, 3.4}, vec{6, 0, 1.3}))
		w.sun(down)
		lights = append(lights, w.bake(t).texels()...)
	}
	for i, light := range lights {
		lights[i] = math.Round(200 * light)
	}
	slices.Sort(lights)
	if shades := len(slices.Compact(lights)); shades < 45 {
		t.Errorf("the edge has %d shades, and 48 points can give 49", shades)
	}
}

func TestCreasesStayHard(t *testing.T) {
	for _, angle := range []float64{0.15, math.Pi / 2} {
		w := newWorld()
		w.Trace.Denoise = config.DenoiseBuiltin
		w.sun(vec{-0.3, -1, 0})
		slope := vec{math.Cos(angle), -math.Sin(angle), 0}
		w.add("west", floor(30, 0, 32, 2, 0))
		w.add("east", quad(vec{32, 0, 0}, vec{0, 0, 2}, slope.Mul(2)))
		b, sun := w.bake(t), vec{0.3, 1, 0}.Normalize()
		near(t, "the level side", b.light("west", vec{32, 0, 1}), sun.Y(), 0.002)
		near(t, "the sloping side", b.light("east", vec{32, 0, 1}), sun.Dot(vec{-slope.Y(), slope.X(), 0}), 0.002)
		seams := b.chunks[0].Measures.Seams
		near(t, "the length of seams", seams.Border.Length+seams.Joint.Length, 0, 0)
	}
}

func TestCuttingTheContextShows(t *testing.T) {
	measure := func(rings int, farField bool) quality.Seams {
		w := newWorld()
		w.Chunks.Size, w.Chunks.ContextRings, w.Chunks.FarField, w.Chunks.GuardBand, w.Trace.Samples, w.sky.Color = 8, rings, farField, 1, 64, scene.Grey(1)
		w.add("west", floor(6, 2, 8, 6, 0))
		w.add("east", floor(8, 2, 10, 6, 0))
		w.prop("cliff", box(vec{11.5, 0, 0}, vec{12, 20, 8}))
		return w.bake(t).chunks[0].Measures.Seams
	}
	whole, cut := measure(1, true), measure(0, false)
	near(t, "the error of a whole context", whole.Context, 0, 0.001)
	if cut.Context < 0.1 || cut.Border.Raw.Mean < 0.1 || cut.Border.Raw.Mean < 4*whole.Border.Raw.Mean {
		t.Errorf("with the context cut its error is %.3f, and the raw seam goes from %.3f to %.3f", cut.Context, whole.Border.Raw.Mean, cut.Border.Raw.Mean)
	}
}

func TestChartEdgesOfABallAreStitched(t *testing.T) {
	w := newWorld()
	w.sky.Color = scene.Grey(1)
	w.sun(vec{1, -1, 0})
	w.add("ball", ball(vec{}, 1.5, 24))
	w.prop("ground", floor(-4, -4, 4, 4, -2))
	seams := w.bake(t).chunks[0].Measures.Seams.Chart
	if seams.Length < 3 || seams.Raw.P99 < 0.02 || seams.Shipped.P99 > 0.01 {
		t.Errorf("the ball's seams are %+v", seams)
	}
}

// rounded returns a bar 6 m long, whose section is two half circles with a flat top and underside between them.
func rounded(flat, radius float64) *scene.Mesh {
	const steps = 8 // in a half circle
	return patch(2*steps+2, 1, func(u, v float64) (vec, vec) {
		i := int(math.Round(u*(2*steps+2))) % (2*steps + 2)
		side := i / (steps + 1)
		sin, cos := math.Sincos(math.Pi * float64(i-side) / steps)
		normal := vec{sin, cos, 0}
		return vec{3 + flat*(0.5-float64(side)), 2, 7 - 6*v}.Add(normal.Mul(radius)), normal
	})
}

func TestARoundedRimDoesNotMixTheLightOfTheFacesThatItJoins(t *testing.T) {
	w := newWorld()
	w.Lightmap.TexelsPerMeter = 2
	w.sun(vec{0, -1, 0})
	w.add("shelf", rounded(1.5, 0.02))
	w.add("ground", floor(10, 1, 12, 3, 0))
	b := w.bake(t)
	for _, x := range []float64{2.3, 2.5, 3, 3.5, 3.7} {
		want := b.light("ground", vec{11, 0, 2})
		near(t, fmt.Sprint("the top at ", x), b.light("shelf", vec{x, 2.02, 4}), want, 0.08*want)
		near(t, fmt.Sprint("the underside at ", x), b.light("shelf", vec{x, 1.98, 4}), 0, 0.08*want)
	}
}

func TestNoLineRunsDownAThinPole(t *testing.T) {
	for _, radius := range []float64{0.1, 0.16, 0.3} {
		w := newWorld()
		w.Lightmap.TexelsPerMeter = 2
		w.sky.Color = scene.Grey(1)
		w.sun(vec{1, -1, 0})
		w.add("pole", rounded(0, radius))
		b := w.bake(t)
		corner := func(i int) vec {
			sin, cos := math.Sincos(math.Pi * float64(i) / 8)
			return vec{3 + radius*sin, 2 + radius*cos, 4}
		}
		for i := range 16 {
			beside := func(other int) float64 { return b.light("pole", corner(i).Mul(0.98).Add(corner(other).Mul(0.02))) }
			near(t, fmt.Sprint("at a radius of ", radius, ", the light past edge ", i), beside(i+1), beside(i-1), 0.04*beside(i-1))
		}
	}
}

func TestDamagedBordersAreRefusedOrMeasured(t *testing.T) {
	b := junction(32).bake(t)
	sound, other := b.chunks[0].Border, [][]byte{b.chunks[1].Border}
	for i := range sound {
		if bake.MeasureBorder(sound[:i], other, &quality.Measures{}) == nil {
			t.Fatalf("the first %d bytes of %d pass for a border", i, len(sound))
		}
		for _, flip := range []byte{0x01, 0x40, 0xff} {
			damaged := slices.Clone(sound)
			damaged[i] ^= flip
			var m quality.Measures
			if bake.MeasureBorder(damaged, other, &m) == nil {
				if s := fmt.Sprint(m.Seams.Border); math.IsNaN(m.Seams.Border.Shipped.Mean + m.Seams.Border.Raw.Mean) {
					t.Fatalf("with byte %d damaged, the figures are %s", i, s)
				}
			}
		}
	}
}
