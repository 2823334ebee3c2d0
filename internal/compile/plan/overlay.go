package plan

import (
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
)

// input is one of a node's inputs, as a kernel reads it.
type input struct {
	*graph.Node
	place int
	// guards all hold where a part of an overlay lies.
	guards []guard
}

// guard compares a coordinate with a bound, which it must reach, or else stay below.
type guard struct {
	coordinate affine
	bound      int
	below      bool
}

// inputs lists what a kernel reads for a node at a place. Of an overlay, those are the parts that show there.
func (p *planner) inputs(k *kernel, n *graph.Node, at int) (list []input) {
	if n.Class != graph.OverlayNode {
		for i, in := range n.In {
			list = append(list, input{Node: in, place: p.inputPlace(n, at, i)})
		}
		return list
	}
	own := p.places.resolve(at, n.Shape).coordinates
	reached := graph.Part{Node: &graph.Node{Shape: slices.Clone(n.Shape)}, Start: make([]int, len(own))}
	for axis, c := range own {
		if len(c.terms) == 0 {
			span, last := c.span(k.shape), n.Shape[axis]-1
			reached.Start[axis] = min(max(span.Low, 0), last)
			reached.Shape[axis] = min(max(span.High, 0), last) + 1 - reached.Start[axis]
		}
	}
	for i := len(n.In) - 1; i >= 0; i-- {
		if in, shows := p.partAt(k, n.Part(i), own, reached); shows {
			if list = append(list, in); len(in.guards) == 0 {
				break
			}
		}
	}
	slices.Reverse(list)
	return list
}

// partAt places a part for coordinates of the whole, which reach a box of it. The kernel computes the part
// at all of its points. If that does no harm outside the part, the coordinates stay as they are, so
// that they match those of other readers, and only the loads keep to their memory.
func (p *planner) partAt(k *kernel, part graph.Part, own []affine, reached graph.Part) (in input, shows bool) {
	coordinates := make([]affine, len(own))
	for axis, c := range own {
		first, end := part.Start[axis], part.Start[axis]+part.Shape[axis]
		low, high := reached.Start[axis], reached.Start[axis]+reached.Shape[axis]
		if high <= first || end <= low {
			return in, false
		}
		if low < first {
			in.guards = append(in.guards, guard{c, first, false})
		}
		if high > end {
			in.guards = append(in.guards, guard{c, end, true})
		}
		c = c.plus(1, affine{base: -first})
		if outside := low < first || high > end; outside && (len(c.terms) > 0 || !p.state(part.Node).harmless) {
			c = p.places.clamped(c, part.Shape[axis])
		}
		coordinates[axis] = c
	}
	in.Node, in.place = part.Node, p.places.number(part.Shape, coordinates)
	return in, true
}

// harmless reports whether a node can be computed at coordinates outside its shape, given that its inputs can.
func harmless(n *graph.Node) bool {
	switch n.Class {
	case graph.TakeNode, graph.CheckNode, graph.CallNode, graph.BlockNode:
		return false
	case graph.ReshapeNode:
		return n.Count() > 0 && !slices.ContainsFunc(graph.Regroup(n.In[0].Shape, n.Shape), func(g graph.Group) bool { return len(g.From)+len(g.To) > 2 })
	}
	return true
}

// span holds the values of an integer with no terms, over a kernel's shape.
func (a affine) span(shape []int) graph.Interval {
	return ir.Span(graph.Layout{Offset: a.base, Strides: a.steps}, shape)
}

// strays reports whether a place has coordinates outside its shape at some point of a kernel.
func (p place) strays(kernel []int) bool {
	for axis, c := range p.coordinates {
		if len(c.terms) == 0 && !c.span(kernel).Within(graph.Interval{High: p.shape[axis] - 1}) {
			return true
		}
	}
	return false
}
