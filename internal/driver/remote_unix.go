//go:build linux || darwin

package driver

import (
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// Before main, nothing can be reading standard input yet. Connect reports a failure.
func init() {
	if len(RemoteDevices()) > 0 {
		_ = spareStdin()
	}
}

// keptFiles keeps the collector from closing descriptor 0, and the one that replaces it.
var keptFiles []*os.File

// spareStdin moves [os.Stdin] to another descriptor, and leaves at 0 a socket that is
// never ready.
//
// The client of PoCL-Remote 7.1 takes descriptor 0 for a pipe of its own. As soon as that
// is readable, as a file or /dev/null always is, it eats the input, drops its connections
// and hangs.
var spareStdin = sync.OnceValue(func() error {
	idle, err := unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
	if err != nil || idle == 0 {
		return err
	}
	defer unix.Close(idle)
	moved, err := unix.FcntlInt(0, unix.F_DUPFD_CLOEXEC, 3)
	if err != nil {
		return err
	}
	// A read from the socket is then an error, and not a wait without end.
	if err := errors.Join(unix.SetNonblock(idle, true), unix.Dup2(idle, 0)); err != nil {
		return err
	}
	if os.Stdin == nil || os.Stdin.Name() != "/dev/stdin" {
		return nil // the program has put a file of its own there
	}
	// Readers that hold the pointer follow the move too.
	former, next := *os.Stdin, os.NewFile(uintptr(moved), "/dev/stdin")
	keptFiles = append(keptFiles, &former, next)
	*os.Stdin = *next
	return nil
})
