// Package lru keeps the most recently used values within a number of bytes.
package lru

import (
	"container/list"
	"sync"

	"golang.org/x/sync/singleflight"
)

// Key is a hash.
type Key interface{ ~[16]byte }

// Cache holds values under the hash of what they were made from, so an entry never changes.
// It is safe for concurrent use.
type Cache[K Key, V any] struct {
	size    func(V) int64
	evicted func(K, V)
	flights singleflight.Group

	mu           sync.Mutex
	bytes, limit int64
	recent       list.List // of entry[K, V], newest first
	index        map[K]*list.Element
}

type entry[K Key, V any] struct {
	key   K
	value V
	bytes int64
}

// New returns a cache of up to limit bytes. If evicted is not nil, it is given each value before
// the value can no longer be found, and must not use the cache.
func New[K Key, V any](limit int64, size func(V) int64, evicted func(K, V)) *Cache[K, V] {
	return &Cache[K, V]{size: size, evicted: evicted, limit: limit, index: map[K]*list.Element{}}
}

// Get returns the value under key, calling build if there is none. Callers that ask for the same
// key at once share one call.
func (c *Cache[K, V]) Get(key K, build func() (V, error)) (V, error) {
	if value, ok := c.Find(key); ok {
		return value, nil
	}
	shared, err, _ := c.flights.Do(string(key[:]), func() (any, error) {
		if value, ok := c.Find(key); ok {
			return value, nil
		}
		value, err := build()
		if err == nil {
			c.Put(key, value)
		}
		return value, err
	})
	value, _ := shared.(V)
	return value, err
}

// Find returns the value under key, if there is one.
func (c *Cache[K, V]) Find(key K) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, ok := c.index[key]
	if !ok {
		return value, false
	}
	c.recent.MoveToFront(element)
	return element.Value.(entry[K, V]).value, true
}

// Put stores a value, and drops the least recently used ones that no longer fit.
func (c *Cache[K, V]) Put(key K, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element, ok := c.index[key]; ok {
		c.recent.MoveToFront(element)
		return
	}
	added := entry[K, V]{key, value, c.size(value)}
	c.bytes += added.bytes
	if added.bytes > c.limit {
		c.index[key] = c.recent.PushBack(added) // it cannot stay, and must not take the others with it
	} else {
		c.index[key] = c.recent.PushFront(added)
	}
	c.trim(c.limit)
}

// Grow raises the limit by some bytes, or lowers it.
func (c *Cache[K, V]) Grow(bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.limit += bytes
	c.trim(c.limit)
}

// MakeRoom drops now what a value of some size would push out, so that the two are never held together.
func (c *Cache[K, V]) MakeRoom(bytes int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if bytes <= c.limit {
		c.trim(c.limit - bytes)
	}
}

func (c *Cache[K, V]) trim(limit int64) {
	for c.bytes > limit {
		oldest := c.recent.Remove(c.recent.Back()).(entry[K, V])
		if c.evicted != nil {
			c.evicted(oldest.key, oldest.value)
		}
		delete(c.index, oldest.key)
		c.bytes -= oldest.bytes
	}
}

// Retain drops every value whose key is not wanted, without telling of it.
func (c *Cache[K, V]) Retain(wanted func(K) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, element := range c.index {
		if !wanted(key) {
			c.bytes -= c.recent.Remove(element).(entry[K, V]).bytes
			delete(c.index, key)
		}
	}
}

// Bytes returns the size of what the cache holds.
func (c *Cache[K, V]) Bytes() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes
}
