//go:build !noopencl && (amd64 || arm64)

package opencl

import "golang.org/x/sys/windows"

var loaderNames = []string{"OpenCL.dll"}

// vendorLibraries is empty: every Windows driver installs the loader.
func vendorLibraries(bool) []string { return nil }

// openLibrary searches the program's folder and the system's, but not the
// working directory, where anybody could have left a library.
func openLibrary(name string) (uintptr, error) {
	library, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	return uintptr(library), err
}

// findSymbol returns zero for a symbol that the library lacks.
func findSymbol(library uintptr, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(library), name)
	return address
}

// FlushOutput does nothing: each Windows driver has a C library of its own.
func FlushOutput() {}
