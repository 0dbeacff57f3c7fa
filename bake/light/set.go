package light

import (
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/surface"
	"kiln/internal/base/boxtree"
	"kiln/scene"
)

// MaxGroups is the most light groups that a world may have, with the base.
const MaxGroups = 9

// Set is all the light of one job.
type Set struct {
	Lamps    []Lamp // the directional ones first
	Suns     int    // how many are directional
	Emitters *Emitters
	Sky      *Sky
	SkyGroup int
	// OtherSkies are those of other scenarios, each in a layer of its own.
	OtherSkies []LayeredSky
	Groups     int     // how many light groups or layers there are; at least one
	Masked     []*Lamp // the lamps that have a shadowmask channel
	// IndirectEqualsDirect is whether every lamp bounces just the light that it bakes.
	IndirectEqualsDirect bool
	HasDistant           bool // whether any lamp has a route

	local, direct lightBVH // of the lamps that are not directional: by the light that they bounce, and that they bake
}

// Distant is point lights that each stand for a cluster of lamps and emitters outside a column. What hides them out
// there has already dimmed them, so they light only what is inside it.
type Distant struct {
	Lights []scene.Light
	Routes []surface.Route // one for each
	Column surface.Column
}

// NewSet gathers the lights, the world's emissive faces and the sky, in the space around origin.
func NewSet(
	lights []scene.Light, distant *Distant, origin mgl64.Vec3, world *surface.World, sky *Sky, groups []string,
) *Set {
	s := &Set{
		Emitters: newEmitters(world), Sky: sky, SkyGroup: GroupIndex(groups, sky.Group), Groups: max(len(groups), 1),
		HasDistant: len(distant.Lights) > 0,
	}
	var local []Lamp
	var bounced, direct []lightBounds
	for i, l := range slices.Concat(lights, distant.Lights) {
		lamp := NewLamp(&l, origin)
		lamp.Group = GroupIndex(groups, l.Group)
		if i >= len(lights) {
			lamp.route, lamp.column = distant.Routes[i-len(lights)], &distant.Column
		}
		if lamp.kind == scene.Directional {
			s.Lamps = append(s.Lamps, lamp)
			continue
		}
		local = append(local, lamp)
		box := boxtree.Around(lamp.position, lamp.position, lamp.extent())
		bounced = append(bounced, lightBounds{box, lamp.power() * lamp.Indirect, lamp.reach})
		direct = append(direct, lightBounds{box, lamp.power() * lamp.Strength(false), lamp.reach})
	}
	s.Suns = len(s.Lamps)
	s.Lamps = append(s.Lamps, local...)
	s.local = newLightBVH(bounced)
	s.direct = newLightBVH(direct)
	s.IndirectEqualsDirect = true
	for i := range s.Lamps {
		s.IndirectEqualsDirect = s.IndirectEqualsDirect && s.Lamps[i].Indirect == s.Lamps[i].Strength(false)
		if s.Lamps[i].Channel > 0 {
			s.Masked = append(s.Masked, &s.Lamps[i])
		}
	}
	return s
}

// GroupIndex returns a light group's place among a world's. Light that is in none is in the first.
func GroupIndex(groups []string, name string) int { return max(slices.Index(groups, name), 0) }

// SampleSky picks a direction towards the bright parts of the sky.
func (s *Set) SampleSky(p *surface.Point, u, v float32) Sample {
	return LayeredSky{s.Sky, s.SkyGroup}.SampleFrom(p, u, v)
}

// LayeredSky is a sky with the layer that its light goes to.
type LayeredSky struct {
	*Sky
	Layer int
}

// SampleFrom picks a direction towards its bright parts.
func (s LayeredSky) SampleFrom(_ *surface.Point, u, v float32) Sample {
	picked := s.sample(u, v)
	picked.Group = s.Layer
	return picked
}

// power returns the intensity of an inverse-square light that gives about as much.
func (l *Lamp) power() float32 {
	power := l.color.Luminance() * l.area
	if l.falloff == scene.FalloffLegacy && l.perRangeSquared > 0 {
		power /= 25 * l.perRangeSquared
	}
	return power
}

// HasLocal reports whether there is any lamp that is not directional.
func (s *Set) HasLocal() bool { return len(s.Lamps) > s.Suns }

// SampleLocal samples one of the lamps that are not directional on behalf of them all, for light
// that will bounce at p.
func (s *Set) SampleLocal(p *surface.Point, u, v float32) Sample {
	return s.sampleTree(&s.local, p, u, v, true)
}

// SampleDirect is SampleLocal for the light that goes straight into a lightmap.
func (s *Set) SampleDirect(p *surface.Point, u, v float32) Sample {
	return s.sampleTree(&s.direct, p, u, v, false)
}

func (s *Set) sampleTree(t *lightBVH, p *surface.Point, u, v float32, bouncing bool) Sample {
	index, pmf, u := t.pick(p.Origin, p.Normal, u)
	if pmf == 0 {
		return Sample{}
	}
	lamp := &s.Lamps[s.Suns+int(index)]
	picked := lamp.Sample(p.Origin, u, v)
	picked.Light = picked.Light.Scale(lamp.Strength(bouncing) / pmf)
	return picked
}
