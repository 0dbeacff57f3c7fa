package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"kiln/formats/ies"
	"kiln/formats/texture"
	"kiln/scene"
)

// pattern is an IES file or a cookie, as it was when it was read.
type pattern struct {
	path    string
	state   fileState
	profile *scene.Profile
	cookie  *scene.Cookie
}

// patterns are those of a world, by the names that the settings give them.
type patterns map[patternName]pattern

type patternName struct {
	file     string
	isCookie bool
}

// apply gives a light its profile and cookie, and the intensity that its rating asks for.
func (p patterns) apply(l scene.Light) scene.Light {
	l.Cookie = p[patternName{l.Rating.Cookie, true}].cookie
	if l.Rating.IES != "" {
		l.Profile = p[patternName{l.Rating.IES, false}].profile
	}
	if l.Rating.AsMeasured && l.Profile != nil {
		l.Intensity = l.Profile.Peak
	}
	if l.Rating.Lumens > 0 {
		l.Intensity = l.Rating.Lumens / max(l.Flux(), 1e-12)
	}
	return l
}

// rated applies the ratings of some lights, and reads the files that those name.
func (l *Loader) rated(w *World, lights []scene.Light, before patterns) ([]scene.Light, error) {
	lights = slices.Clone(lights)
	for i, light := range lights {
		for _, name := range []patternName{{light.Rating.IES, false}, {light.Rating.Cookie, true}} {
			if err := l.readPattern(w, name, before[name]); err != nil {
				return nil, fmt.Errorf("%s: light %.80q: %s: %w", light.File, light.Name, name.file, err)
			}
		}
		light = l.patterns.apply(light).Tinted()
		if light.Patterned() && light.Mode != scene.Baked && !light.Off {
			w.warn(`%s: engines draw %.80q without its IES profile or cookie: set mode = "baked" to keep that`,
				light.File, light.Name)
		}
		light.Rating = scene.Rating{}
		lights[i] = light
	}
	return lights, nil
}

func (l *Loader) readPattern(w *World, name patternName, known pattern) (err error) {
	if _, done := l.patterns[name]; done || name.file == "" {
		return nil
	}
	p := pattern{path: filepath.FromSlash(name.file)}
	if !filepath.IsAbs(p.path) {
		p.path = filepath.Join(l.Project.Dir, p.path)
	}
	p.state = stateOf(p.path)
	w.Inputs = append(w.Inputs, p.path)
	if known.path == p.path && known.state == p.state {
		l.patterns[name] = known
		return nil
	}
	switch info, err := os.Stat(p.path); {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("it is not there" + otherCase(p.path))
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errors.New("it must be an ordinary file")
	case !name.isCookie && info.Size() > ies.MaxBytes:
		return ies.ErrTooLarge
	case info.Size() > l.Limits.Job:
		return l.Limits.Refuse("reading it", info.Size(), "scale it down")
	}
	data, err := os.ReadFile(p.path)
	switch {
	case err != nil:
	case name.isCookie:
		p.cookie, err = decodeCookie(data, l.Limits)
	default:
		p.profile, err = ies.Decode(data)
	}
	if err == nil {
		l.patterns[name] = p
	}
	return err
}

func decodeCookie(data []byte, limits Limits) (*scene.Cookie, error) {
	if cost := texture.CostOf(data); cost.File+cost.Bitmap+cost.Scratch > limits.Job {
		return nil, limits.Refuse("decoding it", cost.File+cost.Bitmap+cost.Scratch, "scale it down")
	}
	image, err := texture.Decode(data)
	if err != nil {
		return nil, err
	}
	return scene.NewCookie(image), nil
}
