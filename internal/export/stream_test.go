package export

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

func plot(id string, x, z, width, depth float64, memory int64) *footprint {
	return &footprint{id, scene.Box{Min: mgl64.Vec3{x, 0, z}, Max: mgl64.Vec3{x + width, 3, z + depth}}, memory}
}

func grid(side int) (footprints []*footprint) {
	for i := range side * side {
		footprints = append(footprints, plot(fmt.Sprintf("%05d", i), 32*float64(i%side), 32*float64(i/side), 32, 32, 1))
	}
	return footprints
}

func loadedAt(footprints []*footprint, x, z, radius float64) (memory int64) {
	loaded := map[string]bool{}
	for _, s := range footprints {
		if at := (mgl64.Vec3{x, 1, z}); !loaded[s.id] && s.bounds.Distance(scene.Box{Min: at, Max: at}) <= radius {
			loaded[s.id], memory = true, memory+s.memory
		}
	}
	return memory
}

func TestNoViewerLoadsMoreThanTheWorstStreamAndOneLoadsThat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 30 {
		var footprints []*footprint
		for id := range 1 + random.IntN(12) {
			memory := 1 + random.Int64N(1000)
			for range 1 + random.IntN(3)/2*random.IntN(5) { // some are prefabs
				footprints = append(footprints, plot(fmt.Sprintf("%02d", id), 1e5+200*random.Float64(), -200*random.Float64(), 40*random.Float64(), 40*random.Float64(), memory))
			}
		}
		radius := 60 * random.Float64()
		worst := worstStream(footprints, radius)
		if there := loadedAt(footprints, worst.At[0], worst.At[1], radius+math.Max(radius/100, 0.01)); there < worst.Memory {
			t.Fatalf("%+v, but a viewer there loads %d", worst, there)
		}
		for range 2000 {
			if x, z := 1e5-30+300*random.Float64(), 70-300*random.Float64(); loadedAt(footprints, x, z, radius) > worst.Memory {
				t.Fatalf("%+v, but a viewer at %v, %v loads more", worst, x, z)
			}
		}
	}
}

func TestWorstStreamsThatCanBeCounted(t *testing.T) {
	for radius, want := range map[float64]int64{0: 4, 15: 4, 17: 6, 23: 9, 1000: 100} {
		if got := worstStream(grid(10), radius); got.Memory != want || len(got.Chunks) != int(want) {
			t.Errorf("radius %v on a grid of 32 m: %+v, want %d", radius, got, want)
		}
	}
	copies := []*footprint{plot("a", 0, 0, 1, 1, 5), plot("prefab.b", 2, 0, 1, 1, 7), plot("prefab.b", 4, 0, 1, 1, 7)}
	if got := worstStream(copies, 50); got.Memory != 12 || !slices.Equal(got.Chunks, []string{"a", "prefab.b"}) {
		t.Errorf("copies share their pages, but got %+v", got)
	}
	if got := worstStream(nil, 50); got.Memory != 0 {
		t.Errorf("an empty world: %+v", got)
	}
}

func BenchmarkWorstStream(b *testing.B) {
	footprints := grid(100)
	for b.Loop() {
		worstStream(footprints, 100)
	}
}
