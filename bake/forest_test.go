package bake_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// treeMesh returns a trunk and a crown of loose leaves, 6 m tall, as two parts with so many triangles in all.
func treeMesh(triangles int) *scene.Mesh {
	random := rand.New(rand.NewPCG(1, 2))
	anywhere := func() vec { return vec{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}.Normalize() }
	parts := []*scene.Mesh{box(vec{-0.2, 0, -0.2}, vec{0.2, 3, 0.2})}
	side := 6 / math.Sqrt(float64(triangles))
	for range (triangles - 12) / 2 {
		along := anywhere()
		at := anywhere().Mul(1.7 * math.Cbrt(random.Float64())).Add(vec{0, 4.3, 0})
		parts = append(parts, quad(at, along.Mul(side), along.Cross(anywhere()).Normalize().Mul(side)))
	}
	mesh := merged(parts...)
	mesh.PartEnds = []int{12, len(mesh.Triangles)}
	return mesh
}

// plantings returns the places of rows × rows trees, each turned and sized at random.
func plantings(rows int, spacing float64) (places []mgl64.Mat4) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range rows * rows {
		x, z, size := float64(i%rows)+random.Float64(), float64(i/rows)+random.Float64(), 0.8+0.4*random.Float64()
		places = append(places, mgl64.Translate3D(x*spacing, 0, z*spacing).Mul4(mgl64.HomogRotate3DY(7*random.Float64())).Mul4(mgl64.Scale3D(size, size, size)))
	}
	return places
}

func TestAForestCostsLittleMemoryAndLeavesTheGroundDark(t *testing.T) {
	w, mesh := newWorld(), treeMesh(5000)
	w.Trace.Samples, w.Trace.Bounces, w.Lightmap.TexelsPerMeter, w.Chunks.Size, w.Probes.Spacing = 8, 2, 0.5, 64, 16
	w.sky.Color = scene.Grey(1)
	w.add("ground", floor(0, 0, 60, 60, 0))
	for _, place := range plantings(20, 2) {
		tree := w.prop("tree", mesh)
		tree.Transform, tree.Materials = place, append(tree.Materials, tree.material())
	}
	b := w.bake(t)
	// One by one, these two million triangles would take 400 MB.
	if estimate, held := b.jobs[0].Memory(), b.chunks[0].Measures.Memory.Bake; len(b.jobs) != 1 || held > estimate || estimate > 8<<20 {
		t.Errorf("of %d jobs, the first has an estimate of %d bytes, and held %d", len(b.jobs), estimate, held)
	}
	under, beside := mean(b.along("ground", vec{10, 0, 20}, vec{30, 0, 20}, 9)), b.light("ground", vec{58, 0, 58})
	if under > 0.3 || beside < 0.9 {
		t.Errorf("the ground has %g under the trees and %g beside them", under, beside)
	}
}
