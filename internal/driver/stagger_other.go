//go:build !noopencl && ((linux && arm64) || ((darwin || windows) && (amd64 || arm64)))

package driver

import "github.com/ebitengine/purego"

// callStaggered is a plain call here.
//
//go:uintptrescapes
func callStaggered(function uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}
