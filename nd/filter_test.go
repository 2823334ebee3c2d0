package nd_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func filtered(t *testing.T, dev *nd.Device, x, mask nd.Value) *nd.Array {
	t.Helper()
	a, err := nd.Filter(t.Context(), dev, x, mask)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func TestSelectionsMatchALoopAroundTileEdges(t *testing.T) {
	dev := ndtest.Device(t)
	for _, n := range tileEdges(dev) {
		for name, xs := range orderings(dev, n, 1000) {
			x := ndtest.From(t, dev, xs)
			for _, least := range []int{600, 999}[:scaled(dev, 2, 1)] {
				var kept, others []int32
				var places []int64
				for i, v := range xs {
					if int(v) >= least {
						kept, places = append(kept, v), append(places, int64(i))
					} else {
						others = append(others, v)
					}
				}
				mask := nd.GreaterEqual(x, least)
				wantList(t, name+" filter", dev, filtered(t, dev, x, mask), kept)
				if !thorough(dev) {
					continue
				}
				parts, count := nd.PartitionBy(x, mask)
				wantList(t, name+" partition", dev, parts, slices.Concat(kept, others))
				wantList(t, name+" count", dev, count, []int{len(kept)})
				found, err := nd.FlatNonzero(t.Context(), dev, mask)
				if err != nil {
					t.Fatal(err)
				}
				wantList(t, name+" positions", dev, found, places)
			}
		}
	}
}

// The expected text is NumPy's.
func TestSelectionsFollowNumPy(t *testing.T) {
	dev := thoroughDevice(t)
	a := ndtest.From(t, dev, []int32{1, 0, 3, 4, 5, 0}, 3, 2)
	rows := ndtest.From(t, dev, []bool{false, true, true})
	wantPrinted[int32](t, dev, filtered(t, dev, nd.Mul(a.T(), 2), nd.Greater(a.T(), 1)), "int32 [3] [6 10 8]")
	wantPrinted[int32](t, dev, filtered(t, dev, a, rows), "int32 [2 2] [3 4 5 0]")
	wantPrinted[int32](t, dev, filtered(t, dev, a, nd.Full(false, 3)), "int32 [0 2] []")
	wantPrinted[int32](t, dev, filtered(t, dev, a, nd.AsExpr(true)), "int32 [1 3 2] [1 0 3 4 5 0]")
	parts, _ := nd.PartitionBy(a, rows)
	wantPrinted[int32](t, dev, parts, "int32 [3 2] [3 4 5 0 1 0]")
	wantList(t, "structs", dev, filtered(t, dev, ndtest.From(t, dev, []linearMap{{1, 2}, {3, 4}, {5, 6}}), rows), []linearMap{{3, 4}, {5, 6}})

	at, err := nd.Nonzero(t.Context(), dev, ndtest.From(t, dev, []float32{0, float32(math.NaN()), 2, 0, 0, -1}, 2, 3))
	if err != nil || len(at) != 2 {
		t.Fatal(len(at), err)
	}
	wantPrinted[int64](t, dev, at[0], "int64 [3] [0 0 1]")
	wantPrinted[int64](t, dev, at[1], "int64 [3] [1 2 2]")
}

func TestFilterTakesEveryType(t *testing.T) {
	dev := thoroughDevice(t)
	xs := orderings(dev, 9000, 2)["random"]
	want := slices.DeleteFunc(slices.Clone(xs), func(x int32) bool { return x == 0 })
	forEachType(t, func(t *testing.T, dtype nd.DType) {
		x := ndtest.Eval(t, dev, ndtest.From(t, dev, xs).AsType(dtype))
		wantList(t, "ones", dev, filtered(t, dev, x, x.AsType(nd.Bool)).AsType(nd.Int32), want)
	})
}

func TestFilterKeepsOnlyBitsBesideItsResult(t *testing.T) {
	thoroughDevice(t)
	dev := ndtest.Open(t)
	n := scaled(dev, 1<<18, 1<<14)
	x := ndtest.From(t, dev, ramp(n, 4))
	var y *nd.Array
	cost := spent(dev, func() { y = filtered(t, dev, nd.Mul(x, x), nd.Greater(nd.Mul(x, 2), 3)) })
	if limit := int64(4*y.Size() + n/8 + 1024); y.Size() != n/2 || cost.Allocated > limit || cost.Launches > 4 {
		t.Errorf("%d elements took %d launches and %d bytes, want at most 4 and %d", y.Size(), cost.Launches, cost.Allocated, limit)
	}
	if err := errors.Join(x.Close(), y.Close()); err != nil || dev.Stats().InUse != 0 {
		t.Errorf("%d bytes are still in use: %v", dev.Stats().InUse, err)
	}
}

// The expected values are NumPy's.
func TestAssignMaskedFollowsNumPy(t *testing.T) {
	dev := thoroughDevice(t)
	a := ndtest.From(t, dev, []int32{1, 2, 3, 4, 5, 6}, 3, 2)
	rows := ndtest.From(t, dev, []bool{true, false, true})
	list := func(values ...int32) nd.Expr { return ndtest.From(t, dev, values).Expr() }
	assign := func(dst, mask nd.Value, values nd.Expr, want ...int32) {
		t.Helper()
		if err := nd.AssignMasked(t.Context(), dst, mask, values); err != nil {
			t.Fatal(err)
		}
		wantExactly(t, dev, a.Expr(), want...)
	}
	assign(a, nd.Greater(a, 4), nd.AsExpr(0), 1, 2, 3, 4, 0, 0)
	assign(a.T(), nd.Less(a.T(), 3), list(7, 8, 9, 10), 7, 9, 3, 4, 8, 10)
	assign(a, rows, list(-1, -2), -1, -2, 3, 4, -1, -2)
	assign(a, rows, a.Slice("1:"), 3, 4, 3, 4, -1, -2)
	assign(a, nd.Greater(a, 9), list(), 3, 4, 3, 4, -1, -2)

	maps := ndtest.From(t, dev, []linearMap{{1, 2}, {3, 4}, {5, 6}})
	if err := nd.AssignMasked(t.Context(), maps, rows, maps.Slice("1:")); err != nil {
		t.Fatal(err)
	}
	wantList(t, "structs", dev, maps, []linearMap{{3, 4}, {3, 4}, {5, 6}})

	for _, values := range []nd.Expr{list(), list(1, 2, 3), list(1, 2, 3, 4, 5)} {
		err := nd.AssignMasked(t.Context(), a, nd.Greater(a, 0), values)
		if ndtest.WantError(t, err, "values cannot be assigned to the 4 places"); !errors.Is(err, nd.ErrData) {
			t.Errorf("%v is not ErrData", err)
		}
	}
	ndtest.WantError(t, nd.AssignMasked(t.Context(), a.Slice(":0"), nd.Full(true, 0, 2), list(1, 2)), "2 values cannot be assigned to the 0 places")
	ndtest.WantError(t, nd.AssignMasked(t.Context(), a, rows, list(1, 2, 3)), "does not broadcast")
	ndtest.WantError(t, nd.AssignMasked(t.Context(), a, rows, 0.5), "same_kind")
	wantExactly[int32](t, dev, a.Expr(), 3, 4, 3, 4, -1, -2)
}

func TestAssignMaskedDealsValuesInOrder(t *testing.T) {
	dev := thoroughDevice(t)
	xs := orderings(dev, scaled(dev, 200_000, 9000), 3)["random"]
	x := ndtest.From(t, dev, xs)
	var values []int32
	for i := range xs {
		if xs[i] == 0 {
			xs[i] = int32(-i)
			values = append(values, xs[i])
		}
	}
	if err := nd.AssignMasked(t.Context(), x, nd.Equal(x, 0), ndtest.From(t, dev, values)); err != nil {
		t.Fatal(err)
	}
	wantList(t, "assigned", dev, x, xs)
}

func TestSelectionsRefuseBadMasks(t *testing.T) {
	dev := ndtest.Device(t)
	x := ndtest.From(t, dev, []int32{1, 2, 3})
	for text, mask := range map[string]nd.Value{
		"must hold bools, not int32":        x,
		"mask of shape (2) does not match":  nd.Full(true, 2),
		"shape (3, 1) does not match the l": nd.Full(true, 3, 1),
		"nil":                               nil,
	} {
		_, err := nd.Filter(t.Context(), dev, x, mask)
		ndtest.WantError(t, err, text)
		_, count := nd.PartitionBy(x, mask)
		ndtest.WantError(t, count.Err(), text)
		ndtest.WantError(t, nd.AssignMasked(t.Context(), x, mask, 1), text)
	}
	_, err := nd.Nonzero(t.Context(), dev, nd.AsExpr(1))
	ndtest.WantError(t, err, "a single number has no coordinates")
	_, err = nd.Filter(t.Context(), nil, x, nd.Greater(x, 0))
	ndtest.WantError(t, err, "nd.Filter")
}

func TestFilterAndCountPastFourBillionElements(t *testing.T) {
	const n = 1<<32 + 1<<28 + 5
	dev := hugeDevice(t, 3*n)
	i := nd.Arange(nd.Int64, 0, n, 1)
	x := ndtest.Eval(t, dev, i.AsType(nd.Uint8))
	y := filtered(t, dev, x, nd.Less(x, 251))
	const kept = n/256*251 + 5 // which is also past 2^32
	if y.Size() != kept {
		t.Fatalf("%d elements, want %d", y.Size(), kept)
	}
	if wrong := ndtest.Scalar[int](t, dev, nd.CountNonzero(nd.NotEqual(y, nd.Mod(i.Slice(":?", kept), 251)))); wrong != 0 {
		t.Errorf("%d elements are wrong", wrong)
	}
	wantExactly[int64](t, dev, filtered(t, dev, i, nd.Equal(nd.BitwiseAnd(i, 1<<31-1), 7)).Expr(), 7, 1<<31+7, 1<<32+7)
	wantExactly[int64](t, dev, nd.BinCount(nd.Less(x, 251), 2), n-kept, kept)
}
