package scene

import "slices"

// MapKind says what a map beside a page's colour holds.
type MapKind string

// The kinds of map. All but a group's hold numbers from 0 to 1.
const (
	// DirectionMap is Unity's: rgb = (D + 1) / 2 and a = (n·D + 1) / 2, where D is the mean direction
	// towards the light, weighted by luminance and not normalised.
	DirectionMap MapKind = "direction"
	// RedSHMap and the next two are first-order spherical harmonics, as ratios to the page's colour. Each holds a
	// vector D as a DirectionMap does, and along a normal m its colour is multiplied by 1/2 + 2D·m. n·D is always 1/4.
	RedSHMap   MapKind = "sh_red"
	GreenSHMap MapKind = "sh_green"
	BlueSHMap  MapKind = "sh_blue"
	// AOMap is grey: the share of the hemisphere, by cosine, with nothing within a distance.
	AOMap MapKind = "ao"
	// SkyMap has rgb = (bent normal + 1) / 2, and in a the share of the hemisphere that is sky.
	SkyMap MapKind = "sky"
	// ShadowmaskMap has one mixed light in each channel: 1 is unshadowed.
	ShadowmaskMap MapKind = "shadowmask"
	// ShadowDistanceMap is a shadowmask as a signed distance: 0.5 is the shadow's edge, and 0 and 1
	// are a set number of texels into the shadow and into the light.
	ShadowDistanceMap MapKind = "shadow_distance"
	// GroupMap is one light group's part of the colour, with a = 1.
	GroupMap MapKind = "group"
)

// SHMaps are those of red, green and blue.
var SHMaps = [3]MapKind{RedSHMap, GreenSHMap, BlueSHMap}

// Map is one more image in a page's layout.
type Map struct {
	Kind  MapKind
	Group string // of a GroupMap
	Pix   []RGBA // indexed as the page's are
}

// Directions returns the maps that turn a page's red, green and blue with the normal, by (1 + gain × D·m) / (1 +
// gain × D·n). They are the harmonics, or else the direction map three times. Without either the gain is 0.
func (p *Page) Directions() (maps [3]*Map, gain float32) {
	for i := range p.Maps {
		m := &p.Maps[i]
		if color := slices.Index(SHMaps[:], m.Kind); color >= 0 {
			maps[color] = m
		}
	}
	if !slices.Contains(maps[:], nil) {
		return maps, 4
	}
	if i := slices.IndexFunc(p.Maps, func(m Map) bool { return m.Kind == DirectionMap }); i >= 0 {
		return [3]*Map{&p.Maps[i], &p.Maps[i], &p.Maps[i]}, 1
	}
	return [3]*Map{}, 0
}

// BaseGroup is the light group of all that is in no other.
const BaseGroup = "base"
