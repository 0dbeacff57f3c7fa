// Package godot holds the scripts that run inside Godot, which docs/guide/godot.md describes.
package godot

import (
	"embed"
	"io/fs"
	"path"
)

//go:embed runtime/*.gd addon/*.gd addon/plugin.cfg
var files embed.FS

// Runtime returns the scripts that an export's scenes use.
func Runtime() fs.FS {
	runtime, _ := fs.Sub(files, "runtime") // the name is valid
	return runtime
}

// Addon returns the files of the editor add-on, by their names in its folder.
func Addon() map[string][]byte {
	addon := map[string][]byte{}
	names, _ := fs.Glob(files, "addon/*") // they are in the binary
	for _, name := range append(names, "runtime/atlas.gd", "runtime/chunk.gd") {
		addon[path.Base(name)], _ = files.ReadFile(name)
	}
	return addon
}
