package stream_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/stream"
)

// onHost opens the host engine, for a test that does not depend on the engine. The test is
// skipped when the suite runs for a driver.
func onHost(t *testing.T, options ...nd.OpenOption) *nd.Device {
	t.Helper()
	if !ndtest.IsHost(ndtest.Device(t)) && !ndtest.IsFull() {
		t.Skip("runs on the host engine, or with CLOVE_TEST_FULL=1")
	}
	return ndtest.Open(t, options...)
}

// wholeNumbers have exact sums.
func wholeNumbers(n int, seed uint64) []float32 {
	r, xs := rand.New(rand.NewPCG(seed, 0)), make([]float32, n)
	for i := range xs {
		xs[i] = float32(r.IntN(201) - 100)
	}
	return xs
}

func read[T any](t *testing.T, dev *nd.Device, v nd.Value, options ...stream.Option) []T {
	t.Helper()
	got := make([]T, v.Expr().Size())
	ndtest.Check(t, stream.Read(t.Context(), dev, got, v, options...))
	return got
}

func TestElementwiseWorkOnSeveralInputsMatchesALoop(t *testing.T) {
	const n = 2560
	dev, xs, ys := ndtest.Device(t), wholeNumbers(n, 1), wholeNumbers(n, 2)
	var done []float64
	got := read[float32](t, dev, nd.Add(nd.Mul(2, stream.From(xs)), stream.From(ys)),
		stream.ChunkBytes(4<<10), stream.Progress(func(s stream.Status) { done = append(done, s.Fraction) }))
	for i := range got {
		if want := 2*xs[i] + ys[i]; got[i] != want {
			t.Fatalf("element %d is %v, want %v", i, got[i], want)
		}
	}
	if len(done) != 10 || !slices.IsSorted(done) || done[9] != 1 {
		t.Errorf("the progress was %v, want ten steps up to 1", done)
	}
}

func TestReductionsShareOnePassAndMatchALoop(t *testing.T) {
	const rows, columns = 160, 8
	dev, xs := ndtest.Device(t), wholeNumbers(rows*columns, 3)
	x, before := stream.From(xs, rows, columns), dev.Stats()
	results, err := stream.EvalAll(t.Context(), dev, []nd.Value{nd.Sum(x, nd.Axis(0)), nd.ArgMax(x)}, stream.ChunkBytes(3<<10))
	ndtest.Check(t, err)
	sums := make([]float32, columns)
	for i, v := range xs {
		sums[i%columns] += v
	}
	if got := ndtest.Get[float32](t, dev, results[0]); !slices.Equal(got, sums) {
		t.Errorf("the sums are %v, want %v", got, sums)
	}
	if got, want := ndtest.Scalar[int](t, dev, results[1]), slices.Index(xs, slices.Max(xs)); got != want {
		t.Errorf("the first maximum is at %d, want %d", got, want)
	}
	_, _ = results[0].Close(), results[1].Close()
	if after := dev.Stats(); after.InUse != before.InUse || after.Uploaded-before.Uploaded != 4*rows*columns {
		t.Errorf("went from %+v to %+v, want one upload of the data and no memory kept", before, after)
	}
}

func TestPositionsBeyond32BitsAreKept(t *testing.T) {
	ndtest.Full(t)
	xs := make([]uint8, 1<<32+1<<27)
	xs[len(xs)-5] = 1
	if got, err := stream.Scalar[int](t.Context(), ndtest.Device(t), nd.ArgMax(stream.From(xs))); err != nil || got != len(xs)-5 {
		t.Errorf("got %v, %v, want %v", got, err, len(xs)-5)
	}
}

func TestAUsersOperatorCombinesTheChunks(t *testing.T) {
	xor := nd.Define(nd.FuncSpec{
		Version: 1, Name: "either", OpenCL: `void either(uint a, uint b, uint* c) { *c = a ^ b; }`,
		Params: []nd.Param{{Name: "a", Type: nd.Uint32}, {Name: "b", Type: nd.Uint32}}, Results: []nd.Param{{Type: nd.Uint32}},
		Loop: func(b nd.Batch) {
			for i := range nd.Result[uint32](b, 0) {
				nd.Result[uint32](b, 0)[i] = nd.Arg[uint32](b, 0)[i] ^ nd.Arg[uint32](b, 1)[i]
			}
		},
	})
	xs, want := make([]uint32, 3000), uint32(0)
	for i := range xs {
		xs[i] = uint32(i * i * i)
		want ^= xs[i]
	}
	if got := read[uint32](t, onHost(t), nd.Reduce(stream.From(xs), nd.Combine(xor, uint32(0))), stream.ChunkBytes(1<<10)); got[0] != want {
		t.Errorf("got %v, want %v", got[0], want)
	}
}

// A running total of the chunks' sums would stop growing at 2^24.
func TestChunksAreCombinedInATree(t *testing.T) {
	dev, xs := onHost(t), make([]float32, 512*16)
	for i := 0; i < len(xs); i += 16 {
		xs[i] = 1
	}
	xs[0] = 1 << 24
	got, err := stream.Scalar[float64](t.Context(), dev, nd.Sum(stream.From(xs)), stream.ChunkBytes(100))
	if want := float64(1<<24 + 511); err != nil || math.Abs(got-want) > 2 {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}

func TestVarianceLosesNothingToALargeMean(t *testing.T) {
	dev, xs := onHost(t), make([]float32, 50_000)
	for i := range xs {
		xs[i] = 4096 + float32(i%2*2-1)/4
	}
	got, err := stream.Scalar[float64](t.Context(), dev, nd.Var(stream.From(xs)), stream.ChunkBytes(4<<10))
	if err != nil || math.Abs(got-1.0/16) > 1e-6 {
		t.Errorf("got %v, %v, want 1/16", got, err)
	}
}

func TestPassesAreAsFewAsTheExpressionAllows(t *testing.T) {
	const rows, columns = 4096, 16
	dev := onHost(t, nd.MemoryLimit(256<<10))
	x := stream.From(wholeNumbers(rows*columns, 4), rows, columns)
	for _, c := range []struct {
		name   string
		v      nd.Expr
		passes float64
	}{
		{"min and max", nd.Sub(nd.Max(x), nd.Min(x)), 1},
		{"centred", nd.Sub(x, nd.Mean(x)), 2},
		{"centred columns", nd.Sub(x, nd.Mean(x, nd.Axis(0))), 2},
		{"standardised rows", nd.Div(nd.Sub(x, nd.Mean(x, nd.Axis(1), nd.KeepDims)), nd.Std(x, nd.Axis(1), nd.KeepDims)), 1},
		{"stencil", nd.Sub(x.Slice("1:"), x.Slice(":-1")), 1},
		{"two columns", nd.Mul(x.Slice(":, 0"), x.Slice(":, 15")), 1},
		{"covariance", nd.MatMul(x.T(), x), 1},
		{"half", nd.Sum(x.Slice("2048:")), 0.5},
	} {
		before := dev.Stats().Uploaded
		read[float32](t, dev, c.v)
		if got := float64(dev.Stats().Uploaded-before) / (4 * rows * columns); math.Abs(got-c.passes) > 0.05 {
			t.Errorf("%s: read the data %v times, want %v", c.name, got, c.passes)
		}
	}
}

func TestReadOverItsInputIsRightOrRefused(t *testing.T) {
	dev, xs := onHost(t), wholeNumbers(5000, 5)
	x, old, small := stream.From(xs), slices.Clone(xs), stream.ChunkBytes(1<<10)
	for _, err := range []error{
		stream.Read(t.Context(), dev, xs, x.Flip(), small),
		stream.Read(t.Context(), dev, xs[1:], x.Slice(":-1"), small),
	} {
		ndtest.WantError(t, err, "also an input")
	}
	ndtest.Check(t, stream.Read(t.Context(), dev, xs[:4999], nd.Sub(x.Slice("1:"), nd.Max(x)), small))
	for i, v := range xs[:4999] {
		if want := old[i+1] - 100; v != want {
			t.Fatalf("element %d is %v, want %v", i, v, want)
		}
	}
}

func TestWhatCannotStreamIsRefusedBeforeAnyWork(t *testing.T) {
	dev := onHost(t, nd.MemoryLimit(256<<10))
	x := stream.From(make([]float32, 1<<18))
	for says, v := range map[string]nd.Expr{
		"sorting needs 1.0 MiB":                       nd.Median(nd.Sub(x, nd.Mean(x))),
		"a running total needs 1.0 MiB":               nd.Max(nd.CumSum(x)),
		"reading at computed positions needs 1.0 MiB": nd.Take(x, nd.ArgMax(x)),
		"the result takes 1.0 MiB":                    nd.Sqrt(x),
	} {
		_, err := stream.Eval(t.Context(), dev, v)
		if ndtest.WantError(t, err, says, "256.0 KiB free"); !errors.Is(err, nd.ErrOutOfMemory) || dev.Stats().Uploaded > 0 {
			t.Errorf("got %v after %+v", err, dev.Stats())
		}
	}
}

func TestBadArgumentsAreErrors(t *testing.T) {
	ctx, dev, x := t.Context(), onHost(t), stream.From([]float32{1, 2, 3})
	errorOf := func(_ any, err error) error { return err }
	for says, err := range map[string]error{
		"only package stream":  errorOf(nd.Get[float32](ctx, dev, x)),
		"destination must be":  nd.Assign(ctx, x, 1),
		"do not fit":           stream.From([]int{1, 2, 3}, 2, 2).Err(),
		"string":               stream.From([]string{"a"}).Err(),
		"reader is nil":        stream.File(nil).Err(),
		"operand is nil":       errorOf(stream.Scalar[float32](ctx, dev, nil)),
		"device is nil":        errorOf(stream.Eval(ctx, nil, x)),
		"not one element":      errorOf(stream.Scalar[float32](ctx, dev, x)),
		"has 2 elements":       stream.Read(ctx, dev, make([]float32, 2), x),
		"does not cast safely": stream.Read(ctx, dev, make([]int32, 3), x),
		"must be positive":     errorOf(stream.Eval(ctx, dev, x, stream.ChunkBytes(0))),
		"key 7 is out of":      errorOf(stream.Eval(ctx, dev, nd.BinCount(stream.From(append(make([]int, 999), 7)), 3), stream.ChunkBytes(512))),
	} {
		ndtest.WantError(t, err, says)
	}
	if stats := dev.Stats(); stats.InUse != 0 {
		t.Errorf("memory is still in use: %+v", stats)
	}
}

func TestACancelledEvaluationStopsAndFreesItsMemory(t *testing.T) {
	dev := ndtest.Device(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	chunks, before, xs := 0, dev.Stats().InUse, make([]float32, 1<<16)
	err := stream.Read(ctx, dev, make([]float32, len(xs)), nd.Add(nd.Mul(2, stream.From(xs)), stream.From(xs)),
		stream.ChunkBytes(4<<10), stream.Progress(func(stream.Status) { chunks++; cancel() }))
	if !errors.Is(err, context.Canceled) || chunks > 4 || dev.Stats().InUse != before {
		t.Errorf("got %v after %d chunks, with %+v", err, chunks, dev.Stats())
	}
}

func TestAFailingDeviceIsNamed(t *testing.T) {
	ndtest.Driver(t)
	for _, call := range []string{"clEnqueueWriteBuffer", "clEnqueueNDRangeKernel", "clEnqueueReadBuffer"} {
		dev, err := nd.Open("")
		ndtest.Check(t, err)
		q, err := dev.Queue()
		ndtest.Check(t, err)
		name, repair := q.Device().Info().Name, cltest.Fail(t, call, cl.OutOfResources)
		xs := make([]float32, 1<<14)
		err = stream.Read(t.Context(), dev, xs, stream.From(slices.Clone(xs)), stream.ChunkBytes(8<<10))
		repair()
		ndtest.WantError(t, err, name, call)
		_ = dev.Close()
	}
}

func TestConcurrentEvaluationsShareADevice(t *testing.T) {
	dev := ndtest.Device(t)
	var group sync.WaitGroup
	for seed := range uint64(3) {
		group.Go(func() {
			xs, ys, got := wholeNumbers(1536, seed), wholeNumbers(1536, 9), make([]float32, 1536)
			err := stream.Read(t.Context(), dev, got, nd.Add(nd.Mul(2, stream.From(xs)), stream.From(ys)), stream.ChunkBytes(4<<10))
			for i := range got {
				if err != nil || got[i] != 2*xs[i]+ys[i] {
					t.Errorf("element %d is %v, with the error %v", i, got[i], err)
					return
				}
			}
		})
	}
	group.Wait()
}
