// Package three writes the three.js package, and serves the fly-through that is built on it.
package three

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	sources "kiln/engines/three"
	"kiln/internal/base/ledger"
)

const packageName = "kiln-three"

// WritePackage writes the package into a folder that is new, empty or holds an earlier one:
// its TypeScript in src, and the same as JavaScript in dist.
func WritePackage(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") && readPackage(dir).Name != packageName {
			return fmt.Errorf("%s holds other files; give --out a folder for the package alone", dir)
		}
	}
	var files []ledger.File
	for _, part := range [][2]string{{"package.json", "."}, {"src/*.ts", "src"}, {"js/src/*.js", "dist"}} {
		names, _ := fs.Glob(sources.Files, part[0]) // they are in the binary
		for _, name := range names {
			data, _ := sources.Files.ReadFile(name)
			files = append(files, ledger.File{Name: path.Join(part[1], path.Base(name)), Data: data})
		}
	}
	folder := ledger.Open(dir, "package")
	if len(folder.Names()) == 0 { // a package with no ledger is known by its name alone
		for _, file := range files {
			folder.Adopt(file.Name, func([]byte) bool { return readPackage(dir).Name == packageName })
		}
	}
	return folder.Write(files...)
}

// readPackage returns what a folder's package.json says, or nothing if it has none that can be read.
func readPackage(dir string) (about struct{ Name, Version string }) {
	if text, err := os.ReadFile(filepath.Join(dir, "package.json")); err == nil {
		_ = json.Unmarshal(text, &about)
	}
	return about
}
