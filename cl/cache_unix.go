//go:build unix

package cl

import (
	"io/fs"
	"os"
	"syscall"
)

// private reports whether nobody but this user can have written a file.
func private(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm()&0o022 == 0
}
