package scene

import (
	"encoding/binary"
	"math"
	"slices"
)

// Profile is a luminaire's intensity in each direction, as a share of its peak. Its angles are those of IES type C.
type Profile struct {
	Key     Hash
	Peak    float32   // candela, as measured
	Polar   []float32 // radians from the way it points, ascending; it is dark outside them
	Azimuth []float32 // radians, ascending, from 0 or less to 2π or more
	Values  []float32 // a run of Polar for each of Azimuth
}

// Hash returns what Key must be.
func (p *Profile) Hash() Hash {
	data := binary.AppendVarint(nil, int64(len(p.Polar)))
	data, _ = binary.Append(data, binary.LittleEndian, slices.Concat(p.Polar, p.Azimuth, p.Values)) // they are numbers
	return HashOf(data)
}

// Whole reports whether a profile from outside can be used, and is what its Key says.
func (p *Profile) Whole() bool {
	return len(p.Polar) > 1 && len(p.Azimuth) > 1 && len(p.Values) == len(p.Polar)*len(p.Azimuth) && p.Key == p.Hash()
}

// At interpolates the table linearly.
func (p *Profile) At(polar, azimuth float32) float32 {
	if !(polar >= p.Polar[0] && polar <= p.Polar[len(p.Polar)-1]) {
		return 0
	}
	i, s := Bracket(p.Polar, polar)
	k, t := Bracket(p.Azimuth, azimuth)
	a, b := p.Values[k*len(p.Polar)+i:], p.Values[(k+1)*len(p.Polar)+i:]
	return (a[0]*(1-s)+a[1]*s)*(1-t) + (b[0]*(1-s)+b[1]*s)*t
}

// Bracket returns the interval of two or more ascending knots that holds x, and how far along it x lies.
func Bracket(knots []float32, x float32) (first int, along float32) {
	after, _ := slices.BinarySearch(knots, x)
	first = min(max(after-1, 0), len(knots)-2)
	if width := knots[first+1] - knots[first]; width > 0 {
		along = min(max((x-knots[first])/width, 0), 1)
	}
	return first, along
}

// rings returns the profile averaged about its axis.
func (p *Profile) rings() *Profile {
	mean := make([]float32, len(p.Polar))
	for k := range p.Azimuth[1:] {
		from, to := max(p.Azimuth[k], 0), min(p.Azimuth[k+1], 2*math.Pi)
		for i, polar := range p.Polar {
			mean[i] += p.At(polar, (from+to)/2) * max(to-from, 0) / (2 * math.Pi)
		}
	}
	return &Profile{Polar: p.Polar, Azimuth: []float32{0, 2 * math.Pi}, Values: slices.Concat(mean, mean)}
}

// Cookie is an image that filters a light. Its alpha is not read.
type Cookie struct {
	Key Hash
	Bitmap
}

// MaxCookieSide bounds a cookie, since every job that it lights carries it.
const MaxCookieSide = 512

// NewCookie multiplies an image by its alpha, and reduces a large one.
func NewCookie(image *Bitmap) *Cookie {
	c := &Cookie{Bitmap: Bitmap{Width: min(image.Width, MaxCookieSide), Height: min(image.Height, MaxCookieSide)}}
	sums, counts := make([]RGB, c.Width*c.Height), make([]float32, c.Width*c.Height)
	from := Sampler{bitmap: image}
	for y := range image.Height {
		for x := range image.Width {
			i, pixel := y*c.Height/image.Height*c.Width+x*c.Width/image.Width, from.Pixel(x, y)
			sums[i] = sums[i].AddScaled(pixel.RGB, pixel.A)
			counts[i]++
		}
	}
	for i, sum := range sums {
		for _, v := range [3]float32{sum.R, sum.G, sum.B} {
			below, along := Bracket(FromSRGBByte[:], v/counts[i])
			c.Pix = append(c.Pix, uint8(below+int(along+0.5)))
		}
		c.Pix = append(c.Pix, 255)
	}
	c.Key = c.hash()
	return c
}

func (c *Cookie) hash() Hash { return HashOf(binary.AppendVarint(slices.Clip(c.Pix), int64(c.Width))) }

// Whole is as for Profile.
func (c *Cookie) Whole() bool {
	return min(c.Width, c.Height) > 0 && max(c.Width, c.Height) <= MaxCookieSide &&
		len(c.Pix) == 4*c.Width*c.Height && c.Key == c.hash()
}

// At reads the image bilinearly. Its top left corner is (0, 0), and the opposite one is (1, 1).
func (c *Cookie) At(u, v float32, wrapU, wrapV Wrap) RGB {
	s := Sampler{bitmap: &c.Bitmap, wrapU: wrapU, wrapV: wrapV}
	fx, fy := u*float32(c.Width)-0.5, v*float32(c.Height)-0.5
	x, y := floor(fx), floor(fy)
	tx, ty := fx-float32(x), fy-float32(y)
	upper := s.Pixel(x, y).Scale(1-tx).AddScaled(s.Pixel(x+1, y).RGB, tx)
	lower := s.Pixel(x, y+1).Scale(1-tx).AddScaled(s.Pixel(x+1, y+1).RGB, tx)
	return upper.Scale(1-ty).AddScaled(lower, ty)
}
