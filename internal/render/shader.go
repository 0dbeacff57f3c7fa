package render

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// shader is what one picture needs to be lit as a game's forward renderer would light it. Its threads share it.
type shader struct {
	*pass
	list    drawList
	models  []*Model // those of the list
	lamps   []*lamp
	sun     *lamp     // the one with real-time shadows, or nil
	shadows *cascades // nil if nothing casts into them
	// wholeWorld says that the shadow maps hold everything, and not just the test object.
	wholeWorld bool

	ball        *Model // the test object, or nil
	reflections []reflectionProbe
	depths      []float32 // of each pixel, if anything is to be laid over the picture
}

// setUp returns the shader that draws a list, and the items that it sees with the test object among them.
func (s *pass) setUp(list drawList) (*shader, []*visibleItem) {
	sh := &shader{pass: s, list: list, ball: s.game.Object.model()}
	for _, item := range list.Items {
		if item.Model != nil {
			sh.models = append(sh.models, item.Model)
		}
	}
	sun := mainSun(list.Lights)
	for i := range list.Lights {
		if source := &list.Lights[i]; s.drawsLights() && source.Mode != scene.Baked {
			sh.lamps = append(sh.lamps, newLamp(source, s.proj.eye))
			if source == sun {
				sh.sun = sh.lamps[len(sh.lamps)-1]
			}
		}
	}
	var casters []*Model
	if sh.ball != nil {
		casters = append(casters, sh.ball)
		list.Items = append(slices.Clip(list.Items), drawItem{Model: sh.ball})
		sh.reflections = reflectionsAt(s.game.Object.Position, sh.models)
	}
	sh.wholeWorld = s.worldCasts(sun)
	if sh.wholeWorld {
		casters = append(casters, sh.models...)
	}
	if sh.sun != nil && casters != nil {
		centre, radius := s.shadowRange()
		side := shadowMapSide(s.proj.size.Y / s.film.samples())
		sh.shadows = newCascades(sun.Direction, centre, radius, side, casters)
	}
	if s.game.Probes || s.mode == Tiers || s.mode == Seams {
		sh.depths = make([]float32, s.film.Width*s.film.Height)
	}
	return sh, s.visibleItems(list)
}

func (s *pass) drawsLights() bool { return s.mode == Lit || s.mode == Tiers }

func (s *pass) drawsBakedLight() bool { return s.mode == Lit || s.mode == Light || s.mode == Seams }

// mainSun returns the brightest directional light that is not baked, or nil.
func mainSun(lights []scene.Light) (sun *scene.Light) {
	var brightest float32
	for i := range lights {
		l := &lights[i]
		brightness := l.Intensity * l.Color.Luminance()
		if l.Type == scene.Directional && l.Mode != scene.Baked && brightness > brightest {
			sun, brightest = l, brightness
		}
	}
	return sun
}

// worldCasts reports whether what stands still casts into a sun's shadow maps. A subtractive sun's
// shadows are in the lightmaps for good, and a sun without a shadowmask has no others.
func (s *pass) worldCasts(sun *scene.Light) bool {
	return s.drawsLights() && sun != nil && sun.Mode != scene.Subtractive &&
		(s.game.RealtimeShadows || sun.Mode != scene.Shadowmask)
}

// shadowRange returns the ball within which there are real-time shadows.
func (s *pass) shadowRange() (centre mgl64.Vec3, radius float64) {
	if !s.proj.parallel {
		return s.proj.eye, cmp.Or(s.game.ShadowDistance, DefaultShadowDistance)
	}
	height := max(s.proj.eye[1]-s.world.Min[1], 0)
	seen := mgl64.Vec3{s.proj.stepX * float64(s.proj.size.X), height, s.proj.stepY * float64(s.proj.size.Y)}
	return s.proj.eye.Sub(mgl64.Vec3{0, height / 2, 0}), seen.Len() / 2 / fadeStart
}

// neededUnseen returns a test of whether a chunk is needed in full even if it is not seen: for the shadow
// that it throws into the picture, or for its probes. The list's items are not read.
func (s *pass) neededUnseen(list drawList) func(bounds scene.Box) bool {
	sun, object := mainSun(list.Lights), s.game.Object
	centre, radius := s.shadowRange()
	return func(bounds scene.Box) bool {
		if bounds.Empty() {
			return false
		}
		column := pointBox(object.Position)
		column.Min[1], column.Max[1] = bounds.Min[1], bounds.Max[1]
		if object.Finish != "" && bounds.Distance(column) <= list.ChunkSize {
			return true
		}
		if !s.worldCasts(sun) {
			return false
		}
		// The shadow ends where it has sunk below the world.
		drop := bounds.Max[1] - min(s.world.Min[1], bounds.Min[1])
		throw := sun.Direction.Wide().Mul(drop / math.Max(float64(-sun.Direction.Y), 0.02))
		shadow := bounds.With(bounds.Min.Add(throw)).With(bounds.Max.Add(throw))
		visible, _ := s.sees(shadow)
		_, large := s.sees(bounds)
		return visible && (large || !s.proj.parallel) && distanceTo(shadow, centre) < radius
	}
}

// collect is the step between finding a tile's surfaces and shading them. From their depths it makes
// the screen-space mask of the sun's shadows, and keeps what overlays are tested against.
func (t *tracer) collect() {
	n := t.film.samples()
	for i := range t.paths {
		p := &t.paths[i]
		if t.depths != nil && p.layers == 0 && !p.done {
			x, y := t.tile.Min.X+i%t.tile.Dx(), t.tile.Min.Y+i/t.tile.Dx()
			if x%n == n/2 && y%n == n/2 {
				t.depths[y/n*t.film.Width+x/n] = p.hit.Distance
			}
		}
		if t.shadows == nil || p.done || p.item == nil || p.item.Model == nil {
			continue
		}
		at, normal := t.proj.eye.Add(p.point().Wide()), p.facing().Wide()
		if p.item.Model == t.ball {
			// A ball shades itself only where it faces away, which is the shading model's business.
			normal = t.shadows.forward.Mul(-1)
			at = at.Add(normal.Mul(TestObjectRadius - at.Sub(t.game.Object.Position).Dot(normal)))
		}
		p.sunlight = t.shadows.sunlight(at, normal)
	}
}
