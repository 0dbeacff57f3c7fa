package render

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// studio is what one picture needs to be lit as a game's frame is. Its threads share it.
type studio struct {
	Game
	stage   Stage
	eye     mgl64.Vec3
	lamps   []*lamp
	sun     *lamp     // the one with real-time shadows, or nil
	shadows *cascades // nil if nothing casts into them
	// wholeWorld says that the shadow maps hold everything, and not just the test object.
	wholeWorld bool

	ball    *Model // the test object, or nil
	mirrors []mirror
	depths  []float32 // of each pixel, if anything is to be laid over the picture
}

// setUp returns a stage's subjects with the test object among them, and the studio if one is needed.
func (s *Shot) setUp(stage Stage) (*studio, []*subject) {
	probeLit := func(p Piece) bool { return p.Model != nil && p.Model.probeLit }
	if len(stage.Lights) == 0 && s.game.Object.Finish == "" && !s.game.Probes && s.mode != Tiers &&
		!slices.ContainsFunc(stage.Pieces, probeLit) {
		return nil, s.subjects(stage)
	}
	st := s.newStudio(stage)
	s.castShadows(st)
	if st.Probes || s.mode == Tiers {
		st.depths = make([]float32, s.film.Width*s.film.Height)
	}
	if st.ball != nil {
		stage.Pieces = append(slices.Clip(stage.Pieces), Piece{Model: st.ball})
	}
	subjects := s.subjects(stage)
	for _, sub := range subjects {
		if sub.Model != nil {
			sub.rigs = make([]atomic.Pointer[rig], len(sub.Model.extents))
		}
	}
	return st, subjects
}

func (s *Shot) newStudio(stage Stage) *studio {
	st := &studio{Game: s.game, stage: stage, eye: s.lens.eye, ball: s.game.Object.model()}
	sun := s.sun(stage)
	for i := range stage.Lights {
		if source := &stage.Lights[i]; s.drawsLights() && source.Mode != scene.Baked {
			st.lamps = append(st.lamps, newLamp(source, st.eye))
			if source == sun {
				st.sun = st.lamps[len(st.lamps)-1]
			}
		}
	}
	if st.Object.Finish == Glossy {
		st.mirrors = mirrorsAt(st.Object.Position, stage.Pieces)
	}
	return st
}

func (s *Shot) drawsLights() bool { return s.mode == Lit || s.mode == Tiers }

func (s *Shot) sun(stage Stage) *scene.Light {
	if !s.drawsLights() {
		return nil
	}
	return Sun(stage.Lights)
}

// Sun returns the brightest directional light that is not baked, or nil.
func Sun(lights []scene.Light) (sun *scene.Light) {
	var brightest float32
	for i := range lights {
		l := &lights[i]
		if brightness := l.Intensity * l.Color.Luminance(); l.Type == scene.Directional && l.Mode != scene.Baked && brightness > brightest {
			sun, brightest = l, brightness
		}
	}
	return sun
}

// worldCasts reports whether what stands still casts into a sun's shadow maps. A subtractive sun's
// shadows are in the lightmaps for good, and a sun without a shadowmask has no others.
func (g Game) worldCasts(sun *scene.Light) bool {
	return sun != nil && sun.Mode != scene.Subtractive && (g.RealtimeShadows || sun.Mode != scene.Shadowmask)
}

// shadowRange returns the ball within which there are real-time shadows.
func (s *Shot) shadowRange() (centre mgl64.Vec3, radius float64) {
	if !s.lens.parallel {
		return s.lens.eye, cmp.Or(s.game.ShadowDistance, DefaultShadowDistance)
	}
	height := max(s.lens.eye[1]-s.world.Min[1], 0)
	seen := mgl64.Vec3{s.lens.stepX * float64(s.lens.size.X), height, s.lens.stepY * float64(s.lens.size.Y)}
	return s.lens.eye.Sub(mgl64.Vec3{0, height / 2, 0}), seen.Len() / 2 / fadeStart
}

func (s *Shot) castShadows(st *studio) {
	if st.sun == nil {
		return
	}
	var casters []*Model
	if st.ball != nil {
		casters = append(casters, st.ball)
	}
	st.wholeWorld = st.worldCasts(st.sun.source)
	for _, piece := range st.stage.Pieces {
		if st.wholeWorld && piece.Model != nil {
			casters = append(casters, piece.Model)
		}
	}
	if casters != nil {
		centre, radius := s.shadowRange()
		st.shadows = newCascades(st.sun.source.Direction, centre, radius, shadowMapSide(s.lens.size.Y/s.film.samples()), casters)
	}
}

// Offstage returns a test of whether a chunk is needed in full even if it is not seen: for the shadow
// that it throws into the picture, or for its probes. The stage's pieces are not read.
func (s *Shot) Offstage(stage Stage) func(bounds scene.Box) bool {
	sun, object := s.sun(stage), s.game.Object
	centre, radius := s.shadowRange()
	return func(bounds scene.Box) bool {
		if bounds.Empty() {
			return false
		}
		column := scene.Box{Min: object.Position, Max: object.Position}
		column.Min[1], column.Max[1] = bounds.Min[1], bounds.Max[1]
		if object.Finish != "" && bounds.Distance(column) <= stage.ChunkSize {
			return true
		}
		if !s.game.worldCasts(sun) {
			return false
		}
		// The shadow ends where it has sunk below the world.
		throw := sun.Direction.Wide().Mul((bounds.Max[1] - min(s.world.Min[1], bounds.Min[1])) / math.Max(float64(-sun.Direction.Y), 0.02))
		shadow := bounds.With(bounds.Min.Add(throw)).With(bounds.Max.Add(throw))
		sight := s.Sight(shadow)
		return sight.Visible && (!s.lens.parallel || s.Sight(bounds).Detailed) && shadow.Distance(scene.Box{Min: centre, Max: centre}) < radius
	}
}

// collect is the pass between finding a tile's surfaces and shading them. From their depths it makes
// the screen-space mask of the sun's shadows, and keeps what overlays are tested against.
func (t *tracer) collect() {
	st, n := t.studio, t.film.samples()
	for i := range t.paths {
		p := &t.paths[i]
		if st.depths != nil && p.layers == 0 && !p.done {
			if x, y := t.tile.Min.X+i%t.tile.Dx(), t.tile.Min.Y+i/t.tile.Dx(); x%n == n/2 && y%n == n/2 {
				st.depths[y/n*t.film.Width+x/n] = p.hit.Distance
			}
		}
		if st.shadows == nil || p.done || p.subject == nil || p.subject.Model == nil {
			continue
		}
		at, normal := st.eye.Add(p.point().Wide()), p.facing().Wide()
		if p.subject.Model == st.ball {
			// A ball shades itself only where it faces away, which is the shading model's business.
			normal = st.shadows.forward.Mul(-1)
			at = at.Add(normal.Mul(TestObjectRadius - at.Sub(st.Object.Position).Dot(normal)))
		}
		p.sunlight = st.shadows.sunlight(at, normal)
	}
}
