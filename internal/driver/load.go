//go:build !noopencl && (amd64 || arm64) && (linux || darwin || windows)

package driver

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Built reports whether this program can load a driver.
const Built = true

// native is a driver written in C: the address of each entry point, or zero.
type native [len(funcNames)]uintptr

func (n *native) Has(f Func) bool { return n[f] != 0 }

func (n *native) Call(f Func, args []uintptr) uintptr {
	if remote.Load() && f.mayAskServer(args) {
		return callStaggered(n[f], args...)
	}
	result, _, _ := purego.SyscallN(n[f], args...)
	return result
}

func (n *native) Callback() uintptr { return destructorCallback() }

var destructorCallback = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(_, id uintptr) uintptr {
		Destroyed(id)
		return 0
	})
})

// Load returns the platforms of this machine, or the reason why there are none.
// It looks only once.
func Load() ([]*Table, error) { return loadOnce() }

var loadOnce = sync.OnceValues(load)

// A driver that is absent or broken is skipped, as loaders skip it.
func load() ([]*Table, error) {
	defer guardSignals()()
	var tables []*Table
	add := func(library string) (found bool) {
		_, direct, _ := OpenDriver(library)
		for _, t := range direct {
			if !slices.ContainsFunc(tables, func(u *Table) bool { return u.Platform == t.Platform }) {
				tables = append(tables, t)
			}
		}
		return len(direct) > 0
	}

	registrations := slices.DeleteFunc(Registered(), func(r Registration) bool { return r.Err != nil })
	err := errors.New("the registered drivers are in the working directory")
	if !slices.ContainsFunc(registrations, func(r Registration) bool { return inWorkingDirectory(r.Library) }) {
		tables, err = throughLoader()
	}
	// Loaders pass over untidy files, and not all of them read OCL_ICD_FILENAMES.
	all, extra := len(tables) == 0, listed()
	for _, r := range registrations {
		if all || r.Untidy || slices.Contains(extra, r) {
			add(r.Library)
		}
	}
	if len(Overrides()) == 0 {
		for _, k := range KnownDrivers {
			if len(tables) == 0 || k.Vendor != 0 && !k.among(tables) {
				_ = slices.ContainsFunc(k.Libraries, add)
			}
		}
	}
	if len(tables) == 0 {
		return nil, err
	}
	return tables, nil
}

// openLibrary never takes a library from the working directory, where anybody could have
// left one.
func openLibrary(name string) (uintptr, error) {
	if !isBare(name) && !filepath.IsAbs(name) {
		return 0, ErrRelative
	}
	return openFile(name)
}

var errNoLoader = errors.New("the OpenCL library is not installed")

func openLoader() (*native, error) {
	for _, name := range loaderNames {
		library, err := openLibrary(name)
		if err != nil {
			continue
		}
		driver := new(native)
		for f, symbol := range funcNames {
			if symbol != "" {
				driver[f] = findSymbol(library, symbol)
			}
		}
		return driver, nil
	}
	return nil, fmt.Errorf("%w (%s)", errNoLoader, loaderNames[0])
}

// Loader returns the path of the system's loader, without asking it for drivers.
func Loader() (string, error) {
	driver, err := openLoader()
	if err != nil {
		return "", err
	}
	return fileOf(driver[GetPlatformIDs]), nil
}

func throughLoader() ([]*Table, error) {
	driver, err := openLoader()
	if err != nil {
		return nil, err
	}
	var tables []*Table
	for _, platform := range listPlatforms(driver[GetPlatformIDs]) {
		tables = append(tables, NewTable(driver, platform))
	}
	if len(tables) == 0 {
		return nil, fmt.Errorf("%s lists no platform", loaderNames[0])
	}
	return tables, nil
}

// OpenDriver does a loader's work for one vendor's library, and says which file that was.
// A driver that finds no hardware may have no platform.
func OpenDriver(name string) (path string, tables []*Table, err error) {
	defer guardSignals()()
	library, err := openLibrary(name)
	if err != nil {
		return "", nil, err
	}
	lookup := findSymbol(library, "clGetExtensionFunctionAddress")
	if lookup == 0 {
		return "", nil, ErrNotDriver
	}
	symbol := []byte("clIcdGetPlatformIDsKHR\x00")
	list, _, _ := purego.SyscallN(lookup, uintptr(unsafe.Pointer(&symbol[0])))
	if list == 0 {
		return "", nil, ErrNotDriver
	}
	for _, platform := range listPlatforms(list) {
		// Every object starts with the address of its dispatch table. An older
		// driver's table is shorter, so its version says how much can be read.
		dispatch := *(*unsafe.Pointer)(Pointer(platform))
		slot := func(f Func) uintptr { return *(*uintptr)(unsafe.Add(dispatch, uintptr(f)*unsafe.Sizeof(list))) }
		driver := &native{GetPlatformInfo: slot(GetPlatformInfo)}
		t := NewTable(driver, platform)
		t.Library = name
		// Slot 0 is a tag on PoCL 7, not a function.
		for f := GetDeviceIDs; int(f) < len(driver) && f.since() <= t.version; f++ {
			driver[f] = slot(f)
		}
		tables = append(tables, t)
	}
	return fileOf(lookup), tables, nil
}

// listPlatforms calls a function with the signature of clGetPlatformIDs.
func listPlatforms(list uintptr) []uintptr {
	if list == 0 {
		return nil
	}
	var n uint32
	// A loader's first call starts the drivers.
	if status := callFirst(list, 0, 0, uintptr(unsafe.Pointer(&n))); int32(status) != 0 || n == 0 {
		return nil
	}
	platforms := make([]uintptr, n)
	if status, _, _ := purego.SyscallN(list, uintptr(n), uintptr(unsafe.Pointer(&platforms[0])), 0); int32(status) != 0 {
		return nil
	}
	return platforms
}

//go:uintptrescapes
func callFirst(function uintptr, args ...uintptr) uintptr {
	if remote.Load() {
		return callStaggered(function, args...)
	}
	result, _, _ := purego.SyscallN(function, args...)
	return result
}
