package opencl

import (
	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/codegen/printer"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
)

func (b *builder) mapStep() (queuer, error) {
	target := b.compiler.Target()
	spec := skeleton.MapSpec{LongCode: b.Body.Weight().Cost >= ir.LongCost}
	inner, box := skeleton.Patches(target, b.planned)
	if inner != nil {
		if spec.Border = graph.Count(b.Body.Shape) - graph.Count(box.Shape); spec.Border > 0 {
			b.Print(printer.Hook{Name: "clove_point", Body: b.Body, Code: b.Body.Code, Values: b.Body.Values, Stores: b.Body.Stores, Guarded: b.Guarded})
			b.Border("clove_point", b.Body, box)
		}
		b.Body, spec.LongCode = inner.Narrowed(), true
		b.item.Fields = ir.TypesOf(b.Body.Code, b.Body.Values)
	}
	if b.Widen(b.Body, b.axis, b.item, nil); b.Body.Crossed || inner != nil && target.Tier != skeleton.CPU {
		b.Width = 1
	}
	b.OnePoint = spec.LongCode && b.Width == 1
	b.loadHooks()
	b.storeHooks()
	return b.buildMap(spec)
}

// buildMap builds a map over the hooks that have been printed.
func (b *builder) buildMap(spec skeleton.MapSpec) (queuer, error) {
	table := b.table()
	spec.Hooks, spec.OneRow, spec.Crossed = b.hooks(), table.Rows == 1, b.Body.Crossed
	m, err := skeleton.NewMap(b.compiler, spec)
	return func(r *run) error { return m.Run(r, table) }, err
}
