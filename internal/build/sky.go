package build

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kiln/bake"
	"kiln/config"
	"kiln/formats/exr"
	"kiln/formats/rgbe"
	"kiln/internal/build/internal/sky"
	"kiln/scene"
)

// The daylight of a world that has no light of its own.
var (
	daySky = scene.RGB{R: 0.35, G: 0.45, B: 0.7}
	daySun = scene.Light{
		Name: "default sun", File: config.FileName, Type: scene.Directional, Direction: scene.Vec3{X: 0.5, Y: -0.7, Z: -0.4}.Unit(),
		Color: scene.RGB{R: 1, G: 0.95, B: 0.85}, Intensity: 4, Radius: radians(0.25), Indirect: 1,
	}
)

// skyFile is the last sky that was read, which is slow to survey.
type skyFile struct {
	settings config.Sky
	path     string
	state    fileState
	sky      *bake.Sky
	sunlight scene.RGB // of the daylight model
}

// light gives the world its sky, and daylight if it would be black.
func (w *Workspace) light(world *world) (err error) {
	settings := world.config.Sky
	if !settings.Given {
		var plain scene.Sky
		if world.unlit() {
			plain.Color, world.lights = daySky, []scene.Light{daySun}
			world.warn("the world has no [sky], light or emitter, so a default daylight is used. " +
				"Blender exports lights only with Include > Punctual Lights ticked")
		}
		world.sky = bake.NewSky(plain)
		return nil
	}
	now := skyFile{settings: settings}
	if settings.Image != "" {
		now.path = filepath.FromSlash(settings.Image)
		if !filepath.IsAbs(now.path) {
			now.path = filepath.Join(w.dir, now.path)
		}
		now.state, world.inputs = stateOf(now.path), append(world.inputs, now.path)
	}
	now.sky, now.sunlight = w.sky.sky, w.sky.sunlight
	if now != w.sky {
		if err := now.make(w.budget); err != nil {
			return fmt.Errorf("%s: %w", settings.Image, err)
		}
	}
	w.sky, world.sky = now, now.sky
	if settings.Model == "daylight" && settings.Daylight.Sun != "off" {
		world.lights = append(world.lights, now.sun(world.config.MixedMode))
	}
	return nil
}

func (f *skyFile) make(b budget) (err error) {
	s := f.settings
	made := scene.Sky{Color: s.Color.Scale(float32(s.Intensity)), Rotation: radians(s.Rotation), Group: s.Group}
	switch s.Model {
	case "gradient":
		made.Image = sky.Gradient(s.Gradient)
	case "daylight":
		made.Image, f.sunlight = sky.Daylight(s.Daylight)
	default:
		var taken int64
		made.Image, err = readSky(f.path, func(bytes int64) error {
			taken += bytes
			if taken > b.largestJob {
				return b.refuse("reading it", taken, "save it in scanlines, or in smaller tiles, with only R, G and B")
			}
			return nil
		})
	}
	f.sky = bake.NewSky(made)
	return err
}

func (f *skyFile) sun(mixed scene.LightMode) scene.Light {
	s, sun := f.settings, daySun
	sun.Name, sun.Group, sun.Direction = "sun", s.Group, scene.Narrow(sky.ToSun(s.Daylight, s.Rotation).Mul(-1))
	sun.Color, sun.Intensity = f.sunlight.Scale(1/f.sunlight.Peak()).Mul(s.Color), f.sunlight.Peak()*float32(s.Intensity)
	sun.Mode = map[string]scene.LightMode{"baked": scene.Baked, "mixed": mixed, "realtime": scene.Realtime}[s.Daylight.Sun]
	return sun
}

func glows(materials []*scene.Material) bool {
	return slices.ContainsFunc(materials, func(m *scene.Material) bool { return m.Emission.Peak() > 0 })
}

// readSky reads an image a part at a time, and reduces a large one.
func readSky(path string, reserve scene.Reserve) (*scene.Picture, error) {
	if path == "" {
		return nil, nil
	}
	info, err := os.Stat(path)
	switch {
	case extension(path) != ".exr" && extension(path) != ".hdr":
		return nil, errors.New("the sky's image must be an .exr or .hdr file")
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("the sky's image is not there" + otherCase(path))
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("the sky's image must be an ordinary file")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if extension(path) == ".hdr" {
		return rgbe.ReadSky(io.NewSectionReader(file, 0, info.Size()))
	}
	return exr.ReadSky(io.NewSectionReader(file, 0, info.Size()), reserve)
}

// otherCase returns advice if a missing file is there in another letter case.
func otherCase(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path)) // a folder that cannot be listed has no match
	for _, entry := range entries {
		if entry.Name() != filepath.Base(path) && strings.EqualFold(entry.Name(), filepath.Base(path)) {
			return fmt.Sprintf(", but %q is: mend the letter case", entry.Name())
		}
	}
	return ""
}

// chooseSky takes the sky from the first scene that has one, unless the settings do.
func (world *world) chooseSky(names []string, files map[string]*sceneFile) {
	chosen, from := &world.config.Sky, "[sky] in "+config.FileName
	for _, name := range names {
		switch file := files[name]; {
		case file == nil || !file.sky.Given:
		case !chosen.Given:
			*chosen, from = file.sky, "that of "+name
		case file.sky != *chosen:
			world.warn("%s: its sky is not used, since %s comes first; remove one", name, from)
		}
	}
}

func radians(degrees float64) float32 { return float32(degrees * math.Pi / 180) }
