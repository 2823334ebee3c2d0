package engine

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var memoryStatus = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")

func bounds(own int64) []bound {
	// MEMORYSTATUSEX
	var status struct {
		length, load  uint32
		totalPhysical uint64
		_             [6]uint64
	}
	status.length = uint32(unsafe.Sizeof(status))
	if ok, _, _ := memoryStatus.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return []bound{{name: "the memory that is assumed", limit: unknownMemory, used: own}}
	}
	return []bound{{name: "the machine's memory", limit: int64(status.totalPhysical), used: own}}
}

// mapPages returns memory from outside any heap. As in a heap, a vector load may run past its end.
func mapPages(bytes int) ([]byte, error) {
	const slack = 256
	address, err := windows.VirtualAlloc(0, uintptr(bytes+slack), windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(*(**byte)(unsafe.Pointer(&address)), bytes), nil
}

func unmapPages(pages []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&pages[0])), 0, windows.MEM_RELEASE)
}
