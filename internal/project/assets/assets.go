// Package assets holds a world's meshes and images by hash, within a memory budget. What does not
// fit waits on disk until a chunk needs it.
package assets

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/png"
	"maps"
	"runtime"
	"slices"
	"sync"

	"kiln/formats/baked"
	"kiln/formats/texture"
	"kiln/internal/base/cache"
	"kiln/internal/base/lru"
	"kiln/scene"
)

// Fetch gets an encoded mesh or image from another machine. It fails if check refuses the bytes.
type Fetch func(key scene.Hash, check func([]byte) error) ([]byte, error)

// Store is safe for concurrent use.
type Store struct {
	meshes  *lru.Cache[scene.Hash, *scene.Mesh]
	images  *lru.Cache[scene.Hash, []byte] // as their files have them
	bitmaps *lru.Cache[scene.Hash, *scene.Bitmap]
	exports *lru.Cache[scene.Hash, baked.Image]
	disk    *cache.Cache
	fetch   Fetch
	large   int64 // bytes; see collectFor

	mu      sync.Mutex
	spilled map[scene.Hash]error // nil for those that reached the disk
	costs   map[scene.Hash]texture.Cost
	damage  map[scene.Hash]string // for each image that has been decoded; empty if it was sound
}

// New returns a store that holds up to memory bytes, and the rest on disk. Fetch, which may be nil, is asked for
// what it has in neither.
func New(disk *cache.Cache, memory int64, fetch Fetch) *Store {
	s := &Store{
		disk: disk, fetch: fetch, large: memory / 4,
		spilled: map[scene.Hash]error{}, costs: map[scene.Hash]texture.Cost{}, damage: map[scene.Hash]string{},
	}
	s.meshes = lru.New(memory*3/8, (*scene.Mesh).Bytes, func(key scene.Hash, mesh *scene.Mesh) {
		s.spill(key, func() ([]byte, error) { return meshCodec.Marshal(mesh) })
	})
	length := func(data []byte) int64 { return int64(len(data)) }
	s.images = lru.New(memory/8, length, func(key scene.Hash, data []byte) {
		s.spill(key, func() ([]byte, error) { return data, nil })
	})
	s.bitmaps = lru.New[scene.Hash](memory*7/16, func(b *scene.Bitmap) int64 { return int64(len(b.Pix)) }, nil)
	s.exports = lru.New[scene.Hash](memory/16, func(i baked.Image) int64 { return int64(len(i.Data)) }, nil)
	return s
}

// diskKey keeps a version of Kiln that encodes meshes in another way from reading this one's.
func diskKey(key scene.Hash) scene.Hash {
	schema := meshCodec.Schema()
	return scene.HashOf(append(key[:], schema[:]...))
}

func (s *Store) spill(key scene.Hash, encode func() ([]byte, error)) {
	if s.disk.Has(diskKey(key)) {
		return
	}
	data, err := encode()
	if err == nil {
		err = s.disk.Put(diskKey(key), data)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.spilled[key] = err
}

// read returns an encoded asset that is not in memory. Check is for one that comes from another machine.
func (s *Store) read(key scene.Hash, check func(scene.Hash, []byte) error) ([]byte, error) {
	if data := s.disk.Get(diskKey(key)); data != nil {
		return data, nil
	}
	if s.fetch != nil {
		data, err := s.fetch(key, func(data []byte) error { return check(key, data) })
		if err == nil {
			_ = s.disk.Put(diskKey(key), data) // at worst it is fetched again
		}
		return data, err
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

// Mesh returns a mesh.
func (s *Store) Mesh(key scene.Hash) (*scene.Mesh, error) {
	return s.meshes.Get(key, func() (*scene.Mesh, error) {
		data, err := s.read(key, checkMesh)
		if err != nil {
			return nil, err
		}
		return meshCodec.Unmarshal(data)
	})
}

// KeepImage adds an encoded image, whose header has been checked.
func (s *Store) KeepImage(key scene.Hash, data []byte) {
	s.noteCost(key, data)
	s.images.Put(key, data)
}

func (s *Store) noteCost(key scene.Hash, data []byte) {
	cost := texture.CostOf(data)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.costs[key] = cost
}

// Image returns an encoded image.
func (s *Store) Image(key scene.Hash) ([]byte, error) {
	return s.images.Get(key, func() ([]byte, error) {
		data, err := s.read(key, checkImage)
		if err == nil {
			s.noteCost(key, data)
		}
		return data, err
	})
}

// Encoded returns a mesh or an image in the form that Fetch gives.
func (s *Store) Encoded(key scene.Hash) ([]byte, error) {
	if s.Cost(key).File > 0 {
		return s.Image(key)
	}
	mesh, err := s.Mesh(key)
	if err != nil {
		return nil, err
	}
	return meshCodec.Marshal(mesh)
}

// Texture decodes an image. A damaged one is white, so that its material's factor stands in.
func (s *Store) Texture(key scene.Hash) (*scene.Bitmap, error) {
	return s.bitmaps.Get(key, func() (*scene.Bitmap, error) {
		data, err := s.Image(key)
		if err != nil {
			return nil, err
		}
		cost := s.Cost(key)
		s.bitmaps.MakeRoom(cost.Bitmap)
		s.collectFor(cost.Bitmap + cost.Scratch)
		bitmap, err := texture.Decode(data)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.damage[key] = ""
		if err != nil {
			s.damage[key] = err.Error()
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

// Grow lets the store hold more decoded images, until shrink is called.
func (s *Store) Grow(bytes int64) (shrink func()) {
	s.bitmaps.Grow(bytes)
	return func() { s.bitmaps.Grow(-bytes) }
}

// Damage says what is wrong with an image, or nothing. It decodes the image unless that has been done.
func (s *Store) Damage(key scene.Hash) (damage string, err error) {
	s.mu.Lock()
	damage, decoded := s.damage[key]
	s.mu.Unlock()
	if decoded {
		return damage, nil
	}
	if _, err := s.Texture(key); err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.damage[key], nil
}

// Cost returns the memory that an image takes. It is zero for one that was not added.
func (s *Store) Cost(key scene.Hash) texture.Cost {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.costs[key]
}

// Largest returns the image that takes most memory when it is decoded.
func (s *Store) Largest(images []scene.Hash) scene.Hash {
	return slices.MaxFunc(images, func(a, b scene.Hash) int { return cmp.Compare(s.Cost(a).Bitmap, s.Cost(b).Bitmap) })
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
		data, err := s.Image(key)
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
			s.disk.Delete(diskKey(key))
			delete(s.spilled, key)
		}
	}
	maps.DeleteFunc(s.costs, func(key scene.Hash, _ texture.Cost) bool { return !wanted[key] })
	maps.DeleteFunc(s.damage, func(key scene.Hash, _ string) bool { return !wanted[key] })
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
