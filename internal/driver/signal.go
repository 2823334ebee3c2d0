//go:build !noopencl && (amd64 || arm64) && (linux || darwin)

package driver

import (
	"strings"
	"sync"
	"syscall"
)

// sigIgnore is SIG_IGN. SIG_DFL is zero, and anything greater is a function.
const sigIgnore = 1

var guard struct {
	sync.Mutex
	active    int // guarded calls under way
	saved     [lastSignal + 1]sigaction
	goHandler uintptr
}

// guardSignals notes the process's signal handlers and returns a function that
// puts back those that a driver replaced meanwhile. Under a driver's handlers
// a nil dereference kills the process and signal.Notify goes deaf.
func guardSignals() (restore func()) {
	guard.Lock()
	defer guard.Unlock()
	// While another guarded call runs, the handlers may be a driver's.
	if guard.active == 0 {
		for sig := syscall.Signal(1); sig <= lastSignal; sig++ {
			swapAction(sig, nil, &guard.saved[sig])
		}
		guard.goHandler = guard.saved[syscall.SIGSEGV].handler
	}
	guard.active++
	return restoreSignals
}

func restoreSignals() {
	guard.Lock()
	defer guard.Unlock()
	guard.active--
	var now sigaction
	for sig := syscall.Signal(1); sig <= lastSignal; sig++ {
		saved := &guard.saved[sig]
		now = *saved
		swapAction(sig, nil, &now)
		switch {
		case now.handler == saved.handler:
		case now.handler <= sigIgnore || now.handler == guard.goHandler:
			// Package signal did this.
			*saved = now
		case sig == syscall.SIGFPE && !fromPoCL(saved.handler) || saved.handler == 0 && sig >= firstRealTime:
			// PoCL needs SIGFPE to survive x/0 in a kernel, and must not lose it to
			// the crash reporter of Intel's compiler. Go tests its divisors itself.
			// The C library keeps real-time signals for its threads.
			// Go requires that every handler run on the signal stack.
			now.flags |= onStack
			swapAction(sig, &now, nil)
			*saved = now
		default:
			swapAction(sig, saved, nil)
		}
	}
}

// fromPoCL reports whether a function lies in PoCL's library.
func fromPoCL(function uintptr) bool { return strings.Contains(fileOf(function), "libpocl") }
