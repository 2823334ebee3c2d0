package nd

import (
	"errors"
	"math"
	"math/big"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/scalar"
)

// An operator on weak scalars alone gives what Python's gives, and stays weak.
// Such an integer is an int64, or a uint64 if it needs the last bit.

func isWeak(x Expr) bool {
	return x.node() != nil && x.node().Weak && x.node().Class == graph.ScalarNode
}

func weakened(x Expr) Expr {
	if x.node() == nil {
		return x
	}
	return exprFrom(graph.Scalar(x.node().Type, x.node().Value, true))
}

var (
	errWeakOverflow   = errors.New("the integer result needs more than 64 bits; make an operand a float")
	errDivisionByZero = errors.New("division by zero")
)

func weakFromInteger(n *big.Int) Expr {
	if node := scalar.WeakInteger(n); node != nil {
		return exprFrom(node)
	}
	return fail(errWeakOverflow)
}

// unaryOperator is [applyUnary] for an operation that Python's numbers have too.
func unaryOperator(op graph.Op, x Expr) Expr {
	switch {
	case !isWeak(x):
		return applyUnary(op, x)
	case hasType(x, graph.Inexact):
		return weakened(applyUnary(op, x))
	}
	n := scalar.Integer(x.node())
	switch op {
	case graph.OpNeg:
		n.Neg(n)
	case graph.OpAbs:
		n.Abs(n)
	case graph.OpInvert:
		if x.node().Type == graph.Bool { // Python's -2 for ~True is deprecated, and never meant
			return weakened(applyUnary(op, x))
		}
		n.Not(n)
	}
	return weakFromInteger(n)
}

// binaryOperator is [applyBinary] for an operation that Python's numbers have too.
func binaryOperator(op graph.Op, a, b Expr) Expr {
	if !isWeak(a) || !isWeak(b) {
		return applyBinary(op, a, b)
	}
	x := graph.As[complex128](cast(a, graph.Complex128).node().Value)
	y := graph.As[complex128](cast(b, graph.Complex128).node().Value)
	switch t := max(a.node().Type, b.node().Type); {
	case y == 0 && (op == graph.OpDiv || op == graph.OpFloorDiv || op == graph.OpMod),
		x == 0 && op == graph.OpPow && (imag(y) != 0 || real(y) < 0 && !math.IsInf(real(y), 0)):
		return fail(errDivisionByZero)
	case t == graph.Bool && (op == graph.OpAnd || op == graph.OpOr || op == graph.OpXor):
	case t <= graph.Uint64 && (op == graph.OpDiv || op == graph.OpPow && real(y) < 0):
		a = cast(a, graph.Float64)
	case t <= graph.Uint64:
		return integerOperator(op, scalar.Integer(a.node()), scalar.Integer(b.node()))
	case op == graph.OpPow && real(x) < 0 && !math.IsInf(real(x), 0) && real(y)-math.Floor(real(y)) > 0:
		a = cast(a, graph.Complex128)
	}
	return weakened(applyBinary(op, a, b))
}

func integerOperator(op graph.Op, x, y *big.Int) Expr {
	// No shift or power beyond this one fits in 64 bits, unless x is 0, 1 or -1.
	count := uint(65)
	if y.IsUint64() {
		count = uint(min(y.Uint64(), 65))
	}
	if y.Sign() < 0 && (op == graph.OpLeftShift || op == graph.OpRightShift) {
		return failf("the shift count %v is negative", y)
	}
	z := new(big.Int)
	switch op {
	case graph.OpAdd:
		z.Add(x, y)
	case graph.OpSub:
		z.Sub(x, y)
	case graph.OpMul:
		z.Mul(x, y)
	case graph.OpFloorDiv, graph.OpMod:
		z.QuoRem(x, y, x)
		if x.Sign() == -y.Sign() {
			z.Sub(z, big.NewInt(1))
			x.Add(x, y)
		}
		if op == graph.OpMod {
			z = x
		}
	case graph.OpPow:
		if count == 65 && x.BitLen() > 1 {
			return fail(errWeakOverflow)
		}
		z.Exp(x, y, nil)
	case graph.OpAnd:
		z.And(x, y)
	case graph.OpOr:
		z.Or(x, y)
	case graph.OpXor:
		z.Xor(x, y)
	case graph.OpLeftShift:
		z.Lsh(x, count)
	case graph.OpRightShift:
		z.Rsh(x, count)
	}
	return weakFromInteger(z)
}
