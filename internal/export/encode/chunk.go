package encode

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"kiln/bake/seam"
	"kiln/formats/baked"
	"kiln/formats/gltf"
	"kiln/scene"
)

// Object is a JSON object that keeps the keys that this package does not know.
type Object = map[string]any

// ParseObject keeps numbers as they are written.
func ParseObject(data []byte) (o Object, err error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	err = decoder.Decode(&o)
	return o, err
}

// Objects returns the objects in the list under a key.
func Objects(o Object, key string) (list []Object) {
	items, _ := o[key].([]any)
	for _, item := range items {
		if member, ok := item.(Object); ok {
			list = append(list, member)
		}
	}
	return list
}

// Chunk is a chunk or a prefab, whose record and files start as the bake's and end as the export's.
type Chunk struct {
	*scene.Chunk
	Profile    *Profile
	Neighbours []*seam.EdgeSet   // the parts of their borders that are near it, if the target restitches
	Record     Object            // its chunk.json
	Files      map[string][]byte // by path from its folder

	// Encode sets these.
	Seams *seam.Shipped
	Measures
	floor float32 // the minimum luminance that an error is a share of

	mu sync.Mutex // of Files and Memory, while textures are encoded
}

// Encode replaces the baked textures with the profile's, measures those, and has the target finish the chunk.
// Each page and each cubemap takes one of the cores.
func (c *Chunk) Encode(ctx context.Context, cores *semaphore.Weighted) (err error) {
	if c.Seams, err = seam.NewShipped(c.Chunk, c.Files[baked.BorderName]); err != nil {
		return err
	}
	c.floor = floorOf(c.Pages)
	maps.DeleteFunc(c.Files, func(name string, _ []byte) bool {
		return name == baked.BorderName || name == baked.SpotsName || bakedTexture.MatchString(name)
	})
	if c.Profile.MeshOnly {
		c.Record, c.Volume = Object{"mesh": c.Record["mesh"], "pages": c.Record["pages"]}, nil
		maps.DeleteFunc(c.Files, func(name string, _ []byte) bool {
			return name != c.Record["mesh"] && !baked.SharedImage.MatchString(name)
		})
	}

	group, ctx := errgroup.WithContext(ctx)
	start := func(work func() error) {
		group.Go(func() error {
			if err := cores.Acquire(ctx, 1); err != nil {
				return err
			}
			defer cores.Release(1)
			return work()
		})
	}
	pack := c.Profile.Layout.Packer(c)
	pages := make([]*Page, len(c.Pages))
	for i, entry := range Objects(c.Record, "pages") {
		start(func() error {
			pages[i] = c.newPage(i, entry)
			return pack(ctx, pages[i])
		})
	}
	for i, entry := range Objects(c.Record, "reflections") {
		start(func() error { return c.addCubemap(ctx, i, entry) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	c.Memory.Volume = baked.VolumeBytes(c.Volume)
	c.measure(pages)
	err = c.Profile.Engine.Finish(c)
	c.Files[baked.RecordName] = baked.IndentedJSON(c.Record)
	return err
}

// add takes in a texture's files, counts its memory, and returns their names.
func (c *Chunk) add(stem string, t *encoded, memory *int64) (names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*memory += t.memory
	for level, file := range t.files {
		name := stem + "." + t.extension
		if level > 0 {
			name = fmt.Sprintf("%s.mip%d.%s", stem, level, t.extension)
		}
		c.Files[name] = file
		names = append(names, name)
	}
	return names
}

// TextureSuffix matches what follows the key in the name of a texture's file.
const TextureSuffix = `-\d+(\.mip\d+)?\.(exr|png|ktx2|dds)`

var bakedTexture = regexp.MustCompile(`^[^/]+` + TextureSuffix + `$`)

// EditMesh changes the JSON of the chunk's GLB, and leaves its buffer as it is. Node i is renderer i.
func (c *Chunk) EditMesh(edit func(document Object, nodes []Object)) error {
	name, _ := c.Record["mesh"].(string)
	text, blob, err := gltf.SplitGLB(c.Files[name])
	if err != nil {
		return fmt.Errorf("its mesh is not a GLB: %w", err)
	}
	document, err := ParseObject(text)
	if err != nil {
		return err
	}
	nodes := Objects(document, "nodes")
	if len(nodes) < len(c.Renderers) {
		return errors.New("its mesh is not as Kiln writes it")
	}
	edit(document, nodes)
	if text, err = json.Marshal(document); err == nil {
		c.Files[name], err = gltf.JoinGLB(text, blob)
	}
	return err
}
