package interpreter

import (
	"context"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

// template is a graph that can be evaluated over other arrays of the same types and shapes, at no
// cost in building. It has nodes of its own for them, which it changes, so one goroutine uses it.
type template struct {
	// leaves has an entry for each input, which is nil if that is no array.
	leaves  []*graph.Node
	outputs []nd.Value
	// foreign says that it also reads an array that is no input.
	foreign bool
}

// newTemplate copies the outputs' graph.
func newTemplate(inputs, outputs []*graph.Node) *template {
	copies := map[*graph.Node]*graph.Node{}
	t := &template{leaves: make([]*graph.Node, len(inputs))}
	for i, n := range inputs {
		if n.Class == graph.ArrayNode && copies[n] == nil {
			t.leaves[i] = new(*n)
			t.leaves[i].Array, copies[n] = nil, t.leaves[i]
		}
	}
	var copied func(*graph.Node) *graph.Node
	copied = func(n *graph.Node) *graph.Node {
		if known := copies[n]; known != nil {
			return known
		}
		if len(n.In) == 0 {
			t.foreign = t.foreign || n.Class == graph.ArrayNode
			return n
		}
		in := make([]*graph.Node, len(n.In))
		for i, input := range n.In {
			in[i] = copied(input)
		}
		copies[n] = n.With(n.Shape, in...)
		return copies[n]
	}
	for _, n := range outputs {
		t.outputs = append(t.outputs, exprOf(copied(n)))
	}
	return t
}

// evaluate takes inputs that are the same array wherever those of [newTemplate] were.
func (t *template) evaluate(ctx context.Context, dev *nd.Device, inputs []*graph.Node) ([]*nd.Array, error) {
	for i, leaf := range t.leaves {
		if leaf != nil {
			leaf.Array = inputs[i].Array
		}
	}
	results, err := nd.EvalAll(ctx, dev, t.outputs...)
	for _, leaf := range t.leaves {
		if leaf != nil {
			leaf.Array = nil
		}
	}
	return results, err
}
