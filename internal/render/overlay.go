package render

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

const (
	probeRadius = 0.16 // metres
	lampRadius  = 0.25
)

var (
	edgeInk   = color.RGBA{255, 150, 235, 255}
	chosenInk = color.RGBA{255, 235, 60, 255}
)

// overlay draws balls and lines among the surfaces of a finished picture.
type overlay struct {
	*shader
	picture    *image.RGBA
	proj       projection // with a sample for each pixel
	toneMapper toneMapper
}

func (sh *shader) drawOverlays(picture *image.RGBA) {
	o := &overlay{sh, picture, sh.proj, sh.film.toneMapper(sh.list.Stops)}
	n := float64(sh.film.samples())
	o.proj.size = picture.Rect.Max
	o.proj.stepX, o.proj.stepY = o.proj.stepX*n, o.proj.stepY*n
	if sh.mode == Seams {
		o.drawSeams()
	}
	if sh.game.Probes {
		o.drawProbes()
	}
	if sh.mode == Tiers && sh.ball != nil {
		o.drawLamps()
	}
}

// drawSeams lays the measured seams over a picture, the worst on top. Where a seam is hidden it is dotted, and only if
// it is bad enough to go looking for.
func (o *overlay) drawSeams() {
	var seams []seamLine
	for _, item := range o.list.Items {
		seams = append(seams, item.Seams...)
	}
	slices.SortStableFunc(seams, func(a, b seamLine) int { return cmp.Compare(a.Error, b.Error) })
	dot := image.Rect(0, 0, 1, 1).Inset(-o.film.Height / 400)
	for _, seam := range seams {
		heat := seam.Error / o.seamLimit
		ink := image.NewUniform(Heat(heat))
		o.line(seam.From, seam.To, func(pixel image.Point, depth float64, surface float32) {
			// A surface seen at a slant changes its depth by several pixels' worth within one pixel.
			hidden := float64(surface) < depth-depth*max(8*o.proj.stepY, 0.01)
			if !hidden || heat >= 0.5 && (pixel.X+2*pixel.Y)/(2*dot.Dx())%2 != 0 {
				draw.Draw(o.picture, dot.Add(pixel), ink, image.Point{}, draw.Src)
			}
		})
	}
}

// drawProbes shows each probe as a white ball in its own light, with the edges of the tetrahedra.
// Those of the one that lights the test object stand out.
func (o *overlay) drawProbes() {
	models := slices.DeleteFunc(slices.Clone(o.models), func(m *Model) bool {
		return o.proj.footprint(m.probeBounds.Grow(probeRadius)).samples.Empty()
	})
	for _, m := range models {
		for i := range m.chunk.Probes.Probes {
			light := m.worldLight(m.chunk.Probes.Probes[i].Light)
			o.drawBall(m.probePosition(int32(i)), probeRadius, func(normal scene.Vec3) scene.RGB {
				return o.toneMapper.apply(evaluate(&light, normal).Scale(lightModeAlbedo))
			})
		}
	}
	for _, m := range models {
		drawn := map[[2]int32]bool{}
		for _, t := range m.chunk.Probes.Tetrahedra {
			for i, a := range t {
				for _, b := range t[:i] {
					if edge := [2]int32{min(a, b), max(a, b)}; !drawn[edge] {
						drawn[edge] = true
						o.drawEdge(m.probePosition(edge[0]), m.probePosition(edge[1]), edgeInk, false)
					}
				}
			}
		}
	}
	if o.ball != nil {
		corners := o.probesRound(o.game.Object.Position)
		for i, a := range corners {
			for _, b := range corners[:i] {
				o.drawEdge(a, b, chosenInk, true)
			}
		}
	}
}

// drawLamps marks the lamps that reach the test object in the colours of their tiers.
func (o *overlay) drawLamps() {
	for tier, lamps := range o.newObjectLights(o.ball, 0).tiers {
		for _, l := range lamps {
			if l.source.Type != scene.Directional {
				o.drawEdge(l.source.Position, o.game.Object.Position, encode(tierColors[tier]), true)
				o.drawBall(l.source.Position, lampRadius, func(scene.Vec3) scene.RGB { return tierColors[tier] })
			}
		}
	}
}

func (o *overlay) drawBall(centre mgl64.Vec3, radius float64, shade func(normal scene.Vec3) scene.RGB) {
	l := &o.proj
	local := l.local(centre)
	if local[2] < 4*radius { // it would fill the picture
		return
	}
	middle := l.project(local)
	wide, high := radius/local[2]/l.stepX, radius/local[2]/l.stepY
	toEye := l.eye.Sub(centre).Normalize()
	right := l.up.Cross(toEye).Normalize()
	up := toEye.Cross(right)
	for y := max(math.Floor(middle[1]-high), 0); y < min(middle[1]+high, float64(l.size.Y)); y++ {
		for x := max(math.Floor(middle[0]-wide), 0); x < min(middle[0]+wide, float64(l.size.X)); x++ {
			u, v := (x+0.5-middle[0])/wide, (middle[1]-y-0.5)/high
			depth := &o.depths[int(y)*l.size.X+int(x)]
			out := math.Hypot(u, v)
			cover, w := min((1-out)*high+0.5, 1), math.Sqrt(max(1-out*out, 0))
			if own := float32(local[2] - w*radius); cover > 0 && own < *depth {
				normal := scene.Narrow(right.Mul(u).Add(up.Mul(v)).Add(toEye.Mul(w))).Unit()
				o.blend(image.Pt(int(x), int(y)), encode(shade(normal)), cover)
				*depth = own
			}
		}
	}
}

// drawEdge draws a line. Unless it is bold it fades away from the focus, or the lines would be a fog.
func (o *overlay) drawEdge(from, to mgl64.Vec3, ink color.RGBA, bold bool) {
	const clearWithin, goneAt = 2, 6 // metres
	focus := o.target
	if o.ball != nil {
		focus = o.game.Object.Position
	}
	line, toFocus := to.Sub(from), focus.Sub(from)
	away := toFocus.Sub(line.Mul(float64(clip(float32(toFocus.Dot(line) / line.Dot(line)))))).Len()
	strength := 0.45 * float64(clip(float32((goneAt-away)/(goneAt-clearWithin))))
	if bold {
		strength = 1
	}
	if strength == 0 {
		return
	}
	last := image.Pt(-1, -1)
	o.line(from, to, func(pixel image.Point, depth float64, surface float32) {
		if pixel != last && float32(depth) < surface {
			o.blend(pixel, ink, strength)
		}
		last = pixel
	})
}

// line visits the pixels of a line in the world, with its depth there and that of the nearest surface.
func (o *overlay) line(from, to mgl64.Vec3, visit func(pixel image.Point, depth float64, surface float32)) {
	if a, b, ok := o.proj.inFront(o.proj.local(from), o.proj.local(to)); ok {
		walk(o.proj.project(a), o.proj.project(b), o.proj.size, func(pixel image.Point, along float64) {
			visit(pixel, 1/((1-along)/a[2]+along/b[2]), o.depths[pixel.Y*o.proj.size.X+pixel.X])
		})
	}
}

func (o *overlay) blend(pixel image.Point, ink color.RGBA, share float64) {
	o.picture.SetRGBA(pixel.X, pixel.Y, mix(o.picture.RGBAAt(pixel.X, pixel.Y), ink, share))
}

// walk visits the pixels of the line from a to b that are within a picture of the given size, with
// how far along the line each one is.
func walk(a, b mgl64.Vec2, size image.Point, visit func(pixel image.Point, along float64)) {
	step := b.Sub(a)
	first, last := 0.0, 1.0
	for axis, limit := range [...]float64{float64(size.X), float64(size.Y)} {
		if max(a[axis], b[axis]) < 0 || min(a[axis], b[axis]) >= limit {
			return
		}
		if step[axis] != 0 {
			in, out := -a[axis]/step[axis], (limit-a[axis])/step[axis]
			first, last = max(first, min(in, out)), min(last, max(in, out))
		}
	}
	length := max(math.Abs(step[0]), math.Abs(step[1])) * (last - first)
	if !(length >= 0 && length <= 2*maxSide) {
		return
	}
	count := math.Ceil(length) + 1
	for i := 0.0; i <= count; i++ {
		along := first + (last-first)*i/count
		pixel := image.Pt(int(a[0]+step[0]*along), int(a[1]+step[1]*along))
		if pixel.In(image.Rectangle{Max: size}) {
			visit(pixel, along)
		}
	}
}
