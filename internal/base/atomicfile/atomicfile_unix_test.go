//go:build unix

package atomicfile_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/clove/clove/internal/base/atomicfile"
)

func TestLinksAndPermissionsAreKept(t *testing.T) {
	folder := t.TempDir()
	link, target := filepath.Join(folder, "link"), filepath.Join(folder, "target")
	check(t, os.Symlink("target", link))
	check(t, atomicfile.Write(link, writing("first", nil)))
	expect(t, target, "first", 2)
	check(t, os.Chmod(target, 0o662))
	check(t, atomicfile.Write(link, writing("second", nil)))
	expect(t, target, "second", 2)
	info, err := os.Stat(target)
	check(t, err)
	if info.Mode() != 0o662 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestPipeIsWrittenNotReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	check(t, unix.Mkfifo(path, 0o600))
	reader, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0)
	check(t, err)
	defer reader.Close()
	check(t, atomicfile.Write(path, writing("text", nil)))
	got := make([]byte, 4)
	_, err = reader.Read(got)
	check(t, err)
	info, err := os.Stat(path)
	check(t, err)
	if string(got) != "text" || info.Mode().Type() != fs.ModeNamedPipe {
		t.Errorf("read %q, and the mode is %v", got, info.Mode())
	}
}
