package nd_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func TestASumOfManyIndependentTermsKeepsFewInMemory(t *testing.T) {
	dev := ndtest.Device(t)
	if ndtest.IsSimulator(dev) {
		t.Skip("too long for a simulator")
	}
	const n, terms = 1 << 17, 50
	// Each term is k times something, whose last element is given.
	for name, c := range map[string]struct {
		term func(x nd.Expr) nd.Expr
		last int32
	}{
		"scans":    {func(x nd.Expr) nd.Expr { return nd.CumSum(x, nd.Int32) }, n},
		"joins":    {func(x nd.Expr) nd.Expr { return nd.Concat(0, x.Slice("9:"), x.Slice(":9")) }, 1},
		"products": {func(x nd.Expr) nd.Expr { return nd.MatMul(x.Reshape(-1, 8), nd.Full(int32(1), 8, 8)).Reshape(-1) }, 8},
	} {
		dev := ndtest.Open(t)
		x := ndtest.Eval(t, dev, nd.Full(int32(1), n))
		left, right := x.Expr(), x.Expr()
		var parts []nd.Value
		for k := range terms {
			term := c.term(nd.Mul(x, k))
			left, right, parts = nd.Add(left, term), nd.Add(term, right), append(parts, nd.Max(term))
		}
		want := 1 + terms*(terms-1)/2*c.last
		for i, e := range []nd.Expr{left, right, nd.Add(1, nd.Sum(nd.Stack(0, parts...), nd.KeepDims, nd.Int32))} {
			if got := ndtest.Get[int32](t, dev, e); got[len(got)-1] != want {
				t.Errorf("%s %d: got %d, want %d", name, i, got[len(got)-1], want)
			}
			if arrays := dev.Stats().Peak / (4 * n); arrays > 8 {
				t.Fatalf("%s %d: %d arrays at once", name, i, arrays)
			}
		}
	}
}

func TestEqualProductsAndSortsAreComputedOnce(t *testing.T) {
	dev := ndtest.Device(t)
	a := ndtest.From(t, dev, ramp(64, 5), 8, 8)
	for word, e := range map[string]nd.Expr{
		"matmul": nd.Add(nd.MatMul(a, a), nd.MatMul(a, a)),
		"sort":   nd.Sub(nd.Sort(nd.Neg(a.T())), nd.Sort(nd.Neg(a.T())).Flip()),
	} {
		text, err := nd.Explain(dev, e)
		ndtest.Check(t, err)
		if strings.Count(text, ": "+word) != 1 {
			t.Errorf("want one %s in\n%s", word, text)
		}
	}
}

func TestACheckedIndexCostsASoftmaxNoLaunch(t *testing.T) {
	dev := ndtest.Open(t)
	const columns = 12
	xs := jumbled(5 * columns)
	x, picks := ndtest.From(t, dev, xs, 5, columns), ndtest.From(t, dev, []int32{4, 0})
	rows := nd.Take(x, picks, nd.Axis(0))
	w := nd.Square(nd.Sub(rows, nd.Max(rows, nd.Axis(-1), nd.KeepDims)))
	e := nd.Div(w, nd.Sum(w, nd.Axis(-1), nd.KeepDims))
	var got []float32
	cost := spent(dev, func() { got = ndtest.Get[float32](t, dev, e) })
	want := plainSoftmax(slices.Concat(xs[4*columns:], xs[:columns]), columns)
	if expectNear(t, got, want); hasGPUKernels(dev) && cost.Launches != 1 {
		t.Errorf("%d launches", cost.Launches)
	}

	out, totals := ndtest.Eval(t, dev, e), ndtest.From(t, dev, []float32{7, 7})
	ndtest.Check(t, nd.Write(t.Context(), picks, []int32{1, 5}))
	ndtest.WantError(t, nd.Assign(t.Context(), out, e), "index 5 is out of range")
	ndtest.WantError(t, nd.Assign(t.Context(), totals, nd.Mean(rows, nd.Axis(1))), "index 5 is out of range")
	expectNear(t, ndtest.Get[float32](t, dev, out), want)
	expect[float32](t, dev, totals, 7, 7)
}

func TestALoopOverOffsetsIsPlannedOnce(t *testing.T) {
	dev := ndtest.Open(t)
	const n = 200
	x := ndtest.From(t, dev, ramp(8*n, 8*n), n, 8)
	var steps []nd.Assignment
	for i := 1; i < n; i++ {
		steps = append(steps, nd.Set(x.Slice("?", i), nd.Add(x.Slice("?", i-1), x.Slice("0"))))
	}
	next := func() {
		ndtest.Check(t, nd.AssignAll(t.Context(), steps[0]))
		steps = steps[1:]
	}
	next()
	next()
	// Planning allocates some hundred times.
	if allocations := testing.AllocsPerRun(len(steps)-1, next); allocations > 20 {
		t.Errorf("%v allocations for each row", allocations)
	}
	expect[float32](t, dev, x.Slice("-1, :3"), 0, n, 2*n)
}

func TestExplainNamesTheRuleBehindEachStoredValue(t *testing.T) {
	dev := ndtest.Device(t)
	a, row := ndtest.From(t, dev, ramp(64, 5), 8, 8), ndtest.From(t, dev, ramp(8, 5))
	shifted := nd.Gamma(nd.GammaLn(nd.Gamma(nd.GammaLn(nd.Gamma(a)))))
	for rule, e := range map[string]nd.Expr{
		"rule reuse:":            nd.Add(nd.Add(shifted.Slice("2:"), shifted.Slice(":-2")), nd.Add(shifted.Slice("1:-1"), shifted.Slice("1:-1, ::-1"))),
		"rule costly-broadcast:": nd.Mul(a, nd.Gamma(row)),
		"recompute":              nd.Mul(a, nd.Add(row, 1)),
	} {
		text, err := nd.Explain(dev, e)
		if err != nil || !strings.Contains(text, rule) {
			t.Errorf("want %q in\n%s%v", rule, text, err)
		}
	}
}

func TestARecurrenceAndATotalOfItsStatesGoInStep(t *testing.T) {
	if ndtest.IsSimulator(ndtest.Device(t)) {
		t.Skip("too long for a simulator")
	}
	const n, steps = 1 << 17, 400
	dev := ndtest.Open(t)
	x := ndtest.Eval(t, dev, nd.Full(int32(3), n))
	z, left, right := x.Expr(), x.Expr(), x.Expr()
	state, want := int32(3), int32(3)
	for range steps {
		z, state = nd.Add(nd.Mul(z, z), x), state*state+3
		left, right, want = nd.Add(left, nd.RightShift(z, 9)), nd.Add(nd.RightShift(z, 9), right), want+state>>9
	}
	for _, total := range []nd.Expr{left, right} {
		before := dev.Stats().Launches
		if got := ndtest.Get[int32](t, dev, total); got[n-1] != want {
			t.Errorf("got %d, want %d", got[n-1], want)
		}
		if stats := dev.Stats(); stats.Peak/(4*n) > 8 || stats.Launches-before > steps/10 {
			t.Errorf("%d arrays at once, in %d launches", stats.Peak/(4*n), stats.Launches-before)
		}
	}
}

func TestWhatIsCheaperToComputeThanToStoreTakesOnePass(t *testing.T) {
	dev := ndtest.Device(t)
	m := ndtest.From(t, dev, ramp(64*64, 5), 64, 64)
	table := func() nd.Expr { return nd.Exp(nd.Sub(m.Slice("0, :, None"), m.Slice("0"))) }
	for name, c := range map[string]struct {
		e     nd.Expr
		steps string
	}{
		"a square through two views":   {nd.Sum(nd.Sub(nd.Mul(m, m).Slice("1:"), nd.Mul(m, m).Slice(":-1"))), "of 1:"},
		"a table and its transpose":    {nd.CumSum(nd.Add(table(), table().T()), nd.Axis(1)), "of 1:"},
		"a product and a sum of a row": {nd.Stack(0, nd.MatMul(m, m.Slice("0")), nd.Sum(m, nd.Axis(1))), "reduce add, add"},
	} {
		if text := must(nd.Explain(dev, c.e)); !strings.Contains(text, c.steps) {
			t.Errorf("%s: want %q in\n%s", name, c.steps, text)
		}
	}
}
