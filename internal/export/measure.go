package export

import (
	"context"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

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
	// Step is, for Unreal, the 99th percentile of what a texel's light changes by from one byte to the next.
	Step float64 `json:"step,omitempty"`
}

// floorOf returns the least luminance that an error is taken as a share of, so that near-black counts for little.
func floorOf(pages []*scene.Page) float32 {
	const shareOfMean, least = 0.02, 1e-12
	var sum, count float64
	for _, page := range pages {
		for i, c := range page.Coverage {
			if c == scene.Mapped {
				sum, count = sum+float64(page.Pix[i].Luminance()), count+1
			}
		}
	}
	return float32(max(shareOfMean*sum/max(count, 1), least))
}

func distance(a, b float32) float32 { return max(a-b, b-a) }

func lightError(baked, decoded scene.RGB, floor float32) float32 {
	return max(distance(baked.R, decoded.R), distance(baked.G, decoded.G), distance(baked.B, decoded.B)) / max(baked.Luminance(), floor)
}

func mapError(baked, decoded scene.RGBA) float32 {
	return max(distance(baked.R, decoded.R), distance(baked.G, decoded.G), distance(baked.B, decoded.B), distance(baked.A, decoded.A))
}

// histogram counts errors in bins under 1% wide, which are the top bits of a float32.
type histogram struct {
	bins    map[uint16]int
	count   int
	sum     float64
	worst   float32
	worstAt int // a texel of the page that was added

	centres *histogram // of the samples at texels' centres alone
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

// spreadOf sums up the errors of several pages, and says which page has the worst.
func spreadOf(pages []*histogram) (s quality.Spread, worstPage int) {
	bins, count := map[uint16]int{}, 0
	for i, h := range pages {
		for bin, n := range h.bins {
			bins[bin] += n
		}
		count, s.Mean = count+h.count, s.Mean+h.sum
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

const bakedBorder = "border.bin"

// A decoded border is kept for each form of the light, to measure against a neighbour that changes later.
func borderName(light string) string { return ".border-" + light + ".bin" }

func isBorder(name string) bool { return strings.HasPrefix(name, ".border-") }

// measure takes all figures but the border seams, and swaps the baked border for the decoded ones.
func (d *draft) measure(e *encoder, pages []*encodedPage) {
	delete(d.files, bakedBorder)
	d.Lights, d.Maps = map[string]Light{}, map[string]quality.Spread{}
	if len(pages) == 0 {
		return
	}
	for name, first := range pages[0].lights {
		var errors, centres, steps []*histogram
		var textures [][][]scene.RGBA
		for _, page := range pages {
			form := page.lights[name]
			errors, centres = append(errors, form.errors), append(centres, form.errors.centres)
			textures = append(textures, form.textures)
			if form.steps != nil {
				steps = append(steps, form.steps)
			}
		}
		step, _ := spreadOf(steps)
		light, worst := Light{Step: step.P99}, 0
		light.AtTexels, _ = spreadOf(centres)
		light.Error, worst = spreadOf(errors)
		if light.Error.Worst > 0 {
			light.Worst = placeOf(d.Chunk, worst, errors[worst].worstAt)
		}
		light.Inside, d.files[borderName(name)] = e.seams.Measure(textures, first.decode)
		d.Lights[name] = light
	}
	for name := range pages[0].errors {
		var errors []*histogram
		for _, page := range pages {
			if h := page.errors[name]; h != nil {
				errors = append(errors, h)
			}
		}
		d.Maps[name], _ = spreadOf(errors)
	}
	d.countClipped(ceilingOf(e.Export))
}

func (d *draft) countClipped(most float64) {
	var page, texel int
	for p, from := range d.Pages {
		for i, c := range from.Pix {
			if from.Coverage[i] != scene.Mapped {
				continue
			}
			peak := float64(max(c.R, c.G, c.B))
			d.Mapped++
			if most > 0 && peak > most {
				d.Clipped++
			}
			if peak > d.Peak {
				d.Peak, page, texel = peak, p, i
			}
		}
	}
	if d.Peak > 0 {
		d.Brightest = placeOf(d.Chunk, page, texel)
	}
}

// placeOf returns the point of a surface that is nearest to a texel's centre, or close to it.
func placeOf(c *scene.Chunk, page, texel int) (place quality.Place) {
	width, height := c.Pages[page].Width, c.Pages[page].Height
	target, nearest := mgl64.Vec2{float64(texel%width) + 0.5, float64(texel/width) + 0.5}, math.Inf(1)
	for i := range c.Renderers {
		r := &c.Renderers[i]
		if r.Page != page {
			continue
		}
		for _, t := range r.Mesh.Triangles {
			var corners [3]mgl64.Vec2
			for k, v := range t {
				uv, at := r.Mesh.Lightmap[v], r.ScaleOffset
				corners[k] = mgl64.Vec2{float64(uv.X*at[0]+at[2]) * float64(width), float64(uv.Y*at[1]+at[3]) * float64(height)}
			}
			w := mgl64.Mat2FromCols(corners[1].Sub(corners[0]), corners[2].Sub(corners[0])).Inv().Mul2x1(target.Sub(corners[0]))
			weights := mgl64.Vec3{max(1-w[0]-w[1], 0), max(w[0], 0), max(w[1], 0)}
			weights = weights.Mul(1 / (weights[0] + weights[1] + weights[2]))
			found := corners[0].Mul(weights[0]).Add(corners[1].Mul(weights[1])).Add(corners[2].Mul(weights[2]))
			if off := found.Sub(target).LenSqr(); off < nearest {
				nearest, place = off, quality.Place{Object: quality.Object{Name: r.Name, File: r.File, ID: r.ID}}
				for k, v := range t {
					place.Position = place.Position.Add(r.Mesh.Positions[v].Transformed(&r.Transform).Mul(weights[k]))
				}
			}
		}
	}
	return place
}

// measureBorders measures a chunk's seams with those that it touches, unless none of them has changed.
func (j *job) measureBorders(_ context.Context, c *chunk) error {
	group := append([]*chunk{c}, j.touching(c.ID, c.Bounds)...)
	var keys []scene.Hash
	for _, member := range group {
		keys = append(keys, member.key)
	}
	key := scene.HashOf(readable(keys))
	if c.receipt.Neighbours == key {
		return nil
	}
	for name, light := range c.receipt.Measures.Lights {
		var borders [][]byte
		for _, member := range group {
			if _, has := member.receipt.Files[borderName(name)]; has || member == c {
				data, err := os.ReadFile(j.to.Path(member.dir + "/" + borderName(name)))
				if err != nil {
					return err
				}
				borders = append(borders, data)
			}
		}
		var err error
		decode := decoderOf(&j.Profile, name)
		if light.Border, err = seam.MeasureDecodedBorder(borders[0], borders[1:], decode); err != nil {
			return err
		}
		c.receipt.Measures.Lights[name] = light
	}
	c.receipt.Neighbours = key
	return j.to.Write(c.receipt.file(c.dir))
}
