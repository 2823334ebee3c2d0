//go:build unix

package diskcache

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// private reports whether nobody but this user can have written a file.
func private(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm()&0o022 == 0
}

// Lock keeps out others who lock the same cache, if its folder can be opened.
func (c *Cache) Lock() (unlock func()) {
	_ = os.MkdirAll(c.Dir, 0o700) // Open tells whether there is a folder
	dir, err := os.Open(c.Dir)
	if err != nil {
		return func() {}
	}
	for errors.Is(unix.Flock(int(dir.Fd()), unix.LOCK_EX), unix.EINTR) {
		continue
	}
	return func() { _ = dir.Close() }
}
