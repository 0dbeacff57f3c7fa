package plan

import (
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
)

func TestNearestFindsWhatASearchOfAllFinds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, step := range []float64{0.001, 1, 1e7} {
		draw := func() *Object {
			at := mgl64.Vec3{float64(random.IntN(20)), float64(random.IntN(3)), float64(random.IntN(20))}
			return &Object{home: at.Mul(step).Add(mgl64.Vec3{1e8, 0, 0})}
		}
		objects := make([]*Object, 200)
		for i := range objects {
			objects[i] = draw()
		}
		nearest := nearestOf(objects)
		for range 200 {
			to, want := draw(), 0
			for i, o := range objects {
				if o.home.Sub(to.home).Len() < objects[want].home.Sub(to.home).Len() {
					want = i
				}
			}
			if got := nearest(to); got != want {
				t.Fatalf("the nearest to %v is %d, want %d", to.home, got, want)
			}
		}
	}
}
