package split_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
	"github.com/clove/clove/split"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expect[T any](t testing.TB, got, want T, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, options...); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func hosts(t testing.TB, n int) []*nd.Device {
	devices := make([]*nd.Device, n)
	for i := range devices {
		devices[i] = must(nd.Open("host"))
		t.Cleanup(func() { ndtest.Check(t, devices[i].Close()) })
	}
	return devices
}

// mixed returns the environment's device between two host engines.
func mixed(t testing.TB) []*nd.Device { return slices.Insert(hosts(t, 2), 1, ndtest.Device(t)) }

func ramp(n int) []int32 {
	values := make([]int32, n)
	for i := range values {
		values[i] = int32(i)
	}
	return values
}

func TestSharesFollowTheWeights(t *testing.T) {
	devices := hosts(t, 3)
	for _, test := range []struct {
		rows    int
		weights split.Weights
		want    [][3]int // device, start, stop
	}{
		{10, split.Weights{1, 1, 1}, [][3]int{{0, 0, 3}, {1, 3, 7}, {2, 7, 10}}},
		{100, split.Weights{6, 3, 1}, [][3]int{{0, 0, 60}, {1, 60, 90}, {2, 90, 100}}},
		{8, split.Weights{0, 3, 1}, [][3]int{{1, 0, 6}, {2, 6, 8}}},
		{8, split.Weights{1, 1, 0}, [][3]int{{0, 0, 4}, {1, 4, 8}}},
		{2, split.Weights{1, 1, 1}, [][3]int{{0, 0, 1}, {2, 1, 2}}},
		{0, split.Weights{0, 1, 1}, [][3]int{{1, 0, 0}}},
		{4, split.Weights{math.MaxFloat64, 1, math.MaxFloat64}, [][3]int{{0, 0, 2}, {2, 2, 4}}},
		{math.MaxInt, split.Weights{1, 1, 0}, [][3]int{{0, 0, 1 << 62}, {1, 1 << 62, math.MaxInt}}},
	} {
		var got [][3]int
		for i, p := range must(split.NewLayout(devices, test.rows, test.weights)).Parts() {
			expect(t, p.Index, i)
			got = append(got, [3]int{slices.Index(devices, p.Device), p.Start, p.Stop})
		}
		expect(t, got, test.want)
	}
}

func TestAnyLayoutKeepsTheRowsAndTheirHalos(t *testing.T) {
	ctx, devices := t.Context(), hosts(t, 4)
	rapid.Check(t, func(r *rapid.T) {
		rows, width := rapid.IntRange(0, 12).Draw(r, "rows"), rapid.IntRange(0, 3).Draw(r, "width")
		halo := rapid.SampledFrom([]int{0, 1, 2, 5, math.MaxInt}).Draw(r, "halo")
		weights := rapid.SliceOfN(rapid.SampledFrom([]float64{0, 1, 4}), 4, 4).Draw(r, "weights")
		weights[rapid.IntRange(0, 3).Draw(r, "nonzero")]++
		l := must(split.NewLayout(devices, rows, split.Weights(weights), split.Halo(halo)))
		check := func(what string, a *split.Array, want []int32) {
			if got := must(split.Gather[int32](ctx, a)); !slices.Equal(got, want) || !slices.Equal(a.Shape(), []int{rows, width}) {
				r.Fatalf("%s: got %v of shape %v, want %v", what, got, a.Shape(), want)
			}
			for _, p := range l.Parts() {
				reach := min(halo, rows)
				want := want[max(p.Start-reach, 0)*width : min(p.Stop+reach, rows)*width]
				if got := must(nd.Get[int32](ctx, p.Device, a.Padded(p))); !slices.Equal(got, want) {
					r.Fatalf("%s: part %d has %v, want %v", what, p.Index, got, want)
				}
			}
		}
		data, negated := ramp(rows*width), ramp(rows*width)
		for i := range negated {
			negated[i] *= -1
		}
		x := must(split.Scatter(ctx, l, data, rows, width))
		defer x.Close()
		check("Scatter", x, data)

		y := must(split.Map(ctx, l, func(p split.Part) nd.Value { return nd.Neg(x.Local(p)) }))
		defer y.Close()
		check("Map", y, negated)

		whole := must(nd.From(devices[1], data, rows, width))
		defer whole.Close()
		z := must(split.Eval(ctx, l, nd.Neg(whole)))
		defer z.Close()
		check("Eval", z, negated)

		ndtest.Check(t, l.Each(ctx, func(ctx context.Context, p split.Part) error { return nd.Assign(ctx, x.Local(p), y.Local(p)) }))
		ndtest.Check(t, x.Exchange(ctx))
		check("Exchange", x, negated)
	})
	for _, dev := range devices {
		expect(t, dev.Stats().InUse, 0)
	}
}

func TestStructsScatterAndGather(t *testing.T) {
	type body struct {
		Position [200]float32
		ID       int32
	}
	bodies := make([]body, 5)
	for i := range bodies {
		bodies[i].ID, bodies[i].Position[199] = int32(i), float32(-i)
	}
	a := must(split.Scatter(t.Context(), must(split.NewLayout(mixed(t), 5)), bodies))
	defer a.Close()
	expect(t, must(split.Gather[body](t.Context(), a)), bodies)
}

func TestReductionsCombineInTheOrderOfTheRows(t *testing.T) {
	ctx, l := t.Context(), must(split.NewLayout(hosts(t, 3), 3))
	x := must(split.Scatter(ctx, l, []float32{1e8, 2, -1e8, float32(math.NaN()), 1, 3}, 3, -1))
	defer x.Close()
	// The parts end in the opposite order, in which the 1 would be lost.
	done := []chan struct{}{make(chan struct{}), make(chan struct{}), make(chan struct{}), make(chan struct{})}
	close(done[3])
	expect(t, must(split.Sum[float32](ctx, l, func(p split.Part) nd.Value {
		<-done[p.Index+1]
		defer close(done[p.Index])
		return x.Local(p).Slice("0, 0")
	})), []float32{1})

	row := func(p split.Part) nd.Value { return x.Local(p).Slice("0") }
	expect(t, fmt.Sprint(must(split.Min[float64](ctx, l, row)), must(split.Max[float32](ctx, l, row))), "[-1e+08 NaN] [1e+08 NaN]")
	digit := func(p split.Part) nd.Value { return nd.Const(int64(p.Index + 1)) }
	expect(t, must(split.Reduce(ctx, l, digit, func(a, b int64) int64 { return 10*a + b })), []int64{123})
}

func TestDeviceWithNoRowsIsLeftAlone(t *testing.T) {
	ctx, devices := t.Context(), hosts(t, 3)
	l := must(split.NewLayout(devices, 2, split.Halo(1)))
	x := must(split.Scatter(ctx, l, []int32{-4, -7}))
	defer x.Close()
	ndtest.Check(t, x.Exchange(ctx))
	expect(t, must(split.Max[int32](ctx, l, func(p split.Part) nd.Value { return nd.Max(x.Local(p)) })), []int32{-4})
	expect(t, devices[1].Stats().Allocated, 0)

	l = must(split.NewLayout(devices, 0))
	empty := must(split.Scatter(ctx, l, []int32{}, 0, 2))
	expect(t, must(split.Sum[int64](ctx, l, func(p split.Part) nd.Value { return nd.Sum(empty.Local(p), nd.Axis(0)) })), []int64{0, 0})
}

func TestDrawsAreTheSameHoweverTheyAreSplit(t *testing.T) {
	const rows, width = 101, 7
	ctx, devices := t.Context(), mixed(t)
	for name, whole := range map[string]nd.Expr{
		"uniform":  random.Uniform(random.New(1), nd.Float32, 0, 1, rows, width),
		"integers": random.Integers(random.NewThreefry(2), nd.Int16, -9, 1000, rows, width),
	} {
		t.Run(name, func(t *testing.T) {
			want := ndtest.Get[float64](t, devices[0], whole)
			for _, weights := range []split.Weights{{1, 1, 1}, {1, 9, 3}, {0, 1, 0}} {
				a := must(split.Eval(ctx, must(split.NewLayout(devices, rows, weights)), whole))
				expect(t, must(split.Gather[float64](ctx, a)), want)
				ndtest.Check(t, a.Close())
			}
		})
	}
	normal, l := random.Normal(random.New(3), nd.Float64, 0, 1, rows, width), must(split.NewLayout(hosts(t, 4), rows))
	a := must(split.Map(ctx, l, func(p split.Part) nd.Value { return p.Rows(normal) }))
	defer a.Close()
	expect(t, must(split.Gather[float64](ctx, a)), ndtest.Get[float64](t, devices[0], normal))
}

func TestEachDeviceDrawsOnlyItsShare(t *testing.T) {
	// Computing all of this would take days, and storing it 4 PiB.
	const rows = 1 << 47
	devices := append(hosts(t, 1), ndtest.Open(t))
	whole := random.Uniform(random.New(1), nd.Float32, 0, 1, rows, 8)
	last := must(split.NewLayout(devices, rows, split.Weights{rows - 32, 32})).Parts()[1]
	got := ndtest.Get[float32](t, last.Device, last.Rows(whole))
	expect(t, got, ndtest.Get[float32](t, devices[0], whole.Slice("-32:")))
	stats := last.Device.Stats()
	expect(t, [2]int64{stats.Launches, stats.Allocated}, [2]int64{1, 32 * 8 * 4})
}

func TestPartsRunConcurrently(t *testing.T) {
	var arrived sync.WaitGroup
	arrived.Add(3)
	ndtest.Check(t, must(split.NewLayout(hosts(t, 3), 9)).Each(t.Context(), func(context.Context, split.Part) error {
		arrived.Done()
		arrived.Wait()
		return nil
	}))
}

func TestFailureNamesItsPartAndStopsTheOthers(t *testing.T) {
	devices, cause := mixed(t), errors.New("the cause")
	l := must(split.NewLayout(devices, 9))
	err := l.Each(t.Context(), func(ctx context.Context, p split.Part) error {
		if p.Index == 1 {
			return cause
		}
		<-ctx.Done()
		return ctx.Err()
	})
	if want := fmt.Sprintf("split: rows 3:6 on %s: the cause", devices[1]); !errors.Is(err, cause) || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if a, err := split.Scatter(ended, l, ramp(9)); a != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("with an ended context, got %v and %v", a, err)
	}
}

func TestFailureLeavesNoResultAndNoMemory(t *testing.T) {
	ctx, devices := t.Context(), hosts(t, 2)
	small := must(nd.Open("host", nd.MemoryLimit(1024)))
	defer small.Close()
	a, err := split.Scatter(ctx, must(split.NewLayout(append(devices[:1:1], small), 4096)), ramp(4096))
	if a != nil || !errors.Is(err, nd.ErrOutOfMemory) || devices[0].Stats().InUse != 0 {
		t.Errorf("got %v and %v, with %d bytes in use", a, err, devices[0].Stats().InUse)
	}
	x := must(split.Scatter(ctx, must(split.NewLayout(devices, 4, split.Halo(1))), ramp(4)))
	ndtest.Check(t, devices[1].Close())
	if got, err := split.Gather[int32](ctx, x); got != nil || !errors.Is(err, nd.ErrClosed) {
		t.Errorf("got %v and %v", got, err)
	}
	ndtest.WantError(t, x.Exchange(ctx), fmt.Sprintf("split: rows 2:4 on %s: device %[1]s is closed", devices[1]))
}

func second[T any](_ T, err error) error { return err }

func TestBadArgumentsAreErrors(t *testing.T) {
	ctx, devices := t.Context(), hosts(t, 2)
	l, other := must(split.NewLayout(devices, 5)), must(split.NewLayout(devices, 5))
	x, closed := must(split.Scatter(ctx, l, ramp(5))), must(split.Scatter(ctx, l, ramp(5)))
	ndtest.Check(t, errors.Join(closed.Close(), closed.Close(), (*split.Array)(nil).Close(), new(split.Replica).Close()))
	local := func(p split.Part) nd.Value { return x.Local(p) }
	moved := l.Parts()[0]
	moved.Index = 7
	for _, test := range []struct {
		want string
		err  error
	}{
		{"no devices", second(split.NewLayout(nil, 5))},
		{"device 1 is nil", second(split.NewLayout([]*nd.Device{devices[0], nil}, 5))},
		{"rows is -1", second(split.NewLayout(devices, -1))},
		{"halo is -1", second(split.NewLayout(devices, 5, split.Halo(-1)))},
		{"1 weights for 2 devices", second(split.NewLayout(devices, 5, split.Weights{1}))},
		{"[0 0]", second(split.NewLayout(devices, 5, split.Weights{0, 0}))},
		{"[2 -1]", second(split.NewLayout(devices, 5, split.Weights{2, -1}))},
		{"[1 NaN]", second(split.NewLayout(devices, 5, split.Weights{1, math.NaN()}))},
		{"[1 +Inf]", second(split.NewLayout(devices, 5, split.Weights{1, math.Inf(1)}))},
		{"shape (10) does not have the layout's 5 rows", second(split.Scatter(ctx, l, ramp(10)))},
		{"(5, 3)", second(split.Scatter(ctx, l, ramp(10), 5, 3))},
		{"(2, 2)", second(split.Replicate(ctx, l, ramp(5), 2, 2))},
		{"string", second(split.Scatter(ctx, l, make([]string, 5)))},
		{"layout is nil", second(split.Scatter(ctx, nil, ramp(5)))},
		{"layout is nil", second(split.Sum[int32](ctx, new(split.Layout), local))},
		{"layout is nil", split.Part{}.Rows(nd.Full(1, 5)).Err()},
		{"value is nil", second(split.Eval(ctx, l, nil))},
		{"shape () does not", second(split.Eval(ctx, l, nd.Full(1)))},
		{"value is nil", second(split.Map(ctx, l, func(split.Part) nd.Value { return nil }))},
		{"does not have the part's", second(split.Map(ctx, l, func(p split.Part) nd.Value { return nd.Sum(x.Local(p)) }))},
		{"those of the first part", second(split.Map(ctx, l, func(p split.Part) nd.Value { return nd.Full(1, p.Stop-p.Start, p.Index+1) }))},
		{"shape (2) cannot be combined with the first part's (3)", second(split.Sum[int32](ctx, l, local))},
		{"not one of the array's layout", second(split.Map(ctx, other, local))},
		{"not one of the array's layout", x.Local(moved).Err()},
		{"function is nil", l.Each(ctx, nil)},
		{"function is nil", second(split.Map(ctx, l, nil))},
		{"function is nil", second(split.Reduce[int32](ctx, l, local, nil))},
		{"does not cast safely", second(split.Gather[int8](ctx, x))},
		{"is closed", second(split.Gather[int32](ctx, closed))},
		{"array is nil", second(split.Gather[int32](ctx, nil))},
		{"array is nil", new(split.Array).Exchange(ctx)},
		{"array is nil", (*split.Replica)(nil).Local(moved).Err()},
		{"device is nil", second(split.Measure(ctx, []*nd.Device{nil}))},
	} {
		ndtest.WantError(t, test.err, test.want)
	}
}

func TestMeasureGivesWeightsAndKeepsNoMemory(t *testing.T) {
	inOneTier(t)
	devices := []*nd.Device{must(nd.Open("host", nd.MemoryLimit(1<<20))), ndtest.Open(t, nd.MemoryLimit(16<<20))}
	defer devices[0].Close()
	weights := must(split.Measure(t.Context(), devices))
	t.Log(devices, weights)
	ndtest.Check(t, second(split.NewLayout(devices, 100, weights)))
	for i, dev := range devices {
		if stats := dev.Stats(); weights[i] <= 0 || stats.Launches == 0 || stats.InUse+stats.Pooled != 0 {
			t.Errorf("%s has the weight %v, and %+v", dev, weights[i], stats)
		}
	}
}
