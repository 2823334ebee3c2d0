// Package cache has a map of bounded size.
package cache

import (
	"maps"
	"slices"
	"sync"
)

// Cache is a bounded map, safe for concurrent use, that forgets what has not been
// used lately. It has two generations: when the young one is full, the old one
// is dropped, and a hit in the old one moves to the young.
type Cache[V any] struct {
	// Entries and KeyBytes bound each generation.
	Entries, KeyBytes int

	mu         sync.Mutex
	young, old map[string]V
	bytes      int
}

// Get looks up a key.
func (c *Cache[V]) Get(key []byte) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	v, ok := c.young[string(key)]
	if !ok {
		if v, ok = c.old[string(key)]; ok {
			c.put(string(key), v)
		}
	}
	return v, ok
}

// Add stores v, unless the key has a value already, and returns the key's value.
func (c *Cache[V]) Add(key []byte, v V) V {
	c.mu.Lock()
	defer c.mu.Unlock()
	if first, ok := c.young[string(key)]; ok {
		return first
	}
	if first, ok := c.old[string(key)]; ok {
		v = first
	}
	c.put(string(key), v)
	return v
}

func (c *Cache[V]) put(key string, v V) {
	if c.young == nil || len(c.young) >= c.Entries || c.bytes > c.KeyBytes {
		c.young, c.old, c.bytes = map[string]V{}, c.young, 0
	}
	c.young[key] = v
	c.bytes += len(key)
}

// Clear forgets everything, and returns what there was, perhaps with repeats.
func (c *Cache[V]) Clear() []V {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := slices.AppendSeq(slices.Collect(maps.Values(c.young)), maps.Values(c.old))
	c.young, c.old = nil, nil
	return all
}
