// Package atomicfile writes a file so that it is either complete or as it was.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Write makes the file at path hold what fill writes. If anything fails, an old
// file is untouched and no new one is left. On Linux that holds even if the process is killed.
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
	name := fmt.Sprint(folder, ".clove-", rand.Uint64())
	err = replace(target, name, mode, func(file *os.File) error {
		if old != nil {
			// This undoes the umask. Some file systems have no permissions to set.
			_ = file.Chmod(mode)
		}
		if err := fill(file); err != nil {
			return err
		}
		return file.Sync()
	})
	return renamed(err, name, path)
}

// WriteDisposable is [Write] for an entry of a cache. It makes a private file, follows no link,
// and does not wait for the disk. If the temporary file needs a name, that is path, a hyphen and digits.
func WriteDisposable(path string, data []byte) error {
	return replace(path, fmt.Sprint(path, "-", rand.Uint64()), 0o600, func(file *os.File) error {
		_, err := file.Write(data)
		return err
	})
}

// replace fills a temporary file, which may take the given name, and moves it to the target.
func replace(target, name string, mode fs.FileMode, fill func(*os.File) error) error {
	t, err := newTemporary(name, mode)
	if err == nil {
		defer t.discard()
		err = fill(t.File)
	}
	if err == nil {
		err = t.replace(target)
	}
	return err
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
// the path, or asking about it, has shown that the links form no loop.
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
