package opencl

import (
	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/codegen/printer"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
)

func (b *builder) histogramStep(h graph.Histogram) (queuer, error) {
	b.Widen(b.Body, b.axis, b.item, nil)
	b.loadHooks()
	b.fieldHook("key", 0, graph.Uint64) // a negative key becomes a large one
	reject := taking(b.item)
	if reject.Name = b.hook("reject"); h.Strict {
		key, bins := reject.Cast(0, graph.Int64), reject.Add(ir.Instr{Code: ir.Size, Type: graph.Int64})
		reject.Sizes = []int{h.Bins}
		reject.Add(ir.Instr{Code: ir.Check, Type: graph.Int64, Ref: b.FaultBase, Args: []int{key, reject.Constant(graph.Bool, 0), key, bins}})
	}
	b.Print(reject)
	table, result := b.table(), b.Results[0]
	if h.Span == 0 {
		kernels, err := skeleton.NewHistogram(b.compiler, skeleton.HistogramSpec{Hooks: b.hooks(), Bins: h.Bins})
		return func(r *run) error { return kernels.Run(r, table, r.buffer(result.Buffer)) }, err
	}

	t, sum := result.Type, printer.Plain(result.Type)
	b.Alias(b.hook("sum"), t)
	b.fieldHook("weight", 1, t)
	zero, add := taking(), taking(sum, sum)
	zero.Values, add.Values = []int{zero.Constant(t, 0)}, []int{add.Apply(graph.OpAdd, t, 0, 1)}
	zero.Name, zero.Pure, zero.Gives = b.hook("zero"), true, sum
	add.Name, add.Pure, add.Gives = b.hook("add"), true, sum
	b.Print(zero)
	b.Print(add)
	kernels, err := skeleton.NewKeyedSum(b.compiler, skeleton.HistogramSpec{Hooks: b.hooks(), Bins: h.Bins}, t.Size())
	return func(r *run) error { return kernels.Run(r, table, h.Span, r.buffer(result.Buffer)) }, err
}
