package opencl

import (
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

func (g *generator) matMulStep() (queuer, error) {
	a, b := g.step.Operands[0], g.step.Operands[1]
	rank := len(a.Shape) - 2
	spec := skeleton.MatMulSpec{
		Type: a.Type, Batches: graph.Count(a.Shape[:rank]), Rows: a.Shape[rank], Depth: a.Shape[rank+1], Columns: b.Shape[rank+1],
		Left:  skeleton.Factor{LineStep: a.Strides[rank], DepthStep: a.Strides[rank+1]},
		Right: skeleton.Factor{LineStep: b.Strides[rank+1], DepthStep: b.Strides[rank]},
	}
	spec.Left.Aligned, spec.Right.Aligned = g.matrixHook("left", a), g.matrixHook("right", b)
	g.printf("CLOVE_INLINE global uchar* clove_result(CLOVE_PARAMS) { return %s; }\n", g.pointer(g.step.Results[0].Buffer))
	spec.Hooks = g.hooks()
	kernels, err := skeleton.NewMatMul(g.compiler, spec)
	return func(r *run) error { return kernels.Run(r) }, err
}

// matrixHook writes the hook that finds a matrix of an operand, and reports whether all
// of them start at a multiple of 16 bytes.
func (g *generator) matrixHook(side string, o plan.Operand) (aligned bool) {
	rank := len(o.Shape) - 2
	o.Shape, o.Strides = o.Shape[:rank], o.Strides[:rank]
	statements, address := g.operandAddress(side, o, "batch")
	g.printf("CLOVE_INLINE const global uchar* clove_%s(CLOVE_PARAMS, clove_index batch) {\n%s    return (const global uchar*)%s;\n}\n\n",
		side, statements, address)
	aligned = o.Offset%16 == 0
	for axis, stride := range o.Strides {
		aligned = aligned && (o.Shape[axis] == 1 || stride%16 == 0)
	}
	return aligned
}
