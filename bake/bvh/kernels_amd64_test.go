package bvh

import "testing"

func TestAssemblyBuildsThePortableTree(t *testing.T) {
	if !useAVX2 {
		t.Skip("this processor lacks AVX2")
	}
	defer func() { useAVX2 = true }()
	scenes := awkwardScenes()
	scenes["soup"] = soup(seeded(), 10_000, 0.1)
	for name, triangles := range scenes {
		useAVX2 = true
		fast := Build(nil, triangles)
		useAVX2 = false
		if !sameTree(fast, Build(nil, triangles)) {
			t.Errorf("%s: the trees differ", name)
		}
	}
}
