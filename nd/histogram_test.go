package nd_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"sort"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func TestCountsAndSumsByKeyMatchALoopAroundTileEdges(t *testing.T) {
	dev := ndtest.Device(t)
	for _, n := range tileEdges(dev) {
		for _, bins := range []int{300, 9000, 20_000} {
			if bins > 300 && (!thorough(dev) || n > 2 && n&1 == 0) {
				continue
			}
			for name, keys := range orderings(dev, n, bins) {
				values, counts, sums := ramp(n, 13), make([]int64, bins), make([]float32, bins)
				for i, key := range keys {
					counts[key]++
					sums[key] += values[i]
				}
				k := ndtest.From(t, dev, keys)
				wantList(t, name+" counts", dev, nd.BinCount(k, bins), counts)
				if thorough(dev) {
					wantList(t, name+" sums", dev, nd.SumByKey(k, ndtest.From(t, dev, values), bins), sums)
				}
			}
		}
	}
}

func TestSumByKeyTakesEveryType(t *testing.T) {
	dev := thoroughDevice(t)
	forEachType(t, func(t *testing.T, dtype nd.DType) {
		x := ndtest.Eval(t, dev, ndtest.From(t, dev, []int32{1, 0, 1, 1, 0}).AsType(dtype))
		keys := x.AsType(nd.Int32)
		if kind := dtype.Kind(); kind != 'f' && kind != 'c' {
			keys = x.Expr()
		}
		wantExactly[int64](t, dev, nd.BinCount(keys, 3), 2, 3, 0)
		for _, bins := range []int{3, 70_000} {
			sums := nd.SumByKey(keys, x, bins)
			if sums.DType() != nd.Sum(x).DType() {
				t.Errorf("the sums are %v", sums.DType())
			}
			wantExactly[int32](t, dev, sums.Slice(":3").AsType(nd.Int32), 0, 3, 0)
		}
	})
}

func TestSumByKeyKeepsPrecision(t *testing.T) {
	dev := thoroughDevice(t)
	n := scaled(dev, 1<<22, 1<<12)
	for _, bins := range []int{1, 1000, 20_000}[:scaled(dev, 3, 1)] {
		sums := nd.SumByKey(nd.Full(int32(0), n), nd.AsExpr(float32(0.1)), bins)
		// One chain of additions would be 4% out.
		if got, want := ndtest.Scalar[float64](t, dev, sums.Slice("0")), float64(n)*float64(float32(0.1)); math.Abs(got/want-1) > 2e-5 {
			t.Errorf("%d bins: got %v, want %v", bins, got, want)
		}
	}
}

func TestSumsOverManyBinsKeepEachBinToItself(t *testing.T) {
	dev, random := thoroughDevice(t), rand.New(rand.NewPCG(4, 4))
	cases := [][2]int{{1001, 6144}, {1001, 6145}, {1 << 16, 1 << 16}, {1<<16 + 1, 1 << 16}, {100_001, 1 << 20}, {100_001, 1<<20 + 1}}
	for _, c := range cases[:scaled(dev, len(cases), 2)] {
		n, bins := c[0], c[1]
		// Most keys are small, some bands are empty, and some samples are in no bin.
		samples, weights, want := make([]float64, n), make([]float64, n), make([]float64, bins)
		for i := range samples {
			key := int(math.Pow(random.Float64(), 30) * float64(bins))
			if weights[i] = float64(random.IntN(9)); i%50 < 4 {
				key = []int{-1, bins + 1, bins - 1, 512}[i%50]
			}
			if i < 2 || key == 512 {
				weights[i] = math.Inf(1)
			}
			if samples[i] = float64(key); key >= 0 && key < bins {
				want[key] += weights[i]
			}
		}
		sums := nd.Histogram(ndtest.From(t, dev, samples), bins, 0, float64(bins), nd.Weights(ndtest.From(t, dev, weights)))
		wantList(t, fmt.Sprint(n, " samples in ", bins, " bins"), dev, sums, want)
	}
}

func TestKeyOutOfRangeIsAnError(t *testing.T) {
	dev := ndtest.Device(t)
	if thorough(dev) && !ndtest.IsSimulator(dev) {
		_, err := nd.Eval(t.Context(), dev, nd.SumByKey(nd.Arange(nd.Int32, 0, 100_001, 1), nd.AsExpr(float32(1)), 100_000))
		ndtest.WantError(t, err, "key 100000 is out of range for 100000 bins")
	}
	values := ndtest.From(t, dev, []float32{1, 2, 3})
	for _, c := range []struct {
		key  int32
		bins int
		text string
	}{
		{-1, 4, "key -1 is out of range for 4 bins"},
		{4, 4, "key 4 is out of range for 4 bins"},
		{9000, 9000, "key 9000 is out of range for 9000 bins"},
		{-5, 20_000, "key -5 is out of range for 20000 bins"},
		{20_000, 20_000, "key 20000 is out of range for 20000 bins"},
	} {
		if c.bins > 4 && !thorough(dev) {
			continue
		}
		keys := ndtest.From(t, dev, []int32{0, c.key, 1})
		uses := []nd.Expr{nd.BinCount(keys, c.bins)}
		if thorough(dev) {
			starts, lists := nd.GroupByKey(keys, values, c.bins)
			uses = append(uses, starts, lists, nd.SumByKey(keys, values, c.bins))
		}
		for _, e := range uses {
			_, err := nd.Eval(t.Context(), dev, e)
			if ndtest.WantError(t, err, c.text); !errors.Is(err, nd.ErrData) {
				t.Errorf("%v is not ErrData", err)
			}
		}
	}
}

func TestHugeUnsignedKeysAndIndicesAreNamed(t *testing.T) {
	dev := ndtest.Device(t)
	huge, values := ndtest.From(t, dev, []uint64{0, 1<<63 + 5, 1}), ndtest.From(t, dev, []float32{1, 2, 3})
	uses := []nd.Expr{nd.BinCount(huge, 4), nd.Take(values, huge)}
	if thorough(dev) {
		_, lists := nd.GroupByKey(huge, values, 4)
		uses = append(uses, lists, nd.SumByKey(huge, values, 4), nd.SumByKey(huge, values, 20_000))
	}
	for _, e := range uses {
		_, err := nd.Eval(t.Context(), dev, e)
		ndtest.WantError(t, err, " 9223372036854775813 is out of range")
	}
}

func TestHistogramPutsEachEdgeInItsOwnBin(t *testing.T) {
	dev, random := thoroughDevice(t), rand.New(rand.NewPCG(3, 3))
	const bins, low, high = 77, -0.3, 2.1
	edges := make([]float32, bins+1)
	for i := range edges {
		edges[i] = float32(low + float64(float64(i)*((high-low)/bins)))
	}
	xs := []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1))}
	for _, edge := range edges {
		xs = append(xs, edge, math.Nextafter32(edge, -9), math.Nextafter32(edge, 9))
	}
	for range scaled(dev, 100_000, 500) {
		xs = append(xs, 3*random.Float32()-0.5)
	}
	weights, counts, sums := ramp(len(xs), 5), make([]int64, bins), make([]float32, bins)
	for i, x := range xs {
		if x >= edges[0] && x <= edges[bins] {
			bin := sort.Search(bins, func(i int) bool { return edges[i] > x }) - 1
			counts[bin]++
			sums[bin] += weights[i]
		}
	}
	x, w := ndtest.From(t, dev, xs), nd.Weights(ndtest.From(t, dev, weights))
	wantList(t, "counts", dev, nd.Histogram(x, bins, low, high), counts)
	wantList(t, "weights", dev, nd.Histogram(x, bins, low, high, w), sums)
	wantList(t, "given edges", dev, nd.HistogramOver(x, ndtest.From(t, dev, edges)), counts)
	wantList(t, "weights in many bins", dev, nd.Histogram(nd.Full(float32(0.5), 2), 9000, 0, 1, nd.Weights(nd.AsExpr(3))).Slice("4499:4502"), []int64{0, 6, 0})
	wantList(t, "weights outside many bins", dev, nd.Sum(nd.Histogram(x, 9000, low, high, w)), []float32{totalOf(sums)})
}

func totalOf(xs []float32) (total float32) {
	for _, x := range xs {
		total += x
	}
	return total
}

// The expected text is NumPy's.
func TestHistogramsFollowNumPy(t *testing.T) {
	dev := thoroughDevice(t)
	x := ndtest.From(t, dev, []int32{1, 2, 2, 3, 10, 11}, 2, 3)
	wantPrinted[int64](t, dev, nd.Histogram(x, 3, 1, 10), "int64 [3] [4 0 1]")
	wantPrinted[int64](t, dev, nd.Histogram(x, 3, 2, 2), "int64 [3] [0 2 0]")
	wantPrinted[int64](t, dev, nd.Histogram(x.Slice(":0"), 2, 0, 1), "int64 [2] [0 0]")
	wantPrinted[int64](t, dev, nd.BinCount(x.Slice(":0"), 0), "int64 [0] []")
	wantPrinted[int64](t, dev, nd.HistogramOver(x, ndtest.From(t, dev, []float64{1.5, 2, 2, 10})), "int64 [3] [0 0 4]")
	_, err := nd.Eval(t.Context(), dev, nd.HistogramOver(x, ndtest.From(t, dev, []float64{1, 3, 2})))
	ndtest.WantError(t, err, "edge 2 is NaN, or less")
}

func TestHistogramsRefuseBadOperands(t *testing.T) {
	x, keys := nd.Full(float32(1), 3), nd.Full(1, 3)
	for text, e := range map[string]nd.Expr{
		"keys must be integers":       nd.BinCount(x, 3),
		"cannot be -1":                nd.BinCount(keys, -1),
		"more than the limit":         nd.BinCount(keys, math.MaxInt),
		"there are no bins":           nd.SumByKey(keys, x, 0),
		"(2)":                         nd.SumByKey(keys, nd.Full(1, 2), 3),
		"two or more, not shape (1)":  nd.HistogramOver(x, nd.Full(1, 1)),
		"must be from 1":              nd.Histogram(x, 0, 0, 1),
		"runs backwards":              nd.Histogram(x, 3, 1, 0),
		"is not finite in float32":    nd.Histogram(x, 3, 0, 1e300),
		"from NaN":                    nd.Histogram(x, 3, math.NaN(), 1),
		"too narrow for float32":      nd.Histogram(x, 100, 1e7, 1e7+1),
		"real numbers, not complex64": nd.Histogram(x.AsType(nd.Complex64), 3, 0, 1),
		"nil":                         nd.Histogram(x, 3, 0, 1, nd.Weights(nil)),
	} {
		ndtest.WantError(t, e.Err(), text)
	}
}
