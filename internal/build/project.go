package build

import (
	"cmp"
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
	"kiln/scene"
)

// project is where things are. Its paths are absolute.
type project struct {
	dir, out string
	single   string // the one scene file, from dir, if the project was opened by it
	// entering, if set, is told of each link to a folder before that is searched for scenes.
	entering func(link string)
}

// readers are the scene formats, by extension.
var readers = map[string]func(path string, reserve scene.Reserve) (*scene.Scene, error){
	".glb": gltf.Load, ".gltf": gltf.Load, ".obj": obj.Load,
}

// unreadable are formats that artists may expect to be part of the world.
var unreadable = map[string]bool{".fbx": true, ".blend": true, ".dae": true, ".usd": true, ".usdz": true, ".max": true, ".ma": true, ".mb": true}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func findProject(o Options) (p project, err error) {
	if p.dir, err = filepath.Abs(cmp.Or(o.Dir, ".")); err != nil {
		return p, err
	}
	info, err := os.Stat(p.dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return p, fmt.Errorf("there is no folder or file %s", o.Dir)
	case err != nil:
		return p, err
	case !info.IsDir() && readers[extension(p.dir)] == nil:
		return p, fmt.Errorf("%s is neither a folder nor a .glb, .gltf or .obj file", o.Dir)
	case !info.IsDir():
		p.dir, p.single = filepath.Dir(p.dir), filepath.Base(p.dir)
	}
	if p.out, err = filepath.Abs(cmp.Or(o.Out, filepath.Join(p.dir, "baked"))); err != nil {
		return p, err
	}
	if sameFolder(p.dir, p.out) {
		return p, errors.New("--out is the project's own folder: give the output one of its own")
	}
	return p, nil
}

// sameFolder also sees through links and letter case.
func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// relative returns a path from the project's folder, with forward slashes.
func (p *project) relative(path string) string {
	if rel, err := filepath.Rel(p.dir, path); err == nil {
		path = rel
	}
	return filepath.ToSlash(path)
}

// skips reports whether a file, or a folder with all in it, is no part of the world.
func (p *project) skips(path string, isDir bool) bool {
	if path == p.dir {
		return false
	}
	name := filepath.Base(path)
	if strings.HasPrefix(name, ".") || !isDir {
		return strings.HasPrefix(name, ".")
	}
	if name == "node_modules" || name == "chunks" && isExport(filepath.Dir(path)) {
		return true
	}
	if filepath.Dir(path) == p.dir && strings.EqualFold(name, "baked") || sameFolder(path, p.out) {
		return true
	}
	// Earlier output under another name must not be baked into the world a second time.
	_, err := os.Stat(filepath.Join(filepath.Dir(path), "manifest.json"))
	return name == "chunks" && err == nil && holdsBakedChunks(path)
}

func holdsBakedChunks(dir string) bool {
	found, _ := fs.Glob(os.DirFS(dir), "*/chunk.json") // the pattern is sound
	return len(found) > 0
}

// includes reports whether [scene] lets a file in. Its include names the world's scenes, and not the prefabs.
func includes(c *config.Config, name string) bool {
	if isPrefab(name) {
		c = &config.Config{Scene: config.Scene{Exclude: c.Scene.Exclude}}
	}
	return c.Includes(name)
}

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
