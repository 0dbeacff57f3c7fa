package three

import (
	_ "embed"
	"fmt"
	"path/filepath"
)

// Release is the three.js that the package is tested with, and the oldest that it takes.
const Release = 188

// pinnedMap is the import map for when there is no copy of three.js. The browser refuses a file with another hash.
//
//go:embed pinned.json
var pinnedMap string

const localMap = `{"imports": {"three": "./three/build/three.module.js", "three/addons/": "./three/examples/jsm/"}}`

// CheckLibrary returns an error unless a folder holds a three.js that will do.
func CheckLibrary(dir string) error {
	about := readPackage(dir)
	var major, release int
	if _, err := fmt.Sscanf(about.Version, "%d.%d", &major, &release); err != nil || about.Name != "three" {
		return fmt.Errorf("%s is not three.js: name the folder with its package.json, such as node_modules/three", dir)
	}
	if major == 0 && release < Release {
		return fmt.Errorf("%s has three.js %s, and Kiln needs 0.%d or later", dir, about.Version, Release)
	}
	return nil
}

// FindLibrary returns node_modules/three in a project or the nearest folder above it that has one, or else "".
func FindLibrary(project string) string {
	dir, err := filepath.Abs(project)
	for below := ""; err == nil && dir != below; dir, below = filepath.Dir(dir), dir {
		if found := filepath.Join(dir, "node_modules", "three"); readPackage(found).Name == "three" {
			return found
		}
	}
	return ""
}
