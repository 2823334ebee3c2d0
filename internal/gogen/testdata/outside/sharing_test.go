package outside

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/nd"
)

func TestCallsThatShareElementsLoseNoUpdate(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *nd.Device) {
		n := 400_000
		if strings.Contains(dev.String(), "Oclgrind") { // which reports any race
			n = 600
		}
		for _, stride := range []int32{0, 2, 3, 4} {
			want := make([]int32, 4*n)
			y := from(t, dev, want)
			check(t, addToRowRun(t.Context(), n, y, stride, 3))
			for i := range n {
				addToRow(i, want, stride, 3)
			}
			same(t, get[int32](t, dev, y), want)
		}

		columns := from(t, dev, make([]int32, 3*5*2), 3, 5, 2)
		check(t, addToColumnRun(t.Context(), 5, columns, 3))
		check(t, addToColumnRun(t.Context(), 5, columns, 0))
		same(t, get[int32](t, dev, columns), slices.Repeat([]int32{0, 1}, 15))

		halves := from(t, dev, make([]float32, 3))
		check(t, addToSegmentRun(t.Context(), n, from(t, dev, make([]int32, n)), from(t, dev, slices.Repeat([]int32{2}, n)), halves))
		same(t, get[float32](t, dev, halves), []float32{float32(n) / 2, float32(n) / 2, 0})

		want := slices.Repeat([]int64{1}, n+1)
		sums := from(t, dev, want)
		check(t, addPreviousRun(t.Context(), n, sums))
		for i := range n {
			addPrevious(i, want)
		}
		same(t, get[int64](t, dev, sums), want)

		wantBoth := slices.Repeat([]int32{1}, n+1)
		both := from(t, dev, wantBoth)
		check(t, addAcrossRun(t.Context(), n, both, both))
		for i := range n {
			addAcross(i, wantBoth, wantBoth)
		}
		same(t, get[int32](t, dev, both), wantBoth)

		order, places := make([]int32, n), make([]int32, n)
		y := from(t, dev, places)
		for i, k := range rand.New(rand.NewPCG(1, 2)).Perm(n) {
			order[i], places[k] = int32(k), int32(i)
		}
		check(t, addPermutedRun(t.Context(), n, from(t, dev, order), y))
		same(t, get[int32](t, dev, y), places)
	})
}
