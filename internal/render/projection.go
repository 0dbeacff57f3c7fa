package render

import (
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// nearPlane is the least depth, in metres, at which things are projected.
const nearPlane = 1e-4

// projection relates the world to a grid of samples. Distances along its rays are depths.
type projection struct {
	eye, right, up, forward mgl64.Vec3
	size                    image.Point
	stepX, stepY            float64 // from one sample to the next, at a depth of 1
	parallel                bool
}

func perspective(c Camera, f Film) projection {
	l := projection{eye: c.Eye, size: image.Pt(f.Width, f.Height).Mul(f.samples())}
	l.right, l.up, l.forward = c.axes()
	l.stepY = 2 * c.spread() / float64(l.size.Y)
	l.stepX = l.stepY * f.pixelAspect()
	return l
}

// overhead looks straight down on an area, from just above its top.
func overhead(area scene.Box, size image.Point) projection {
	return projection{
		eye:   mgl64.Vec3{area.Center()[0], area.Max[1] + 1, area.Center()[2]},
		right: mgl64.Vec3{1, 0, 0}, up: mgl64.Vec3{0, 0, -1}, forward: mgl64.Vec3{0, -1, 0},
		size: size, parallel: true,
		stepX: area.Size()[0] / float64(size.X), stepY: area.Size()[2] / float64(size.Y),
	}
}

// rayGenerator is a projection in the form that makes rays quickly.
type rayGenerator struct {
	corner, across, down, forward scene.Vec3
	parallel                      bool
}

func (l *projection) rayGenerator() rayGenerator {
	across, down := l.right.Mul(l.stepX), l.up.Mul(-l.stepY)
	corner := across.Mul(0.5 - float64(l.size.X)/2).Add(down.Mul(0.5 - float64(l.size.Y)/2))
	return rayGenerator{
		scene.Narrow(corner), scene.Narrow(across), scene.Narrow(down), scene.Narrow(l.forward), l.parallel,
	}
}

// ray returns the ray of a sample, which starts at offset from the eye.
func (f *rayGenerator) ray(x, y int) (offset, direction scene.Vec3) {
	aside := f.corner.AddScaled(f.across, float32(x)).AddScaled(f.down, float32(y))
	if f.parallel {
		return aside, f.forward
	}
	return scene.Vec3{}, f.forward.Add(aside)
}

// local returns a point as metres to the right, up and forward.
func (l *projection) local(p mgl64.Vec3) mgl64.Vec3 {
	p = p.Sub(l.eye)
	return mgl64.Vec3{p.Dot(l.right), p.Dot(l.up), p.Dot(l.forward)}
}

// project returns where a local point lies among the samples.
func (l *projection) project(p mgl64.Vec3) mgl64.Vec2 {
	if !l.parallel {
		p = p.Mul(1 / p[2])
	}
	return mgl64.Vec2{float64(l.size.X)/2 + p[0]/l.stepX, float64(l.size.Y)/2 - p[1]/l.stepY}
}

// inFront cuts the line between two local points down to the part that can be projected.
func (l *projection) inFront(a, b mgl64.Vec3) (from, to mgl64.Vec3, ok bool) {
	if a[2] > b[2] {
		a, b = b, a
	}
	if l.parallel || a[2] >= nearPlane {
		return a, b, true
	}
	return a.Add(b.Sub(a).Mul((nearPlane - a[2]) / (b[2] - a[2]))), b, b[2] > nearPlane
}

// footprint is where a box lies in a picture.
type footprint struct {
	samples image.Rectangle // empty if the box is out of sight
	extent  float64         // its longer side in samples, within the picture or not
	depth   float32         // the least
}

func (l *projection) footprint(box scene.Box) footprint {
	if box.Empty() {
		return footprint{}
	}
	points, seen := corners(box), scene.EmptyBox()
	whole := true
	for i, p := range points {
		points[i] = l.local(p)
		whole = whole && (l.parallel || points[i][2] >= nearPlane)
	}
	for i, p := range points {
		if whole {
			seen = seen.With(l.project(p).Vec3(p[2]))
			continue
		}
		for _, axis := range [...]int{1, 2, 4} {
			if a, b, ok := l.inFront(p, points[i|axis]); ok && i&axis == 0 {
				seen = seen.With(l.project(a).Vec3(0)).With(l.project(b).Vec3(0))
			}
		}
	}
	if seen.Empty() {
		return footprint{}
	}
	x := func(v float64) int { return int(mgl64.Clamp(v, 0, float64(l.size.X))) }
	y := func(v float64) int { return int(mgl64.Clamp(v, 0, float64(l.size.Y))) }
	return footprint{
		samples: image.Rect(x(seen.Min[0]), y(seen.Min[1]), x(math.Ceil(seen.Max[0])), y(math.Ceil(seen.Max[1]))),
		extent:  max(seen.Size()[0], seen.Size()[1]),
		depth:   float32(seen.Min[2] * 0.999),
	}
}
