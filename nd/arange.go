package nd

import (
	"math"
	"math/big"

	"github.com/clove/clove/internal/compile/graph"
)

// Arange counts from start by step, up to but not including stop. As in NumPy, the length
// is (stop-start)/step as a float, rounded up; the first two elements are rounded to the
// type, and their difference is the step. An integer type must be able to hold those two.
func Arange[T int | float64](dtype DType, start, stop, step T) Expr {
	return arange(dtype, AsExpr(start), AsExpr(stop), AsExpr(step))
}

// arange takes real scalars, and does its arithmetic in their types.
func arange(dtype DType, start, stop, step Expr) Expr {
	if realOf(step) == 0 {
		return failf("the step cannot be 0")
	}
	count := rangeLength(start, stop, step)
	switch kind := dtype.t().Kind(); {
	case math.IsNaN(count):
		return failf("the number of steps of %v from %v to %v is NaN", realOf(step), realOf(start), realOf(stop))
	case count >= 1<<56:
		return failf("there are too many steps of %v from %v to %v", realOf(step), realOf(start), realOf(stop))
	case kind == graph.KindBool || kind == graph.KindStruct:
		return failf("%v cannot count", dtype)
	case count <= 0:
		return positions(0).AsType(dtype)
	}
	first := widened(rangeElement(start, dtype))
	if count == 1 {
		return first.AsType(dtype).Reshape(1)
	}
	second := widened(rangeElement(withoutWrapping(graph.OpAdd, start, step), dtype))
	if bad, ok := firstBad(first, second); ok {
		return bad
	}
	i, delta := positions(int(count)), Sub(second, first)
	at := func(i Expr) Expr { return Add(first, Mul(i.AsType(first.DType()), delta)) }
	line := at(i)
	for k, given := range []Expr{first, second} {
		if at(AsExpr(k)).node().Value != given.node().Value {
			line = Where(Equal(i, k), given, line)
		}
	}
	return line.AsType(dtype)
}

// realOf is the value of a real scalar.
func realOf(x Expr) float64 { return graph.As[float64](cast(x, graph.Float64).node().Value) }

// wholeOf is the value of a scalar that is an integer or a bool, or else nil.
func wholeOf(x Expr) *big.Int {
	switch {
	case hasType(x, graph.Signed):
		return weakInteger(cast(x, graph.Int64).node())
	case hasType(x, graph.Bools|graph.Unsigned):
		return weakInteger(cast(x, graph.Uint64).node())
	}
	return nil
}

// withoutWrapping adds or subtracts real scalars. Where their integer type cannot hold the
// result, it is weak.
func withoutWrapping(op graph.Op, a, b Expr) Expr {
	x, y := wholeOf(a), wholeOf(b)
	if x == nil || y == nil {
		return binaryOperator(op, a, b)
	}
	if op == graph.OpSub {
		y.Neg(y)
	}
	x.Add(x, y)
	if result := binaryOperator(op, a, b); hasType(result, graph.Floats) || result.node() != nil && wholeOf(result).Cmp(x) == 0 {
		return result
	}
	if x.IsInt64() || x.IsUint64() {
		return weakFromInteger(x)
	}
	rounded, _ := x.Float64()
	return AsExpr(rounded)
}

func rangeLength(start, stop, step Expr) float64 {
	distance := withoutWrapping(graph.OpSub, stop, start)
	steps := realOf(Div(distance, step))
	if whole, stride := wholeOf(distance), wholeOf(step); isWeak(distance) && isWeak(step) && whole != nil && stride != nil &&
		max(whole.BitLen(), stride.BitLen()) > 53 {
		steps, _ = new(big.Rat).SetFrac(whole, stride).Float64() // Python rounds only the quotient
	}
	if steps == 0 && realOf(distance) != 0 && !math.Signbit(steps) { // it has underflowed
		return 1
	}
	return math.Ceil(steps)
}

// rangeElement converts a scalar to a type, and refuses an integer type that is too small.
func rangeElement(x Expr, dtype DType) Expr {
	if !dtype.t().IsInteger() {
		return x.AsType(dtype)
	}
	whole := wholeOf(x)
	if whole == nil && !math.IsInf(realOf(x), 0) {
		whole, _ = big.NewFloat(realOf(x)).Int(nil)
	}
	if whole == nil || !whole.IsInt64() && !whole.IsUint64() {
		return failf("%v is out of range for %v", realOf(x), dtype)
	}
	return castByValue(weakFromInteger(whole), dtype.t())
}
