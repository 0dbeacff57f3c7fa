package render

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"weak"

	"kiln/formats/baked"
	"kiln/formats/exr"
	"kiln/formats/texture"
	"kiln/scene"
)

// openFolder reads the manifest if it may have changed. A folder without one is not an error.
func (v *Viewer) openFolder() error {
	v.mu.Lock()
	changes, planned := v.changes, v.planned != nil
	fresh := v.folder != nil && v.opened == changes
	v.mu.Unlock()
	if fresh {
		return nil
	}
	folder, err := baked.Open(v.dir)
	if err == nil && planned && v.scenario != "" && !slices.Contains(folder.Scenarios(), v.scenario) {
		return nil // the round is still to add it
	} else if err == nil {
		folder, err = folder.InScenario(v.scenario)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}

	v.mu.Lock()
	defer v.mu.Unlock()
	v.folder, v.opened = folder, changes
	if v.planned == nil || v.scenario != "" {
		v.stage, v.prefabs, v.staged = folder.World(), folder.Prefabs(), v.lighting
	}
	if v.planned == nil {
		v.cache.copies, v.cache.copiesBefore = folder.Placements(), folder.Placements()
	}
	for _, e := range v.cache.now {
		e.unreadable, e.damage = false, nil
	}
	for _, entry := range folder.Entries() {
		if _, planned := v.planned[entry.ID]; (planned || v.planned == nil) && v.cache.now[entry.ID] == nil {
			v.cache.now[entry.ID] = &version{id: entry.ID, bounds: entry.Bounds}
		}
	}
	return nil
}

// currentStage returns the sky, the cameras and the lights that are left to the engine.
func (v *Viewer) currentStage() baked.World {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.stage
}

// lightsOn returns the real-time lights in the space of a chunk or a prefab. A prefab has its own, and the suns.
func (v *Viewer) lightsOn(id string) []scene.Light {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !baked.IsPrefab(id) {
		return v.stage.Lights
	}
	lights := slices.Clone(v.stage.Lights)
	lights = slices.DeleteFunc(lights, func(l scene.Light) bool { return l.Type != scene.Directional })
	if i := slices.IndexFunc(v.prefabs, func(p baked.Prefab) bool { return p.ID == id }); i >= 0 {
		lights = append(lights, v.prefabs[i].Lights...)
	}
	return lights
}

// need is what a picture wants of a chunk, beyond its thumbnail.
type need struct{ model, seams bool }

// loaded is what the cache has of a chunk.
type loaded struct {
	drawItem
	bytes    int64
	complete bool // reading would add nothing that is needed
	damage   error
}

func (v *Viewer) lookUp(e *version, want need) loaded {
	v.mu.Lock()
	defer v.mu.Unlock()
	shown := e.shown()
	got := loaded{drawItem: drawItem{thumbnail: shown.thumbnail, Seams: e.seams}, bytes: shown.bytes, damage: e.damage}
	got.held = shown.held
	if want.model {
		got.Model = shown.model
		shown.used = v.cache.clock
	}
	got.complete = !e.readable() || (!e.lacksModel(want) && (!want.seams || e.seams != nil))
	return got
}

func (e *version) lacksModel(want need) bool {
	return e.thumbnail == nil || (want.model && e.model == nil)
}

// load reads what is needed of a chunk. Only one goroutine reads at a time, so that no chunk is read twice. It fails
// only if ctx ends: a damaged chunk is marked as such.
func (v *Viewer) load(ctx context.Context, e *version, want need) error {
	if v.lookUp(e, want).complete || ctx.Err() != nil {
		return ctx.Err()
	}
	select {
	case v.reading <- struct{}{}:
		defer func() { <-v.reading }()
	case <-ctx.Done():
		return ctx.Err()
	}
	v.mu.Lock()
	was, folder := *e, v.folder
	previous := e.shown().model
	v.mu.Unlock()

	var err error
	if was.readable() && was.lacksModel(want) {
		var from *source
		if from, err = readChunk(folder, e.id); err == nil {
			v.install(e, want, from, previous)
		}
	}
	var stamp *baked.Stamp
	if err == nil && want.seams && was.seams == nil && folder != nil {
		stamp, err = folder.Stamp(e.id)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if stamp != nil && e.seams == nil {
		e.seams = seamLines(&stamp.Measures)
	}
	e.unreadable = e.unreadable || err != nil
	if err != nil && folder != nil {
		e.damage = err
	}
	return nil
}

// source is a chunk with the means to decode its textures.
type source struct {
	chunk  *scene.Chunk
	decode func(scene.Hash) (*scene.Bitmap, error)
}

func readChunk(folder *baked.Folder, id string) (*source, error) {
	if folder == nil {
		return nil, fs.ErrNotExist
	}
	chunk, images, err := folder.Shipped(id)
	return &source{chunk, func(h scene.Hash) (*scene.Bitmap, error) { return texture.Decode(images[h]) }}, err
}

// install makes a version's model and thumbnail.
func (v *Viewer) install(e *version, want need, from *source, previous *Model) {
	maps.DeleteFunc(v.bitmaps, func(_ scene.Hash, b weak.Pointer[scene.Bitmap]) bool { return b.Value() == nil })
	var decoded int64 // a shared texture counts against the chunk that brought it in
	failed := map[scene.Hash]bool{}
	model := newModel(from.chunk, func(h scene.Hash) *scene.Bitmap {
		if b := v.bitmaps[h].Value(); b != nil || failed[h] {
			return b
		}
		b, err := from.decode(h)
		failed[h] = err != nil || b == nil
		if failed[h] {
			return nil // the bake has warned of it, and the material's factor stands in
		}
		b = shrink(b)
		v.bitmaps[h] = weak.Make(b)
		decoded += int64(len(b.Pix))
		return b
	}, previous)
	thumbnail := model.thumbnail(v.lightsOn(e.id)...)

	v.mu.Lock()
	defer v.mu.Unlock()
	e.thumbnail, e.previous = thumbnail, nil
	e.bounds, e.bytes = model.bounds, model.bytes+decoded
	if want.model {
		e.used = v.cache.clock
	}
	// A small world is kept whole, so that it has a before. The map of a large one needs no models.
	if want.model || v.cache.held() < v.cache.budget/4 {
		e.model = model
		v.cache.hold(e)
	}
}

// shrink keeps every so many pixels of a large texture. Views read one pixel a sample, so
// blending them first would gain little.
func shrink(b *scene.Bitmap) *scene.Bitmap {
	const maxSize = 1024
	if b.Width <= maxSize && b.Height <= maxSize {
		return b
	}
	small := &scene.Bitmap{Width: min(b.Width, maxSize), Height: min(b.Height, maxSize)}
	small.Pix = make([]uint8, 0, 4*small.Width*small.Height)
	for y := range small.Height {
		row := b.Pix[4*b.Width*((2*y+1)*b.Height/(2*small.Height)):]
		for x := range small.Width {
			small.Pix = append(small.Pix, row[4*((2*x+1)*b.Width/(2*small.Width)):][:4]...)
		}
	}
	return small
}

// skyCache holds the last picture of the sky that was decoded.
type skyCache struct {
	mu      sync.Mutex
	file    []byte
	picture *scene.Picture
}

func (s *skyCache) decode(file []byte) *scene.Picture {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !bytes.Equal(file, s.file) {
		s.file = file
		s.picture, _ = exr.Decode(file) // with none, the mean stands in
	}
	return s.picture
}
