package random_test

import (
	"fmt"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
)

// benchmarkSize is the size of the benchmark targets under CLOVE_TEST_FULL.
func benchmarkSize() int {
	if ndtest.IsFull() {
		return 1 << 28
	}
	return 1 << 22
}

func measure(b *testing.B, name string, run func() error) {
	b.Run(name, func(b *testing.B) {
		dev := ndtest.Device(b)
		once := func() {
			check(b, run())
			check(b, dev.Wait(b.Context()))
		}
		once()
		for b.Loop() {
			once()
		}
	})
}

func BenchmarkDraws(b *testing.B) {
	n := benchmarkSize()
	for _, l := range laws() {
		dst := must(nd.Empty(ndtest.Device(b), l.draw.dtype(), n))(b)
		name := fmt.Sprintf("%s-%s", l.draw.Kind, l.draw.Type)
		philox, threefry, ranlux := random.New(1), random.NewThreefry(1), newRanlux(b, 1)
		measure(b, "Philox/"+name, func() error { return nd.Assign(b.Context(), dst, l.draw.drawFrom(b, philox, n, false)) })
		measure(b, "Threefry/"+name, func() error { return nd.Assign(b.Context(), dst, l.draw.drawFrom(b, threefry, n, false)) })
		measure(b, "Ranlux/"+name, func() error { return l.draw.fill(b, ranlux, dst) })
		check(b, dst.Close())
	}
}

// Rejected integers leave the streams out of step with each other.
func BenchmarkRanluxAfterRejections(b *testing.B) {
	dev, g := ndtest.Device(b), newRanlux(b, 1)
	dst := must(nd.Empty(dev, nd.Uint32, benchmarkSize()))(b)
	check(b, g.Integers(b.Context(), dst, 0, 3<<30))
	check(b, dst.Close())
	dst = must(nd.Empty(dev, nd.Float32, benchmarkSize()))(b)
	measure(b, "uniform-float32", func() error { return g.Uniform(b.Context(), dst, 0, 1) })
	check(b, dst.Close())
}

func BenchmarkMonteCarloPi(b *testing.B) {
	g, hits := random.New(1), empty(b, nd.Int64)
	measure(b, "Philox", func() error { return nd.Assign(b.Context(), hits, monteCarloPi(g, benchmarkSize())) })
}
