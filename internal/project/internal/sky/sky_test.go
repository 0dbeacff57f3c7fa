package sky

import (
	"math"
	"testing"

	"kiln/config"
	"kiln/scene"
)

// onFloor integrates the upper half of a sky by rings, whose projected areas are exact.
func onFloor(p *scene.Picture) (lux float64) {
	for i, c := range p.Pix[:len(p.Pix)/2] {
		top, bottom := math.Sin(math.Pi*float64(i/p.Width)/float64(p.Height)), math.Sin(math.Pi*float64(i/p.Width+1)/float64(p.Height))
		lux += float64(c.Luminance()) * math.Pi * (bottom*bottom - top*top) / float64(p.Width)
	}
	return lux
}

func TestNoonIsAsBrightAsARealOne(t *testing.T) {
	picture, sun := Daylight(config.Daylight{Elevation: 60, Turbidity: 3, GroundAlbedo: 0.3})
	direct, diffuse := float64(sun.Luminance())*math.Sin(math.Pi/3)/exposure, onFloor(picture)/exposure
	// A clear sky gives a floor a tenth to a third of its light. The model lies at the bright end.
	if share := diffuse / (direct + diffuse); direct < 70e3 || direct > 100e3 || share < 0.1 || share > 1.0/3 {
		t.Errorf("a floor gets %.0f lux from the sun and %.0f from the sky", direct, diffuse)
	}
	if zenith := picture.Pix[0]; zenith.B < 1.5*zenith.R {
		t.Errorf("the zenith is %v, not blue", zenith)
	}
	ground, want := float64(picture.Pix[len(picture.Pix)-1].Luminance())/exposure, 0.3*(direct+diffuse)/math.Pi
	if math.Abs(ground/want-1) > 0.002 {
		t.Errorf("the ground has %.0f nits, want %.0f", ground, want)
	}
}

func TestTheSunDimsAndReddensAsItSets(t *testing.T) {
	for _, turbidity := range []float64{2, 10} {
		higher := scene.Grey(solarLux * exposure)
		for _, elevation := range []float64{90, 30, 5, 0} {
			picture, sun := Daylight(config.Daylight{Elevation: elevation, Turbidity: turbidity, GroundAlbedo: 1})
			if !(sun.G < higher.G && sun.B/sun.R < higher.B/higher.R) {
				t.Errorf("at %v° the sun is %v, after %v", elevation, sun, higher)
			}
			higher = sun
			for _, c := range picture.Pix {
				if !(min(c.R, c.G, c.B) >= 0 && c.Peak() > 0 && c.Peak() < 20) {
					t.Fatalf("at %v° and turbidity %v a pixel is %v", elevation, turbidity, c)
				}
			}
		}
	}
}
