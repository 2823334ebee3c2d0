package nd

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine/host/loops"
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

// meetWeak is the type of a result whose operands are a value of one type and a
// weak scalar of another. The scalar matters only if it is of a higher kind.
func meetWeak(strong, weak graph.Type) graph.Type {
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

// resultType is NumPy's result_type, for one or more operands.
func resultType(operands ...Expr) (graph.Type, error) {
	if bad, ok := firstBad(operands...); ok {
		return graph.Invalid, bad.err()
	}
	// Promotion is not associative: int8, uint8 and float16 give float16. Taking
	// the highest type first gives NumPy's answer.
	var t, weak graph.Type
	for _, e := range operands {
		if e.node().Weak {
			weak = max(weak, e.node().Type)
		} else {
			t = max(t, e.node().Type)
		}
	}
	if t == graph.Invalid {
		return weak, nil
	}
	highest := t
	for _, e := range operands {
		if !e.node().Weak && t != graph.Invalid {
			t = graph.Promote(t, e.node().Type)
		}
	}
	if weak != graph.Invalid && t != graph.Invalid {
		t = meetWeak(t, weak)
	}
	if t == graph.Invalid {
		other := slices.IndexFunc(operands, func(e Expr) bool { return e.node().Type != highest })
		return t, fmt.Errorf("%v and %v have no common type", highest, operands[other].node().Type)
	}
	return t, nil
}

// operandTypes is the types with which two good operands choose a loop.
func operandTypes(a, b Expr) (graph.Type, graph.Type) {
	ta, tb := a.node().Type, b.node().Type
	switch {
	case a.node().Weak && b.node().Weak:
		return max(ta, tb), max(ta, tb)
	case a.node().Weak:
		return meetWeak(tb, ta), tb
	case b.node().Weak:
		return ta, meetWeak(ta, tb)
	}
	return ta, tb
}

// cast is NumPy's astype. The result is never weak.
func cast(x Expr, t graph.Type) Expr {
	if bad, ok := firstBad(x); ok {
		return bad
	}
	from := x.node().Type
	switch {
	case from == t && !x.node().Weak:
		return x
	case t == graph.Invalid:
		return fail(errors.New("the type is the zero DType"))
	case from.IsStruct() || t.IsStruct():
		return failf("%v cannot be converted to %v", from, t)
	case x.node().Class != graph.ScalarNode:
		return exprFrom(graph.Cast(x.node(), t))
	}
	folded := graph.Scalar(t, graph.Value{}, false)
	loops.Cast(from, t)(1, unsafe.Pointer(&folded.Value), unsafe.Pointer(&x.node().Value), nil, nil)
	return exprFrom(folded)
}

// castByValue is [cast], but refuses a weak integer that t cannot hold.
func castByValue(x Expr, t graph.Type) Expr {
	if side := beyondRange(x, t); side != 0 {
		return failf("the integer %v is out of range for %v", weakInteger(x.node()), t)
	}
	return cast(x, t)
}

// beyondRange is -1 or 1 if x is a weak integer below or above the range of the
// integer type t, and otherwise 0.
func beyondRange(x Expr, t graph.Type) int {
	if x.node() == nil || !x.node().Weak || !x.node().Type.IsInteger() || !t.IsInteger() {
		return 0
	}
	magnitude, width := x.node().Value[0], 8*t.Size()
	signed := t.Kind() == graph.KindSigned
	if signed {
		width--
	}
	switch negative := x.node().Type == graph.Int64 && int64(magnitude) < 0; {
	case negative && (!signed || ^magnitude>>width != 0):
		return -1
	case !negative && magnitude>>width != 0:
		return 1
	}
	return 0
}

// adopt converts x for a write into the type t, under NumPy's rule same_kind.
func adopt(x Expr, t graph.Type) Expr {
	if bad, ok := firstBad(x); ok {
		return bad
	}
	from := x.node().Type
	if x.node().Weak {
		from = meetWeak(t, from)
	}
	if !graph.CanCastSameKind(from, t) {
		return failf("%v cannot be written to %v under the same_kind rule; convert it with AsType", x.node().Type, t)
	}
	return castByValue(x, t)
}
