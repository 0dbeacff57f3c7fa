package render

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/light"
	"kiln/probe"
	"kiln/scene"
)

// Tier is how much care a forward renderer takes over a light, for one object.
type Tier uint8

// The tiers, the most expensive first.
const (
	perPixel Tier = iota
	perVertex
	inSH
)

func (t Tier) String() string { return [...]string{"per pixel", "per vertex", "in SH"}[t] }

// RankedLight is a light that reaches an object.
type RankedLight struct {
	Name string
	Tier Tier
}

const vertexLights = 4

// lamp is a real-time or mixed light, in the space round the eye.
type lamp struct {
	light.Lamp
	source *scene.Light
	bare   light.Lamp // shines every way as brightly as Lamp does at best
}

func newLamp(source *scene.Light, eye mgl64.Vec3) *lamp {
	sharp := *source
	sharp.Radius = 0
	bare := sharp
	bare.Intensity *= source.EmittingArea()
	bare.Type = min(bare.Type, scene.Point)
	return &lamp{light.NewLamp(&sharp, eye), source, light.NewLamp(&bare, eye)}
}

// at returns the way to the lamp, and what a texel that faced it would hold.
func (l *lamp) at(point scene.Vec3) (toLight scene.Vec3, arriving scene.RGB) {
	s := l.Sample(point, 0.5, 0.5)
	return s.Direction, s.Light.Scale(1 / math.Pi)
}

// strength returns how bright the lamp is at the nearest part of a box, or 0 if it lights none of it.
func (l *lamp) strength(box scene.Box, eye mgl64.Vec3) float32 {
	const closest = 0.5 // metres; lamps within the box would otherwise all be endlessly bright
	nearest := l.source.Position
	for i := range nearest {
		nearest[i] = mgl64.Clamp(nearest[i], box.Min[i], box.Max[i])
	}
	near := light.Receiver{At: scene.Narrow(nearest.Sub(eye)), Margin: closest, Tilt: 1}
	whole := light.Receiver{At: scene.Narrow(box.Center().Sub(eye)), Margin: float32(box.Size().Len() / 2), Tilt: 1}
	if !l.Reaches(near.At, 0) || l.Bound(&whole) == 0 {
		return 0
	}
	return l.bare.Bound(&near)
}

// shadowIn returns the lamp's channel of a shadowmask or of a probe's occlusion.
func (l *lamp) shadowIn(mask *[4]float32) float32 {
	if l.Channel < 1 || l.Channel > len(mask) {
		return 1
	}
	return mask[l.Channel-1]
}

var unshadowed = [4]float32{1, 1, 1, 1}

// objectLights is the light that one object is drawn with.
type objectLights struct {
	tiers     [3][]*lamp
	folded    probe.SH  // the lamps of the last tier
	probe     *probe.SH // nil unless probes light it
	occlusion [4]float32
	normals   mgl64.Mat3
}

// lightsOf returns the lights of one of an item's renderers. Threads that race to find them find the same.
func (sh *shader) lightsOf(s *visibleItem, index int) *objectLights {
	r := s.lights[index].Load()
	if r == nil {
		r = sh.newObjectLights(s.Model, index)
		s.lights[index].Store(r)
	}
	return r
}

func (sh *shader) newObjectLights(m *Model, index int) *objectLights {
	renderer, box := &m.chunk.Renderers[index], m.extents[index]
	r := &objectLights{occlusion: unshadowed, normals: scene.NormalMatrix(&renderer.Transform)}
	if renderer.Page < 0 {
		found, ok := sh.probeAt(box.Center())
		r.occlusion = found.Occlusion
		if m == sh.ball || (ok && renderer.Receive == scene.ReceiveProbes) {
			r.probe = &found.Light
		}
	}
	r.tiers = sh.rank(box, isBaked(renderer))
	for _, l := range r.tiers[inSH] {
		toLight, arriving := l.at(scene.Narrow(box.Center().Sub(sh.proj.eye)))
		fold(&r.folded, toLight, arriving.Scale(l.shadowIn(&r.occlusion)))
	}
	return r
}

// rank shares out the lamps that reach a box. The sun counts as the brightest, and is always per pixel.
func (sh *shader) rank(box scene.Box, baked bool) (tiers [3][]*lamp) {
	type ranked struct {
		*lamp
		strength float32
	}
	var others []ranked
	slots := cmp.Or(sh.game.PixelLights, DefaultPixelLights)
	for _, l := range sh.lamps {
		switch strength := l.strength(box, sh.proj.eye); {
		case strength == 0, baked && l.Mode == scene.Subtractive:
		case l.source.Important:
			tiers[perPixel] = append(tiers[perPixel], l)
		case l == sh.sun:
			tiers[perPixel], slots = append(tiers[perPixel], l), slots-1
		default:
			others = append(others, ranked{l, strength})
		}
	}
	slices.SortStableFunc(others, func(a, b ranked) int { return cmp.Compare(b.strength, a.strength) })
	for i, r := range others {
		tier := inSH
		if i < slots {
			tier = perPixel
		} else if i < max(slots, 0)+vertexLights {
			tier = perVertex
		}
		tiers[tier] = append(tiers[tier], r.lamp)
	}
	return tiers
}

// normal returns the mesh's normal n in the world, on the side that the given normal is.
func (r *objectLights) normal(n, side scene.Vec3) scene.Vec3 {
	turned := r.normals.Mul3x1(n.Wide())
	length := turned.Len()
	if !(length > 0) {
		return side
	}
	return scene.Narrow(turned.Mul(math.Copysign(1/length, turned.Dot(side.Wide()))))
}

// tiers returns the lights that reach the test object, the most expensive first.
func (s *pass) tiers(list drawList) (ranked []RankedLight) {
	if s.game.Object.Finish == "" {
		return nil
	}
	sh, _ := s.setUp(list)
	for tier, lamps := range sh.newObjectLights(sh.ball, 0).tiers {
		for _, l := range lamps {
			ranked = append(ranked, RankedLight{l.source.Name, Tier(tier)})
		}
	}
	return ranked
}
