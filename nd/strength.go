package nd

import (
	"math"
	"math/bits"

	"github.com/clove/clove/internal/compile/graph"
)

// byPowerOfTwo returns a quotient or a remainder as cheaper work that gives the same bits, if the
// divisor is a scalar that allows it. The operands have one type.
func byPowerOfTwo(op graph.Op, x, divisor Expr) (Expr, bool) {
	d := divisor.node()
	if d.Class != graph.ScalarNode || x.node().Class == graph.ScalarNode {
		return x, false
	}
	switch {
	case op == graph.OpDiv && d.Type.IsFloat():
		fraction, exponent := math.Frexp(graph.As[float64](cast(divisor, graph.Float64).node().Value))
		if math.Abs(fraction) == 0.5 && max(exponent, -exponent) < 100 {
			return applyExact(graph.OpMul, x, applyExact(graph.OpReciprocal, divisor)), true
		}
	case d.Type.IsInteger() && (op == graph.OpFloorDiv || op == graph.OpMod):
		n := d.Interval().Low
		if n <= 0 || bits.OnesCount(uint(n)) != 1 {
			break
		}
		if op == graph.OpMod {
			return applyExact(graph.OpAnd, x, cast(AsExpr(n-1), d.Type)), true
		}
		return applyExact(graph.OpRightShift, x, cast(AsExpr(bits.TrailingZeros(uint(n))), d.Type)), true
	}
	return x, false
}

// smallPower returns a power of floats as a few products and roots, if those are within 4 ULP of it.
func smallPower(x Expr, exponent complex128) (Expr, bool) {
	if !x.node().Type.IsFloat() || x.node().Class == graph.ScalarNode {
		return x, false
	}
	// A fractional power takes -0 for 0, and -Inf for Inf.
	unsigned := func() Expr { return Where(Equal(x, math.Inf(-1)), math.Inf(1), Add(x, 0)) }
	switch exponent {
	case 3:
		return Mul(Mul(x, x), x), true
	case 4:
		return Square(Square(x)), true
	case 1.5:
		x = unsigned()
		return Mul(x, Sqrt(x)), true
	case -0.5:
		return Reciprocal(Sqrt(unsigned())), true
	case -1.5:
		x = Reciprocal(Add(x, 0))
		return Mul(x, Sqrt(x)), true
	}
	return x, false
}
