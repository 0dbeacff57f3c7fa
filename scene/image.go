package scene

import "math"

// Bitmap is a decoded texture: sRGB colour and straight alpha, four bytes a pixel, top row first.
type Bitmap struct {
	Width, Height int
	Pix           []uint8
}

// Picture is an image of linear light, top row first: pixel (x, y) is Pix[y*Width+x].
type Picture struct {
	Width, Height int
	Pix           []RGB
}

// NewPicture returns a black picture.
func NewPicture(width, height int) *Picture {
	return &Picture{width, height, make([]RGB, width*height)}
}

// Bilinear reads the picture as a GPU does, at a place in pixels from its top left corner.
func (p *Picture) Bilinear(at Vec2) RGB {
	fx, fy := at.X-0.5, at.Y-0.5
	x, y := floor(fx), floor(fy)
	tx, ty := fx-float32(x), fy-float32(y)
	left, right := min(max(x, 0), p.Width-1), min(max(x+1, 0), p.Width-1)
	top, bottom := min(max(y, 0), p.Height-1)*p.Width, min(max(y+1, 0), p.Height-1)*p.Width
	upper := p.Pix[top+left].Scale(1-tx).AddScaled(p.Pix[top+right], tx)
	lower := p.Pix[bottom+left].Scale(1-tx).AddScaled(p.Pix[bottom+right], tx)
	return upper.Scale(1-ty).AddScaled(lower, ty)
}

// Sampler reads a texture at mesh coordinates.
type Sampler struct {
	bitmap       *Bitmap
	u, v         Vec3 // rows of the transform from mesh coordinates to pixels
	wrapU, wrapV Wrap
}

// NewSampler lays bitmap on a mesh the way that t says.
func NewSampler(t *Texture, bitmap *Bitmap) *Sampler {
	sin64, cos64 := math.Sincos(float64(t.Rotation))
	sin, cos := float32(sin64), float32(cos64)
	return &Sampler{
		bitmap: bitmap, wrapU: t.WrapU, wrapV: t.WrapV,
		u: Vec3{cos * t.Scale.X, sin * t.Scale.Y, t.Offset.X}.Scale(float32(bitmap.Width)),
		v: Vec3{-sin * t.Scale.X, cos * t.Scale.Y, t.Offset.Y}.Scale(float32(bitmap.Height)),
	}
}

// Pixels returns where uv lies on the image, in pixels and before wrapping.
func (s *Sampler) Pixels(uv Vec2) Vec2 {
	return Vec2{s.u.X*uv.X + s.u.Y*uv.Y + s.u.Z, s.v.X*uv.X + s.v.Y*uv.Y + s.v.Z}
}

// At returns the linear colour of the pixel under uv.
func (s *Sampler) At(uv Vec2) RGBA {
	at := s.Pixels(uv)
	return s.Pixel(floor(at.X), floor(at.Y))
}

// Pixel returns the linear colour of a pixel, after wrapping.
func (s *Sampler) Pixel(x, y int) RGBA {
	b := s.bitmap
	if uint(x) >= uint(b.Width) {
		x = s.wrapU.apply(x, b.Width)
	}
	if uint(y) >= uint(b.Height) {
		y = s.wrapV.apply(y, b.Height)
	}
	p := b.Pix[4*(y*b.Width+x):][:4]
	return RGBA{RGB{FromSRGBByte[p[0]], FromSRGBByte[p[1]], FromSRGBByte[p[2]]}, float32(p[3]) * (1.0 / 255)}
}

func (w Wrap) apply(i, size int) int {
	switch w {
	case Clamp:
		return min(max(i, 0), size-1)
	case Mirror:
		i = (i%(2*size) + 2*size) % (2 * size)
		return min(i, 2*size-1-i)
	default:
		return (i%size + size) % size
	}
}

func floor(v float32) int {
	i := int(v)
	if float32(i) > v {
		i--
	}
	return i
}

// FromSRGB undoes the sRGB curve.
func FromSRGB(v float64) float64 {
	if v <= 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

// FromSRGBByte is FromSRGB for each byte.
var FromSRGBByte = func() (table [256]float32) {
	for i := range table {
		table[i] = float32(FromSRGB(float64(i) / 255))
	}
	return table
}()
