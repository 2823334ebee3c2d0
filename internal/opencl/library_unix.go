//go:build !noopencl && (amd64 || arm64) && (linux || darwin)

package opencl

import (
	"sync"

	"github.com/ebitengine/purego"
)

func openLibrary(name string) (uintptr, error) {
	return purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_LOCAL)
}

// findSymbol returns zero for a symbol that the library lacks.
func findSymbol(library uintptr, name string) uintptr {
	address, _ := purego.Dlsym(library, name)
	return address
}

var fflush = sync.OnceValue(func() uintptr { return findSymbol(purego.RTLD_DEFAULT, "fflush") })

// FlushOutput writes out what kernels have printed. Some drivers leave it in
// the C library's buffer, which a Go program's exit does not empty.
func FlushOutput() {
	if f := fflush(); f != 0 {
		purego.SyscallN(f, 0)
	}
}
