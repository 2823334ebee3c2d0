//go:build !noopencl && (amd64 || arm64)

package driver

import (
	"sync"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"
)

const (
	firstRealTime = lastSignal + 1 // there are none
	lastSignal    = 31
	onStack       = 0x1
)

type sigaction struct {
	handler uintptr
	mask    uint32
	flags   int32
}

var libcSigaction = sync.OnceValue(func() uintptr { return findSymbol(purego.RTLD_DEFAULT, "sigaction") })

// swapAction is sigaction(2). It fails only for signals that cannot be handled.
func swapAction(sig syscall.Signal, set, old *sigaction) {
	purego.SyscallN(libcSigaction(), uintptr(sig), uintptr(unsafe.Pointer(set)), uintptr(unsafe.Pointer(old)))
}
