package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// A temporary is a file that is being written. Where the system allows, it has no name until it is
// whole, so nothing is left of it however the process ends.
type temporary struct {
	*os.File
	// name is its name if it needs one, and named says that it has that now.
	name  string
	named bool
}

// pending holds the temporary files that have names.
var pending = struct {
	sync.Mutex
	names map[string]*os.File
}{names: map[string]*os.File{}}

// Abandon removes the files of all writes that are under way, and blocks those writes and later
// ones for good. It is for a process that is about to exit without waiting for them.
func Abandon() {
	pending.Lock()
	for name, file := range pending.names {
		_ = file.Close() // Windows cannot remove an open file
		_ = os.Remove(name)
	}
}

// unnamed is a variable so that tests can take the way of other systems.
var unnamed = openUnnamed

// newTemporary makes a file in the folder of a name that is not in use.
func newTemporary(name string, mode fs.FileMode) (*temporary, error) {
	folder, _ := filepath.Split(name)
	t := &temporary{name: name}
	if t.File = unnamed(folder+".", name, mode); t.File != nil {
		return t, nil
	}
	return t, t.takeName(func() (err error) {
		t.File, err = os.OpenFile(t.name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		return err
	})
}

// takeName calls the function that puts the file under its name.
func (t *temporary) takeName(create func() error) error {
	pending.Lock()
	defer pending.Unlock()
	err := create()
	if t.named = err == nil; t.named {
		pending.names[t.name] = t.File
	}
	return err
}

// replace closes the file, and puts it in the target's place.
func (t *temporary) replace(target string) error {
	if !t.named {
		// A link cannot replace a file, so only a new target is spared the temporary name.
		if err := link(t.File, target); !errors.Is(err, fs.ErrExist) {
			return errors.Join(err, t.Close())
		}
		if err := t.takeName(func() error { return link(t.File, t.name) }); err != nil {
			return err
		}
	}
	if err := t.Close(); err != nil {
		return err
	}
	return os.Rename(t.name, target)
}

// discard leaves nothing of the file. After replace, both of its steps fail harmlessly.
func (t *temporary) discard() {
	_ = t.Close()
	if t.named {
		pending.Lock()
		defer pending.Unlock()
		_ = os.Remove(t.name)
		delete(pending.names, t.name)
	}
}
