package build

import (
	"encoding/json"
	"maps"
	"math"
	"slices"

	"kiln/formats/baked"
	"kiln/scene"
)

// stage returns what the manifest says of the world.
func (world *world) stage() baked.Stage {
	return baked.Stage{
		ChunkSize: world.config.Chunks.Size, Sky: world.sky.Mean, Cameras: world.cameras, Groups: world.groups,
		Lights: live(world.lights),
	}
}

// listing returns what the manifest says of the prefabs and their copies.
func (world *world) listing() (prefabs []baked.Prefab, copies []baked.Placement) {
	for _, p := range world.prefabs {
		prefabs = append(prefabs, baked.Prefab{Entry: baked.Entry{ID: p.id}, Name: p.name, Lights: live(p.lamps)})
	}
	for _, c := range world.copies {
		if !c.bounds.Empty() {
			copies = append(copies, baked.Placement{Prefab: c.id, Name: c.label, Source: c.source, Matrix: c.matrix, Bounds: c.box()})
		}
	}
	return prefabs, copies
}

// live returns the lights that an engine must still draw.
func live(lights []scene.Light) []scene.Light {
	return slices.DeleteFunc(slices.Clone(lights), func(l scene.Light) bool { return l.Mode == scene.Baked })
}

// staleManifest says how a folder's manifest differs from the world in what no chunk's key covers, if it does.
func (world *world) staleManifest(folder *baked.Folder) string {
	prefabs, copies := world.listing()
	listed := map[string]baked.Prefab{}
	for _, p := range folder.Prefabs() {
		listed[p.ID] = p
	}
	// The manifest has only the prefabs that have files, and takes bounds from those.
	copies = slices.DeleteFunc(copies, func(c baked.Placement) bool { return listed[c.Prefab].ID == "" })
	for i, c := range copies {
		copies[i].Bounds = listed[c.Prefab].Bounds.Transformed(&c.Matrix)
	}
	otherLamps := func(p baked.Prefab) bool { return listed[p.ID].ID != "" && !alike(p.Lights, listed[p.ID].Lights) }
	switch now, was := world.stage(), folder.Stage(); {
	case !alike(copies, folder.Placements()):
		return "the copies of prefabs differ from those that it lists"
	case !alike(now.Lights, was.Lights) || slices.ContainsFunc(prefabs, otherLamps):
		return "the real-time and mixed lights differ from those that it lists"
	case !alike(now.Cameras, was.Cameras):
		return "the cameras differ from those that it lists"
	}
	return ""
}

// alike reports whether two lists are written the same, but for the rounding of another kind of CPU.
func alike[List ~[]T, T any](a, b List) bool {
	written := func(list List) (value any) {
		if text, err := json.Marshal(list); err == nil && len(list) > 0 {
			_ = json.Unmarshal(text, &value) // it has just been written
		}
		return value
	}
	return nearlyEqual(written(a), written(b))
}

func nearlyEqual(a, b any) bool {
	switch a := a.(type) {
	case float64:
		b, ok := b.(float64)
		return ok && math.Abs(a-b) <= 1e-5+1e-6*math.Abs(a)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, nearlyEqual)
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, b, nearlyEqual)
	}
	return a == b
}
