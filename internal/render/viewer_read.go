package render

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"weak"

	"kiln/formats/baked"
	"kiln/formats/texture"
	"kiln/scene"
)

// openFolder reads the manifest if it may have changed. A folder without one is not an error.
func (v *Viewer) openFolder() error {
	v.mu.Lock()
	changes, fresh := v.changes, v.folder != nil && v.opened == v.changes
	v.mu.Unlock()
	if fresh {
		return nil
	}
	folder, err := baked.Open(v.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}

	v.mu.Lock()
	defer v.mu.Unlock()
	v.folder, v.opened = folder, changes
	if v.plan == nil {
		v.prefabs, v.shelf.copies, v.shelf.copiesBefore = folder.Prefabs(), folder.Placements(), folder.Placements()
	}
	for _, e := range v.shelf.now {
		e.unreadable, e.damage = false, nil
	}
	for _, entry := range folder.Entries() {
		planned := v.plan == nil
		if !planned {
			_, planned = v.plan.bounds[entry.ID]
		}
		if planned && v.shelf.now[entry.ID] == nil {
			v.shelf.now[entry.ID] = &edition{id: entry.ID, bounds: entry.Bounds}
		}
	}
	return nil
}

// setting returns the sky, the cameras and the lights that are left to the engine.
func (v *Viewer) setting() baked.Stage {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch {
	case v.plan != nil:
		return v.plan.stage
	case v.folder != nil:
		return v.folder.Stage()
	default:
		return baked.Stage{}
	}
}

// need is what a picture wants of a chunk, beyond its thumbnail.
type need struct{ model, seams bool }

// holding is what there is of a chunk to draw.
type holding struct {
	Piece
	bytes  int64
	enough bool // reading would add nothing that is needed
	damage error
}

func (v *Viewer) holdings(e *edition, want need) holding {
	v.mu.Lock()
	defer v.mu.Unlock()
	shown := e.shown()
	h := holding{Piece: Piece{Thumbnail: shown.thumbnail, Seams: e.seams}, bytes: shown.bytes, damage: e.damage}
	if want.model {
		h.Model, shown.used = shown.model, v.shelf.clock
	}
	h.enough = !e.readable() || (!e.lacksModel(want) && (!want.seams || e.seams != nil))
	return h
}

func (e *edition) lacksModel(want need) bool {
	return e.thumbnail == nil || (want.model && e.model == nil)
}

// read gets what is needed of an edition. Only one goroutine reads at a time, so that no chunk is
// read twice over. It fails only if ctx ends: damage is told in the holding.
func (v *Viewer) read(ctx context.Context, e *edition, want need) (holding, error) {
	if h := v.holdings(e, want); h.enough || ctx.Err() != nil {
		return h, ctx.Err()
	}
	select {
	case v.reading <- struct{}{}:
		defer func() { <-v.reading }()
	case <-ctx.Done():
		return holding{}, ctx.Err()
	}
	v.mu.Lock()
	was, previous, folder := *e, e.shown().model, v.folder
	v.mu.Unlock()

	var err error
	if was.readable() && was.lacksModel(want) {
		var source *viewSource
		source, err = was.source(folder)
		if err == nil {
			v.install(e, want, source, previous)
		}
	}
	var stamp *baked.Stamp
	if err == nil && want.seams && was.seams == nil && folder != nil {
		stamp, err = folder.Stamp(e.id)
	}
	v.mu.Lock()
	if stamp != nil && e.seams == nil {
		e.seams = viewSeams(&stamp.Measures)
	}
	e.unreadable = e.unreadable || err != nil
	if err != nil && folder != nil && !e.drafted {
		e.damage = err
	}
	v.mu.Unlock()
	return v.holdings(e, want), nil
}

// viewSource is a chunk with the means to decode its textures.
type viewSource struct {
	chunk  *scene.Chunk
	decode func(scene.Hash) (*scene.Bitmap, error)
}

func (e *edition) source(folder *baked.Folder) (*viewSource, error) {
	if e.draft != nil {
		return e.draft, nil
	}
	if folder == nil {
		return nil, fs.ErrNotExist
	}
	chunk, images, err := folder.Chunk(e.id)
	return &viewSource{chunk, func(h scene.Hash) (*scene.Bitmap, error) { return texture.Decode(images[h]) }}, err
}

// install makes an edition's model and thumbnail.
func (v *Viewer) install(e *edition, want need, source *viewSource, previous *Model) {
	maps.DeleteFunc(v.bitmaps, func(_ scene.Hash, b weak.Pointer[scene.Bitmap]) bool { return b.Value() == nil })
	var decoded int64 // a shared texture counts against the chunk that brought it in
	failed := map[scene.Hash]bool{}
	model := NewModel(source.chunk, func(h scene.Hash) *scene.Bitmap {
		if b := v.bitmaps[h].Value(); b != nil || failed[h] || source.decode == nil {
			return b
		}
		b, err := source.decode(h)
		failed[h] = err != nil || b == nil
		if failed[h] {
			return nil // the bake has warned of it, and the material's factor stands in
		}
		b = shrunkForView(b)
		v.bitmaps[h], decoded = weak.Make(b), decoded+int64(len(b.Pix))
		return b
	}, previous)
	thumbnail := model.Thumbnail(v.lightsOn(e.id)...)

	v.mu.Lock()
	defer v.mu.Unlock()
	e.thumbnail, e.bounds, e.bytes, e.standIn = thumbnail, model.Bounds(), model.Bytes()+decoded, nil
	if want.model {
		e.used = v.shelf.clock
	}
	// A small world is kept whole, so that it has a before. The map of a large one needs no models.
	if want.model || v.shelf.held() < v.shelf.budget/4 {
		e.model = model
		v.shelf.hold(e)
	}
}

// shrunkForView keeps every so many pixels of a large texture. Views read one pixel a sample, so
// blending them first would gain little.
func shrunkForView(b *scene.Bitmap) *scene.Bitmap {
	const most = 1024
	if b.Width <= most && b.Height <= most {
		return b
	}
	small := &scene.Bitmap{Width: min(b.Width, most), Height: min(b.Height, most)}
	small.Pix = make([]uint8, 0, 4*small.Width*small.Height)
	for y := range small.Height {
		row := b.Pix[4*b.Width*((2*y+1)*b.Height/(2*small.Height)):]
		for x := range small.Width {
			small.Pix = append(small.Pix, row[4*((2*x+1)*b.Width/(2*small.Width)):][:4]...)
		}
	}
	return small
}
