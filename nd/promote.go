package nd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/scalar"
)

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
		t = scalar.MeetWeak(t, weak)
	}
	if t == graph.Invalid {
		other := slices.IndexFunc(operands, func(e Expr) bool { return e.node().Type != highest })
		return t, fmt.Errorf("%v and %v have no common type", highest, operands[other].node().Type)
	}
	return t, nil
}

// operandTypes is the types with which two good operands choose a loop.
func operandTypes(a, b Expr) (graph.Type, graph.Type) { return scalar.OperandTypes(a.node(), b.node()) }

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
	}
	return exprFrom(scalar.Cast(x.node(), t))
}

// castByValue is [cast], but refuses a weak integer that t cannot hold.
func castByValue(x Expr, t graph.Type) Expr {
	if side := scalar.BeyondRange(x.node(), t); side != 0 {
		return failf("the integer %v is out of range for %v", scalar.Integer(x.node()), t)
	}
	return cast(x, t)
}

// adopt converts x for a write into the type t, under NumPy's rule same_kind.
func adopt(x Expr, t graph.Type) Expr {
	if bad, ok := firstBad(x); ok {
		return bad
	}
	from := x.node().Type
	if x.node().Weak {
		from = scalar.MeetWeak(t, from)
	}
	if !graph.CanCastSameKind(from, t) {
		return failf("%v cannot be written to %v under the same_kind rule; convert it with AsType", x.node().Type, t)
	}
	return castByValue(x, t)
}
