package plan

import (
	"encoding/binary"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// Walk is a graph in the form that planning starts from. Once it has grown, one
// Walk visits graph after graph without allocating.
type Walk struct {
	Inputs
	outputs []Output
	nodes   []*graph.Node // inputs before their readers
	index   map[*graph.Node]int
	stack   []*graph.Node
	key     []byte
}

// fewNodes is the size up to which a search of the list beats the map.
const fewNodes = 16

// Visit lists the nodes under the outputs.
func (w *Walk) Visit(outputs []Output) {
	w.Reset()
	w.outputs = append(w.outputs, outputs...)
	for _, output := range outputs {
		value, dest := w.visit(output.Value), -1
		if output.Dest != nil {
			dest = w.visit(output.Dest)
		}
		w.key = graph.AppendInts(append(w.key, 0xff), value, dest)
	}
}

// Reset drops the graph, so that the Walk keeps no array reachable.
func (w *Walk) Reset() {
	clear(w.outputs)
	clear(w.nodes)
	clear(w.Arrays)
	clear(w.stack[:cap(w.stack)])
	if len(w.nodes) > 1024 {
		*w = Walk{}
	} else if len(w.nodes) > fewNodes {
		clear(w.index)
	}
	w.outputs, w.nodes, w.key = w.outputs[:0], w.nodes[:0], w.key[:0]
	w.Arrays, w.Scalars = w.Arrays[:0], w.Scalars[:0]
}

// fitted returns the walk of the same outputs with each value cast and stretched to
// its destination. It has the same inputs in the same order. Leaving this to the
// planner saves a cached evaluation from building nodes.
func (w *Walk) fitted() *Walk {
	outputs := slices.Clone(w.outputs)
	for i, output := range outputs {
		if output.Dest != nil {
			outputs[i].Value = graph.Stretch(graph.Cast(output.Value, output.Dest.Type), output.Dest.Shape)
		}
	}
	if slices.Equal(outputs, w.outputs) {
		return w
	}
	fitted := &Walk{}
	fitted.Visit(outputs)
	return fitted
}

// Key spells all that a plan depends on. It is valid until the next Visit.
func (w *Walk) Key() []byte { return w.key }

// find is a node's position in the list, or -1.
func (w *Walk) find(n *graph.Node) int {
	if len(w.nodes) <= fewNodes {
		return slices.Index(w.nodes, n)
	}
	if i, ok := w.index[n]; ok {
		return i
	}
	return -1
}

// visit lists a node's deepest input first. A long chain then comes with each
// link's side inputs next to it, so few values are pending at any point.
func (w *Walk) visit(root *graph.Node) int {
	w.stack = append(w.stack[:0], root)
	for len(w.stack) > 0 {
		top := len(w.stack) - 1
		n := w.stack[top]
		if w.find(n) >= 0 {
			w.stack = w.stack[:top]
			continue
		}
		for _, in := range slices.Backward(n.In) {
			if w.find(in) < 0 {
				w.stack = append(w.stack, in)
			}
		}
		if pending := w.stack[top+1:]; len(pending) > 0 {
			slices.SortStableFunc(pending, func(a, b *graph.Node) int { return int(a.Depth - b.Depth) })
			continue
		}
		w.stack = w.stack[:top]
		w.add(n)
	}
	return w.find(root)
}

func (w *Walk) add(n *graph.Node) {
	key := binary.AppendUvarint(append(w.key, byte(n.Class), byte(n.Op)), uint64(n.Type))
	key = binary.AppendUvarint(graph.AppendInts(key, n.Shape...), uint64(len(n.In)))
	for _, in := range n.In {
		key = binary.AppendUvarint(key, uint64(w.find(in)))
	}
	switch n.Class {
	case graph.ArrayNode:
		w.Arrays = append(w.Arrays, n.Array)
	case graph.ScalarNode:
		w.Scalars = append(w.Scalars, n.Value)
	case graph.WindowNode:
		key = graph.AppendInts(graph.AppendInts(key, n.Layout.Offset), n.Layout.Strides...)
	case graph.JoinNode:
		for _, part := range n.Parts {
			key = graph.AppendInts(key, part.Offset)
		}
	case graph.ResultNode, graph.FieldNode, graph.TakeNode:
		key = graph.AppendInts(key, n.Index)
	case graph.CallNode, graph.BlockNode:
		key = binary.AppendUvarint(key, n.Func.ID())
	case graph.CheckNode:
		key = graph.AppendText(key, n.Message)
	case graph.ViewNode:
		for _, c := range n.Map {
			key = graph.AppendInts(key, c.Start, c.Step, c.Axis)
		}
	case graph.JobNode:
		job := n.Job
		key = graph.AppendInts(job.Algorithm.AppendKey(key), int(job.Axes), job.Fused, len(job.Results))
		for _, result := range job.Results {
			key = graph.AppendInts(graph.AppendInts(key, int(result.Type)), result.Shape...)
		}
	}
	w.key = key

	w.nodes = append(w.nodes, n)
	if len(w.nodes) > fewNodes {
		if w.index == nil {
			w.index = map[*graph.Node]int{}
		}
		for i := len(w.index); i < len(w.nodes); i++ {
			w.index[w.nodes[i]] = i
		}
	}
}
