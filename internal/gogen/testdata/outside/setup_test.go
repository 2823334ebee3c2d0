package outside

import (
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/nd"
)

// onEngines runs a test on the host engine, and on the driver if there is one.
func onEngines(t *testing.T, test func(*testing.T, *nd.Device)) {
	t.Run("host", func(t *testing.T) { test(t, open(t, "host")) })
	t.Run("driver", func(t *testing.T) { test(t, open(t, driver(t))) })
}

// onQuickEngines is onEngines with [quickDriver].
func onQuickEngines(t *testing.T, test func(*testing.T, *nd.Device)) {
	t.Run("host", func(t *testing.T) { test(t, open(t, "host")) })
	t.Run("driver", func(t *testing.T) { test(t, quickDriver(t)) })
}

// quickDriver skips the test on the drivers that take long to build kernels.
func quickDriver(t *testing.T) *nd.Device {
	dev := open(t, driver(t))
	if !strings.Contains(dev.String(), "Oclgrind") && os.Getenv("CLOVE_TEST_FULL") != "1" {
		t.Skip("slow to build: runs on Oclgrind, or under CLOVE_TEST_FULL=1")
	}
	return dev
}

// driver returns the selector of the OpenCL device, which may be a simulator.
func driver(t testing.TB) string {
	selector := os.Getenv("CLOVE_DEVICE")
	if selector == "host" {
		t.Skip("CLOVE_DEVICE is host")
	}
	if _, err := cl.DefaultDevice(); selector != "" || err == nil {
		return selector
	}
	if _, err := cl.Devices(); err != nil && os.Getenv("CLOVE_TEST_REQUIRE_DRIVER") != "1" {
		t.Skipf("needs an OpenCL driver: %v", err)
	}
	return "0:0"
}

// devices are shared by the tests, because PoCL takes a second over the first build in a context.
var devices = map[string]*nd.Device{}

func open(t testing.TB, selector string) *nd.Device {
	if devices[selector] == nil {
		dev, err := nd.Open(selector)
		check(t, err)
		devices[selector] = dev
	}
	return devices[selector]
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func from[T any](t testing.TB, dev *nd.Device, data []T, shape ...int) *nd.Array {
	t.Helper()
	a, err := nd.From(dev, data, shape...)
	check(t, err)
	return a
}

func get[T any](t testing.TB, dev *nd.Device, v nd.Value) []T {
	t.Helper()
	values, err := nd.Get[T](t.Context(), dev, v)
	check(t, err)
	return values
}

func random[T any](n int, seed uint64, draw func(*rand.Rand) T) []T {
	r := rand.New(rand.NewPCG(seed, 0))
	values := make([]T, n)
	for i := range values {
		values[i] = draw(r)
	}
	return values
}

func same[T comparable](t testing.TB, got, want []T) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d elements, want %d", len(got), len(want))
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("element %d is %v, want %v", i, got[i], want[i])
		}
	}
}

// near allows a relative error. Infinities, NaNs and the sign of a zero must match.
func near(got, want, tolerance float64) bool {
	if want == 0 || math.IsInf(want, 0) {
		return math.Float64bits(got) == math.Float64bits(want)
	}
	return math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want) <= tolerance*math.Abs(want)
}

// pairs returns every pair of the values.
func pairs[T any](values ...T) (first, second []T) {
	for _, a := range values {
		for _, b := range values {
			first, second = append(first, a), append(second, b)
		}
	}
	return first, second
}
