package nd_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func loopRuns(xs []int32) (values []int32, counts []int64) {
	for i, x := range xs {
		if i == 0 || x != xs[i-1] {
			values, counts = append(values, x), append(counts, 0)
		}
		counts[len(counts)-1]++
	}
	return values, counts
}

type runFinder func(context.Context, *nd.Device, nd.Value) (values, counts *nd.Array, err error)

func foundRuns(t *testing.T, dev *nd.Device, find runFinder, x nd.Value) (values, counts *nd.Array) {
	t.Helper()
	values, counts, err := find(t.Context(), dev, x)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = values.Close(), counts.Close() })
	return values, counts
}

func TestUniqueMatchesALoop(t *testing.T) {
	dev := thoroughDevice(t)
	for _, n := range tileEdges(dev) {
		for name, xs := range orderings(dev, n, n/50+3) {
			x := ndtest.From(t, dev, xs)
			values, counts := foundRuns(t, dev, nd.UniqueAdjacentCounts, x)
			wantValues, wantCounts := loopRuns(xs)
			wantList(t, name+" runs", dev, values, wantValues)
			wantList(t, name+" lengths", dev, counts, wantCounts)

			slices.Sort(xs)
			values, counts = foundRuns(t, dev, nd.UniqueCounts, x)
			wantValues, wantCounts = loopRuns(xs)
			wantList(t, name+" values", dev, values, wantValues)
			wantList(t, name+" counts", dev, counts, wantCounts)
		}
	}
}

// The expected text is NumPy's, except that it may keep either zero.
func TestUniqueFollowsNumPy(t *testing.T) {
	dev, nan := thoroughDevice(t), math.NaN()
	x := ndtest.From(t, dev, []float64{nan, 2, 0, 2, math.Copysign(0, -1), nan}, 2, 3)
	values, counts := foundRuns(t, dev, nd.UniqueCounts, x)
	wantPrinted[float64](t, dev, values, "float64 [3] [0 2 NaN]")
	wantPrinted[int64](t, dev, counts, "int64 [3] [2 2 2]")

	values, err := nd.Unique(t.Context(), dev, ndtest.From(t, dev, []complex64{1 + 2i, 1 + 1i, 1 + 2i}))
	if err != nil {
		t.Fatal(err)
	}
	wantPrinted[complex64](t, dev, values, "complex64 [2] [(1+1i) (1+2i)]")
	if values, err = nd.UniqueAdjacent(t.Context(), dev, nd.IsNaN(x.T())); err != nil {
		t.Fatal(err)
	}
	wantPrinted[bool](t, dev, values, "bool [3] [true false true]")

	_, err = nd.UniqueAdjacent(t.Context(), dev, ndtest.From(t, dev, []linearMap{{}}))
	ndtest.WantError(t, err, "cannot be compared")
	_, err = nd.Unique(t.Context(), dev, nil)
	ndtest.WantError(t, err, "nd.Unique: an operand is nil")
}

func TestGroupByKeyTakesWideKeys(t *testing.T) {
	dev := thoroughDevice(t)
	starts, lists := nd.GroupByKey(ndtest.From(t, dev, []int64{2, 0, 2, 0}), ndtest.From(t, dev, []int32{10, 11, 12, 13}), 4)
	wantExactly[int64](t, dev, starts, 0, 2, 2, 4, 4)
	wantExactly[int32](t, dev, lists, 11, 13, 10, 12)
}

func TestGroupByKeyKeepsTheOrderOfEachList(t *testing.T) {
	dev := thoroughDevice(t)
	for _, n := range tileEdges(dev) {
		groups := []int{256, 257, 70_000}[n%3]
		for name, keys := range orderings(dev, n, groups) {
			values, want, wantStarts := ramp(n, n+1), make([][]float32, groups), make([]int64, groups+1)
			for i, key := range keys {
				want[key] = append(want[key], values[i])
			}
			for key, list := range want {
				wantStarts[key+1] = wantStarts[key] + int64(len(list))
			}
			starts, lists := nd.GroupByKey(ndtest.From(t, dev, keys), ndtest.From(t, dev, values), groups)
			wantList(t, name+" starts", dev, starts, wantStarts)
			wantList(t, name+" lists", dev, lists, slices.Concat(want...))
		}
	}
	starts, _ := nd.GroupByKey(nd.Full(0, 2, 2), nd.Full(0, 2, 2), 1)
	ndtest.WantError(t, starts.Err(), "one axis")
	starts, _ = nd.GroupByKey(nd.Full(0, 2), nd.Full(0, 3), 1)
	ndtest.WantError(t, starts.Err(), "(3)")
}
