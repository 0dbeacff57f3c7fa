package pane

import (
	"testing"

	"kiln/scene"
)

func TestColoursAreReadAsTheyAreTyped(t *testing.T) {
	orange := scene.RGB{R: 1, G: 0.2159}
	for text, want := range map[string]scene.RGB{
		"6500K": scene.Grey(1), " 6500 k": scene.Grey(1), "#FF8000": orange, "ff8000": orange, "[1, 0.2159, 0]": orange,
	} {
		if got, err := parseColour(text); got != want || err != nil {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "12K", "1 2", "1 nan 0", "-1 0 0", "1,0 0,5 0,2"} {
		if got, err := parseColour(text); err == nil {
			t.Errorf("%q gives %v", text, got)
		}
	}
}

// CIE illuminant A, a black body at 2856 K, is (1.845, 0.826, 0.233) in linear sRGB.
func TestATungstenLampHasItsColour(t *testing.T) {
	if off := blackbody(2856).Sub(scene.RGB{R: 1, G: 0.448, B: 0.126}); off.Mul(off).Peak() > 0.02*0.02 {
		t.Errorf("it is off by %v", off)
	}
}
