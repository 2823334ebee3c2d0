package host_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine"
	"github.com/clove/clove/internal/engine/host"
	"github.com/clove/clove/nd"
)

func TestLowestFaultIsReportedAndNothingIsWritten(t *testing.T) {
	dev := open(t)
	const n = 500_000
	picks := series(n, func(i int) int { return i / 123_456 * i })
	zeros := make([]int64, n)
	dst, table := from(t, dev, zeros), from(t, dev, []int64{7})
	for range 20 {
		err := nd.Assign(t.Context(), dst, nd.Take(table, from(t, dev, picks)))
		if !errors.Is(err, nd.ErrData) || !strings.Contains(err.Error(), "123456 ") {
			t.Fatalf("got %v, want the index 123456", err)
		}
	}
	expect(t, dev, dst, zeros)
}

func TestPanicOnAnyWorkerIsAnError(t *testing.T) {
	dev := open(t)
	fragile := function("fragile", func(x int64) int64 {
		if x >= 700_000 {
			panic("too large")
		}
		return x
	})
	_, err := nd.Eval(t.Context(), dev, nd.Sum(fragile.Call(nd.Arange(nd.Int64, 0, 1_000_000, 1))))
	if err == nil || !strings.Contains(err.Error(), "fragile") || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
	if used := dev.Stats().InUse; used != 0 {
		t.Errorf("%d bytes are still in use", used)
	}
	expect(t, dev, nd.Sum(fragile.Call(nd.Arange(nd.Int64, 0, 500_001, 1))), []int{500_000 * 500_001 / 2})
}

func TestContextAbandonsALongComputation(t *testing.T) {
	dev := open(t)
	ctx, cancel := context.WithCancel(t.Context())
	var late atomic.Int64
	stop := function("stop", func(x int64) int64 {
		if ctx.Err() != nil {
			late.Add(1)
		} else if x == 5000 {
			cancel()
		}
		return x
	})
	_, err := nd.Eval(ctx, dev, nd.Sum(stop.Call(nd.Arange(nd.Int64, 0, 1<<50, 1))))
	if !errors.Is(err, context.Canceled) || late.Load() > int64(1024*runtime.GOMAXPROCS(0)) {
		t.Errorf("got %v, %d elements after the context ended", err, late.Load())
	}
}

func TestContextEndsEveryKindOfWrite(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	dev := open(t)
	const n = 1 << 20
	into := func(f func(nd.Expr) nd.Expr) func(context.Context, nd.Expr) error {
		return func(ctx context.Context, x nd.Expr) error {
			value := f(x)
			dst, err := nd.Empty(dev, value.DType(), value.Shape()...)
			check(t, err)
			defer dst.Close()
			return nd.Assign(ctx, dst, value)
		}
	}
	for name, write := range map[string]func(context.Context, nd.Expr) error{
		"map":     into(func(x nd.Expr) nd.Expr { return x }),
		"sum":     into(func(x nd.Expr) nd.Expr { return nd.Sum(x) }),
		"rows":    into(func(x nd.Expr) nd.Expr { return nd.Max(x.Reshape(-1, 2), nd.Axis(1)) }),
		"scan":    into(func(x nd.Expr) nd.Expr { return nd.CumSum(x) }),
		"sort":    into(func(x nd.Expr) nd.Expr { return nd.Sort(x) }),
		"product": into(func(x nd.Expr) nd.Expr { return nd.MatMul(x.Reshape(1024, -1), x.Reshape(1024, -1)) }),
		"put": func(ctx context.Context, x nd.Expr) error {
			return nd.Put(ctx, from(t, dev, make([]int64, n)), x, 1)
		},
	} {
		ctx, cancel := context.WithCancel(t.Context())
		var calls atomic.Int64
		stop := function("stop", func(x int64) int64 {
			if calls.Add(1) >= 5000 {
				cancel()
			}
			return x
		})
		if err := write(ctx, stop.Call(nd.Arange(nd.Int64, 0, n, 1))); !errors.Is(err, context.Canceled) || calls.Load() > n/2 {
			t.Errorf("%s: %v after %d elements", name, err, calls.Load())
		}
		cancel()
	}
}

func TestContextEndsCostlyFunctionsWithinAFewCalls(t *testing.T) {
	dev := open(t)
	const n = 100_003
	for _, cancelled := range []bool{false, true} {
		for _, indexed := range []bool{false, true} {
			ctx, cancel := context.WithCancel(t.Context())
			var late atomic.Int64
			call := func(i int64) int64 {
				if ctx.Err() != nil {
					late.Add(1)
				} else if cancelled && i == 5 {
					cancel()
				}
				return 3 * i
			}
			dst, spec := from(t, dev, make([]int64, n)), nd.FuncSpec{Version: 1, Name: "costly", Cost: 1000}
			var err error
			if indexed {
				spec.Params = []nd.Param{nd.ParamOf[int64]("out", "").Slice(true)}
				spec.Loop = func(b nd.Batch) {
					for _, i := range b.Numbers() {
						nd.Arg[int64](b, 0)[i] = call(i)
					}
				}
				err = nd.Define(spec).Run(ctx, n, dst)
			} else {
				spec.Params, spec.Results = params[int32]("x", "zero"), params[int64]("y")
				spec.Loop = func(b nd.Batch) {
					for i, x := range nd.Arg[int32](b, 0) {
						nd.Result[int64](b, 0)[i] = call(int64(x + nd.Arg[int32](b, 1)[i]))
					}
				}
				err = nd.Assign(ctx, dst, nd.Define(spec).Call(nd.Arange(nd.Int32, 0, n, 1), nd.AsExpr(int32(0))))
			}
			cancel()
			if !cancelled {
				check(t, err)
				expect(t, dev, dst, series(n, func(i int) int { return 3 * i }))
			} else if !errors.Is(err, context.Canceled) || late.Load() > int64(16*runtime.GOMAXPROCS(0)) {
				t.Errorf("indexed %v: %v, %d calls after the context ended", indexed, err, late.Load())
			}
		}
	}
}

func TestImpossibleAllocationIsAnError(t *testing.T) {
	if _, err := nd.Zeros(open(t), nd.Float64, 1<<44); !errors.Is(err, nd.ErrOutOfMemory) {
		t.Errorf("got %v, want ErrOutOfMemory", err)
	}
}

func TestLargeScratchCountsAgainstTheLimit(t *testing.T) {
	// The result takes 1.25 MiB, and so do each worker's keys.
	const n = 5 << 14
	order := nd.ArgSort(nd.Arange(nd.Float64, 2*n, 0, -1).Reshape(2, n), nd.Axis(1))
	expect(t, open(t), order, series(2*n, func(i int) int { return n - 1 - i%n }))
	small, err := nd.Open("host", nd.MemoryLimit(2<<20))
	check(t, err)
	defer small.Close()
	if _, err := nd.Eval(t.Context(), small, order); !errors.Is(err, nd.ErrOutOfMemory) {
		t.Errorf("got %v, want ErrOutOfMemory", err)
	}
}

func TestLargeTransfersAtAnOffset(t *testing.T) {
	dev := open(t)
	want := series(7<<20+3, func(i int) uint8 { return uint8(noise(i)) })
	a := from(t, dev, make([]uint8, len(want)+5))
	check(t, nd.Write(t.Context(), a.Slice("3:-2"), want))
	expect(t, dev, a.Slice("2:"), append(append([]uint8{0}, want...), 0, 0))
}

func TestGoroutinesShareAPlan(t *testing.T) {
	dev := open(t)
	var group sync.WaitGroup
	for k := range 8 {
		group.Go(func() {
			got, err := nd.Scalar[int](t.Context(), dev, nd.Sum(nd.Mul(k, nd.Arange(nd.Int64, 0, 400_001, 1))))
			if want := k * 400_000 * 400_001 / 2; got != want || err != nil {
				t.Errorf("got %d and %v, want %d", got, err, want)
			}
		})
	}
	group.Wait()
}

func TestWarmRunAllocatesNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	e := host.New()
	defer e.Close()
	for _, n := range []int{1024, 1 << 19} {
		x, err := graph.Apply(graph.OpAdd, graph.Int64, graph.Iota(n), graph.Int(1))
		check(t, err)
		var walk plan.Walk
		walk.Visit([]plan.Output{{Value: x}, {Value: graph.Reduction(graph.FoldOf(graph.OpAdd, graph.Int64, 0), x, graph.AllAxes(1))}})
		p := walk.Plan(e.Limits())
		program, err := e.Prepare(t.Context(), p)
		check(t, err)
		frame, ctx := &engine.Frame{Blocks: make([]*engine.Block, len(p.Bytes)), Scalars: walk.Scalars}, t.Context()
		run := func(times int) {
			for range times {
				check(t, program.Run(ctx, frame))
				for _, buffer := range p.Results {
					e.Pool().Put(frame.Blocks[buffer])
				}
			}
		}
		// testing.AllocsPerRun would allow only one core.
		const times = 100
		var before, after runtime.MemStats
		run(times)
		runtime.ReadMemStats(&before)
		run(times)
		runtime.ReadMemStats(&after)
		if each := (after.Mallocs - before.Mallocs) / times; each > 0 && n == 1024 || each > 1 {
			t.Errorf("%d elements: %d allocations in each run", n, each)
		}
	}
}
