//go:build !noopencl && (amd64 || arm64)

package opencl

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"unsafe"
)

func TestVendorLibrariesWorkWithoutALoader(t *testing.T) {
	loaded, err := Load()
	if err != nil && os.Getenv("CLOVE_TEST_REQUIRE_DRIVER") != "1" {
		t.Skipf("needs an OpenCL driver: %v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
	opened := 0
	for _, library := range vendorLibraries(true) {
		tables, _ := throughVendor(library)
		for _, table := range tables {
			opened++
			if !slices.ContainsFunc(loaded, func(u *Table) bool { return u.Platform == table.Platform && u.name() == table.name() }) {
				t.Errorf("%s gives the platform %q, which Load does not", library, table.name())
			}
			const allTypes = 0xFFFFFFFF
			var device uintptr
			var status int32
			table.Call(GetDeviceIDs, table.Platform, allTypes, 1, uintptr(unsafe.Pointer(&device)), 0)
			if device == 0 {
				continue
			}
			context := table.Call(CreateContext, 0, 1, uintptr(unsafe.Pointer(&device)), 0, 0, uintptr(unsafe.Pointer(&status)))
			if status != 0 || !table.Has(EnqueueFillBuffer) || int32(table.Call(ReleaseContext, context)) != 0 {
				t.Errorf("%s cannot make and release a context: status %d", library, status)
			}
		}
	}
	if opened == 0 {
		t.Errorf("none of %q opened", vendorLibraries(true))
	}
}

func TestMissingLibrariesAreErrors(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing.so")
	if _, err := throughLoader([]string{missing}); !errors.Is(err, errNoLoader) {
		t.Errorf("loader: got %v", err)
	}
	for _, library := range []string{missing, "libc.so.6"} {
		if _, err := throughVendor(library); err == nil {
			t.Errorf("%s passed for a driver", library)
		}
	}
}
