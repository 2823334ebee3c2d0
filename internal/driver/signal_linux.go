//go:build !noopencl && (amd64 || arm64)

package driver

import (
	"syscall"
	"unsafe"
)

const (
	firstRealTime = 32
	lastSignal    = 64
	onStack       = 0x08000000
)

// sigaction is the kernel's structure, which differs from the C library's.
type sigaction struct {
	handler  uintptr
	flags    uint64
	restorer uintptr
	mask     uint64
}

// swapAction is sigaction(2). It fails only for signals that cannot be handled.
func swapAction(sig syscall.Signal, set, old *sigaction) {
	_, _, _ = syscall.RawSyscall6(syscall.SYS_RT_SIGACTION, uintptr(sig),
		uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)), unsafe.Sizeof(sigaction{}.mask), 0, 0)
}
