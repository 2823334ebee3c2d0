// Package ndtest gives tests the device of the current environment, and short ways
// to move data that fail the test on an error.
//
// The suite runs once for each engine: CLOVE_DEVICE, CLOVE_TUNING and OCL_ICD_VENDORS
// choose it, as they do for any program.
package ndtest

import (
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/clove/clove/nd"
)

var shared = sync.OnceValues(func() (*nd.Device, error) { return nd.Open("") })

// Device returns the device that all tests share, and with it the programs that it has
// built. A test must not close it.
func Device(t testing.TB) *nd.Device {
	t.Helper()
	dev, err := shared()
	return checked(t, dev, err)
}

// Open returns a device of the test's own, for a test that counts or closes.
func Open(t testing.TB, options ...nd.OpenOption) *nd.Device {
	t.Helper()
	dev, err := nd.Open("", options...)
	t.Cleanup(func() {
		if err := dev.Close(); err != nil {
			t.Error(err)
		}
	})
	return checked(t, dev, err)
}

func checked(t testing.TB, dev *nd.Device, err error) *nd.Device {
	t.Helper()
	Check(t, err)
	if IsHost(dev) && os.Getenv("CLOVE_TEST_REQUIRE_DRIVER") != "" && os.Getenv("CLOVE_DEVICE") != "host" {
		t.Fatalf("CLOVE_TEST_REQUIRE_DRIVER is set, but the device is %s", dev)
	}
	return dev
}

// IsHost reports whether a device is the host engine.
func IsHost(dev *nd.Device) bool { return strings.HasPrefix(dev.String(), "host") }

// IsSimulator reports whether a device is Oclgrind, which runs a few million
// instructions a second.
func IsSimulator(dev *nd.Device) bool {
	q, err := dev.Queue()
	return err == nil && q.Device().Traits().Simulator
}

// Driver is [Device] for a test of what only an OpenCL driver does. It skips the test on
// the host engine.
func Driver(t testing.TB) *nd.Device {
	t.Helper()
	dev := Device(t)
	if IsHost(dev) {
		t.Skipf("needs an OpenCL driver, and the device is %s", dev)
	}
	return dev
}

// IsFull reports whether CLOVE_TEST_FULL asks for the tests that are long or large.
func IsFull() bool { return os.Getenv("CLOVE_TEST_FULL") != "" }

// Full skips a test unless [IsFull].
func Full(t testing.TB) {
	t.Helper()
	if !IsFull() {
		t.Skip("long or large: runs with CLOVE_TEST_FULL=1")
	}
}

// Check ends a test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantError fails a test unless there is an error whose text has each of the parts.
func WantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("got no error, want one with %q", parts)
		return
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

// From is [nd.From] for an array that ends with the test.
func From[T any](t testing.TB, dev *nd.Device, data []T, shape ...int) *nd.Array {
	t.Helper()
	a, err := nd.From(dev, data, shape...)
	return kept(t, a, err)
}

// Eval is [nd.Eval] for an array that ends with the test.
func Eval(t testing.TB, dev *nd.Device, v nd.Value) *nd.Array {
	t.Helper()
	a, err := nd.Eval(t.Context(), dev, v)
	return kept(t, a, err)
}

func kept(t testing.TB, a *nd.Array, err error) *nd.Array {
	t.Helper()
	Check(t, err)
	t.Cleanup(func() { _ = a.Close() })
	return a
}

// Get is [nd.Get].
func Get[T any](t testing.TB, dev *nd.Device, v nd.Value) []T {
	t.Helper()
	data, err := nd.Get[T](t.Context(), dev, v)
	Check(t, err)
	return data
}

// Scalar is [nd.Scalar].
func Scalar[T any](t testing.TB, dev *nd.Device, v nd.Value) T {
	t.Helper()
	x, err := nd.Scalar[T](t.Context(), dev, v)
	Check(t, err)
	return x
}
