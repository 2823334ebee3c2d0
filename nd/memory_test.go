package nd_test

import (
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func TestForgottenArraysStayInProportionToThoseAlive(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	const mib = 1 << 20
	for _, c := range []struct{ alive, each, rounds int }{{0, 8 * mib, 200}, {0, 100 << 10, 5000}, {100 * mib, 5 * mib, 200}} {
		if ndtest.IsSimulator(ndtest.Device(t)) && c.alive > 0 {
			continue // it has only 128 MiB
		}
		dev := ndtest.Open(t)
		kept := must(nd.Empty(dev, nd.Uint8, c.alive))
		for range c.rounds {
			must(nd.Empty(dev, nd.Uint8, c.each))
		}
		if stats := dev.Stats(); stats.Peak > int64(2*c.alive+96*mib) || stats.InUse+stats.Pooled > stats.Peak {
			t.Errorf("%+v: %+v", c, stats)
		}
		ndtest.Check(t, kept.Err())
		ndtest.Check(t, dev.Close())
	}
}

func TestWarmLoopThatClosesItsArraysRunsNoCollection(t *testing.T) {
	dev := ndtest.Open(t)
	collections := func(rounds int) uint64 {
		for range rounds {
			x, y := must(nd.Empty(dev, nd.Uint8, 70<<20)), must(nd.Empty(dev, nd.Uint8, 10<<20))
			ndtest.Check(t, x.Close())
			ndtest.Check(t, y.Close())
		}
		sample := []metrics.Sample{{Name: "/gc/cycles/forced:gc-cycles"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	if before, after := collections(1), collections(100); after != before {
		t.Errorf("%d collections", after-before)
	}
}

func TestSmallPutTakesMemoryInProportionToItsIndices(t *testing.T) {
	dev := ndtest.Open(t, nd.MemoryLimit(64<<20))
	x := must(nd.Empty(dev, nd.Uint8, 20<<20))
	ndtest.Check(t, nd.Write(t.Context(), x.Slice(":5"), make([]uint8, 5)))
	ndtest.Check(t, nd.Put(t.Context(), x, ndtest.From(t, dev, []int64{1, 2, 3}), ndtest.From(t, dev, []uint8{7, 8, 9})))
	expect[uint8](t, dev, x.Slice(":5"), 0, 7, 8, 9, 0)

	rows, columns := ndtest.From(t, dev, []int64{-1, 0, -1}), ndtest.From(t, dev, []int64{-1, 4, -1})
	ndtest.Check(t, nd.PutAt(t.Context(), x.Reshape(20, -1), []nd.Value{rows, columns}, ndtest.From(t, dev, []uint8{1, 2, 3})))
	expect[uint8](t, dev, x.Slice("-1:"), 3)
	expect[uint8](t, dev, x.Slice(":5"), 0, 7, 8, 9, 2)
	if extra := dev.Stats().Peak - 20<<20; extra > 16<<10 {
		t.Errorf("the peak is %d bytes beyond the destination", extra)
	}
}

func TestPutKeepsTheLastValueHoweverSparseItsIndices(t *testing.T) {
	dev := ndtest.Device(t)
	length := scaled(dev, 1<<20, 1<<12)
	for _, n := range []int{2, length / 100, length/32 - 1, length / 32, length} {
		for _, distinct := range []int{1, n/3 + 1, n} {
			indices, values, want := make([]int64, n), make([]int32, n), make([]int32, length)
			for i := range n {
				indices[i], values[i] = int64(i%distinct*987%length), int32(i+1)
				want[indices[i]] = values[i]
			}
			x := ndtest.From(t, dev, make([]int32, length))
			ndtest.Check(t, nd.Put(t.Context(), x, ndtest.From(t, dev, indices), ndtest.From(t, dev, values)))
			if !slices.Equal(ndtest.Get[int32](t, dev, x), want) {
				t.Errorf("%d indices, %d of them distinct: wrong values", n, distinct)
			}
		}
	}
}
