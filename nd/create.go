package nd

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// constant fills a shape with a small number. A struct can only be zero.
func constant(t graph.Type, x float64, shape []int) Expr {
	if err := checkShape(dtypeFrom(t), shape); err != nil {
		return fail(err)
	}
	if !t.IsStruct() {
		return exprFrom(graph.BroadcastTo(graph.Scalar(t, graph.FromFloat(t, x), false), slices.Clone(shape)))
	}
	if x != 0 {
		return failf("%v cannot be filled with %v", t, x)
	}
	word := map[int]graph.Type{1: graph.Uint8, 2: graph.Uint16, 4: graph.Uint32, 8: graph.Uint64}[t.Align()]
	one := constant(word, 0, []int{t.Size() / word.Size()})
	return exprFrom(graph.BroadcastTo(graph.StructOver(one.node(), t), slices.Clone(shape)))
}

// Full repeats a value, which is broadcast, to fill a shape. It has the value's type:
// Full(float32(1), 3) is float32.
func Full[T Operand](value T, shape ...int) Expr { return AsExpr(value).BroadcastTo(shape...) }

// FullLike is [Full] with the shape and type of x.
func FullLike[T Operand](x Value, value T) Expr {
	e := exprOf(x)
	if bad, ok := firstBad(e); ok {
		return bad
	}
	return AsExpr(value).AsType(e.DType()).BroadcastTo(e.node().Shape...)
}

// ZerosLike is zeros with the shape and type of x. Like any expression it takes no
// memory until [Eval] makes an array of it.
func ZerosLike(x Value) Expr { return like(x, 0) }

// OnesLike is ones with the shape and type of x.
func OnesLike(x Value) Expr { return like(x, 1) }

func like(x Value, number float64) Expr {
	e := exprOf(x)
	if bad, ok := firstBad(e); ok {
		return bad
	}
	return constant(e.node().Type, number, e.node().Shape)
}

// positions is 0, 1, …, n-1.
func positions(n int) Expr {
	if err := graph.CheckShape([]int{n}, graph.Int64); err != nil {
		return fail(err)
	}
	return exprFrom(graph.Iota(n))
}

// Eye is a matrix with ones on one diagonal: the main one for an offset of 0, and one
// above it for a positive offset.
func Eye(dtype DType, rows, columns, offset int) Expr {
	return Equal(Sub(positions(columns), positions(rows).ExpandDims(1)), offset).AsType(dtype)
}
