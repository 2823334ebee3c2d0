package nd_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func TestMedianAndQuantileMatchNumPy(t *testing.T) {
	dev, nan := ndtest.Device(t), math.NaN()
	x := ndtest.From(t, dev, []float32{7, 1, -4, 10, 2.5, 3, 8, 0, 6, -1, 9, 4}, 2, 3, 2)
	integers := ndtest.From(t, dev, []int8{127, -128, 125, 126})
	holed := ndtest.From(t, dev, []float32{1, float32(nan), 2, 3, 4, 5}, 2, 3)
	cases := []struct {
		name  string
		e     nd.Expr
		dtype nd.DType
		shape []int
		want  []float64
	}{
		{"median", nd.Median(x), nd.Float32, nil, []float64{3.5}},
		{"quantile", nd.Quantile(x, 0.3), nd.Float32, nil, []float64{1.45}},
		{"median of nothing", nd.Median(x.Slice(":0")), nd.Float32, nil, []float64{nan}},
		{"median on an axis", nd.Median(x, nd.Axis(1)), nd.Float32, []int{2, 2}, []float64{2.5, 3, 8, 0}},
		{"median on two axes", nd.Median(x, nd.Axes(0, 2)), nd.Float32, []int{3}, []float64{4, 2.5, 3.5}},
		{"median on no axes", nd.Median(integers, nd.Axes()), nd.Float64, []int{4}, []float64{127, -128, 125, 126}},
		{"median of integers", nd.Median(integers), nd.Float64, nil, []float64{125.5}},
		{"median with NaN", nd.Median(holed, nd.Axis(1), nd.KeepDims), nd.Float32, []int{2, 1}, []float64{nan, 4}},
		{"quantile with NaN", nd.Quantile(holed, 0, nd.Axis(1)), nd.Float32, []int{2}, []float64{nan, 3}},
		{"quantile of integers", nd.Quantile(integers, 0.5), nd.Float64, nil, []float64{125.5}},
		{"the whole quantile of integers", nd.Quantile(integers, 1), nd.Int8, nil, []float64{127}},
		{"quantile of no rows", nd.Quantile(x.Slice(":0"), 0.5, nd.Axis(1)), nd.Float32, []int{0, 2}, nil},
		{"quantile on two axes", nd.Quantile(x, 0.75, nd.Axes(0, 2), nd.KeepDims), nd.Float32, []int{1, 3, 1}, []float64{7.25, 7, 5.25}},
		{"several quantiles", nd.Quantile(x, ndtest.From(t, dev, []float64{0, 0.25, 0.9, 1}), nd.Axis(1)), nd.Float64, []int{4, 2, 2},
			[]float64{-4, 1, 6, -1, -0.75, 2, 7, -0.5, 6.1, 8.6, 8.8, 3.2, 7, 10, 9, 4}},
	}
	if !sortsEveryWay(t) {
		cases = cases[:1]
	}
	for _, c := range cases {
		if c.e.DType() != c.dtype || !slices.Equal(c.e.Shape(), c.shape) {
			t.Errorf("%s is %v%v, want %v%v; error %v", c.name, c.e.DType(), c.e.Shape(), c.dtype, c.shape, c.e.Err())
			continue
		}
		near := func(a, b float64) bool { return math.Abs(a-b) < 1e-6 || math.IsNaN(a) && math.IsNaN(b) }
		if got := ndtest.Get[float64](t, dev, c.e); !slices.EqualFunc(got, c.want, near) {
			t.Errorf("%s is %v, want %v", c.name, got, c.want)
		}
	}
}

func TestQuantileOfFloat32NeedsNoFloat64(t *testing.T) {
	dev := ndtest.Driver(t)
	x := ndtest.From(t, dev, []float32{0.5, 0.25, 1})
	steps, err := nd.Explain(dev, nd.Median(x), nd.Quantile(x, 0.3), nd.Quantile(x, x))
	if err != nil || strings.Contains(steps, "double") {
		t.Errorf("error %v, or the kernels mention double:\n%s", err, steps)
	}
}

func TestMedianOfLongColumns(t *testing.T) {
	needEveryWay(t)
	const n = 1001
	c := integerKeys[int16]().along(0, nd.Ascending, n, 3)
	sorted, _ := c.first(c.data, c.shape, 0, n, nd.Ascending)
	middle := sorted[n/2*3:]
	wantSameBits(t, "the medians", nd.Median(c.array(t), nd.Axis(0)), []float64{float64(middle[0]), float64(middle[1]), float64(middle[2])})
}

// checkRanks compares the median and some quantiles of each column with those of a sorted list.
func checkRanks[T int8 | uint32 | int64 | float32 | float64](t *testing.T, data []T, columns int) {
	t.Helper()
	dev, n := ndtest.Device(t), len(data)/columns
	x, wide := ndtest.From(t, dev, data, n, columns), nd.Float64
	check := func(name string, e nd.Expr, q float64) {
		t.Helper()
		for column, got := range ndtest.Get[float64](t, dev, e.AsType(wide)) {
			line := make([]float64, n)
			for i := range line {
				line[i] = float64(data[i*columns+column])
			}
			slices.Sort(line) // NaN first
			whole, rest := math.Modf(q * float64(n-1))
			want := (1-rest)*line[int(whole)] + rest*line[min(int(whole)+1, n-1)] + 0*line[0]
			if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-6*math.Abs(want) {
				t.Errorf("the %s %v of %d %T in column %d is %v, want %v", name, q, n, data, column, got, want)
			}
		}
	}
	check("median", nd.Median(x, nd.Axis(0)), 0.5)
	for _, q := range []float64{0, 0.37, 1}[:3*oneIf(sortsEveryWay(t))] {
		check("quantile", nd.Quantile(x.AsType(wide).T(), q, nd.Axis(1)), q)
	}
}

func TestMedianAndQuantileOfLongRowsSortNothing(t *testing.T) {
	needEveryWay(t)
	dev, random := ndtest.Device(t), rand.New(rand.NewPCG(8, 9))
	for _, n := range []int{514, longRow(t) - 1, longRow(t)} {
		// The columns differ everywhere, tie at the middle, tie up to the middle, and hold a NaN.
		floats := make([]float32, 0, 4*n)
		for _, i := range random.Perm(n) {
			floats = append(floats, random.Float32()-0.3, float32(i%3), float32(2*i/n), float32(i))
		}
		floats[4*(n/3)+3] = float32(math.NaN())
		checkRanks(t, floats, 4)
		checkRanks(t, integerKeys[int8]().random(n), 1)
		checkRanks(t, slices.Repeat([]uint32{math.MaxUint32}, n), 1)
		checkRanks(t, integerKeys[int64]().rising(n), 1)
	}
	x := ndtest.From(t, dev, make([]float32, 1000))
	if steps, err := nd.Explain(dev, nd.Median(x), nd.Quantile(x, 0.9)); err != nil || regexp.MustCompile(`(?m)^step .*sort`).MatchString(steps) {
		t.Errorf("error %v, or a step sorts:\n%s", err, steps)
	}
}

func TestMedianOfComplexNumbers(t *testing.T) {
	needEveryWay(t)
	wantSameBits(t, "the median", nd.Median(ndtest.From(t, ndtest.Device(t), []complex64{1 + 5i, 1 + 2i, 3, 0})), []complex64{1 + 3.5i})
}

func TestQuantileRefusesAnArrayOutOfRange(t *testing.T) {
	needEveryWay(t)
	dev := ndtest.Device(t)
	q := ndtest.From(t, dev, []float32{0.5, 1.5})
	if _, err := nd.Get[float32](t.Context(), dev, nd.Quantile(q, q)); !errors.Is(err, nd.ErrData) {
		t.Errorf("got %v, want a failure on data", err)
	}
}
