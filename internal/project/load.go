package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/base/cache"
	"kiln/internal/base/plain"
	"kiln/internal/project/assets"
	"kiln/scene"
)

// Loader loads a project again and again, and reads only the files that have changed. One goroutine uses it at a time.
type Loader struct {
	Project Project
	Sets    []string // settings as table.key=value, laid over kiln.toml
	Threads int
	Limits  Limits
	Assets  *assets.Store // is given the meshes and images
	Cache   *cache.Cache  // remembers which images are damaged, and what Blender exported
	Prepare func(
		context.Context, *config.Bake, []scene.Object, []scene.Options,
	) ([]*plan.Object, []scene.Warning, error)

	config *config.Config // that files were prepared with
	files  map[string]*sceneFile
	skies  turnedSkies

	skyFiles []skyFile // these have one for each scenario
	domed    []domedSky

	patterns patterns // worlds share it, so it is replaced and never changed

	measured map[string]measured // only while there is no kiln.toml
	bulbs    map[scene.Hash][][]int
}

// Limits are the bytes of memory that loading may take.
type Limits struct {
	Reading int64 // for scene files, while no job runs
	Job     int64 // the most that one job may take, which has to hold the sky
	// Refuse returns the error for something that needs more.
	Refuse func(what string, need int64, remedy string) error
}

// Hooks let a watch take part in a load. Either may be nil.
type Hooks struct {
	// Enter is told of each link to a folder, before that is searched for scenes.
	Enter func(link string)
	// Yield is set while jobs are running. It stops them, if a file needs their memory.
	Yield func()
}

// Forget has the files for which changed is true read again, whatever their sizes and times say.
func (l *Loader) Forget(changed func(path string) bool) {
	maps.DeleteFunc(l.files, func(_ string, file *sceneFile) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(file.inputs)), changed)
	})
	maps.DeleteFunc(l.measured, func(_ string, file measured) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(file.inputs)), changed)
	})
	l.patterns = maps.Clone(l.patterns)
	maps.DeleteFunc(l.patterns, func(_ patternName, p pattern) bool { return changed(p.path) })
	for i := range l.skyFiles {
		if changed(l.skyFiles[i].path) {
			l.skyFiles[i] = skyFile{}
		}
	}
}

// Load reads the project and plans it.
func (l *Loader) Load(ctx context.Context, hooks Hooks) (*World, error) {
	w, err := l.Read(ctx, hooks)
	if err != nil {
		return w, err
	}
	return w.Plan(ctx)
}

// Read returns the world without its chunks, which is quick if few files have changed. Even with an error it returns a
// world, for its warnings and inputs.
func (l *Loader) Read(ctx context.Context, hooks Hooks) (*World, error) {
	w := &World{Inputs: []string{l.Project.SettingsFile()}}
	err := l.fill(ctx, w, hooks)
	return w, cmp.Or(ctx.Err(), BadInput(err))
}

func (l *Loader) fill(ctx context.Context, w *World, hooks Hooks) (err error) {
	if w.Config, err = config.Load(l.Project.Dir, l.Sets); err != nil {
		return err
	}
	found, err := findScenes(ctx, l.Project, w.Config, hooks.Enter)
	w.Files = len(found.files)
	w.Warnings, w.BrokenLinks = found.warnings, found.broken
	if err != nil {
		return err
	}
	if !l.Project.hasSettings() {
		if err := l.fitSettings(ctx, w, found.files, hooks.Yield); err != nil {
			return err
		}
	}
	w.markers = w.Config.Markers()
	w.scenes = l.read(ctx, w.Config, found.files, hooks.Yield)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	w.dropRepeats(l.Project.Dir)
	if err := l.light(w); err != nil {
		return err
	}
	if err := l.clearBulbs(ctx, w); err != nil {
		return err
	}
	misplaced := w.placePrefabs(l.Project.Alone != "")
	if err := cmp.Or(w.gather(), misplaced); err != nil {
		return err
	}
	scenes := slices.DeleteFunc(slices.Clone(w.scenes), func(f *sceneFile) bool { return isPrefab(f.name) })
	if len(scenes) == 0 {
		scenes = w.scenes
	}
	w.warnOfSharedIDs(scenes)
	w.Lighting = w.lightingOf(scenes, l.patterns)
	if err := l.setSkies(ctx, w, scenes); err != nil {
		return err
	}
	w.warnOfMistakes()
	return l.setStates(ctx, w)
}

// gather adds the files' contents to the world, and returns the faults of the first few that are broken.
func (w *World) gather() error {
	const maxFaults = 5
	var faults []error
	rules, ofObjects, ofLights := w.Config.Matcher(), map[string]bool{}, map[int]bool{}
	for _, rule := range rules.Matching(nil, w.Lights) {
		ofLights[rule.Line] = true
	}
	for _, file := range w.scenes {
		w.Inputs = slices.AppendSeq(w.Inputs, maps.Keys(file.inputs))
		for _, warning := range file.warnings {
			warning.File = file.name
			warning.Text = filePrefix(file.name, warning.Text) + warning.Text
			w.Warnings = append(w.Warnings, warning)
		}
		if file.err != nil {
			faults = append(faults, fmt.Errorf("%s%w", filePrefix(file.name, file.err.Error()), file.err))
		}
		for _, rule := range file.rules {
			ofObjects[rule.ForObjects()] = true
		}
		for _, rule := range rules.Matching(nil, file.lights) {
			ofLights[rule.Line] = true
		}
		if !isPrefab(file.name) {
			w.objects = append(w.objects, file.objects...)
			w.Lights = append(w.Lights, file.lights...)
			w.markers = append(w.markers, file.markers...)
			w.Stage.Cameras = append(w.Stage.Cameras, file.cameras...)
		}
	}
	if len(faults) > maxFaults {
		faults = append(faults[:maxFaults], fmt.Errorf("and %d more files cannot be read", len(faults)-maxFaults))
	}
	for _, rule := range w.Config.AllRules() {
		if !ofObjects[rule.ForObjects()] && !ofLights[rule.Line] && len(faults) == 0 {
			w.warn("%s matches nothing", rule)
		}
	}
	if len(faults) == 0 {
		w.warnOfIdleMaterialRules()
	}
	return errors.Join(faults...)
}

// filePrefix returns what starts a message about a file. One about a node's extras has it already.
func filePrefix(file, message string) string {
	if prefix := plain.Text(file) + ": "; !strings.HasPrefix(message, prefix) {
		return prefix
	}
	return ""
}

// maxGroups bounds the light groups beside the base one, each of which costs a layer in every page and probe.
const maxGroups = 8

func (l *Loader) setStates(ctx context.Context, w *World) error {
	settings := &w.Config.Bake
	w.Lights = shining(w.Lights)
	for _, p := range w.prefabs {
		w.lightPrefab(p)
	}
	w.Lights = w.assignChannels(slices.Concat(w.Lights, lampsOf(w.copies)))

	var prefabs []plan.Space
	var ids []string
	skies := slices.Clone(w.skies)
	w.SkyBytes = plan.SkyBytes(skies...)
	l.skies.age()
	for _, p := range w.prefabs {
		if len(p.file.objects) == 0 {
			continue
		}
		space, err := l.surround(ctx, w, p)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		prefabs, ids = append(prefabs, space), append(ids, p.id)
		skies = append(skies, space.EachSky()...)
		w.SkyBytes = plan.SkyBytes(skies...)
		if w.SkyBytes > l.Limits.Job {
			return l.Limits.Refuse(w.SkyImage+", with a copy for each tilted prefab,", w.SkyBytes, SkyRemedy)
		}
	}
	objects := append(sceneryOf(settings, w.copies), w.objects...)
	world := plan.Space{Objects: objects, Lights: w.Lights, Markers: w.markers, Cameras: w.Stage.Cameras}
	world = w.underSkies(world, w.skies)
	w.States, w.prefabStates = plan.NewStates(settings, world, prefabs...), map[string]*plan.State{}
	for i, id := range ids {
		w.prefabStates[id] = w.States[1+i]
	}
	w.setStage()
	if groups := w.Stage.Groups; len(groups) > 1+maxGroups {
		return fmt.Errorf("the world has %d light groups (%.300s), and the most is %d: give some of them one name",
			len(groups)-1, strings.Join(groups[1:], ", "), maxGroups)
	}
	return nil
}

// assignChannels gives lights their shadowmask channels, and warns of those that get none.
func (w *World) assignChannels(lights []scene.Light) []scene.Light {
	lights, warnings := plan.AssignChannels(&w.Config.Bake, lights)
	w.Warnings = append(w.Warnings, warnings...)
	return lights
}
