package opencl

import (
	"fmt"
	"math"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/codegen/printer"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
)

// orderedInput prints the body as clove_input and clove_load_input, with the order of its first
// value. It returns the value's type, and the number of bits in its key.
func (b *builder) orderedInput(descending bool) (t graph.Type, keyBits int) {
	b.item.Name, t = b.hook("input"), b.item.Fields[0]
	b.Declare(b.item)
	b.printBoth("load_input", b.loading())
	b.Alias(b.hook("number"), t)
	keyBits = b.Order(t, descending)
	b.Include("ordered.cl")
	return t, keyBits
}

// keyHooks prints clove_item, clove_load and clove_key. Unless bits is 0, only so many of a key's
// count, from bit low up.
func (b *builder) keyHooks(storesItems bool, low, bits int) {
	b.Define("STORES_ITEMS", graph.Bit(storesItems))
	if b.Define("COUNTED_BITS", bits); bits > 0 {
		b.Number("low_bit", low)
	}
	b.Include("key.cl")
}

func (b *builder) sortStep(sort graph.Sort) (queuer, error) {
	t, keyBits := b.orderedInput(sort.Descending)
	if sort.Bits > 0 {
		keyBits = sort.Bits
	}
	b.keyHooks(sort.Carry != graph.CarryColumns, sort.Low, sort.Bits)
	table := b.table()
	spec := skeleton.SortSpec{KeyBits: keyBits, Longest: table.Columns, SpareItem: t.Size()}
	switch sort.Carry {
	case graph.CarryValues:
		value := b.item.Fields[1]
		spec.ValueBytes, spec.SpareValue = value.Size(), value.Size()
		b.Alias(b.hook("value"), value)
	case graph.CarryColumns:
		column := graph.Uint32
		if table.Columns > math.MaxUint32 {
			column = graph.Uint64
		}
		// The result serves as the spare for whichever fills more of it.
		if spec.ValueBytes = column.Size(); t.Size() != 8 {
			spec.SpareItem, spec.SpareValue = 0, 8
		}
		b.Alias(b.hook("value"), column)
	}
	for i, result := range b.Results {
		b.addressHook(fmt.Sprintf("result%d_at", i), result, len(result.Shape)-1)
	}
	b.Define("CARRIES_VALUES", graph.Bit(sort.Carry == graph.CarryValues))
	b.Include("sort.cl")
	spec.Hooks = b.Hooks(t.Size())
	kernels, err := skeleton.NewSort(b.compiler, spec)
	items, values := b.Results[0].Buffer, b.Results[len(b.Results)-1].Buffer
	return func(r *run) error {
		return kernels.Run(r, table, skeleton.Spare{Items: r.buffer(items), Values: r.buffer(values)})
	}, err
}

func (b *builder) pickStep(pick graph.Pick) (queuer, error) {
	_, keyBits := b.orderedInput(pick.Descending)
	b.keyHooks(false, 0, 0)
	b.writeHook("store_column", b.Results[0], len(b.Results[0].Shape)-1, printer.Plain(graph.Int64))
	table := b.table()
	kernels, err := skeleton.NewPick(b.compiler, skeleton.PickSpec{Hooks: b.hooks(), KeyBits: keyBits, Longest: table.Columns, Last: pick.Last})
	return func(r *run) error { return kernels.Run(r, table, pick.Count) }, err
}

// searchStep is a map whose load bisects.
func (b *builder) searchStep(search graph.Search) (queuer, error) {
	t, _ := b.orderedInput(false)
	sorted := b.Operands[0]
	element := printer.Hook{Name: b.hook("sorted"), Body: tableOf(sorted, 0), Gives: printer.Plain(t)}
	element.Values = []int{element.Cast(element.Add(ir.Instr{Code: ir.Load, Type: sorted.Type}), t)}
	b.Print(element)
	b.item, b.Heavy = &printer.Item{Name: b.hook("item"), Fields: []graph.Type{graph.Int64}}, true
	b.Declare(b.item)
	b.Define("RIGHT", graph.Bit(search.Right))
	b.Number("length", sorted.Shape[0])
	b.Include("search.cl")
	b.storeHooks()
	return b.buildMap(skeleton.MapSpec{})
}
