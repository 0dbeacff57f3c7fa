package plan

import (
	"maps"
	"slices"

	"kiln/scene"
)

// Groups returns a world's light groups: scene.BaseGroup, then the rest in order. It returns nil if
// all the light is in one.
func Groups(objects []*Object, lights []scene.Light, sky string) []string {
	named := map[string]bool{sky: true}
	for _, o := range objects {
		if o.intensity > 0 {
			named[o.Options.LightGroup] = true
		}
	}
	for i := range lights {
		if lights[i].Mode != scene.Realtime {
			named[lights[i].Group] = true
		}
	}
	delete(named, "")
	delete(named, scene.BaseGroup)
	if len(named) == 0 {
		return nil
	}
	return append([]string{scene.BaseGroup}, slices.Sorted(maps.Keys(named))...)
}
