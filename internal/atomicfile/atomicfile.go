// Package atomicfile writes a file so that it is either complete or as it was.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write makes the file at path hold what fill writes. If anything fails, an old
// file is untouched and no new one is left.
//
// It keeps an old file's permissions, refuses one that is read-only, and follows
// a symbolic link. A pipe or a device, which cannot be replaced, is written directly.
func Write(path string, fill func(io.Writer) error) error {
	old, err := openOld(path)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		info, err := old.Stat()
		if err == nil && !info.Mode().IsRegular() {
			return errors.Join(fill(old), old.Close())
		}
		if err = errors.Join(err, old.Close()); err != nil {
			return err
		}
		mode = info.Mode().Perm()
	}

	target := followLinks(path)
	folder, _ := filepath.Split(target)
	name := folder + ".clove-" + rand.Text()
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return renamed(err, name, path)
	}
	defer os.Remove(name) // fails, harmlessly, after the rename
	defer file.Close()
	if old != nil {
		// This undoes the umask. Some file systems have no permissions to set.
		_ = file.Chmod(mode)
	}
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	if err == nil {
		err = file.Close()
	}
	if err == nil {
		err = os.Rename(name, target)
	}
	return renamed(err, name, path)
}

// openOld opens the file that is at path for writing, or returns nil if there is none.
func openOld(path string) (*os.File, error) {
	old, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) && path != "" {
		return nil, nil
	}
	return old, err
}

// followLinks returns where a path leads, though nothing need be there. Opening
// the path has shown that the links form no loop.
func followLinks(path string) string {
	for {
		next, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if !filepath.IsAbs(next) {
			// Join would resolve a ".." by the text, which is wrong after a linked folder.
			folder, _ := filepath.Split(path)
			next = folder + next
		}
		path = next
	}
}

// renamed makes an error about the temporary file name the caller's path.
func renamed(err error, temporary, path string) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == temporary {
		e.Path = path
	}
	return err
}
