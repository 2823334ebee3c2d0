package printer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/internal/compile/graph"
)

// Item is what hooks take and give: a struct with the fields f0, f1, … of some types. With no
// name it is its one field, and with no field an address.
type Item struct {
	// Name is that of the struct, and Wide that of the one which holds every lane of each field. Without that,
	// all lanes of a wide hook share the item.
	Name, Wide string
	Fields     []graph.Type
}

// Plain returns the item that is one value.
func Plain(t graph.Type) *Item { return &Item{Fields: []graph.Type{t}} }

// Address is the item that an [ir.Address] gives.
var Address = &Item{}

// Bytes is the item's size.
func (item *Item) Bytes() int {
	fields, filler := item.layout()
	return fields + filler
}

// layout returns the bytes of the fields, and those that fill the item up to its alignment.
func (item *Item) layout() (fields, filler int) {
	align := 1
	for _, t := range item.Fields {
		fields, align = fields+t.Size(), max(align, t.Align())
	}
	return fields, -fields & (align - 1)
}

// Declare prints an item's struct and, if the program has a width, its wide form. A field of that is
// a union of an array, lane, and of vector or chunk for moving it whole.
//
// The most aligned fields come first, and a filler last, so that an item has no padding.
// NVIDIA's compiler can lose a constant that follows padding when it copies a struct.
func (p *Program) Declare(item *Item) {
	order := make([]int, len(item.Fields))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return item.Fields[j].Align() - item.Fields[i].Align() })
	var fields, wide strings.Builder
	for _, i := range order {
		fmt.Fprintf(&fields, " %s f%d;", p.typeName(item.Fields[i]), i)
		if p.Width > 1 && item.Wide != "" {
			fmt.Fprintf(&wide, " %s f%d;", p.lanesType(item.Fields[i]), i)
		}
	}
	if _, filler := item.layout(); filler > 0 {
		fmt.Fprintf(&fields, " uchar filler[%d];", filler)
	}
	if p.printf("typedef struct {%s } %s;\n\n", &fields, item.Name); wide.Len() > 0 {
		p.printf("typedef struct {%s } %s;\n\n", &wide, item.Wide)
	}
}

// GetLane prints the function that takes one lane from a wide item, if the program has a width.
func (p *Program) GetLane(name string, item *Item) {
	if p.Width == 1 {
		return
	}
	lanes := make([]string, len(item.Fields))
	for i := range lanes {
		lanes[i] = fmt.Sprintf("wide->f%d.lane[lane]", i)
	}
	p.printf("CLOVE_INLINE %s %s(const %s* wide, int lane) {\n%s}\n\n", item.Name, name, item.Wide, returnItem(item, lanes))
}

// SetLane prints the function that puts one lane in a wide item, if the program has a width.
func (p *Program) SetLane(name string, item *Item) {
	if p.Width == 1 {
		return
	}
	p.printf("CLOVE_INLINE void %s(%s* wide, int lane, %s item) {\n", name, item.Wide, item.Name)
	for i := range item.Fields {
		p.printf("    wide->f%d.lane[lane] = item.f%[1]d;\n", i)
	}
	p.printf("}\n\n")
}

// returnItem is the statements that return an item with the given fields.
func returnItem(item *Item, fields []string) string {
	if item.Name == "" {
		return fmt.Sprintf("    return %s;\n", fields[0])
	}
	named := make([]string, len(fields))
	for i, field := range fields {
		named[i] = fmt.Sprintf(".f%d = %s", i, field)
	}
	return fmt.Sprintf("    const %s item = {%s};\n    return item;\n", item.Name, strings.Join(named, ", "))
}

func (p *Program) itemType(item *Item, wide bool) string {
	switch {
	case item == nil:
		return "void"
	case item == Address:
		return "global uchar*"
	case item.Name == "":
		return p.typeName(item.Fields[0])
	case wide && item.Wide != "":
		return item.Wide
	}
	return item.Name
}
