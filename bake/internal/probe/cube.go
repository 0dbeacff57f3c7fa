package probe

import (
	"math"

	"kiln/bake/internal/sample"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// cube is six square faces, one after another, each with its top row first.
type cube struct {
	size int
	pix  []scene.RGB
}

func newCube(size int) cube { return cube{size, make([]scene.RGB, 6*size*size)} }

// direction returns the unit direction through a texel, at a place in it from its top left corner.
func (c cube) direction(texel int, u, v float32) scene.Vec3 {
	scale := 2 / float32(c.size)
	a, b := (float32(texel%c.size)+u)*scale-1, (float32(texel/c.size%c.size)+v)*scale-1
	return [6]scene.Vec3{
		{X: 1, Y: -b, Z: -a}, {X: -1, Y: -b, Z: a}, {X: a, Y: 1, Z: b}, {X: a, Y: -1, Z: -b},
		{X: a, Y: -b, Z: 1}, {X: -a, Y: -b, Z: -1},
	}[texel/(c.size*c.size)].Unit()
}

// solidAngle returns how much of the sphere a texel covers.
func (c cube) solidAngle(texel int) float32 {
	scale := 2 / float64(c.size)
	a, b := float64(texel%c.size)*scale-1, float64(texel/c.size%c.size)*scale-1
	toCorner := func(a, b float64) float64 { return math.Atan2(a*b, math.Sqrt(a*a+b*b+1)) }
	return float32(toCorner(a, b) - toCorner(a+scale, b) - toCorner(a, b+scale) + toCorner(a+scale, b+scale))
}

// under returns the texels of the next larger size that make up one of this.
func (c cube) under(texel int) [4]int {
	first := texel/c.size*4*c.size + texel%c.size*2
	return [4]int{first, first + 1, first + 2*c.size, first + 2*c.size + 1}
}

// halve returns the cube at half the size, with the same energy.
func (c cube) halve() cube {
	half := newCube(c.size / 2)
	for i := range half.pix {
		var sum scene.RGB
		var whole float32
		for _, k := range half.under(i) {
			angle := c.solidAngle(k)
			sum, whole = sum.AddScaled(c.pix[k], angle), whole+angle
		}
		half.pix[i] = sum.Scale(1 / whole)
	}
	return half
}

// roughness returns the perceptual roughness r at which Unity reads a mip: mip = 6r(1.7 − 0.7r).
func roughness(mip int) float32 {
	return (1.7 - sample.Sqrt(1.7*1.7-4*0.7*float32(min(mip, 6))/6)) / 1.4
}

// level is a cube that is ready to be summed over.
type level struct {
	cube
	directions []scene.Vec3
	angles     []float32
}

// mips returns the cube and each smaller size down to one texel, filtered for rising roughness.
func (c cube) mips(task *pool.Task) []cube {
	var levels []level
	for source := c; ; source = source.halve() {
		l := level{source, make([]scene.Vec3, len(source.pix)), make([]float32, len(source.pix))}
		for i := range source.pix {
			l.directions[i], l.angles[i] = source.direction(i, 0.5, 0.5), source.solidAngle(i)
		}
		levels = append(levels, l)
		if source.size == 1 {
			break
		}
	}
	// A mip is filtered at a larger size and then averaged, so that no light falls between its texels.
	const minWorking = 8
	mips, working := []cube{c}, 0
	for mip := 1; mip < len(levels); mip++ {
		if levels[mip-1].size >= minWorking {
			working = mip - 1
		}
		alpha := roughness(mip) * roughness(mip)
		filtered := newCube(levels[working].size)
		task.For(len(filtered.pix), 128, func(_ *pool.Task, from, to int) {
			for i := from; i < to; i++ {
				l := lobe{normal: levels[working].directions[i], alphaSquared: alpha * alpha}
				for face := range 6 {
					l.gather(levels[working:], face)
				}
				filtered.pix[i] = l.light.Scale(1 / l.weight)
			}
		})
		for filtered.size > levels[mip].size {
			filtered = filtered.halve()
		}
		mips = append(mips, filtered)
	}
	return mips
}

// lobe sums light under GGX, seen along the normal as engines assume (Karis, "Real Shading in
// Unreal Engine 4", 2013).
type lobe struct {
	normal       scene.Vec3
	alphaSquared float32
	light        scene.RGB
	weight       float32
}

// gather adds a texel of the last level: whole if the lobe changes little across it, or else in parts.
// This has no noise, even about a sun, and takes a few hundred steps.
func (l *lobe) gather(levels []level, texel int) {
	const finesse = 5 // a texel's squared distance is at least this many times its solid angle
	last := &levels[len(levels)-1]
	cosine, angle := last.directions[texel].Dot(l.normal), last.angles[texel]
	if cosine < 0 && cosine*cosine > angle {
		return
	}
	if len(levels) > 1 && finesse*angle > min(2-2*cosine+4*l.alphaSquared, 1) {
		for _, part := range last.under(texel) {
			l.gather(levels[:len(levels)-1], part)
		}
	} else if cosine > 0 {
		sineSquared := max(1-cosine, 0) / 2 // of the angle to the half vector
		spread := sineSquared + (1-sineSquared)*l.alphaSquared
		weight := cosine * angle / (spread * spread)
		l.light, l.weight = l.light.AddScaled(last.pix[texel], weight), l.weight+weight
	}
}
