// Package cache keeps results on disk under the hash of what they were made from.
//
// An entry never changes, so nothing is ever invalidated. Any entry may vanish or be damaged at any
// time: a damaged one is noticed, deleted, and reported as missing.
package cache

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"

	"kiln/internal/base/atomicfile"
	"kiln/internal/base/plain"
	"kiln/internal/base/pool"
)

// Key names an entry.
type Key = [16]byte

// ErrDamaged is Unpack's error for bytes that Pack did not make under that name.
var ErrDamaged = errors.New("it was damaged")

// Pack compresses data, and appends a checksum that ties it to a name.
func Pack(name, data []byte) []byte { return slices.Concat(pack(nil, name, data)...) }

// pack compresses pieces by themselves. Each refers only to its own bytes, so under one header they are one block.
func pack(t *pool.Task, name, data []byte) [][]byte {
	const pieceBytes = 1 << 20
	pieces, rooms := make([][]byte, 1+(len(data)+pieceBytes-1)/pieceBytes), make([][]byte, t.Workers())
	pieces[0] = binary.AppendUvarint(nil, uint64(len(data)))
	t.For(len(data), pieceBytes, func(t *pool.Task, from, to int) {
		room := &rooms[t.Worker()]
		*room = s2.Encode((*room)[:cap(*room)], data[from:to])
		_, header := binary.Uvarint(*room)
		pieces[1+from/pieceBytes] = bytes.Clone((*room)[header:])
	})
	return append(pieces, checksum(name, pieces...))
}

// Unpack reverses Pack, for data of up to limit bytes.
func Unpack(name, packed []byte, limit int64) ([]byte, error) {
	end := len(packed) - len(Key{})
	if end < 0 || !bytes.Equal(packed[end:], checksum(name, packed[:end])) {
		return nil, ErrDamaged
	}
	if size, err := s2.DecodedLen(packed[:end]); err == nil && int64(size) > limit {
		return nil, TooLarge(int64(size), limit)
	}
	data, err := s2.Decode(nil, packed[:end])
	if err != nil {
		return nil, ErrDamaged
	}
	return data, nil
}

// TooLarge is the error for data past a limit.
func TooLarge(size, limit int64) error {
	return fmt.Errorf("it holds %s, and there is memory for %s", plain.Bytes(size), plain.Bytes(limit))
}

func checksum(name []byte, pieces ...[]byte) []byte {
	hash := xxh3.New()
	for _, piece := range pieces {
		_, _ = hash.Write(piece) // it cannot fail
	}
	content := hash.Sum128().Bytes()
	sum := xxh3.Hash128(slices.Concat(name, content[:])).Bytes()
	return sum[:]
}

// Cache is a folder of entries. It is safe for concurrent use.
type Cache struct {
	dir      string
	limit    atomic.Int64
	written  atomic.Int64 // since the last trim
	trimming sync.Mutex
}

// New returns the cache in dir, which need not exist. It has no limit until SetLimit.
func New(dir string) *Cache {
	c := &Cache{dir: dir}
	c.SetLimit(math.MaxInt64)
	return c
}

// SetLimit sets the bytes that Put and Trim keep the cache within.
func (c *Cache) SetLimit(bytes int64) { c.limit.Store(bytes) }

func (c *Cache) path(key Key) string {
	name := hex.EncodeToString(key[:])
	return filepath.Join(c.dir, name[:2], name[2:])
}

// Put stores data. It trims to a little below the limit, so as not to do so every time.
func (c *Cache) Put(key Key, data []byte) error { return c.PutOn(nil, key, data) }

// PutOn is Put on many threads.
func (c *Cache) PutOn(t *pool.Task, key Key, data []byte) error {
	pieces, size := pack(t, key[:], data), 0
	if err := t.Err(); err != nil {
		return err
	}
	for _, piece := range pieces {
		size += len(piece)
	}
	err := atomicfile.WriteUnsynced(c.path(key), pieces[0], pieces[1:]...)
	if limit := c.limit.Load(); c.written.Add(int64(size)) > limit/8 {
		c.trim(limit - limit/8)
	}
	return err
}

// Get returns what was stored under key, or nil.
func (c *Cache) Get(key Key) []byte {
	packed, err := os.ReadFile(c.path(key))
	if err != nil {
		return nil
	}
	data, err := Unpack(key[:], packed, math.MaxInt64)
	if err != nil {
		c.Delete(key)
		return nil
	}
	now := time.Now()
	_ = os.Chtimes(c.path(key), now, now) // at worst it is trimmed early
	return data
}

// Has reports whether there is an entry under key, without checking it.
func (c *Cache) Has(key Key) bool {
	_, err := os.Stat(c.path(key))
	return err == nil
}

// Delete drops an entry, if it can.
func (c *Cache) Delete(key Key) { _ = os.Remove(c.path(key)) }

// Trim deletes the least recently used entries until the rest fit the limit. An entry ages in proportion to its
// size, so that one large entry does not outlast many small ones that took as long to make.
func (c *Cache) Trim() { c.trim(c.limit.Load()) }

func (c *Cache) trim(limit int64) {
	c.trimming.Lock()
	defer c.trimming.Unlock()
	c.written.Store(0)
	files := filesIn(c.dir)
	now := time.Now()
	age := func(f file) float64 { return now.Sub(f.ModTime()).Seconds() * float64(f.Size()) }
	slices.SortFunc(files, func(a, b file) int { return cmp.Compare(age(a), age(b)) })
	for _, f := range files {
		limit -= f.Size()
		// A temporary file is another goroutine's entry being written, unless a killed run left it.
		writing := atomicfile.IsTemporary(f.Name()) && time.Since(f.ModTime()) < time.Minute
		if limit < 0 && !writing {
			_ = os.Remove(f.path)
		}
	}
}

// SizeOf returns the bytes of all the files below a folder.
func SizeOf(dir string) (bytes int64) {
	for _, f := range filesIn(dir) {
		bytes += f.Size()
	}
	return bytes
}

type file struct {
	path string
	fs.FileInfo
}

func filesIn(dir string) (files []file) {
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files = append(files, file{path, info})
		}
		return nil // what cannot be listed is left out
	})
	return files
}
