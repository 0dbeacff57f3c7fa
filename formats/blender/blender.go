// Package blender reads .blend, FBX and USD files, by having Blender export them with the add-on's code.
package blender

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"kiln/formats/gltf"
	"kiln/formats/internal/source"
	"kiln/internal/base/cache"
	"kiln/scene"
)

// Extensions are those of the files that it reads, with the fullest formats first.
var Extensions = []string{".blend", ".usd", ".usdc", ".usda", ".usdz", ".fbx"}

// export is what Blender made of a file. The first fields are as convert.py reports them.
type export struct {
	Error    string
	Warnings []string
	Inputs   []string // the other files that were read or missed
	Parts    []string // those of Inputs that are scenes

	Contents []scene.Hash // of Inputs
	Outputs  [2]output    // the scene and its sky
}

// output is a file that Blender wrote, which the cache holds under its hash.
type output struct {
	Hash scene.Hash
	Size int
	data []byte
}

// Load reads a file as gltf.Load does. Blender is started only if the cache has nothing for it as it is now.
func Load(ctx context.Context, path string, kept *cache.Cache, reserve scene.Reserve) (*scene.Scene, error) {
	out := source.NewCollector(reserve)
	e, err := exportOf(ctx, path, kept, out)
	if err != nil {
		return out.Scene, err
	}
	s := out.Scene
	if e.Error == "" {
		s, err = gltf.Decode(e.Outputs[0].data, filepath.Dir(path), reserve)
	} else {
		err = fmt.Errorf("it cannot be read through Blender (%.500s); %s", e.Error, remedy)
	}
	for _, text := range e.Warnings {
		s.Warnings = append(s.Warnings, scene.Warnf("%s", text))
	}
	s.Files, s.Parts, s.SkyImage = e.Inputs, e.Parts, e.Outputs[1].data
	return s, err
}

const remedy = "export it as .glb, or list it in [scene] exclude"

func exportOf(ctx context.Context, path string, kept *cache.Cache, out *source.Collector) (*export, error) {
	program, err := Find()
	if err != nil {
		return nil, err
	}
	if err := checkFile(path); err != nil {
		return nil, err
	}
	// Textures are found from the file's place, so a copy in another folder is another file.
	key := scene.HashOf(slices.Concat(versionOf(program), []byte(path), []byte(contentOf(path).String())))
	e := new(export)
	if json.Unmarshal(kept.Get(key), e) == nil && slices.Equal(e.Contents, contentsOf(e.Inputs)) {
		if whole, err := e.fetch(kept, out); whole || err != nil {
			return e, err
		}
	}
	started := time.Now()
	e, err = run(ctx, program, path, out)
	if err != nil {
		return nil, err
	}
	e.Contents = contentsOf(e.Inputs)
	savedMeanwhile := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && info.ModTime().After(started) && info.ModTime().Before(time.Now())
	}
	if savedMeanwhile(path) || slices.ContainsFunc(e.Inputs, savedMeanwhile) { // Blender may have read either version
		return e, nil
	}
	// Losing any of these costs only time.
	for _, o := range e.Outputs {
		if o.Size > 0 {
			_ = kept.Put(o.Hash, o.data)
		}
	}
	record, err := json.Marshal(e)
	_ = kept.Put(key, record)
	return e, err
}

// fetch gets the outputs from the cache, and reports whether it still has them all.
func (e *export) fetch(kept *cache.Cache, out *source.Collector) (whole bool, err error) {
	for i := range e.Outputs {
		o := &e.Outputs[i]
		if err := out.Reserve(2 * o.Size); err != nil { // packed and unpacked
			return false, err
		}
		if o.data = kept.Get(o.Hash); len(o.data) != o.Size {
			return false, nil
		}
	}
	return true, nil
}

// checkFile refuses what Blender would hang on, or explain badly.
func checkFile(path string) error {
	file, err := openRegular(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	start, err := io.ReadAll(io.LimitReader(file, 64))
	if err == nil && len(start) == 0 {
		return errors.New("the file is empty; save or copy it again")
	}
	return errors.Join(err, source.CheckPointer(start))
}

func openRegular(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is a folder, a device or a pipe, not a file")
	}
	return os.Open(path)
}

// contentOf returns the zero hash for a file that cannot be read.
func contentOf(path string) scene.Hash {
	file, err := openRegular(path)
	if err != nil {
		return scene.Hash{}
	}
	defer func() { _ = file.Close() }()
	sum := xxh3.New()
	if _, err := io.Copy(sum, file); err != nil {
		return scene.Hash{}
	}
	return sum.Sum128().Bytes()
}

func contentsOf(paths []string) (hashes []scene.Hash) {
	for _, path := range paths {
		hashes = append(hashes, contentOf(path))
	}
	return hashes
}
