package filter

import (
	"slices"

	"kiln/bake/internal/sample"
	"kiln/bake/internal/trace"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// blur sets into to some values after one or more steps of averaging each with its neighbours. It overwrites spare.
// Into may be the values if the steps are even.
func (g *graph) blur(t *pool.Task, into, values, spare trace.Plane, steps int) {
	for ; steps > 0; steps-- {
		next := [2]trace.Plane{spare, into}[steps%2]
		t.For(len(values), tile, func(_ *pool.Task, from, to int) {
			average(next[from:to], values, g.nodes[from:to], from)
		})
		values = next
	}
}

// averagePortable sets each of a run of values, from the first, to the mean of its node's.
func averagePortable(into, values trace.Plane, nodes []node, first int) {
	for i := range nodes {
		n, own := &nodes[i], &values[first+i]
		mean, noise := own.Mean.Scale(n.own), own.Noise.Scale(n.own)
		for k, j := range &n.links {
			other, weight := &values[j], n.weights[k]
			mean, noise = mean.AddScaled(other.Mean, weight), noise.AddScaled(other.Noise, weight)
		}
		into[i].Mean, into[i].Noise = mean, noise
	}
}

// scales run from fine detail to coarse.
var scales = [...]struct {
	blur int // the steps of blurring that part it from the next
	// noiseScale scales its estimate of noise. Fine detail is mostly noise, which is best overrated, since chance makes
	// some of it look like signal. To overrate it as much in broad gradients would flatten them.
	noiseScale float32
}{{1, 2}, {3, 1.5}, {7, 1.25}, {16, 1}}

// Light seldom changes along both axes at once, so the noise of that band is overrated further.
const bothScale = 1.7

// window is the steps of blurring over which a band's strength is judged. It must be even.
const window = 8

// denoiser splits planes into bands of detail. Each scale has three: what changes along x, along y, and along both.
// Light near a wall or an edge changes across it alone, so it can still be smoothed along it.
type denoiser struct {
	*graph
	task                         *pool.Task
	axes                         [2]*graph
	x, y, both, spare, strengths trace.Plane // the first three are a plane blurred along those axes
}

func newDenoiser(t *pool.Task, g *graph) *denoiser {
	plane := func() trace.Plane { return make(trace.Plane, len(g.nodes)) }
	return &denoiser{g, t, [2]*graph{g.along(t, 0), g.along(t, 1)}, plane(), plane(), plane(), plane(), plane()}
}

// denoise filters values in place. It keeps of each band, place by place, the share that stands above that band's
// noise: a local Wiener filter over undecimated wavelets (Lee, "Digital Image Enhancement and Noise Filtering by Use
// of Local Statistics", 1980). So a shadow's edge stays, and light without noise is not changed at all. Companions are
// filtered in just the same way.
func (d *denoiser) denoise(values trace.Plane, companions ...trace.Plane) {
	if !slices.ContainsFunc(values, func(e trace.Estimate) bool { return e.Noise != scene.RGB{} }) {
		return
	}
	planes := append([]trace.Plane{values}, companions...)
	coarse := make([]trace.Plane, len(planes))
	for i, plane := range planes {
		coarse[i] = slices.Clone(plane)
	}
	for _, scale := range scales {
		for i, plane := range planes {
			d.split(coarse[i], scale.blur)
			if i == 0 {
				d.measure(coarse[0])
			}
			d.dropNoise(plane, coarse[i], scale.noiseScale)
			coarse[i], d.both = d.both, coarse[i]
		}
	}
	for i := range values {
		values[i].Mean = nonNegative(values[i].Mean)
	}
}

func (d *denoiser) split(values trace.Plane, steps int) {
	d.axes[0].blur(d.task, d.x, values, d.spare, steps)
	d.axes[1].blur(d.task, d.y, values, d.spare, steps)
	d.axes[1].blur(d.task, d.both, d.x, d.spare, steps)
}

// bands returns those of the plane that was split last, at one texel.
func (d *denoiser) bands(values trace.Plane, i int) (x, y, both trace.Estimate) {
	x, y = d.y[i].Sub(d.both[i]), d.x[i].Sub(d.both[i])
	return x, y, values[i].Sub(d.x[i]).Sub(x)
}

// measure sets the strengths to the local power of each band and of its noise, with the bands as red, green and blue.
// Bright texels count for less than their power, or their noise would drown the detail of a shadow beside them.
func (d *denoiser) measure(values trace.Plane) {
	power := func(c scene.RGB) float32 { return c.R*c.R + c.G*c.G + c.B*c.B }
	d.task.For(len(values), tile, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			x, y, both := d.bands(values, i)
			weight := 1 / sample.Sqrt(power(d.both[i].Mean)+1e-30)
			d.strengths[i] = trace.Estimate{
				Mean:  scene.RGB{R: power(x.Mean), G: power(y.Mean), B: power(both.Mean)},
				Noise: scene.RGB{R: power(x.Noise), G: power(y.Noise), B: bothScale * power(both.Noise)},
			}.Scale(weight)
		}
	})
	d.blur(d.task, d.strengths, d.strengths, d.spare, window)
}

// dropNoise takes out of a plane the share of each band of some values that is noise.
func (d *denoiser) dropNoise(plane, values trace.Plane, noiseScale float32) {
	share := func(noise, all float32) float32 {
		if noise < all {
			return noise / all * sample.Sqrt(noise/all) // clear detail loses less than Wiener's share
		}
		return 1
	}
	d.task.For(len(values), tile, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			x, y, both := d.bands(values, i)
			all, noise := d.strengths[i].Mean, d.strengths[i].Noise.Scale(noiseScale)
			plane[i] = plane[i].Sub(x.Scale(share(noise.R, all.R))).Sub(y.Scale(share(noise.G, all.G))).
				Sub(both.Scale(share(noise.B, all.B)))
		}
	})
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
	g.blur(t, lost, lost, spare, 24)
	for i := range values {
		values[i] = trace.Estimate{Mean: nonNegative(denoised[i].Add(lost[i].Mean)), Noise: lost[i].Noise}
	}
}
