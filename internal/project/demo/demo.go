// Package demo makes the sample world: a canal town at golden hour, as ordinary glTF files.
package demo

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"kiln/config"
	"kiln/formats/gltf"
	"kiln/internal/base/atomicfile"
)

// marker is the hidden file by which the demo knows its own folder.
const (
	marker     = ".kiln-demo"
	markerText = "kiln demo wrote this folder. Run again, it puts back missing files and leaves the rest alone.\n"
)

//go:embed kiln.toml
var settings []byte

// Write puts the sample world into dir, which must be new, empty or the demo's own. It writes only
// the files that are missing, so edits are kept.
func Write(dir string) error {
	if err := claim(dir); err != nil {
		return err
	}
	if err := writeIfMissing(filepath.Join(dir, config.FileName), settings); err != nil {
		return err
	}
	files := buildTown()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data, err := gltf.Encode(files[name], nil)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := writeIfMissing(filepath.Join(dir, name), data); err != nil {
			return err
		}
	}
	return nil
}

func claim(dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, marker)); err == nil {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		// File browsers leave these in folders that look empty.
		if !slices.Contains([]string{".DS_Store", "Thumbs.db", "desktop.ini"}, entry.Name()) {
			return fmt.Errorf("%s already holds %q, and is not the demo's folder: name a new or empty one",
				dir, entry.Name())
		}
	}
	return os.WriteFile(filepath.Join(dir, marker), []byte(markerText), 0o666)
}

// writeIfMissing never leaves half a file under the name, which the next run would take for an edit.
func writeIfMissing(path string, data []byte) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return atomicfile.Write(path, data)
}
