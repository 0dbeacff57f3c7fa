package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kiln/bake/light"
	"kiln/bake/plan"
	"kiln/config"
	"kiln/formats/exr"
	"kiln/formats/rgbe"
	"kiln/internal/project/internal/sky"
	"kiln/scene"
)

// The daylight of a world that has no light of its own.
var (
	daySky = scene.RGB{R: 0.35, G: 0.45, B: 0.7}
	daySun = scene.Light{
		Name: "default sun", File: config.FileName, Type: scene.Directional,
		Direction: scene.Vec3{X: 0.5, Y: -0.7, Z: -0.4}.Unit(),
		Color:     scene.RGB{R: 1, G: 0.95, B: 0.85}, Intensity: 4, Radius: radians(0.25), Indirect: 1,
	}
)

const blenderLightsHint = "Blender exports lights only with Include > Punctual Lights ticked"

// skyFile is the last sky that was read, since preparing one for sampling is slow.
type skyFile struct {
	settings config.Sky
	path     string
	state    fileState
	image    *scene.Picture // if a scene brought it along
	sky      *plan.Sky
	sunlight scene.RGB // of the daylight model
}

// SkyRemedy is the advice for a sky that takes too much memory.
const SkyRemedy = "use a smaller image for the sky"

// readySky returns a scenario's sky with the sun that it brings, or daylight if the world would be black.
func (l *Loader) readySky(
	ctx context.Context, w *World, settings config.Sky, unlit bool, scenario int,
) (_ *plan.Sky, suns []scene.Light, _ error) {
	switch {
	case !settings.Given && unlit:
		w.warn("the world has no [sky], light or emitter, so a default daylight is used. " + blenderLightsHint)
		return plan.NewSky(scene.Sky{Color: daySky}), []scene.Light{daySun}, nil
	case !settings.Given || settings.Off:
		return plan.NewSky(scene.Sky{Group: settings.Group}), nil, nil
	}
	now := skyFile{settings: settings}
	for _, file := range w.scenes {
		if file.sky == settings {
			now.image = cmp.Or(now.image, file.skyImage)
		}
	}
	if settings.Image != "" && now.image == nil {
		now.path = filepath.FromSlash(settings.Image)
		if !filepath.IsAbs(now.path) {
			now.path = filepath.Join(l.Project.Dir, now.path)
		}
		now.state = stateOf(now.path)
		w.Inputs = append(w.Inputs, now.path)
	}
	known := slices.IndexFunc(l.skyFiles, func(f skyFile) bool {
		f.sky, f.sunlight = nil, scene.RGB{}
		return f == now
	})
	if known >= 0 {
		now = l.skyFiles[known]
	} else if err := now.make(ctx, l.Limits); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", settings.Image, err)
	}
	l.skyFiles[scenario], w.SkyImage = now, cmp.Or(w.SkyImage, settings.Image)
	if settings.Model == "daylight" && settings.Daylight.Sun != "off" {
		suns = append(suns, now.sun(w.Config.MixedMode))
	}
	return now.sky, suns, nil
}

func (f *skyFile) make(ctx context.Context, limits Limits) (err error) {
	s := f.settings
	made := scene.Sky{Color: s.Color.Scale(float32(s.Intensity)), Rotation: radians(s.Rotation), Group: s.Group}
	switch {
	case f.image != nil:
		made.Image = f.image
	case s.Model == "gradient":
		made.Image = sky.Gradient(s.Gradient)
	case s.Model == "daylight":
		made.Image, f.sunlight = sky.Daylight(s.Daylight)
	default:
		const remedy = "save it in scanlines, or in smaller tiles, with only R, G and B"
		var taken int64
		made.Image, err = readSky(f.path, func(bytes int64) error {
			taken += bytes
			if taken > limits.Job {
				return limits.Refuse("reading it", taken, remedy)
			}
			return ctx.Err()
		})
	}
	f.sky = plan.NewSky(made)
	return err
}

func (f *skyFile) sun(mixed scene.LightMode) scene.Light {
	s := f.settings
	modes := map[string]scene.LightMode{"baked": scene.Baked, "mixed": mixed, "realtime": scene.Realtime}
	sun := daySun
	sun.Name, sun.Group = "sun", s.Group
	sun.Direction = scene.Narrow(sky.ToSun(s.Daylight, s.Rotation).Mul(-1))
	sun.Color = f.sunlight.Scale(1 / f.sunlight.Peak()).Mul(s.Color)
	sun.Intensity = f.sunlight.Peak() * float32(s.Intensity)
	sun.Mode = modes[s.Daylight.Sun]
	return sun
}

// skyImage returns the small picture of a sky that viewers draw, or nil for an even one.
func skyImage(s *light.Sky) []byte {
	const width, height, taps = 128, 64, 2
	if s.Image == nil {
		return nil
	}
	small, turn := scene.NewPicture(width, height), float64(s.Rotation)/(2*math.Pi)
	for i := range small.Pix {
		var sum scene.RGB
		for tap := range taps * taps {
			u := (float64(i%width*taps+tap%taps)+0.5)/(width*taps) + turn
			x := int((u-math.Floor(u))*float64(s.Image.Width)) % s.Image.Width
			y := (2*(i/width*taps+tap/taps) + 1) * s.Image.Height / (2 * height * taps)
			sum = sum.Add(s.Image.Pix[y*s.Image.Width+x])
		}
		small.Pix[i] = sum.Mul(s.Color).Scale(1.0 / (taps * taps))
	}
	return exr.Encode(small)
}

// domedSky is the last sky that had the light of domes added.
type domedSky struct {
	plain scene.Hash
	domes []*scene.Picture
	sky   *plan.Sky
}

// add returns a sky with what the files' domes emit in a scenario.
func (d *domedSky) add(plain *plan.Sky, files []*sceneFile, scenario int) *plan.Sky {
	var domes []*scene.Picture
	sum := plain.Sky
	for _, file := range files {
		if dome := file.domes[scenario]; dome != nil {
			domes = append(domes, dome)
			sum.Group = cmp.Or(sum.Group, file.domeGroup)
		}
	}
	if domes == nil {
		*d = domedSky{}
		return plain
	}
	if d.plain != plain.Key || !slices.Equal(d.domes, domes) {
		for _, dome := range domes {
			sum = sky.Add(sum, dome)
		}
		*d = domedSky{plain.Key, domes, plan.NewSky(sum)}
	}
	return d.sky
}

func anyGlows(objects []*plan.Object) bool {
	return slices.ContainsFunc(objects, func(o *plan.Object) bool { return glows(o.Materials) })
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
	return decodeSky(io.NewSectionReader(file, 0, info.Size()), path, reserve)
}

func decodeSky(file *io.SectionReader, name string, reserve scene.Reserve) (*scene.Picture, error) {
	if extension(name) == ".hdr" {
		return rgbe.ReadSky(file)
	}
	return exr.ReadSky(file, reserve)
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

// chooseSky returns the sky of the settings, or else that of the first scene that has one.
func (w *World) chooseSky(files []*sceneFile) config.Sky {
	chosen, from := w.Config.Sky, "[sky] in "+config.FileName
	for _, file := range files {
		switch {
		case !file.sky.Given:
		case !chosen.Given:
			chosen, from = file.sky, "that of "+file.name
		case file.sky != chosen:
			w.warn("%s: its sky is not used, since %s comes first; remove one", file.name, from)
		}
	}
	return chosen
}

func radians(degrees float64) float32 { return float32(degrees * math.Pi / 180) }
