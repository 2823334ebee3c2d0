package opencl

import (
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
)

func (g *generator) histogramStep(h graph.Histogram) (queuer, error) {
	g.widen(len(g.body.Shape) - 1)
	g.loadHooks()
	// A negative key becomes a large one.
	g.printf("CLOVE_INLINE ulong clove_key(clove_item item) { return (long)item.f0; }\n\n")
	g.printf("CLOVE_INLINE void clove_reject(CLOVE_PARAMS, clove_item item) {\n")
	if h.Strict {
		g.printf("    clove_fail(%s, 0, item.f0, %s);\n", g.fault(g.step.FaultBase), g.number("bins", h.Bins))
	}
	g.printf("}\n\n")
	table, result := g.table(), g.step.Results[0]
	if h.Span == 0 {
		kernels, err := skeleton.NewHistogram(g.compiler, skeleton.HistogramSpec{Hooks: g.hooks(), Bins: h.Bins})
		return func(r *run) error { return kernels.Run(r, table, r.buffer(result.Buffer)) }, err
	}

	t := result.Type
	g.printf("typedef %s clove_sum;\n\n", g.typeName(t))
	g.printf("CLOVE_INLINE clove_sum clove_weight(clove_item item) { return item.f1; }\n")
	g.printf("CLOVE_INLINE clove_sum clove_zero(void) { return %s; }\n", g.constant(t, string(make([]byte, t.Size()))))
	g.printf("CLOVE_INLINE clove_sum clove_add(clove_sum a, clove_sum b) { return %s; }\n",
		g.library.Apply(graph.OpAdd, []graph.Type{t, t}, 1, "a", "b"))
	kernels, err := skeleton.NewKeyedSum(g.compiler, skeleton.HistogramSpec{Hooks: g.hooks(), Bins: h.Bins}, t.Size())
	return func(r *run) error { return kernels.Run(r, table, h.Span, r.buffer(result.Buffer)) }, err
}
