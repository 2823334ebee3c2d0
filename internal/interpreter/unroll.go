package interpreter

import (
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

// A short loop is unrolled, so that its passes fuse. One that reads its item may be longer, since it
// often goes over an axis.
const (
	shortLoop, shortAxis = 16, 64
	// unrolledWork is the operations after which a short loop has a checkpoint all the same.
	unrolledWork = 1024
)

func (r *loopRun) short() bool {
	return r.total >= 0 && (r.total <= shortLoop || r.total <= shortAxis && r.readsTarget)
}

// carried is an array that a pass may read, as it was when the pass began.
type carried struct {
	binding
	view            *view
	contents, value *graph.Node
	writes          int
}

func (r *loopRun) carried() (all []carried) {
	for name := range r.reads {
		b := binding{r.in.frame.owner(name), name}
		if _, isArray := r.in.vars[name].(nd.Value); !isArray && b.bindings[name] == nil {
			continue
		}
		if a, _ := r.in.bound(r.position, b).(array); a.view != nil {
			all = append(all, carried{b, a.view, nodeOf(a.view.contents), nodeOf(a.view.value), len(a.view.writes)})
		}
	}
	return all
}

// mixes reports whether a pass has changed an array after moving or combining its elements, as a step in
// time does. Unrolled, such passes fuse badly, and each needs kernels of its own.
func (r *loopRun) mixes(before []carried, made []origin) bool {
	derived := map[*graph.Node]bool{}
	for _, c := range before {
		if a, _ := c.bindings[c.name].(array); a.view != c.view || len(c.view.writes) != c.writes {
			derived[c.contents], derived[c.value] = true, true
		}
	}
	if len(derived) == 0 {
		return false
	}
	if r.seen == nil {
		r.seen = map[*graph.Node]bool{}
	}
	mixed := false
	var visit func(*graph.Node) bool
	visit = func(n *graph.Node) bool {
		if !derived[n] && !r.seen[n] {
			r.seen[n] = true
			for _, in := range n.In {
				if visit(in) {
					derived[n], mixed = true, mixed || !keepsPlaces(n)
				}
			}
		}
		return derived[n]
	}
	for _, o := range made {
		visit(o.node)
	}
	return mixed
}

// keepsPlaces reports whether each element of a node depends only on the same one of its inputs.
func keepsPlaces(n *graph.Node) bool {
	switch n.Class {
	case graph.ApplyNode, graph.CastNode, graph.BitcastNode, graph.FieldNode, graph.CallNode, graph.ResultNode, graph.CheckNode:
		return true
	default:
		return false
	}
}
