package chunked

import (
	"fmt"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine"
)

// Refusal says why outputs cannot be computed in the memory that there is.
type Refusal struct {
	// Node is the one that needs too much of its input, or nil.
	Node *graph.Node

	what string
	// operand is what Node needs at once, and result the size of an output that does not fit.
	operand, result  int
	free, unstreamed int
}

// Error returns the cause, and how much memory is needed at least.
func (r *Refusal) Error() string {
	size := func(n int) string { return engine.FormatBytes(int64(n)) }
	cause := "even the smallest chunk and the results that stay on the device do not fit"
	switch {
	case r.result > 0:
		return fmt.Sprintf("%v: the result takes %s, and the device has %s free; save it to a .npy file instead",
			r.Unwrap(), size(r.result), size(r.free))
	case r.Node != nil:
		cause = fmt.Sprintf("%s needs %s of its operand at once, so it cannot be streamed", r.what, size(r.operand))
	}
	return fmt.Sprintf("%v: %s; without streaming the whole needs at least %s, and the device has %s free",
		r.Unwrap(), cause, size(r.unstreamed), size(r.free))
}

// Unwrap returns [engine.ErrOutOfMemory].
func (*Refusal) Unwrap() error { return engine.ErrOutOfMemory }

// unstreamed is the memory that the outputs would need with all their sources on the device.
func unstreamed(outputs []*graph.Node) int {
	bytes := peak(outputs)
	for _, s := range Sources(outputs...) {
		bytes += float64(s.Bytes())
	}
	return int(min(bytes, 1<<62))
}

// Sources lists the sources that the nodes read, in no particular order.
func Sources(nodes ...*graph.Node) (sources []*Source) {
	seen := map[*graph.Node]bool{}
	for _, root := range nodes {
		Visit(root, seen)
	}
	for n := range seen {
		if s, ok := n.Array.(*Source); ok {
			sources = append(sources, s)
		}
	}
	return sources
}

// Visit adds a node, and all that it depends on, to a set.
func Visit(n *graph.Node, seen map[*graph.Node]bool) {
	if !seen[n] {
		seen[n] = true
		for _, in := range n.In {
			Visit(in, seen)
		}
	}
}
