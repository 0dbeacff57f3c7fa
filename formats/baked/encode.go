package baked

import (
	"cmp"
	"fmt"
	"maps"

	"kiln/formats/gltf"
	"kiln/formats/ktx2"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// Image is a texture's file, in a format that any glTF loader reads.
type Image struct {
	Data      []byte
	Extension string // with its dot
}

// Encoded is a chunk's files, ready to be written.
type Encoded struct {
	// PageBytes is the size of its pages: their colour and their maps.
	PageBytes int64

	id     string
	prefix string // of the scenario whose light is added
	record record
	files  map[string][]byte // by path from the chunk's folder
}

// Encode turns a chunk and its border into files. Images gives the textures that its materials name.
func Encode(
	t *pool.Task, chunk *scene.Chunk, border []byte, images func(scene.Hash) (Image, error),
) (*Encoded, error) {
	e := &Encoded{id: chunk.ID, files: map[string][]byte{BorderName: border}}
	if err := e.addRenderers(t, chunk.Renderers, make([]*origin, len(chunk.Renderers)), nil, images); err != nil {
		return nil, err
	}
	if err := e.addLight(t, chunk); err != nil {
		return nil, err
	}
	for _, p := range chunk.Placed {
		e.record.Placed = append(e.record.Placed, placedProbe(p))
	}
	e.addReflections(chunk)
	return e, nil
}

// add adds one of the scenario's own files, and returns its name.
func (e *Encoded) add(plainName string, data []byte) string {
	e.files[e.prefix+plainName] = data
	return e.prefix + plainName
}

func (e *Encoded) addReflections(chunk *scene.Chunk) {
	e.record.Reflections = nil
	for i, r := range chunk.Reflections {
		name := e.add(fmt.Sprintf("reflection-%d.ktx2", i), ktx2.Cube(r.Mips).Encode())
		file := reflectionFile{r.ID, r.Name, r.File, name, r.Position, r.Box}
		e.record.Reflections = append(e.record.Reflections, file)
	}
}

// addRenderers adds the mesh and its bindings. Some origins, by renderer, and some images may be in files already.
func (e *Encoded) addRenderers(
	t *pool.Task, renderers []scene.Renderer, origins []*origin, named map[scene.Hash]string,
	images func(scene.Hash) (Image, error),
) (err error) {
	var files map[string][]byte
	t.Do(func(*pool.Task) { e.addBindings(renderers, origins) },
		func(*pool.Task) { files, err = encodeMesh(renderers, named, images) })
	maps.Copy(e.files, files)
	return cmp.Or(t.Err(), err)
}

func (e *Encoded) addBindings(renderers []scene.Renderer, origins []*origin) {
	e.record.Mesh, e.record.Renderers, e.record.Unmapped = meshName, []binding{}, nil
	written := map[*scene.Origin]*origin{}
	for i, r := range renderers {
		n := node{i, r.ID, r.File, r.LOD, r.Shadowless}
		if r.Page >= 0 {
			from := cmp.Or(origins[i], e.addOrigin(&r, written))
			e.record.Renderers = append(e.record.Renderers, binding{n, r.Page, r.ScaleOffset, from})
		} else {
			e.record.Unmapped = append(e.record.Unmapped, unmapped{node: n, Probes: r.Receive == scene.ReceiveProbes})
		}
	}
}

// encodeMesh returns the file of the mesh, and those of its images that are not named yet.
func encodeMesh(
	renderers []scene.Renderer, named map[scene.Hash]string, images func(scene.Hash) (Image, error),
) (map[string][]byte, error) {
	meshes, files := &scene.Scene{}, map[string][]byte{}
	for _, r := range renderers {
		meshes.Objects = append(meshes.Objects, r.Object)
	}
	var err, imageErr error
	files[meshName], err = gltf.Encode(meshes, func(hash scene.Hash) string {
		if named[hash] != "" {
			return named[hash]
		}
		file, err := images(hash)
		imageErr = cmp.Or(imageErr, err)
		name := imageName(hash.String() + file.Extension)
		files[name] = file.Data
		return name
	})
	return files, cmp.Or(imageErr, err)
}

// addLight adds the pages, the vertex light, the probes and the probe volume.
func (e *Encoded) addLight(t *pool.Task, chunk *scene.Chunk) error {
	e.addVertexLight(chunk.Renderers)
	e.record.Emission, e.record.Pages = emissionOf(chunk.Renderers), []pageFile{}
	var probes []byte
	var pageErr, probeErr error
	t.Do(func(t *pool.Task) {
		for i := 0; i < len(chunk.Pages) && pageErr == nil; i++ {
			pageErr = e.addPage(t, i, chunk.Pages[i])
		}
		if chunk.Volume != nil {
			e.addVolume(chunk.Volume)
		}
	}, func(t *pool.Task) {
		if chunk.Probes != nil {
			probes, probeErr = encodeProbes(t, chunk.Probes)
		}
	})
	if chunk.Probes != nil {
		e.record.Probes = e.add(probesName, probes)
	}
	return cmp.Or(t.Err(), pageErr, probeErr)
}

// AddSpots adds the reference of the chunk's spot check.
func (e *Encoded) AddSpots(data []byte) { e.add(SpotsName, data) }
