package plan

import (
	"cmp"
	"slices"

	"kiln/config"
	"kiln/scene"
)

// AssignChannels gives each light that needs one a shadowmask channel, the same in every chunk, so
// that no two lights that overlap share one. A light for which none is left is baked instead, and
// named in a warning. Suns choose first, then the brightest.
//
// A light that comes with a channel has it in a prefab's pages. Those choose in the order given, after
// the suns, and can have no other. If it is taken, the light does what those pages still allow.
func AssignChannels(s *config.Bake, lights []scene.Light) (assigned []scene.Light, warnings []scene.Warning) {
	assigned = slices.Clone(lights)
	var masked []*scene.Light
	for i := range assigned {
		if l := &assigned[i]; l.Mode == scene.Shadowmask || l.Mode == scene.Subtractive {
			masked = append(masked, l)
		}
	}
	slices.SortStableFunc(masked, func(a, b *scene.Light) int {
		sunsFirst := cmp.Compare(min(a.Type, scene.Point), min(b.Type, scene.Point))
		order := cmp.Or(sunsFirst, cmp.Compare(min(b.Channel, 1), min(a.Channel, 1)))
		if order != 0 || a.Channel > 0 {
			return order
		}
		if order := cmp.Compare(b.Intensity*b.Color.Luminance(), a.Intensity*a.Color.Luminance()); order != 0 {
			return order
		}
		return compareHashes(HashLight(a), HashLight(b))
	})
	var clashes []*scene.Light
	reach := make([]float64, len(masked))
	for i, l := range masked {
		reach[i] = float64(Reach(s, l))
		if l.Type == scene.Directional || reach[i] == 0 {
			reach[i] = 1e30
		}
		var rivals [5]*scene.Light // by channel
		for k, other := range masked[:i] {
			if other.Position.Sub(l.Position).Len() < reach[i]+reach[k] {
				rivals[other.Channel] = other
			}
		}
		switch free := slices.Index(rivals[1:], nil) + 1; {
		case l.Channel > 0 && rivals[l.Channel] != nil:
			l.Mode, l.Channel = withoutChannel[l.Mode], 0
			clashes = append(clashes, l)
		case l.Channel > 0:
		case free > 0:
			l.Channel = free
		default:
			l.Mode = scene.Baked
			warnings = append(warnings, scene.Warnf("%s: mixed light %q is baked instead, since %q, %q, %q and %q "+
				"overlap it and have the four shadowmask channels: give them shorter ranges, or move them apart",
				l.File, l.Name, rivals[1].Name, rivals[2].Name, rivals[3].Name, rivals[4].Name))
		}
	}
	if len(clashes) > 0 {
		warnings = append(warnings, scene.Warnf("%s: mixed light %q of the copy %q has no baked shadows to draw with, "+
			"since it overlaps another copy's light of the same shadowmask channel (%d in all): "+
			"give them shorter ranges, or make them baked",
			clashes[0].File, clashes[0].Name, clashes[0].Placement, len(clashes)))
	}
	return assigned, warnings
}

// withoutChannel gives the mode that leaves the same light in a lightmap, and needs no shadowmask.
var withoutChannel = map[scene.LightMode]scene.LightMode{
	scene.Shadowmask: scene.Indirect, scene.Subtractive: scene.Baked,
}
