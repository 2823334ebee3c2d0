//go:build !noopencl && (amd64 || arm64)

package driver

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// forbidReconnecting denies PoCL's remote driver any further socket. It is for when the driver has
// connected to its servers.
//
// PoCL 7.1 tries to reach a lost server again without a pause, and leaks a socket each time, so that
// the process has no descriptor left within seconds. It has no setting for this, and its sockets
// cannot be told from the program's. So the entry for socket in that one library's table of imports
// is pointed at a function that pauses and fails. If there is no such entry, nothing changes.
var forbidReconnecting = sync.OnceFunc(func() {
	socket, err := purego.Dlsym(purego.RTLD_DEFAULT, "socket")
	if err != nil {
		return
	}
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return
	}
	refuse := purego.NewCallback(func() int {
		time.Sleep(reconnectPause)
		return -1
	})
	for line := range strings.Lines(string(maps)) {
		if !strings.Contains(line, "/libpocl-devices-remote.so") {
			continue
		}
		var start, end uintptr
		var access string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &access); err == nil && (access == "r--p" || access == "rw-p") {
			replaceWords(unsafe.Slice((*byte)(Pointer(start)), end-start), access == "rw-p", socket, refuse)
		}
	}
})

// reconnectPause is short because PoCL holds a lock meanwhile, and ends the commands in flight only
// after several attempts.
const reconnectPause = 10 * time.Millisecond

// replaceWords changes each pointer to one function, in whole pages, into a pointer to another.
func replaceWords(pages []byte, writable bool, from, to uintptr) {
	words := unsafe.Slice((*uintptr)(unsafe.Pointer(&pages[0])), len(pages)/int(unsafe.Sizeof(from)))
	for i := range words {
		if words[i] != from || !writable && unix.Mprotect(pages, unix.PROT_READ|unix.PROT_WRITE) != nil {
			continue
		}
		atomic.StoreUintptr(&words[i], to)
		if !writable {
			_ = unix.Mprotect(pages, unix.PROT_READ) // it works either way
		}
	}
}
