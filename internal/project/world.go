package project

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/base/ledger"
	"kiln/internal/project/history"
	"kiln/scene"
)

// World is a project as it was read at one moment. Nothing changes it, or its Config, once it is returned.
type World struct {
	Config   *config.Config
	States   []*plan.State // that of the world, and then those of the prefabs
	Chunks   []*Chunk      // with the prefabs, in order of their IDs; nil until it is planned
	Files    int
	Lights   []scene.Light // those that are on in the first scenario; its state has them all
	Lighting Lighting
	SkyImage string // as the settings or a scene name it, if there is one
	SkyBytes int64  // what the sky holds, with the copies that are turned for prefabs

	// What the manifest is to say.
	Stage      baked.World
	Prefabs    []baked.Prefab
	Placements []baked.Placement
	Scenarios  []baked.Scenario // the first has the same Stage and Prefabs

	Warnings    []scene.Warning
	Inputs      []string // every file that went into it, or would have
	BrokenLinks []string // from the project's folder

	scenes  []*sceneFile // those that it is made of
	objects []*plan.Object
	markers []scene.Marker
	skies   []*plan.Sky // one for each scenario
	prefabs []*prefab
	copies  []placement

	prefabStates map[string]*plan.State
}

// Chunk is the job of a chunk or of a prefab.
type Chunk struct {
	*plan.Job
	Prefab string      // its name, if it is one
	Places []scene.Box // where it is seen in the world
	file   string      // the prefab's
}

// Blame names the edit that is the likeliest to have changed the chunk. It is empty if there are no edits.
func (c *Chunk) Blame(edits []history.Edit) string {
	if c.Prefab == "" {
		return history.Reason(edits, c.Bounds, c.Rings)
	}
	own := slices.DeleteFunc(slices.Clone(edits), func(e history.Edit) bool { return e.File != c.file })
	if len(own) > 0 {
		edits = own
	}
	place := c.Bounds
	if len(c.Places) > 0 {
		place = c.Places[0]
	}
	return history.Reason(edits, place, place)
}

// Plan returns the world with its chunks. With an error it returns the world as it is.
func (w *World) Plan(ctx context.Context) (*World, error) {
	jobs, err := plan.Plan(ctx, w.States)
	if err != nil {
		return w, cmp.Or(ctx.Err(), BadInput(err))
	}
	places := map[*prefab][]scene.Box{}
	for _, c := range w.copies {
		places[c.prefab] = append(places[c.prefab], c.box())
	}
	byID := map[string]*prefab{}
	for _, p := range w.prefabs {
		byID[p.id] = p
	}
	planned := *w
	for _, job := range jobs {
		c := &Chunk{Job: job, Places: []scene.Box{job.Bounds}}
		if p := byID[job.ID]; p != nil {
			c = &Chunk{Job: job, Prefab: p.name, Places: places[p], file: p.file.name}
		}
		planned.Chunks = append(planned.Chunks, c)
	}
	return &planned, nil
}

// StateOf returns the state of the space that a chunk or a prefab is in. It is nil for a prefab that the world lacks.
func (w *World) StateOf(id string) *plan.State {
	if baked.IsPrefab(id) {
		return w.prefabStates[id]
	}
	return w.States[0]
}

// setStage fills in what the manifest says of the whole world.
func (w *World) setStage() {
	for _, c := range w.copies {
		if !c.bounds.Empty() {
			listed := baked.Placement{Prefab: c.id, Name: c.label, Source: c.source, Matrix: c.matrix, Bounds: c.box()}
			w.Placements = append(w.Placements, listed)
		}
	}
	w.Lights = scene.LightsIn(0, w.Lights)
	w.Stage, w.Prefabs = w.stageIn(0)
	for i, name := range w.Config.ScenarioNames() {
		stage, prefabs := w.stageIn(i)
		w.Scenarios = append(w.Scenarios, baked.Scenario{Name: name, World: stage, Prefabs: prefabs})
	}
}

// live returns the lights that an engine must still draw.
func live(lights []scene.Light) []scene.Light {
	return slices.DeleteFunc(slices.Clone(lights), func(l scene.Light) bool { return l.Mode == scene.Baked })
}

// IDs returns those of the chunks, in order.
func (w *World) IDs() (ids []string) {
	for _, c := range w.Chunks {
		ids = append(ids, c.ID)
	}
	return ids
}

// Objects returns those of the scenes, and of each prefab once.
func (w *World) Objects() (objects []*plan.Object) {
	for _, file := range w.scenes {
		objects = append(objects, file.objects...)
	}
	return objects
}

// Sources returns what the output is made from.
func (w *World) Sources() (sources []ledger.Source) {
	for _, c := range w.Chunks {
		for _, o := range c.Exported() {
			sources = append(sources, baked.SourceOf(o.File, o.ID, o.Origin.Fingerprint))
		}
	}
	return sources
}

// Assets returns the meshes and images that the world names.
func (w *World) Assets() map[scene.Hash]bool {
	objects := w.Objects()
	for _, p := range w.prefabs {
		objects = append(objects, p.ground...)
	}
	used := map[scene.Hash]bool{}
	for _, o := range objects {
		used[o.Origin.Key] = true
		for _, part := range o.Parts() {
			used[part.Mesh] = true
			for _, m := range part.Materials {
				for _, t := range m.Textures() {
					used[t.Image] = true
				}
			}
		}
	}
	return used
}

// DescribeImage names an image with its size, and the first scene file that has it.
func (w *World) DescribeImage(image scene.Hash) string {
	for _, file := range w.scenes {
		if description := file.images[image]; description != "" {
			return description + " in " + file.name
		}
	}
	return ""
}

// Same reports whether two worlds bake to the same files, with the same warnings.
func (w *World) Same(other *World) bool {
	parts := func(w *World) []any {
		return []any{w.Config, w.Lights, w.Stage, w.Prefabs, w.Placements, w.Warnings, w.markers}
	}
	return slices.EqualFunc(w.States, other.States, (*plan.State).Same) && reflect.DeepEqual(parts(w), parts(other))
}
