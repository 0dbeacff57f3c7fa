package seam

import (
	"bytes"
	"testing"

	"kiln/scene/quality"
)

func FuzzDecode(f *testing.F) {
	seed := &EdgeSet{Chunk: "0_0", Objects: []quality.Object{{Name: "Wall", File: "a.glb"}}, Edges: []Edge{{Size: 1}}, Layers: make([]Layer, 2)}
	f.Add(seed.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		set, err := Decode(data)
		if err != nil {
			return
		}
		once := set.Encode()
		if again, err := Decode(once); err != nil || !bytes.Equal(again.Encode(), once) {
			t.Errorf("a border that was read does not survive being written: %v", err)
		}
	})
}
