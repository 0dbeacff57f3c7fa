package encode

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/seam"
	"kiln/scene"
	"kiln/scene/quality"
)

// Measures are one chunk's figures, taken on its textures as they decode. Errors are fractions.
type Measures struct {
	Memory Memory `json:"memory"`
	// Lights has each form of the whole light: "color", or Unreal's "hq" and "lq".
	Lights map[string]Light `json:"lights"`
	// Maps has the encoding errors of the other textures.
	Maps map[string]quality.Spread `json:"maps,omitempty"`

	Mapped    int           `json:"mapped"`  // texels
	Clipped   int           `json:"clipped"` // those of them that are past what the encoding holds
	Peak      float64       `json:"peak"`    // the brightest channel of any of them, as baked
	Brightest quality.Place `json:"brightest,omitzero"`
}

// Memory is what a GPU holds of a chunk's light, in bytes.
type Memory struct {
	Pages       int64 `json:"pages"` // with their maps and mips
	Volume      int64 `json:"volume"`
	Reflections int64 `json:"reflections"`
}

// Total returns all of it.
func (m Memory) Total() int64 { return m.Pages + m.Volume + m.Reflections }

// Light is how one form of a chunk's light differs from what was baked.
type Light struct {
	Error quality.Spread `json:"encoding_error"`
	Worst quality.Place  `json:"worst,omitzero"`
	// AtTexels is the error at the centres of texels alone, where filtering has no part in it.
	AtTexels quality.Spread `json:"texel_error"`
	Inside   seam.Decoded   `json:"inside_seam"`
	Border   seam.Decoded   `json:"border_seam"`
	// Step is, for Unreal and RGBD, the 99th percentile of what a texel's light changes by from one byte to the next.
	Step float64 `json:"step,omitempty"`
}

// floorOf returns the minimum luminance that an error is taken as a share of, so that near-black counts for little.
func floorOf(pages []*scene.Page) float32 {
	const shareOfMean, minFloor = 0.02, 1e-12
	var sum, count float64
	for _, page := range pages {
		for i, c := range page.Coverage {
			if c == scene.Mapped {
				sum, count = sum+float64(page.Pix[i].Luminance()), count+1
			}
		}
	}
	return float32(max(shareOfMean*sum/max(count, 1), minFloor))
}

func distance(a, b float32) float32 { return max(a-b, b-a) }

func difference(a, b scene.RGB) float32 {
	return max(distance(a.R, b.R), distance(a.G, b.G), distance(a.B, b.B))
}

func lightError(baked, decoded scene.RGB, floor float32) float32 {
	return difference(baked, decoded) / max(baked.Luminance(), floor)
}

func mapError(a, b scene.RGBA) float32 { return max(difference(a.RGB, b.RGB), distance(a.A, b.A)) }

// histogram counts errors in bins under 1% wide, which are the top bits of a float32.
type histogram struct {
	bins    map[uint16]int
	count   int
	sum     float64
	worst   float32
	worstAt int // a texel of the page that was added
}

func newHistogram() *histogram { return &histogram{bins: map[uint16]int{}} }

func (h *histogram) add(e float32, texel int) {
	h.bins[uint16(math.Float32bits(e)>>16)]++
	h.count++
	h.sum += float64(e)
	if e > h.worst {
		h.worst, h.worstAt = e, texel
	}
}

// spreadOf sums up the errors of several pages, and says which page has the worst. A page may have none.
func spreadOf(pages []*histogram) (s quality.Spread, worstPage int) {
	bins, count := map[uint16]int{}, 0
	for i, h := range pages {
		h = cmp.Or(h, &histogram{})
		for bin, n := range h.bins {
			bins[bin] += n
		}
		count += h.count
		s.Mean += h.sum
		if float64(h.worst) > s.Worst {
			s.Worst, worstPage = float64(h.worst), i
		}
	}
	s.Mean /= float64(max(count, 1))
	below := 0
	for _, bin := range slices.Sorted(maps.Keys(bins)) {
		below += bins[bin]
		if 100*below >= 99*count {
			s.P99 = min(float64(math.Float32frombits(uint32(bin)<<16|0xFFFF)), s.Worst)
			break
		}
	}
	return s, worstPage
}

// BorderName is that of the decoded border that is kept for each form of the light, to measure against a neighbour
// that changes later.
func BorderName(form string) string { return ".border-" + form + ".bin" }

// measure takes all figures but the border seams, and adds the decoded borders.
func (c *Chunk) measure(pages []*Page) {
	c.Lights, c.Maps = map[string]Light{}, map[string]quality.Spread{}
	if len(pages) == 0 {
		return
	}
	for form := range pages[0].decoded {
		var light Light
		var worst int
		errors := Each(pages, func(p *Page) *histogram { return p.errors[form] })
		light.Error, worst = spreadOf(errors)
		if light.Error.Worst > 0 {
			light.Worst = placeOf(c.Chunk, worst, errors[worst].worstAt)
		}
		light.AtTexels, _ = spreadOf(Each(pages, func(p *Page) *histogram { return p.centreErrors[form] }))
		steps, _ := spreadOf(Each(pages, func(p *Page) *histogram { return p.steps[form] }))
		light.Step = steps.P99
		textures := Each(pages, func(p *Page) [][]scene.RGBA { return p.decoded[form] })
		light.Inside, c.Files[BorderName(form)] = c.Seams.Measure(textures, c.Profile.Layout.Decoder(form))
		c.Lights[form] = light
	}
	names := map[string]*histogram{}
	for _, p := range pages {
		maps.Copy(names, p.mapErrors) // a page lacks the groups that do not light it
	}
	for name := range names {
		c.Maps[name], _ = spreadOf(Each(pages, func(p *Page) *histogram { return p.mapErrors[name] }))
	}
	c.countClipped(c.Profile.Ceiling())
}

func (c *Chunk) countClipped(ceiling float64) {
	var page, texel int
	for p, from := range c.Pages {
		for i, light := range from.Pix {
			if from.Coverage[i] != scene.Mapped {
				continue
			}
			peak := float64(light.Peak())
			c.Mapped++
			if ceiling > 0 && peak > ceiling {
				c.Clipped++
			}
			if peak > c.Peak {
				c.Peak, page, texel = peak, p, i
			}
		}
	}
	if c.Peak > 0 {
		c.Brightest = placeOf(c.Chunk, page, texel)
	}
}

// placeOf returns the point of a surface that is nearest to a texel's centre, or close to it.
func placeOf(c *scene.Chunk, page, texel int) (place quality.Place) {
	width := c.Pages[page].Width
	target := mgl64.Vec2{float64(texel%width) + 0.5, float64(texel/width) + 0.5}
	nearest := math.Inf(1)
	eachTriangle(c, page, func(r *scene.Renderer, t [3]uint32, at [3]mgl64.Vec2) {
		w := mgl64.Mat2FromCols(at[1].Sub(at[0]), at[2].Sub(at[0])).Inv().Mul2x1(target.Sub(at[0]))
		weights := mgl64.Vec3{max(1-w[0]-w[1], 0), max(w[0], 0), max(w[1], 0)}
		weights = weights.Mul(1 / (weights[0] + weights[1] + weights[2]))
		found := at[0].Mul(weights[0]).Add(at[1].Mul(weights[1])).Add(at[2].Mul(weights[2]))
		if off := found.Sub(target).LenSqr(); off < nearest {
			nearest = off
			place = quality.Place{Object: quality.Object{Name: r.Name, File: r.File, ID: r.ID}}
			for k, v := range t {
				place.Position = place.Position.Add(r.Mesh.Positions[v].Transformed(&r.Transform).Mul(weights[k]))
			}
		}
	})
	return place
}

// Peak returns the brightest channel that filtering can read of a page's light.
func Peak(page *scene.Page) (peak float32) {
	for i, c := range page.Pix {
		if page.Coverage[i] != scene.Empty {
			peak = max(peak, c.Peak())
		}
	}
	return peak
}
