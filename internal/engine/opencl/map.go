package opencl

import "github.com/clove/clove/internal/codegen/skeleton"

func (b *builder) mapStep() (queuer, error) {
	if b.Widen(b.Body, b.axis, b.item, nil); b.Body.Crossed {
		b.Width = 1
	}
	b.loadHooks()
	b.storeHooks()
	return b.buildMap()
}

// buildMap builds a map over the hooks that have been printed.
func (b *builder) buildMap() (queuer, error) {
	table := b.table()
	m, err := skeleton.NewMap(b.compiler, skeleton.MapSpec{Hooks: b.hooks(), OneRow: table.Rows == 1, Crossed: b.Body.Crossed})
	return func(r *run) error { return m.Run(r, table) }, err
}
