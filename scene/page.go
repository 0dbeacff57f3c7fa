package scene

import (
	"kiln/probe"
	"slices"
)

// Chunk is one baked piece of the world, as an engine gets it.
type Chunk struct {
	ID        string
	Renderers []Renderer
	Pages     []*Page

	Probes      *probe.Set // nil if it has none
	Volume      *probe.Volume
	Reflections []Reflection
	Placed      []PlacedProbe
}

// Renderer is an object bound to its lightmap.
type Renderer struct {
	Object
	Receive    Receive
	LOD        int  // its level in a LOD group; 0 otherwise
	Shadowless bool // it casts no shadow
	// Page indexes Chunk.Pages, and is −1 for an object without a lightmap.
	Page int
	// ScaleOffset takes Mesh.Lightmap to the page: uv × (sx, sy) + (ox, oy), from the top left.
	ScaleOffset [4]float32
	// VertexLight is irradiance / π at each of Mesh.Positions, if Receive is ReceiveVertices.
	VertexLight []RGB
	// Dimmed is the share of its materials' emission that the chunk's scenario takes away.
	Dimmed float32
	// Origin is set on a lightmapped renderer that has just been baked. Instances share it.
	Origin *Origin
}

// Coverage says what a texel of a page is for.
type Coverage uint8

// The kinds of texel.
const (
	Empty   Coverage = iota // never read
	Padding                 // a copy of its neighbours, for filtering and mips
	Mapped                  // on a surface
	Buried                  // on a surface, inside other geometry
)

// Page is one lightmap. A texel holds irradiance / π.
type Page struct {
	Picture
	Coverage []Coverage // indexed as Pix is
	Maps     []Map
}

// NewPage returns an empty page.
func NewPage(width, height int) *Page {
	return &Page{Picture: *NewPicture(width, height), Coverage: make([]Coverage, width*height)}
}

// Clone returns a copy that shares no texel with the page.
func (p *Page) Clone() *Page {
	page := *p
	page.Pix, page.Coverage, page.Maps = slices.Clone(p.Pix), slices.Clone(p.Coverage), slices.Clone(p.Maps)
	for i := range page.Maps {
		page.Maps[i].Pix = slices.Clone(p.Maps[i].Pix)
	}
	return &page
}

// Mips returns the page and each smaller level down to one texel. A texel averages only the mapped
// texels under it, so neither padding nor buried texels darken a chart's rim. One with none under
// it takes after its neighbours. The smaller levels have colour only.
func (p *Page) Mips() []*Page {
	weights := make([]float32, len(p.Pix))
	for i, c := range p.Coverage {
		if c == Mapped {
			weights[i] = 1
		}
	}
	levels := []*Page{p}
	for p.Width > 1 || p.Height > 1 {
		p, weights = p.halve(weights)
		levels = append(levels, p)
	}
	return levels
}

func (p *Page) halve(weights []float32) (*Page, []float32) {
	half := NewPage(max(p.Width/2, 1), max(p.Height/2, 1))
	halfWeights := make([]float32, len(half.Pix))
	for y := range p.Height {
		row := (2*y + 1) * half.Height / (2 * p.Height) * half.Width
		for x := range p.Width {
			from, to := y*p.Width+x, row+(2*x+1)*half.Width/(2*p.Width)
			half.Pix[to] = half.Pix[to].AddScaled(p.Pix[from], weights[from])
			halfWeights[to] += weights[from]
		}
	}
	for i, w := range halfWeights {
		if w > 0 {
			half.Pix[i], half.Coverage[i] = half.Pix[i].Scale(1/w), Mapped
		}
	}
	half.Dilate(2)
	return half, halfWeights
}

// Dilate fills the empty texels within some steps of a filled one with the mean of their filled
// neighbours, and marks them as padding.
func (p *Page) Dilate(steps int) {
	var filled []int
	for range steps {
		filled = filled[:0]
		for y := range p.Height {
			for x := range p.Width {
				if i := y*p.Width + x; p.Coverage[i] == Empty && p.takeFromNeighbours(x, y) {
					filled = append(filled, i)
				}
			}
		}
		for _, i := range filled {
			p.Coverage[i] = Padding
		}
	}
}

func (p *Page) takeFromNeighbours(x, y int) bool {
	filled := make([]int, 0, 8)
	for j := max(y-1, 0); j <= min(y+1, p.Height-1); j++ {
		for i := j*p.Width + max(x-1, 0); i <= j*p.Width+min(x+1, p.Width-1); i++ {
			if p.Coverage[i] != Empty {
				filled = append(filled, i)
			}
		}
	}
	if len(filled) == 0 {
		return false
	}
	var sum RGB
	share := 1 / float32(len(filled))
	for _, i := range filled {
		sum = sum.AddScaled(p.Pix[i], share)
	}
	p.Pix[y*p.Width+x] = sum
	for _, m := range p.Maps {
		var sum RGBA
		for _, i := range filled {
			sum = RGBA{sum.AddScaled(m.Pix[i].RGB, share), sum.A + m.Pix[i].A*share}
		}
		m.Pix[y*p.Width+x] = sum
	}
	return true
}
