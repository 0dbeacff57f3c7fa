package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/build/internal/oidn"
	"kiln/scene"
)

// world is a project as it was read at one moment. It does not change afterwards.
type world struct {
	config   *config.Config
	files    int
	objects  []*plan.Object
	lights   []scene.Light
	markers  []scene.Marker
	groups   []string // the light groups, if it has any
	cameras  []scene.Camera
	sky      *bake.Sky
	skyBytes int64 // what it holds, with the copies that are turned for prefabs
	prefabs  []*prefab
	copies   []placed
	jobs     []*plan.Job
	warnings []scene.Warning
	inputs   []string // every file that went into it, or would have
}

// load reads the project, but for the files that have not changed, and plans it. Even with an error
// it returns a world, for its warnings and inputs.
func (w *Workspace) load(ctx context.Context) (*world, error) {
	world := &world{inputs: []string{w.SettingsFile()}}
	if err := w.fill(ctx, world); ctx.Err() != nil {
		return world, ctx.Err()
	} else if err != nil {
		return world, &InputError{err}
	}
	return world, nil
}

func (w *Workspace) fill(ctx context.Context, world *world) error {
	c, err := config.Load(w.dir, w.options.Sets)
	if err != nil {
		return err
	}
	world.config, world.lights, world.markers = c, c.SceneLights(), c.Markers()
	settings := &c.Bake
	if settings.Trace.Denoise == config.DenoiseOIDN {
		if err := oidn.Find(); err != nil {
			return err
		}
	}
	names, warnings, err := w.findScenes(c)
	world.files, world.warnings = len(names), warnings
	if err != nil {
		return err
	}
	w.refresh(ctx, c, names)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	names, err = w.placePrefabs(world, names)
	if err := cmp.Or(world.gather(names, w.files), err); err != nil {
		return err
	}
	scenes := slices.DeleteFunc(slices.Clone(names), isPrefab)
	if len(scenes) == 0 {
		scenes = names
	}
	world.warnings = append(world.warnings, sharedIDs(scenes, w.files)...)
	world.chooseSky(scenes, w.files)
	if err := w.light(world); err != nil {
		return err
	}
	world.warnOfMistakes(names, w.files)
	return w.plan(world, settings)
}

// mostGroups bounds the light groups beside the base one, each of which costs a layer in every page and probe.
const mostGroups = 8

func (w *Workspace) plan(world *world, settings *config.Bake) error {
	for _, p := range world.prefabs {
		world.lightPrefab(settings, p)
	}
	lights, warnings := bake.AssignChannels(settings, append(world.lights, lampsOf(world.copies)...))
	world.lights, world.warnings = lights, append(world.warnings, warnings...)
	var prefabs []bake.Space
	skies := []*bake.Sky{world.sky}
	world.skyBytes = bake.SkyBytes(skies...)
	w.skies.age()
	for _, p := range world.prefabs {
		if len(p.file.objects) > 0 {
			space, err := w.surround(world, settings, p)
			if err != nil {
				return err
			}
			prefabs, skies = append(prefabs, space), append(skies, space.Sky)
			world.skyBytes = bake.SkyBytes(skies...)
			if world.skyBytes > w.budget.largestJob {
				return w.budget.refuse(world.config.Sky.Image+", with a copy for each tilted prefab,", world.skyBytes, skyRemedy)
			}
		}
	}
	objects := append(sceneryOf(settings, world.copies), world.objects...)
	jobs, err := bake.PlanSpaces(settings, bake.Space{Objects: objects, Lights: world.lights, Markers: world.markers, Sky: world.sky}, prefabs...)
	if err != nil || len(jobs) == 0 {
		return err
	}
	if groups := jobs[0].Groups; len(groups) > 1+mostGroups {
		return fmt.Errorf("the world has %d light groups (%.300s), and the most is %d: give some of them one name",
			len(groups)-1, strings.Join(groups[1:], ", "), mostGroups)
	}
	world.jobs, world.groups = jobs, jobs[0].Groups
	return nil
}

// naming returns what starts a message about a file. One about a node's extras has it already.
func naming(file, message string) string {
	if prefix := plain.Text(file) + ": "; !strings.HasPrefix(message, prefix) {
		return prefix
	}
	return ""
}

// gather adds the files' contents to the world, and returns the faults of the first few that are broken.
func (world *world) gather(names []string, files map[string]*sceneFile) error {
	const mostFaults = 5
	var faults []error
	matched := map[int]bool{}
	for _, name := range names {
		file := files[name]
		world.inputs = slices.AppendSeq(world.inputs, maps.Keys(file.inputs))
		for _, warning := range file.warnings {
			warning.File = name
			warning.Text = naming(name, warning.Text) + warning.Text
			world.warnings = append(world.warnings, warning)
		}
		if file.err != nil {
			faults = append(faults, fmt.Errorf("%s%w", naming(name, file.err.Error()), file.err))
		}
		maps.Copy(matched, file.rules)
		if !isPrefab(name) {
			world.objects, world.lights = append(world.objects, file.objects...), append(world.lights, file.lights...)
			world.markers, world.cameras = append(world.markers, file.markers...), append(world.cameras, file.cameras...)
		}
	}
	if len(faults) > mostFaults {
		faults = append(faults[:mostFaults], fmt.Errorf("and %d more files cannot be read", len(faults)-mostFaults))
	}
	for _, rule := range world.config.Rules {
		if !matched[rule.Line] && len(faults) == 0 {
			world.warn("%s matches nothing", rule)
		}
	}
	return errors.Join(faults...)
}

// assets returns the meshes and images that the world names.
func (world *world) assets() map[scene.Hash]bool {
	used := map[scene.Hash]bool{}
	objects := slices.Clone(world.objects)
	for _, p := range world.prefabs {
		objects = append(append(objects, p.file.objects...), p.ground...)
	}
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

func (w *Workspace) nothingToBake(world *world) error {
	if world.files > 0 {
		return fmt.Errorf("the scenes in %s have no triangles to bake", w.dir)
	}
	return fmt.Errorf("there is no .glb, .gltf or .obj file in %s, or [scene] include and exclude leave none: export a scene there, or try `kiln demo`", w.dir)
}
