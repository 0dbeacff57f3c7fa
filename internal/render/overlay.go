package render

import (
	"image"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/probe"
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
	*studio
	picture   *image.RGBA
	lens      lens // with a sample for each pixel
	developer developer
	focus     mgl64.Vec3 // round which tetrahedra are drawn
}

func (s *Shot) newOverlay(st *studio, picture *image.RGBA) *overlay {
	o, n := &overlay{st, picture, s.lens, s.film.developer(st.stage.Stops), s.target}, s.film.samples()
	o.lens.size, o.lens.stepX, o.lens.stepY = picture.Rect.Max, o.lens.stepX*float64(n), o.lens.stepY*float64(n)
	if st.ball != nil {
		o.focus = st.Object.Position
	}
	return o
}

// drawProbes shows each probe as a white ball in its own light, with the edges of the tetrahedra.
// Those of the one that lights the test object stand out.
func (o *overlay) drawProbes() {
	var models []*Model
	for _, piece := range o.stage.Pieces {
		if m := piece.Model; m != nil && !o.lens.footprint(m.probeBounds.Grow(probeRadius)).samples.Empty() {
			models = append(models, m)
		}
	}
	for _, m := range models {
		for i := range m.chunk.Probes.Probes {
			light := m.stance.worldLight(m.chunk.Probes.Probes[i].Light)
			o.drawBall(m.probePosition(int32(i)), probeRadius, func(normal scene.Vec3) scene.RGB {
				return o.developer.develop(evaluate(&light, normal).Scale(whitewash))
			})
		}
	}
	for _, m := range models {
		for _, edge := range m.edges() {
			o.drawEdge(m.probePosition(edge[0]), m.probePosition(edge[1]), edgeInk, false)
		}
	}
	if o.ball != nil {
		corners := o.probesRound(o.Object.Position)
		for i, a := range corners {
			for _, b := range corners[:i] {
				o.drawEdge(a, b, chosenInk, true)
			}
		}
	}
}

// drawLamps marks the lamps that reach the test object in the colours of their tiers.
func (o *overlay) drawLamps() {
	for tier, lamps := range o.newRig(o.ball, 0).tiers {
		for _, l := range lamps {
			if l.source.Type != scene.Directional {
				o.drawEdge(l.source.Position, o.Object.Position, encode(tierColors[tier]), true)
				o.drawBall(l.source.Position, lampRadius, func(scene.Vec3) scene.RGB { return tierColors[tier] })
			}
		}
	}
}

func (o *overlay) drawBall(centre mgl64.Vec3, radius float64, shade func(normal scene.Vec3) scene.RGB) {
	l := &o.lens
	local := l.local(centre)
	if local[2] < 4*radius { // it would fill the picture
		return
	}
	middle, wide, high := l.project(local), radius/local[2]/l.stepX, radius/local[2]/l.stepY
	toEye := l.eye.Sub(centre).Normalize()
	right := l.up.Cross(toEye).Normalize()
	up := toEye.Cross(right)
	for y := max(math.Floor(middle[1]-high), 0); y < min(middle[1]+high, float64(l.size.Y)); y++ {
		for x := max(math.Floor(middle[0]-wide), 0); x < min(middle[0]+wide, float64(l.size.X)); x++ {
			u, v, depth := (x+0.5-middle[0])/wide, (middle[1]-y-0.5)/high, &o.depths[int(y)*l.size.X+int(x)]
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
	a, b, ok := o.lens.inFront(o.lens.local(from), o.lens.local(to))
	if !ok {
		return
	}
	line, toFocus := to.Sub(from), o.focus.Sub(from)
	away := toFocus.Sub(line.Mul(float64(clip(float32(toFocus.Dot(line) / line.Dot(line)))))).Len()
	strength := 0.45 * float64(clip(float32((goneAt-away)/(goneAt-clearWithin))))
	if bold {
		strength = 1
	}
	if strength == 0 {
		return
	}
	last := image.Pt(-1, -1)
	walk(o.lens.project(a), o.lens.project(b), o.lens.size, func(pixel image.Point, along float64) {
		if depth := 1 / ((1-along)/a[2] + along/b[2]); pixel != last && float32(depth) < o.depths[pixel.Y*o.lens.size.X+pixel.X] {
			o.blend(pixel, ink, strength)
		}
		last = pixel
	})
}

func (o *overlay) blend(pixel image.Point, ink color.RGBA, share float64) {
	o.picture.SetRGBA(pixel.X, pixel.Y, mix(o.picture.RGBAAt(pixel.X, pixel.Y), ink, share))
}

// edgesOf returns each edge of a set's tetrahedra once.
func edgesOf(set *probe.Set) (edges [][2]int32) {
	seen := map[[2]int32]bool{}
	for _, t := range set.Tetrahedra {
		for i, a := range t {
			for _, b := range t[:i] {
				if edge := [2]int32{min(a, b), max(a, b)}; !seen[edge] {
					seen[edge], edges = true, append(edges, edge)
				}
			}
		}
	}
	return edges
}
