//go:build !noopencl

package driver

import (
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"
)

// The client of PoCL-Remote 7.1 keeps a request on its caller's stack, and the thread that
// sends it writes the time there afterwards. On a busy machine the answer comes first, and
// the time lands in a later frame, such as one of Go's scheduler. So each call that may
// make a request starts deeper in the stack than Go ever goes, and deeper than the call
// before it.
const (
	firstDepth = 64 << 10
	depthStep  = 8 << 10
	depths     = 64
)

var staggered atomic.Uint32

// deeperAddress is that of the C function
//
//	uintptr_t deeper(uintptr_t (*f)(...), uintptr_t args[14], size_t depth)
//
// which lowers the stack pointer by depth and calls f.
var deeperAddress uintptr

// callStaggered is [purego.SyscallN] for a process that uses PoCL-Remote.
//
//go:uintptrescapes
func callStaggered(function uintptr, args ...uintptr) uintptr {
	var all [14]uintptr
	copy(all[:], args)
	depth := firstDepth + uintptr(staggered.Add(1)%depths)*depthStep
	result, _, _ := purego.SyscallN(deeperAddress, function, uintptr(unsafe.Pointer(&all)), depth)
	return result
}
