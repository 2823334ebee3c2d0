package atomicfile_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clove/clove/internal/base/atomicfile"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writing(text string, then error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, then)
	}
}

// expect checks a file, and how many entries its folder has.
func expect(t *testing.T, path, want string, entries int) {
	t.Helper()
	got, _ := os.ReadFile(path)
	list, err := os.ReadDir(filepath.Dir(path))
	check(t, err)
	if string(got) != want || len(list) != entries {
		t.Errorf("got %q and the entries %v, want %q and %d", got, list, want, entries)
	}
}

func TestFileIsCompleteOrAsItWas(t *testing.T) {
	path, failure := filepath.Join(t.TempDir(), strings.Repeat("n", 250)), errors.New("failure")
	if err := atomicfile.Write(path, writing("part", failure)); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	expect(t, path, "", 0)
	check(t, atomicfile.Write(path, writing("first", nil)))
	if err := atomicfile.Write(path, writing("part", failure)); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	expect(t, path, "first", 1)
	check(t, atomicfile.Write(path, writing("2nd", nil)))
	expect(t, path, "2nd", 1)
}

func TestErrorNamesTheCallersPath(t *testing.T) {
	folder := t.TempDir()
	for _, path := range []string{filepath.Join(folder, "absent", "x"), folder, ""} {
		err := atomicfile.Write(path, writing("x", nil))
		if e, ok := errors.AsType[*fs.PathError](err); !ok || e.Path != path {
			t.Errorf("%q: got %v", path, err)
		}
	}
}
