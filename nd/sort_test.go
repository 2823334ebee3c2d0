package nd_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// sortsEveryWay reports whether to try every combination, each of which costs a driver a build.
func sortsEveryWay(t *testing.T) bool { return ndtest.IsFull() || ndtest.IsHost(ndtest.Device(t)) }

func needEveryWay(t *testing.T) {
	t.Helper()
	if !sortsEveryWay(t) {
		t.Skip("on a driver this runs with CLOVE_TEST_FULL=1")
	}
}

// longRow is a length that several groups or cores share. The simulator gets less.
func longRow(t *testing.T) int {
	if ndtest.IsSimulator(ndtest.Device(t)) {
		return 2100
	}
	return 70001
}

func TestSortIsStableWhenDescending(t *testing.T) {
	keys := ndtest.From(t, ndtest.Device(t), []int32{4, 9, 4, 9, math.MinInt32})
	wantSameBits(t, "the order", nd.ArgSort(keys, nd.Descending), []int64{1, 3, 0, 2, 4})
}

func TestSortGoesByValueNotByBits(t *testing.T) {
	dev, nan := ndtest.Device(t), float32(math.NaN())
	wantSameBits(t, "integers", nd.Sort(ndtest.From(t, dev, []int32{3, -1, 2, -5})), []int32{-5, -1, 2, 3})
	wantSameBits(t, "floats", nd.Sort(ndtest.From(t, dev, []float32{3, -1, 2, -5})), []float32{-5, -1, 2, 3})
	wantSameBits(t, "with NaN", nd.Sort(ndtest.From(t, dev, []float32{3, nan, 1})), []float32{1, 3, nan})
}

func TestSortOrdersComplexNumbersAsNumPyDoes(t *testing.T) {
	nan := float32(math.NaN())
	z := []complex64{complex(nan, nan), complex(nan, 2), complex(3, nan), complex(nan, 1), complex(1, nan), 5, 2 + 1i, 2 - 1i}
	wantSameBits(t, "the order", nd.ArgSort(ndtest.From(t, ndtest.Device(t), z)), []int64{7, 6, 5, 4, 2, 3, 1, 0})
}

func checkKeyType[T any](k keyType[T]) func(*testing.T) {
	return func(t *testing.T) {
		t.Parallel()
		long := longRow(t)
		for _, direction := range []nd.Direction{nd.Ascending, nd.Descending} {
			for _, shape := range [][]int{{1, long}, {9, 37}, {3, long / 20}} {
				c := k.along(1, direction, shape...)
				c.checkSort(t)
				c.checkArgSort(t)
			}
			k.along(0, direction, long).checkTopK(t, 300)
		}
		k.checkSearch(t, 1000)
	}
}

func TestSortsOrderEveryType(t *testing.T) {
	needEveryWay(t)
	t.Run("bool", checkKeyType(boolKeys))
	t.Run("int8", checkKeyType(integerKeys[int8]()))
	t.Run("int16", checkKeyType(integerKeys[int16]()))
	t.Run("int32", checkKeyType(integerKeys[int32]()))
	t.Run("int64", checkKeyType(integerKeys[int64]()))
	t.Run("uint8", checkKeyType(integerKeys[uint8]()))
	t.Run("uint16", checkKeyType(integerKeys[uint16]()))
	t.Run("uint32", checkKeyType(integerKeys[uint32]()))
	t.Run("uint64", checkKeyType(integerKeys[uint64]()))
	t.Run("float16", checkKeyType(float16Keys))
	t.Run("float32", checkKeyType(float32Keys))
	t.Run("float64", checkKeyType(float64Keys))
	t.Run("complex64", checkKeyType(complexKeys[complex64]()))
	t.Run("complex128", checkKeyType(complexKeys[complex128]()))
}

func TestSortAtEveryEdgeOfATile(t *testing.T) {
	needEveryWay(t)
	edges := []int{1, 8, 48, 128, 256, 1024, 2048, 4096, 4608, 8192, 9216, 16384, 65536, 98304}
	k := integerKeys[int32]()
	for _, edge := range edges {
		for n := edge - 1; n <= edge+1 && n <= 2*longRow(t); n++ {
			reversed := k.rising(n)
			slices.Reverse(reversed)
			for _, data := range [][]int32{k.random(n), k.rising(n), reversed, slices.Repeat([]int32{-7}, n)} {
				c := sortCase[int32]{keyType: k, data: data, shape: []int{n}}
				c.checkArgSort(t)
				c.checkSort(t)
				c.checkTopK(t, n/5)
			}
		}
	}
}

func TestSortAlongAnyAxis(t *testing.T) {
	float32Keys.along(1, nd.Ascending, 3, 4, 5).checkSort(t)
	if !sortsEveryWay(t) {
		return
	}
	rapid.Check(t, func(r *rapid.T) {
		shape := rapid.SliceOfN(rapid.IntRange(0, 5), 1, 3).Draw(r, "shape")
		axis := rapid.IntRange(0, len(shape)-1).Draw(r, "axis")
		shape[axis] = rapid.SampledFrom([]int{0, 1, 3, 50, 1100}).Draw(r, "length")
		c := float32Keys.along(axis, nd.Direction(rapid.IntRange(0, 1).Draw(r, "direction")), shape...)
		c.checkSort(t)
		c.checkArgSort(t)
		c.checkTopK(t, shape[axis]/rapid.SampledFrom([]int{1, 5}).Draw(r, "share"))
	})
}

func TestSortByKeyMovesValues(t *testing.T) {
	dev, k := ndtest.Device(t), integerKeys[int32]()
	for _, n := range []int{11, longRow(t)}[:1+oneIf(sortsEveryWay(t))] {
		c := k.along(1, nd.Descending, 2, n)
		keys, order := k.first(c.data, c.shape, 1, n, nd.Descending)
		values := complexKeys[complex128]().random(2 * n)
		want := make([]complex128, 2*n)
		for i, source := range order {
			want[i] = values[i/n*n+int(source)]
		}
		gotKeys, gotValues := nd.SortByKey(c.array(t), ndtest.From(t, dev, values, 2, n), nd.Descending)
		wantSameBits(t, "the keys", gotKeys, keys)
		wantSameBits(t, "the values", gotValues, want)
	}
}

func TestSortByKeyMovesRowsAndStructs(t *testing.T) {
	needEveryWay(t)
	type body struct{ Mass, Charge float32 }
	dev := ndtest.Device(t)
	keys := ndtest.From(t, dev, []int32{2, 0, 1})
	sorted, rows := nd.SortByKey(keys, ndtest.From(t, dev, []int32{1, 2, 3, 4, 5, 6}, 3, 2))
	wantSameBits(t, "the keys", sorted, []int32{0, 1, 2})
	wantSameBits(t, "rows", rows, []int32{3, 4, 5, 6, 1, 2})
	_, bodies := nd.SortByKey(keys, ndtest.From(t, dev, []body{{1, 2}, {3, 4}, {5, 6}}))
	wantSameBits(t, "structs", bodies, []body{{3, 4}, {5, 6}, {1, 2}})
}

func TestSortInPlace(t *testing.T) {
	needEveryWay(t)
	c := integerKeys[int32]().along(0, nd.Ascending, longRow(t))
	x := c.array(t)
	if err := nd.Assign(t.Context(), x, nd.Sort(x)); err != nil {
		t.Fatal(err)
	}
	wantSameBits(t, "the array", x, slices.Sorted(slices.Values(c.data)))
}

func TestSortReportsAFaultInItsInput(t *testing.T) {
	needEveryWay(t)
	dev := ndtest.Device(t)
	x := ndtest.From(t, dev, []int32{0, 5, 1})
	if _, err := nd.Get[int32](t.Context(), dev, nd.Sort(nd.Take(x, x))); !errors.Is(err, nd.ErrData) {
		t.Errorf("got %v, want an index out of range", err)
	}
}

func TestSortTakesOneMoreCopyAndStoresNoInput(t *testing.T) {
	needEveryWay(t)
	if ndtest.IsSimulator(ndtest.Device(t)) {
		t.Skip("too large for a simulator")
	}
	n := 1 << 19
	if ndtest.IsFull() {
		n = 1 << 26
	}
	byKey := func(x nd.Value, options ...nd.SortOption) []nd.Value {
		keys, values := nd.SortByKey(x, x, options...)
		return []nd.Value{keys, values}
	}
	sort := func(x nd.Value, options ...nd.SortOption) []nd.Value { return []nd.Value{nd.Sort(x, options...)} }
	argSort := func(x nd.Value, options ...nd.SortOption) []nd.Value { return []nd.Value{nd.ArgSort(x, options...)} }
	for _, c := range []struct {
		name         string
		sort         func(nd.Value, ...nd.SortOption) []nd.Value
		dtype        nd.DType
		result, copy int // bytes for each element
	}{
		{"Sort", sort, nd.Int32, 4, 4},
		{"ArgSort", argSort, nd.Int32, 8, 12},
		{"SortByKey", byKey, nd.Int32, 8, 8},
		{"ArgSort", argSort, nd.Complex128, 8, 24},
	} {
		for _, l := range []struct{ rows, columns, axis int }{
			{1, n, 1}, {n / 2304, 2304, 1}, {n / 2, 2, 0}, {n / 9, 9, 0}, {n / 512, 512, 0}, {2304, n / 2304, 0},
		} {
			t.Run(fmt.Sprintf("%s of %v/%dx%d", c.name, c.dtype, l.rows, l.columns), func(t *testing.T) {
				// Memory is taken for every pass, so keys that need few serve as well.
				dev, size := ndtest.Open(t), l.rows*l.columns
				x := nd.BitwiseAnd(nd.Arange(nd.Int32, 0, size, 1), 1).AsType(c.dtype).Reshape(l.rows, l.columns)
				if _, err := nd.EvalAll(t.Context(), dev, c.sort(x, nd.Axis(l.axis))...); err != nil {
					t.Fatal(err)
				}
				if extra := int(dev.Stats().Peak) - size*c.result; extra > size*c.copy*105/100 {
					t.Errorf("it took %.2f copies besides its result", float64(extra)/float64(size*c.copy))
				}
			})
		}
	}
}

func TestLargeSortsAcrossMemoryKeepTheirLinesApart(t *testing.T) {
	needEveryWay(t)
	if ndtest.IsSimulator(ndtest.Device(t)) {
		t.Skip("too large for a simulator")
	}
	for _, shape := range [][]int{{1, 300, 256}, {2, 3001, 11}, {9, 1000, 8}} {
		c := float32Keys.along(1, nd.Descending, shape...)
		c.checkSort(t)
		c.checkArgSort(t)
		c.checkTopK(t, shape[1]/2+1)
	}
	complexKeys[complex128]().along(0, nd.Descending, 2049, 33).checkArgSort(t)
}

func TestSortsAndProductsAllocateLittleWhenWarm(t *testing.T) {
	dev := ndtest.Device(t)
	if !ndtest.IsHost(dev) {
		t.Skip("on a driver all algorithms share one launch path")
	}
	x, ctx := float32Keys.along(0, nd.Ascending, 300, 600).array(t), t.Context()
	flat := x.Reshape(-1)
	top, _ := nd.TopK(flat, 5)
	for name, e := range map[string]nd.Expr{
		"a long row": nd.Sort(flat), "rows": nd.ArgSort(x.Slice(":9")), "short rows": nd.Sort(x.Reshape(-1, 3)), "TopK": top,
		"SearchSorted": nd.SearchSorted(flat, x.Slice(":9")), "MatMul": nd.MatMul(x.Slice(":20"), x.T()),
	} {
		dst := ndtest.Eval(t, dev, e)
		// The least of several tries, since a sync.Pool may drop what it holds.
		allocations := math.Inf(1)
		for try := 0; try < 30 && allocations > 2; try++ {
			allocations = testing.AllocsPerRun(1, func() { _ = nd.Assign(ctx, dst, e) })
		}
		if allocations > 2 {
			t.Errorf("%s: %v allocations", name, allocations)
		}
	}
}

func TestTopKIsTheStartOfTheSort(t *testing.T) {
	n := longRow(t)
	c := float32Keys.along(0, nd.Descending, n)
	c.checkTopK(t, 7)
	c.data = slices.Repeat([]float32{3}, n)
	c.checkTopK(t, 7)
	float32Keys.along(0, nd.Descending, 4).checkTopK(t, 0)
	if sortsEveryWay(t) {
		for _, k := range []int{n / 2, n/2 + 1} {
			float32Keys.along(0, nd.Descending, n).checkTopK(t, k)
		}
		float32Keys.along(1, nd.Descending, 3, 257).checkTopK(t, 5)
	}

	top, _ := nd.TopK(c.array(t), 7)
	if steps, err := nd.Explain(ndtest.Device(t), top); err != nil || !strings.Contains(steps, "pick the first 7 descending") {
		t.Errorf("TopK does not search before it sorts: %v\n%s", err, steps)
	}
}

func (k keyType[T]) checkSearch(t *testing.T, n int) {
	t.Helper()
	dev, sorted := ndtest.Device(t), k.rising(n)
	values := append(k.random(longRow(t)/50), sorted...)
	for _, side := range []nd.Side{nd.SideLeft, nd.SideRight} {
		want := make([]int64, len(values))
		for i, v := range values {
			want[i] = int64(sort.Search(n, func(j int) bool { return k.compare(sorted[j], v, 1) >= oneIf(side == nd.SideRight) }))
		}
		wantSameBits(t, "SearchSorted", nd.SearchSorted(ndtest.From(t, dev, sorted), ndtest.From(t, dev, values), side), want)
	}
}

func TestSearchSortedFindsEitherSide(t *testing.T) {
	for _, n := range []int{2, 3, 255, 256, 257, 0, 1}[:5+2*oneIf(sortsEveryWay(t))] {
		float32Keys.checkSearch(t, n)
	}
}

func TestSearchSortedComparesInTheCommonType(t *testing.T) {
	needEveryWay(t)
	sorted := ndtest.From(t, ndtest.Device(t), []int8{100, 0, 3, 0, -5}).Slice("::-2")
	wantSameBits(t, "300", nd.SearchSorted(sorted, 300), []int64{3})
	wantSameBits(t, "3.5", nd.SearchSorted(sorted, float32(3.5)), []int64{2})
	wantSameBits(t, "in one element", nd.SearchSorted(sorted.Slice(":1"), 300), []int64{1})
}

func TestSortingErrorsAreNamed(t *testing.T) {
	dev := ndtest.Device(t)
	x, pairs := ndtest.From(t, dev, make([]float32, 6), 2, 3), ndtest.From(t, dev, make([]struct{ A, B int8 }, 2))
	second := func(_, e nd.Expr) nd.Expr { return e }
	for want, e := range map[string]nd.Expr{
		"nd.Sort: axis 2 is out of range":            nd.Sort(x, nd.Axis(2)),
		"nd.Sort: axis -1 is out of range for 0":     nd.Sort(nd.Sum(x)),
		"has no order":                               nd.ArgSort(pairs),
		"nd.ArgSort: 7 is not a Direction":           nd.ArgSort(x, nd.Direction(7)),
		"nil":                                        nd.Sort(nil),
		"(3, 2) does not start with the keys' shape": second(nd.SortByKey(x, x.T())),
		"k is 4, but must be from 0":                 second(nd.TopK(x, 4)),
		"k is -1":                                    second(nd.TopK(x, -1)),
		"must have one axis":                         nd.SearchSorted(x, 1),
		"2 is not a Side":                            nd.SearchSorted(x.Slice("0"), 1, 2),
		"q is 1.5":                                   nd.Quantile(x, 1.5),
		"q is NaN":                                   nd.Quantile(x, math.NaN()),
		"not complex64":                              nd.Quantile(x.AsType(nd.Complex64), 0.5),
		"no elements":                                nd.Quantile(x.Slice(":0"), 0.5),
		"nd.Median: axis 3":                          nd.Median(x, nd.Axis(3)),
	} {
		if err := e.Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// scrambled is a permutation of 0 to n-1, for a power of two.
func scrambled(n int) nd.Expr {
	i := nd.Arange(nd.Uint32, 0, n, 1)
	i = nd.BitwiseAnd(nd.Mul(i, uint32(2654435761)), n-1)
	return nd.BitwiseAnd(nd.Mul(nd.BitwiseXor(i, nd.RightShift(i, 13)), uint32(2246822507)), n-1)
}

func TestSortOfBillionsOfElements(t *testing.T) {
	ndtest.Full(t)
	dev := ndtest.Open(t)
	if ndtest.IsHost(dev) || dev.Stats().Limit < 64<<30 {
		t.Skip("needs a device with 64 GiB")
	}
	for _, n := range []int{1 << 30, 1 << 31} {
		keys, counting := scrambled(n), nd.Arange(nd.Uint32, 0, n, 1)
		if wrong := ndtest.Scalar[int64](t, dev, nd.CountNonzero(nd.NotEqual(nd.Sort(keys), counting))); wrong != 0 {
			t.Errorf("Sort of %d elements misplaced %d", n, wrong)
		}
		// Stable: equal keys keep their positions rising.
		coarse := nd.RightShift(keys, 4)
		order := nd.ArgSort(coarse)
		misplaced := nd.CountNonzero(nd.NotEqual(nd.Take(coarse, order), nd.RightShift(counting, 4)))
		runs := order.Reshape(-1, 16)
		swapped := nd.CountNonzero(nd.GreaterEqual(runs.Slice(":, :-1"), runs.Slice(":, 1:")))
		if wrong := ndtest.Scalar[int64](t, dev, nd.Add(misplaced, swapped)); wrong != 0 {
			t.Errorf("ArgSort of %d elements misplaced %d", n, wrong)
		}
		top, _ := nd.TopK(keys, 2)
		if got := ndtest.Get[uint32](t, dev, top); int(got[0]) != n-1 || int(got[1]) != n-2 {
			t.Errorf("the top of %d elements is %v", n, got)
		}
	}
}

func TestSortRepeatsFromManyGoroutines(t *testing.T) {
	dev, n, repeats := ndtest.Device(t), longRow(t), 8
	if ndtest.IsSimulator(dev) {
		t.Skip("the simulator runs one call at a time")
	}
	if ndtest.IsFull() {
		n, repeats = 1<<20+1, 1000
	}
	c := float32Keys.along(0, nd.Descending, n)
	_, order := c.first(c.data, c.shape, 0, n, nd.Descending)
	e := nd.ArgSort(c.array(t), nd.Descending)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			for range repeats / 8 {
				if got, err := nd.Get[int64](t.Context(), dev, e); !slices.Equal(got, order) {
					t.Errorf("a repeat gave the wrong order; error %v", err)
					return
				}
			}
		})
	}
	group.Wait()
}
