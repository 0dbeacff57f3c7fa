package build

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/project"
	"kiln/scene/quality"
)

// BakeStatus is how baked/ and the exports compare with the scenes and settings. It is all that a verdict is made from.
type BakeStatus struct {
	Config *config.Config
	// Chunks are those of the plan, and those that baked/ has and the scenes no longer do.
	Chunks   []ChunkPlan
	Manifest string // why manifest.json is stale, if it is and no chunk is
	Exports  []quality.Failure
	Fault    string // why the scenes or settings could not be read, if they could not
}

func (o *output) describe(chunks []*chunk) []ChunkPlan {
	plans := []ChunkPlan{}
	for _, c := range chunks {
		plan := ChunkPlan{
			ID: c.ID, State: c.state, Reason: c.reason, Prefab: c.Prefab,
			Bounds: c.Bounds, Guard: c.Bounds.Grow(c.Settings.Chunks.GuardBand), Context: c.Rings,
			Objects: len(c.Exported()), Triangles: c.Triangles(), Lights: len(c.Lights),
			Texels: c.Texels(), Memory: c.memory.peak(),
		}
		if files := o.writer.Condition(c.ID); files.Complete() {
			plan.Measures, plan.Scenarios = o.measuresOnDisk(c.ID, files)
			plan.Baked = files.Stamp.Settings
		}
		plans = append(plans, plan)
	}
	return plans
}

func (o *output) status(world *project.World, planned []ChunkPlan, exports []quality.Failure) BakeStatus {
	s := BakeStatus{Config: world.Config, Chunks: slices.Clone(planned), Exports: exports}
	addWorldProblems(world, s.Chunks)
	ids, folder := world.IDs(), o.writer.Folder()
	listed := map[string]bool{}
	for _, entry := range folder.Entries() {
		listed[entry.ID] = true
		if _, found := slices.BinarySearch(ids, entry.ID); found {
			continue
		}
		gone := ChunkPlan{ID: entry.ID, State: Stale, Reason: "it is no longer in the scenes", Bounds: entry.Bounds}
		if stamp := o.writer.Condition(entry.ID).Stamp; stamp != nil {
			gone.Measures, gone.Baked = &stamp.Measures, stamp.Settings
		}
		if o.locked(entry.ID, world.Config) {
			gone.State = Locked
		}
		s.Chunks = append(s.Chunks, gone)
	}
	switch {
	case slices.ContainsFunc(planned, func(c ChunkPlan) bool { return c.State == Stale || c.State == Restitch }):
	case slices.ContainsFunc(planned, func(c ChunkPlan) bool { return !listed[c.ID] }):
		s.Manifest = "it is missing, or does not list every chunk"
	default:
		s.Manifest = staleManifests(world, folder)
	}
	return s
}

// staleManifests says how a folder's manifests differ from the world in what no chunk's key covers, if they do.
func staleManifests(world *project.World, folder *baked.Folder) string {
	if !slices.Equal(folder.Scenarios(), world.Config.ScenarioNames()) {
		return "the scenarios differ from those that it lists"
	}
	for _, s := range world.Scenarios {
		in, err := folder.InScenario(s.Name)
		if err != nil {
			return fmt.Sprintf("that of the scenario %q cannot be read", s.Name)
		}
		if why := staleManifest(s.World, s.Prefabs, world.Placements, in); why != "" {
			return why
		}
	}
	return staleManifest(world.Stage, world.Prefabs, world.Placements, folder)
}

func staleManifest(
	stage baked.World, prefabs []baked.Prefab, placements []baked.Placement, folder *baked.Folder,
) string {
	listed := map[string]baked.Prefab{}
	for _, p := range folder.Prefabs() {
		listed[p.ID] = p
	}
	// The manifest has only the prefabs that have files, and takes bounds from those.
	var copies []baked.Placement
	for _, c := range placements {
		if p, ok := listed[c.Prefab]; ok {
			c.Bounds = p.Bounds.Transformed(&c.Matrix)
			copies = append(copies, c)
		}
	}
	otherLamps := func(p baked.Prefab) bool { return listed[p.ID].ID != "" && !alike(p.Lights, listed[p.ID].Lights) }
	switch {
	case !alike(copies, folder.Placements()):
		return "the copies of prefabs differ from those that it lists"
	case !alike(stage.Lights, folder.World().Lights) || slices.ContainsFunc(prefabs, otherLamps):
		return "the real-time and mixed lights differ from those that it lists"
	case !alike(stage.Cameras, folder.World().Cameras):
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
