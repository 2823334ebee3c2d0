package nd

import (
	"math"

	"github.com/clove/clove/internal/graph"
)

// checkKeys returns keys as integers, if they and the number of bins can be used.
func checkKeys(keys Expr, bins int) Expr {
	if bad, ok := firstBad(keys); ok {
		return bad
	}
	switch t := keys.node.Type; {
	case bins < 0:
		return failf("the number of bins cannot be %d", bins)
	case bins > maxBins:
		return failf("%d bins are more than the limit of %d", bins, maxBins)
	case bins == 0 && keys.Size() > 0:
		return failf("there are no bins, so every key is out of range")
	case t == graph.Bool:
		return keys.AsType(Uint8)
	case !t.IsInteger():
		return failf("keys must be integers, not %v; real numbers need Histogram", t)
	}
	return viewed(keys.node)
}

// maxBins is more than any device has the memory for.
const maxBins = 1 << 40

// countByKey takes checked keys. Unless it is strict, it skips those that are no bin.
func countByKey(keys Expr, bins int, strict bool) Expr {
	switch {
	case keys.node == nil:
		return keys
	case keys.Size() == 0:
		return constant(graph.Int64, 0, []int{bins})
	}
	return Expr{node: graph.CountsByKey(keys.node, bins, strict)}
}

// BinCount returns how many of the keys, of any shape, equal each integer from 0 up to
// bins, as int64. Any other key fails the evaluation with [ErrData]. It is NumPy's
// bincount with a minlength that covers every key.
func BinCount(keys Value, bins int) Expr {
	return countByKey(checkKeys(exprOf(keys), bins), bins, true)
}

// SumByKey returns, for each integer from 0 up to bins, the sum of the values that have
// that key, in the type that [Sum] would use. The values broadcast to the keys' shape.
// Floats add up in the same order every time. The keys are as for [BinCount].
func SumByKey(keys, values Value, bins int) Expr {
	return sumByKey(checkKeys(exprOf(keys), bins), exprOf(values), bins, true)
}

func sumByKey(keys, values Expr, bins int, strict bool) Expr {
	if bad, ok := firstBad(keys, values); ok {
		return bad
	}
	if values.node.Type.IsStruct() {
		return failf("%v has no arithmetic; add up one of its fields", values.node.Type)
	}
	values = new(scanning).accumulated(values).BroadcastTo(keys.node.Shape...)
	terms := widened(values)
	switch {
	case terms.node == nil:
		return terms
	case keys.Size() == 0:
		return constant(values.node.Type, 0, []int{bins})
	case bins*terms.node.Type.Size() <= graph.MaxSumBytes:
		return Expr{node: graph.SumsByKey(keys.node, terms.node, bins, strict)}.AsType(values.DType())
	}
	return sumSorted(keys, terms, bins, strict).AsType(values.DType())
}

// HistogramOption is an option of [Histogram] and [HistogramOver]: [Weights].
type HistogramOption interface{ weights() Expr }

type weightsOption Expr

func (w weightsOption) weights() Expr { return Expr(w) }

// Weights is the option that makes a histogram add up a weight for each element, as
// [SumByKey] does, in place of counting.
func Weights(w Value) HistogramOption { return weightsOption(exprOf(w)) }

// tally counts or weighs keys, of which those that are out of range are skipped.
func tally(keys Expr, bins int, options []HistogramOption) Expr {
	keys = checkKeys(keys, bins)
	result := countByKey(keys, bins, false)
	for _, option := range options {
		if option != nil {
			result = sumByKey(keys, option.weights(), bins, false)
		}
	}
	return result
}

// realSamples refuses what a histogram cannot order.
func realSamples(x Expr) Expr {
	if x.node != nil && (x.node.Type.IsComplex() || x.node.Type.IsStruct()) {
		return failf("a histogram takes real numbers, not %v", x.node.Type)
	}
	return x
}

// Histogram counts the elements of x in equal bins from low to high, as int64. As in
// NumPy, a bin includes its left edge and the last also its right, and NaN and elements
// outside the range are left out. The edges are Linspace(t, low, high, bins+1), where t
// is x's type if that is a float, and otherwise Float64.
func Histogram(x Value, bins int, low, high float64, options ...HistogramOption) Expr {
	e := realSamples(exprOf(x))
	if bad, ok := firstBad(e); ok {
		return bad
	}
	if low == high {
		low, high = low-0.5, high+0.5
	}
	t := Float64
	if e.node.Type.IsFloat() {
		t = e.DType()
	}
	format := floatFormats[t]
	magnitude := max(math.Abs(low), math.Abs(high))
	_, exponent := math.Frexp(math.Nextafter(magnitude, 0))
	switch {
	case bins < 1 || bins > maxBins:
		return failf("the number of bins must be from 1 to %d, not %d", maxBins, bins)
	case low > high:
		return failf("the range from %v to %v runs backwards", low, high)
	case !(max(magnitude, high-low) <= format.greatest):
		return failf("the range from %v to %v is not finite in %v", low, high, t)
	case (high-low)/float64(bins) < math.Ldexp(1, max(exponent, format.leastExponent)-format.digits):
		return failf("%d bins from %v to %v are too narrow for %v", bins, low, high, t)
	}

	edges := Expr{node: graph.Store(widened(Linspace(t, low, high, bins+1)).node)}
	e = widened(e.AsType(t))
	first, last := widened(AsExpr(low).AsType(t)), widened(AsExpr(high).AsType(t))
	inside := LogicalAnd(GreaterEqual(e, first), LessEqual(e, last))
	// Rounding can put the estimate one bin out, which the edges themselves then correct.
	index := Int32
	if bins >= 1<<30 {
		index = Int64
	}
	estimate := Where(inside, Mul(Div(Sub(e, first), Sub(last, first)), bins), 0)
	bin := Minimum(estimate.AsType(index), bins-1)
	at := bin.AsType(Int64)
	below, beyond := Less(e, gather(edges, 0, at)), GreaterEqual(e, gather(edges.Slice("1:"), 0, at))
	bin = Minimum(Add(Sub(bin, below), beyond), bins-1)
	return tally(Where(inside, bin, -1), bins, options)
}

// HistogramOver is [Histogram] with bins between the given edges, which have one axis. If
// they do not rise and there are samples, the evaluation fails with [ErrData].
func HistogramOver(x, edges Value, options ...HistogramOption) Expr {
	e, list := realSamples(exprOf(x)), realSamples(exprOf(edges))
	if bad, ok := firstBad(e, list); ok {
		return bad
	}
	bins := list.Size() - 1
	if len(list.node.Shape) != 1 || bins < 1 {
		return failf("the edges must be a list of two or more, not shape %s", graph.FormatShape(list.node.Shape))
	}
	i := positions(bins + 1)
	rises := GreaterEqual(list, gather(list, 0, Maximum(Sub(i, 1), 0)))
	checked := built(graph.Check(list.node, rises.node, "edge {a} is NaN, or less than the one before it", i.node, i.node))
	if checked.node == nil {
		return checked
	}
	list, e = Expr{node: graph.Copy(checked.node)}, viewed(e.node)
	return tally(Where(Equal(e, lastOf(list)), bins-1, Sub(SearchSorted(list, e, SideRight), 1)), bins, options)
}

// floatFormats has the exponents of math.Frexp.
var floatFormats = map[DType]struct {
	digits, leastExponent int
	greatest              float64
}{
	Float16: {11, -13, 65504},
	Float32: {24, -125, math.MaxFloat32},
	Float64: {53, -1021, math.MaxFloat64},
}
