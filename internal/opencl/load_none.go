//go:build noopencl || !(amd64 || arm64) || !(linux || darwin || windows)

package opencl

import "errors"

// Load reports that this build cannot load a driver.
func Load() ([]*Table, error) {
	return nil, errors.New("this program was built without OpenCL (the tag noopencl, or an unsupported system)")
}

// FlushOutput has nothing to flush.
func FlushOutput() {}
