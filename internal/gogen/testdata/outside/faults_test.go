package outside

import (
	"math"
	"slices"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/nd"
)

func TestNegativeOfTheLowestIntegerIsNegative(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *nd.Device) {
		same(t, get[int32](t, dev, signOfNegativeExpr(from(t, dev, []int32{math.MinInt32, -1, 0, 1}))), []int32{-1, 0, 0, -1})
		operand := func(lowest int64) *nd.Array {
			return from(t, dev, slices.Concat(slices.Repeat([]int64{lowest}, 8), slices.Repeat([]int64{lowest + 1}, 8)), 2, 8)
		}
		e := allSignsOfNegativesExpr(operand(math.MinInt8), operand(math.MinInt16), operand(math.MinInt32), operand(math.MinInt64))
		same(t, get[int64](t, dev, e), []int64{255, 255, 255, 255, 0, 0, 0, 0})
		same(t, get[int32](t, dev, negativeShortExpr(from(t, dev, []int16{math.MinInt16, 5}), 0)), []int32{math.MinInt16, -5})
	})
}

func TestLoopsWithUnsignedCounters(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *nd.Device) {
		low, high := pairs[uint64](0, 1, 7, 130, 200)
		var want []int32
		for i := range low {
			counts := unsignedLoops(low[i], high[i])
			want = append(want, counts[:]...)
		}
		same(t, get[int32](t, dev, unsignedLoopsExpr(from(t, dev, low), from(t, dev, high))), want)
	})
}

func TestConstantsAfterPaddingAreKept(t *testing.T) {
	onEngines(t, func(t *testing.T, dev *nd.Device) {
		x, identity := from(t, dev, []int32{0, 1, 2, 3}), Gapped{Low: 2e9, High: -2e9, Last: true}
		same(t, get[Gapped](t, dev, gappedExpr(x)), []Gapped{gapped(0), gapped(1), gapped(2), gapped(3)})
		same(t, get[Gapped](t, dev, nd.Reduce(gappedExpr(x.Slice(":2")), joinGappedOp(identity))), []Gapped{joinGapped(gapped(0), gapped(1))})
		same(t, get[Gapped](t, dev, nd.Reduce(gappedExpr(x.Slice(":0")), joinGappedOp(identity))), []Gapped{identity})
	})
}

func TestStructOfAHeaderIsInitializedByPosition(t *testing.T) {
	dev := open(t, driver(t))
	q, err := dev.Queue()
	check(t, err)
	program, err := q.Context().Build(cloveHeader + "kernel void k(global float* o) { o[0] = outside_gappedLow((outside_Gapped){1, 4, 2, 8, 0}); }")
	check(t, err)
	defer program.Close()
	kernel, err := program.Kernel("k")
	check(t, err)
	defer kernel.Close()
	out := from(t, dev, []float32{0})
	check(t, kernel.Launch(q, cl.Global(1), out))
	same(t, get[float32](t, dev, out), []float32{6.5})
}

// The values are mpmath's.
func TestFunctionsAreRightAtTheEndsOfTheirRanges(t *testing.T) {
	allNear := func(t *testing.T, got []float64, tolerance float64, want ...float64) {
		t.Helper()
		if !slices.EqualFunc(got, want, func(g, w float64) bool { return near(g, w, tolerance) }) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	onEngines(t, func(t *testing.T, dev *nd.Device) {
		x, inf := from(t, dev, []float64{709.5, 709.7827128933, 709.79}), math.Inf(1)
		allNear(t, get[float64](t, dev, nearOverflowExpr(x)), 2e-15,
			1.3549863193146328e+308, -1.354986319313326e+308, 1.354986319313326e+308, 1.7976931347112408e+308, -1.797693134709507e+308, 1.797693134709507e+308, inf, -inf, inf)
		if _, err := dev.Queue(); err == nil { // on amd64, Go's own overflows early
			allNear(t, get[float64](t, dev, plainExpExpr(x)), 2e-15, 1.3549863193146328e308, 1.7976931347112408e308, inf)
		}
		allNear(t, get[float64](t, dev, gammaExpr(from(t, dev, []float64{-170.5, -169.25}))), 2e-14, -3.3127395215386074e-308, 2.8837604712815413e-305)
		allNear(t, get[float64](t, dev, gammaExpr(from(t, dev, []float32{-34.5, -33.25})).AsType(nd.Float64)), 16*0x1p-23, -1.805104070300237e-39, 2.1247598917999635e-37)
		allNear(t, get[float64](t, dev, gammaExpr(from(t, dev, []float64{171.6243769563027}))), 2e-14, 1.7976931348622299e+308)
		allNear(t, get[float64](t, dev, logGammaExpr(from(t, dev, []float64{2.559e305}))), 2e-15, 1.7970016309262054e+308)

		minusZero := math.Copysign(0, -1)
		turns := from(t, dev, []float64{0, minusZero, 1, -1, 2, -2, 0.5, -0.5, 1.5})
		for _, x := range []nd.Expr{turns.Expr(), turns.AsType(nd.Float32)} {
			sin, cos := halfTurnsExpr(x)
			allNear(t, get[float64](t, dev, sin.AsType(nd.Float64)), 0, 0, minusZero, 0, minusZero, 0, minusZero, 1, -1, -1)
			allNear(t, get[float64](t, dev, cos.AsType(nd.Float64)), 0, 1, 1, -1, -1, 1, 1, 0, 0, 0)
		}
	})
}
