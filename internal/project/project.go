// Package project is a folder as a world. It finds the scene files, reads them, applies the settings' rules, places
// prefabs, chooses the sky, and plans the chunks.
package project

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"kiln/config"
	"kiln/formats/gltf"
	"kiln/formats/obj"
	"kiln/internal/base/ledger"
	"kiln/scene"
)

// InputError is a fault in a project's files or in the options, rather than in the bake.
type InputError struct{ error }

func (e *InputError) Unwrap() error { return e.error }

// BadInput marks an error, unless it is nil, as an InputError.
func BadInput(err error) error {
	if err == nil {
		return nil
	}
	return &InputError{err}
}

// BadInputf formats an InputError.
func BadInputf(format string, args ...any) error { return &InputError{fmt.Errorf(format, args...)} }

// Project is where things are. Its paths are absolute.
type Project struct {
	Dir, Out string
	Live     string // the folder that a watch keeps its preview in
	Alone    string // the one scene file, from Dir, if the project was opened by it
}

// readers are the scene formats that need no other program, by extension.
var readers = map[string]func(path string, reserve scene.Reserve) (*scene.Scene, error){
	".glb": gltf.Load, ".gltf": gltf.Load, ".obj": obj.Load,
}

func isScene(path string) bool { return readers[extension(path)] != nil || needsBlender(path) }

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Find returns the project at a path: a folder, or one scene file, which is then all of its world. Out may be empty.
func Find(path, out string) (p Project, err error) {
	if p.Dir, err = filepath.Abs(path); err != nil {
		return p, BadInput(err)
	}
	info, err := os.Stat(p.Dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return p, BadInputf("there is no folder or file %s", path)
	case err != nil:
		return p, BadInput(err)
	case !info.IsDir() && !isScene(p.Dir):
		return p, BadInputf("%s is neither a folder nor a .glb, .gltf, .obj, .blend, .fbx or USD file", path)
	case !info.IsDir():
		p.Dir, p.Alone = filepath.Dir(p.Dir), filepath.Base(p.Dir)
	}
	p.Out, err = filepath.Abs(cmp.Or(out, filepath.Join(p.Dir, "baked")))
	if ledger.SamePlace(p.Dir, p.Out) {
		return p, BadInputf("--out is the project's own folder: give the output one of its own")
	}
	return p, BadInput(err)
}

// SettingsFile returns the path of kiln.toml, which need not exist.
func (p Project) SettingsFile() string { return filepath.Join(p.Dir, config.FileName) }

// CacheDir returns the folder of the project's cache.
func (p Project) CacheDir() string { return filepath.Join(p.Dir, ".kiln", "cache") }

// Skips reports whether a file, or a folder with all in it, is no part of the world.
func (p Project) Skips(path string, isDir bool) bool {
	name, parent := filepath.Base(path), filepath.Dir(path)
	switch {
	case path == p.Dir:
		return false
	case strings.HasPrefix(name, "."):
		return true
	case !isDir:
		return name == "world.glb" && isGLBExport(parent)
	case name == "node_modules", parent == p.Dir && strings.EqualFold(name, "baked"):
		return true
	}
	return ledger.SamePlace(path, p.Out) || ledger.SamePlace(path, p.Live) ||
		name == "chunks" && isOutput(parent)
}

// isOutput reports whether a folder holds an export or an earlier bake, which must not be baked a second time.
func isOutput(dir string) bool {
	has := func(pattern string) bool {
		found, _ := fs.Glob(os.DirFS(dir), pattern) // the patterns are sound
		return len(found) > 0
	}
	return has(ledger.ExportMarker) || has("manifest.json") && has("chunks/*/chunk.json")
}

// isGLBExport reports whether a folder holds the export that has a file of the whole world.
func isGLBExport(dir string) bool {
	var manifest struct{ Target, Decode string }
	data, _ := os.ReadFile(filepath.Join(dir, "manifest.json")) // with none, it is no export
	return json.Unmarshal(data, &manifest) == nil && manifest.Target == "glb" && manifest.Decode != ""
}

// MayHoldScenes reports whether a change at a path can add scenes to a world, or take them away.
func MayHoldScenes(path string) bool { return isScene(path) || isLinkToNoFile(path) }

// fileState is enough to notice that a file has changed. The zero state is that of a missing file.
type fileState struct {
	size     int64
	modified time.Time
}

func stateOf(path string) fileState {
	info, err := os.Stat(path)
	if err != nil {
		return fileState{}
	}
	return fileState{info.Size(), info.ModTime()}
}
