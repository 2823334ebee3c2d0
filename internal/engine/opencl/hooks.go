package opencl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/internal/compile/graph"
)

const placeParams = "CLOVE_PARAMS, clove_index row, clove_index column"

// loadHooks writes clove_item, with a field for each of the body's values, and
// clove_load; and their wide forms if [generator.widen] has chosen a width.
func (g *generator) loadHooks() {
	g.itemTypes(g.itemFields())
	g.printf("CLOVE_INLINE clove_item clove_load(%s) {\n%s", placeParams, g.coordinates())
	for v := range g.body.Code {
		g.printf("%s", g.statement(g.body.Code, v, ""))
	}
	g.returnItem(variables(g.body.Values))
	if g.width > 1 {
		g.printf("CLOVE_INLINE clove_wide clove_load_wide(%s) {\n%s%s}\n\n",
			placeParams, g.coordinates(), g.wideCode(g.body.Code, 0, g.body.Values))
	}
}

// returnItem ends a function whose result is the item with the given fields.
func (g *generator) returnItem(fields []string) {
	named := make([]string, len(fields))
	for i, field := range fields {
		named[i] = fmt.Sprintf(".f%d = %s", i, field)
	}
	g.printf("    const clove_item item = {%s};\n    return item;\n}\n\n", strings.Join(named, ", "))
}

func variables(values []int) []string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = variable(v)
	}
	return names
}

// itemSize returns the bytes of an item's fields, and those that fill it up to its alignment.
func itemSize(types []graph.Type) (fields, filler int) {
	align := 1
	for _, t := range types {
		fields, align = fields+t.Size(), max(align, t.Align())
	}
	return fields, -fields & (align - 1)
}

// itemTypes writes clove_item with fields f0, f1, … of the given types, and with a width
// also clove_wide and clove_lane. A field of clove_wide is a union of an array, lane, and
// of vector or chunk for moving it whole.
//
// The most aligned fields come first, and a filler last, so that an item has no padding.
// NVIDIA's compiler can lose a constant that follows padding when it copies a struct.
func (g *generator) itemTypes(types []graph.Type) {
	g.item = types
	var order []int
	var fields, wideFields, lanes []string
	for i := range types {
		order, lanes = append(order, i), append(lanes, fmt.Sprintf("wide->f%d.lane[lane]", i))
	}
	slices.SortStableFunc(order, func(i, j int) int { return types[j].Align() - types[i].Align() })
	for _, i := range order {
		fields = append(fields, fmt.Sprintf("%s f%d;", g.typeName(types[i]), i))
		if g.width > 1 {
			wideFields = append(wideFields, fmt.Sprintf("    %s f%d;\n", g.lanesType(types[i]), i))
		}
	}
	if _, filler := itemSize(types); filler > 0 {
		fields = append(fields, fmt.Sprintf("uchar filler[%d];", filler))
	}
	g.printf("typedef struct { %s } clove_item;\n\n", strings.Join(fields, " "))
	if g.width > 1 {
		g.printf("typedef struct {\n%s} clove_wide;\n\n", strings.Join(wideFields, ""))
		g.printf("CLOVE_INLINE clove_item clove_lane(const clove_wide* wide, int lane) {\n")
		g.returnItem(lanes)
	}
}

// storeHooks writes clove_store and its wide form, which put field i of an item through
// the body's store i.
func (g *generator) storeHooks() {
	g.printf("CLOVE_INLINE void clove_store(%s, clove_item item) {\n%s%s", placeParams, g.guard(), g.coordinates())
	for i := range g.body.Stores {
		g.printf("    *%s = item.f%d;\n", g.address(g.storeAccess(i), ""), i)
	}
	g.printf("}\n\n")
	if g.width > 1 {
		g.printf("CLOVE_INLINE void clove_store_wide(%s, clove_wide wide) {\n%s%s", placeParams, g.guard(), g.coordinates())
		for i := range g.body.Stores {
			g.printf("%s", g.wideStore(g.storeAccess(i), fmt.Sprintf("wide.f%d", i)))
		}
		g.printf("}\n\n")
	}
}
