package nd

import (
	"math"
	"slices"

	"github.com/clove/clove/internal/graph"
)

// ranked returns the elements that go into each result of a reduction, sorted, along a
// first axis. The other axes are those that are kept.
func (r *reduction) ranked() Expr {
	shape := r.x.node.Shape
	var kept, reduced []int
	for axis := range shape {
		if r.set.Has(axis) {
			reduced = append(reduced, axis)
		} else {
			kept = append(kept, axis)
		}
	}
	lengths, _ := r.set.Split(shape)
	rows := graph.Reshape(graph.Permute(r.x.node, append(kept, reduced...)), graph.Count(lengths), r.count())
	if len(reduced) > 0 && reduced[0] < len(kept) && r.count() > stridedRow && !rows.Stored() {
		rows = graph.Copy(rows)
	}
	return Sort(Expr{node: rows}).T()
}

// spoiled is x, but the last of the ranked elements where that is NaN.
func spoiled(x, ranked Expr) Expr {
	if !inexact(ranked.DType().t) {
		return x
	}
	last := ranked.Slice("-1")
	return Where(IsNaN(last), last, x)
}

// Median returns the middle element, or the mean of the middle two, in the type that [Mean]
// would give. It is NaN if an element is, or if there are none.
func Median(x Value, options ...ReduceOption) Expr {
	r := newReduction(x, options)
	terms, t := r.averaged()
	switch {
	case terms.node == nil:
		return terms
	case terms.Size() == 0:
		return constant(t.t, math.NaN(), r.shape(terms.node.Shape))
	}
	ranked, n := r.ranked(), r.count()
	middle := ranked.Slice("?", n/2).AsType(t)
	if n%2 == 0 {
		middle = Div(Add(widened(ranked.Slice("?", n/2-1).AsType(t)), widened(middle)), 2).AsType(t)
	}
	return spoiled(middle, ranked).Reshape(r.shape(r.x.node.Shape)...)
}

// Quantile returns the value below which a fraction q of the elements lie, interpolating
// between neighbours as NumPy does by default. It is NaN if an element is. If q is an array,
// its axes come first in the result, and one sort serves all of it. A q outside 0 to 1 is a
// mistake, which for an array fails the evaluation with [ErrData].
func Quantile[T Operand](x Value, q T, options ...ReduceOption) Expr {
	r, fraction := newReduction(x, options), AsExpr(q)
	if bad, ok := firstBad(r.nonEmpty(), fraction); ok {
		return bad
	}
	for _, t := range []graph.Type{r.x.node.Type, fraction.node.Type} {
		if !t.IsInteger() && !t.IsFloat() {
			return failf("a quantile needs integers or real floats, not %v", t)
		}
	}
	t, _ := resultType(r.x, fraction) // both are numbers
	n := r.count()
	below, weight := quantilePlace(fraction, n)
	if bad, ok := firstBad(below, weight); ok {
		return bad
	}
	ranked := r.ranked()
	low := gather(ranked, 0, below).AsType(DType{t})
	if t.IsFloat() {
		high := gather(ranked, 0, Minimum(Add(below, 1), n-1)).AsType(DType{t})
		if len(weight.Shape()) > 0 {
			weight = weight.ExpandDims(-1)
		}
		// Measuring from the nearer end makes both ends exact.
		gap, near := Sub(high, low), Less(weight, 0.5)
		rest := Sub(1, weight).AsType(DType{t})
		low = spoiled(Where(near, Add(low, Mul(gap, weight.AsType(DType{t}))), Sub(high, Mul(gap, rest))), ranked)
	}
	return low.Reshape(slices.Concat(fraction.node.Shape, r.shape(r.x.node.Shape))...)
}

// quantilePlace splits the place of a fraction among n sorted elements into the int64 position
// below it, and the distance from there.
func quantilePlace(q Expr, n int) (below, weight Expr) {
	if q.node.Class == graph.ScalarNode {
		fraction := graph.As[float64](cast(q, graph.Float64).node.Value)
		if !(fraction >= 0 && fraction <= 1) {
			bad := failf("q is %v, but must be from 0 to 1", fraction)
			return bad, bad
		}
		whole, rest := math.Modf(fraction * float64(n-1))
		return AsExpr(min(int64(whole), int64(n-1))), AsExpr(rest)
	}
	ok := LogicalAnd(GreaterEqual(q, 0), LessEqual(q, 1))
	q = built(graph.Check(Where(ok, q, 0).node, ok.node, "a quantile's q must be from 0 to 1", graph.Int(0), graph.Int(0)))
	// A float32 q needs no float64 from the device while it can count the elements.
	if q.DType() != Float32 || n > 1<<24 {
		q = q.AsType(Float64)
	}
	place := Mul(q, n-1)
	return Minimum(place.AsType(Int64), n-1), Sub(place, Floor(place))
}
