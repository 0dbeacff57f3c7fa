package config_test

import (
	"testing"

	"kiln/config"
)

func TestAnExportsDefaultsFollowFromWhatItGives(t *testing.T) {
	for _, c := range []struct {
		target   string
		sets     []string
		encoding string
		most     float64
		seam     float64
	}{
		{"gltf", nil, "exr", 0, 0.03},
		{"gltf", []string{"range=8"}, "rgbm", 8, 0.03},
		{"gltf", []string{"encoding=dldr", "seam=0"}, "dldr", 0, 0},
		{"unity", []string{"encoding=rgbm"}, "rgbm", 34.493242, 0.03},
		{"unreal", nil, "png", 0, 0.03},
	} {
		got, err := config.Default().Profile(c.target, c.sets)
		if err != nil || got.Encoding != c.encoding || got.Range != c.most || got.Seam != c.seam {
			t.Errorf("%s with %v: got %+v, %v", c.target, c.sets, got, err)
		}
	}
}
