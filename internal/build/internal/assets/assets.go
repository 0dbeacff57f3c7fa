// Package assets holds a world's meshes and textures by hash, within a memory budget. What does not
// fit waits on disk until a chunk needs it.
package assets

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"runtime"
	"sync"

	"kiln/formats/baked"
	"kiln/formats/texture"
	"kiln/internal/base/lru"
	"kiln/internal/build/internal/cache"
	"kiln/scene"
)

// Store is safe for concurrent use.
type Store struct {
	meshes  *lru.Cache[scene.Hash, *scene.Mesh]
	images  *lru.Cache[scene.Hash, []byte] // as their files have them
	bitmaps *lru.Cache[scene.Hash, *scene.Bitmap]
	exports *lru.Cache[scene.Hash, baked.Image]
	disk    *cache.Cache
	large   int64 // bytes; see collectFor

	mu      sync.Mutex
	spilled map[scene.Hash]error // nil for those that reached the disk
	costs   map[scene.Hash]texture.Cost
	damage  map[scene.Hash]error // for each image that has been decoded; nil if it was sound
}

// New returns a store that holds up to memory bytes, and the rest in dir.
func New(dir string, memory int64) *Store {
	s := &Store{
		disk: cache.New(dir), large: memory / 4,
		spilled: map[scene.Hash]error{}, costs: map[scene.Hash]texture.Cost{}, damage: map[scene.Hash]error{},
	}
	s.meshes = lru.New[scene.Hash](memory*3/8, (*scene.Mesh).Bytes, func(key scene.Hash, mesh *scene.Mesh) {
		s.spill(key, func() ([]byte, error) { return Meshes.Marshal(mesh) })
	})
	s.images = lru.New[scene.Hash](memory/8, func(data []byte) int64 { return int64(len(data)) }, func(key scene.Hash, data []byte) {
		s.spill(key, func() ([]byte, error) { return data, nil })
	})
	s.bitmaps = lru.New[scene.Hash](memory*7/16, func(b *scene.Bitmap) int64 { return int64(len(b.Pix)) }, nil)
	s.exports = lru.New[scene.Hash](memory/16, func(i baked.Image) int64 { return int64(len(i.Data)) }, nil)
	return s
}

func (s *Store) spill(key scene.Hash, encode func() ([]byte, error)) {
	if !s.disk.Has(key) {
		data, err := encode()
		if err == nil {
			err = s.disk.Put(key, data)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.spilled[key] = err
	}
}

func (s *Store) fetch(key scene.Hash) ([]byte, error) {
	if data := s.disk.Get(key); data != nil {
		return data, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.spilled[key]; err != nil {
		return nil, fmt.Errorf("the scenes do not fit in memory, and %w", err)
	}
	return nil, errors.New("part of the scenes was deleted from .kiln while it was in use: bake again")
}

// KeepMesh adds a mesh.
func (s *Store) KeepMesh(key scene.Hash, mesh *scene.Mesh) { s.meshes.Put(key, mesh) }

// Mesh returns a mesh that was added.
func (s *Store) Mesh(key scene.Hash) (*scene.Mesh, error) {
	return s.meshes.Get(key, func() (*scene.Mesh, error) {
		data, err := s.fetch(key)
		if err != nil {
			return nil, err
		}
		return Meshes.Unmarshal(data)
	})
}

// KeepImage adds an encoded image, whose header has been checked.
func (s *Store) KeepImage(key scene.Hash, data []byte) {
	cost := texture.CostOf(data)
	s.mu.Lock()
	s.costs[key] = cost
	s.mu.Unlock()
	s.images.Put(key, data)
}

func (s *Store) image(key scene.Hash) ([]byte, error) {
	return s.images.Get(key, func() ([]byte, error) { return s.fetch(key) })
}

// Texture decodes an image. A damaged one is white, so that its material's factor stands in.
func (s *Store) Texture(key scene.Hash) (*scene.Bitmap, error) {
	return s.bitmaps.Get(key, func() (*scene.Bitmap, error) {
		data, err := s.image(key)
		if err != nil {
			return nil, err
		}
		cost := s.Cost(key)
		s.bitmaps.MakeRoom(cost.Bitmap)
		s.collectFor(cost.Bitmap + cost.Scratch)
		bitmap, err := texture.Decode(data)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.damage[key] = err
		if err != nil {
			return &scene.Bitmap{Width: 1, Height: 1, Pix: []uint8{255, 255, 255, 255}}, nil
		}
		return bitmap, nil
	})
}

// collectFor clears the garbage before a large image is decoded. The collector would do so only after
// the memory for both had been taken.
func (s *Store) collectFor(bytes int64) {
	if bytes > s.large {
		runtime.GC()
	}
}

// Lend lets the store hold more decoded images, until the loan is ended.
func (s *Store) Lend(bytes int64) (end func()) {
	s.bitmaps.Grow(bytes)
	return func() { s.bitmaps.Grow(-bytes) }
}

// Damage reports whether an image has been decoded, and what was wrong with it, if anything.
func (s *Store) Damage(key scene.Hash) (decoded bool, damage error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	damage, decoded = s.damage[key]
	return decoded, damage
}

// Cost returns the memory that an image takes. It is zero for one that was not added.
func (s *Store) Cost(key scene.Hash) texture.Cost {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.costs[key]
}

// Decoding returns the memory that it takes to decode images one after another, and to hold them all.
// Scratch is the part of it that is not held.
func (s *Store) Decoding(images []scene.Hash) (total, scratch int64) {
	for _, key := range images {
		cost := s.Cost(key)
		total += cost.Bitmap
		scratch = max(scratch, cost.File+cost.Scratch)
	}
	return total + scratch, scratch
}

// Exporting is the same for Export.
func (s *Store) Exporting(images []scene.Hash) int64 {
	var held, scratch int64
	for _, key := range images {
		cost := s.Cost(key)
		held += cost.Portable
		scratch = max(scratch, cost.File+cost.Converting)
	}
	return held + scratch
}

// Export returns an image as it is written beside baked meshes.
func (s *Store) Export(key scene.Hash) (baked.Image, error) {
	return s.exports.Get(key, func() (file baked.Image, err error) {
		data, err := s.image(key)
		if err != nil {
			return file, err
		}
		s.collectFor(s.Cost(key).Converting)
		if file.Data, file.Extension, err = texture.Portable(data); err != nil {
			return whiteImage(), nil
		}
		return file, nil
	})
}

// Retain drops all but the wanted meshes and images.
func (s *Store) Retain(wanted map[scene.Hash]bool) {
	isWanted := func(key scene.Hash) bool { return wanted[key] }
	s.meshes.Retain(isWanted)
	s.images.Retain(isWanted)
	s.bitmaps.Retain(isWanted)
	s.exports.Retain(isWanted)
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range s.spilled {
		if !wanted[key] {
			s.disk.Delete(key)
			delete(s.spilled, key)
		}
	}
	for key := range s.costs {
		if !wanted[key] {
			delete(s.costs, key)
			delete(s.damage, key)
		}
	}
}

// Bytes returns the memory that the store holds.
func (s *Store) Bytes() int64 {
	return s.meshes.Bytes() + s.images.Bytes() + s.bitmaps.Bytes() + s.exports.Bytes()
}

func whiteImage() baked.Image {
	var file bytes.Buffer
	_ = png.Encode(&file, &image.Gray{Pix: []uint8{255}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}) // a buffer takes all
	return baked.Image{Data: file.Bytes(), Extension: ".png"}
}
