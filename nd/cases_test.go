package nd_test

import (
	"errors"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// These are kinds of fault that users of other array libraries have met.

func expect[T comparable](t *testing.T, dev *nd.Device, v nd.Value, want ...T) {
	t.Helper()
	if dtype := must(nd.DTypeOf[T]()); v.Err() == nil && v.DType() != dtype {
		t.Errorf("the type is %v, want %v", v.DType(), dtype)
	}
	if got := ndtest.Get[T](t, dev, v); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestStridesAreFollowed(t *testing.T) {
	dev := ndtest.Device(t)
	a := ndtest.From(t, dev, []int32{1, 2, 3, 4}, 2, 2)
	expect[int32](t, dev, nd.Add(a, a.T()), 2, 5, 5, 8)
}

func TestAssignReadsOverlapBeforeWriting(t *testing.T) {
	dev := ndtest.Device(t)
	n := scaled(dev, 100000, 3000)
	for _, c := range [][2][]int32{
		{{1, 2, 3, 4}, {1, 3, 5, 7}},
		{slices.Repeat([]int32{1}, n), append([]int32{1}, slices.Repeat([]int32{2}, n-1)...)},
	} {
		a := ndtest.From(t, dev, c[0])
		ndtest.Check(t, nd.Assign(t.Context(), a.Slice("1:"), nd.Add(a.Slice("1:"), a.Slice(":-1"))))
		expect(t, dev, a, c[1]...)
	}
}

func TestOnlyViewsThatAreNotBroadcastsCanBeWritten(t *testing.T) {
	a := ndtest.From(t, ndtest.Device(t), []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	ndtest.WantError(t, nd.Assign(t.Context(), a.Slice("0").BroadcastTo(2, 3), 0), "broadcast")
	ndtest.WantError(t, nd.Assign(t.Context(), nd.Add(a, 1), 0), "computed")
	ndtest.WantError(t, nd.Assign(t.Context(), a.T().Reshape(-1), 0), "needs a copy")
	ndtest.WantError(t, nd.Assign(t.Context(), a, nd.Div(a, 2)), "float64", "int32")
	ndtest.WantError(t, nd.Assign(t.Context(), a, a.T()), "(3, 2)", "(2, 3)")
	expect[int32](t, a.Device(), a, 1, 2, 3, 4, 5, 6)
}

func TestEmptyArrays(t *testing.T) {
	dev := ndtest.Device(t)
	for _, empty := range []nd.Expr{
		nd.Mul(ndtest.From(t, dev, []int64{1, 2, 3}).Slice("2:2"), 5),
		nd.Arange(nd.Int64, 0, 10, 1).Slice("5:2"),
		ndtest.From(t, dev, []int64(nil)).Expr(),
	} {
		expect[int64](t, dev, ndtest.Eval(t, dev, empty))
		expect[int64](t, dev, nd.Sum(empty), 0)
		ndtest.WantError(t, nd.Max(empty).Err(), "nd.Max", "no elements")
	}
}

func TestImpossibleShapesAreRefused(t *testing.T) {
	dev := ndtest.Device(t)
	for cause, shape := range map[string][]int{
		"negative": {-2, -3}, "too large": {1 << 32, 1 << 32}, "out of memory": {1 << 50}, "limit of 32": make([]int, 33),
	} {
		_, err := nd.Zeros(dev, nd.Float32, shape...)
		ndtest.WantError(t, err, "nd.Zeros", cause)
	}
	_, err := nd.Get[float32](t.Context(), dev, nd.Full(float32(1), 1<<50))
	ndtest.WantError(t, err, "out of memory")
}

func TestMaxKeepsNaN(t *testing.T) {
	dev, nan := ndtest.Device(t), float32(math.NaN())
	for _, data := range [][]float32{{2, nan, 5}, {nan, nan}} {
		if got := ndtest.Scalar[float64](t, dev, nd.Max(ndtest.From(t, dev, data))); !math.IsNaN(got) {
			t.Errorf("the maximum of %v is %v", data, got)
		}
	}
}

func TestComplexExtremesAreFoundOnEitherSideOfZero(t *testing.T) {
	dev, nan := ndtest.Device(t), complex(float32(math.NaN()), 0)
	z := ndtest.From(t, dev, []complex64{3, nan, 2 + 1i, 5, nan, 4i + 1, 2, 6, 7, 9, 8, nan}, 2, 3, 2)
	expect[int64](t, dev, nd.NaNArgMin(z, nd.Axis(1)), 1, 2, 0, 0)
	expect[int64](t, dev, nd.NaNArgMax(nd.Neg(z), nd.Axis(1)), 1, 2, 0, 0)
}

// Fused reductions share one struct, and NVIDIA's compiler lost a field of this one when it had padding.
func TestFusedReductionsOfMixedSizesKeepTheirIdentities(t *testing.T) {
	dev, data := ndtest.Device(t), make([]complex64, 60)
	for i := range data {
		data[i] = complex(float32(1+i), 1)
	}
	a, b, axis := ndtest.From(t, dev, data, 3, 4, 5), ndtest.From(t, dev, data, 3, 4, 5), nd.Axis(1)
	results, err := nd.EvalAll(t.Context(), dev, nd.Max(a, axis), nd.NaNArgMin(b, axis), nd.NaNArgMax(b, axis), nd.CountNonzero(a, axis))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, dev, results[0], slices.Concat(data[15:20], data[35:40], data[55:60])...)
	for i, want := range []int64{0, 3, 4} {
		expect(t, dev, results[1+i], slices.Repeat([]int64{want}, 15)...)
	}
}

func TestTileAndRepeatAtTheGreatestRank(t *testing.T) {
	dev := thoroughDevice(t)
	shape := func(last ...int) []int { return append(slices.Repeat([]int{1}, 32-len(last)), last...) }
	x := ndtest.From(t, dev, []int32{1, 2, 3, 4}, shape(2, 2)...)
	for _, c := range []struct {
		e     nd.Expr
		shape []int
		want  []int32
	}{
		{nd.Tile(x, 2, 2), shape(4, 4), []int32{1, 2, 1, 2, 3, 4, 3, 4, 1, 2, 1, 2, 3, 4, 3, 4}},
		{nd.Tile(x.Reshape(4), shape(2, 1)...), shape(2, 4), []int32{1, 2, 3, 4, 1, 2, 3, 4}},
		{nd.Tile(x, 0), shape(2, 0), nil},
		{nd.Repeat(x, 2, -2), shape(4, 2), []int32{1, 2, 1, 2, 3, 4, 3, 4}},
	} {
		if expect(t, dev, c.e, c.want...); !slices.Equal(c.e.Shape(), c.shape) {
			t.Errorf("the shape is %v, want %v", c.e.Shape(), c.shape)
		}
	}
	ndtest.WantError(t, nd.Tile(x, append(shape(), 2)...).Err(), "33 dimensions")
}

func TestFloat32SumDoesNotStall(t *testing.T) {
	dev := ndtest.Device(t)
	n := scaled(dev, 1<<26, 1<<12)
	ones := ndtest.Eval(t, dev, nd.Full(float32(1), n))
	expect(t, dev, nd.Sum(ones), float32(n))
	expect(t, dev, nd.Sum(ones.Reshape(-1, 2), nd.Axis(0)), float32(n/2), float32(n/2))
}

func TestIndicesPast32Bits(t *testing.T) {
	ndtest.Full(t)
	dev := ndtest.Open(t)
	const n = 1<<31 + 8
	a, err := nd.Zeros(dev, nd.Uint8, n)
	ndtest.Check(t, err)
	ndtest.Check(t, nd.Assign(t.Context(), a.Slice("-1"), 1))
	expect[int64](t, dev, nd.ArgMax(a), 2147483655)
	expect[int64](t, dev, nd.ArgMax(a.Flip()), 0)
	expect[uint8](t, dev, nd.Take(a, ndtest.From(t, dev, []int{n - 1, n - 2})), 1, 0)
	expect[uint64](t, dev, nd.Sum(a.Reshape(-1, 4), nd.Axis(0)), 0, 0, 0, 1)
	expect[int64](t, dev, nd.Max(nd.Arange(nd.Int64, 0, 1<<32+5, 1)), 1<<32+4)
}

func TestDotOfRealAndComplex(t *testing.T) {
	dev := ndtest.Device(t)
	expect[complex128](t, dev, nd.Dot(ndtest.From(t, dev, []float64{1, 2}), ndtest.From(t, dev, []complex128{3 + 1i, 1 - 2i})), 5-3i)

	random := rand.New(rand.NewPCG(1, 2))
	xs, zs := make([]float32, scaled(dev, 200000, 2000)), make([]complex64, scaled(dev, 200000, 2000))
	var want complex128
	for i := range xs {
		xs[i], zs[i] = random.Float32(), complex(random.Float32(), random.Float32())
		want += complex(float64(xs[i]), 0) * complex128(zs[i])
	}
	x, z := ndtest.From(t, dev, xs), ndtest.From(t, dev, zs)
	got := ndtest.Get[complex128](t, dev, nd.Stack(0, nd.Dot(x, z), nd.Dot(z, x), nd.VDot(x, z), nd.Conj(nd.VDot(z, x))))
	for i, sum := range got {
		if cmplx.Abs(sum-want) > 1e-4*cmplx.Abs(want) {
			t.Errorf("form %d gives %v, want %v", i, sum, want)
		}
	}
}

func TestIndexOutOfRangeIsNamedAndWritesNothing(t *testing.T) {
	dev, ctx := ndtest.Device(t), t.Context()
	x, z := ndtest.From(t, dev, []int32{10, 20, 30}), ndtest.From(t, dev, []int32{1, 2, 3})
	for index, named := range map[int64]string{3: "index 3 ", -4: "index -4 ", math.MinInt64: "index -9223372036854775808 "} {
		indices := ndtest.From(t, dev, []int64{0, index, -1})
		_, evalErr := nd.Eval(ctx, dev, nd.Sum(nd.Take(x, indices)))
		for _, err := range []error{evalErr, nd.Assign(ctx, z, nd.Take(x, indices)), nd.Put(ctx, z, indices, x)} {
			if ndtest.WantError(t, err, named, "length 3"); !errors.Is(err, nd.ErrData) {
				t.Errorf("%v is not ErrData", err)
			}
		}
		expect[int32](t, dev, z, 1, 2, 3)
	}
	wild := ndtest.From(t, dev, []int64{-4, 7, -1})
	expect[int32](t, dev, nd.Take(x, wild, nd.ClipIndices), 10, 30, 10)
	expect[int32](t, dev, nd.Take(x, wild, nd.WrapIndices), 30, 20, 30)
}

func TestPutKeepsTheLastOfRepeatedIndices(t *testing.T) {
	dev := ndtest.Device(t)
	const places = 37
	indices, values, want := make([]int32, scaled(dev, 100000, 1500)), []int32(nil), make([]int32, 2*places)
	for i := range indices {
		indices[i], values = int32(i*i%places-places), append(values, int32(i))
		want[2*(i*i%places)] = int32(i)
	}
	a := ndtest.From(t, dev, make([]int32, 2*places))
	ndtest.Check(t, nd.Put(t.Context(), a.Slice("::2"), ndtest.From(t, dev, indices), ndtest.From(t, dev, values)))
	expect(t, dev, a, want...)
}

func TestPutWritesRowsAndPointsAndReadsFirst(t *testing.T) {
	dev, ctx := ndtest.Device(t), t.Context()
	a := ndtest.From(t, dev, []int32{1, 2, 3, 4, 5, 6}, 3, 2)
	ndtest.Check(t, nd.Put(ctx, a, ndtest.From(t, dev, []int64{1, 2, 0}), a, nd.Axis(0)))
	expect[int32](t, dev, a, 5, 6, 1, 2, 3, 4)
	ndtest.Check(t, nd.PutAt(ctx, a.T(), []nd.Value{ndtest.From(t, dev, []int64{0, 1}), ndtest.From(t, dev, []int64{-1, 0})}, 9))
	expect[int32](t, dev, a, 5, 9, 1, 2, 9, 4)
}

type particle struct {
	Tag      [3]int16
	Mass     float64
	Phase    complex64 `nd:"phase"`
	Selected bool
}

func TestStructsMoveAndTheirFieldsAreViews(t *testing.T) {
	dev, ctx := ndtest.Device(t), t.Context()
	ps := []particle{{[3]int16{1, 2, 3}, 0.5, 1i, true}, {[3]int16{4, 5, 6}, 1.5, 2, false}}
	p := ndtest.From(t, dev, ps)
	expect(t, dev, p.Flip(), ps[1], ps[0])
	expect(t, dev, nd.Where(p.Field("Selected"), nd.ZerosLike(p), p), particle{}, ps[1])
	expect[int16](t, dev, nd.Take(p, nd.Full(1)).Field("Tag"), 4, 5, 6)
	expect[complex64](t, dev, nd.Roll(p, 1).Field("phase"), 2, 1i)

	own := ndtest.Open(t)
	q := ndtest.From(t, own, ps)
	cost := spent(own, func() {
		ndtest.Check(t, nd.Assign(ctx, q.Field("Mass"), nd.Add(q.Field("Mass"), q.Field("Tag").Slice(":, 1"))))
	})
	ps[0].Mass, ps[1].Mass = 2.5, 6.5
	if expect(t, own, q, ps...); cost.Launches != 1 || cost.Allocated != 0 {
		t.Errorf("updating a field from another took %d launches and %d bytes", cost.Launches, cost.Allocated)
	}
	ndtest.WantError(t, p.Field("mass").Err(), `"mass"`, "Tag, Mass, phase, Selected")
	ndtest.WantError(t, nd.Add(p, 1).Err(), "struct")
	ndtest.WantError(t, nd.Sum(p).Err(), "no arithmetic")
	_, err := nd.From(dev, []struct{ Name string }{{"a"}})
	ndtest.WantError(t, err, "Name", "string")
}

func TestResultWhoseBytesOverflowIsRefused(t *testing.T) {
	dev := must(nd.Open("host")) // the engines share the sizes, and this one builds nothing first
	defer dev.Close()
	i := nd.Arange(nd.Int64, 0, 1<<30, 1)
	for _, e := range []nd.Expr{nd.Add(i, i.ExpandDims(1)), nd.Full(true, 1<<60).AsType(nd.Complex128)} {
		if _, err := nd.Eval(t.Context(), dev, e); !errors.Is(err, nd.ErrOutOfMemory) {
			t.Errorf("2^60 elements of %v gave error %v, want ErrOutOfMemory", e.DType(), err)
		}
	}
}

func TestLongChainOfReshapedTransposes(t *testing.T) {
	dev := ndtest.Device(t)
	want := make([]int32, 35)
	for i := range want {
		want[i] = int32(i)
	}
	e := ndtest.From(t, dev, want, 5, 7).Expr()
	for range 21 {
		e = e.T().Reshape(5, 7)
		for i, v := range slices.Clone(want) {
			want[i%7*5+i/7] = v
		}
	}
	expect(t, dev, e, want...)
}
