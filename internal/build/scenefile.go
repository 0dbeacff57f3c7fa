package build

import (
	"path/filepath"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/config"
	"kiln/scene"
)

// sceneFile is one file, read and made ready for planning. Its meshes and images are in the assets.
type sceneFile struct {
	inputs     map[string]fileState // the file, and the others that it names
	objects    []*plan.Object
	lights     []scene.Light
	markers    []scene.Marker
	cameras    []scene.Camera
	copies     []config.Place
	sky        config.Sky   // from its extras
	rules      map[int]bool // the lines of the rules that match something in it
	generator  string       // empty if its extras say what its units are
	fit        config.Fit
	imageNames map[scene.Hash]string
	warnings   []scene.Warning
	err        error
}

func (f *sceneFile) unchanged() bool {
	for path, state := range f.inputs {
		if stateOf(path) != state {
			return false
		}
	}
	return true
}

// open reads a scene file, and puts it in metres with +Y up.
func (p *project) open(c *config.Config, name string) (*scene.Scene, error) {
	return p.openWithin(c, name, scene.Unlimited)
}

func (p *project) openWithin(c *config.Config, name string, reserve scene.Reserve) (*scene.Scene, error) {
	s, err := readers[extension(name)](filepath.Join(p.dir, name), reserve)
	scale := c.Scale
	toWorld := mgl64.Scale3D(scale, scale, scale)
	if c.Scene.Up == "z" && extension(name) == ".obj" {
		toWorld = mgl64.Mat4{scale, 0, 0, 0, 0, 0, -scale, 0, 0, scale, 0, 0, 0, 0, 0, 1}
	}
	for _, objects := range [][]scene.Object{s.Objects, s.Points, s.Copies} {
		for i := range objects {
			o := &objects[i]
			o.ID, o.File, o.Transform = fullID(name, o.ID), name, toWorld.Mul4(o.Transform)
		}
	}
	for i := range s.Lights {
		l := &s.Lights[i]
		l.ID, l.File, l.Position, l.Range = fullID(name, l.ID), name, l.Position.Mul(scale), l.Range*float32(scale)
	}
	for i := range s.Cameras {
		s.Cameras[i].Position = s.Cameras[i].Position.Mul(scale)
	}
	if err != nil {
		return s, err
	}
	panels, err := config.AreaLights(s.Points)
	s.Lights = append(s.Lights, panels...)
	return s, err
}

func (w *Workspace) readScene(c *config.Config, name string, memory *reservation) *sceneFile {
	path := filepath.Join(w.dir, name)
	// Its state is noted first, so that a save during the reading is not missed.
	file := &sceneFile{inputs: map[string]fileState{path: stateOf(path)}, rules: map[int]bool{}}
	s, err := w.openWithin(c, name, memory.take)
	for _, input := range s.Files {
		file.inputs[input] = stateOf(input)
	}
	file.cameras, file.warnings, file.err = s.Cameras, s.Warnings, err
	if err == nil {
		file.err = w.prepare(c, name, s, file, memory)
	}
	return file
}

func (w *Workspace) prepare(c *config.Config, name string, s *scene.Scene, file *sceneFile, memory *reservation) error {
	c, warnings, err := c.ForScene(name, s.Extras)
	file.warnings = append(file.warnings, warnings...)
	if err != nil {
		return err
	}
	if err := file.takeCopies(c, name, s); err != nil {
		return err
	}
	file.sky, file.fit = c.Sky, roughFit(s.Objects)
	if err := checkUnits(c, file.fit); err != nil {
		return err
	}
	if !config.StatesUnits(s.Extras) {
		file.generator = s.Generator
	}
	for _, l := range s.Lights {
		adjusted, warnings, err := c.Adjust(l)
		if err != nil {
			return err
		}
		file.lights, file.warnings = append(file.lights, adjusted), append(file.warnings, warnings...)
	}
	for i := range s.Points {
		markers, warnings, err := config.Marked(&s.Points[i])
		if err != nil {
			return err
		}
		file.markers, file.warnings = append(file.markers, markers...), append(file.warnings, warnings...)
	}
	options, warnings, err := c.OptionsOf(s.Objects)
	file.warnings = append(file.warnings, warnings...)
	if err != nil {
		return err
	}
	for _, rule := range c.Rules {
		file.rules[rule.Line] = true
	}
	for _, rule := range config.Unmatched(c.Rules, s.Objects, s.Lights) {
		delete(file.rules, rule.Line)
	}
	for key, data := range s.Images {
		w.assets.KeepImage(key, data)
	}
	file.imageNames = s.ImageNames
	bitmaps, err := w.reserveToPrepare(memory, s, bake.PrepareBytes(s.Objects, options))
	if err != nil {
		return err
	}
	defer w.assets.Lend(bitmaps)()
	objects, warnings, err := w.baker.Prepare(&c.Bake, s.Objects, options)
	file.objects, file.warnings = objects, append(file.warnings, warnings...)
	if err != nil {
		return err
	}
	return w.warnOfDamage(file)
}
