package scene_test

import (
	"testing"

	"kiln/scene"
)

func TestWhatFitsHalves(t *testing.T) {
	for name, c := range map[string]struct {
		light []scene.RGB
		fits  bool
	}{
		"nothing":                {nil, true},
		"darkness":               {[]scene.RGB{{}}, true},
		"the largest half":       {[]scene.RGB{{B: 65504}}, true},
		"a little more":          {[]scene.RGB{{R: 1}, {B: 65505}}, false},
		"a dark corner by day":   {[]scene.RGB{{R: 1}, {G: 1e-7}}, true},
		"starlight":              {[]scene.RGB{{R: 3e-4}, {G: 1e-4}}, true},
		"a dark corner by night": {[]scene.RGB{{R: 3e-5}, {G: 1e-6}}, false},
		"the same, once rounded": {[]scene.RGB{{R: 503.0 / (1 << 24)}, {G: 17.0 / (1 << 24)}}, true},
	} {
		if scene.FitsHalves(c.light) != c.fits {
			t.Errorf("%s: want %v", name, c.fits)
		}
	}
}
