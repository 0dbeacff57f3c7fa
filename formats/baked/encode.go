package baked

import (
	"cmp"
	"fmt"

	"kiln/formats/gltf"
	"kiln/formats/ktx2"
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
	record record
	files  map[string][]byte // by path from the chunk's folder
}

// Encode turns a chunk and its border into files. Images gives the textures that its materials name.
func Encode(chunk *scene.Chunk, border []byte, images func(scene.Hash) (Image, error)) (*Encoded, error) {
	e := &Encoded{id: chunk.ID, files: map[string][]byte{BorderName: border}}
	if err := e.addRenderers(chunk.Renderers, nil, nil, images); err != nil {
		return nil, err
	}
	if err := e.addLight(chunk); err != nil {
		return nil, err
	}
	for _, p := range chunk.Placed {
		e.record.Placed = append(e.record.Placed, placedProbe(p))
	}
	for i, r := range chunk.Reflections {
		file := reflectionFile{r.ID, r.Name, r.File, fmt.Sprintf("reflection-%d.ktx2", i), r.Position, r.Box}
		e.record.Reflections = append(e.record.Reflections, file)
		e.files[file.Cubemap] = ktx2.Cube(r.Mips).Encode()
	}
	return e, nil
}

// addRenderers adds the mesh and its bindings. Some origins, by renderer, and some images may be in files already.
func (e *Encoded) addRenderers(
	renderers []scene.Renderer, origins map[int]*origin, named map[scene.Hash]string,
	images func(scene.Hash) (Image, error),
) error {
	e.record.Mesh, e.record.Renderers, e.record.Unmapped = meshName, []binding{}, nil
	meshes := &scene.Scene{}
	written := map[*scene.Origin]*origin{}
	for i, r := range renderers {
		meshes.Objects = append(meshes.Objects, r.Object)
		n := node{i, r.ID, r.File, r.LOD, r.Shadowless}
		if r.Page >= 0 {
			from := cmp.Or(origins[i], e.addOrigin(&r, written))
			e.record.Renderers = append(e.record.Renderers, binding{n, r.Page, r.ScaleOffset, from})
		} else {
			e.record.Unmapped = append(e.record.Unmapped, unmapped{n, r.Receive == scene.ReceiveProbes})
		}
	}
	var err, imageErr error
	e.files[meshName], err = gltf.Encode(meshes, func(hash scene.Hash) string {
		if named[hash] != "" {
			return named[hash]
		}
		file, err := images(hash)
		imageErr = cmp.Or(imageErr, err)
		name := imageName(hash.String() + file.Extension)
		e.files[name] = file.Data
		return name
	})
	return cmp.Or(imageErr, err)
}

// addLight adds the pages, the probes and the probe volume.
func (e *Encoded) addLight(chunk *scene.Chunk) (err error) {
	e.record.Pages = []pageFile{}
	for i, page := range chunk.Pages {
		if err := e.addPage(i, page); err != nil {
			return err
		}
	}
	if chunk.Volume != nil {
		e.addVolume(chunk.Volume)
	}
	if chunk.Probes != nil {
		e.record.Probes = probesName
		e.files[probesName], err = encodeProbes(chunk.Probes)
	}
	return err
}

// AddSpots adds the reference of the chunk's spot check.
func (e *Encoded) AddSpots(data []byte) { e.files[SpotsName] = data }
