package nd_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// ramp is n small whole numbers, on which float arithmetic is exact.
func ramp(n, period int) []float32 {
	data := make([]float32, n)
	for i := range data {
		data[i] = float32(i % period)
	}
	return data
}

// spent returns what a device launched, built and allocated during work.
func spent(dev *nd.Device, work func()) nd.Stats {
	before := dev.Stats()
	work()
	after := dev.Stats()
	return nd.Stats{
		Launches: after.Launches - before.Launches, Builds: after.Builds - before.Builds,
		Allocated: after.Allocated - before.Allocated, Downloaded: after.Downloaded - before.Downloaded,
	}
}

// scaled is n, or small on a simulator.
func scaled(dev *nd.Device, n, small int) int {
	if ndtest.IsSimulator(dev) {
		return small
	}
	return n
}

func TestElementwiseFormulaIsOneLaunchAndOnlyItsResult(t *testing.T) {
	dev := ndtest.Open(t)
	const n = 1 << 12
	xs, ys := ramp(n, 7), ramp(n, 11)
	x, y := ndtest.From(t, dev, xs), ndtest.From(t, dev, ys)
	var z *nd.Array
	cost := spent(dev, func() { z = ndtest.Eval(t, dev, nd.Add(nd.Mul(2, x), nd.Mul(3, y))) })
	if cost.Launches != 1 || cost.Allocated != 4*n {
		t.Errorf("%d launches and %d bytes, want 1 and %d", cost.Launches, cost.Allocated, 4*n)
	}
	for i, got := range ndtest.Get[float32](t, dev, z) {
		if want := 2*xs[i] + 3*ys[i]; got != want {
			t.Fatalf("z[%d] = %v, want %v", i, got, want)
		}
	}
}

func TestReducedFormulaIsAtMostTwoLaunchesAndNoTemporary(t *testing.T) {
	dev := ndtest.Open(t)
	n := scaled(dev, 1<<20, 1<<14) + 3
	xs, ys := ramp(n, 3), ramp(n, 4)
	x, y := ndtest.From(t, dev, xs), ndtest.From(t, dev, ys)
	var got, want float32
	for i := range xs {
		want += (xs[i] - ys[i]) * (xs[i] - ys[i])
	}
	cost := spent(dev, func() { got = ndtest.Scalar[float32](t, dev, nd.Sum(nd.Pow(nd.Sub(x, y), 2))) })
	if got != want || cost.Launches > 2 || cost.Allocated > int64(n)/8 {
		t.Errorf("got %v in %d launches and %d bytes; want %v, at most 2, and no array", got, cost.Launches, cost.Allocated, want)
	}
}

func TestMeanAndNormOfAFormulaTakeLittleMoreThanTheirResult(t *testing.T) {
	dev := ndtest.Open(t)
	n := scaled(dev, 1<<19, 1<<8)
	xs := ramp(2*n, 7)
	x := nd.Mul(2, ndtest.From(t, dev, xs))
	means, norms := make([]float64, n), make([]float64, n)
	for i := range n {
		means[i], norms[i] = float64(xs[2*i]+xs[2*i+1]), 2*math.Hypot(float64(xs[i]), float64(xs[n+i]))
	}
	check := func(e nd.Expr, want []float64) {
		var z *nd.Array
		if cost := spent(dev, func() { z = ndtest.Eval(t, dev, e) }); cost.Allocated >= int64(4*n+2*n) {
			t.Errorf("%d bytes, for a result of %d", cost.Allocated, 4*n)
		}
		expectNear(t, ndtest.Get[float32](t, dev, z), want)
	}
	check(nd.Mean(x.Reshape(n, 2), nd.Axis(1)), means)
	check(nd.Norm(x.Reshape(2, n), nd.Axis(0)), norms)
}

func TestReductionIsNotOverwrittenWhileItIsNeeded(t *testing.T) {
	dev := thoroughDevice(t)
	const n = 10_000
	sums := nd.Sum(nd.Arange(nd.Int64, 0, 2*n, 1).Reshape(n, 2), nd.Axis(1))
	each := func(f func(i int64) int64) (all []int64) {
		for i := range int64(n) {
			all = append(all, f(i))
		}
		return all
	}
	mirrored := each(func(i int64) int64 { return 4*(n-1-i) + 2 })
	expect(t, dev, nd.Add(sums.Slice("::-1"), 1), mirrored...)
	expect(t, dev, nd.Add(nd.Take(sums, nd.Arange(nd.Int64, n-1, -1, -1)), 1), mirrored...)
	expect(t, dev, nd.Sub(sums, sums.Slice("0")), each(func(i int64) int64 { return 4 * i })...)
	both, err := nd.EvalAll(t.Context(), dev, nd.Neg(sums), sums)
	ndtest.Check(t, err)
	expect(t, dev, both[0], each(func(i int64) int64 { return -4*i - 1 })...)
	expect(t, dev, both[1], each(func(i int64) int64 { return 4*i + 1 })...)
}

func TestChangingScalarsOffsetsAndLengthsBuildsNothing(t *testing.T) {
	dev := ndtest.Open(t)
	xs := ramp(300, 300)
	x := ndtest.From(t, dev, xs)
	round := func(i int) {
		got := ndtest.Get[float32](t, dev, nd.Add(nd.Mul(x.Slice("?:?", i, 100+3*i), float64(i)/2), i))
		for j := range 100 + 2*i {
			if want := xs[i+j]*float32(i)/2 + float32(i); got[j] != want {
				t.Fatalf("round %d: element %d is %v, want %v", i, j, got[j], want)
			}
		}
	}
	if first := spent(dev, func() { round(0) }); first.Builds != 1 && !ndtest.IsHost(dev) {
		t.Errorf("the first round built %d programs, want 1", first.Builds)
	}
	for i := 1; i < 40; i++ {
		if cost := spent(dev, func() { round(i) }); cost.Builds != 0 {
			t.Fatalf("round %d built %d programs", i, cost.Builds)
		}
	}
}

func TestLaunchesOfTypicalGraphs(t *testing.T) {
	dev := ndtest.Open(t)
	a := ndtest.From(t, dev, ramp(64*32, 5), 64, 32)
	row := ndtest.From(t, dev, ramp(32, 5))
	shifted := nd.Sin(nd.Add(a, 1))
	for name, c := range map[string]struct {
		values []nd.Value
		steps  int
	}{
		"views, casts and broadcasts fuse":     {[]nd.Value{nd.Mul(nd.Add(a, row).T().Flip().Reshape(-1).AsType(nd.Int32), 2)}, 1},
		"gathers, pads and ranges fuse":        {[]nd.Value{nd.Pad(nd.Take(nd.Mul(a, 2), nd.Arange(nd.Int32, 0, 9, 2), nd.Axis(0), nd.ClipIndices), [][2]int{{1, 1}})}, 1},
		"a stencil of an array is one kernel":  {[]nd.Value{nd.Add(a.Slice("1:"), a.Slice(":-1"))}, 1},
		"a node under two views is not stored": {[]nd.Value{nd.Add(shifted.Slice("1:"), shifted.Slice(":-1"))}, 1},
		"a costly broadcast node is stored":    {[]nd.Value{nd.Mul(a, nd.Gamma(row))}, 2},
		"a cheap broadcast node is not":        {[]nd.Value{nd.Mul(a, nd.Add(row, 1))}, 1},
		"outputs of one shape share a kernel":  {[]nd.Value{shifted, nd.Mul(shifted, 2), nd.Less(a, 2)}, 1},
		"reductions of one shape share one":    {[]nd.Value{nd.Min(shifted), nd.Max(shifted), nd.ArgMax(a)}, 1},
		"a reduction of a gather is one":       {[]nd.Value{nd.Min(nd.Take(a, row.AsType(nd.Int32)))}, 1},
		"an input is computed again, unsaved":  {[]nd.Value{nd.Div(shifted, nd.Sum(shifted, nd.Axis(1), nd.KeepDims))}, 2},
	} {
		text, err := nd.Explain(dev, c.values...)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Count("\n"+text, "\nstep ") + strings.Count(text, "\n  pass ") - strings.Count(text, "\n  pass 1:"); got != c.steps {
			t.Errorf("%s: %d passes, want %d", name, got, c.steps)
		}
		if hasC := strings.Contains(text, "CLOVE_KERNEL"); hasC == ndtest.IsHost(dev) {
			t.Errorf("%s: whether Explain shows OpenCL C is %v on %s", name, hasC, dev)
		}
	}
}

func TestSumOfTenThousandTerms(t *testing.T) {
	dev := ndtest.Device(t)
	xs := ramp(5, 5)
	x := ndtest.From(t, dev, xs).AsType(nd.Int32)
	left, right, factor := x, x, int32(1)
	for i := 1; i < scaled(dev, 10000, 150); i++ {
		left, right, factor = nd.Add(left, nd.Mul(x, i)), nd.Add(nd.Mul(x, i), right), factor+int32(i)
	}
	for _, e := range []nd.Expr{left, right} {
		if got, want := ndtest.Get[int32](t, dev, e), []int32{0, factor, 2 * factor, 3 * factor, 4 * factor}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestChainedStencilsShareLaunchesInTwosOrMore(t *testing.T) {
	dev := ndtest.Open(t)
	n := 48
	want := ramp(n*n, 13)
	u := ndtest.From(t, dev, want, n, n).Expr()
	for range 20 {
		u = nd.Mul(nd.Add(nd.Add(u.Slice(":-2, 1:-1"), u.Slice("2:, 1:-1")), nd.Add(u.Slice("1:-1, :-2"), u.Slice("1:-1, 2:"))), 0.25)
		var next []float32
		for i := 1; i < n-1; i++ {
			for j := i*n + 1; j < (i+1)*n-1; j++ {
				next = append(next, ((want[j-n]+want[j+n])+(want[j-1]+want[j+1]))*0.25)
			}
		}
		want, n = next, n-2
	}
	var got []float32
	if cost := spent(dev, func() { got = ndtest.Get[float32](t, dev, u) }); cost.Launches < 4 || cost.Launches > 10 || !slices.Equal(got, want) {
		t.Errorf("%d launches; got %v, want %v", cost.Launches, got, want)
	}
}

func TestSixtyDoublingsAreOneLaunch(t *testing.T) {
	dev := ndtest.Open(t)
	e := ndtest.From(t, dev, []int64{1, -3}).Expr()
	for range 60 {
		e = nd.Add(e, e)
	}
	var got []int64
	if cost := spent(dev, func() { got = ndtest.Get[int64](t, dev, e) }); cost.Launches != 1 || !slices.Equal(got, []int64{1 << 60, -3 << 60}) {
		t.Errorf("%d launches, and %v", cost.Launches, got)
	}
}

func TestNearestCentreNeverStoresTheDifferences(t *testing.T) {
	dev := ndtest.Open(t)
	const centres, dimensions = 64, 16
	points := scaled(dev, 20000, 8)
	if ndtest.IsFull() {
		points = scaled(dev, 1000000, 8)
	}
	ps, cs := ramp(points*dimensions, 101), ramp(centres*dimensions, 103)
	p, c := ndtest.From(t, dev, ps, -1, dimensions), ndtest.From(t, dev, cs, -1, dimensions)
	nearest := nd.ArgMin(nd.Sum(nd.Square(nd.Sub(p.Slice(":, None"), c)), nd.Axis(2)), nd.Axis(1))
	var got []int64
	cost := spent(dev, func() { got = ndtest.Get[int64](t, dev, nearest) })
	if differences := int64(4 * points * centres * dimensions); cost.Allocated > differences/8 {
		t.Errorf("allocated %d bytes, and the differences take %d", cost.Allocated, differences)
	}
	for i := 0; i < points; i += 1 + points/2000 {
		want, least := 0, float32(math.Inf(1))
		for k := range centres {
			var distance float32
			for j := range dimensions {
				d := ps[i*dimensions+j] - cs[k*dimensions+j]
				distance += d * d
			}
			if distance < least {
				want, least = k, distance
			}
		}
		if got[i] != int64(want) {
			t.Fatalf("point %d is nearest to centre %d, not %d", i, want, got[i])
		}
	}
}

func TestReductionsOfEveryTableShape(t *testing.T) {
	dev := ndtest.Device(t)
	long := scaled(dev, 300001, 5001)
	shapes := [][2]int{{1, 1}, {1, 255}, {2, 256}, {257, 4}, {3, long}, {long, 3}, {64, 68}, {33, 130}}
	if !ndtest.IsSimulator(dev) {
		shapes = append(shapes, [2]int{1024, 1024}, [2]int{1500, 2052}, [2]int{8, 1 << 18}, [2]int{1 << 18, 8})
	}
	for _, shape := range shapes {
		data := tabulate(shape[:], func(at []int) int32 { return int32((at[0]*7919+at[1]*104729)%1009 - 500) })
		a := ndtest.From(t, dev, data.data, shape[:]...)
		for axis := range 2 {
			sums, firsts := make([]int64, shape[1-axis]), make([]int64, shape[1-axis])
			highest := slices.Repeat([]int32{math.MinInt32}, shape[1-axis])
			for i, v := range data.data {
				at := [2]int{i / shape[1], i % shape[1]}
				k := at[1-axis]
				if sums[k] += int64(v); v > highest[k] {
					highest[k], firsts[k] = v, int64(at[axis])
				}
			}
			results, err := nd.EvalAll(t.Context(), dev, nd.Sum(a, nd.Axis(axis)), nd.ArgMax(a, nd.Axis(axis)))
			if err != nil {
				t.Fatal(err)
			}
			for i, want := range [][]int64{sums, firsts} {
				if !slices.Equal(ndtest.Get[int64](t, dev, results[i]), want) {
					t.Errorf("shape %v, axis %d: result %d of (sum, argmax) is wrong", shape, axis, i)
				}
				_ = results[i].Close()
			}
		}
	}
}

func TestTransposeAroundTileEdges(t *testing.T) {
	dev := ndtest.Device(t)
	for _, shape := range [][]int{{1, 16, 16}, {1, 63, 65}, {1, 64, 128}, {3, 129, 17}} {
		data := tabulate(shape, func(at []int) int32 { return int32(at[0]<<20 | at[1]<<10 | at[2]) })
		want := tabulate([]int{shape[0], shape[2], shape[1]}, func(at []int) int32 { return data.at([]int{at[0], at[2], at[1]}) })
		if !slices.Equal(ndtest.Get[int32](t, dev, ndtest.From(t, dev, data.data, shape...).Transpose(0, 2, 1)), want.data) {
			t.Errorf("shape %v is wrong", shape)
		}
	}
}
