package nd

import "github.com/clove/clove/internal/compile/graph"

// Real returns the real part of x. That of an array is a view, which can be
// written to.
func Real[A Operand](x A) Expr {
	e := AsExpr(x)
	if hasType(e, graph.Bools|graph.Integers|graph.Floats) {
		return e
	}
	return complexPart(graph.OpReal, e, 0)
}

// Imag returns the imaginary part of x, which is 0 for a real x. That of a
// complex array is a view, which can be written to.
func Imag[A Operand](x A) Expr {
	e := AsExpr(x)
	if !hasType(e, graph.Bools|graph.Integers|graph.Floats) {
		return complexPart(graph.OpImag, e, 1)
	}
	zero := graph.Scalar(e.node().Type, graph.Value{}, e.node().Weak)
	return exprFrom(graph.BroadcastTo(zero, e.node().Shape))
}

func complexPart(op graph.Op, x Expr, index int) Expr {
	if hasType(x, graph.Complexes) && x.node().Stored() {
		return exprFrom(graph.ComplexPart(x.node(), index))
	}
	return unaryOperator(op, x)
}

// Complex joins a real and an imaginary part. Unlike re + im*1i, it keeps
// infinities and the signs of zeros.
func Complex[A, B Operand](re A, im B) Expr {
	return applyBinary(graph.OpComplex, AsExpr(re), AsExpr(im))
}

// byParts applies f to a real x, or to each part of a complex one.
func byParts(x Expr, f func(Expr) Expr) Expr {
	if hasType(x, graph.Complexes) {
		return Complex(f(applyUnary(graph.OpReal, x)), f(applyUnary(graph.OpImag, x)))
	}
	return f(x)
}

// Conj returns the complex conjugate of x.
func Conj[A Operand](x A) Expr {
	e := AsExpr(x)
	if hasType(e, graph.Bools|graph.Integers|graph.Floats) {
		return cast(e, max(e.node().Type, graph.Int8))
	}
	return applyUnary(graph.OpConj, e)
}

// Angle returns the angle of x from the positive real axis, in [-π, π].
func Angle[A Operand](x A) Expr {
	e := strong(AsExpr(x))
	if hasType(e, graph.Complexes) {
		return ArcTan2(applyUnary(graph.OpImag, e), applyUnary(graph.OpReal, e))
	}
	return ArcTan2(0, e)
}
