package baked

import (
	"os"
	"slices"

	"kiln/scene"
)

// Original is a chunk in an output folder, as previews start from it. One with only its Chunk has no files.
type Original struct {
	Chunk *scene.Chunk
	Stamp Stamp

	record record
	uvs    []byte
}

// Original reads a chunk for revising.
func (f *Folder) Original(id string) (*Original, error) {
	r, err := f.record(id)
	if err != nil {
		return nil, err
	}
	stamp, err := f.Stamp(id)
	if err != nil {
		return nil, err
	}
	o := &Original{Stamp: *stamp, record: *r}
	if o.Chunk, _, err = f.Chunk(id); err == nil && r.UVs != "" {
		o.uvs, err = os.ReadFile(f.path(id, r.UVs))
	}
	return o, err
}

// Bytes returns the memory that it holds beside its chunk.
func (o *Original) Bytes() int64 { return int64(len(o.uvs)) }

// Revision is a chunk with other light, or other objects, than its original.
type Revision struct {
	Encoded
	kept map[string]scene.Hash // the original's files that it has too
}

// Revise encodes what differs in a chunk. Originals give the index of each of its renderers in the original, or −1.
func (o *Original) Revise(
	chunk *scene.Chunk, originals []int, images func(scene.Hash) (Image, error),
) (*Revision, error) {
	r := &Revision{Encoded{id: chunk.ID, record: o.record, files: map[string][]byte{}}, map[string]scene.Hash{}}
	same := func(a, b scene.Renderer) bool {
		return a.Mesh == b.Mesh && a.Transform == b.Transform && slices.Equal(a.Materials, b.Materials)
	}
	if o.record.Mesh == "" || !slices.EqualFunc(o.Chunk.Renderers, chunk.Renderers, same) {
		byNode, origins, named := map[int]*origin{}, make([]*origin, len(originals)), map[scene.Hash]string{}
		for _, b := range o.record.Renderers {
			byNode[b.Node] = b.Origin
		}
		for i, original := range originals {
			origins[i] = byNode[original]
		}
		for name, hash := range o.Stamp.Files {
			if SharedImage.MatchString(name) {
				named[hash] = name
			}
		}
		if o.uvs != nil {
			r.files[uvsName] = slices.Clip(o.uvs)
		}
		moved := map[*scene.Mesh]*origin{}
		for i, from := range origins {
			if mesh := chunk.Renderers[i].Mesh; from != nil && mesh != o.Chunk.Renderers[originals[i]].Mesh {
				if moved[mesh] == nil {
					moved[mesh] = r.moveOrigin(from, mesh.Lightmap)
				}
				origins[i] = moved[mesh]
			}
		}
		if err := r.addRenderers(nil, chunk.Renderers, origins, named, images); err != nil {
			return nil, err
		}
	}
	if err := r.addLight(nil, chunk); err != nil {
		return nil, err
	}
	r.files[RecordName] = IndentedJSON(r.record)
	for name, hash := range o.Stamp.Files {
		// The border and the spots tell of light that it no longer has.
		if r.files[name] == nil && name != BorderName && name != SpotsName && isChunkFile(name) {
			r.kept[name] = hash
		}
	}
	return r, nil
}

// AddScenario adds the revised chunk as it is in a scenario after the first.
func (r *Revision) AddScenario(name string, chunk *scene.Chunk) error {
	_, err := r.addScenario(nil, name, chunk)
	return err
}
