// Package scalar has NumPy's rules for the scalars among an operation's operands. A weak one
// takes its type from the other operand, and an operation on scalars alone is computed at once.
package scalar

import (
	"math/big"

	"github.com/clove/clove/internal/compile/graph"
)

// pythonType is the type of the weak scalar that is of t's kind.
func pythonType(t graph.Type) graph.Type {
	switch {
	case t.IsInteger():
		return graph.Int64
	case t.IsFloat():
		return graph.Float64
	case t.IsComplex():
		return graph.Complex128
	}
	return t
}

// MeetWeak is the type of a result whose operands are a value of one type and a
// weak scalar of another. The scalar matters only if it is of a higher kind.
func MeetWeak(strong, weak graph.Type) graph.Type {
	switch {
	case strong.IsStruct():
		return graph.Invalid
	case pythonType(weak) <= pythonType(strong):
		return strong
	case strong.IsFloat():
		return graph.Promote(strong, graph.Complex64)
	}
	return pythonType(weak)
}

// OperandTypes is the types with which two operands choose a loop.
func OperandTypes(a, b *graph.Node) (graph.Type, graph.Type) {
	ta, tb := a.Type, b.Type
	switch {
	case a.Weak && b.Weak:
		return max(ta, tb), max(ta, tb)
	case a.Weak:
		return MeetWeak(tb, ta), tb
	case b.Weak:
		return ta, MeetWeak(ta, tb)
	}
	return ta, tb
}

// BeyondRange is -1 or 1 if x is a weak integer below or above the range of the
// integer type t, and otherwise 0.
func BeyondRange(x *graph.Node, t graph.Type) int {
	if x == nil || !x.Weak || !x.Type.IsInteger() || !t.IsInteger() {
		return 0
	}
	magnitude, width := x.Value[0], 8*t.Size()
	signed := t.Kind() == graph.KindSigned
	if signed {
		width--
	}
	switch negative := x.Type == graph.Int64 && int64(magnitude) < 0; {
	case negative && (!signed || ^magnitude>>width != 0):
		return -1
	case !negative && magnitude>>width != 0:
		return 1
	}
	return 0
}

// Integer is the value of a scalar that is an integer or a bool, or else nil.
func Integer(x *graph.Node) *big.Int {
	switch {
	case graph.Signed.Has(x.Type):
		return big.NewInt(graph.As[int64](converted(x, graph.Int64)))
	case (graph.Bools | graph.Unsigned).Has(x.Type):
		return new(big.Int).SetUint64(graph.As[uint64](converted(x, graph.Uint64)))
	}
	return nil
}

// WeakInteger returns n as an int64, as a uint64 if it needs the last bit, or else nil.
func WeakInteger(n *big.Int) *graph.Node {
	switch {
	case n.IsInt64():
		return graph.Scalar(graph.Int64, graph.ValueOf(n.Int64()), true)
	case n.IsUint64():
		return graph.Scalar(graph.Uint64, graph.ValueOf(n.Uint64()), true)
	}
	return nil
}

// Real is the value of a real scalar.
func Real(x *graph.Node) float64 { return graph.As[float64](converted(x, graph.Float64)) }
