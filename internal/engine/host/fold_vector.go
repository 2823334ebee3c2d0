package host

import (
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine/host/loops"
	"github.com/clove/clove/internal/engine/host/vector"
)

// vectorFold returns the named reduction of a fold's type, or nil.
func vectorFold(name string, fold graph.Fold) *vector.Reduction {
	t := fold.Type
	if fold.Func != nil {
		return nil
	}
	if name == "sum" && graph.Integers.Has(t) {
		t = loops.Unsigned(t.Size())
	}
	return vector.Best.Reduction(name+"_"+t.String(), t.Size())
}

// withVectors puts vector instructions in the place of a fold's plain loops, where there are any.
func (plain foldLoops) withVectors(fold graph.Fold) foldLoops {
	fast, size := plain, fold.Type.Size()
	if pairs := loops.ApplyIn(vector.Best, fold.Op, []graph.Type{fold.Type, fold.Type}).Vector; pairs != nil && !fold.Arg {
		fast.pairs = func(n int, out, a, b items) { pairs.Loop(n, out.values, a.values, b.values, nil) }
	}
	rows := vectorFold(map[graph.Op]string{graph.OpAdd: "sum", graph.OpMinimum: "min", graph.OpMaximum: "max"}[fold.Op], fold)
	if rows == nil || fold.Arg {
		return fast
	}
	fast.rows = func(out, in items, height, columns int) {
		table := vector.Operand{At: in.values, Pitch: columns * size}
		if columns < rows.Least() || !rows.Run(out.values, table, vector.Operand{}, height, columns) {
			plain.rows(out, in, height, columns)
		}
	}
	return fast
}
