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

func TestSoftmaxOfShortRowsIsOneKernelOnAGPU(t *testing.T) {
	dev := ndtest.Open(t)
	for _, shape := range [][2]int{{300, 3}, {70, 16}, {5, 101}, {3, 1028}} {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			xs := jumbled(shape[0] * shape[1])
			x := ndtest.From(t, dev, xs, shape[:]...)
			var got []float32
			cost := spent(dev, func() { got = ndtest.Get[float32](t, dev, softmax(x)) })
			expectNear(t, got, plainSoftmax(xs, shape[1]))
			if hasGPUKernels(dev) && cost.Launches != 1 {
				t.Errorf("%d launches", cost.Launches)
			}
		})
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
