// Package cltest gives tests the OpenCL device of their environment.
//
// CLOVE_DEVICE chooses the device, and OCL_ICD_VENDORS the drivers that there
// are. With no driver a test is skipped, or fails under
// CLOVE_TEST_REQUIRE_DRIVER=1. Long tests run under CLOVE_TEST_FULL=1.
package cltest

import (
	"errors"
	"io"
	"os"
	"sync"
	"testing"

	"github.com/clove/clove/cl"
)

// Full skips the test unless CLOVE_TEST_FULL=1.
func Full(t testing.TB) {
	t.Helper()
	if os.Getenv("CLOVE_TEST_FULL") != "1" {
		t.Skip("long or large: runs under CLOVE_TEST_FULL=1")
	}
}

// DeviceOnce is [Device] for a test that does not depend on the tier of Clove's own kernels. It
// skips the pass that repeats a real driver under CLOVE_TUNING.
func DeviceOnce(t testing.TB) *cl.Device {
	t.Helper()
	d := Device(t)
	if os.Getenv("CLOVE_TUNING") != "" && !d.Traits().Simulator {
		t.Skip("runs in the pass that forces no tier")
	}
	return d
}

// QuickDevice is [DeviceOnce] for a test that is alike on any driver, and whose time goes in
// building. On PoCL, which builds slowly, it runs only under CLOVE_TEST_FULL=1.
func QuickDevice(t testing.TB) *cl.Device {
	t.Helper()
	d := DeviceOnce(t)
	if d.Traits().Family == cl.PoCL {
		Full(t)
	}
	return d
}

// Devices returns every device of every driver.
func Devices(t testing.TB) []*cl.Device {
	t.Helper()
	devices, err := cl.Devices()
	if errors.Is(err, cl.ErrNoDriver) && os.Getenv("CLOVE_TEST_REQUIRE_DRIVER") != "1" {
		t.Skipf("needs an OpenCL driver: %v", err)
	}
	if err != nil {
		t.Fatal(err)
	}
	return devices
}

// Device returns the device that CLOVE_DEVICE selects, or else the strongest,
// which is a simulator only if there is nothing else.
func Device(t testing.TB) *cl.Device {
	t.Helper()
	if os.Getenv("CLOVE_DEVICE") == "host" {
		t.Skip("needs an OpenCL driver: CLOVE_DEVICE is host")
	}
	devices := Devices(t)
	d, err := cl.DefaultDevice()
	if errors.Is(err, cl.ErrNoDriver) {
		return devices[0]
	}
	if err != nil {
		t.Fatal(err)
	}
	return d
}

// Context returns a new context on [Device] that is closed when the test ends.
func Context(t testing.TB) *cl.Context {
	t.Helper()
	return Keep(cl.NewContext(Device(t)))(t)
}

// Making a context on a GPU can take seconds.
var shared struct {
	sync.Mutex
	contexts map[*cl.Device]*cl.Context
}

func sharedContext(t testing.TB) *cl.Context {
	t.Helper()
	d := Device(t)
	shared.Lock()
	defer shared.Unlock()
	if shared.contexts == nil {
		shared.contexts = map[*cl.Device]*cl.Context{}
	}
	if shared.contexts[d] == nil {
		c, err := cl.NewContext(d)
		if err != nil {
			t.Fatal(err)
		}
		shared.contexts[d] = c
	}
	return shared.contexts[d]
}

// Queue returns a new queue, which is finished and closed when the test ends.
// All such queues share one context, which tests must leave open.
func Queue(t testing.TB, flags ...cl.QueueFlags) *cl.Queue {
	t.Helper()
	q := Keep(sharedContext(t).NewQueue(nil, flags...))(t)
	t.Cleanup(func() {
		if err := q.Finish(); err != nil && !errors.Is(err, cl.ErrClosed) {
			t.Error(err)
		}
	})
	return q
}

// Keep fails the test if a constructor did, and otherwise closes its result when
// the test ends:
//
//	b := cltest.Keep(cl.NewBuffer[float32](c, n))(t)
func Keep[T io.Closer](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			if err := value.Close(); err != nil {
				t.Error(err)
			}
		})
		return value
	}
}
