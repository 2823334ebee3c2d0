package opencl

import (
	"math"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/codegen/printer"
	"github.com/clove/clove/internal/compile/graph"
)

// foldHooks returns clove_identity and clove_combine, for items whose fields are the folds' inputs.
// It narrows the positions in the item to the width of an index.
func (b *builder) foldHooks(folds ...graph.Fold) (identity, combine printer.Hook) {
	position := b.IndexType()
	for _, f := range folds {
		identity.Values = append(identity.Values, identity.Add(ir.Instr{Code: ir.Constant, Type: f.Type, Memory: f.Identity}))
		if f.Arg {
			b.item.Fields[len(identity.Values)] = position
			identity.Values = append(identity.Values, identity.Constant(position, math.Inf(1)))
		}
	}
	combine = taking(b.item, b.item)
	for _, f := range folds {
		x := len(combine.Values)
		combine.Values = append(combine.Values, b.combined(&combine, f, x, x+len(b.item.Fields), b.Traits().Reduces)...)
	}
	identity.Gives, combine.Gives = b.item, b.item
	return identity, combine
}

// combined adds a fold's code to a hook, for the earlier fields from the value x on and the later ones from y on.
func (b *builder) combined(h *printer.Hook, f graph.Fold, x, y int, reduces bool) []int {
	switch {
	case f.Func != nil:
		return []int{h.Call(f.Func, b.FaultBase, x, y)}
	case f.Arg:
		later := beats(h, f, x, y)
		return []int{h.Apply(graph.OpWhere, f.Type, later, y, x), h.Apply(graph.OpWhere, b.IndexType(), later, y+1, x+1)}
	}
	return []int{h.Add(ir.Instr{Code: ir.Apply, Op: f.Op, Type: f.Type, Args: []int{x, y}, Folds: reduces})}
}

// beats computes whether the value b, whose position follows it, wins over a.
func beats(h *printer.Hook, f graph.Fold, a, b int) int {
	test := func(op graph.Op, x, y int) int { return h.Apply(op, graph.Bool, x, y) }
	// On bools, Less(x, y) is "y but not x".
	better, earlier := test(graph.OpLess, b, a), test(graph.OpLess, b+1, a+1)
	if f.Op == graph.OpMaximum {
		better = test(graph.OpLess, a, b)
	}
	wins := test(graph.OpOr, better, test(graph.OpAnd, test(graph.OpEqual, a, b), earlier))
	if !f.Type.IsFloat() && !f.Type.IsComplex() {
		return wins
	}
	numberA, numberB := test(graph.OpEqual, a, a), test(graph.OpEqual, b, b)
	winsAsNaN := test(graph.OpLess, numberB, test(graph.OpOr, numberA, earlier))
	return test(graph.OpOr, winsAsNaN, test(graph.OpAnd, numberA, wins))
}

// widenFolds chooses the width for a body whose items are folded.
func (b *builder) widenFolds(folds ...graph.Fold) {
	_, combine := b.foldHooks(folds...)
	b.Widen(b.Body, b.axis, b.item, combine.Code)
}

// printFolds prints the hooks that load and fold items.
func (b *builder) printFolds(folds ...graph.Fold) {
	identity, combine := b.foldHooks(folds...)
	b.loadHooks()
	b.printBoth("identity", identity)
	b.printBoth("combine", combine)
}
