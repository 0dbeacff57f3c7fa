package baked

import (
	"bytes"
	"testing"

	"kiln/scene"
)

func TestMovedUVsAreAsIfWrittenAnew(t *testing.T) {
	encode := func(uvs ...scene.Vec2) (*Encoded, *origin) {
		e := &Encoded{files: map[string][]byte{uvsName: []byte("another's")}}
		return e, e.addOrigin(&scene.Renderer{
			Object: scene.Object{Mesh: &scene.Mesh{Lightmap: uvs, Triangles: [][3]uint32{{2, 0, 1}}}},
			Origin: &scene.Origin{Vertices: []uint32{7, 8, 9}, Triangles: []scene.SourceTriangle{scene.WholeTriangle(4)}},
		}, map[*scene.Origin]*origin{})
	}
	uvs := []scene.Vec2{{X: 0.1, Y: 0.2}, {X: 0.3, Y: 0.4}, {X: 0.5, Y: 0.6}}
	e, from := encode(scene.Vec2{}, scene.Vec2{X: 1}, scene.Vec2{Y: 1})
	before, moved := bytes.Clone(e.files[uvsName]), e.moveOrigin(from, uvs)
	anew, _ := encode(uvs...)
	if want := append(before, anew.files[uvsName][from.Offset:]...); !bytes.Equal(e.files[uvsName], want) || moved.Offset != len(before) {
		t.Errorf("the file is %x with the lists at %d, want %x", e.files[uvsName], moved.Offset, want)
	}
	for _, damaged := range []origin{{Vertices: 2}, {Vertices: 3, Offset: -1}, {Vertices: 3, Triangles: 1000}} {
		if e.moveOrigin(&damaged, uvs) != nil {
			t.Errorf("%+v was taken to be in the file", damaged)
		}
	}
}
