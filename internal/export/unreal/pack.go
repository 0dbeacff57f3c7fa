package unreal

import (
	"image"
	"strings"

	"kiln/scene"
)

// Texture is eight bits a channel, never sRGB, and never multiplied by its alpha.
type Texture struct {
	Name     string
	Channels int // as in Shape; a channel that it lacks is filled as in a grey or an opaque image
	Mips     []*image.NRGBA
	Aside    bool // it is for tools, and no shader reads it
	// Exact is the first level of a texture of light before rounding, in the form that is blended.
	Exact []scene.RGBA
}

// Page is one packed lightmap. As JSON it is what a shader needs beside the textures.
type Page struct {
	Textures []Texture `json:"-"`

	HQ     *Set   `json:"hq,omitempty"`
	LQ     *Set   `json:"lq,omitempty"`
	Bottom string `json:"bottom"`
	Alpha  string `json:"alpha"`
	// Shadow is "visibility" or "distance", if any texture has shadows.
	Shadow string `json:"shadow,omitempty"`
	Debug  string `json:"debug,omitempty"`
	// Size is the page's width and height, and how many levels its sets' textures have.
	Size   [3]int  `json:"size"`
	Texels []Count `json:"texels"` // for each level

	direction []scene.RGBA // as baked, for Blended
}

// Set has the scale and add vectors of one quality of lightmap.
type Set struct {
	Color     Range  `json:"color"`
	Direction *Range `json:"direction,omitempty"`
	Sky       *Range `json:"sky,omitempty"`
}

// painter gives the texel at an index of a mip level.
type painter func(level, i int) Vector

// Stitches are the texels of a page that were moved to close seams, by texture and index, in the form that is blended.
type Stitches map[string]map[int]scene.RGBA

// Pack lays out one of a chunk's pages.
func Pack(chunk *scene.Chunk, index int, o Options, stitches Stitches) (*Page, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	page := chunk.Pages[index]
	s, err := newSource(page, o)
	if err != nil {
		return nil, err
	}
	s.stitches = stitches
	shapes := o.Shapes(page.Width, page.Height)
	p := &Page{Bottom: o.Bottom, Alpha: o.Alpha, Size: [3]int{page.Width, page.Height, shapes[0].Levels}}
	coverage := p.cover(page)
	if o.Debug != None {
		p.Debug = o.Debug
		s.show(debugView(chunk, index, o.Debug))
	}
	if s.direction != nil {
		p.direction = s.direction[0]
	}
	if s.distances {
		p.Shadow = "distance"
	} else if s.shadowing != nil {
		p.Shadow = "visibility"
	}
	for _, shape := range shapes {
		p.Textures = append(p.Textures, s.texture(shape, p.halves(s, shape.Name)...))
	}
	p.Textures = append(p.Textures, coverage)
	return p, nil
}

// set returns where the vectors of a set, or of its sky, are kept.
func (p *Page) set(name string) **Set {
	if strings.HasPrefix(name, HQ) {
		return &p.HQ
	}
	return &p.LQ
}

// halves returns what a texture holds from the top down, and notes its scale and add vectors.
func (p *Page) halves(s *source, name string) []painter {
	switch name {
	case HQ, LQ:
		return p.setHalves(s, name)
	case HQ + skySuffix, LQ + skySuffix:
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

func (p *Page) setHalves(s *source, name string) []painter {
	top, fitted := s.light(s.rest, name)
	set := &Set{Color: fitted}
	*p.set(name) = set
	var bottom painter
	switch p.Bottom {
	case Direction:
		set.Direction = new(Range)
		bottom, *set.Direction = s.fit(func(level, i int) Vector { return directionTerms(s.direction[level][i]) })
	case AO:
		bottom = s.aoTexel
	case Shadow:
		bottom = s.shadowTexel
	}
	if luminous := top; name == HQ && hasResidual(p.Bottom) {
		bottom = withAlpha(bottom, func(level, i int) float32 { return residual(luminous(level, i)[3]) })
	} else if p.Bottom == Direction {
		bottom = withAlpha(bottom, func(int, int) float32 { return 1 })
	}
	if name == LQ {
		top = withAlpha(top, func(level, i int) float32 {
			if p.Alpha == AO {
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
func hasResidual(bottom string) bool { return bottom == Direction || bottom == AO }

func withAlpha(paint painter, alpha func(level, i int) float32) painter {
	return func(level, i int) Vector {
		texel := paint(level, i)
		texel[3] = alpha(level, i)
		return texel
	}
}

// light encodes the layer of a texture so that, times its directionality, it is what was baked.
func (s *source) light(l layer, name string) (painter, Range) {
	coding, values := CodingOf(name), make([][]Vector, len(l))
	for level := range l {
		var direction []scene.RGBA
		if s.direction != nil {
			direction = s.direction[level]
		}
		blended := coding.encodeAll(l[level], direction)
		if level == 0 {
			for i, texel := range s.stitches[name] {
				blended[i] = texel
			}
			s.exact[name] = blended
		}
		values[level] = make([]Vector, len(blended))
		for i, texel := range blended {
			values[level][i] = coding.shaderValue(texel)
		}
	}
	fitted := fitRange(s.levels, values)
	for c := 0; coding.HQ && c < 3; c++ {
		// With a hue that starts at zero, every page filters alike, and so their seams can be closed.
		fitted.Scale[c] += fitted.Add[c]
		fitted.Add[c] = 0
	}
	// A compressor would take the choice of bytes for noise, and a residual makes it needless.
	plain := s.options.Compressed || name == HQ && hasResidual(s.options.Bottom)
	return func(level, i int) Vector {
		switch value := values[level][i]; {
		case plain || s.levels[level].Coverage[i] == scene.Empty:
			return coding.texel(value, fitted)
		case coding.HQ:
			return roundHQ(value, fitted)
		default:
			return roundLQ(value, fitted)
		}
	}, fitted
}

// encodeAll encodes light over its directionality. Direction is nil if the layout has none.
func (c Coding) encodeAll(light, direction []scene.RGBA) []scene.RGBA {
	blended := make([]scene.RGBA, len(light))
	for i, texel := range light {
		facing := float32(undirected)
		if direction != nil {
			facing = directionality(direction[i])
		}
		blended[i] = c.Encode(texel.Scale(1 / facing))
	}
	return blended
}

// fit brings values between 0 and 1, and returns the range that brings them back.
func (s *source) fit(value painter) (painter, Range) {
	values := make([][]Vector, len(s.levels))
	for level, page := range s.levels {
		values[level] = make([]Vector, len(page.Pix))
		for i := range page.Pix {
			values[level][i] = value(level, i)
		}
	}
	fitted := fitRange(s.levels, values)
	return func(level, i int) Vector { return fitted.shrink(values[level][i]) }, fitted
}

func (s *source) aoTexel(level, i int) Vector {
	v := root(s.ao[level][i].R)
	return Vector{v, v, v, 1}
}

// skyTexel has the bent normal on Unreal's axes.
func (s *source) skyTexel(level, i int) Vector {
	c := s.openSky[level][i]
	return Vector{c.R, c.B, c.G, root(c.A)}
}

// shadowTexel holds the root of a visibility, since Unreal squares what it reads.
func (s *source) shadowTexel(level, i int) Vector {
	c := s.shadowing[level][i]
	if s.distances {
		return Vector{c.R, c.G, c.B, c.A}
	}
	return Vector{root(c.R), root(c.G), root(c.B), root(c.A)}
}

func (s *source) texture(shape Shape, halves ...painter) Texture {
	t := Texture{Name: shape.Name, Channels: shape.Channels, Exact: s.exact[shape.Name]}
	for level, page := range s.levels[:shape.Levels] {
		mip := image.NewNRGBA(image.Rect(0, 0, page.Width, len(halves)*page.Height))
		for half, paint := range halves {
			for i := range page.Pix {
				putTexel(mip.Pix[4*(half*len(page.Pix)+i):], paint(level, i), shape.Channels)
			}
		}
		t.Mips = append(t.Mips, mip)
	}
	return t
}

func putTexel(into []uint8, texel Vector, channels int) {
	if channels == 1 {
		texel[1], texel[2] = texel[0], texel[0]
	}
	if channels < 4 {
		texel[3] = 1
	}
	for c, v := range texel {
		into[c] = toByte(v)
	}
}
