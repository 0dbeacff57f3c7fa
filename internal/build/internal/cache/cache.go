// Package cache keeps results on disk under the hash of what they were made from.
//
// An entry never changes, so nothing is ever invalidated. Any entry may vanish or be damaged at any
// time: a damaged one is noticed, deleted, and reported as missing.
package cache

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/s2"

	"kiln/internal/base/atomicfile"
	"kiln/scene"
)

// Cache is a folder of entries. It is safe for concurrent use.
type Cache struct {
	dir      string
	written  atomic.Int64 // since the last Trim
	trimming sync.Mutex
}

// New returns the cache in dir, which need not exist.
func New(dir string) *Cache { return &Cache{dir: dir} }

func (c *Cache) path(key scene.Hash) string {
	name := key.String()
	return filepath.Join(c.dir, name[:2], name[2:])
}

// seal ties an entry's bytes to its key.
func seal(key scene.Hash, packed []byte) []byte {
	content := scene.HashOf(packed)
	sum := scene.HashOf(append(key[:], content[:]...))
	return sum[:]
}

// Put stores data.
func (c *Cache) Put(key scene.Hash, data []byte) error {
	packed := s2.Encode(nil, data)
	c.written.Add(int64(len(packed)))
	return atomicfile.WriteUnsynced(c.path(key), append(packed, seal(key, packed)...))
}

// Get returns what was stored under key, or nil.
func (c *Cache) Get(key scene.Hash) []byte {
	file, err := os.ReadFile(c.path(key))
	if err != nil {
		return nil
	}
	if end := len(file) - len(key); end >= 0 && bytes.Equal(file[end:], seal(key, file[:end])) {
		if data, err := s2.Decode(nil, file[:end]); err == nil {
			now := time.Now()
			_ = os.Chtimes(c.path(key), now, now) // at worst it is trimmed early
			return data
		}
	}
	c.Delete(key)
	return nil
}

// Has reports whether there is an entry under key, without checking it.
func (c *Cache) Has(key scene.Hash) bool {
	_, err := os.Stat(c.path(key))
	return err == nil
}

// Delete drops an entry, if it can.
func (c *Cache) Delete(key scene.Hash) { _ = os.Remove(c.path(key)) }

// Written returns how many bytes have been stored since the last Trim.
func (c *Cache) Written() int64 { return c.written.Load() }

// Trim deletes the least recently used entries until the rest fit in limit bytes, and returns how
// many bytes that freed.
func (c *Cache) Trim(limit int64) (freed int64) {
	c.trimming.Lock()
	defer c.trimming.Unlock()
	c.written.Store(0)
	type entry struct {
		path string
		fs.FileInfo
	}
	var entries []entry
	_ = filepath.WalkDir(c.dir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			if info, err := d.Info(); err == nil {
				entries = append(entries, entry{path, info})
			}
		}
		return nil // what cannot be listed cannot be trimmed either
	})
	slices.SortFunc(entries, func(a, b entry) int { return b.ModTime().Compare(a.ModTime()) })
	for _, e := range entries {
		// A hidden file is another goroutine's entry in the making, unless a killed run left it.
		making := e.Name()[0] == '.' && time.Since(e.ModTime()) < time.Minute
		limit -= e.Size()
		if limit < 0 && !making && os.Remove(e.path) == nil {
			freed += e.Size()
		}
	}
	return freed
}
