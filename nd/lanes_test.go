package nd_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// Drivers' vector functions take slow paths for special values, and some then spoil the other lanes.
func TestSpecialValuesLeaveTheirNeighboursAlone(t *testing.T) {
	dev := ndtest.Device(t)
	special := []float64{0, 1, -1, 1e-310, 1e300, math.Inf(1), math.NaN()}
	xs, random := make([]float64, scaled(dev, 4096, 64)), rand.New(rand.NewPCG(3, 4))
	for i := range xs {
		if xs[i] = math.Pow(10, 14*random.Float64()-4); i%2 == 1 && random.IntN(3) == 0 {
			xs[i] = special[random.IntN(len(special))]
		}
	}
	x := ndtest.From(t, dev, xs)
	values := []nd.Value{nd.Pow(x, 0.25), nd.Log(x), nd.Log2(x), nd.Log1p(x), nd.Cbrt(x), nd.Exp(nd.Div(-1, x)), nd.Hypot(x, 3), nd.ArcTan(x)}
	plain := []func(float64) float64{
		func(x float64) float64 { return math.Pow(x, 0.25) }, math.Log, math.Log2, math.Log1p, math.Cbrt,
		func(x float64) float64 { return math.Exp(-1 / x) }, func(x float64) float64 { return math.Hypot(x, 3) }, math.Atan,
	}
	results, err := nd.EvalAll(t.Context(), dev, values...)
	ndtest.Check(t, err)
	for f, result := range results {
		got := ndtest.Get[float64](t, dev, result)
		ndtest.Check(t, result.Close())
		for i := 0; i < len(xs); i += 2 {
			if want := plain[f](xs[i]); !(math.Abs(got[i]-want) <= 1e-14*max(math.Abs(want), 1)) {
				t.Errorf("function %d gives %v for element %d of %v, want %v", f, got[i], i%8, xs[i&^7:][:8], want)
				break
			}
		}
	}
}

// A driver's vector fmod can go wrong, or never end, when a divisor is denormal.
func TestRemaindersOfExtremeQuotientsAreExact(t *testing.T) {
	dev := ndtest.Device(t)
	values := []float64{0, 5e-324, 1e-310, 1e-300, 3e-160, 0.1, 1, 7, 1e155, 1e300, math.MaxFloat64, math.Inf(1), math.NaN()}
	var xs, ys []float64
	for _, x := range values {
		for _, y := range values {
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	x, y := ndtest.From(t, dev, xs), ndtest.From(t, dev, ys)
	for name, remainder := range map[string]nd.Expr{"FMod": nd.FMod(x, y), "Mod": nd.Mod(x, y)} {
		for i, got := range ndtest.Get[float64](t, dev, remainder) {
			if want := math.Mod(xs[i], ys[i]); cmp.Compare(got, want) != 0 {
				t.Errorf("%s(%v, %v) is %v, want %v", name, xs[i], ys[i], got, want)
			}
		}
	}
}
