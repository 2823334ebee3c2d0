package printer

import (
	"fmt"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
)

// Border prints clove_border, which calls a hook for one of the points of its body that lie outside a box.
// Those that first leave the box on one axis are numbered together.
func (p *Program) Border(hook string, b *ir.Body, inner ir.Box) {
	p.Include("border.cl")
	p.printf("CLOVE_INLINE void clove_border(CLOVE_PARAMS, clove_index i) {\n    clove_index position = 0;\n    bool outside = false;\n")
	number := func(name string, axis, n int) string { return p.number(fmt.Sprint("border_", name, axis), n) }
	// With i numbering the points that are inside on the earlier axes, each axis takes off its coordinate.
	for axis, n := range b.Shape {
		all := graph.Count(b.Shape[axis+1:])
		p.printf("    position = position * %s + clove_border_coordinate(&i, &outside, %s, %s, %[1]s, %[4]s, %s);\n", number("length", axis, n),
			number("start", axis, inner.Start[axis]), number("inner", axis, inner.Shape[axis]),
			number("all", axis, all), number("rim", axis, max(all-graph.Count(inner.Shape[axis+1:]), 1)))
	}
	columns := p.number("border_columns", b.Columns())
	p.printf("    %s(CLOVE_ARGS, position / %s, position %% %[2]s);\n}\n\n", hook, columns)
}
