package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/gltf"
	"kiln/scene"
)

func TestMoveShiftsOneNode(t *testing.T) {
	dir, world := t.TempDir(), &scene.Scene{}
	mesh := &scene.Mesh{Positions: []scene.Vec3{{}, {X: 1}, {Y: 1}}, Normals: []scene.Vec3{{Z: 1}, {Z: 1}, {Z: 1}}, Triangles: [][3]uint32{{0, 1, 2}}, PartEnds: []int{1}}
	for i, name := range []string{"West", "Middle", "East"} {
		world.Objects = append(world.Objects, scene.Object{
			Name: name, Mesh: mesh, Materials: []*scene.Material{scene.DefaultMaterial()}, Transform: mgl64.Translate3D(10*float64(i), 0, 0),
		})
	}
	data, err := gltf.Encode(world, nil)
	if err := errors.Join(err, os.WriteFile(filepath.Join(dir, "world.glb"), data, 0o666)); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"", "West"} {
		findTarget(dir, name).move(1.5)
	}
	if world, err = gltf.Load(filepath.Join(dir, "world.glb"), scene.Unlimited); err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{1.5, 11.5, 20} {
		if o := world.Objects[i]; o.Transform[12] != want {
			t.Errorf("%s is at %g, want %g", o.Name, o.Transform[12], want)
		}
	}
}
