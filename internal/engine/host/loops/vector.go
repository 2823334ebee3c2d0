package loops

import (
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine/host/vector"
)

// Twins are one loop in plain Go and in vector instructions. Either may be nil.
type Twins struct {
	Plain  Loop
	Vector *vector.Map
}

// Fastest is the loop to run on contiguous elements.
func (t Twins) Fastest() Loop {
	if t.Vector != nil {
		return t.Vector.Loop
	}
	return t.Plain
}

func twinsOf(set *vector.Set, name string, plain Loop) Twins {
	if plain == nil {
		return Twins{}
	}
	return Twins{plain, set.Map(name, plain)}
}

// Apply returns the loop of an operation on operands of the given types.
// Only Where takes float16.
func Apply(op graph.Op, in []graph.Type) Loop {
	if mirror, ok := Mirrors[op]; ok {
		if loop := Apply(mirror, in); loop != nil {
			return swapped(loop)
		}
	}
	return ApplyIn(vector.Best, op, in).Fastest()
}

// Mirrors are the comparisons that have vector loops only with their operands swapped.
var Mirrors = map[graph.Op]graph.Op{graph.OpGreater: graph.OpLess, graph.OpGreaterEqual: graph.OpLessEqual}

// ApplyIn is [Apply] for an instruction set.
func ApplyIn(set *vector.Set, op graph.Op, in []graph.Type) Twins {
	t := op.LoopType(in)
	if op == graph.OpWhere {
		return twinsOf(set, "where_"+Unsigned(t.Size()).String(), whereLoop(t))
	}
	plain := tables[t][op]
	if graph.Integers.Has(t) || t == graph.Bool {
		op, t = integerRoutine(op, t)
	}
	return twinsOf(set, op.String()+"_"+t.String(), plain)
}

// Unsigned is the unsigned integer of a size, or [graph.Invalid].
func Unsigned(size int) graph.Type {
	return map[int]graph.Type{1: graph.Uint8, 2: graph.Uint16, 4: graph.Uint32, 8: graph.Uint64}[size]
}

// integerRoutine picks one of the operations that do the same to the bits of integers or bools.
func integerRoutine(op graph.Op, t graph.Type) (graph.Op, graph.Type) {
	switch {
	case op == graph.OpFMin:
		op = graph.OpMinimum
	case op == graph.OpFMax, op == graph.OpAdd && t == graph.Bool:
		op = graph.OpMaximum
	}
	switch op {
	case graph.OpInvert:
		if t == graph.Bool {
			return op, t
		}
	case graph.OpAdd, graph.OpSub, graph.OpMul, graph.OpNeg, graph.OpEqual, graph.OpNotEqual,
		graph.OpAnd, graph.OpOr, graph.OpXor, graph.OpLeftShift:
	default:
		if t != graph.Bool {
			return op, t
		}
	}
	return op, Unsigned(t.Size())
}

// Cast returns the loop that converts between two numeric types. Integers wrap
// around. A float becomes an integer by truncation, clamped to the integer's
// range, and NaN becomes 0. A complex number loses its imaginary part.
func Cast(from, to graph.Type) Loop { return CastIn(vector.Best, from, to).Fastest() }

// CastIn is [Cast] for an instruction set.
func CastIn(set *vector.Set, from, to graph.Type) Twins {
	plain := plainCast(from, to)
	if from == graph.Bool {
		from = graph.Uint8
	}
	if graph.Integers.Has(from) && (graph.Integers.Has(to) || to == graph.Bool) {
		if to.Size() <= from.Size() {
			from = Unsigned(from.Size())
		}
		if to != graph.Bool {
			to = Unsigned(to.Size())
		}
	}
	if from == to {
		return twinsOf(set, "copy_"+Unsigned(to.Size()).String(), plain)
	}
	return twinsOf(set, "cast_"+from.String()+"_"+to.String(), plain)
}

// ChainIn returns second(first(a, b), c) or, if reversed, second(c, first(a, b)), with both
// roundings. Its plain twin must not overwrite c.
func ChainIn(set *vector.Set, first, second graph.Op, reversed bool, t graph.Type) Twins {
	if t != graph.Float32 && t != graph.Float64 {
		return Twins{}
	}
	name, f, g := first.String()+"_"+second.String(), tables[t][first], tables[t][second]
	if reversed {
		if g = swapped(g); second == graph.OpSub {
			name += "_from"
		}
	}
	return twinsOf(set, name+"_"+t.String(), func(n int, out, a, b, c unsafe.Pointer) {
		f(n, out, a, b, nil)
		g(n, out, out, c, nil)
	})
}
