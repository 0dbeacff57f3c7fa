package light

import (
	"math"

	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/scene"
)

// Sky is a scene.Sky made ready for sampling. Cosine-weighted rays already sample an even sky in the best
// way, so Sample aims only at what an image has above its mean, such as its sun. That is MIS compensation
// (Karlík et al., "MIS Compensation: Optimizing Sampling Techniques in Multiple Importance Sampling", 2019).
type Sky struct {
	scene.Sky
	Mean  scene.RGB // radiance
	Level float32   // the mean luminance that it would have if its Color were white
	// Sun points at the brightest pixel, if the light around it is enough to cast shadows; else zero.
	Sun scene.Vec3

	// None of these depends on Color.
	whiteMean scene.RGB
	brightest float32 // luminance
	sunPixel  int     // -1 if there is no sun
	rows      sample.Distribution
	columns   []sample.Distribution
}

// NewSky measures a sky.
func NewSky(sky scene.Sky) *Sky {
	s := &Sky{Sky: sky, Level: 1, whiteMean: scene.Grey(1), sunPixel: -1}
	image := sky.Image
	if image == nil {
		return s.Recolored(sky.Color, sky.Group)
	}
	s.whiteMean = scene.RGB{}
	brightest := 0
	for y := range image.Height {
		var row scene.RGB
		for i := y * image.Width; i < (y+1)*image.Width; i++ {
			row = row.Add(image.Pix[i])
			if image.Pix[i].Luminance() > image.Pix[brightest].Luminance() {
				brightest = i
			}
		}
		s.whiteMean = s.whiteMean.AddScaled(row, s.pixelAngle(y)/(4*math.Pi))
	}
	s.Level = s.whiteMean.Luminance()
	rows, weights := make([]float32, image.Height), make([]float32, image.Width)
	for y := range rows {
		for x := range weights {
			weights[x] = max(image.Pix[y*image.Width+x].Luminance()-1.01*s.Level, 0)
		}
		s.columns = append(s.columns, sample.NewDistribution(weights))
		rows[y] = float32(s.columns[y].Total) * s.pixelAngle(y)
	}
	s.rows = sample.NewDistribution(rows)
	if s.brightest = image.Pix[brightest].Luminance(); s.brightest > 100*s.Level {
		s.sunPixel = brightest
	}
	return s.Recolored(sky.Color, sky.Group)
}

// Recolored returns the sky with another colour, in another light group. The two share their image and its tables.
func (s *Sky) Recolored(color scene.RGB, group string) *Sky {
	other := *s
	other.Color, other.Group, other.Mean = color, group, s.whiteMean.Mul(color)
	other.aimSun()
	return &other
}

// Turned returns the sky turned further about +Y. The two share their image and its tables.
func (s *Sky) Turned(radians float32) *Sky {
	turned := *s
	turned.Rotation += radians
	turned.aimSun()
	return &turned
}

func (s *Sky) aimSun() {
	s.Sun = scene.Vec3{}
	if s.sunPixel >= 0 && s.Shines() {
		s.Sun = s.direction(s.sunPixel%s.Image.Width, s.sunPixel/s.Image.Width, 0.5, 0.5)
	}
}

// Bytes returns the memory that the image and its tables hold.
func (s *Sky) Bytes() int64 {
	if s.Image == nil {
		return 0
	}
	return (12 + 4) * int64(len(s.Image.Pix))
}

// Sampled reports whether the sky has anything for Sample to aim at.
func (s *Sky) Sampled() bool { return s.rows.Total > 0 && s.Shines() }

// Unsampled returns the sky with nothing to aim at, if it is so smooth that rays find its bright parts by themselves.
func (s *Sky) Unsampled() *Sky {
	const maxContrast = 8
	plain := *s
	if s.brightest <= maxContrast*s.Level {
		plain.rows = sample.Distribution{}
	}
	return &plain
}

// height returns the y of directions along the top of a row.
func (s *Sky) height(row int) float64 {
	return math.Cos(math.Pi * float64(row) / float64(s.Image.Height))
}

// pixelAngle returns the solid angle of one pixel of a row.
func (s *Sky) pixelAngle(row int) float32 {
	return float32((s.height(row) - s.height(row+1)) * 2 * math.Pi / float64(s.Image.Width))
}

func (s *Sky) direction(column, row int, u, v float32) scene.Vec3 {
	y := s.height(row)*float64(1-v) + s.height(row+1)*float64(v)
	sin, cos := math.Sincos(((float64(column)+float64(u))/float64(s.Image.Width)-0.5)*2*math.Pi - float64(s.Rotation))
	flat := math.Sqrt(max(1-y*y, 0))
	return scene.Vec3{X: float32(flat * cos), Y: float32(y), Z: float32(flat * sin)}
}

func (s *Sky) pixel(column, row int) (radiance scene.RGB, pdf float32) {
	if s.Sampled() {
		pdf = s.rows.PMF(row) * s.columns[row].PMF(column) / s.pixelAngle(row)
	}
	return s.Image.Pix[row*s.Image.Width+column].Mul(s.Color), pdf
}

// sample picks a direction towards the bright parts of the image.
func (s *Sky) sample(u, v float32) Sample {
	row, v := s.rows.Sample(v)
	column, u := s.columns[row].Sample(u)
	radiance, pdf := s.pixel(column, row)
	return Sample{
		Direction: s.direction(column, row, u, v), Distance: surface.MaxDistance, Light: radiance.Scale(1 / pdf),
		PDF: pdf,
	}
}

// Eval returns the radiance from a unit direction, and how likely Sample is to give that direction.
func (s *Sky) Eval(direction scene.Vec3) (radiance scene.RGB, pdf float32) {
	if s.Image == nil {
		return s.Color, 0
	}
	u := 0.5 + (math.Atan2(float64(direction.Z), float64(direction.X))+float64(s.Rotation))/(2*math.Pi)
	v := math.Acos(min(max(float64(direction.Y), -1), 1)) / math.Pi
	return s.pixel(
		min(int((u-math.Floor(u))*float64(s.Image.Width)), s.Image.Width-1),
		min(int(v*float64(s.Image.Height)), s.Image.Height-1))
}

// Shines reports whether the sky is anything but black.
func (s *Sky) Shines() bool { return s.Mean.Peak() > 0 }
