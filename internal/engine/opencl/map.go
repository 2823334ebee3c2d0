package opencl

import "github.com/clove/clove/internal/codegen/skeleton"

func (g *generator) mapStep() (queuer, error) {
	g.widen(len(g.body.Shape) - 1)
	if g.body.Crossed {
		g.width = 1
	}
	g.loadHooks()
	g.storeHooks()
	table := g.table()
	m, err := skeleton.NewMap(g.compiler, skeleton.MapSpec{Hooks: g.hooks(), OneRow: table.Rows == 1, Crossed: g.body.Crossed})
	return func(r *run) error { return m.Run(r, table) }, err
}
