//go:build noopencl || !(amd64 || arm64) || !(linux || darwin || windows)

package driver

// Built reports whether this program can load a driver.
const Built = false

// Load reports that this build cannot load a driver.
func Load() ([]*Table, error) { return nil, ErrNotBuilt }

// Loader reports the same.
func Loader() (string, error) { return "", ErrNotBuilt }

// OpenDriver reports the same.
func OpenDriver(string) (path string, tables []*Table, err error) { return "", nil, ErrNotBuilt }

// FlushOutput has nothing to flush.
func FlushOutput() {}
