package plan

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

const (
	// loadCost is the work of a load that finds its data in the cache, in additions.
	loadCost = 2
	// coneNodes is how far a cone is followed.
	coneNodes = 256
)

// cone is the work for one element of a node, down to what is stored or could be: a value that is
// read through a view, or broadcast.
type cone struct {
	// operations counts additions, and bytes what comes from memory.
	operations, bytes float64
	// build is the cost of compiling it, with all that is beneath its views.
	build int
	// loads says that it depends on more than positions and scalars.
	loads bool
}

type cones map[*graph.Node]cone

// of counts once what a node's inputs share, as [graph.Node.Cost] does not.
func (all cones) of(root *graph.Node) cone { return all.within(root, 8) }

// within follows so many views.
func (all cones) within(root *graph.Node, views int) cone {
	c, ok := all[root]
	if ok {
		return c
	}
	var owners []*graph.Node
	load := func(n *graph.Node, share float64) {
		owner, _ := n.Memory()
		if c.operations, c.loads = c.operations+share*loadCost, true; !slices.Contains(owners, owner) {
			owners = append(owners, owner)
			c.bytes += share * float64(n.Type.Size()) * min(float64(min(n.Count(), owner.Count()))/float64(max(root.Count(), 1)), 1)
		}
	}
	nodes, shares := []*graph.Node{root}, []float64{1}
	for i := 0; i < len(nodes); i++ {
		n, share, inputs := nodes[i], shares[i], nodes[i].In
		switch {
		case n.Stored():
			load(n, share)
			continue
		case len(nodes) > coneNodes:
			c.operations, c.build, c.loads = c.operations+float64(n.Cost), c.build+int(n.Cost), true
			continue
		case n != root && n.Cost >= costly && n.Count() <= root.Count()/expansion && n.Class != graph.CallNode && !isPart(n, nodes) && !positional(n):
			load(n, share)
			continue
		case n.Class == graph.ViewNode && n.In[0].Count() > 1 && !positional(n):
			if load(n, share); views > 0 {
				c.build += all.within(n.In[0], views-1).build
			}
			continue
		case n.Class == graph.TakeNode && !slices.ContainsFunc(n.In[1:], func(x *graph.Node) bool { return !positional(x) }):
			inputs = inputs[:1] // such a map is affine but at the borders
		case stackAxis(n) >= 0:
			share /= float64(len(n.In))
		}
		if len(inputs) > 0 {
			c.operations += share * float64(ownCost(n))
			c.build += int(share * float64(buildCost(n)))
		}
		for _, in := range inputs {
			if !slices.Contains(nodes, in) {
				nodes, shares = append(nodes, in), append(shares, share)
			}
		}
	}
	c.build = min(c.build, 1<<20)
	all[root] = c
	return c
}

// isPart reports whether one of some nodes is an overlay of n.
func isPart(n *graph.Node, nodes []*graph.Node) bool {
	return slices.ContainsFunc(nodes, func(m *graph.Node) bool { return m.Class == graph.OverlayNode && slices.Contains(m.In, n) })
}

// ownCost is a node's work without its inputs'.
func ownCost(n *graph.Node) int {
	switch n.Class {
	case graph.ApplyNode:
		return n.Op.Cost()
	case graph.CallNode, graph.BlockNode:
		return n.Func.Cost
	case graph.CastNode, graph.CheckNode:
		return 1
	}
	return 0
}

// positional reports whether a node is a little integer arithmetic on positions, as an index map is.
func positional(n *graph.Node) bool {
	const most = 4 * costly
	if n.Reads > 0 || n.Cost > most || n.Class == graph.BlockNode || n.Class == graph.CallNode || !n.Type.IsInteger() && n.Type != graph.Bool {
		return false
	}
	return n.Depth <= most && !slices.ContainsFunc(n.In, func(in *graph.Node) bool { return !positional(in) })
}
