package nd_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func TestProductsDoNotOverflowOnTheWay(t *testing.T) {
	dev := ndtest.Device(t)
	n := scaled(dev, 100_000, 3000)
	list := func(xs ...float64) *nd.Array { return ndtest.From(t, dev, xs) }
	counting := ndtest.Eval(t, dev, nd.Arange(nd.Float64, 0, float64(n), 1))
	for name, c := range map[string]struct {
		x    nd.Value
		want float64
	}{
		"zero first":        {counting.Slice(":1000"), 0},
		"alternating":       {list(slices.Repeat([]float64{0.5, 2}, n/2)...), 1},
		"large, then small": {list(slices.Concat(slices.Repeat([]float64{0x1p900}, n/2), slices.Repeat([]float64{0x1p-900}, n/2), []float64{-3})...), -3},
		"subnormal factors": {list(0x1p-1074, 0x1p-1074, 0x1p1000, 0x1p1000, 5), 5 * 0x1p-148},
		"subnormal result":  {list(0x1p-1000, 0x1p-1000, 0x1p930), 0x1p-1070},
		"really too large":  {list(1e300, 1e300, 1e-100, -1), math.Inf(-1)},
		"really too small":  {list(1e-300, 1e-300, 1e100), 0},
		"infinite factor":   {list(1e-300, 1e-300, math.Inf(1)), math.Inf(1)},
	} {
		if got := ndtest.Scalar[float64](t, dev, nd.Prod(c.x)); got != c.want {
			t.Errorf("Prod, %s: got %v, want %v", name, got, c.want)
		}
		if got := ndtest.Get[float64](t, dev, nd.CumProd(c.x)); got[len(got)-1] != c.want {
			t.Errorf("CumProd, %s: ends in %v, want %v", name, got[len(got)-1], c.want)
		}
	}
	wantList(t, "after a zero", dev, nd.CumProd(counting), make([]float64, n))
	wantPrinted[float64](t, dev, nd.CumProd(list(2, 0, math.Inf(1))), "float64 [3] [2 0 NaN]")
}

func TestProductsOfEveryTypeAndAxisKeepTheirRange(t *testing.T) {
	dev := thoroughDevice(t)
	// The exponents walk far out of range and back, so every running product is known exactly.
	const length, width = 4000, 20
	for _, dtype := range []nd.DType{nd.Float16, nd.Float32, nd.Float64, nd.Complex64, nd.Complex128} {
		factors, running := make([]float64, length*width), make([]float64, length*width)
		for column := range width {
			exponent := 0
			for i := range length {
				step := (column%5 + 1) * (1 - 2*(i/(length/4)%2)) * (1 - 2*(column%2))
				exponent += step
				factors[i*width+column], running[i*width+column] = math.Ldexp(1, step), math.Ldexp(1, exponent)
			}
		}
		x := ndtest.Eval(t, dev, ndtest.From(t, dev, factors, length, width).AsType(dtype))
		want := ndtest.Get[complex128](t, dev, ndtest.From(t, dev, running).AsType(dtype))
		wantList(t, fmt.Sprint(dtype, " down"), dev, nd.CumProd(x, nd.Axis(0)), want)
		wantList(t, fmt.Sprint(dtype, " along"), dev, nd.CumProd(x.T(), nd.Axis(1)).T(), want)
		wantList(t, fmt.Sprint(dtype, " totals"), dev, nd.NaNProd(x, nd.Axis(0)), slices.Repeat([]complex128{1}, width))
	}
}

// The expected text is NumPy's.
func TestComplexScansKeepTheirFirstElement(t *testing.T) {
	dev := thoroughDevice(t)
	wantPrinted[complex64](t, dev, nd.CumProd(ndtest.From(t, dev, []complex64{complex(float32(math.Inf(1)), 0)})), "complex64 [1] [(+Inf+0i)]")
	wantPrinted[complex64](t, dev, nd.CumSum(ndtest.From(t, dev, []complex64{complex(1, float32(math.Copysign(0, -1))), 2})), "complex64 [2] [(1-0i) (3+0i)]")
}

// checkRunningSum checks the sums along the middle axis of non-negative numbers, many of them 0.
func checkRunningSum[T float32 | float64](t *testing.T, dev *nd.Device, shape []int, segment int, eps float64) {
	t.Helper()
	random, length, inner := rand.New(rand.NewPCG(3, 1)), shape[1], shape[2]
	xs, starts := make([]T, sizeOf(shape)), make([]bool, sizeOf(shape))
	for i := range xs {
		xs[i], starts[i] = T(random.IntN(2))*T(math.Exp(4*random.NormFloat64())), segment > 0 && random.IntN(segment) == 0
	}
	options := []nd.CumSumOption{nd.Axis(1)}
	if segment > 0 {
		options = append(options, nd.Segments(ndtest.From(t, dev, starts, shape...)), nd.Exclusive)
	}
	got := ndtest.Get[T](t, dev, nd.CumSum(ndtest.From(t, dev, xs, shape...), options...))
	// The true sums are high + low, by Knuth's two-sum.
	high, low := make([]float64, len(xs)), make([]float64, len(xs))
	for i := range xs {
		x := xs[i]
		if i/inner%length == 0 || starts[i] {
			if segment == 0 {
				high[i] = float64(x)
			}
		} else {
			if segment > 0 {
				x = xs[i-inner]
			}
			if before := got[i-inner]; got[i] < before || x == 0 && got[i] != before {
				t.Fatalf("%v: adding %v takes element %d from %v to %v", shape, x, i, before, got[i])
			}
			high[i] = high[i-inner] + float64(x)
			part := high[i] - high[i-inner]
			low[i] = low[i-inner] + (high[i-inner] - (high[i] - part)) + (float64(x) - part)
		}
		if want := high[i] + low[i]; math.Abs(float64(got[i])-want) > 16*eps*want {
			t.Fatalf("%v: element %d is %v, want %v", shape, i, got[i], want)
		}
	}
}

func TestRunningSumsOfFloatsNeverFall(t *testing.T) {
	dev := ndtest.Device(t)
	long := scaled(dev, 2_200_000, 9000)
	checkRunningSum[float32](t, dev, []int{1, long, 1}, 0, 0x1p-23)
	checkRunningSum[float32](t, dev, []int{1, long / 20, 20}, 0, 0x1p-23)
	if !thorough(dev) {
		return
	}
	for _, shape := range [][]int{{1, long, 1}, {3, long / 3, 1}, {long / 70, 70, 1}, {1, long / 3, 3}, {1, long / 20, 20}, {2, long / 2000, 1000}} {
		checkRunningSum[float64](t, dev, shape, 0, 0x1p-52)
		checkRunningSum[float32](t, dev, shape, shape[1]/2+1, 0x1p-23)
	}
}

func TestALongRunningSumOfOneNumberIsAccurate(t *testing.T) {
	dev := ndtest.Device(t)
	n := scaled(dev, 20_000_000, 9000)
	sums := ndtest.Eval(t, dev, nd.CumSum(nd.Full(float32(0.1), n)))
	want := float64(n) * float64(float32(0.1))
	if got := ndtest.Scalar[float64](t, dev, sums.Slice("-1")); math.Abs(got-want) > 4*0x1p-23*want {
		t.Errorf("the last sum is %v, want %v", got, want)
	}
	if fall := ndtest.Scalar[float32](t, dev, nd.Min(nd.Diff(sums, 1))); fall < 0 {
		t.Errorf("the sum falls by %v", -fall)
	}
}
