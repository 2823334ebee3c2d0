package nd_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func expectCause(t *testing.T, err, cause error) {
	t.Helper()
	if !errors.Is(err, cause) {
		t.Errorf("got error %v, want one caused by %q", err, cause)
	}
}

func TestUnknownSelectorListsWhatThereIs(t *testing.T) {
	_, err := nd.Open("no such card")
	expectCause(t, err, nd.ErrNoDevice)
	ndtest.WantError(t, err, `"no such card"`, "host")
	t.Setenv("CLOVE_DEVICE", "99:0")
	_, err = nd.Open("")
	ndtest.WantError(t, err, `"99:0"`, "CLOVE_DEVICE")
	dev, err := nd.Open(" HOST ")
	ndtest.Check(t, err)
	defer dev.Close()
	if !ndtest.IsHost(dev) || !strings.Contains(dev.String(), "asked") {
		t.Errorf("the selector host gives %s", dev)
	}
}

func TestDefaultDeviceIsTheBestKindAndNoSimulator(t *testing.T) {
	t.Setenv("CLOVE_DEVICE", "")
	dev, err := nd.Open("")
	ndtest.Check(t, err)
	defer dev.Close()
	want := "host"
	devices, _ := cl.Devices()
	for _, kind := range []cl.DeviceType{cl.CPU, cl.GPU} {
		if slices.ContainsFunc(devices, func(d *cl.Device) bool { return d.Traits().Kind == kind && !d.Traits().Simulator }) {
			want = kind.String()
		}
	}
	got := "host"
	if q, err := dev.Queue(); err == nil {
		got = q.Device().Traits().Kind.String()
	}
	if got != want || ndtest.IsSimulator(dev) {
		t.Errorf("chose %s, which is a %s, where there is a %s", dev, got, want)
	}
}

func TestErrorTravelsWithItsFileAndLine(t *testing.T) {
	dev := ndtest.Device(t)
	a, b := ndtest.From(t, dev, make([]float32, 12), 3, 4), ndtest.From(t, dev, make([]float32, 5))
	_, _, line, _ := runtime.Caller(0)
	bad := nd.Add(a, b)
	_, err := nd.Eval(t.Context(), dev, nd.Sum(nd.Sin(bad).T()))
	want := fmt.Sprintf("nd.Add: shapes (3, 4) and (5) do not broadcast (device_test.go:%d)", line+1)
	if located, ok := errors.AsType[*nd.Error](err); !ok || located.Line != line+1 || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestNilAndZeroValuesAreErrors(t *testing.T) {
	dev, ctx := ndtest.Device(t), t.Context()
	x := ndtest.From(t, dev, []float32{1})
	var none *nd.Array
	for _, v := range []nd.Value{nil, none, nd.Expr{}, &nd.Array{}} {
		for i, e := range []nd.Expr{
			nd.Sum(v), nd.Max(v), nd.NaNMin(v), nd.ArgMax(v), nd.NaNArgMax(v), nd.Mean(v), nd.NaNVar(v), nd.Norm(v), nd.Dot(x, v),
			nd.Take(v, x), nd.Take(x, v), nd.At(x, v), nd.TakeAlongAxis(v, x, 0), nd.Concat(0, x, v), nd.Stack(0, v, x), nd.Roll(v, 1),
			nd.Diff(v, 1), nd.Pad(v, nil), nd.Tile(v, 2), nd.Repeat(v, 2, 0), nd.ZerosLike(v), nd.FullLike(v, 1),
		} {
			if e.Err() == nil {
				t.Errorf("function %d accepts %#v", i, v)
			}
		}
		_, err := nd.Eval(ctx, dev, v)
		ndtest.WantError(t, err, "nil or the zero Expr")
		ndtest.WantError(t, nd.Assign(ctx, v, 1), "nil or the zero Expr")
		ndtest.WantError(t, nd.Write(ctx, v, []float32{1}), "nil or the zero Expr")
	}
	for _, d := range []*nd.Device{nil, {}} {
		_, err := nd.Eval(ctx, d, x)
		ndtest.WantError(t, err, "device is nil")
		_, err = nd.Get[float32](ctx, d, x)
		ndtest.WantError(t, err, "device is nil")
		ndtest.Check(t, d.Close())
	}
	_, err := nd.Zeros(dev, nd.DType{}, 1)
	ndtest.WantError(t, err, "zero DType")
	ndtest.WantError(t, nd.AssignAll(ctx, nd.Assignment{}), "Set")
}

func TestNilContextNeverEnds(t *testing.T) {
	var none context.Context
	dev := ndtest.Device(t)
	a := ndtest.From(t, dev, []int32{0, 0, 0, 0}, 2, 2)
	ndtest.Check(t, nd.Write(none, a, []int32{1, 2, 3, 4}))
	ndtest.Check(t, dev.Wait(none))
	host := must(nd.Open("host"))
	defer host.Close()
	moved := must(nd.Copy(none, host, a))
	if got := must(nd.Get[int32](none, host, moved.T())); !slices.Equal(got, []int32{1, 3, 2, 4}) {
		t.Errorf("got %v, want [1 3 2 4]", got)
	}
	ndtest.Check(t, nd.Assign(none, moved, 0))
}

func TestTransfersCheckTypesAndLengths(t *testing.T) {
	dev, ctx := ndtest.Device(t), t.Context()
	x := ndtest.From(t, dev, []float32{1, 2, 3, 4}, 2, -1)
	if got := ndtest.Get[float64](t, dev, x); !slices.Equal(got, []float64{1, 2, 3, 4}) {
		t.Errorf("a safe cast gives %v", got)
	}
	_, err := nd.Get[int32](ctx, dev, x)
	ndtest.WantError(t, err, "float32 does not cast safely to int32")
	_, err = nd.Scalar[float32](ctx, dev, x)
	ndtest.WantError(t, err, "(2, 2) is not one element")
	_, err = nd.From(dev, []float32{1, 2, 3}, 2, 2)
	ndtest.WantError(t, err, "3 elements", "(2, 2)")
	ndtest.WantError(t, nd.Read(ctx, dev, make([]float32, 3), x), "3 elements", "4")
	ndtest.WantError(t, nd.Write(ctx, x, []float32{1}), "1 elements", "4")
	ndtest.WantError(t, nd.Write(ctx, x, make([]complex64, 4)), "complex64", "float32")
	ndtest.Check(t, nd.Write(ctx, x.Slice(":, 1"), []int8{-5, -6}))
	ndtest.Check(t, nd.Write(ctx, x.Slice("1, :1"), []float32{7}))
	expect[float32](t, dev, x, 1, -5, 7, -6)
}

func TestLargeTransfersAtAnOffset(t *testing.T) {
	dev := ndtest.Device(t)
	data := make([]int32, scaled(dev, 5<<20, 1<<17)+3)
	for i := range data {
		data[i] = int32(i)
	}
	a := ndtest.From(t, dev, data)
	ndtest.Check(t, nd.Write(t.Context(), a.Slice("5:"), data[:len(data)-5]))
	if got := ndtest.Get[int32](t, dev, a.Slice("3:")); !slices.Equal(got, slices.Concat(data[3:5], data[:len(data)-5])) {
		t.Error("the data came back changed")
	}
}

func TestUseAfterCloseIsAnError(t *testing.T) {
	dev, ctx := ndtest.Open(t), t.Context()
	x, y := ndtest.From(t, dev, []float32{1, 2}), ndtest.From(t, dev, []float32{1, 2})
	earlier := nd.Add(y, x)
	ndtest.Check(t, errors.Join(x.Close(), x.Close()))
	_, err := nd.Eval(ctx, dev, earlier)
	for _, err := range []error{err, x.Err(), nd.Neg(x).Err(), nd.Write(ctx, x, []float32{1, 2}), nd.Assign(ctx, y, x)} {
		expectCause(t, err, nd.ErrClosed)
	}
	ndtest.Check(t, y.Close())
	if inUse := dev.Stats().InUse; inUse != 0 {
		t.Errorf("%d bytes are still in use", inUse)
	}
	z := ndtest.From(t, dev, []float32{1})
	ndtest.Check(t, errors.Join(dev.Close(), dev.Close()))
	_, err = nd.Get[float32](ctx, dev, z)
	expectCause(t, err, nd.ErrClosed)
	expectCause(t, dev.Wait(ctx), nd.ErrClosed)
}

func TestArraysMoveBetweenDevicesOnlyByCopy(t *testing.T) {
	one, other := ndtest.Device(t), must(nd.Open("host"))
	defer other.Close()
	x, y := ndtest.From(t, one, []int32{1, 2}), ndtest.From(t, other, []int32{3, 4})
	_, err := nd.Eval(t.Context(), one, nd.Add(x, y))
	ndtest.WantError(t, err, "nd.Copy")
	moved, err := nd.Copy(t.Context(), one, y)
	ndtest.Check(t, err)
	defer moved.Close()
	expect[int32](t, one, nd.Add(x, moved), 4, 6)
}

func TestPooledBlockIsNotReusedTooEarly(t *testing.T) {
	dev := ndtest.Open(t)
	for range scaled(dev, 50, 3) {
		x := ndtest.From(t, dev, []float32{1, 2, 3})
		sum := ndtest.Eval(t, dev, nd.Sum(x))
		ndtest.Check(t, x.Close())
		ndtest.From(t, dev, []float32{9, 9, 9})
		expect[float32](t, dev, sum, 6)
	}
}

func TestForgottenArraysAreReclaimed(t *testing.T) {
	const limit = 1 << 20
	dev := ndtest.Open(t, nd.MemoryLimit(limit))
	kept := ndtest.From(t, dev, []int32{1, 2, 3})
	data := make([]byte, limit/10)
	for range 200 {
		_, err := nd.From(dev, data)
		ndtest.Check(t, err)
	}
	if stats := dev.Stats(); stats.Allocated < 20*limit || stats.Peak > limit {
		t.Errorf("allocated %d bytes with a peak of %d, under a limit of %d", stats.Allocated, stats.Peak, limit)
	}
	expect[int32](t, dev, kept, 1, 2, 3)
}

func TestDeviceWorksAfterRunningOutOfMemory(t *testing.T) {
	dev := ndtest.Open(t, nd.MemoryLimit(64<<10))
	x := ndtest.From(t, dev, ramp(6000, 7))
	totals := nd.CumSum(x)
	_, err := nd.Eval(t.Context(), dev, nd.Add(totals.Slice("1:"), totals.Slice(":-1")))
	expectCause(t, err, nd.ErrOutOfMemory)
	if inUse := dev.Stats().InUse; inUse > 4*6000*17/16 {
		t.Errorf("the failed evaluation left %d bytes in use", inUse)
	}
	expect(t, dev, nd.Add(x, 0), ramp(6000, 7)...)
}

func TestRepeatedEvaluationsLeaveMemoryFlat(t *testing.T) {
	dev := ndtest.Open(t)
	x := ndtest.From(t, dev, ramp(4, 4))
	rounds := scaled(dev, 20000, 20)
	if ndtest.IsFull() {
		rounds = scaled(dev, 1000000, 20)
	}
	heap := func(rounds int) int64 {
		for i := range rounds {
			z, err := nd.Eval(t.Context(), dev, nd.Add(x, i))
			ndtest.Check(t, errors.Join(err, z.Close()))
		}
		ndtest.Check(t, dev.Wait(t.Context()))
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap(10)
	if grown := heap(rounds) - before; grown > 512<<10 || dev.Stats().Peak > 1<<10 {
		t.Errorf("Go's heap grew by %d bytes, and the device's peak is %d", grown, dev.Stats().Peak)
	}
}

func TestAssignOfABuiltExpressionBarelyAllocates(t *testing.T) {
	dev := ndtest.Device(t)
	x, z := ndtest.From(t, dev, ramp(4, 4)), ndtest.From(t, dev, make([]complex64, 8), 2, 4)
	for _, e := range []nd.Expr{nd.Add(nd.Mul(2, x), nd.Mul(3, z)), nd.Neg(x), nd.Sum(x)} {
		if n := testing.AllocsPerRun(scaled(dev, 50, 5), func() { ndtest.Check(t, nd.Assign(context.Background(), z, e)) }); n > 2 {
			t.Errorf("%v allocations, want at most 2", n)
		}
	}
}

func TestEndedContextStartsNothingAndLeavesTheSliceAlone(t *testing.T) {
	dev := ndtest.Device(t)
	x := ndtest.From(t, dev, []float32{1, 2})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	got := []float32{7, 7}
	for _, err := range []error{nd.Read(ctx, dev, got, x), nd.Write(ctx, x, got), nd.Assign(ctx, x, 0)} {
		expectCause(t, err, context.Canceled)
	}
	if expect[float32](t, dev, x, 1, 2); got[0] != 7 {
		t.Errorf("the slice is now %v", got)
	}
}

func TestContextAbandonsAWaitButNotTheWork(t *testing.T) {
	dev := ndtest.Driver(t)
	if ndtest.IsSimulator(dev) {
		t.Skip("a simulator runs nothing until it is waited for")
	}
	dev = ndtest.Open(t)
	x := ndtest.From(t, dev, []int32{1, 2})
	expect[int32](t, dev, nd.Neg(x), -1, -2)
	q := must(dev.Queue())
	gate := must(q.Context().NewUserEvent())
	defer gate.Close()
	ndtest.Check(t, q.Barrier(cl.After(gate.Event)))
	ndtest.Check(t, nd.Assign(t.Context(), x, nd.Neg(x)))

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	got := []int32{7, 7}
	expectCause(t, nd.Read(ctx, dev, got, x), context.DeadlineExceeded)
	expectCause(t, dev.Wait(ctx), context.DeadlineExceeded)
	ndtest.Check(t, gate.Complete())
	if expect[int32](t, dev, x, -1, -2); got[0] != 7 {
		t.Errorf("the slice became %v after Read had returned", got)
	}
}

func TestConcurrentGoroutinesShareADevice(t *testing.T) {
	dev := ndtest.Open(t)
	shared := ndtest.From(t, dev, slices.Repeat([]int64{1}, 300))
	var group sync.WaitGroup
	for g := range int64(16) {
		group.Go(func() {
			for round := range int64(scaled(dev, 100, 2)) {
				own, err := nd.From(dev, slices.Repeat([]int64{g}, 300))
				if err == nil {
					err = nd.Assign(t.Context(), own, nd.Add(own, nd.Mul(shared, round)))
				}
				got, readErr := nd.Scalar[int64](t.Context(), dev, nd.Sum(own))
				if err = errors.Join(err, readErr, own.Close()); err != nil || got != 300*(g+round) {
					t.Errorf("goroutine %d, round %d: %d, %v", g, round, got, err)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestConcurrentCloseGivesARightResultOrErrClosed(t *testing.T) {
	dev := ndtest.Open(t)
	for round := scaled(dev, 30, 1); round >= 0; round-- {
		x := ndtest.From(t, dev, slices.Repeat([]int64{1}, 300))
		var group sync.WaitGroup
		started := make(chan struct{}, 4)
		for range 4 {
			group.Go(func() {
				for i := 0; ; i++ {
					got, err := nd.Scalar[int64](t.Context(), dev, nd.Sum(x))
					if i == 0 {
						started <- struct{}{}
					}
					if err != nil || got != 300 {
						expectCause(t, err, nd.ErrClosed)
						return
					}
				}
			})
		}
		<-started
		if round > 0 {
			ndtest.Check(t, x.Close())
			ndtest.From(t, dev, make([]int64, 300))
		} else {
			ndtest.Check(t, dev.Close())
		}
		group.Wait()
	}
}
