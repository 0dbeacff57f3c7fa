package project

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/formats/blender"
	"kiln/scene"
)

// sceneFile is one file, read and made ready for planning. Its meshes and images are in the asset store.
// Worlds share it, so it does not change once it is read.
type sceneFile struct {
	name       string   // from the project's folder
	inputs     inputs   // the file, and the others that it names
	parts      []string // see scene.Scene
	objects    []*plan.Object
	subjects   []config.Subject      // all its objects, as rules see them
	rules      []config.Rule         // those that match one of the subjects
	paintRules []config.MaterialRule // those for its file
	painted    []bool                // whether each of them matched
	emitters   []emitter
	extras     map[string]any // of its scene
	ownLights  []scene.Light  // as the file has them
	lights     []scene.Light  // as the settings have them; see withRules
	markers    []scene.Marker
	cameras    []scene.Camera
	copies     []config.Place
	sky        config.Sky                         // from its extras
	skyImage   *scene.Picture                     // if the file brings it along
	domes      [scene.MaxScenarios]*scene.Picture // what its sky domes emit in each scenario
	domeGroup  string
	generator  string // empty if its extras say what its units are
	fit        config.Fit
	images     map[scene.Hash]string // each one's name and size
	warnings   []scene.Warning
	err        error
}

// inputs are files as they were when something was read from them.
type inputs map[string]fileState

func (in inputs) unchanged() bool {
	for path, state := range in {
		if stateOf(path) != state {
			return false
		}
	}
	return true
}

// note keeps the warnings of a step, and returns its error.
func (f *sceneFile) note(warnings []scene.Warning, err error) error {
	f.warnings = append(f.warnings, warnings...)
	return err
}

// open reads a scene file, and puts it in metres with +Y up. The scene is never nil.
func (l *Loader) open(
	ctx context.Context, c *config.Config, name string, reserve scene.Reserve,
) (s *scene.Scene, err error) {
	if path := filepath.Join(l.Project.Dir, name); needsBlender(name) {
		s, err = blender.Load(ctx, path, l.Cache, reserve)
	} else {
		s, err = readers[extension(name)](path, reserve)
	}
	if err != nil {
		return s, err
	}
	scale := c.Scale
	toWorld := mgl64.Scale3D(scale, scale, scale)
	if c.Scene.Up == "z" && extension(name) == ".obj" {
		toWorld = mgl64.Mat4{scale, 0, 0, 0, 0, 0, -scale, 0, 0, scale, 0, 0, 0, 0, 0, 1}
	}
	// An ID that the reader derived starts with "#", and is unique only within its file.
	fullID := func(id string) string {
		if strings.HasPrefix(id, "#") {
			return name + id
		}
		return id
	}
	for _, objects := range [][]scene.Object{s.Objects, s.Points, s.Copies} {
		for i := range objects {
			o := &objects[i]
			o.ID, o.File = fullID(o.ID), name
			o.Transform = toWorld.Mul4(o.Transform)
		}
	}
	scaled := map[*scene.Material]bool{}
	for _, o := range s.Objects {
		for _, m := range o.Materials {
			if !scaled[m] {
				m.Absorption, scaled[m] = m.Absorption.Scale(float32(1/scale)), true
			}
		}
	}
	for i := range s.Lights {
		l := &s.Lights[i]
		l.ID, l.File = fullID(l.ID), name
		l.Position, l.Range = l.Position.Mul(scale), l.Range*float32(scale)
	}
	for i := range s.Cameras {
		s.Cameras[i].Position = s.Cameras[i].Position.Mul(scale)
	}
	areaLights, err := config.AreaLights(s.Points)
	s.Lights = append(s.Lights, areaLights...)
	return s, err
}

func (l *Loader) readScene(ctx context.Context, c *config.Config, name string, memory *reservation) *sceneFile {
	path := filepath.Join(l.Project.Dir, name)
	// Its state is noted first, so that a save during the reading is not missed.
	file := &sceneFile{name: name, inputs: inputs{path: stateOf(path)}}
	s, err := l.open(ctx, c, name, memory.take)
	for _, input := range s.Files {
		file.inputs[input] = stateOf(input)
	}
	file.cameras, file.parts = s.Cameras, s.Parts
	file.err = file.note(s.Warnings, err)
	if err == nil {
		file.err = l.prepare(ctx, c, s, file, memory)
	}
	return file
}

// prepare fills in a file from its scene.
func (l *Loader) prepare(
	ctx context.Context, c *config.Config, s *scene.Scene, f *sceneFile, memory *reservation,
) error {
	c, warnings, err := c.ForScene(f.name, s.Extras)
	if f.note(warnings, err) != nil {
		return err
	}
	options, err := f.applySettings(c, s)
	if err != nil {
		return err
	}
	if len(s.SkyImage) > 0 {
		image := io.NewSectionReader(bytes.NewReader(s.SkyImage), 0, int64(len(s.SkyImage)))
		if f.skyImage, err = decodeSky(image, f.sky.Image, memory.take); err != nil {
			return fmt.Errorf("its sky: %w", err)
		}
	}
	cast := newCast(f.name, s.Objects, options)
	f.emitters = cast.switchEmitters()
	f.fit = roughFit(cast.withoutDomes())
	if err := checkUnits(c, f.fit); err != nil {
		return err
	}
	f.images = map[scene.Hash]string{}
	for key, data := range s.Images {
		l.Assets.KeepImage(key, data)
		cost := l.Assets.Cost(key)
		f.images[key] = fmt.Sprintf("%s of %d × %d", s.ImageNames[key], cost.Width, cost.Height)
	}
	s.Images = nil // the asset store has them now
	bitmaps, err := l.reserveToPrepare(memory, f, cast.objects, cast.options)
	if err != nil {
		return err
	}
	defer l.Assets.Grow(bitmaps)()
	f.domes, f.domeGroup = cast.takeDomes(l.Assets.Texture, len(c.Scenarios))
	cast.takeOutlines(ctx)
	f.warnings = append(f.warnings, cast.warnings...)
	if isPrefab(f.name) {
		c.Lightmap.DetailArea = [4]float64{} // it is a place in the world
	}
	f.objects, warnings, err = l.Prepare(ctx, &c.Bake, cast.objects, cast.options)
	if f.note(warnings, err) != nil {
		return err
	}
	return l.warnOfDamage(ctx, f, s.ImageNames)
}

// applySettings takes a scene's copies, sky, lights and markers, and returns the options of each of its objects.
func (f *sceneFile) applySettings(c *config.Config, s *scene.Scene) ([]scene.Options, error) {
	if err := f.takeCopies(c, s); err != nil {
		return nil, err
	}
	f.sky, f.extras, f.ownLights = c.Sky, s.Extras, s.Lights
	if !config.StatesUnits(s.Extras) {
		f.generator = s.Generator
	}
	for i := range s.Points {
		markers, warnings, err := config.Marked(&s.Points[i])
		if f.note(warnings, err) != nil {
			return nil, err
		}
		f.markers = append(f.markers, markers...)
	}
	_, f.paintRules = c.MaterialRulesFor(f.name)
	f.painted = config.Repaint(s.Objects, f.paintRules)
	for i := range s.Objects {
		f.subjects = append(f.subjects, config.SubjectOf(&s.Objects[i]))
	}
	f.rules = c.Matcher().Matching(f.subjects, nil)
	options, warnings, err := c.OptionsOf(s.Objects)
	return options, f.note(warnings, err)
}

// withRules returns the file with its lights as the settings have them. That is done on each load, so that tuning a
// light reads no file.
func (f *sceneFile) withRules(c *config.Config) *sceneFile {
	if len(f.ownLights) == 0 || f.err != nil {
		return f
	}
	c, _, _ = c.ForScene(f.name, f.extras) // reading the file has checked them
	ruled := *f
	ruled.lights, ruled.warnings = nil, slices.Clip(f.warnings)
	for _, light := range f.ownLights {
		adjusted, warnings, err := c.Adjust(light)
		ruled.err = ruled.note(warnings, err)
		if err != nil {
			break
		}
		ruled.lights = append(ruled.lights, adjusted)
	}
	return &ruled
}
