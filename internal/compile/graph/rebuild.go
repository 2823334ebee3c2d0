package graph

// Window reads the memory of base, a stored node that is no window, through a layout.
func Window(base *Node, t Type, shape []int, layout Layout) *Node {
	return window(base, t, shape, layout)
}

// With returns a node that does what n does, in a shape, to other inputs.
func (n *Node) With(shape []int, in ...*Node) *Node {
	cost := n.Cost
	for _, old := range n.In {
		cost = max(cost-old.Cost, 0)
	}
	rebuilt := newNode(n.Class, n.Type, shape, int(cost), n.Detail, in...)
	rebuilt.Op, rebuilt.Weak, rebuilt.Folds, rebuilt.Value = n.Op, n.Weak, n.Folds, n.Value
	return rebuilt
}
