package project

import (
	"cmp"
	"context"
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
		inLFS("exr"), inLFS("ktx2"), inLFS("glb"), inLFS("png"), inLFS("jpg"), inLFS("bin"),
	},
}

func inLFS(extension string) string {
	return "baked/**/*." + extension + " filter=lfs diff=lfs merge=lfs -text"
}

// Init writes a kiln.toml fitted to the scenes in dir, unless there is one, and adds Kiln's rules to
// the ignore and LFS files there. It returns the names of the files that it changed.
func Init(ctx context.Context, dir string) (written []string, err error) {
	if err := os.MkdirAll(filepath.Clean(dir), 0o777); err != nil {
		return nil, BadInput(err)
	}
	p, err := Find(dir, "")
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(p.SettingsFile()); errors.Is(err, fs.ErrNotExist) {
		fit, err := p.fit(ctx)
		if err != nil {
			return nil, cmp.Or(ctx.Err(), BadInput(err))
		}
		if err := atomicfile.Write(p.SettingsFile(), config.Template(fit)); err != nil {
			return nil, err
		}
		written = append(written, config.FileName)
	}
	for _, name := range []string{".gitignore", ".gitattributes"} {
		added, err := addLines(filepath.Join(p.Dir, name), versionControl[name])
		if err != nil {
			return written, err
		}
		if added {
			written = append(written, name)
		}
	}
	return written, nil
}

func (p Project) fit(ctx context.Context) (config.Fit, error) {
	fit := config.Fit{Bounds: scene.EmptyBox()}
	defaults := config.Default()
	found, err := findScenes(ctx, p, defaults, nil)
	if err != nil {
		return fit, err
	}
	for _, name := range found.files {
		s, err := p.open(defaults, name, func(int64) error { return ctx.Err() })
		if err != nil {
			return fit, fmt.Errorf("%s: %w", name, err)
		}
		own, _, err := defaults.ForScene(name, s.Extras)
		if err != nil {
			return fit, fmt.Errorf("%s: %w", name, err)
		}
		fit.Lit = fit.Lit || len(s.Lights) > 0 || own.Sky.Given
		for _, o := range s.Objects {
			addFit(&fit, 1, o.Mesh.Bounds(&o.Transform), o.Mesh.Area(&o.Transform))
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
