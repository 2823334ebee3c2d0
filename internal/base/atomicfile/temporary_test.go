package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

// writeAnd writes a file over an old one, and calls during with the folder's entries meanwhile.
func writeAnd(t *testing.T, during func(entries func() int) error) (text string, entries int) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "x")
	count := func() int {
		list, _ := os.ReadDir(filepath.Dir(path))
		return len(list)
	}
	if err := WriteDisposable(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	_ = Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, "new")
		return errors.Join(err, during(count))
	})
	data, _ := os.ReadFile(path)
	return string(data), count()
}

func TestAFileHasNoNameUntilItIsWhole(t *testing.T) {
	probe := openUnnamed(t.TempDir(), "probe", 0o600)
	if probe == nil {
		t.Skip("this file system has no unnamed files")
	}
	defer probe.Close()
	var during int
	text, after := writeAnd(t, func(entries func() int) error { during = entries(); return nil })
	if text != "new" || during != 1 || after != 1 {
		t.Errorf("got %q, with %d entries during the write and %d after it", text, during, after)
	}
}

func TestANamedTemporaryFileIsRemoved(t *testing.T) {
	unnamed = func(_, _ string, _ fs.FileMode) *os.File { return nil }
	defer func() { unnamed = openUnnamed }()
	for want, result := range map[string]error{"new": nil, "old": io.ErrShortWrite} {
		if text, entries := writeAnd(t, func(func() int) error { return result }); text != want || entries != 1 {
			t.Errorf("got %q and %d entries, want %q and 1", text, entries, want)
		}
	}
	text, _ := writeAnd(t, func(entries func() int) error {
		before := entries()
		Abandon()
		defer pending.Unlock() // a real process would exit
		if after := entries(); before != 2 || after != 1 {
			t.Errorf("there were %d entries before Abandon and %d after it", before, after)
		}
		return nil
	})
	if text != "old" {
		t.Errorf("an abandoned write left %q", text)
	}
}
