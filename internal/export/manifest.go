package export

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"kiln/engines/unreal"
	"kiln/internal/base/ledger"
	"kiln/scene"
)

// manifest returns the bake's, with the export's keys added.
func (j *job) manifest() ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(j.Baked, manifestName))
	if err != nil {
		return nil, err
	}
	manifest, err := parseObject(data)
	if err != nil {
		return nil, err
	}
	manifest["target"], manifest["encoding"], manifest["decode"] = j.Profile.Target, j.Profile.Encoding, decodeOf(&j.Profile)
	if j.Profile.Range > 0 {
		manifest["range"] = j.Profile.Range
	}
	chunks := map[any]*chunk{}
	for _, c := range j.chunks {
		chunks[c.ID] = c
	}
	for _, entry := range slices.Concat(objects(manifest, "chunks"), objects(manifest, "prefabs")) {
		c := chunks[entry["id"]]
		if c == nil {
			return nil, errors.New("the bake gained a chunk during the export; export again")
		}
		r := c.receipt
		entry["file"] = c.dir + "/" + recordName
		shipped := maps.Clone(r.Files)
		maps.DeleteFunc(shipped, func(name string, _ listed) bool { return isBorder(name) })
		entry["hash"], entry["memory"] = scene.HashOf(readable(shipped)), r.Measures.Memory.Total()
	}
	return readable(manifest), nil
}

// shaders returns the files that lie beside an unreal export's manifest.
func shaders() (files []ledger.File) {
	names, _ := fs.Glob(unreal.Shaders(), "*") // they are in the binary
	for _, name := range names {
		data, _ := fs.ReadFile(unreal.Shaders(), name)
		files = append(files, ledger.File{Name: name, Data: data})
	}
	return files
}

// rootFiles returns those that the export has beside its manifest.
func (r *Request) rootFiles() []ledger.File {
	if r.Profile.Target == "unreal" {
		return shaders()
	}
	return nil
}

func (j *job) writeRoot() error {
	manifest, err := j.manifest()
	if err != nil {
		return err
	}
	return j.to.Write(append(j.rootFiles(), ledger.File{Name: manifestName, Data: manifest})...)
}

// commit switches readers to the new export with one rename of the manifest. Chunks that wait in hidden folders are
// then copied to their own, which nothing leads to any more, and the manifest is switched to those.
func (j *job) commit(ctx context.Context) error {
	err := j.writeRoot()
	if err == nil {
		err = j.each(ctx, func(_ context.Context, c *chunk) error { return j.to.moveHome(c) })
	}
	if err == nil {
		err = j.writeRoot()
	}
	return err
}

func (j *job) rootIsCurrent() bool {
	manifest, err := j.manifest()
	files := append(j.rootFiles(), ledger.File{Name: manifestName, Data: manifest})
	return err == nil && !slices.ContainsFunc(files, func(file ledger.File) bool { return !j.to.Holds(file) })
}
