package nd

import (
	"math"

	"github.com/clove/clove/internal/compile/graph"
)

// averaged returns the operand in the type in which its mean is taken, and the type
// of that mean.
func (r *reduction) averaged() (Expr, DType) {
	x, t := r.numeric(), dtypeFrom(r.dtype)
	if r.dtype == graph.Invalid {
		if t = x.DType(); !inexact(t.t()) {
			t = Float64
		}
	}
	return widened(x.AsType(t)), t
}

// mean returns the mean of x, and the number of elements that it is of.
func (r *reduction) mean(x Expr, skipNaN bool) (mean, count Expr) {
	count = AsExpr(r.count())
	if skipNaN && inexact(x.DType().t()) {
		count = r.total(graph.OpAdd, 0, LogicalNot(IsNaN(x))).AsType(dtypeFrom(x.DType().t().Real()))
		x = replaceNaN(x, 0)
	}
	return Div(r.fold(graph.OpAdd, 0, x), count), count
}

func average(x Value, options []SumOption, skipNaN bool) Expr {
	r := newReduction(x, options)
	terms, t := r.averaged()
	r.dtype = graph.Invalid
	mean, _ := r.mean(terms, skipNaN)
	return mean.AsType(t)
}

// Mean returns the arithmetic mean. For integers and bools it is a float64, unless a
// [DType] says otherwise. The mean of nothing is NaN.
func Mean(x Value, options ...SumOption) Expr { return average(x, options, false) }

// NaNMean is [Mean] of the elements that are not NaN.
func NaNMean(x Value, options ...SumOption) Expr { return average(x, options, true) }

// variance measures from the mean, as NumPy does, or from near it, so that a large mean costs no precision.
func variance(x Value, options []VarOption, skipNaN bool) (Expr, DType) {
	r := newReduction(x, options)
	terms, t := r.averaged()
	r.dtype = graph.Invalid
	skipNaN = skipNaN && inexact(r.x.DType().t())
	centring := r
	centring.keepDims = true
	mean, count := centring.mean(terms, skipNaN)
	squares := squaredMagnitude(Sub(terms, mean))
	if skipNaN {
		squares = Where(IsNaN(terms), 0, squares)
	}
	sum := r.fold(graph.OpAdd, 0, squares)
	if n := terms.node(); sum.node() != nil && !skipNaN && n.Type.IsFloat() && n.Count() > 0 {
		sum = exprFrom(graph.SquaredDeviations(squares.node(), n, r.set)).Reshape(sum.Shape()...)
	}
	if count.node() == nil || count.node().Weak {
		return Div(sum, max(float64(r.count())-r.ddof, 0)), dtypeFrom(t.t().Real())
	}
	freedom := Sub(count.Reshape(sum.Shape()...), r.ddof)
	return Where(Greater(freedom, 0), Div(sum, freedom), math.NaN()), dtypeFrom(t.t().Real())
}

func squaredMagnitude(x Expr) Expr {
	if x.DType().t().IsComplex() {
		return Add(Square(Real(x)), Square(Imag(x)))
	}
	return Square(x)
}

// Var returns the variance: the mean squared distance from the mean.
func Var(x Value, options ...VarOption) Expr {
	v, t := variance(x, options, false)
	return v.AsType(t)
}

// Std returns the standard deviation, the square root of [Var].
func Std(x Value, options ...VarOption) Expr {
	v, t := variance(x, options, false)
	return Sqrt(v).AsType(t)
}

// NaNVar is [Var] of the elements that are not NaN.
func NaNVar(x Value, options ...VarOption) Expr {
	v, t := variance(x, options, true)
	return v.AsType(t)
}

// NaNStd is [Std] of the elements that are not NaN.
func NaNStd(x Value, options ...VarOption) Expr {
	v, t := variance(x, options, true)
	return Sqrt(v).AsType(t)
}
