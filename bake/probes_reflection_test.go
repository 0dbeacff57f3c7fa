package bake_test

import (
	"math"
	"testing"

	"kiln/config"
	"kiln/scene"
)

func TestCubemapFacesLieAsKTX2HasThem(t *testing.T) {
	// The sky's colour is its direction.
	const width, height, size = 256, 128, 8
	w := newWorld()
	w.sky = scene.Sky{Color: scene.Grey(1), Image: scene.NewPicture(width, height)}
	for i := range w.sky.Image.Pix {
		turn, tilt := 2*math.Pi*((float64(i%width)+0.5)/width-0.5), math.Pi*(float64(i/width)+0.5)/height
		w.sky.Image.Pix[i] = scene.RGB{R: float32(1 + math.Sin(tilt)*math.Cos(turn)), G: float32(1 + math.Cos(tilt)), B: float32(1 + math.Sin(tilt)*math.Sin(turn))}
	}
	w.prop("speck", floor(0, 0, 0.01, 0.01, 0))
	want := scene.Box{Min: vec{-1, -2, -3}, Max: vec{9, 8, 7}}
	w.Reflections.Size, w.markers = size, []scene.Marker{{Name: "here", Position: vec{5, 5, 5}, Reflection: true, Box: want}}
	r := w.bake(t).chunks[0].Chunk.Reflections[0]
	if r.Name != "here" || r.Box != want || len(r.Mips) != 4 {
		t.Fatalf("got %q in %v with %d mips", r.Name, r.Box, len(r.Mips))
	}
	for face, picture := range r.Mips[0] {
		for i, got := range picture.Pix {
			a, b := (float64(i%size)+0.5)/size*2-1, (float64(i/size)+0.5)/size*2-1
			direction := [6]vec{{1, -b, -a}, {-1, -b, a}, {a, 1, b}, {a, -1, -b}, {a, -b, 1}, {-a, -b, -1}}[face].Normalize()
			near(t, "a texel's distance from its direction", vec{float64(got.R - 1), float64(got.G - 1), float64(got.B - 1)}.Sub(direction).Len(), 0, 0.03)
		}
	}
}

func TestAChunksOwnReflectionProbeFindsItsRoomAndLight(t *testing.T) {
	for _, denoiser := range []string{config.DenoiseOff, config.DenoiseBuiltin} {
		w := newWorld()
		w.Trace.Bounces, w.Trace.Denoise, w.Probes.Height, w.Reflections = 1, denoiser, 6, config.Reflections{PerChunk: true, Size: 16}
		want := scene.Box{Min: vec{2, 0, 3}, Max: vec{12, 3, 9}}
		w.prop("room", flipped(box(want.Min, want.Max)))
		w.prop("pillar", box(vec{6.6, -1, 5.6}, vec{7.4, 4, 6.4}))
		bulb := w.bake(t).chunks[0].Chunk.Reflections[0].Position.Add(vec{0.3, 1, 0.2})
		w.shine(scene.Point, bulb, down, 10)
		r := w.bake(t).chunks[0].Chunk.Reflections[0]
		near(t, "the box's error", r.Box.Min.Sub(want.Min).Len()+r.Box.Max.Sub(want.Max).Len(), 0, 1e-3)
		if !within(r.Position, vec{3, 1, 4}, vec{11, 2, 8}) || within(r.Position, vec{6.2, 0, 5.2}, vec{7.8, 3, 6.8}) {
			t.Errorf("it stands at %v", r.Position)
		}
		under := vec{r.Position[0], 0, r.Position[2]}
		floorLight := 0.5 * 10 * bulb[1] / math.Pow(bulb.Sub(under).Len(), 3) / math.Pi
		near(t, "the floor's radiance", float64(r.Mips[0][3].Bilinear(scene.Vec2{X: 8, Y: 8}).G), floorLight, 0.05*floorLight)
	}
}

func TestAChunksOwnReflectionProbePrefersASmallRoomToItsRoof(t *testing.T) {
	w := newWorld()
	w.Probes.Height, w.Reflections = 6, config.Reflections{PerChunk: true, Size: 8}
	w.prop("room", flipped(box(vec{1, 0, 1}, vec{2.5, 2, 2.5}))).material().DoubleSided = true
	if at := w.bake(t).chunks[0].Chunk.Reflections[0].Position; !within(at, vec{1, 0, 1}, vec{2.5, 2, 2.5}) {
		t.Errorf("it stands at %v", at)
	}
}
