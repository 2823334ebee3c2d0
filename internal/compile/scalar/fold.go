package scalar

import (
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine/host/loops"
)

// Apply applies op to up to three operands that have the types of one of its loops. It
// computes at once if all are scalars, so that no kernel needs their types.
func Apply(op graph.Op, operands ...*graph.Node) (*graph.Node, error) {
	var types [3]graph.Type
	var values [3]unsafe.Pointer
	scalars := true
	for i, x := range operands {
		types[i], values[i] = x.Type, unsafe.Pointer(&x.Value)
		scalars = scalars && x.Class == graph.ScalarNode
	}
	in := types[:len(operands)]
	result := op.Result(op.LoopType(in))
	if !scalars {
		return graph.Apply(op, result, operands...)
	}
	folded := graph.Scalar(result, graph.Value{}, false)
	loops.Apply(op, in)(1, unsafe.Pointer(&folded.Value), values[0], values[1], values[2])
	return folded, nil
}

// Cast converts between numeric types, at once if x is a scalar. The result is never weak.
func Cast(x *graph.Node, t graph.Type) *graph.Node {
	if x.Weak && x.Class != graph.ScalarNode {
		return graph.Cast(within(x.In[0], t), t)
	}
	if x.Class != graph.ScalarNode || x.Type == t && !x.Weak {
		return graph.Cast(x, t)
	}
	folded := graph.Scalar(t, graph.Value{}, false)
	loops.Cast(x.Type, t)(1, unsafe.Pointer(&folded.Value), unsafe.Pointer(&x.Value), nil, nil)
	return folded
}

// converted is the value of a scalar in a type.
func converted(x *graph.Node, t graph.Type) graph.Value {
	if x.Type == t {
		return x.Value
	}
	return Cast(x, t).Value
}

// within checks, of what [graph.Weakened] was given, what [BeyondRange] does of a scalar.
func within(x *graph.Node, t graph.Type) *graph.Node {
	if x.Type != graph.Int64 || t == graph.Int64 || !t.IsInteger() {
		return x
	}
	// Single values always broadcast.
	low, _ := graph.Apply(graph.OpGreaterEqual, graph.Bool, x, graph.Constant(t.Interval().Low))
	high, _ := graph.Apply(graph.OpLessEqual, graph.Bool, x, graph.Constant(t.Interval().High))
	both, _ := graph.Apply(graph.OpAnd, graph.Bool, low, high)
	checked, _ := graph.Check(x, both, "the integer {a} is out of range for "+t.String(), x, x)
	return checked
}
