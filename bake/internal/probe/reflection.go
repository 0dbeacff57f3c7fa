package probe

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/sample"
	"kiln/bake/internal/surface"
	"kiln/bake/light"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// cubemap is a reflection probe without its name.
type cubemap struct {
	position mgl64.Vec3
	box      scene.Box
	mips     []cube
}

func (c *cubemap) reflection(name string) scene.Reflection {
	r := scene.Reflection{Name: name, Position: c.position, Box: c.box, Mips: make([][6]*scene.Picture, len(c.mips))}
	for i, mip := range c.mips {
		for face := range r.Mips[i] {
			r.Mips[i][face] = scene.NewPicture(mip.size, mip.size)
			copy(r.Mips[i][face].Pix, mip.pix[face*mip.size*mip.size:])
		}
	}
	return r
}

func (t *tracing) traceCubemaps() (cubes []layeredCube) {
	markers, s := t.Probes.Reflections, &t.probers[t.task.Worker()]
	if t.Probes.AutoReflection {
		markers = []scene.Marker{{Position: s.openPlace(t.Probes.Space)}}
	}
	for _, m := range markers {
		if m.Box.Empty() || m.Box.Min == m.Box.Max {
			m.Box = s.room(m.Position, t.Probes.Space)
		}
		cubes = append(cubes, t.renderCube(m.Position, m.Box))
	}
	return cubes
}

// openPlace returns a place at eye height with room around it, low down and near the middle of a space.
func (s *prober) openPlace(space scene.Box) mgl64.Vec3 {
	const tries, eye, ample, margin = 7, 1.7, 8, 0.1
	size, middle := space.Size(), space.Center()
	best, bestScore := mgl64.Vec3{middle[0], space.Max[1] + margin, middle[2]}, math.Inf(-1)
	for i := range tries * tries {
		x, z := space.Min[0]+size[0]*(float64(i%tries)+0.5)/tries, space.Min[2]+size[2]*(float64(i/tries)+0.5)/tries
		for _, room := range s.storeys(nil, x, z, space.Min[1]-margin, space.Max[1]+margin) {
			at := mgl64.Vec3{x, min(room.floor+eye, (room.floor+room.ceiling)/2), z}
			_, crowded := s.crowding(at, (at[1]-room.floor)/4)
			if crowded || at[1]-room.floor < margin || s.buried(at) {
				continue
			}
			// Open sky above counts for nothing, or a roof would always beat the room under it.
			free := float64(ample)
			for k, hit := range s.look(at, allRound[:]) {
				if hit.Triangle >= 0 && allRound[k].Y > -0.2 {
					free = min(free, float64(hit.Distance))
				}
			}
			aside := math.Hypot(x-middle[0], z-middle[2]) / max(size[0], size[2], margin)
			aloft := (room.floor - space.Min[1]) / max(size[1]-s.job.Settings.Probes.Height, eye)
			if score := math.Log(free) - 3*aside - 6*aloft; score > bestScore {
				best, bestScore = at, score
			}
		}
	}
	return best
}

// room returns the box that the walls around a place make. Each side is where most of a fan of rays
// ends, which looks past furniture and through no window. An open side is that of the space.
func (s *prober) room(at mgl64.Vec3, space scene.Box) scene.Box {
	const across = 7
	box := space.Union(scene.Box{Min: at, Max: at}.Grow(1))
	for side := range 6 {
		axis, sign := side/2, float64(1-2*(side%2))
		var fan [across * across]scene.Vec3
		for i := range fan {
			var d mgl64.Vec3
			d[axis], d[(axis+1)%3], d[(axis+2)%3] = sign, (float64(i%across)-3.1)/6, (float64(i/across)-2.9)/6
			fan[i] = scene.Narrow(d)
		}
		// Rays that end on the floor or on another side say nothing of this one.
		var depths []float64
		for _, hit := range s.look(at, fan[:]) {
			if hit.Triangle < 0 {
				depths = append(depths, math.Inf(1))
			} else if math.Abs(s.Face(hit.Triangle).Normal.Wide()[axis]) > 0.5 {
				depths = append(depths, float64(hit.Distance))
			}
		}
		slices.Sort(depths)
		if len(depths) > 0 && !math.IsInf(depths[len(depths)/2], 1) {
			[2]*mgl64.Vec3{&box.Max, &box.Min}[side%2][axis] = at[axis] + sign*depths[len(depths)/2]
		}
	}
	return box
}

// features is what the filter knows of a cubemap's texel.
type features struct {
	point, normal scene.Vec3 // no normal if it shows anything but one matt surface
	albedo        scene.RGB
}

// layeredCube is a reflection probe as it was traced.
type layeredCube struct {
	position mgl64.Vec3
	box      scene.Box
	size     int
	guides   []features
	// These have each layer of each texel in turn: its mean, and the standard error of its luminance.
	pix    []scene.RGB
	errors []float32
}

// renderCube finds the radiance that arrives at a place.
func (t *tracing) renderCube(at mgl64.Vec3, box scene.Box) layeredCube {
	size, layers, seed := t.Settings.Reflections.Size, len(t.Groups), seedAt(at)
	count, samples := 6*size*size, max(t.Settings.Trace.Samples/4, 16)
	c := layeredCube{
		at, box, size, make([]features, count), make([]scene.RGB, count*layers), make([]float32, count*layers),
	}
	t.task.For(count, max(1<<13/samples, 1), func(task *pool.Task, from, to int) {
		s := &t.probers[task.Worker()]
		directions, found := make([]scene.Vec3, samples), make([]scene.RGB, samples*layers)
		for i := from; i < to; i++ {
			own := sample.Mix(seed + uint32(i))
			sequence := sample.ForTexel(own, 0, 0, samples)
			for k := range directions {
				u, v := sequence.At(k)
				directions[k] = cube{size: size}.direction(i, u, v)
			}
			s.Incoming(s.local(at), directions, sample.Mix(own), found)
			c.guides[i] = s.features(at, directions[:min(samples, surface.Batch)], own)
			for k := range layers {
				c.pix[i*layers+k], c.errors[i*layers+k] = average(found[k:], layers, samples)
			}
		}
	})
	return c
}

// average returns the mean of some samples that lie a stride apart, and the standard error of its luminance.
func average(found []scene.RGB, stride, samples int) (mean scene.RGB, deviation float32) {
	var squares float64
	for i := range samples {
		luminance := float64(found[i*stride].Luminance())
		mean, squares = mean.Add(found[i*stride]), squares+luminance*luminance
	}
	mean = mean.Scale(1 / float32(samples))
	luminance := float64(mean.Luminance())
	return mean, float32(math.Sqrt(max(squares/float64(samples)-luminance*luminance, 0) / float64(samples-1)))
}

// mix returns the true light, with its mips. The layers' errors are taken to be independent.
func (l *layeredCube) mix(task *pool.Task, layers light.Layers, denoise bool) cubemap {
	c := newCube(l.size)
	variances := make([]float32, len(c.pix))
	for i := range c.pix {
		first := i * len(layers)
		c.pix[i] = layers.Mix(l.pix[first:])
		for k := range layers {
			deviation := l.errors[first+k] * layers[k].LuminanceGain(l.pix[first+k])
			variances[i] += deviation * deviation
		}
	}
	if denoise {
		c = c.denoise(task, l.guides, variances)
	}
	return cubemap{l.position, l.box, c.mips(task)}
}

// features finds the surface that some directions show.
func (s *prober) features(from mgl64.Vec3, directions []scene.Vec3, seed uint32) (g features) {
	var weights [surface.Batch]scene.RGB
	count, share, random := len(directions), 1/float32(len(directions)), sample.ForTexel(seed, 0, 0, 1).Random()
	for i, direction := range directions {
		s.rays[i] = surface.Endless(s.local(from), direction)
	}
	s.Closest(s.rays[:count], s.hits[:count], weights[:count], &random)
	s.PreferFronts(s.rays[:count], s.hits[:count])
	for i, hit := range s.hits[:count] {
		if hit.Triangle < 0 || s.Face(hit.Triangle).Material.Emits {
			return features{}
		}
		f := s.Face(hit.Triangle)
		g.point, g.normal = g.point.AddScaled(directions[i], hit.Distance*share), g.normal.AddScaled(f.Normal, share)
		g.albedo = g.albedo.AddScaled(f.Material.Albedo(f.Location(hit.U, hit.V)), share)
	}
	g.normal = g.normal.Unit()
	return g
}

// denoise averages the light on each texel's surface with that of the texels around, where they lie
// in one plane and differ by no more than noise does. It divides textures out, so they stay sharp.
// It overwrites the variances, which are those of the texels' luminance.
func (c cube) denoise(task *pool.Task, guides []features, variances []float32) cube {
	const radius, minAlbedo = 2, 0.02
	lights := make([]scene.RGB, len(c.pix))
	tints := make([]scene.RGB, len(c.pix))
	for i, g := range guides {
		tint := g.albedo.Add(scene.Grey(minAlbedo))
		tints[i], lights[i] = tint, scene.RGB{R: c.pix[i].R / tint.R, G: c.pix[i].G / tint.G, B: c.pix[i].B / tint.B}
		variances[i] /= tint.Luminance() * tint.Luminance()
	}
	clean := cube{c.size, slices.Clone(c.pix)}
	task.For(len(c.pix), 1024, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			g, x, y := &guides[i], i%c.size, i/c.size%c.size
			change, slack := scene.RGB{}, 0.02*g.point.Len()
			for dy := max(-radius, -y); dy <= min(radius, c.size-1-y); dy++ {
				for dx := max(-radius, -x); dx <= min(radius, c.size-1-x); dx++ {
					k := i + dy*c.size + dx
					rise, step := guides[k].point.Sub(g.point).Dot(g.normal), lights[k].Sub(lights[i])
					// Texels trade equal amounts, so the filter neither makes light nor loses it.
					gap := step.Luminance()
					if guides[k].normal.Dot(g.normal) > 0.9 && rise*rise <= slack*slack &&
						gap*gap < 9*(variances[i]+variances[k]) {
						change = change.AddScaled(step, 1.0/((2*radius+1)*(2*radius+1)))
					}
				}
			}
			if change != (scene.RGB{}) {
				clean.pix[i] = lights[i].Add(change).Mul(tints[i])
			}
		}
	})
	return clean
}
