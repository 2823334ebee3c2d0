package skeleton

import (
	"fmt"
	"slices"
	"testing"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/testing/cltest"
)

func TestVendorRowsServeEachSpellingAndNoOtherVendor(t *testing.T) {
	table := []tuned[string]{
		{tier: CPU, values: "cpu"}, {tier: GPU, values: "gpu"},
		{tier: GPU, vendor: amd, values: amd}, {tier: GPU, vendor: intel, values: intel},
	}
	for vendor, want := range map[string]string{
		"Advanced Micro Devices, Inc.": amd, "AMD": amd, "Intel(R) Corporation": intel, "Intel Inc.": intel, "Intel": intel,
		"AuthenticAMD": "gpu", "GenuineIntel": "gpu", "NVIDIA Corporation": "gpu", "": "gpu",
	} {
		if got := tune(Target{Tier: GPU, Vendor: vendor}, table); got != want {
			t.Errorf("%q gets the row %s, want %s", vendor, got, want)
		}
		if got := tune(Target{Tier: CPU, Vendor: vendor}, table); got != "cpu" {
			t.Errorf("a CPU of %q gets the row %s", vendor, got)
		}
	}
}

// The device poses as each vendor's, with all of the group and the local memory that the rows ask for.
func TestVendorRowsMatchALoop(t *testing.T) {
	device := cltest.Device(t)
	if deviceTarget(t).Tier != GPU || device.Traits().Simulator {
		t.Skip("needs CLOVE_TUNING=gpu, on a driver that is fast enough for whole tiles")
	}
	for vendor, sizes := range map[string][]int{amd: {32, 64}, intel: {16}} {
		t.Run(vendor, func(t *testing.T) {
			posing := func(t *testing.T, subGroup int) strictDriver {
				target := deviceTarget(t)
				target.Vendor, target.SubGroup, target.Units = vendor, subGroup, 1
				return newStrictDriver(t, cltest.Queue(t), target)
			}
			t.Run("product", func(t *testing.T) {
				rig := &sortRig{strictDriver: posing(t, 0), Launcher: Launcher{Queue: cltest.Queue(t)}, t: t}
				c := productCase{rows: 132, depth: 20, columns: 68}
				rig.checkProduct(c)
				checkProductOf(rig, c, graph.Int64, func(re, _ int) int64 { return int64(re) << 20 })
				checkProductOf(rig, c, graph.Complex64, func(re, im int) complex64 { return complex(float32(re), float32(im)) })
				if device.Traits().Float64 {
					checkProductOf(rig, c, graph.Complex128, func(re, im int) complex128 { return complex(float64(re), float64(im)) })
				}
				rig.checkProduct(productCase{rows: 129, depth: 17, columns: 65, leftFlipped: true, rightFlipped: true, offset: 1})
			})
			for _, subGroup := range append([]int{0}, sizes...) {
				t.Run(fmt.Sprint("subgroup", subGroup), func(t *testing.T) {
					if subGroup > 0 && !slices.Contains(subGroupSizes(device.Info(), device.Traits()), subGroup) {
						t.Skip("the device has no such sub-groups")
					}
					if subGroup > 0 {
						cltest.Full(t) // each size takes seconds to build
					}
					compiler, launcher := posing(t, subGroup), Launcher{Queue: cltest.Queue(t)}
					affines := &affineRig{strictDriver: compiler, Launcher: launcher, t: t}
					checkScan(t, affines, ScanSpec{Exact: true, Segmented: true}, false)
					checkScan(t, affines, ScanSpec{Down: true}, false)
					checkCountsAndSums(t, affines)

					rig := &sortRig{strictDriver: compiler, Launcher: launcher, t: t}
					for _, valueBytes := range []int{0, 4} {
						s := rig.newSort(SortSpec{KeyBits: 32, ValueBytes: valueBytes})
						for pattern, columns := range []int{7*s.radix.tile - 1, s.radix.tile - 1, s.radix.tile, s.radix.tile + 1} {
							rig.checkSort(s, Table{Rows: 2, Columns: columns}, pattern)
						}
					}
				})
			}
		})
	}
}
