package skeleton

import (
	"math/rand/v2"
	"testing"
)

func TestCountsAndSumsByKeyMatchALoop(t *testing.T) { onAffineRigs(t, checkCountsAndSums) }

func checkCountsAndSums(t *testing.T, rig *affineRig) {
	random := rand.New(rand.NewPCG(5, 6))
	sizes := []int{0, 1, 4095, 4096, 8193, 300_001}
	if rig.slow {
		sizes = []int{0, 1, 8193}
	}
	for _, bins := range []int{30, 9000} {
		spec := HistogramSpec{Hooks: affineHooks, Bins: bins}
		spec.Long = bins > 30
		histogram, err := NewHistogram(rig, spec)
		rig.must(err)
		keyed, err := NewKeyedSum(rig, spec, 4)
		rig.must(err)
		for _, n := range sizes {
			// Half of the keys are equal, and a few are out of range.
			items := randomAffines(random, n)
			wantCounts, wantSums, rejected := make([]int64, bins), make([]uint32, bins), uint32(0)
			for i := range items {
				key := random.IntN(bins+3) * random.IntN(2)
				if items[i].Shift = uint32(key); key >= bins {
					rejected++
					continue
				}
				wantCounts[key]++
				wantSums[key] += items[i].Scale
			}
			table, out := Table{Rows: 1, Columns: n, Wide: n &^ 1}, sent(rig, make([]affine, 1))
			rig.bind(sent(rig, items), nil, out, 0, 1)
			counts := sent(rig, wantCounts)
			rig.must(counts.Fill(rig.Queue, 0, bins, -1))
			rig.must(histogram.Run(rig, table, DriverBuffer{counts.Bytes()}))
			if i := mismatch(fetched(rig, counts), wantCounts); i >= 0 {
				t.Errorf("%d keys, %d bins: count %d is wrong", n, bins, i)
			}
			if got := fetched(rig, out)[0].Scale; got != rejected {
				t.Errorf("%d keys, %d bins: %d were rejected, want %d", n, bins, got, rejected)
			}
			if rig.slow && bins > 30 && n > 1 {
				table.Columns, table.Wide = 600, 600
				clear(wantSums)
				for _, item := range items[:table.Columns] {
					if int(item.Shift) < bins {
						wantSums[item.Shift] += item.Scale
					}
				}
			}

			const span = 4096
			tables, sums := sent(rig, make([]uint32, divideUp(n, span)*bins)), make([]uint32, bins)
			rig.must(keyed.Run(rig, table, span, DriverBuffer{tables.Bytes()}))
			for i, sum := range fetched(rig, tables) {
				sums[i%bins] += sum
			}
			if i := mismatch(sums, wantSums); i >= 0 {
				t.Errorf("%d keys, %d bins: sum %d is wrong", n, bins, i)
			}
		}
	}
}
