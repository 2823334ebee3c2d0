//go:build !noopencl && (amd64 || arm64)

package driver

import "golang.org/x/sys/windows"

var loaderNames = []string{"OpenCL.dll"}

// openFile takes an absolute path, or a bare name in the system's folder. The program's
// own folder is left out, as it is so often the working directory.
func openFile(name string) (uintptr, error) {
	flags := uintptr(windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if !isBare(name) {
		flags |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	library, err := windows.LoadLibraryEx(name, 0, flags)
	return uintptr(library), err
}

func inWorkingDirectory(string) bool { return false }

// fileOf returns the path of the library that a function lies in.
func fileOf(function uintptr) string {
	const flags = windows.GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | windows.GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT
	var library windows.Handle
	if windows.GetModuleHandleEx(flags, (*uint16)(Pointer(function)), &library) != nil {
		return ""
	}
	var path [windows.MAX_PATH]uint16
	n, _ := windows.GetModuleFileName(library, &path[0], uint32(len(path)))
	return windows.UTF16ToString(path[:n])
}

// findSymbol returns zero for a symbol that the library lacks.
func findSymbol(library uintptr, name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(library), name)
	return address
}

// FlushOutput does nothing: each Windows driver has a C library of its own.
func FlushOutput() {}
