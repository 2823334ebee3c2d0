package nd

import (
	"fmt"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/scalar"
)

// Call applies an element function with one result to its operands, which
// broadcast together. It fuses like a built-in function. Each operand must cast
// safely to its parameter's type; make one from a Go scalar with [AsExpr].
func (f *Func) Call(args ...Value) Expr {
	if f != nil && f.results > 1 {
		return failf("function %s has %d results; use CallAll", f.name, f.results)
	}
	return f.CallAll(args...)[0]
}

// CallAll is [Func.Call] for a function with any number of results. Evaluate them
// together, as [EvalAll] does, to call the function once for all of them.
func (f *Func) CallAll(args ...Value) []Expr {
	count := 1
	if f != nil {
		count = max(count, f.results)
	}
	chosen, in, bad := f.bind(elementFunction, args)
	if chosen == nil {
		return slices.Repeat([]Expr{bad}, count)
	}
	nodes, err := graph.Call(chosen.fn, in...)
	if err != nil {
		return slices.Repeat([]Expr{failf("function %s: %w", f.name, err)}, count)
	}
	results := make([]Expr, count)
	for i, node := range nodes {
		results[i] = chosen.results[i].spread(node)
	}
	return results
}

// Fill returns the blocks of a block function, from block 0, in row-major order
// in the given shape. Each argument is a single value.
func (f *Func) Fill(shape []int, args ...Value) Expr {
	chosen, in, bad := f.bind(blockFunction, args)
	if chosen == nil {
		return bad
	}
	node, err := graph.Blocks(chosen.fn, slices.Clone(shape), in...)
	if err != nil {
		return failf("function %s: %w", f.name, err)
	}
	return chosen.results[0].spread(node)
}

// spread gives a result that is a Go array its own axes.
func (p Param) spread(node *graph.Node) Expr {
	if len(p.shape) > 0 {
		return built(graph.FieldOf(node, 0))
	}
	return exprFrom(node)
}

// bind picks the form for the arguments and converts them to its types. If it
// cannot, it returns no form, and an expression that carries the error.
func (f *Func) bind(kind string, args []Value) (*form, []*graph.Node, Expr) {
	forms, err := f.load()
	switch {
	case err != nil:
		return nil, nil, fail(err)
	case forms[0].kind() != kind:
		return nil, nil, failf("function %s is %s, not %s", f.name, forms[0].kind(), kind)
	case len(args) != len(forms[0].params):
		return nil, nil, failf("function %s takes %d arguments, not %d", f.name, len(forms[0].params), len(args))
	}
	in := make([]*graph.Node, len(args))
	for i, arg := range args {
		e := exprOf(arg)
		if bad, ok := firstBad(e); ok {
			return nil, nil, bad
		}
		in[i] = e.node()
	}
	chosen := choose(forms, in)
	for i, p := range chosen.params {
		if in[i], err = p.accept(in[i]); err != nil {
			return nil, nil, failf("function %s, %s: %w", f.name, chosen.describe(i), err)
		}
	}
	return chosen, in, Expr{}
}

// choose returns the first form that takes the arguments, or else the last. As in
// NumPy, weak scalars count at their full width only if no array has a say.
func choose(forms []*form, in []*graph.Node) *form {
	last := forms[len(forms)-1]
	if len(forms) == 1 {
		return last
	}
	varies := func(i int) bool { return forms[0].params[i].Type != last.params[i].Type }
	arraysDecide := false
	for i, n := range in {
		arraysDecide = arraysDecide || varies(i) && !n.Weak
	}
	for _, f := range forms {
		fits := true
		for i, n := range in {
			p := f.params[i]
			fits = fits && (!varies(i) || p.takes(n) && (arraysDecide || graph.CanCastSafely(n.Type, p.Type.t())))
		}
		if fits {
			return f
		}
	}
	return last
}

func (p Param) takes(n *graph.Node) bool {
	to := p.Type.t()
	switch {
	case p.written:
		return n.Type == to
	case n.Weak:
		return graph.CanCastSameKind(n.Type, to) || n.Type.IsInteger() && to.IsInteger()
	}
	return graph.CanCastSafely(n.Type, to)
}

// accept converts an argument to what the function's entry point takes.
func (p Param) accept(n *graph.Node) (*graph.Node, error) {
	to := p.Type.t()
	switch {
	case p.takes(n):
	case p.written || to.IsStruct() || n.Type.IsStruct() || n.Weak:
		return nil, fmt.Errorf("it takes %v, not %v", to, n.Type)
	default:
		return nil, fmt.Errorf("it takes %v, which cannot hold every %v; convert with AsType", to, n.Type)
	}
	if scalar.BeyondRange(n, to) != 0 {
		return nil, fmt.Errorf("the integer %v is out of range for %v", scalar.Integer(n), to)
	}
	n = cast(exprFrom(n), to).node()
	outer := len(n.Shape) - len(p.shape)
	if outer < 0 || !slices.Equal(n.Shape[outer:], p.shape) {
		return nil, fmt.Errorf("it takes a shape that ends in %s, not %s", graph.FormatShape(p.shape), graph.FormatShape(n.Shape))
	}
	if len(p.shape) == 0 && !p.slice {
		return n, nil
	}
	whole, _ := p.whole() // Define has checked it
	return graph.Packed(n, whole, n.Shape[:outer]), nil
}
