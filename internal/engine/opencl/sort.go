package opencl

import (
	_ "embed"
	"fmt"
	"math"

	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
)

// orderedInput writes the body as clove_input and clove_load_input, and the order of its
// first value. The function clove_raw_of gives that value's bits. It returns the value's
// type, and the number of bits in its key.
func (g *generator) orderedInput(descending bool) (graph.Type, int) {
	g.printf("#define clove_item clove_input\n#define clove_load clove_load_input\n")
	g.loadHooks()
	t := g.item[0]
	order := skeleton.OrderOf(t, descending)
	g.printf("#undef clove_item\n#undef clove_load\n\n%s\n", order.Source)
	g.printf("CLOVE_INLINE clove_raw clove_raw_of(%s number) {\n"+
		"    const union { %[1]s number; clove_raw raw; } both = {number};\n    return both.raw;\n}\n\n", g.typeName(t))
	return t, order.KeyBits
}

// keyHooks writes clove_item, clove_load and clove_key. If the items are not to be stored
// they are the keys themselves, which saves making those again in every pass. The key is
// followed by narrowing, which is operators that drop some of its bits, or empty.
func (g *generator) keyHooks(t graph.Type, stored bool, narrowing string) {
	const raw = "clove_raw_of(clove_load_input(CLOVE_ARGS, row, column).f0)"
	item, load, key := "clove_raw", raw, "clove_ordinal_of(item)"
	if !stored {
		load, key = "clove_ordinal_of("+raw+")", "item"
		if t.IsComplex() {
			item = "clove_ordinal"
		}
	}
	g.printf("typedef %s clove_item;\n\n", item)
	g.printf("CLOVE_INLINE clove_item clove_load(%s) { return %s; }\n\n", placeParams, load)
	g.printf("CLOVE_INLINE clove_ordinal clove_key(CLOVE_PARAMS, clove_item item) { return %s%s; }\n\n", key, narrowing)
}

// resultElement is the element, of a C type, at a hook's row and column of a result
// that has the given number of columns.
func (g *generator) resultElement(result int, typeName string, columns int) string {
	return fmt.Sprintf("((global %s*)%s)[row * %s + column]",
		typeName, g.pointer(g.step.Results[result].Buffer), g.number("result_columns", columns))
}

func (g *generator) sortStep(sort graph.Sort) (queuer, error) {
	t, keyBits := g.orderedInput(sort.Descending)
	narrowing := ""
	if sort.Bits > 0 {
		keyBits, narrowing = sort.Bits, fmt.Sprintf(" >> %s & %#x", g.number("low_bit", sort.Low), uint64(1)<<sort.Bits-1)
	}
	g.keyHooks(t, sort.Carry != graph.CarryColumns, narrowing)
	table := g.table()
	spec := skeleton.SortSpec{KeyBits: keyBits, Longest: table.Columns, SpareItem: t.Size()}
	pairHooks := func(value, load, stores string) {
		g.printf("typedef %s clove_value;\n\nCLOVE_INLINE clove_value clove_load_value(%s) { return %s; }\n\n", value, placeParams, load)
		g.printf("CLOVE_INLINE void clove_store_pair(%s, clove_item item, clove_value value) {\n%s}\n", placeParams, stores)
	}
	switch sort.Carry {
	case graph.CarryNothing:
		g.printf("CLOVE_INLINE void clove_store(%s, clove_item item) { %s = item; }\n", placeParams, g.resultElement(0, "clove_item", table.Columns))
	case graph.CarryValues:
		spec.ValueBytes, spec.SpareValue = g.item[1].Size(), g.item[1].Size()
		pairHooks(g.typeName(g.item[1]), "clove_load_input(CLOVE_ARGS, row, column).f1", fmt.Sprintf("    %s = item;\n    %s = value;\n",
			g.resultElement(0, "clove_item", table.Columns), g.resultElement(1, "clove_value", table.Columns)))
	case graph.CarryColumns:
		column := graph.Uint32
		if table.Columns > math.MaxUint32 {
			column = graph.Uint64
		}
		// The result serves as the spare for whichever fills more of it.
		if spec.ValueBytes = column.Size(); t.Size() != 8 {
			spec.SpareItem, spec.SpareValue = 0, 8
		}
		pairHooks(g.typeName(column), "column", fmt.Sprintf("    %s = value;\n", g.resultElement(0, "long", table.Columns)))
	}
	spec.Hooks = g.hooks()
	spec.ItemBytes = t.Size()
	kernels, err := skeleton.NewSort(g.compiler, spec)
	items, values := g.step.Results[0].Buffer, g.step.Results[len(g.step.Results)-1].Buffer
	return func(r *run) error {
		return kernels.Run(r, table, skeleton.Spare{Items: r.buffer(items), Values: r.buffer(values)})
	}, err
}

func (g *generator) pickStep(pick graph.Pick) (queuer, error) {
	t, keyBits := g.orderedInput(pick.Descending)
	g.keyHooks(t, false, "")
	g.printf("CLOVE_INLINE void clove_store_column(%s, clove_index found) { %s = found; }\n", placeParams, g.resultElement(0, "long", pick.Columns()))
	table := g.table()
	kernels, err := skeleton.NewPick(g.compiler, skeleton.PickSpec{Hooks: g.hooks(), KeyBits: keyBits, Longest: table.Columns, Last: pick.Last})
	return func(r *run) error { return kernels.Run(r, table, pick.Count) }, err
}

//go:embed kernels/search.cl
var searchSource string

// searchStep is a map whose load bisects.
func (g *generator) searchStep(search graph.Search) (queuer, error) {
	t, keyBits := g.orderedInput(false)
	sorted := g.step.Operands[0]
	element := "element"
	if sorted.Type != t {
		element = g.library.Cast(sorted.Type, t, 1, element)
	}
	statements, address := g.operandAddress("sorted", sorted, "position")
	g.printf("CLOVE_INLINE %s clove_sorted(CLOVE_PARAMS, clove_index position) {\n%s    const %s element = *%s;\n    return %s;\n}\n\n",
		g.typeName(t), statements, g.typeName(sorted.Type), address, element)
	g.itemTypes([]graph.Type{graph.Int64})
	g.printf("#define CLOVE_LENGTH %s\n#define CLOVE_RIGHT %d\n#define CLOVE_KEY_BITS %d\n%s\n",
		g.number("sorted_count", sorted.Shape[0]), graph.Bit(search.Right), keyBits, searchSource)
	g.storeHooks()
	table := g.table()
	g.heavy = true
	m, err := skeleton.NewMap(g.compiler, skeleton.MapSpec{Hooks: g.hooks(), OneRow: true})
	return func(r *run) error { return m.Run(r, table) }, err
}
