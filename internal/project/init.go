package project

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kiln/config"
	"kiln/internal/base/atomicfile"
	"kiln/internal/base/cache"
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
	if !p.hasSettings() {
		if err := p.writeSettings(ctx, config.Template); err != nil {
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

func (p Project) hasSettings() bool {
	_, err := os.Lstat(p.SettingsFile())
	return !errors.Is(err, fs.ErrNotExist)
}

// KeepSettings writes the settings that were fitted to a project without a kiln.toml, so that they outlast an edit of
// that file.
func (p Project) KeepSettings(ctx context.Context) error {
	if p.hasSettings() {
		return nil
	}
	return p.writeSettings(ctx, config.UnscaledTemplate)
}

func (p Project) writeSettings(ctx context.Context, template func(config.Fit) []byte) error {
	fit, defaults := config.NewFit(), config.Default()
	found, err := findScenes(ctx, p, defaults, nil)
	if err != nil {
		return cmp.Or(ctx.Err(), BadInput(err))
	}
	l := Loader{Project: p, Cache: cache.New(p.CacheDir())}
	for _, name := range found.files {
		file, err := l.measure(ctx, defaults, name, func(int64) error { return ctx.Err() })
		if err != nil {
			return cmp.Or(ctx.Err(), BadInputf("%s%w", filePrefix(name, err.Error()), err))
		}
		fit.Add(file.Fit)
	}
	return atomicfile.Write(p.SettingsFile(), template(fit))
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
