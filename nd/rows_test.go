package nd_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// jumbled is n numbers from -4 to 4, in no order.
func jumbled(n int) []float32 {
	data := make([]float32, n)
	for i := range data {
		data[i] = float32(uint32(i+1)*2654435761>>24)/32 - 4
	}
	return data
}

func hasGPUKernels(dev *nd.Device) bool {
	return strings.Contains(dev.String(), "gpu kernels") || strings.Contains(dev.String(), "nvidia kernels")
}

func expectNear(t *testing.T, got []float32, want []float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%d elements, want %d", len(got), len(want))
	}
	for i, w := range want {
		if !(math.Abs(float64(got[i])-w) <= 1e-5*math.Abs(w)+2e-6) {
			t.Fatalf("element %d is %v, want %v", i, got[i], w)
		}
	}
}

// softmax has a square in place of the exponential, which PoCL takes seconds to build.
func softmax(x *nd.Array) nd.Expr {
	w := nd.Square(nd.Sub(x, nd.Max(x, nd.Axis(-1), nd.KeepDims)))
	return nd.Div(w, nd.Sum(w, nd.Axis(-1), nd.KeepDims))
}

func plainSoftmax(xs []float32, columns int) (want []float64) {
	for row := range slices.Chunk(xs, columns) {
		sum, most := 0.0, slices.Max(row)
		for _, x := range row {
			sum += math.Pow(float64(x-most), 2)
		}
		for _, x := range row {
			want = append(want, math.Pow(float64(x-most), 2)/sum)
		}
	}
	return want
}

func plainMoments(row []float32) (mean, deviation float64) {
	for _, x := range row {
		mean += float64(x) / float64(len(row))
	}
	for _, x := range row {
		deviation += (float64(x) - mean) * (float64(x) - mean) / float64(len(row))
	}
	return mean, math.Sqrt(deviation)
}

func TestSoftmaxOfShortRowsIsOneKernelOnADriver(t *testing.T) {
	dev := ndtest.Open(t)
	for _, shape := range [][2]int{{300, 3}, {70, 16}, {5, 101}, {3, 1028}} {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			xs := jumbled(shape[0] * shape[1])
			x := ndtest.From(t, dev, xs, shape[:]...)
			var got []float32
			cost := spent(dev, func() { got = ndtest.Get[float32](t, dev, softmax(x)) })
			expectNear(t, got, plainSoftmax(xs, shape[1]))
			if !ndtest.IsHost(dev) && cost.Launches != 1 {
				t.Errorf("%d launches", cost.Launches)
			}
		})
	}
}

// joinsAllSteps reports whether a device makes passes of scans, and takes work into products.
func joinsAllSteps(dev *nd.Device) bool {
	return !ndtest.IsHost(dev) && !strings.Contains(dev.String(), "rusticl, cpu kernels")
}

// wantOneKernel evaluates a value on a new device, where most drivers must need one launch and no temporary.
func wantOneKernel(t *testing.T, xs []float32, shape []int, value func(x *nd.Array) nd.Expr) (got []float32) {
	t.Helper()
	dev := ndtest.Open(t)
	x := ndtest.From(t, dev, xs, shape...)
	var result *nd.Array
	cost := spent(dev, func() { result = ndtest.Eval(t, dev, value(x)) })
	got = ndtest.Get[float32](t, dev, result)
	alone := spent(dev, func() { ndtest.From(t, dev, got) })
	if joinsAllSteps(dev) && (cost.Launches != 1 || cost.Allocated != alone.Allocated) {
		t.Errorf("%d launches and %d bytes, for a result of %d", cost.Launches, cost.Allocated, alone.Allocated)
	}
	return got
}

func TestRunningTotalsOfARowAreNeverStored(t *testing.T) {
	for _, shape := range [][]int{{9, 252}, {2, 1101}} {
		xs := jumbled(shape[0] * shape[1])
		got := wantOneKernel(t, xs, shape, func(x *nd.Array) nd.Expr {
			path := nd.CumSum(x, nd.Axis(1))
			drawdown := nd.Max(nd.Sub(nd.CumMax(path, nd.Axis(1)), path), nd.Axis(1))
			return nd.Add(drawdown, nd.ArgMin(path, nd.Axis(1)).AsType(nd.Float32))
		})
		var want []float64
		for row := range slices.Chunk(xs, shape[1]) {
			path, peak, low, drawdown, lowAt := 0.0, math.Inf(-1), math.Inf(1), 0.0, 0
			for i, x := range row {
				if path += float64(x); path < low {
					low, lowAt = path, i
				}
				peak = max(peak, path)
				drawdown = max(drawdown, peak-path)
			}
			want = append(want, drawdown+float64(lowAt))
		}
		expectNear(t, got, want)
	}
}

func TestARunningSumAmongOtherPassesNeverFalls(t *testing.T) {
	const rows, columns = 3, 1500
	xs := jumbled(rows * columns)
	for i, x := range xs {
		xs[i] = float32(math.Pow(40, float64(x))) * float32(i%3)
	}
	got := wantOneKernel(t, xs, []int{rows, columns}, func(x *nd.Array) nd.Expr {
		return nd.CumSum(nd.Div(x, nd.Max(x, nd.Axis(1), nd.KeepDims)), nd.Axis(1))
	})
	var want []float64
	for row := range slices.Chunk(xs, columns) {
		sum, most := 0.0, slices.Max(row)
		for _, x := range row {
			sum += float64(x / most)
			want = append(want, sum)
		}
	}
	expectNear(t, got, want)
	for i := range got {
		if i%columns > 0 && (got[i] < got[i-1] || xs[i] == 0 && got[i] != got[i-1]) {
			t.Fatalf("adding %v takes element %d from %v to %v", xs[i], i, got[i-1], got[i])
		}
	}
}

func TestSevenPassesAlongARowAreOneKernel(t *testing.T) {
	const rows, columns, rounds = 5, 75, 6
	xs := jumbled(rows * columns)
	got := wantOneKernel(t, xs, []int{rows, columns}, func(x *nd.Array) nd.Expr {
		y := x.Expr()
		for range rounds {
			y = nd.Abs(nd.Sub(y, nd.Div(nd.Max(y, nd.Axis(1), nd.KeepDims), 2)))
		}
		return y
	})
	var want []float64
	for row := range slices.Chunk(slices.Clone(xs), columns) {
		for range rounds {
			half := slices.Max(row) / 2
			for i, x := range row {
				row[i] = max(x-half, half-x)
			}
		}
		for _, x := range row {
			want = append(want, float64(x))
		}
	}
	expectNear(t, got, want)
}

func TestRowsAreCentredInPlace(t *testing.T) {
	dev := ndtest.Open(t)
	const rows, columns = 4, 70
	xs := jumbled(rows * columns)
	x := ndtest.From(t, dev, xs, rows, columns)
	cost := spent(dev, func() { ndtest.Check(t, nd.Assign(t.Context(), x, nd.Sub(x, nd.Min(x, nd.Axis(1), nd.KeepDims)))) })
	var want []float64
	for row := range slices.Chunk(xs, columns) {
		for _, x := range row {
			want = append(want, float64(x-slices.Min(row)))
		}
	}
	expectNear(t, ndtest.Get[float32](t, dev, x), want)
	if !ndtest.IsHost(dev) && (cost.Launches != 1 || cost.Allocated != 0) {
		t.Errorf("%d launches and %d bytes", cost.Launches, cost.Allocated)
	}
}

func TestRowsTooLongToKeepAreReadAgainByEachPass(t *testing.T) {
	dev := ndtest.Open(t)
	const rows, columns = 2, 8000
	xs := jumbled(rows * columns)
	x := ndtest.From(t, dev, xs, rows, columns)
	// Ten values of each element are alive from the first pass to the second.
	sum, terms := nd.AsExpr(float32(0)), []nd.Expr{}
	for i := range 10 {
		terms = append(terms, nd.Maximum(x, float32(i)/4))
		sum = nd.Add(sum, terms[i])
	}
	value := nd.Max(sum, nd.Axis(1), nd.KeepDims)
	for _, term := range terms {
		value = nd.Sub(value, term)
	}
	var got []float32
	cost := spent(dev, func() { got = ndtest.Get[float32](t, dev, value) })
	var want []float64
	for row := range slices.Chunk(xs, columns) {
		plain := func(x float32) (sum float64) {
			for i := range 10 {
				sum += max(float64(x), float64(i)/4)
			}
			return sum
		}
		most := plain(slices.Max(row))
		for _, x := range row {
			want = append(want, most-plain(x))
		}
	}
	expectNear(t, got, want)
	if !ndtest.IsHost(dev) && cost.Launches != 1 {
		t.Errorf("%d launches", cost.Launches)
	}
}

func TestNormalizedRowsAndTheirMomentsTogether(t *testing.T) {
	dev := ndtest.Device(t)
	const rows, columns = 3 * 7, 40
	xs := jumbled(rows * columns)
	x := ndtest.From(t, dev, xs, 3, 7, columns)
	mean := nd.Mean(x, nd.Axis(2), nd.KeepDims)
	centred := nd.Sub(x, mean)
	deviation := nd.Sqrt(nd.Mean(nd.Square(centred), nd.Axis(2), nd.KeepDims))
	results, err := nd.EvalAll(t.Context(), dev, nd.Div(centred, deviation), deviation)
	if err != nil {
		t.Fatal(err)
	}
	var want [2][]float64
	for row := range slices.Chunk(xs, columns) {
		m, d := plainMoments(row)
		want[1] = append(want[1], d)
		for _, x := range row {
			want[0] = append(want[0], (float64(x)-m)/d)
		}
	}
	for i, result := range results {
		expectNear(t, ndtest.Get[float32](t, dev, result), want[i])
		_ = result.Close()
	}
}

func TestAFunctionOfASumTakesNoKernelOrMemoryOfItsOwnOnAGPU(t *testing.T) {
	dev := ndtest.Open(t)
	const rows, columns = 512, 4
	xs := ramp(rows*columns, 7)
	x := ndtest.From(t, dev, xs, rows, columns)
	var got []float32
	cost := spent(dev, func() { got = ndtest.Get[float32](t, dev, nd.Sqrt(nd.Sum(x, nd.Axis(1)))) })
	var want []float64
	for row := range slices.Chunk(xs, columns) {
		want = append(want, math.Sqrt(float64(row[0]+row[1]+row[2]+row[3])))
	}
	expectNear(t, got, want)
	if hasGPUKernels(dev) && (cost.Launches != 1 || cost.Allocated != 4*rows) {
		t.Errorf("%d launches and %d bytes", cost.Launches, cost.Allocated)
	}
}

// Each of these would be wrong if a row went ahead of the others.
func TestStepsThatNeedOtherRowsWaitForThem(t *testing.T) {
	dev := ndtest.Device(t)
	const n = 96
	xs := ramp(n*n, 11)
	var sums [n]float32
	for i, x := range xs {
		sums[i/n] += x
	}
	total := func(x *nd.Array) nd.Expr { return nd.Sum(x, nd.Axis(1)) }
	for name, c := range map[string]struct {
		assignment func(x *nd.Array) (dst, src nd.Expr)
		want       func(i, j int) float32
	}{
		"the sums as a row": {
			func(x *nd.Array) (_, _ nd.Expr) { return x.Expr(), nd.Add(x, total(x)) },
			func(i, j int) float32 { return xs[i*n+j] + sums[j] },
		},
		"the sums reversed": {
			func(x *nd.Array) (_, _ nd.Expr) { return x.Expr(), nd.Add(x, total(x).Flip().Reshape(n, 1)) },
			func(i, j int) float32 { return xs[i*n+j] + sums[n-1-i] },
		},
		"the sums into a row of their source": {
			func(x *nd.Array) (_, _ nd.Expr) { return x.Slice("-1"), nd.Mul(total(x), 2) },
			func(i, j int) float32 { return map[bool]float32{true: 2 * sums[j], false: xs[i*n+j]}[i == n-1] },
		},
	} {
		x := ndtest.From(t, dev, xs, n, n)
		dst, src := c.assignment(x)
		fresh := ndtest.Get[float32](t, dev, src)
		if err := nd.Assign(t.Context(), dst, src); err != nil {
			t.Fatal(err)
		}
		got := ndtest.Get[float32](t, dev, x)
		for i, element := range got {
			if want := c.want(i/n, i%n); element != want {
				t.Fatalf("%s: element %d is %v, want %v", name, i, element, want)
			}
		}
		if !slices.Equal(fresh, got[len(got)-len(fresh):]) {
			t.Errorf("%s: a new array differs", name)
		}
	}
}

func TestRowsThatLieGigabytesApart(t *testing.T) {
	ndtest.Full(t)
	dev := ndtest.Open(t)
	whole, err := nd.Empty(dev, nd.Uint8, 4, 3<<28)
	ndtest.Check(t, err)
	x := whole.Slice(":, :3")
	ndtest.Check(t, nd.Write(t.Context(), x, []uint8{1, 2, 3, 9, 4, 6, 7, 7, 5, 20, 30, 10}))
	expect[uint8](t, dev, nd.Sub(x, nd.Min(x, nd.Axis(1), nd.KeepDims)), 0, 1, 2, 5, 0, 2, 2, 2, 0, 10, 20, 0)
	expect[int64](t, dev, nd.Add(nd.ArgMax(x, nd.Axis(1)), 1), 3, 1, 1, 2)
}

func TestSumsAddToAnArrayInPlace(t *testing.T) {
	dev := ndtest.Device(t)
	x, totals := ndtest.From(t, dev, []float32{1, 2, 3, 4, 5, 6}, 2, 3), ndtest.From(t, dev, []float32{10, 20, 30, 40})
	odd := totals.Slice("::-2")
	ndtest.Check(t, nd.Assign(t.Context(), odd, nd.Add(odd, nd.Sum(x, nd.Axis(1)))))
	expect[float32](t, dev, totals, 10, 35, 30, 46)
}
