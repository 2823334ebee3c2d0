package nd_test

import (
	"slices"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func TestSeveralIndexArraysTakeAMode(t *testing.T) {
	dev := ndtest.Device(t)
	x := ndtest.From(t, dev, []int32{0, 1, 2, 10, 11, 12}, 2, 3)
	rows, columns := ndtest.From(t, dev, []int32{-1, 0, 2}), ndtest.From(t, dev, []int32{1, 4, -1})
	for mode, want := range map[nd.IndexMode][]int32{nd.ClipIndices: {1, 2, 10}, nd.WrapIndices: {11, 1, 2}} {
		if got := ndtest.Get[int32](t, dev, mode.At(x, rows, columns)); !slices.Equal(got, want) {
			t.Errorf("mode %d: got %v, want %v", mode, got, want)
		}
	}
	ndtest.Check(t, nd.WrapIndices.PutAt(t.Context(), x, []nd.Value{rows, columns}, nd.AsExpr(7)))
	if got, want := ndtest.Get[int32](t, dev, x), []int32{0, 7, 7, 10, 7, 12}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// A bool as an index needs no check, so no view may give it another byte than 0 or 1.
func TestBoolsAreNotWrittenAsBytes(t *testing.T) {
	ctx, dev := t.Context(), ndtest.Device(t)
	mask := ndtest.From(t, dev, []bool{false, true, true})
	bytes := mask.View(nd.Uint8)
	ndtest.WantError(t, nd.Assign(ctx, bytes, 200), "only 0 and 1")
	ndtest.WantError(t, nd.Put(ctx, bytes.Slice("1:"), nd.AsExpr(0), 200), "only 0 and 1")
	ndtest.WantError(t, nd.Write(ctx, bytes, []uint8{200, 200, 200}), "only 0 and 1")
	got := ndtest.Get[int32](t, dev, nd.Take(ndtest.From(t, dev, []int32{10, 20}), mask.AsType(nd.Int64)))
	if want := []int32{10, 20, 20}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
