//go:build !noopencl

package driver

import (
	"runtime"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
)

func TestStaggeredCallPassesEveryArgument(t *testing.T) {
	var got [14]uintptr
	function := purego.NewCallback(func(a, b, c, d, e, f, g, h, i, j, k, l, m, n uintptr) uintptr {
		got = [...]uintptr{a, b, c, d, e, f, g, h, i, j, k, l, m, n}
		return 1 << 40
	})
	want := [...]uintptr{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 1 << 63}
	if result := callStaggered(function, want[:]...); got != want || result != 1<<40 {
		t.Errorf("got the arguments %v and the result %d", got, result)
	}
}

func TestStaggeredCallsStartAtDifferentDepths(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	getcontext, err := purego.Dlsym(purego.RTLD_DEFAULT, "getcontext")
	if err != nil {
		t.Fatal(err)
	}
	const stackPointer = 20 // the word of ucontext_t that has rsp
	context := new([512]uintptr)
	purego.SyscallN(getcontext, uintptr(unsafe.Pointer(context)))
	plain, seen := context[stackPointer], map[uintptr]bool{}
	for range depths {
		callStaggered(getcontext, uintptr(unsafe.Pointer(context)))
		sp := context[stackPointer]
		if plain-sp < firstDepth || seen[sp] || sp%16 != 0 {
			t.Fatalf("a call has the stack pointer %#x, and a plain one %#x", sp, plain)
		}
		seen[sp] = true
	}
}
