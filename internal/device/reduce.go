package device

import (
	"github.com/clove/clove/internal/graph"
	"github.com/clove/clove/internal/skeleton"
)

func (g *generator) reduceStep(reduce graph.Reduce) (queuer, error) {
	for _, fold := range reduce.Folds {
		if err := g.supportedFunc(fold.Func); err != nil {
			return nil, err
		}
	}
	down, axis := g.runsDown(), len(g.body.Shape)-1
	if down {
		axis = g.body.Split - 1
	}
	g.widen(axis, reduce.Folds...)
	g.loadHooks()
	g.foldHooks(reduce.Folds)
	g.printf("CLOVE_INLINE void clove_store(%s, clove_item item) {\n", placeParams)
	field := -1
	for i, result := range g.step.Results {
		field += reduce.Folds[i].Inputs()
		g.printf("    *%s = item.f%d;\n", g.pointerAt(result.Type, result.Buffer, result.Type.Size(), "row"), field)
	}
	g.printf("}\n")
	table := g.table()
	kernels, err := skeleton.NewReduce(g.compiler, skeleton.ReduceSpec{Hooks: g.hooks(), Down: down})
	return func(r *run) error { return kernels.Run(r, table) }, err
}

// runsDown reports whether the body's main load is denser down the rows than along the columns.
func (g *generator) runsDown() bool {
	main := g.body.MainLoad()
	if main < 0 {
		return false
	}
	strides := g.body.Accesses[main].Strides
	down, along := strides[g.body.Split-1], strides[len(strides)-1]
	return down != 0 && (g.body.Columns() == 1 || max(down, -down) < max(along, -along))
}
