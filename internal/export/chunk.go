package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"

	"kiln/formats/baked"
	"kiln/internal/export/encode"
	"kiln/scene"
)

// Revision must rise with any change to what a chunk exports as, or to how it is measured.
const Revision = 6

// chunk is a chunk or a prefab.
type chunk struct {
	baked.Entry
	stamp   *baked.Stamp
	dir     string     // where its files are in the export: its own folder, or a hidden one until they are moved there
	key     scene.Hash // all that its files depend on
	receipt *receipt   // once it is current

	// borders has the hashes of the neighbours' borders that it is stitched to, by their IDs.
	borders map[string]scene.Hash
}

func damaged(id string, err error) error {
	return refuse("cannot export %s, which is damaged or being baked: %w; run kiln bake, and export again", id, err)
}

func (j *job) newChunk(entry baked.Entry) (*chunk, error) {
	stamp, err := j.source.Stamp(entry.ID)
	if err != nil {
		return nil, damaged(entry.ID, err)
	}
	if j.Config.Locks(entry.ID, stamp.Measures.Objects) {
		// A locked chunk ships as it is, retouched or not.
		was := maps.Clone(stamp.Files)
		for name := range was {
			if data, err := os.ReadFile(j.source.Path(entry.ID, name)); err == nil {
				stamp.Files[name] = scene.HashOf(data)
			}
		}
		if !maps.Equal(was, stamp.Files) {
			if _, _, err := j.source.Chunk(entry.ID); err != nil {
				return nil, damaged(entry.ID, err)
			}
		}
	}
	p := j.profile
	key := hashOf(Revision, stamp.Files, p.Target, p.Encoding, p.Container, p.Block, p.Range, p.Mips, p.Layout,
		j.source.World().Groups)
	return &chunk{Entry: entry, stamp: stamp, dir: ownDir(entry.ID), key: key, borders: map[string]scene.Hash{}}, nil
}

func hashOf(values ...any) scene.Hash { return scene.HashOf(baked.IndentedJSON(values)) }

// readFiles returns a chunk's files in the bake, which must be those that its key was made from.
func (j *job) readFiles(c *chunk) (map[string][]byte, error) {
	files := map[string][]byte{}
	for name, hash := range c.stamp.Files {
		if !baked.IsPlainName(name) && !baked.SharedImage.MatchString(name) {
			return nil, fmt.Errorf("%q is not a file of its own", name)
		}
		data, err := os.ReadFile(j.source.Path(c.ID, name))
		if err != nil {
			return nil, err
		}
		if path.Ext(name) == ".json" && scene.HashOf(data) != hash {
			data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")) // Git on Windows adds those
		}
		if scene.HashOf(data) != hash {
			return nil, fmt.Errorf("%s has changed, and the chunk is not in [chunks] locked", name)
		}
		files[name] = data
	}
	return files, nil
}

// read returns a chunk as it was baked, with all of its files.
func (j *job) read(c *chunk) (d *encode.Chunk, err error) {
	d = &encode.Chunk{Profile: j.profile}
	if d.Chunk, _, err = j.source.Chunk(c.ID); err != nil {
		return nil, err
	}
	// The hashes are checked after the chunk is decoded, so that a bake that replaces it meanwhile is noticed.
	if d.Files, err = j.readFiles(c); err != nil {
		return nil, err
	}
	d.Record, err = encode.ParseObject(d.Files[baked.RecordName])
	if err == nil && len(encode.Objects(d.Record, "pages")) != len(d.Pages) {
		err = errors.New("its pages are not listed as Kiln lists them")
	}
	return d, err
}

func (j *job) writeChunk(ctx context.Context, c *chunk) error {
	d, err := j.read(c)
	if err != nil {
		return damaged(c.ID, err)
	}
	if d.Neighbours, err = j.neighbours(c); err != nil {
		return err
	}
	if err := d.Encode(ctx, j.cores); err != nil {
		return fmt.Errorf("cannot export %s: %w", c.ID, err)
	}
	return j.to.publish(c, d)
}
