package nd_test

import (
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/internal/testing/testdriver"
	"github.com/clove/clove/nd"
)

// onProxy reports whether this is the process in which the test runs on a test driver.
func onProxy(t *testing.T, proxy testdriver.Proxy, env ...string) bool {
	t.Helper()
	if os.Getenv("TESTDRIVER_CHILD") == "" && !ndtest.IsHost(ndtest.Device(t)) {
		t.Skip("brings its own driver")
	}
	return proxy.InChild(t, env...)
}

func TestDeviceWithoutFloat64(t *testing.T) {
	if !onProxy(t, testdriver.Proxy{NoFloat64: true}) {
		return
	}
	const n = 1 << 18
	dev := ndtest.Open(t)
	moved := func(work func()) int64 {
		before := dev.Stats()
		work()
		after := dev.Stats()
		return after.Uploaded + after.Downloaded - before.Uploaded - before.Downloaded
	}
	k := ndtest.From(t, dev, []int32{1, 2, 4})
	expect[float32](t, dev, nd.Mul(k.AsType(nd.Float32), 0.5), 0.5, 1, 2)
	if stats := dev.Stats(); stats.Fallbacks != 0 || stats.FallbackReason != "" {
		t.Errorf("float32 fell back: %+v", stats)
	}
	expect(t, dev, nd.Div(k, 3), 1.0/3, 2.0/3, 4.0/3)
	expect(t, dev, nd.Mul(k, 1i), 1i, 2i, 4i)
	if stats := dev.Stats(); stats.Fallbacks != 2 || !strings.Contains(stats.FallbackReason, "no float64") {
		t.Errorf("two steps have fallen back, but the counts are %+v", stats)
	}
	if text := must(nd.Explain(dev, nd.Div(k, 3))); !strings.Contains(text, "on the host, since the device has no float64") {
		t.Errorf("the explanation is\n%s", text)
	}

	t.Run("the heavy part stays", func(t *testing.T) {
		small, large := ndtest.Eval(t, dev, nd.Arange(nd.Int32, 0, n, 1)), ndtest.Eval(t, dev, nd.Arange(nd.Int64, -n, 0, 1))
		x := ndtest.Eval(t, dev, nd.Full(float32(1), n))
		if bytes := moved(func() {
			expect(t, dev, nd.Mean(small), (n-1)/2.0)
			expect(t, dev, nd.Mean(large), -(n+1)/2.0)
			expect(t, dev, nd.Mean(nd.Less(small, n/4)), 0.25)
			if sum := ndtest.Scalar[float64](t, dev, nd.Sum(x)); sum != n {
				t.Errorf("the sum is %v", sum)
			}
			expect[float32](t, dev, nd.Max(nd.Sub(x, nd.Mean(small).AsType(nd.Float32))), 1-(n-1)/2.0)
		}); bytes > 256 {
			t.Errorf("%d bytes were moved", bytes)
		}
		expect(t, dev, nd.Mean(ndtest.From(t, dev, []int64{math.MaxInt64, math.MaxInt64, math.MinInt64, 1 << 62})), 3*math.Pow(2, 60))
		expect(t, dev, nd.Mean(ndtest.From(t, dev, []uint64{math.MaxUint64, math.MaxUint64, 0, 0}, 2, 2), nd.Axis(1)), math.Pow(2, 64), 0)
	})

	t.Run("only a window is moved", func(t *testing.T) {
		x := ndtest.Eval(t, dev, nd.Arange(nd.Float64, 0, n, 1))
		for _, at := range []int{100, 5000} {
			if bytes := moved(func() {
				ndtest.Check(t, nd.Assign(t.Context(), x.Slice("?:?:2", at, at+5), nd.Neg(x.Slice("?:?", at, at+3))))
			}); bytes > 256 {
				t.Errorf("%d bytes were moved", bytes)
			}
			f := float64(at)
			expect(t, dev, x.Slice("?:?", at-1, at+6), f-1, -f, f+1, -f-1, f+3, -f-2, f+5)
		}
	})

	t.Run("a failure on either side writes nothing", func(t *testing.T) {
		x, y, at := ndtest.From(t, dev, []float64{1, 2}), ndtest.From(t, dev, []float32{3, 4}), ndtest.From(t, dev, []int32{0, 2})
		before := dev.Stats().InUse
		expectCause(t, nd.Assign(t.Context(), y, nd.CumSum(nd.Take(x, at).AsType(nd.Float32))), nd.ErrData)
		expectCause(t, nd.Assign(t.Context(), x, nd.CumSum(nd.Take(y, at))), nd.ErrData)
		if after := dev.Stats().InUse; after != before {
			t.Errorf("%d bytes are in use, and %d were before", after, before)
		}
		expect[float64](t, dev, x, 1, 2)
		expect[float32](t, dev, y, 3, 4)
	})

	t.Run("no other work comes between the steps", func(t *testing.T) {
		x := ndtest.From(t, dev, []float32{0})
		var group sync.WaitGroup
		for _, step := range []nd.Expr{nd.Add(x, 1), nd.Add(x.AsType(nd.Float64), 1).AsType(nd.Float32)} {
			group.Go(func() {
				for range 300 {
					if err := nd.Assign(t.Context(), x, step); err != nil {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()
		expect[float32](t, dev, x, 600)
	})

	t.Run("a function in OpenCL C alone", func(t *testing.T) {
		twice := nd.Define(nd.FuncSpec{
			Version: 1, Name: "twice", Params: []nd.Param{{Type: nd.Float32}}, Results: []nd.Param{{Type: nd.Float32}},
			OpenCL: "void twice(float x, float* y) { *y = 2 * x; }",
		})
		expect(t, dev, nd.Add(twice.Call(nd.Div(k, 2).AsType(nd.Float32)), nd.Div(k, 4)), 1.25, 2.5, 5)
	})

	t.Run("NoFallback", func(t *testing.T) {
		strict := ndtest.Open(t, nd.NoFallback)
		_, err := nd.Eval(t.Context(), strict, nd.Div(ndtest.From(t, strict, []int32{1}), 2))
		expectCause(t, err, errors.ErrUnsupported)
		ndtest.WantError(t, err, "float64 is not supported by", "AsType(nd.Float32)", `"host"`)
	})
}

func TestUnknownDriverThatMiscompilesSorts(t *testing.T) {
	proxy := testdriver.Proxy{Version: "99.0", Replace: "(key >> 8 * digit) & 255", With: "(key >> 8 * digit) & 127"}
	if !onProxy(t, proxy) {
		return
	}
	data := make([]int32, 100000)
	for i := range data {
		data[i] = int32(i * 7919 % 100003)
	}
	dev := ndtest.Open(t)
	x := ndtest.From(t, dev, data)
	expect(t, dev, nd.Max(nd.Neg(x)), int32(0))
	if stats := dev.Stats(); stats.Fallbacks != 0 || stats.Builds != 1 {
		t.Errorf("a sound algorithm fell back, or its trial was counted: %+v", stats)
	}
	if got := ndtest.Get[int32](t, dev, nd.Sort(x)); !slices.Equal(got, slices.Sorted(slices.Values(data))) {
		t.Error("the sort is wrong")
	}
	if stats := dev.Stats(); stats.Fallbacks != 1 || stats.FallbackReason != "the driver gets sorts wrong" {
		t.Errorf("the counts are %+v", stats)
	}
	strict := ndtest.Open(t, nd.NoFallback)
	_, err := nd.Eval(t.Context(), strict, nd.Sort(ndtest.From(t, strict, data)))
	expectCause(t, err, errors.ErrUnsupported)
	ndtest.WantError(t, err, "the driver gets sorts wrong")
}
