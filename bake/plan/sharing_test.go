package plan

import (
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

func TestOnlyWhatIsMuchRepeatedAndHasNoTexelsIsShared(t *testing.T) {
	member := func(mesh byte, triangles int, role Role, transform mgl64.Mat4) Member {
		return Member{&Object{Mesh: scene.Hash{mesh}, Triangles: triangles, Options: scene.DefaultOptions(), Transform: transform}, role}
	}
	plain := mgl64.Ident4()
	job := &Job{Members: []Member{
		member(1, 600_000, Context, plain), member(1, 600_000, Context, plain), member(1, 600_000, Own, plain), member(1, 600_000, Guard, plain),
		member(1, 600_000, Context, mgl64.Scale3D(1, 0, 1)), member(2, 1000, Context, plain), member(2, 1000, Context, plain), member(3, 5_000_000, Context, plain),
	}}
	if slices.Contains(job.Shared(), true) || stored(job) != job.Triangles() {
		t.Errorf("with little repeated, got %v", job.Shared())
	}
	job.Members = append(job.Members, member(1, 600_000, Proxy, mgl64.Scale3D(-2, 1, 3)))
	job.Members[8].Emissive = 50
	if want := []bool{true, true, false, false, false, false, false, false, true}; !slices.Equal(job.Shared(), want) {
		t.Errorf("got %v, want %v", job.Shared(), want)
	}
	if saved := job.Triangles() - stored(job); saved != 2*(600_000-3)-50 {
		t.Errorf("%d triangles are saved", saved)
	}
}

func stored(job *Job) (total int) {
	for _, count := range job.stored() {
		total += count
	}
	return total
}
