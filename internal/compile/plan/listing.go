package plan

import (
	"cmp"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// listing is the nodes under some outputs, inputs before their readers.
type listing struct {
	outputs []Output
	nodes   []*graph.Node
	index   map[*graph.Node]int
	stack   []*graph.Node
	// weight, unless it is nil, takes the place of depth in the order of a node's inputs.
	weight func(*graph.Node) float64
}

// fewNodes is the size up to which a search of the list beats the map.
const fewNodes = 16

func (l *listing) list(outputs []Output) {
	l.outputs = append(l.outputs, outputs...)
	for _, output := range outputs {
		if l.visit(output.Value); output.Dest != nil {
			l.visit(output.Dest)
		}
	}
}

func (l *listing) reset() {
	if len(l.nodes) > fewNodes {
		clear(l.index)
	}
	clear(l.outputs)
	clear(l.nodes)
	clear(l.stack[:cap(l.stack)])
	l.outputs, l.nodes = l.outputs[:0], l.nodes[:0]
}

// find is a node's position in the list, or -1.
func (l *listing) find(n *graph.Node) int {
	if len(l.nodes) <= fewNodes {
		return slices.Index(l.nodes, n)
	}
	if i, ok := l.index[n]; ok {
		return i
	}
	return -1
}

// visit lists a node's deepest input first. A long chain then comes with each
// link's side inputs next to it, so few values are pending at any point.
func (l *listing) visit(root *graph.Node) {
	l.stack = append(l.stack[:0], root)
	for len(l.stack) > 0 {
		top := len(l.stack) - 1
		n := l.stack[top]
		if l.find(n) >= 0 {
			l.stack = l.stack[:top]
			continue
		}
		for _, in := range slices.Backward(n.In) {
			if l.find(in) < 0 {
				l.stack = append(l.stack, in)
			}
		}
		if pending := l.stack[top+1:]; len(pending) > 0 {
			slices.SortStableFunc(pending, func(a, b *graph.Node) int {
				if l.weight != nil {
					return cmp.Compare(l.weight(a), l.weight(b))
				}
				return int(a.Depth - b.Depth)
			})
			continue
		}
		l.stack = l.stack[:top]
		l.add(n)
	}
}

func (l *listing) add(n *graph.Node) {
	l.nodes = append(l.nodes, n)
	if len(l.nodes) > fewNodes {
		if l.index == nil {
			l.index = map[*graph.Node]int{}
		}
		for i := len(l.index); i < len(l.nodes); i++ {
			l.index[l.nodes[i]] = i
		}
	}
}

// interleave lists first the input that has most work to itself, where the readers of a node share
// its work. A recurrence and a total of its states then go in step, though either is as deep as the other.
func (l *listing) interleave() {
	old := *l
	readers, work := make([]float64, len(old.nodes)), make([]float64, len(old.nodes))
	for _, n := range old.nodes {
		for _, in := range n.In {
			readers[old.find(in)]++
		}
	}
	for i, n := range old.nodes {
		work[i] = 1
		for _, in := range n.In {
			work[i] += work[old.find(in)] / readers[old.find(in)]
		}
	}
	*l = listing{weight: func(n *graph.Node) float64 { return work[old.find(n)] }}
	l.list(old.outputs)
}

// readers counts how often each node is an input or an output.
func (l *listing) readers() map[*graph.Node]int {
	all := map[*graph.Node]int{}
	for _, n := range l.nodes {
		for _, in := range n.In {
			all[in]++
		}
	}
	for _, output := range l.outputs {
		all[output.Value]++
	}
	return all
}
