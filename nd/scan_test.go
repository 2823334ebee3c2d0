package nd_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/x448/float16"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// wantList compares a value's elements with a list that may be long.
func wantList[T comparable](t *testing.T, what string, dev *nd.Device, v nd.Value, want []T) {
	t.Helper()
	got := ndtest.Get[T](t, dev, v)
	if len(got) != len(want) {
		t.Errorf("%s: %d elements, want %d", what, len(got), len(want))
		return
	}
	for i := range want {
		if got[i] != want[i] {
			t.Errorf("%s: element %d of %d is %v, want %v", what, i, len(want), got[i], want[i])
			return
		}
	}
}

// wantPrinted compares by text, which tells -0 from 0 and finds NaN equal to itself.
func wantPrinted[T any](t *testing.T, dev *nd.Device, v nd.Value, want string) {
	t.Helper()
	if got := fmt.Sprint(v.DType(), v.Shape(), ndtest.Get[T](t, dev, v)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// tileEdges are lengths around the tiles and tasks of every engine.
func tileEdges(dev *nd.Device) []int {
	if !thorough(dev) && ndtest.IsSimulator(dev) {
		return []int{0, 8193}
	}
	if !thorough(dev) {
		// A length of 1 takes kernels of its own. The skeletons' tests cover it.
		return []int{0, 31, 8191, 8192, 8193, 1<<17 + 1}
	}
	sizes := []int{0, 1, 2}
	for _, edge := range []int{32, 1024, 4096, 8192, 1 << 16, 1 << 17} {
		if edge <= scaled(dev, edge, 32) {
			sizes = append(sizes, edge-1, edge, edge+1)
		}
	}
	return append(sizes, scaled(dev, 1<<19+4, 8193))
}

// orderings returns n integers below a limit: at random, sorted, reversed and all equal.
func orderings(dev *nd.Device, n, limit int) map[string][]int32 {
	random := rand.New(rand.NewPCG(uint64(n), 7))
	shuffled, sorted := make([]int32, n), make([]int32, n)
	for i := range shuffled {
		shuffled[i], sorted[i] = int32(random.IntN(limit)), int32(i*limit/n)
	}
	if n > scaled(dev, n, 1000) {
		return map[string][]int32{"random": shuffled}
	}
	reversed := slices.Clone(sorted)
	slices.Reverse(reversed)
	return map[string][]int32{
		"random": shuffled, "sorted": sorted, "reversed": reversed, "equal": slices.Repeat([]int32{int32(limit - 1)}, n),
	}
}

// loopScan scans the middle axis of a shape (outer, length, inner).
func loopScan[T any](xs []T, starts []bool, length, inner int, exclusive bool, identity T, combine func(a, b T) T) []T {
	totals, before := make([]T, len(xs)), make([]T, len(xs))
	for i, x := range xs {
		before[i] = identity
		if i/inner%length > 0 && (starts == nil || !starts[i]) {
			before[i] = totals[i-inner]
		}
		totals[i] = combine(before[i], x)
	}
	if exclusive {
		return before
	}
	return totals
}

func plus[T int32 | int64 | float32](a, b T) T { return a + b }

func TestCumSumMatchesALoopAroundTileEdges(t *testing.T) {
	dev := ndtest.Device(t)
	for _, n := range tileEdges(dev) {
		for name, xs := range orderings(dev, n, math.MaxInt32) {
			wantList(t, name, dev, nd.CumSum(ndtest.From(t, dev, xs), nd.Int32), loopScan(xs, nil, n, 1, false, 0, plus))
		}
	}
}

func TestExclusiveScanOfOnesCountsAlsoInPlace(t *testing.T) {
	dev := thoroughDevice(t)
	for _, n := range []int{1, 255, 256, 257, 4097, 65537}[:scaled(dev, 6, 5)] {
		x, want := ndtest.From(t, dev, slices.Repeat([]float32{1}, n)), ramp(n, n)
		wantList(t, "fresh", dev, nd.CumSum(x, nd.Exclusive), want)
		if err := nd.Assign(t.Context(), x, nd.CumSum(x, nd.Exclusive)); err != nil {
			t.Fatal(err)
		}
		wantList(t, "in place", dev, x, want)
	}
}

func TestSegmentsBeginAfresh(t *testing.T) {
	dev := thoroughDevice(t)
	ones := ndtest.From(t, dev, []int32{1, 1, 1, 1, 1, 1})
	starts := ndtest.From(t, dev, []bool{true, false, false, true, false, false})
	wantExactly[int64](t, dev, nd.CumSum(ones, nd.Exclusive, nd.Segments(starts)), 0, 1, 2, 0, 1, 2)
}

// checkScanAlong checks a segmented exclusive sum, and a running maximum, of the middle
// axis of a shape.
func checkScanAlong(t *testing.T, dev *nd.Device, shape []int, segment int, seed uint64) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 1))
	xs, starts := make([]float32, sizeOf(shape)), make([]bool, sizeOf(shape))
	for i := range xs {
		xs[i], starts[i] = float32(random.IntN(9)-4), random.IntN(segment) == 0
	}
	x, flags, what := ndtest.From(t, dev, xs, shape...), ndtest.From(t, dev, starts, shape...), fmt.Sprint(shape)
	sums := ndtest.Eval(t, dev, nd.CumSum(x, nd.Axis(1), nd.Exclusive, nd.Segments(flags)))
	want := loopScan(xs, starts, shape[1], shape[2], true, 0, plus)
	wantList(t, what, dev, sums, want)
	if !thorough(dev) {
		return
	}
	wantList(t, what, dev, nd.CumMax(sums, nd.Axis(-2)),
		loopScan(want, nil, shape[1], shape[2], false, float32(math.Inf(-1)), func(a, b float32) float32 { return max(a, b) }))
}

func TestScansRunAlongAnyAxis(t *testing.T) {
	dev := ndtest.Device(t)
	long := scaled(dev, 150_001, 600)
	for _, shape := range [][]int{
		{long / 3, 3, 1}, {scaled(dev, 37, 3), 100, 1}, {3, long, 1}, {scaled(dev, 420, 1), scaled(dev, 9000, 4100), 1}, // along the rows
		{1, 3, long / 3}, {1, long, 3}, {1, long / 20, 37}, {1, scaled(dev, 700, 3), scaled(dev, 1100, 260)}, {scaled(dev, 5, 2), 33, 17}, // down them
	} {
		// The skeleton's own test covers rows with fewer kernels.
		if thorough(dev) || shape[0] == 1 && shape[2] > 1 {
			checkScanAlong(t, dev, shape, 2*shape[1]/3, 1)
		}
	}
}

func TestScansMatchALoopOnRandomShapes(t *testing.T) {
	dev := thoroughDevice(t)
	lengths := rapid.SampledFrom([]int{0, 1, 1, 2, 3, 16, 31, 64, 257, 1024, 1025, 8193, 70_000})
	shapes := rapid.SliceOfN(lengths, 3, 3).Filter(func(s []int) bool { return sizeOf(s) <= scaled(dev, 600_000, 3000) })
	for seed := range examples(dev, 100, 3) {
		checkScanAlong(t, dev, shapes.Example(seed), []int{1, 5, 100_000}[seed%3], uint64(seed))
	}
}

// The expected text is NumPy's.
func TestScansFollowNumPy(t *testing.T) {
	dev, nan := thoroughDevice(t), float32(math.NaN())
	small := ndtest.From(t, dev, []int8{100, 100, -3, 4}, 2, 2)
	wantPrinted[int64](t, dev, nd.CumSum(small.T()), "int64 [4] [100 97 197 201]")
	wantPrinted[int8](t, dev, nd.CumProd(small, nd.Axis(0), nd.Int8), "int8 [2 2] [100 100 -44 -112]")
	wantPrinted[float32](t, dev, nd.CumMin(ndtest.From(t, dev, []float32{3, 1, 2, nan, 0})), "float32 [5] [3 1 1 NaN NaN]")
	wantPrinted[float32](t, dev, nd.CumSum(ndtest.From(t, dev, []float32{float32(math.Copysign(0, -1)), 0})), "float32 [2] [-0 0]")
	wantPrinted[complex64](t, dev, nd.CumProd(ndtest.From(t, dev, []complex64{1i, 1 + 1i, 2})), "complex64 [3] [(0+1i) (-1+1i) (-2+2i)]")
	wantPrinted[int64](t, dev, nd.CumSum(small.Slice(":, :0"), nd.Axis(1)), "int64 [2 0] []")
	half := float16.Fromfloat32(0.5)
	wantPrinted[float32](t, dev, nd.CumSum(ndtest.From(t, dev, []float16.Float16{half, half})), "float16 [2] [0.5 1]")
}

var numericTypes = []nd.DType{
	nd.Bool, nd.Int8, nd.Int16, nd.Int32, nd.Int64, nd.Uint8, nd.Uint16, nd.Uint32, nd.Uint64,
	nd.Float16, nd.Float32, nd.Float64, nd.Complex64, nd.Complex128,
}

// thorough reports whether tests that need many kernels should run: where none are built,
// or when that is asked for.
func thorough(dev *nd.Device) bool { return ndtest.IsHost(dev) || ndtest.IsFull() }

// thoroughDevice skips a test unless [thorough].
func thoroughDevice(t *testing.T) *nd.Device {
	t.Helper()
	dev := ndtest.Device(t)
	if !thorough(dev) {
		ndtest.Full(t)
	}
	return dev
}

func forEachType(t *testing.T, test func(t *testing.T, dtype nd.DType)) {
	for _, dtype := range numericTypes {
		t.Run(dtype.String(), func(t *testing.T) { test(t, dtype) })
	}
}

func TestScansTakeEveryType(t *testing.T) {
	dev := thoroughDevice(t)
	n := scaled(dev, 300_000, 600)
	xs := slices.Repeat([]int32{1}, n)
	xs[n/2] = 0
	sparse := make([]int32, n)
	sparse[n-9] = 1
	forEachType(t, func(t *testing.T, dtype nd.DType) {
		x, y := ndtest.Eval(t, dev, ndtest.From(t, dev, xs).AsType(dtype)), ndtest.Eval(t, dev, ndtest.From(t, dev, sparse).AsType(dtype))
		falling, rising := loopScan(xs, nil, n, 1, false, 1, func(a, b int32) int32 { return a * b }), loopScan(sparse, nil, n, 1, false, 0, plus)
		wantList(t, "sum", dev, nd.CumSum(y, dtype).AsType(nd.Int32), rising)
		wantList(t, "maximum", dev, nd.CumMax(y).AsType(nd.Int32), rising)
		wantList(t, "product", dev, nd.CumProd(x, dtype).AsType(nd.Int32), falling)
		wantList(t, "minimum", dev, nd.CumMin(x).AsType(nd.Int32), falling)
	})
}

func TestFloatCumSumDoesNotStall(t *testing.T) {
	dev := thoroughDevice(t)
	if ndtest.IsSimulator(dev) {
		t.Skip("too long for a simulator")
	}
	const n = 1<<24 + 1<<20
	if got := ndtest.Scalar[float32](t, dev, nd.CumSum(nd.Full(float32(1), n)).Slice("-1")); got != n {
		t.Errorf("got %v, want %d", got, n)
	}
}

func TestScanFusesItsInput(t *testing.T) {
	thoroughDevice(t)
	dev := ndtest.Open(t)
	n := scaled(dev, 1<<17, 1<<13)
	x := ndtest.From(t, dev, ramp(n, 7))
	cost := spent(dev, func() { ndtest.Eval(t, dev, nd.CumSum(nd.Mul(x, x))) })
	if cost.Launches > 2 || cost.Allocated > int64(4*n+1024) {
		t.Errorf("%d launches and %d bytes, for a result of %d", cost.Launches, cost.Allocated, 4*n)
	}
}

// linearMap is x → Scale*x + Shift. Composing two depends on their order.
type linearMap struct{ Scale, Shift uint32 }

func (a linearMap) then(b linearMap) linearMap {
	return linearMap{a.Scale * b.Scale, a.Shift*b.Scale + b.Shift}
}

var composeMaps = nd.Define(nd.FuncSpec{
	Version: 1, Name: "compose",
	Params:  []nd.Param{nd.ParamOf[linearMap]("a", "map"), nd.ParamOf[linearMap]("b", "map")},
	Results: []nd.Param{nd.ParamOf[linearMap]("c", "map")},
	OpenCL: `typedef struct { uint scale, shift; } map;
		void compose(map a, map b, map* c) { *c = (map){a.scale * b.scale, a.shift * b.scale + b.shift}; }`,
	Loop: func(batch nd.Batch) {
		b, c := nd.Arg[linearMap](batch, 1), nd.Result[linearMap](batch, 0)
		for i, a := range nd.Arg[linearMap](batch, 0) {
			c[i] = a.then(b[i])
		}
	},
})

func TestScanKeepsTheOrderOfAUsersFunction(t *testing.T) {
	dev, random, identity := thoroughDevice(t), rand.New(rand.NewPCG(1, 1)), linearMap{Scale: 1}
	maps := make([]linearMap, scaled(dev, 300_000, 4200))
	for i := range maps {
		maps[i] = linearMap{random.Uint32() | 1, random.Uint32()}
	}
	x := ndtest.From(t, dev, maps, -1, 20)
	wantList(t, "flat", dev, nd.Scan(x, nd.Combine(composeMaps, identity)), loopScan(maps, nil, len(maps), 1, false, identity, linearMap.then))
	wantList(t, "down", dev, nd.Scan(x, nd.Combine(composeMaps, identity), nd.Axis(0), nd.Exclusive),
		loopScan(maps, nil, len(maps)/20, 20, true, identity, linearMap.then))
}

func TestScanReportsTheFailureOfAUsersFunction(t *testing.T) {
	dev := thoroughDevice(t)
	param := nd.Param{Name: "a", Type: nd.Int32}
	latest := nd.Define(nd.FuncSpec{
		Version: 1, Name: "latest", Params: []nd.Param{param, param}, Results: []nd.Param{param}, Faults: []string{"negative"},
		OpenCL: `void latest(clove_fault fault, int a, int b, int* c) { if (b < 0) clove_fail(fault, 0, 0, 0); *c = b ? b : a; }`,
		Loop: func(batch nd.Batch) {
			a, c := nd.Arg[int32](batch, 0), nd.Result[int32](batch, 0)
			for i, b := range nd.Arg[int32](batch, 1) {
				if b < 0 {
					panic("negative")
				}
				if c[i] = b; b == 0 {
					c[i] = a[i]
				}
			}
		},
	})
	op := nd.Combine(latest, int32(0))
	wantExactly[int32](t, dev, nd.Scan(ndtest.From(t, dev, []int32{0, 5, 0, 2, 0}), op), 0, 5, 5, 2, 2)
	_, err := nd.Eval(t.Context(), dev, nd.Scan(ndtest.From(t, dev, []int32{0, 5, -1, 2, 0}), op))
	ndtest.WantError(t, err, "negative")
}

func TestScansRefuseBadOperands(t *testing.T) {
	dev := ndtest.Device(t)
	x, maps := ndtest.From(t, dev, []int32{1, 2, 3}), ndtest.From(t, dev, []linearMap{{}})
	for text, e := range map[string]nd.Expr{
		"axis 1 is out of range":   nd.CumSum(x, nd.Axis(1)),
		"must be bools, not int32": nd.CumSum(x, nd.Segments(x)),
		"(2)":                      nd.CumMax(x, nd.Segments(nd.Full(true, 2))),
		"nil":                      nd.CumSum(x, nd.Segments(nil)),
		"nd.CumProd":               nd.CumProd(nil),
		"has no arithmetic":        nd.CumSum(maps),
		"nd.Scan":                  nd.Scan(x, nd.Combiner{}),
		"not int32":                nd.Scan(x, nd.Combine(composeMaps, linearMap{})),
	} {
		ndtest.WantError(t, e.Err(), text)
	}
}

// hugeDevice is for a test of more than 2^32 elements, which holds so many bytes.
func hugeDevice(t *testing.T, bytes int64) *nd.Device {
	t.Helper()
	ndtest.Full(t)
	dev := ndtest.Open(t)
	if limit := dev.Stats().Limit; limit < bytes || ndtest.IsSimulator(dev) {
		t.Skipf("needs %d bytes on a real device, and %s has %d", bytes, dev, limit)
	}
	return dev
}

func TestScanPastFourBillionElements(t *testing.T) {
	const n = 1<<32 + 12345
	dev := hugeDevice(t, 8*n)
	i := nd.Arange(nd.Int64, 0, n, 1)
	x := ndtest.Eval(t, dev, nd.Equal(nd.Mod(i, 3), 0))
	want := nd.Add(nd.FloorDiv(i, 3), 1).AsType(nd.Uint16)
	if wrong := ndtest.Scalar[int](t, dev, nd.CountNonzero(nd.NotEqual(nd.CumSum(x, nd.Uint16), want))); wrong != 0 {
		t.Errorf("%d sums are wrong", wrong)
	}
	// A float takes the way without look-back. Its sums are exact, since they are few.
	rare := nd.Equal(nd.BitwiseAnd(i, 1<<20-1), 0)
	want = nd.Add(nd.RightShift(i, 20), 1).AsType(nd.Float32)
	if wrong := ndtest.Scalar[int](t, dev, nd.CountNonzero(nd.NotEqual(nd.CumSum(rare, nd.Float32), want))); wrong != 0 {
		t.Errorf("%d float sums are wrong", wrong)
	}
}

func TestRepeatedScansFromManyGoroutinesAreIdentical(t *testing.T) {
	dev, random := thoroughDevice(t), rand.New(rand.NewPCG(2, 2))
	n, repeats := scaled(dev, 200_003, 4100), 8
	if ndtest.IsFull() && !ndtest.IsSimulator(dev) {
		n, repeats = 3_000_001, 1000
	}
	floats, keys := make([]float32, n), make([]int32, n)
	for i := range floats {
		floats[i], keys[i] = float32(random.NormFloat64()), random.Int32N(100)
	}
	x, k := ndtest.From(t, dev, floats), ndtest.From(t, dev, keys)
	wantList(t, "integers", dev, nd.CumSum(k, nd.Int32), loopScan(keys, nil, n, 1, false, 0, plus))
	for _, e := range []nd.Expr{nd.CumSum(k, nd.Int32), nd.CumSum(x), nd.SumByKey(k, x, 100)} {
		e = e.View(nd.Int32)
		changed := nd.Any(nd.NotEqual(e, ndtest.Eval(t, dev, e)))
		var group errgroup.Group
		for range 8 {
			group.Go(func() error {
				for range repeats / 8 {
					if differs, err := nd.Scalar[bool](t.Context(), dev, changed); err != nil || differs {
						return fmt.Errorf("differs: %v; error: %w", differs, err)
					}
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			t.Error(err)
		}
	}
}
