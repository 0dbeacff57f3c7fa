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
const Revision = 8

// chunk is a chunk or a prefab.
type chunk struct {
	baked.Entry
	stamps  []*baked.Stamp // for each of the job's scenarios
	dir     string         // of its files in the export: its own folder, or a hidden one until they are moved there
	key     scene.Hash     // all that its files depend on
	receipt *receipt       // once it is current

	// borders has the hashes of the neighbours' borders that it is stitched to, by their IDs.
	borders map[string]scene.Hash
}

func damaged(id string, err error) error {
	return refuse("cannot export %s, which is damaged or being baked: %w; run kiln bake, and export again", id, err)
}

func (j *job) newChunk(entry baked.Entry) (*chunk, error) {
	c := &chunk{Entry: entry, dir: ownDir(entry.ID), borders: map[string]scene.Hash{}}
	for i, s := range j.scenarios {
		stamp, err := j.stampOf(entry.ID, s.Bake)
		if err != nil {
			return nil, damaged(entry.ID, err)
		}
		key := hashOf(Revision, stamp.Files, s.Target, s.Encoding, s.Container, s.Block, s.Range, s.Mips, s.Layout,
			s.Bake.World().Groups)
		if i > 0 {
			key = hashOf(c.key, s.prefix, key)
		}
		c.stamps, c.key = append(c.stamps, stamp), key
	}
	return c, nil
}

// stampOf returns a chunk's stamp. A locked chunk ships as it is, retouched or not.
func (j *job) stampOf(id string, bake *baked.Folder) (*baked.Stamp, error) {
	stamp, err := bake.Stamp(id)
	if err != nil || !j.Config.Locks(id, stamp.Measures.Objects) {
		return stamp, err
	}
	was := maps.Clone(stamp.Files)
	for name := range was {
		if data, err := os.ReadFile(bake.Path(id, name)); err == nil {
			stamp.Files[name] = scene.HashOf(data)
		}
	}
	if !maps.Equal(was, stamp.Files) {
		_, _, err = bake.Chunk(id)
	}
	return stamp, err
}

func hashOf(values ...any) scene.Hash { return scene.HashOf(baked.IndentedJSON(values)) }

// readFiles returns a chunk's files in a scenario, by their plain names. They must be those that its key was made from.
func (j *job) readFiles(c *chunk, s int) (map[string][]byte, error) {
	files := map[string][]byte{}
	for name, hash := range c.stamps[s].Files {
		if !baked.IsPlainName(name) && !baked.SharedImage.MatchString(name) {
			return nil, fmt.Errorf("%q is not a file of its own", name)
		}
		data, err := os.ReadFile(j.scenarios[s].Bake.Path(c.ID, name))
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
func (j *job) read(c *chunk, s int) (d *encode.Chunk, err error) {
	d = &encode.Chunk{Profile: j.scenarios[s].Profile}
	if d.Chunk, _, err = d.Profile.Bake.Chunk(c.ID); err != nil {
		return nil, err
	}
	// The hashes are checked after the chunk is decoded, so that a bake that replaces it meanwhile is noticed.
	if d.Files, err = j.readFiles(c, s); err != nil {
		return nil, err
	}
	d.Record, err = encode.ParseObject(baked.PlainNames(d.Files[baked.RecordName]))
	if err == nil && len(encode.Objects(d.Record, "pages")) != len(d.Pages) {
		err = errors.New("its pages are not listed as Kiln lists them")
	}
	return d, err
}

func (j *job) writeChunk(ctx context.Context, c *chunk) error {
	files, measures := map[string][]byte{}, []encode.Measures{}
	for s, scenario := range j.scenarios {
		d, err := j.read(c, s)
		if err != nil {
			return damaged(c.ID, err)
		}
		if d.Neighbours, err = j.neighbours(c, s); err != nil {
			return err
		}
		if len(j.scenarios) == 1 {
			err = d.FoldEmission()
		}
		if err == nil {
			err = d.Encode(ctx, j.cores)
		}
		if err != nil {
			return fmt.Errorf("cannot export %s: %w", c.ID, err)
		}
		scenario.addFiles(files, d)
		measures = append(measures, d.Measures)
	}
	return j.to.publish(c, files, measures)
}
