package host

import (
	"bytes"
	"unsafe"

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
	const few = 4 // pairs, for which a plain loop starts sooner
	fast, size, both := plain, fold.Type.Size(), []graph.Type{fold.Type, fold.Type}
	if pairs := loops.ApplyIn(vector.Best, fold.Op, both); pairs.Vector != nil && !fold.Arg {
		fast.pairs = func(n int, out, a, b items) {
			if n < few {
				pairs.Plain(n, out.values, a.values, b.values, nil)
			} else {
				pairs.Vector.Loop(n, out.values, a.values, b.values, nil)
			}
		}
	}
	rows := vectorFold(map[graph.Op]string{graph.OpAdd: "sum", graph.OpMinimum: "min", graph.OpMaximum: "max"}[fold.Op], fold)
	if rows == nil {
		return fast
	}
	least, equal := rows.Least(), loops.ApplyIn(vector.Best, graph.OpEqual, both).Vector
	if fold.Arg {
		least = vector.Splat
	}
	fast.rows = func(out, in items, height, columns int) {
		table := vector.Operand{At: in.values, Pitch: columns * size}
		if columns < least || !rows.Run(out.values, table, vector.Operand{}, height, columns) || fold.Arg && !locate(equal, out, in, height, columns, size) {
			plain.rows(out, in, height, columns)
		}
	}
	return fast
}

// locate finds the least position in each row of the extreme that out has for it, and reports false
// for a NaN. It works in the rest of out, which holds a tile.
func locate(equal *vector.Map, out, in items, rows, columns, size int) bool {
	places := unsafe.Slice((*int64)(out.positions), rows)
	wanted := unsafe.Add(out.positions, 8*rows)
	matches := bytesAt(unsafe.Add(wanted, vector.Splat), columns)
	for row := range places {
		values, positions := unsafe.Add(in.values, row*columns*size), unsafe.Slice((*int64)(in.positions), rows*columns)[row*columns:]
		splat(wanted, unsafe.Add(out.values, row*size), size)
		equal.Run(1, columns, &[4]vector.Operand{{At: unsafe.Pointer(&matches[0]), Step: 1}, {At: values, Step: size}, {At: wanted}})
		first := bytes.IndexByte(matches, 1)
		if first < 0 {
			return false
		}
		place := positions[first]
		eachStart(matches[first:], func(i int) { place = min(place, positions[first+i]) })
		places[row] = place
	}
	return true
}
