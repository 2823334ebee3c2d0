package nd

import "github.com/clove/clove/internal/compile/graph"

// BitwiseAnd returns a & b, for integers or bools.
func BitwiseAnd[A, B Operand](a A, b B) Expr {
	return binaryOperator(graph.OpAnd, AsExpr(a), AsExpr(b))
}

// BitwiseOr returns a | b, for integers or bools.
func BitwiseOr[A, B Operand](a A, b B) Expr {
	return binaryOperator(graph.OpOr, AsExpr(a), AsExpr(b))
}

// BitwiseXor returns a ^ b, for integers or bools.
func BitwiseXor[A, B Operand](a A, b B) Expr {
	return binaryOperator(graph.OpXor, AsExpr(a), AsExpr(b))
}

// Invert flips every bit of an integer, and negates a bool. It is Python's ~.
func Invert[A Operand](x A) Expr { return unaryOperator(graph.OpInvert, AsExpr(x)) }

// LeftShift returns a << b. A count that is negative, or at least the width of
// the type, gives 0.
func LeftShift[A, B Operand](a A, b B) Expr {
	return binaryOperator(graph.OpLeftShift, AsExpr(a), AsExpr(b))
}

// RightShift returns a >> b, keeping the sign. A count that is negative, or at
// least the width of the type, gives 0 or -1.
func RightShift[A, B Operand](a A, b B) Expr {
	return binaryOperator(graph.OpRightShift, AsExpr(a), AsExpr(b))
}

// BitwiseCount returns the number of bits that are set in |x|, as a uint8.
func BitwiseCount[A Operand](x A) Expr { return applyUnary(graph.OpBitCount, AsExpr(x)) }

// LogicalAnd reports whether both a and b are nonzero.
func LogicalAnd[A, B Operand](a A, b B) Expr {
	return logical(graph.OpAnd, AsExpr(a), AsExpr(b))
}

// LogicalOr reports whether a or b is nonzero.
func LogicalOr[A, B Operand](a A, b B) Expr {
	return logical(graph.OpOr, AsExpr(a), AsExpr(b))
}

// LogicalXor reports whether exactly one of a and b is nonzero.
func LogicalXor[A, B Operand](a A, b B) Expr {
	return logical(graph.OpXor, AsExpr(a), AsExpr(b))
}

// LogicalNot reports whether x is zero.
func LogicalNot[A Operand](x A) Expr { return applyExact(graph.OpInvert, cast(AsExpr(x), graph.Bool)) }

func logical(op graph.Op, a, b Expr) Expr {
	return applyExact(op, cast(a, graph.Bool), cast(b, graph.Bool))
}
