package light

import (
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/scene"
)

func TestACutStandsForEveryLamp(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, count := range []int{3, 13, 400} {
		lights := []scene.Light{{Type: scene.Directional, Direction: scene.Vec3{Y: -1}, Color: scene.Grey(1), Intensity: 1}}
		for range count {
			lights = append(lights, scene.Light{
				Type: scene.Point, Position: anywhere(random, 10).Wide(), Color: scene.Grey(1), Intensity: 5 * random.Float32(), Range: 4 + 20*random.Float32(),
			})
		}
		set := NewSet(lights, &Distant{}, mgl64.Vec3{}, &surface.World{}, NewSky(scene.Sky{}), nil)
		to := Receiver{At: anywhere(random, 5), Normal: anywhere(random, 1).Unit()}
		given := func(index int) float64 {
			s := set.Lamps[index].Sample(to.At, 0.5, 0.5)
			return float64(s.Light.G * max(s.Direction.Dot(to.Normal), 0))
		}
		var want, got float64
		for i := range set.Lamps {
			want += given(i)
		}
		const cuts, size = 2000, 12
		cutter, draws := Cutter{}, sample.ForTexel(1, 0, 0, 1).Random()
		for range cuts {
			choices := cutter.Cut(set, &to, false, size, &draws)
			if len(choices) > size+set.Suns {
				t.Fatalf("a cut of %d lamps has %d choices", count, len(choices))
			}
			for _, choice := range choices {
				got += float64(choice.Weight) * given(choice.Index) / cuts
			}
		}
		near(t, "the light of a cut", got, want, 0.015*want)
	}
}
