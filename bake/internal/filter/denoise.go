package filter

import (
	"slices"

	"kiln/bake/internal/trace"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// blur takes steps of averaging each value with its neighbours. It overwrites values and spare, and
// returns the result and the other one.
func (g *graph) blur(t *pool.Task, values, spare trace.Plane, steps int) (blurred, free trace.Plane) {
	for range steps {
		t.For(len(values), 4*tile, func(_ *pool.Task, from, to int) {
			for i := from; i < to; i++ {
				n := &g.nodes[i]
				mean, noise := values[i].Mean.Scale(n.own), values[i].Noise*n.own
				for k, j := range &n.links {
					mean, noise = mean.AddScaled(values[j].Mean, n.weights[k]), noise+values[j].Noise*n.weights[k]
				}
				spare[i] = trace.Estimate{Mean: mean, Noise: noise}
			}
		})
		values, spare = spare, values
	}
	return values, spare
}

// bands run from fine detail to coarse.
var bands = [...]struct {
	blur   int // the steps of blurring that part it from the next
	window int // the steps over which its strength is judged
	// noiseScale scales its estimate of noise. A texel's rays are spread more evenly than either half of them,
	// so the halves overstate noise, and would flatten broad gradients.
	noiseScale float32
}{{1, 5, 0.85}, {2, 6, 0.85}, {5, 8, 0.75}, {12, 8, 0.6}}

// denoise filters values in place. It splits them into bands of detail, and keeps of each band, place
// by place, the share that stands above that band's noise: a local Wiener filter over a Laplacian
// pyramid (Lee, "Digital Image Enhancement and Noise Filtering by Use of Local Statistics", 1980). So a shadow's edge
// stays, and light without noise is not changed at all. Companions are filtered in just the same way.
func (g *graph) denoise(t *pool.Task, values trace.Plane, companions ...trace.Plane) {
	if !slices.ContainsFunc(values, func(e trace.Estimate) bool { return e.Noise != 0 }) {
		return
	}
	buffer := func() trace.Plane { return make(trace.Plane, len(values)) }
	coarse, detail, power, spare := slices.Clone(values), buffer(), buffer(), buffer()
	var coarser []trace.Plane
	for _, companion := range companions {
		coarser = append(coarser, slices.Clone(companion))
	}
	for _, band := range bands {
		copy(detail, coarse)
		coarse, spare = g.blur(t, coarse, spare, band.blur)
		t.For(len(values), 4*tile, func(_ *pool.Task, from, to int) {
			for i := from; i < to; i++ {
				d := &detail[i]
				d.Mean, d.Noise = d.Mean.Sub(coarse[i].Mean), d.Noise-coarse[i].Noise
				power[i] = trace.Estimate{Mean: d.Mean.Mul(d.Mean), Noise: d.Noise * d.Noise}
			}
		})
		power, spare = g.blur(t, power, spare, band.window)
		t.For(len(values), 4*tile, func(_ *pool.Task, from, to int) {
			for i := from; i < to; i++ {
				drop := noiseShare(&power[i], band.noiseScale)
				values[i].Mean = values[i].Mean.AddScaled(detail[i].Mean, -drop)
				values[i].Noise -= drop * detail[i].Noise
			}
		})
		for k, companion := range companions {
			copy(detail, coarser[k])
			coarser[k], spare = g.blur(t, coarser[k], spare, band.blur)
			for i := range companion {
				companion[i].Mean = companion[i].Mean.AddScaled(detail[i].Mean.Sub(coarser[k][i].Mean),
					-noiseShare(&power[i], band.noiseScale))
			}
		}
	}
	for i := range values {
		values[i].Mean = nonNegative(values[i].Mean)
	}
}

// noiseShare returns how much of a band's power is noise, which is the share of it to drop.
func noiseShare(power *trace.Estimate, noiseScale float32) float32 {
	if all := power.Mean.Luminance(); noiseScale*power.Noise < all {
		return noiseScale * power.Noise / all
	}
	return 1
}

func nonNegative(c scene.RGB) scene.RGB {
	return scene.RGB{R: max(c.R, 0), G: max(c.G, 0), B: max(c.B, 0)}
}

// anchor takes the work of a denoiser that saw only pages, and holds it to the world: no texel may
// leave the range of the noisy ones that it is linked to, and the broad level of the light is put
// back to theirs. It leaves the result in values.
func (g *graph) anchor(t *pool.Task, values trace.Plane, denoised []scene.RGB) {
	lost, spare := make(trace.Plane, len(values)), make(trace.Plane, len(values))
	ceiling := make([]float32, len(values))
	for i := range values {
		for _, j := range &g.nodes[i].links {
			for _, k := range &g.nodes[j].links {
				ceiling[i] = max(ceiling[i], values[i].Mean.Peak(), values[j].Mean.Peak(), values[k].Mean.Peak())
			}
		}
		if peak := denoised[i].Peak(); peak > ceiling[i] {
			denoised[i] = denoised[i].Scale(ceiling[i] / peak)
		}
		lost[i] = trace.Estimate{Mean: values[i].Mean.Sub(denoised[i]), Noise: values[i].Noise}
	}
	lost, _ = g.blur(t, lost, spare, 24)
	for i := range values {
		values[i] = trace.Estimate{Mean: nonNegative(denoised[i].Add(lost[i].Mean)), Noise: lost[i].Noise}
	}
}
