package unreal

import (
	"image/color"
	"strings"

	"kiln/internal/export/encode"
	"kiln/scene"
)

// packedTexture is eight bits a channel, never sRGB, and never multiplied by its alpha.
type packedTexture struct {
	Name     string
	Channels int // as in textureShape; a channel that it lacks is filled as in a grey or an opaque image
	Mips     []encode.Bytes
	// Exact is the first level of a texture of light before rounding, in the form that is blended.
	Exact []scene.RGBA
}

// packedPage is one packed lightmap. As JSON it is what a shader needs beside the textures.
type packedPage struct {
	Textures []packedTexture `json:"-"`
	coverage []encode.Bytes  // for tools: how much of each texel is mapped

	HQ     *vectorSet `json:"hq,omitempty"`
	LQ     *vectorSet `json:"lq,omitempty"`
	Bottom string     `json:"bottom"`
	Alpha  string     `json:"alpha"`
	// Shadow is "visibility" or "distance", if any texture has shadows.
	Shadow string `json:"shadow,omitempty"`
	Debug  string `json:"debug,omitempty"`
	// Size is the page's width and height, and how many levels its sets' textures have.
	Size   [3]int       `json:"size"`
	Texels []texelCount `json:"texels"` // for each level

	direction []scene.RGBA // as baked, for Blended
}

// vectorSet has the scale and add vectors of one quality of lightmap.
type vectorSet struct {
	Color     scaleAdd  `json:"color"`
	Direction *scaleAdd `json:"direction,omitempty"`
	Sky       *scaleAdd `json:"sky,omitempty"`
}

// painter gives the texel at an index of a mip level.
type painter func(level, i int) vector

// pack lays out one of a chunk's pages, which must pass check.
func (o layout) pack(chunk *scene.Chunk, index int, moved stitches) *packedPage {
	page := chunk.Pages[index]
	s := newSource(page, o)
	s.stitches = moved
	shapes := o.Shapes(page.Width, page.Height)
	p := &packedPage{Bottom: o.Bottom, Alpha: o.Alpha, Size: [3]int{page.Width, page.Height, shapes[0].Levels}}
	p.cover(page)
	if o.Debug != none {
		p.Debug = o.Debug
		s.show(debugView(chunk, index, o.Debug))
	}
	if s.direction != nil {
		p.direction = s.direction[0].Pix
	}
	if s.distances {
		p.Shadow = "distance"
	} else if s.shadowing != nil {
		p.Shadow = "visibility"
	}
	for _, shape := range shapes {
		p.Textures = append(p.Textures, s.texture(shape, p.halves(s, shape.Name)...))
	}
	return p
}

// set returns where the vectors of a set, or of its sky, are kept.
func (p *packedPage) set(name string) **vectorSet {
	if strings.HasPrefix(name, hq) {
		return &p.HQ
	}
	return &p.LQ
}

// halves returns what a texture holds from the top down, and notes its scale and add vectors.
func (p *packedPage) halves(s *source, name string) []painter {
	switch name {
	case hq, lq:
		return p.setHalves(s, name)
	case hq + skySuffix, lq + skySuffix:
		paint, fitted := s.light(s.sky, name)
		(*p.set(name)).Sky = &fitted
		return []painter{paint}
	case skyOcclusion:
		return []painter{s.skyTexel}
	case aoMask:
		return []painter{s.aoTexel}
	default:
		return []painter{s.shadowTexel}
	}
}

func (p *packedPage) setHalves(s *source, name string) []painter {
	top, fitted := s.light(s.rest, name)
	set := &vectorSet{Color: fitted}
	*p.set(name) = set
	var bottom painter
	switch p.Bottom {
	case withDirection:
		terms := encode.Each(s.direction, func(d encode.Image) []vector { return encode.Each(d.Pix, directionTerms) })
		set.Direction = new(fitRange(s.levels, terms))
		bottom = func(level, i int) vector { return set.Direction.shrink(terms[level][i]) }
	case withAO:
		bottom = s.aoTexel
	case withShadow:
		bottom = s.shadowTexel
	}
	if name == hq && hasResidual(p.Bottom) {
		bottom = withAlpha(bottom, func(level, i int) float32 { return residual(top(level, i)[3]) })
	} else if p.Bottom == withDirection {
		bottom = withAlpha(bottom, func(int, int) float32 { return 1 })
	}
	if name == lq {
		top = withAlpha(top, func(level, i int) float32 {
			if p.Alpha == withAO {
				return s.aoTexel(level, i)[0]
			}
			return 1
		})
	}
	if bottom == nil {
		return []painter{top}
	}
	return []painter{top, bottom}
}

// hasResidual reports whether HQ's bottom half has its alpha free for a second byte of luminance.
func hasResidual(bottom string) bool { return bottom == withDirection || bottom == withAO }

func withAlpha(paint painter, alpha func(level, i int) float32) painter {
	return func(level, i int) vector {
		texel := paint(level, i)
		texel[3] = alpha(level, i)
		return texel
	}
}

// light encodes the layer of a texture so that, times its directionality, it is what was baked.
func (s *source) light(l []encode.Image, name string) (painter, scaleAdd) {
	coding := codingOf(name)
	values := make([][]vector, len(l))
	for level := range l {
		var direction *encode.Image
		if s.direction != nil {
			direction = &s.direction[level]
		}
		blended := coding.encodeAll(l[level], direction)
		if level == 0 {
			for i, texel := range s.stitches[name] {
				blended[i] = texel
			}
			s.exact[name] = blended
		}
		values[level] = encode.Each(blended, coding.shaderValue)
	}
	fitted := fitRange(s.levels, values)
	for c := 0; coding.HQ && c < 3; c++ {
		// With a hue that starts at zero, every page filters alike, and so their seams can be closed.
		fitted.Scale[c] += fitted.Add[c]
		fitted.Add[c] = 0
	}
	// A compressor would take the choice of bytes for noise, and a residual makes it needless.
	roundEach := s.Compressed || name == hq && hasResidual(s.Bottom)
	return func(level, i int) vector {
		switch value := values[level][i]; {
		case roundEach || s.levels[level].Coverage[i] == scene.Empty:
			return coding.texel(value, fitted)
		case coding.HQ:
			return roundHQ(value, fitted)
		default:
			return roundLQ(value, fitted)
		}
	}, fitted
}

// encodeAll encodes light over its directionality. Direction is nil if the layout has none.
func (c lightCoding) encodeAll(light encode.Image, direction *encode.Image) []scene.RGBA {
	return encode.Paint(light.Width, light.Height, func(i int) scene.RGBA {
		facing := float32(undirected)
		if direction != nil {
			facing = directionality(direction.Pix[i])
		}
		return c.Encode(light.Pix[i].Scale(1 / facing))
	}).Pix
}

func (s *source) aoTexel(level, i int) vector {
	v := root(s.ao[level].Pix[i].R)
	return vector{v, v, v, 1}
}

// skyTexel has the bent normal on Unreal's axes.
func (s *source) skyTexel(level, i int) vector {
	c := s.openSky[level].Pix[i]
	return vector{c.R, c.B, c.G, root(c.A)}
}

// shadowTexel holds the root of a visibility, since Unreal squares what it reads.
func (s *source) shadowTexel(level, i int) vector {
	c := s.shadowing[level].Pix[i]
	if s.distances {
		return vector{c.R, c.G, c.B, c.A}
	}
	return vector{root(c.R), root(c.G), root(c.B), root(c.A)}
}

func (s *source) texture(shape textureShape, halves ...painter) packedTexture {
	t := packedTexture{Name: shape.Name, Channels: shape.Channels, Exact: s.exact[shape.Name]}
	for level, page := range s.levels[:shape.Levels] {
		t.Mips = append(t.Mips, encode.Paint(page.Width, len(halves)*page.Height, func(i int) color.NRGBA {
			return halves[i/len(page.Pix)](level, i%len(page.Pix)).bytes(shape.Channels)
		}))
	}
	return t
}

func (v vector) bytes(channels int) color.NRGBA {
	if channels == 1 {
		v[1], v[2] = v[0], v[0]
	}
	if channels < 4 {
		v[3] = 1
	}
	return encode.ToBytes(scene.RGBA{RGB: v.rgb(), A: v[3]})
}

// texelCount divides the texels of one mip level. A texel is mapped if any surface that can be seen lies in it.
type texelCount struct {
	Mapped   int `json:"mapped"`
	Unmapped int `json:"unmapped"`
}

// cover counts the texels at every level, and makes a texture of how much of each is mapped.
func (p *packedPage) cover(page *scene.Page) {
	// With every texel given a say, a mip is the plain mean.
	shares := scene.NewPage(page.Width, page.Height)
	for i, c := range page.Coverage {
		shares.Coverage[i] = scene.Mapped
		if c == scene.Mapped {
			shares.Pix[i].R = 1
		}
	}
	for _, level := range shares.Mips() {
		mapped := 0
		p.coverage = append(p.coverage, encode.Paint(level.Width, level.Height, func(i int) color.NRGBA {
			share := level.Pix[i].R
			if share > 0 {
				mapped++
				share = max(share, 1.0/255) // 0 is kept for the unmapped
			}
			return vector{share}.bytes(1)
		}))
		p.Texels = append(p.Texels, texelCount{mapped, len(level.Pix) - mapped})
	}
}
