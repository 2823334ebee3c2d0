package opencl

import (
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
)

func (b *builder) markStep() (queuer, error) {
	b.Widen(b.Body, b.axis, b.item, nil)
	b.loadHooks()
	b.fieldHook("marked", 0, graph.Bool)
	table, bits, counts := b.table(), b.Results[0].Buffer, b.Results[1].Buffer
	kernels, err := skeleton.NewMark(b.compiler, b.hooks())
	return func(r *run) error { return kernels.Run(r, table, r.buffer(bits), r.buffer(counts)) }, err
}

func (b *builder) compactStep(compact graph.Compact) (queuer, error) {
	b.Heavy = b.Body.Weight().Heavy
	b.loadHooks()
	b.writeHook("store", b.Results[0], 0, b.item)
	columns, bits, ends := b.Body.Columns(), b.Operands[0].Buffer, b.Operands[1].Buffer
	kernels, err := skeleton.NewCompact(b.compiler, skeleton.CompactSpec{Hooks: b.hooks(), Partition: compact.Partition})
	return func(r *run) error { return kernels.Run(r, columns, r.buffer(bits), r.buffer(ends)) }, err
}
