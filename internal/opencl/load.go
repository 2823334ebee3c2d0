//go:build !noopencl && (amd64 || arm64) && (linux || darwin || windows)

package opencl

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// native is a driver written in C: the address of each entry point, or zero.
type native [len(funcNames)]uintptr

func (n *native) Has(f Func) bool { return n[f] != 0 }

func (n *native) Call(f Func, args []uintptr) uintptr {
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

var loadOnce = sync.OnceValues(func() ([]*Table, error) {
	defer guardSignals()()
	tables, err := throughLoader(loaderNames)
	for _, library := range vendorLibraries(errors.Is(err, errNoLoader)) {
		// A vendor library that is absent or broken is skipped, as loaders skip it.
		direct, _ := throughVendor(library)
		for _, t := range direct {
			if !slices.ContainsFunc(tables, func(u *Table) bool { return u.Platform == t.Platform }) {
				tables = append(tables, t)
			}
		}
	}
	if len(tables) == 0 {
		return nil, err
	}
	return tables, nil
})

var errNoLoader = errors.New("the OpenCL library is not installed")

// throughLoader lists the platforms of the first of the libraries that opens.
func throughLoader(names []string) ([]*Table, error) {
	for _, name := range names {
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
		var tables []*Table
		for _, platform := range listPlatforms(driver[GetPlatformIDs]) {
			tables = append(tables, NewTable(driver, platform))
		}
		if len(tables) == 0 {
			return nil, fmt.Errorf("%s lists no platform", name)
		}
		return tables, nil
	}
	return nil, fmt.Errorf("%w (%s)", errNoLoader, names[0])
}

// throughVendor does a loader's work for one vendor's library.
func throughVendor(name string) ([]*Table, error) {
	library, err := openLibrary(name)
	if err != nil {
		return nil, err
	}
	lookup := findSymbol(library, "clGetExtensionFunctionAddress")
	if lookup == 0 {
		return nil, fmt.Errorf("%s is not an OpenCL driver", name)
	}
	symbol := []byte("clIcdGetPlatformIDsKHR\x00")
	list, _, _ := purego.SyscallN(lookup, uintptr(unsafe.Pointer(&symbol[0])))

	var tables []*Table
	for _, platform := range listPlatforms(list) {
		// Every object starts with the address of its dispatch table. An older
		// driver's table is shorter, so its version says how much can be read.
		dispatch := *(*unsafe.Pointer)(Pointer(platform))
		slot := func(f Func) uintptr { return *(*uintptr)(unsafe.Add(dispatch, uintptr(f)*unsafe.Sizeof(list))) }
		driver := &native{GetPlatformInfo: slot(GetPlatformInfo)}
		t := NewTable(driver, platform)
		// Slot 0 is a tag on PoCL 7, not a function.
		for f := GetDeviceIDs; int(f) < len(driver) && f.since() <= t.version; f++ {
			driver[f] = slot(f)
		}
		tables = append(tables, t)
	}
	return tables, nil
}

// listPlatforms calls a function with the signature of clGetPlatformIDs.
func listPlatforms(list uintptr) []uintptr {
	if list == 0 {
		return nil
	}
	var n uint32
	if status, _, _ := purego.SyscallN(list, 0, 0, uintptr(unsafe.Pointer(&n))); int32(status) != 0 || n == 0 {
		return nil
	}
	platforms := make([]uintptr, n)
	if status, _, _ := purego.SyscallN(list, uintptr(n), uintptr(unsafe.Pointer(&platforms[0])), 0); int32(status) != 0 {
		return nil
	}
	return platforms
}
