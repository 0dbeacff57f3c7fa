package baked

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kiln/formats/gltf"
	"kiln/formats/ktx2"
	"kiln/scene"
)

// Folder is an output folder as it stood when it was opened. It shows one scenario, as if that were the only one.
type Folder struct {
	dir      string
	manifest manifest
	prefix   string          // of its scenario's files
	lacking  map[string]bool // the chunks that do not have those
}

// Open reads the manifest in dir. If there is none, the error is an [fs.ErrNotExist].
func Open(dir string) (*Folder, error) { return open(dir, "") }

func open(dir, prefix string) (*Folder, error) {
	f := &Folder{dir: dir, prefix: prefix, lacking: map[string]bool{}}
	path := f.ManifestPath()
	m, err := readJSON[manifest](path)
	if err != nil {
		return nil, err
	}
	if m.Version != version {
		return nil, fmt.Errorf("%s has format version %d, and this Kiln reads version %d: "+
			"update Kiln, or bake into another folder", path, m.Version, version)
	}
	if err := m.check(prefix); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.manifest = *m
	for _, e := range m.entries() {
		if !strings.HasSuffix(e.File, prefix+RecordName) {
			f.lacking[e.ID] = true
		}
	}
	return f, nil
}

// Chunks lists the chunks in order of their IDs.
func (f *Folder) Chunks() []Entry { return slices.Clone(f.manifest.Chunks) }

// World returns what the manifest says of the whole world.
func (f *Folder) World() World { return f.manifest.World }

// Path returns that of a chunk's file in the folder's scenario, given its plain name from the chunk's folder.
func (f *Folder) Path(id, name string) string {
	if prefix, _ := cutPrefix(name); prefix == "" && !isCommon(name) {
		name = f.prefixIn(id) + name
	}
	return f.path(id, name)
}

// path returns that of a file that a chunk's record names.
func (f *Folder) path(id, name string) string { return filepath.Join(f.dir, PathOf(id, name)) }

func (f *Folder) record(id string) (*record, error) { return readJSON[record](f.Path(id, RecordName)) }

// Stamp reads a chunk's stamp, with the measurements of the folder's scenario and the plain names of its files.
func (f *Folder) Stamp(id string) (*Stamp, error) {
	stamp, err := readJSON[Stamp](f.path(id, stampName))
	if err != nil {
		return nil, err
	}
	return stamp.of(f.prefixIn(id)), nil
}

// Border reads the light along the edges where a chunk meets others.
func (f *Folder) Border(id string) ([]byte, error) { return os.ReadFile(f.Path(id, BorderName)) }

// Spots reads the reference of a chunk's spot check.
func (f *Folder) Spots(id string) ([]byte, error) { return os.ReadFile(f.Path(id, SpotsName)) }

// Pages reads a chunk's lightmaps, with their maps.
func (f *Folder) Pages(id string) ([]*scene.Page, error) {
	r, err := f.record(id)
	if err != nil {
		return nil, err
	}
	return f.pages(id, r)
}

// PageHeaders describes a chunk's pages without reading a texel: each has only its size and the kinds of its maps.
func (f *Folder) PageHeaders(id string) (pages []*scene.Page, err error) {
	r, err := f.record(id)
	if err != nil {
		return nil, err
	}
	for _, file := range r.Pages {
		maps, _ := file.maps()
		pages = append(pages, &scene.Page{Picture: scene.Picture{Width: file.Width, Height: file.Height}, Maps: maps})
	}
	return pages, nil
}

// Chunk reads all of a chunk, and the encoded images that its materials use. As an engine would,
// it finds the lightmap coordinates in TEXCOORD_1, so each Mesh.Lightmap is its Mesh.UV1.
func (f *Folder) Chunk(id string) (*scene.Chunk, map[scene.Hash][]byte, error) {
	r, err := f.record(id)
	if err != nil {
		return nil, nil, err
	}
	pages, err := f.pages(id, r)
	if err != nil {
		return nil, nil, err
	}
	return f.chunk(id, r, pages)
}

func (f *Folder) chunk(id string, r *record, pages []*scene.Page) (*scene.Chunk, map[scene.Hash][]byte, error) {
	meshes, err := gltf.Load(f.path(id, r.Mesh), scene.Unlimited)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", f.path(id, r.Mesh), err)
	}
	chunk := &scene.Chunk{ID: id, Pages: pages, Renderers: make([]scene.Renderer, len(meshes.Objects))}
	for i, object := range meshes.Objects {
		object.Mesh.Lightmap = object.Mesh.UV1
		chunk.Renderers[i] = scene.Renderer{Object: object, Page: -1, Receive: scene.ReceiveNothing}
	}
	if err := r.bind(chunk); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", f.Path(id, RecordName), err)
	}
	if err := f.addVertexLight(chunk, r); err != nil {
		return nil, nil, err
	}
	if err := f.addProbes(chunk, r); err != nil {
		return nil, nil, err
	}
	return chunk, meshes.Images, nil
}

func (r *record) bind(chunk *scene.Chunk) error {
	renderer := func(n node) (*scene.Renderer, error) {
		if n.Node < 0 || n.Node >= len(chunk.Renderers) {
			return nil, fmt.Errorf("the mesh has no node %d", n.Node)
		}
		to := &chunk.Renderers[n.Node]
		to.ID, to.File, to.LOD, to.Shadowless = n.ID, n.Source, n.LOD, n.Shadowless
		return to, nil
	}
	for _, b := range r.Renderers {
		to, err := renderer(b.node)
		if err != nil {
			return err
		}
		if b.Page < 0 || b.Page >= len(chunk.Pages) || to.Mesh.Lightmap == nil {
			return fmt.Errorf("node %d has no page %d, or no TEXCOORD_1", b.Node, b.Page)
		}
		to.Receive, to.Page, to.ScaleOffset = scene.ReceiveLightmap, b.Page, b.ScaleOffset
	}
	for _, u := range r.Unmapped {
		to, err := renderer(u.node)
		if err != nil {
			return err
		}
		if u.Probes {
			to.Receive = scene.ReceiveProbes
		}
	}
	return r.dim(chunk.Renderers)
}

// addProbes reads a chunk's probes of every kind.
func (f *Folder) addProbes(chunk *scene.Chunk, r *record) (err error) {
	if chunk.Probes, err = f.probes(chunk.ID, r); err != nil {
		return err
	}
	for _, p := range r.Placed {
		chunk.Placed = append(chunk.Placed, scene.PlacedProbe(p))
	}
	if r.Volume != nil {
		if chunk.Volume, err = f.volume(chunk.ID, r.Volume); err != nil {
			return err
		}
	}
	for _, file := range r.Reflections {
		mips, err := readWith(f.path(chunk.ID, file.Cubemap), ktx2.DecodeCube)
		if err != nil {
			return err
		}
		chunk.Reflections = append(chunk.Reflections, scene.Reflection{
			ID: file.ID, Name: file.Name, File: file.Source, Position: file.Position, Box: file.Box, Mips: mips,
		})
	}
	return nil
}

func readJSON[T any](path string) (*T, error) {
	return readWith(path, func(data []byte) (*T, error) {
		value := new(T)
		return value, json.Unmarshal(data, value)
	})
}

func readWith[T any](path string, decode func([]byte) (T, error)) (value T, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	if value, err = decode(data); err != nil {
		return value, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return value, nil
}
