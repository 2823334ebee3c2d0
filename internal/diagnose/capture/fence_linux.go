//go:build amd64 || arm64

package capture

import (
	"runtime"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// fenceBytes is more than any 32-bit index reaches in elements of up to 32 bytes.
const fenceBytes = 1 << 37

// fenced returns n bytes of memory, with reach bytes on either side that cannot be touched.
// The memory is nil if there is no room.
func fenced(n int) (memory []byte, reach int) {
	for reach = fenceBytes; reach >= 1<<25; reach >>= 6 {
		all, err := unix.Mmap(-1, 0, n+2*reach, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
		if err != nil {
			continue
		}
		if memory = all[reach:][:n:n]; unix.Mprotect(memory, unix.PROT_READ|unix.PROT_WRITE) == nil {
			return memory, reach
		}
		_ = unix.Munmap(all) // nothing is lost if it stays
	}
	return nil, 0
}

// faultContext is the ucontext_t of a thread that has faulted, and sleeps for good.
var faultContext atomic.Pointer[[32]uint64]

// faultHandler returns the address of the signal handler that sets faultContext. That is in
// assembly because a signal handler on a driver's thread cannot safely call Go.
func faultHandler() uintptr

// sigaction is the kernel's structure.
type sigaction struct{ handler, flags, restorer, mask uintptr }

func swapAction(set, old *sigaction) {
	// It fails only for signals that cannot be handled.
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGSEGV),
		uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), unsafe.Sizeof(old.mask), 0, 0)
}

// watchFaults takes over SIGSEGV until stop is called, or for good once faulted is not nil.
func watchFaults() (faulted func() *fault, stop func()) {
	var saved sigaction
	swapAction(nil, &saved)
	ours := saved
	ours.handler = faultHandler()
	swapAction(&ours, nil)
	return lastFault, func() {
		if faultContext.Load() == nil {
			swapAction(&saved, nil)
		}
	}
}

func lastFault() *fault {
	words := faultContext.Load()
	if words == nil {
		return nil
	}
	if runtime.GOARCH == "arm64" {
		const faultAddress = 22
		return &fault{verb: "went", address: words[faultAddress]}
	}
	const errorCode, trapNumber, faultAddress, pageFault, writeBit = 24, 25, 27, 14, 2
	switch {
	case words[trapNumber] != pageFault:
		return &fault{verb: "went", lost: true}
	case words[errorCode]&writeBit != 0:
		return &fault{verb: "wrote", address: words[faultAddress]}
	}
	return &fault{verb: "read", address: words[faultAddress]}
}
