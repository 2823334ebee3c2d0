// Package diskcache keeps built programs, and what was learnt of drivers, between processes.
package diskcache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"hash"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/clove/clove/internal/base/atomicfile"
)

// Limit is the size past which the least recently used entries go.
const Limit = 512 << 20

// A Cache is a folder of entries, each a checksum and a gob. It only ever
// saves time: whatever goes wrong with it is a miss.
type Cache struct {
	Dir   string // empty when the cache is off
	Limit int64
}

// Key names the entry for all that was written to a SHA-256 hash.
func Key(h hash.Hash) string { return hex.EncodeToString(h.Sum(nil)) + ".clove" }

// cacheFile matches entries and their temporary files. Nothing else in the
// folder is ever deleted.
var cacheFile = regexp.MustCompile(`^[0-9a-f]{64}\.clove(-\d+)?$`)

func checksum(key string, payload []byte) []byte {
	h := sha256.New()
	h.Write([]byte(key))
	h.Write(payload)
	return h.Sum(nil)
}

// Load decodes an entry into *value and reports whether that worked.
func (c *Cache) Load(key string, value any) bool {
	if c.Dir == "" {
		return false
	}
	name := filepath.Join(c.Dir, key)
	f, err := os.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	// An entry is code that will run in this process.
	info, err := f.Stat()
	if err != nil || !private(info) || info.Size() < sha256.Size || info.Size() > c.Limit {
		return false
	}
	data := make([]byte, info.Size())
	if _, err := f.ReadAt(data, 0); err != nil {
		return false
	}
	sum, payload := data[:sha256.Size], data[sha256.Size:]
	if !bytes.Equal(sum, checksum(key, payload)) || gob.NewDecoder(bytes.NewReader(payload)).Decode(value) != nil {
		return false
	}
	if now := time.Now(); now.Sub(info.ModTime()) > time.Hour {
		_ = os.Chtimes(name, now, now) // the time of last use, for trim
	}
	return true
}

// Store writes an entry under a temporary name and renames it, so that a reader
// sees all of it or nothing.
func (c *Cache) Store(key string, value any) error {
	if c.Dir == "" {
		return nil
	}
	var payload bytes.Buffer
	if err := gob.NewEncoder(&payload).Encode(value); err != nil {
		return err
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	if err := atomicfile.WriteDisposable(filepath.Join(c.Dir, key), append(checksum(key, payload.Bytes()), payload.Bytes()...)); err != nil {
		return err
	}
	if n := int64(payload.Len()); storedSinceTrim.Add(n) == n || storedSinceTrim.Load() > c.Limit/16 {
		storedSinceTrim.Store(1)
		return c.trim()
	}
	return nil
}

// storedSinceTrim lets a process list the folder at its first store, and then
// only after a sixteenth of the limit. trim leaves that much room.
var storedSinceTrim atomic.Int64

// trim deletes the least recently used entries, and abandoned temporary files.
func (c *Cache) trim() error {
	entries, err := os.ReadDir(c.Dir)
	if err != nil {
		return err
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && cacheFile.MatchString(entry.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, f := range files {
		total += f.Size()
		abandoned := strings.Contains(f.Name(), "-") && time.Since(f.ModTime()) > time.Hour
		if total > c.Limit-c.Limit/16 || abandoned {
			_ = os.Remove(filepath.Join(c.Dir, f.Name())) // another process may be first
		}
	}
	return nil
}
