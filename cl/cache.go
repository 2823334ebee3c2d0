package cl

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"fmt"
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

// cacheLimit is the size past which the least recently used entries go.
const cacheLimit = 512 << 20

// CacheDir returns the folder that keeps built programs between processes: the
// environment variable CLOVE_CACHE, or else clove/programs in the user's cache
// folder. It is empty if CLOVE_CACHE is "off", or the user has no such folder.
func CacheDir() string {
	switch dir := os.Getenv("CLOVE_CACHE"); dir {
	case "off":
		return ""
	case "":
		base, err := os.UserCacheDir()
		if err != nil {
			return ""
		}
		return filepath.Join(base, "clove", "programs")
	default:
		return dir
	}
}

// A diskCache is a folder of entries, each a checksum and a gob. It only ever
// saves time: whatever goes wrong with it is a miss.
type diskCache struct {
	dir   string // empty when the cache is off
	limit int64
}

// cacheKey names the entry for a text built with flags for the context's devices.
func (c *Context) cacheKey(kind, text string, flags []string) string {
	const format = 5
	h := sha256.New()
	fmt.Fprintf(h, "%d %q %q\n", format, kind, flags)
	for _, d := range c.devices {
		fmt.Fprintf(h, "%q %d\n", []string{d.platform.info.Name, d.platform.info.Version,
			d.info.Name, d.info.Vendor, d.info.Version, d.info.DriverVersion}, d.info.VendorID)
	}
	// Drivers take further flags from these.
	for _, name := range []string{"POCL_EXTRA_BUILD_FLAGS", "OCLGRIND_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND"} {
		fmt.Fprintf(h, "%q\n", os.Getenv(name))
	}
	h.Write([]byte(text))
	return hex.EncodeToString(h.Sum(nil)) + ".clove"
}

// cacheFile matches entries and their temporary files. Nothing else in the
// folder is ever deleted.
var cacheFile = regexp.MustCompile(`^[0-9a-f]{64}\.clove(-\d+)?$`)

func checksum(key string, payload []byte) []byte {
	h := sha256.New()
	h.Write([]byte(key))
	h.Write(payload)
	return h.Sum(nil)
}

// load decodes an entry into *value and reports whether that worked.
func (c *diskCache) load(key string, value any) bool {
	if c.dir == "" {
		return false
	}
	name := filepath.Join(c.dir, key)
	f, err := os.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	// An entry is code that will run in this process.
	info, err := f.Stat()
	if err != nil || !private(info) || info.Size() < sha256.Size || info.Size() > c.limit {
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

// store writes an entry under a temporary name and renames it, so that a reader
// sees all of it or nothing.
func (c *diskCache) store(key string, value any) error {
	if c.dir == "" {
		return nil
	}
	var payload bytes.Buffer
	if err := gob.NewEncoder(&payload).Encode(value); err != nil {
		return err
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return err
	}
	if err := atomicfile.WriteDisposable(filepath.Join(c.dir, key), append(checksum(key, payload.Bytes()), payload.Bytes()...)); err != nil {
		return err
	}
	if n := int64(payload.Len()); storedSinceTrim.Add(n) == n || storedSinceTrim.Load() > c.limit/16 {
		storedSinceTrim.Store(1)
		return c.trim()
	}
	return nil
}

// storedSinceTrim lets a process list the folder at its first store, and then
// only after a sixteenth of the limit. trim leaves that much room.
var storedSinceTrim atomic.Int64

// trim deletes the least recently used entries, and abandoned temporary files.
func (c *diskCache) trim() error {
	entries, err := os.ReadDir(c.dir)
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
		if total > c.limit-c.limit/16 || abandoned {
			_ = os.Remove(filepath.Join(c.dir, f.Name())) // another process may be first
		}
	}
	return nil
}
