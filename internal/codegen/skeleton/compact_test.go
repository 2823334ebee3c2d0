package skeleton

import (
	"math/rand/v2"
	"testing"
)

func TestPartitionKeepsTheOrderOfBothParts(t *testing.T) {
	onAffineRigs(t, func(t *testing.T, rig *affineRig) {
		mark, err := NewMark(rig, affineHooks)
		rig.must(err)
		compact, err := NewCompact(rig, CompactSpec{Hooks: affineHooks, Partition: true})
		rig.must(err)
		random := rand.New(rand.NewPCG(3, 4))
		sizes := []int{0, 1, 31, 32, 33, MarkTile - 1, MarkTile, MarkTile + 1, 8*MarkTile + 70}
		if rig.slow {
			sizes = []int{0, 1, 33, MarkTile + 1}
		}
		for _, n := range sizes {
			for _, percent := range []int{0, 40, 100} {
				items := randomAffines(random, n)
				var parts [2][]affine
				tiles := divideUp(n, MarkTile)
				wantCounts := make([]int64, tiles)
				for i := range items {
					marked := bit(random.IntN(100) < percent)
					items[i].Shift = items[i].Shift&^1 | uint32(marked)
					parts[marked] = append(parts[marked], items[i])
					wantCounts[i/MarkTile] += int64(marked)
				}
				out, counts := sent(rig, make([]affine, n)), sent(rig, make([]int64, tiles))
				marks, _ := rig.Scratch(tiles * MarkTile / 8)
				rig.bind(sent(rig, items), nil, out, 0, 1)
				rig.must(mark.Run(rig, Table{Rows: 1, Columns: n, Wide: n &^ 1}, marks, DriverBuffer{counts.Bytes()}))
				ends := fetched(rig, counts)
				if i := mismatch(ends, wantCounts); i >= 0 {
					t.Fatalf("%d items, %d%% marked: tile %d has %d, want %d", n, percent, i, ends[i], wantCounts[i])
				}
				for i := 1; i < tiles; i++ {
					ends[i] += ends[i-1]
				}
				rig.must(compact.Run(rig, n, marks, DriverBuffer{sent(rig, ends).Bytes()}))
				if i := mismatch(fetched(rig, out), append(parts[1], parts[0]...)); i >= 0 {
					t.Errorf("%d items, %d%% marked: element %d is wrong", n, percent, i)
				}
			}
		}
	})
}
