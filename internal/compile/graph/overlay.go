package graph

import "slices"

// Part is a value that lies in a larger one, with its first element at Start.
type Part struct {
	*Node
	Start []int
}

// Holds reports whether a part has every element of another.
func (p Part) Holds(other Part) bool {
	for axis, start := range p.Start {
		if other.Start[axis] < start || other.Start[axis]+other.Shape[axis] > start+p.Shape[axis] {
			return false
		}
	}
	return true
}

// Overlay returns the value of a shape that has, at each point, the element of the last part that
// lies there. The parts have one type and the shape's rank, and together they cover it.
func Overlay(shape []int, parts ...Part) *Node {
	var kept []Part
	add := func(part Part) {
		if part.Count() > 0 {
			kept = append(slices.DeleteFunc(kept, part.Holds), part)
		}
	}
	for i, part := range parts {
		if i > 0 || part.Class != OverlayNode || !slices.Equal(part.Shape, shape) {
			add(part)
			continue
		}
		for j := range part.In {
			add(part.Part(j))
		}
	}
	if len(kept) == 1 {
		return kept[0].Node
	}
	var in []*Node
	detail := &Detail{}
	for _, part := range kept {
		in, detail.Starts = append(in, part.Node), append(detail.Starts, part.Start)
	}
	return newNode(OverlayNode, parts[0].Type, shape, len(in), detail, in...)
}

// Part returns one of the parts of an [OverlayNode].
func (n *Node) Part(i int) Part { return Part{n.In[i], n.Starts[i]} }

// SideBySide is [Join] as an [Overlay], for nodes that fit together.
func SideBySide(axis int, in ...*Node) *Node {
	shape, parts := slices.Clone(in[0].Shape), make([]Part, len(in))
	shape[axis] = 0
	for i, n := range in {
		parts[i] = Part{n, make([]int, len(shape))}
		parts[i].Start[axis] = shape[axis]
		shape[axis] += n.Shape[axis]
	}
	return Overlay(shape, parts...)
}

// JoinAxis is the axis along which the parts of a [JoinNode] lie.
func (n *Node) JoinAxis() int {
	for _, part := range n.In {
		for axis, length := range part.Shape {
			if length != n.Shape[axis] {
				return axis
			}
		}
	}
	return 0
}

// Updated returns the part that an [UpdateNode] replaces, unless that is not a box of its elements.
func (n *Node) Updated() (Part, bool) {
	value := n.In[1]
	coordinates, ok := Window(n, value.Type, value.Shape, n.Layout).Coordinates(n.Shape)
	if !ok {
		return Part{}, false
	}
	shape, start, previous := make([]int, len(n.Shape)), make([]int, len(n.Shape)), -1
	for axis, c := range coordinates {
		if shape[axis], start[axis] = 1, c.Start; c.Step == 0 {
			continue
		}
		if c.Step != 1 || c.Axis < previous {
			return Part{}, false
		}
		shape[axis], previous = value.Shape[c.Axis], c.Axis
	}
	if Count(shape) != value.Count() {
		return Part{}, false
	}
	return Part{Reshape(value, shape...), start}, true
}

// Coordinates recovers, from a window's strides, the coordinates at which it reads its base, taken
// under a shape. It fails if an axis of the window crosses several of those, or shares one.
func (n *Node) Coordinates(shape []int) ([]Coordinate, bool) {
	size := n.Type.Size()
	if n.Type != n.In[0].Type || n.Layout.Offset%size != 0 || n.Count() == 0 {
		return nil, false
	}
	strides := RowMajor(shape, size)
	coordinates := make([]Coordinate, len(strides))
	for i, stride := range strides {
		coordinates[i].Start = n.Layout.Offset / stride % shape[i]
	}
	for axis, stride := range n.Layout.Strides {
		if stride == 0 || n.Shape[axis] == 1 {
			continue
		}
		i := slices.IndexFunc(strides, func(s int) bool { return s <= max(stride, -stride) })
		if i < 0 || stride%strides[i] != 0 || coordinates[i].Step != 0 {
			return nil, false
		}
		c := &coordinates[i]
		c.Step, c.Axis = stride/strides[i], axis
		if last := c.Start + c.Step*(n.Shape[axis]-1); last < 0 || last >= shape[i] {
			return nil, false
		}
	}
	return coordinates, true
}

// Over returns the view that has of x what a window has of its base, whose shape x has. It returns
// nil if no view of x, under any shape, does.
func (n *Node) Over(x *Node) *Node {
	if n.Count() == 0 || x.Count() == 0 {
		return nil
	}
	if n.Type == x.Type && n.Count() == x.Count() && n.Layout.Contiguous(n.Shape, n.Type.Size()) {
		return Reshape(x, n.Shape...)
	}
	if coordinates, ok := n.Coordinates(x.Shape); ok {
		return View(x, n.Shape, coordinates)
	}
	// Each stride starts an axis of the other shape.
	steps := []int{x.Count() * x.Type.Size(), x.Type.Size()}
	for axis, stride := range n.Layout.Strides {
		if stride != 0 && n.Shape[axis] > 1 {
			steps = append(steps, max(stride, -stride))
		}
	}
	slices.Sort(steps)
	var shape []int
	for i := len(steps) - 1; i > 0; i-- {
		if steps[i]%steps[i-1] != 0 {
			return nil
		}
		shape = append(shape, steps[i]/steps[i-1])
	}
	if coordinates, ok := n.Coordinates(shape); ok && Count(shape) == x.Count() {
		return View(Reshape(x, shape...), n.Shape, coordinates)
	}
	return nil
}
