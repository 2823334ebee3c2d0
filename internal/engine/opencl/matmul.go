package opencl

import (
	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
)

func (b *builder) matMulStep() (queuer, error) {
	x, y := b.Operands[0], b.Operands[1]
	rank := len(x.Shape) - 2
	spec := skeleton.MatMulSpec{
		Type: x.Type, Batches: graph.Count(x.Shape[:rank]), Rows: x.Shape[rank], Depth: x.Shape[rank+1], Columns: y.Shape[rank+1],
		Left:  skeleton.Factor{LineStep: x.Strides[rank], DepthStep: x.Strides[rank+1], Aligned: b.matrixHook("left_at", x, rank)},
		Right: skeleton.Factor{LineStep: y.Strides[rank+1], DepthStep: y.Strides[rank], Aligned: b.matrixHook("right_at", y, rank)},
	}
	b.matrixHook("result_at", b.Results[0], 0)
	b.Include("matmul.cl")
	spec.Hooks = b.Hooks(0)
	kernels, err := skeleton.NewMatMul(b.compiler, spec)
	return func(r *run) error { return kernels.Run(r) }, err
}

// matrixHook prints the hook that finds a matrix of an operand by its leading axes, and reports
// whether all of them start at a multiple of 16 bytes.
func (b *builder) matrixHook(name string, o ir.Operand, rank int) (aligned bool) {
	o.Shape, o.Strides = o.Shape[:rank], o.Strides[:rank]
	b.addressHook(name, o, rank)
	aligned = o.Offset%ir.ShiftAlignment == 0
	for axis, stride := range o.Strides {
		aligned = aligned && (o.Shape[axis] == 1 || stride%ir.ShiftAlignment == 0)
	}
	return aligned
}
