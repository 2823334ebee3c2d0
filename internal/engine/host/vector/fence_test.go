//go:build unix

package vector_test

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/clove/clove/internal/engine/host/vector"
)

// fenced is memory between two pages that may not be touched.
type fenced []byte

func fence(t *testing.T, bytes int) fenced {
	page := os.Getpagesize()
	bytes = (bytes + page - 1) / page * page
	all, err := unix.Mmap(-1, 0, bytes+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err == nil {
		t.Cleanup(func() { _ = unix.Munmap(all) })
		err = unix.Mprotect(all[page:][:bytes], unix.PROT_READ|unix.PROT_WRITE)
	}
	if err != nil {
		t.Fatal(err)
	}
	return all[page:][:bytes:bytes]
}

// hold copies data to the start of the memory, or else to its end.
func (f fenced) hold(data []byte, atStart bool) []byte {
	place := f[len(f)-len(data):]
	if atStart {
		place = f[:len(data)]
	}
	copy(place, data)
	return place
}

func start[T any](s []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(s)) }

func view[T, U any](s []U) []T {
	var t T
	var u U
	return unsafe.Slice((*T)(start(s)), uintptr(len(s))*unsafe.Sizeof(u)/unsafe.Sizeof(t))
}

func eachSet(t *testing.T, test func(t *testing.T, set *vector.Set)) {
	if len(vector.Sets) == 0 {
		t.Skip("no vector instructions")
	}
	for _, set := range vector.Sets {
		t.Run(set.Name, func(t *testing.T) { test(t, set) })
	}
}
