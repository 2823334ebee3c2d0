package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/kernel"
	"github.com/clove/clove/nd"
)

// profileOf returns a function that runs work under a profile that has just been started.
func profileOf(profiler *Profiler, err error) func(*testing.T, func() error) *Profile {
	return func(t *testing.T, work func() error) *Profile {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		failure := work()
		p, err := profiler.Stop(t.Context())
		if err := errors.Join(failure, err); err != nil {
			t.Fatal(err)
		}
		return p
	}
}

// profiledDevice leaves the GPU's tier to the simulator, which builds much faster.
func profiledDevice(t *testing.T) *nd.Device {
	t.Helper()
	dev := ndtest.Open(t)
	if !ndtest.IsHost(dev) {
		cltest.DeviceOnce(t)
	}
	return dev
}

// wantCounts compares all of a profile that does not depend on timing.
func wantCounts(t *testing.T, p *Profile, want ...string) {
	t.Helper()
	got := []string{fmt.Sprintf("up %d: %d, down %d: %d", p.Uploads.Count, p.Uploads.Bytes, p.Downloads.Count, p.Downloads.Bytes)}
	for _, k := range p.Kernels {
		got = append(got, fmt.Sprintf("%s [%s] %d: %d", k.Name, k.Size, k.Calls, k.Bytes))
	}
	slices.Sort(got)
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), got); diff != "" {
		t.Error(diff)
	}
}

func TestProfileCountsWhatArraysDo(t *testing.T) {
	dev, ctx := profiledDevice(t), t.Context()
	const n, large = 1000, 100_000 // the large transfer goes in pieces, or through a mapping
	var sum float32
	p := profileOf(StartProfile(dev))(t, func() error {
		x := ndtest.From(t, dev, slices.Repeat([]float32{3}, n))
		y := ndtest.From(t, dev, slices.Repeat([]float32{1}, large))
		for range 3 {
			d := nd.Sub(x, y.Slice(":?", n))
			sum = ndtest.Scalar[float32](t, dev, nd.Sum(nd.Mul(d, d)))
		}
		return nd.Read(ctx, dev, make([]float32, large), y)
	})
	if sum != 4*n {
		t.Errorf("under a profile the sum is %v", sum)
	}
	wantCounts(t, p, fmt.Sprintf("up 2: %d, down 4: %d", 4*(n+large), 3*4+4*large),
		fmt.Sprintf("sum((a - b)*(a - b)) [1000 float32] 3: %d", 3*(2*4*n+4)))
	stats := dev.Stats()
	if p.Kernels[0].Launches != stats.Launches || p.Builds.Programs != stats.Builds || p.CopyBandwidth <= 0 || len(p.Notes) > 0 {
		t.Errorf("the profile is %+v, and the device counts %+v", p, stats)
	}
	if got, want := len(sliceNames(t, p)), 6+int(stats.Launches+stats.Builds); got != want {
		t.Errorf("the trace has %d events, not %d", got, want)
	}
}

func TestProfileNamesStepsAndCountsEachByteOnce(t *testing.T) {
	dev, err := nd.Open("host") // both engines take these from the plan
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	x, m := ndtest.From(t, dev, make([]float32, 100)), ndtest.From(t, dev, make([]float64, 200), 10, 20)
	places := ndtest.From(t, dev, make([]int64, 5))
	long := x.Expr()
	for range 100 {
		long = nd.Mul(long, long)
	}
	for want, value := range map[string]nd.Expr{
		"a + a [99 float32] 1: 796":                                                      nd.Add(x.Slice("1:"), x.Slice(":-1")),
		"exp(-a) [50 float32] 1: 400":                                                    nd.Exp(nd.Neg(x.Slice("::-2"))),
		"a*(a + k) [100 × 100 float32] 1: 40400":                                         nd.Mul(x.Slice(":, None"), nd.Add(x, 1)),
		"max(a) [10 × 20 float64] 1: 1680":                                               nd.Max(m, nd.Axis(1)),
		"cumsum(a) [100 float32] 1: 800":                                                 nd.CumSum(x),
		"matmul(a, a) [10 × 10 float64] 1: 2400":                                         nd.MatMul(m, m.T()),
		"a[…] [5 float32] 1: 80":                                                         nd.Take(x, places),
		"copy(a) [20 × 10 float64] 1: 3200":                                              m.T(),
		"a*a*(a*a)*(a*a*(a*a))*(a*a*(a*a)*(a*a*(a*a)))*(a*a*(a*a)… [100 float32] 1: 800": long,
	} {
		p := profileOf(StartProfile(dev))(t, func() error { ndtest.Eval(t, dev, value); return nil })
		wantCounts(t, p, "up 0: 0, down 0: 0", want)
	}
}

const profiledSource = `kernel void step_up(global int *x, global const int *by) { x[get_global_id(0)] += by[0]; }`

func TestProfileCountsOwnCommandsAndKeepsTheirOrder(t *testing.T) {
	cltest.DeviceOnce(t)
	for _, flags := range []cl.QueueFlags{0, cl.Profiling} {
		q := cltest.Queue(t, flags)
		got := make([]int32, 64)
		p := profileOf(StartQueueProfile(q))(t, func() error {
			program := cltest.Keep(q.Context().Build(profiledSource))(t)
			k := cltest.Keep(program.Kernel("step_up"))(t)
			by := cltest.Keep(cl.BufferFrom(q.Context(), []int32{2}))(t)
			x, y := cltest.Keep(cl.NewBuffer[int32](q.Context(), 64))(t), cltest.Keep(cl.NewBuffer[int32](q.Context(), 64))(t)
			err := x.Fill(q, 0, 64, 5)
			for range 100 {
				err = errors.Join(err, k.Launch(q, cl.Global(64).Local(8), x, by))
			}
			err = errors.Join(err, by.Write(q, 0, []int32{1000}), k.Launch(q, cl.Global(32, 1).Local(8, 1), x, by), y.Copy(q, 0, x, 0, 64))
			mapped := cltest.Keep(y.Map(q, 0, 2, cl.MapReadWrite))(t)
			mapped.Slice()[0]++
			return errors.Join(err, mapped.Close(), y.Read(q, 0, got))
		})
		if got[0] != 1206 || got[31] != 1205 || got[32] != 205 {
			t.Errorf("flags %v: got %v", flags, got)
		}
		wantCounts(t, p, "up 3: 16, down 2: 264", "fill [] 1: 256", "copy [] 1: 512", "step_up [64] 100: 26000", "step_up [32 × 1] 1: 260")
		if p.Builds.Programs != 1 || len(p.Notes) > 0 || len(sliceNames(t, p)) != 109 {
			t.Errorf("flags %v: %v", flags, p)
		}
	}
}

func TestProfileCountsTransfersOfRectangles(t *testing.T) {
	cltest.DeviceOnce(t)
	q := cltest.Queue(t)
	x, y := cltest.Keep(cl.NewBuffer[int32](q.Context(), 64))(t), cltest.Keep(cl.NewBuffer[int32](q.Context(), 64))(t)
	p := profileOf(StartQueueProfile(q))(t, func() error {
		return errors.Join(x.WriteRect(q, cl.Rect{}, make([]int32, 24), cl.Rect{}, []int{4, 3, 2}),
			y.CopyRect(q, cl.Rect{}, x, cl.Rect{}, []int{4, 3}), y.ReadRect(q, cl.Rect{}, make([]int32, 6), cl.Rect{}, []int{3, 2}))
	})
	wantCounts(t, p, "up 1: 96, down 1: 24", "copy [] 1: 96")
}

func TestProfileCountsTransfersOfImages(t *testing.T) {
	q := cltest.Queue(t)
	if !cltest.DeviceOnce(t).Info().ImageSupport {
		t.Skip("the device has no images")
	}
	c, format, shape := q.Context(), cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelFloat}, cl.ImageShape{Width: 4, Height: 2}
	pixels, all, half := make([]float32, 32), cl.Box{}, cl.Box{Size: []int{2, 2}} // of 128 and 64 bytes
	p := profileOf(StartQueueProfile(q))(t, func() error {
		a, b := cltest.Keep(cl.ImageFrom(c, format, shape, pixels))(t), cltest.Keep(cl.NewImage[float32](c, format, shape))(t)
		buffer := cltest.Keep(cl.NewBuffer[float32](c, 32))(t)
		return errors.Join(b.Fill(q, all, [4]float64{1}), a.Write(q, half, pixels[:16]), b.Copy(q, nil, a, half),
			b.CopyToBuffer(q, all, buffer, 0), a.CopyFromBuffer(q, half, buffer, 0), a.Read(q, all, pixels),
			cltest.Keep(b.Map(q, half, cl.MapRead))(t).Close())
	})
	wantCounts(t, p, "up 2: 192, down 2: 192", "fill [] 1: 128", "copy [] 3: 512")
}

func TestProfileCountsTransfersOfSharedMemory(t *testing.T) {
	q := cltest.Queue(t)
	if cltest.DeviceOnce(t).Info().SVMCapabilities&cl.SVMCoarseGrainBuffer == 0 {
		t.Skip("the device has no shared virtual memory")
	}
	a := cltest.Keep(cl.NewSVM[int32](q.Context(), 16, cl.SVMCoarseGrainBuffer))(t)
	got := make([]int32, 3)
	p := profileOf(StartQueueProfile(q))(t, func() error {
		return errors.Join(a.Fill(q, 0, 16, 7), a.Write(q, 0, []int32{1, 2}), a.Copy(q, 8, a, 0, 4), a.Read(q, 8, got),
			cltest.Keep(a.Map(q, 0, 5, cl.MapOverwrite))(t).Close())
	})
	if !slices.Equal(got, []int32{1, 2, 7}) {
		t.Errorf("under a profile the copy has %v", got)
	}
	wantCounts(t, p, "up 2: 28, down 1: 12", "fill [] 1: 64", "copy [] 1: 32")
}

func TestProfileNamesASnippet(t *testing.T) {
	cltest.QuickDevice(t)
	q := cltest.Queue(t)
	twice := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Name: "twice", Args: "const float *x, float *y"}, "y[i] = 2 * x[i]"))(t)
	x, y := cltest.Keep(cl.BufferFrom(q.Context(), make([]float32, 100)))(t), cltest.Keep(cl.NewBuffer[float32](q.Context(), 500))(t)
	p := profileOf(StartQueueProfile(q))(t, func() error { return twice.Run(x, y) })
	wantCounts(t, p, "up 0: 0, down 0: 0", "twice [100] 1: 800")
}

func TestProfileOfAnOutOfOrderQueueNeedsItsTimestamps(t *testing.T) {
	if cltest.DeviceOnce(t).Info().QueueProperties&cl.OutOfOrder == 0 {
		t.Skip("the device has no out-of-order queues")
	}
	for flags, notes := range map[cl.QueueFlags]int{cl.OutOfOrder: 1, cl.OutOfOrder | cl.Profiling: 0} {
		q := cltest.Queue(t, flags)
		x := cltest.Keep(cl.NewBuffer[int32](q.Context(), 64))(t)
		p := profileOf(StartQueueProfile(q))(t, func() error { return x.Fill(q, 0, 64, 1) })
		wantCounts(t, p, "up 0: 0, down 0: 0", "fill [] 1: 256")
		if len(p.Notes) != notes || (p.Bound == "") != (notes == 1) {
			t.Errorf("flags %v: %v", flags, p)
		}
	}
}

func TestProfileDoesNotWaitForAGatedCommand(t *testing.T) {
	q := cltest.Queue(t)
	x := cltest.Keep(cl.NewBuffer[int32](q.Context(), 4))(t)
	gate := cltest.Keep(q.Context().NewUserEvent())(t)
	profiler, err := StartQueueProfile(q)
	if err := errors.Join(err, q.Barrier(cl.After(gate.Event)), x.Fill(q, 0, 4, 7)); err != nil {
		t.Fatal(err)
	}
	ended, end := context.WithCancel(t.Context())
	end()
	if _, err := profiler.Stop(ended); !errors.Is(err, context.Canceled) {
		t.Errorf("Stop gave %v", err)
	}
	got := make([]int32, 4)
	if err := errors.Join(gate.Complete(), x.Read(q, 0, got)); err != nil || got[3] != 7 {
		t.Errorf("after the profile: %v, %v", got, err)
	}
}

func TestProfilesMayStartAndStopDuringConcurrentWork(t *testing.T) {
	dev, ctx := profiledDevice(t), t.Context()
	const workers, rounds = 3, 60
	x := ndtest.From(t, dev, make([]int32, 16))
	var group sync.WaitGroup
	for range workers {
		group.Go(func() {
			for i := range rounds {
				profiler, err := StartProfile(dev)
				failure := nd.Assign(ctx, x, nd.Add(x, 1))
				if err == nil {
					_, err = profiler.Stop(ctx)
				}
				if failure != nil || err != nil && !strings.Contains(err.Error(), "already") {
					t.Error(i, failure, err)
				}
			}
		})
	}
	group.Wait()
	if got := ndtest.Get[int32](t, dev, x); got[15] != workers*rounds {
		t.Errorf("got %v", got)
	}
}

func TestProfileRefusesMisuse(t *testing.T) {
	dev := profiledDevice(t)
	first, err := StartProfile(dev)
	if err != nil {
		t.Fatal(err)
	}
	errs := map[string]error{}
	_, errs["already"] = StartProfile(dev)
	if _, err := first.Stop(t.Context()); err != nil {
		t.Fatal(err)
	}
	_, errs["stopped"] = first.Stop(t.Context())
	_, errs["never started"] = new(Profiler).Stop(t.Context())
	_, errs["device is nil"] = StartProfile(nil)
	_, errs["nil or closed"] = StartQueueProfile(nil)
	for want, err := range errs {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// BenchmarkProfiledLaunch shows what a queue's timestamps cost, and what a profile does.
func BenchmarkProfiledLaunch(b *testing.B) {
	for _, c := range []struct {
		name     string
		flags    cl.QueueFlags
		profiled bool
	}{{"plain", 0, false}, {"timestamps", cl.Profiling, false}, {"profiled", 0, true}, {"profiled-with-timestamps", cl.Profiling, true}} {
		b.Run(c.name, func(b *testing.B) {
			dev := cltest.Keep(nd.OpenQueue(cltest.Queue(b, c.flags)))(b)
			x := ndtest.From(b, dev, make([]float32, 1024))
			double := nd.Add(x, x)
			ndtest.Eval(b, dev, double)
			if c.profiled {
				profiler, err := StartProfile(dev)
				if err != nil {
					b.Fatal(err)
				}
				defer func() { b.Log(profiler.Stop(b.Context())) }()
			}
			const launches = 1000
			for b.Loop() {
				for range launches {
					a, err := nd.Eval(b.Context(), dev, double)
					if err := errors.Join(err, a.Close()); err != nil {
						b.Fatal(err)
					}
				}
				if err := dev.Wait(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*launches), "ns/launch")
		})
	}
}
