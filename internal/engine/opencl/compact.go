package opencl

import (
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
)

func (g *generator) markStep() (queuer, error) {
	g.widen(len(g.body.Shape) - 1)
	g.loadHooks()
	g.printf("CLOVE_INLINE bool clove_marked(clove_item item) { return item.f0; }\n")
	table, bits, counts := g.table(), g.step.Results[0].Buffer, g.step.Results[1].Buffer
	kernels, err := skeleton.NewMark(g.compiler, g.hooks())
	return func(r *run) error { return kernels.Run(r, table, r.buffer(bits), r.buffer(counts)) }, err
}

func (g *generator) compactStep(compact graph.Compact) (queuer, error) {
	g.widen(len(g.body.Shape) - 1) // for whether it is heavy
	g.width = 1
	g.loadHooks()
	result := g.step.Results[0]
	g.printf("CLOVE_INLINE void clove_store(%s, clove_item item) { *%s = item.f0; }\n",
		placeParams, g.pointerAt(result.Type, result.Buffer, result.Type.Size(), "column"))
	columns, bits, ends := g.body.Columns(), g.step.Operands[0].Buffer, g.step.Operands[1].Buffer
	kernels, err := skeleton.NewCompact(g.compiler, skeleton.CompactSpec{Hooks: g.hooks(), Partition: compact.Partition})
	return func(r *run) error { return kernels.Run(r, columns, r.buffer(bits), r.buffer(ends)) }, err
}
