package project_test

import (
	"fmt"
	"testing"

	"kiln/scene"
)

// paving is one mesh of small tiles, shared evenly among its materials.
func paving(triangles, materials int) scene.Object {
	o := slab("Paving", 0, 0, 1, 1)
	o.Mesh, o.Materials = &scene.Mesh{}, nil
	for i := range triangles / 2 {
		addQuad(o.Mesh, scene.Vec3{X: float32(i%1000) / 64, Z: float32(i/1000) / 64}, scene.Vec3{Z: 1.0 / 64}, scene.Vec3{X: 1.0 / 64})
	}
	o.Mesh.PartEnds = nil
	for i := range materials {
		o.Mesh.PartEnds = append(o.Mesh.PartEnds, (i+1)*triangles/materials)
		o.Materials = append(o.Materials, coat(scene.Grey(float32(i)/float32(materials)))...)
	}
	return o
}

func crates(count int) (objects []scene.Object) {
	o := crate("", 0, 0, 1, 1)
	for i := range count {
		objects = append(objects, o)
		objects[i].Name = fmt.Sprint("Crate_", i)
		nudge(&objects[i], float64(i%300)*3, 0, float64(i/300)*3)
	}
	return objects
}

// BenchmarkLoad goes from a file to the planned jobs.
func BenchmarkLoad(b *testing.B) {
	for _, c := range []struct {
		name    string
		count   int
		objects func(count int) []scene.Object
	}{
		{"triangles", 150_000, func(n int) []scene.Object { return []scene.Object{paving(n, 1)} }},
		{"nodes", 5000, crates},
		{"materials", 1000, func(n int) []scene.Object { return []scene.Object{paving(2*n, n)} }},
	} {
		for _, count := range []int{c.count, 10 * c.count} {
			b.Run(fmt.Sprint(c.name, "=", count), func(b *testing.B) {
				s := newFixture(b)
				s.write("kiln.toml", nil)
				s.save("scene.glb", c.objects(count)...)
				b.ReportAllocs()
				for b.Loop() {
					_, err := s.read()
					s.must(err)
				}
			})
		}
	}
}
