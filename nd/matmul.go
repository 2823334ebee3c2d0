package nd

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// MatMul is the matrix product, Python's a @ b. The last two axes of each operand are a
// matrix, and the axes before them broadcast. An operand with one axis is a row on the left
// and a column on the right, and that axis is not in the result.
//
// The result has the operands' promoted type. Integers wrap around, bools use "and" and "or",
// and float16 is summed in float32. Views of an array, such as a.T(), are read where they lie.
func MatMul(a, b Value) Expr {
	x, y := exprOf(a), exprOf(b)
	if bad, ok := firstBad(x, y); ok {
		return bad
	}
	left, right := x.node().Shape, y.node().Shape
	mismatch := func(why string) Expr {
		return failf("shapes %s and %s cannot be multiplied: %s", graph.FormatShape(left), graph.FormatShape(right), why)
	}
	switch {
	case x.node().Type.IsStruct() || y.node().Type.IsStruct():
		return failf("there is no product of %v and %v; multiply a struct's fields", x.node().Type, y.node().Type)
	case len(left) == 0 || len(right) == 0:
		return mismatch("a single number has no rows or columns; use Mul")
	case left[len(left)-1] != right[max(len(right)-2, 0)]:
		return mismatch("the first's rows and the second's columns differ in length")
	}
	batch, err := graph.Broadcast(left[:max(len(left)-2, 0)], right[:max(len(right)-2, 0)])
	if err != nil {
		return mismatch("the axes before the matrices do not broadcast")
	}
	shape := slices.Clone(batch)
	if len(left) > 1 {
		shape = append(shape, left[len(left)-2])
	} else {
		x = x.ExpandDims(0)
	}
	if len(right) > 1 {
		shape = append(shape, right[len(right)-1])
	} else {
		y = y.ExpandDims(1)
	}
	t := graph.Promote(x.node().Type, y.node().Type)
	if err := graph.CheckShape(shape, t); err != nil {
		return fail(err)
	}
	if x.Size() == 0 || y.Size() == 0 {
		return constant(t, 0, shape)
	}
	return exprFrom(graph.MatrixProduct(graph.Cast(x.node(), t), graph.Cast(y.node(), t))).Reshape(shape...)
}
