package bench

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/clove/clove/nd"
)

// workload is one line of the benchmark.
type workload struct {
	name    string
	prepare func(*stage) trial
}

// trial is a workload with its data in place. It is zero if the device has no such workload.
type trial struct {
	// bytes is the least that must be read and written.
	bytes int
	// run is what is timed. Its array, which may be nil, goes to check.
	run   func() (*nd.Array, error)
	check func(*nd.Array) error
	// plain does the same work as one goroutine of ordinary Go would.
	plain func()
	// took, if set, is where a run in another process leaves its own time.
	took *time.Duration
}

// stage has what the workloads share. Its first error sticks.
type stage struct {
	ctx context.Context
	dev *nd.Device
	// selector opens the device again.
	selector string
	err      error
	// n is rows × columns.
	n, rows, columns int
	// xs and ys are uniform in [0, 1), and x and y are their copies on the device.
	xs, ys []float32
	x, y   *nd.Array
	// steps is the Mandelbrot grid, once it has been computed.
	steps []int32
	// held ends with the workload.
	held []io.Closer
}

func newStage(ctx context.Context, dev *nd.Device, log2n int) *stage {
	s := &stage{ctx: ctx, dev: dev, n: 1 << log2n, rows: 1 << (log2n / 2), columns: 1 << (log2n - log2n/2)}
	s.xs, s.ys = randomData(s.n, 1, (*rand.Rand).Float32), randomData(s.n, 2, (*rand.Rand).Float32)
	s.x, s.y = upload(s, s.xs), upload(s, s.ys)
	s.held = nil
	return s
}

func (s *stage) clear() {
	for _, a := range s.held {
		_ = a.Close()
	}
	s.held = nil
	s.dev.Trim()
}

// keep takes the results of a call that makes something, and reports whether all is well.
func (s *stage) keep(made io.Closer, err error) bool {
	if s.held = append(s.held, made); s.err == nil {
		s.err = err
	}
	return s.err == nil
}

func upload[T number](s *stage, data []T, shape ...int) *nd.Array {
	a, err := nd.From(s.dev, data, shape...)
	s.keep(a, err)
	return a
}

// evaluating is the run that builds an expression and evaluates it.
func (s *stage) evaluating(build func() nd.Expr) func() (*nd.Array, error) {
	return func() (*nd.Array, error) { return nd.Eval(s.ctx, s.dev, build()) }
}

// inParts divides a range among the cores.
func inParts(n int, work func(start, end int)) {
	var group sync.WaitGroup
	size := n/runtime.GOMAXPROCS(0) + 1
	for start := 0; start < n; start += size {
		group.Go(func() { work(start, min(start+size, n)) })
	}
	group.Wait()
}

func randomData[T number](n int, seed uint64, draw func(*rand.Rand) T) []T {
	data := make([]T, n)
	inParts(n, func(start, end int) {
		r := rand.New(rand.NewPCG(seed, uint64(start)))
		for i := start; i < end; i++ {
			data[i] = draw(r)
		}
	})
	return data
}

type number interface {
	int32 | int64 | float32 | float64
}

// compare downloads a result, and checks it to a tolerance that is relative for values
// above 1 and absolute below.
func compare[T number](s *stage, result nd.Value, want []T, tolerance float64) error {
	got, err := nd.Get[T](s.ctx, s.dev, result)
	if err != nil {
		return err
	}
	return compareSlices(got, want, tolerance)
}

func compareSlices[T number](got, want []T, tolerance float64) error {
	if len(got) != len(want) {
		return fmt.Errorf("wrong result: %d elements, not %d", len(got), len(want))
	}
	var wrong atomic.Value
	inParts(len(want), func(start, end int) {
		for i := start; i < end; i++ {
			if w := want[i]; got[i] != w && !(math.Abs(float64(got[i])-float64(w)) < tolerance*max(math.Abs(float64(w)), 1)) {
				wrong.Store(i)
				return
			}
		}
	})
	if i, ok := wrong.Load().(int); ok {
		return fmt.Errorf("wrong result: element %d is %v, not %v", i, got[i], want[i])
	}
	return nil
}

// mapped is the trial of an expression whose plain loop can fill any part of the result.
// The loop gets a range of its `parts`.
func mapped(s *stage, bytes int, tolerance float64, build func() nd.Expr, parts int, loop func(want []float32, start, end int)) trial {
	want := make([]float32, build().Size())
	return trial{
		bytes: bytes, run: s.evaluating(build),
		plain: func() { loop(want, 0, parts) },
		check: func(result *nd.Array) error {
			inParts(parts, func(start, end int) { loop(want, start, end) })
			return compare(s, result, want, tolerance)
		},
	}
}

// computed is the trial of a run whose plain loop gives the whole result.
func computed[T number](s *stage, bytes int, tolerance float64, run func() (*nd.Array, error), loop func() []T) trial {
	return trial{
		bytes: bytes, run: run,
		plain: func() { loop() },
		check: func(result *nd.Array) error { return compare(s, result, loop(), tolerance) },
	}
}
