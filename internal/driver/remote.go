package driver

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

// RemoteDevices returns the address of each device that the environment asks of
// PoCL-Remote, as "host:port/index".
func RemoteDevices() (addresses []string) {
	for driver := range strings.FieldsSeq(os.Getenv("POCL_DEVICES")) {
		if driver != "remote" {
			continue
		}
		name := fmt.Sprintf("POCL_REMOTE%d_PARAMETERS", len(addresses))
		address := os.Getenv(name)
		if address == "" {
			address = "(" + name + " is not set)"
		}
		addresses = append(addresses, address)
	}
	return addresses
}

// RemoteTimeout is how long a server may stay silent before it counts as lost.
func RemoteTimeout() (time.Duration, error) {
	text := strings.TrimSpace(os.Getenv("CLOVE_REMOTE_TIMEOUT"))
	if text == "" {
		return 30 * time.Second, nil
	}
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 {
		return 0, fmt.Errorf("CLOVE_REMOTE_TIMEOUT is %q; it must be a positive duration, such as 45s", text)
	}
	return timeout, nil
}

// remote is set once the process has asked for PoCL-Remote.
var remote atomic.Bool

// mayAskServer is false for the frequent calls that PoCL-Remote answers by itself.
func (f Func) mayAskServer(args []uintptr) bool {
	switch f {
	case GetDeviceInfo:
		// It has the core properties at hand, and passes an extension's on to the server.
		const firstExtension = 0x2000
		return args[1] >= firstExtension
	case SetKernelArg, GetEventInfo, Flush, WaitForEvents, Finish:
		return false
	}
	return true
}

// Connect runs discover, which makes the process's first calls to the drivers. In those
// PoCL connects to its servers, and waits for hours for one that does not answer. After
// an error, discover may still be running.
func Connect[T any](discover func() T) (found T, err error) {
	addresses := RemoteDevices()
	if len(addresses) == 0 {
		return discover(), nil
	}
	timeout, err := RemoteTimeout()
	if err != nil {
		return found, err
	}
	if err := spareStdin(); err != nil {
		return found, fmt.Errorf("keeping standard input from PoCL-Remote: %w", err)
	}
	remote.Store(true)
	// A call that never returns does not put the handlers back itself.
	defer guardSignals()()
	done := make(chan T, 1)
	go func() {
		found := discover()
		forbidReconnecting()
		done <- found
	}()
	select {
	case found = <-done:
		return found, nil
	case <-time.After(timeout):
	}
	if len(addresses) == 1 {
		return found, fmt.Errorf("the server of %s has not answered for %v", addresses[0], timeout)
	}
	return found, fmt.Errorf("a server of %s has not answered for %v, or one cannot reach another's third port",
		strings.Join(addresses, ", "), timeout)
}
