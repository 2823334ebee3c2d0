package diskcache

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func testKey(i int) string { return fmt.Sprintf("%064x.clove", i) }

func TestCacheStaysUnderItsLimitAndKeepsWhatIsUsed(t *testing.T) {
	cache := &Cache{t.TempDir(), 10_000}
	notes := filepath.Join(cache.Dir, "notes.txt")
	if err := os.WriteFile(notes, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	var value []byte
	for i := range 30 {
		then := time.Now().Add(time.Duration(i-100) * time.Hour)
		if err := cache.Store(testKey(i), make([]byte, 1000)); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(filepath.Join(cache.Dir, testKey(i)), then, then); err != nil {
			t.Fatal(err)
		}
		if !cache.Load(testKey(0), &value) {
			t.Fatalf("the entry in use went at store %d", i)
		}
	}
	entries, _ := os.ReadDir(cache.Dir)
	if _, err := os.Stat(notes); err != nil || len(entries) > 10 || cache.Load(testKey(1), &value) || !cache.Load(testKey(29), &value) {
		t.Errorf("left %v: %v", entries, err)
	}
}

func TestCacheTrustsOnlyWholePrivateEntries(t *testing.T) {
	cache := &Cache{filepath.Join(t.TempDir(), "new"), Limit}
	name := filepath.Join(cache.Dir, testKey(1))
	damages := map[string]func() error{
		"a flipped bit": func() error {
			data, _ := os.ReadFile(name)
			data[len(data)-1] ^= 1
			return os.WriteFile(name, data, 0o600)
		},
		"an empty file": func() error { return os.Truncate(name, 0) },
		"another key's entry": func() error {
			_ = cache.Store(testKey(2), "other")
			return os.Rename(filepath.Join(cache.Dir, testKey(2)), name)
		},
	}
	if runtime.GOOS != "windows" {
		damages["a file that others can write"] = func() error { return os.Chmod(name, 0o666) }
	}
	for what, damage := range damages {
		var value string
		if err := cache.Store(testKey(1), "binary"); err != nil || !cache.Load(testKey(1), &value) || value != "binary" {
			t.Fatalf("loaded %q: %v", value, err)
		}
		for _, path := range []string{cache.Dir, name} {
			if info, err := os.Stat(path); err != nil || info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
				t.Errorf("%s is not private: %v", path, err)
			}
		}
		if err := damage(); err != nil || cache.Load(testKey(1), &value) {
			t.Errorf("%s was loaded: %v", what, err)
		}
	}
}
