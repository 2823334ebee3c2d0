//go:build !noopencl && (amd64 || arm64) && (linux || darwin)

package driver

import (
	"fmt"
	"io/fs"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// openFile takes an absolute path or a bare name.
func openFile(name string) (library uintptr, err error) {
	paths := []string{name}
	if isBare(name) {
		paths = places(name)
	}
	// The reason for a failure is kept by thread, and fetched by a second call.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err = fmt.Errorf("%s: %w", name, fs.ErrNotExist)
	for _, path := range paths {
		if library, err = purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_LOCAL); err == nil {
			break
		}
	}
	return library, err
}

// fileOf returns the path of the library that a function lies in.
func fileOf(function uintptr) string {
	var info struct { // Dl_info
		library *byte
		_       [3]uintptr
	}
	if dladdr := findSymbol(purego.RTLD_DEFAULT, "dladdr"); dladdr != 0 {
		purego.SyscallN(dladdr, function, uintptr(unsafe.Pointer(&info)))
	}
	return unix.BytePtrToString(info.library)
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
