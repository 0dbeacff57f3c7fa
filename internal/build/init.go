package build

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kiln/config"
	"kiln/internal/base/atomicfile"
	"kiln/scene"
)

// The lines that version control needs. Kiln checks its output by hash, so line ends must be left alone.
var versionControl = map[string][]string{
	".gitignore": {"/.kiln/", ".kiln-*", "/kiln-report/"},
	".gitattributes": {
		"baked/** -text",
		"baked/**/*.exr filter=lfs diff=lfs merge=lfs -text",
		"baked/**/*.ktx2 filter=lfs diff=lfs merge=lfs -text",
		"baked/**/*.glb filter=lfs diff=lfs merge=lfs -text",
		"baked/**/*.png filter=lfs diff=lfs merge=lfs -text",
		"baked/**/*.jpg filter=lfs diff=lfs merge=lfs -text",
		"baked/**/*.bin filter=lfs diff=lfs merge=lfs -text",
	},
}

// Init writes a kiln.toml fitted to the scenes in dir, unless there is one, and adds Kiln's rules to
// the ignore and LFS files there. It returns the names of the files that it changed.
func Init(dir string) (written []string, err error) {
	if err := os.MkdirAll(filepath.Clean(dir), 0o777); err != nil {
		return nil, &InputError{err}
	}
	p, err := findProject(Options{Dir: dir})
	if err != nil {
		return nil, &InputError{err}
	}
	settings := filepath.Join(p.dir, config.FileName)
	if _, err := os.Lstat(settings); errors.Is(err, fs.ErrNotExist) {
		fit, err := p.fit()
		if err != nil {
			return nil, &InputError{err}
		}
		if err := atomicfile.Write(settings, config.Template(fit)); err != nil {
			return nil, err
		}
		written = append(written, config.FileName)
	}
	for _, name := range []string{".gitignore", ".gitattributes"} {
		added, err := addLines(filepath.Join(p.dir, name), versionControl[name])
		if err != nil {
			return written, err
		}
		if added {
			written = append(written, name)
		}
	}
	return written, nil
}

func (p *project) fit() (config.Fit, error) {
	fit, defaults := config.Fit{Bounds: scene.EmptyBox()}, config.Default()
	names, _, err := p.findScenes(defaults)
	if err != nil {
		return fit, err
	}
	for _, name := range names {
		s, err := p.open(defaults, name)
		if err != nil {
			return fit, fmt.Errorf("%s: %w", name, err)
		}
		own, _, err := defaults.ForScene(name, s.Extras)
		if err != nil {
			return fit, fmt.Errorf("%s: %w", name, err)
		}
		fit.Objects, fit.Lit = fit.Objects+len(s.Objects), fit.Lit || len(s.Lights) > 0 || own.Sky.Given
		for _, o := range s.Objects {
			fit.Bounds, fit.Area = fit.Bounds.Union(o.Mesh.Bounds(&o.Transform)), fit.Area+o.Mesh.Area(&o.Transform)
			fit.Lit = fit.Lit || glows(o.Materials)
		}
	}
	return fit, nil
}

// addLines appends the lines that a file lacks, with the line ends that it has.
func addLines(path string, lines []string) (added bool, err error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	text, newline := string(data), "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	missing := slices.Clone(lines)
	for line := range strings.Lines(strings.TrimPrefix(text, "\uFEFF")) {
		missing = slices.DeleteFunc(missing, func(wanted string) bool { return wanted == strings.TrimSpace(line) })
	}
	if len(missing) == 0 {
		return false, nil
	}
	if text != "" {
		text = strings.TrimRight(text, "\r\n") + newline + newline
	}
	return true, atomicfile.Edit(path, []byte(text+"# Kiln"+newline+strings.Join(missing, newline)+newline))
}
