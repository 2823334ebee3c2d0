package nd_test

import (
	"math"
	"slices"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// Between float32 ends many numbers lie halfway between two float32, where NumPy's rounding
// in float64 decides.
func TestHistogramEdgesOfFloat32RoundAsFloat64Does(t *testing.T) {
	dev := ndtest.Device(t)
	for _, c := range []struct {
		low, high float64
		bins      int
	}{{1 << 24, 1<<24 + 100, 30}, {float64(float32(0.1)), float64(float32(0.9)), 10}, {1 << 24, 1<<24 + 6001, 2100}, {0, 1e-30, 7}} {
		edges, want := make([]float32, c.bins), make([]int64, c.bins)
		for i := range edges {
			edges[i], want[i] = float32(float64(float64(i)*((c.high-c.low)/float64(c.bins)))+c.low), 2
		}
		samples := slices.Clone(edges)
		for _, edge := range append(edges[1:], float32(c.high)) {
			samples = append(samples, math.Nextafter32(edge, 0))
		}
		if got := ndtest.Get[int64](t, dev, nd.Histogram(ndtest.From(t, dev, samples), c.bins, c.low, c.high)); !slices.Equal(got, want) {
			t.Errorf("%v: got %v, want 2 in each bin", c, got)
		}
	}
}

func TestLogspaceOfFloat32IsAccurateAtLargeExponents(t *testing.T) {
	dev := ndtest.Device(t)
	const n = 101
	for _, c := range []struct{ start, stop, base float64 }{{0.3, 37.7, 10}, {-80, 80, math.E}, {0, 1e8, 1.0000001}} {
		for i, got := range ndtest.Get[float32](t, dev, nd.Logspace(nd.Float32, c.start, c.stop, n, c.base)) {
			want := math.Pow(c.base, c.start+float64(i)*(c.stop-c.start)/(n-1))
			if math.Abs(float64(got)/want-1) > 6*0x1p-23 {
				t.Errorf("%v: element %d is %v, want %v", c, i, got, want)
			}
		}
	}
}
