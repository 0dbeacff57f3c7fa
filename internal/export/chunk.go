package export

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"kiln/formats/baked"
	"kiln/scene"
)

// Revision must rise with any change to what a chunk exports as, or to how it is measured.
const Revision = 3

const recordName = "chunk.json"

// chunk is a chunk or a prefab.
type chunk struct {
	baked.Entry
	stamp   *baked.Stamp
	dir     string     // where its files are in the export: its own folder, or a hidden one until they are moved there
	key     scene.Hash // all that its files depend on
	receipt *receipt   // once it is current
}

// object is a JSON object that keeps the keys that this package does not know.
type object = map[string]any

func parseObject(data []byte) (o object, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&o)
	return o, err
}

// objects returns the objects in the list under a key.
func objects(o object, key string) (list []object) {
	items, _ := o[key].([]any)
	for _, item := range items {
		if member, ok := item.(object); ok {
			list = append(list, member)
		}
	}
	return list
}

func whole(value any) int {
	number, _ := value.(json.Number)
	n, _ := number.Int64() // the bake's reader has checked those that matter
	return int(n)
}

// readable returns JSON that diffs well. The values of this package always marshal.
func readable(value any) []byte {
	text, _ := json.MarshalIndent(value, "", " ")
	return append(text, '\n')
}

func damaged(id string, err error) error {
	return refuse("cannot export %s, which is damaged or being baked: %w; run kiln bake, and export again", id, err)
}

func (j *job) newChunk(entry baked.Entry) (*chunk, error) {
	if !plainName(entry.ID) {
		return nil, refuse("the bake lists %q, which is not a chunk's ID", entry.ID)
	}
	stamp, err := j.source.Stamp(entry.ID)
	if err != nil {
		return nil, damaged(entry.ID, err)
	}
	if j.Config.Locks(entry.ID, stamp.Measures.Objects) {
		// A locked chunk ships as it is, retouched or not.
		was := maps.Clone(stamp.Files)
		for name := range was {
			if data, err := os.ReadFile(filepath.Join(j.Baked, chunksDir, entry.ID, name)); err == nil {
				stamp.Files[name] = scene.HashOf(data)
			}
		}
		if !maps.Equal(was, stamp.Files) {
			if _, _, err := j.source.Chunk(entry.ID); err != nil {
				return nil, damaged(entry.ID, err)
			}
		}
	}
	p := &j.Profile
	inputs := []any{Revision, stamp.Files, p.Target, p.Encoding, p.Container, p.Block, p.Range, p.Mips}
	if p.Target == "unreal" {
		inputs = append(inputs, j.unrealOptions(entry.ID), j.source.Stage().Groups)
	}
	return &chunk{Entry: entry, stamp: stamp, dir: ownDir(entry.ID), key: scene.HashOf(readable(inputs))}, nil
}

// draft is a chunk's export before it is written.
type draft struct {
	*scene.Chunk
	record object
	files  map[string][]byte // by path from the chunk's folder
	Measures
}

// read returns a chunk as it was baked, with all of its files.
func (j *job) read(c *chunk) (d *draft, err error) {
	d = new(draft)
	if d.Chunk, _, err = j.source.Chunk(c.ID); err != nil {
		return nil, err
	}
	// The hashes are checked after the chunk is decoded, so that a bake that replaces it meanwhile is noticed.
	if d.files, err = j.readFiles(c); err != nil {
		return nil, err
	}
	d.record, err = parseObject(d.files[recordName])
	return d, err
}

// readFiles returns a chunk's files in the bake, which must be those that its key was made from.
func (j *job) readFiles(c *chunk) (map[string][]byte, error) {
	files := map[string][]byte{}
	for name, hash := range c.stamp.Files {
		if !plainName(strings.TrimPrefix(name, imagesPrefix)) {
			return nil, fmt.Errorf("%q is not a file of its own", name)
		}
		data, err := os.ReadFile(filepath.Join(j.Baked, chunksDir, c.ID, name))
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

func (j *job) writeChunk(ctx context.Context, c *chunk) error {
	d, err := j.read(c)
	if err != nil {
		return damaged(c.ID, err)
	}
	if err := j.encode(ctx, d); err != nil {
		return fmt.Errorf("cannot export %s: %w", c.ID, err)
	}
	return j.to.publish(c, d)
}

func (j *job) encode(ctx context.Context, d *draft) error {
	e, err := j.newEncoder(d)
	if err != nil {
		return err
	}
	pages, cubemaps := make([]*encodedPage, len(d.Pages)), make([]*texture, len(d.Reflections))
	group, inner := errgroup.WithContext(ctx)
	start := func(work func() error) {
		group.Go(func() error {
			if err := j.cores.Acquire(inner, 1); err != nil {
				return err
			}
			defer j.cores.Release(1)
			return work()
		})
	}
	for i := range pages {
		start(func() (err error) { pages[i], err = e.page(inner, d.Chunk, i); return err })
	}
	for i := range cubemaps {
		start(func() (err error) { cubemaps[i], err = e.cubemap(inner, d.Reflections[i].Mips); return err })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, entry := range objects(d.record, "pages") {
		d.replacePage(entry, i, pages[i])
	}
	d.replaceProbes(cubemaps)
	d.measure(e, pages)
	err = j.fitToTarget(d)
	d.files[recordName] = readable(d.record)
	return err
}

func (j *job) fitToTarget(d *draft) error {
	switch j.Profile.Target {
	case "unity":
		return d.fitToUnity()
	case "unreal":
		return j.fitToUnreal(d)
	default:
		return d.bindInGLTF(&j.Profile)
	}
}

// take removes the file that a key names.
func (d *draft) take(o object, key string) {
	if name, ok := o[key].(string); ok {
		delete(d.files, name)
	}
	delete(o, key)
}

// replaceProbes puts in the encoded cubemaps, and counts them and the volume.
func (d *draft) replaceProbes(cubemaps []*texture) {
	for i, entry := range objects(d.record, "reflections") {
		d.take(entry, "cubemap")
		name := cubemaps[i].names(fmt.Sprintf("reflection-%d", i))[0]
		entry["cubemap"], d.files[name] = name, cubemaps[i].files[0]
		d.Memory.Reflections += cubemaps[i].memory
	}
	if d.Volume != nil {
		d.Memory.Volume = volumeBytes(d.Volume)
	}
}
