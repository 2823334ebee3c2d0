package chunked

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// Box is a range on each axis of a shape.
type Box struct{ Start, Shape []int }

func whole(shape []int) Box { return Box{make([]int, len(shape)), slices.Clone(shape)} }

// Of returns the part of a node that lies in the box.
func (b Box) Of(n *graph.Node) *graph.Node {
	if slices.Equal(b.Shape, n.Shape) {
		return n
	}
	coordinates := graph.Identity(len(b.Shape))
	for axis, start := range b.Start {
		coordinates[axis].Start = start
	}
	return graph.View(n, b.Shape, coordinates)
}

// Key differs between any two boxes.
func (b Box) Key() string {
	return string(graph.AppendInts(graph.AppendInts(nil, b.Start...), b.Shape...))
}

// take gives an axis the range that another box has on one of its own.
func (b Box) take(axis int, from Box, its int) {
	b.Start[axis], b.Shape[axis] = from.Start[its], from.Shape[its]
}

// under returns the box of an operand that is broadcast to b's shape.
func (b Box) under(shape []int) Box {
	box := whole(shape)
	for axis, n := range shape {
		if n != 1 {
			box.take(axis, b, len(b.Shape)-len(shape)+axis)
		}
	}
	return box
}

// grid cuts a shape into boxes, each a run of elements in row-major order, or in column-major
// order if it is reversed.
type grid struct {
	shape, step []int
	reversed    bool
}

// inward lists the axes from the one that varies fastest.
func (g grid) inward() []int {
	axes := make([]int, len(g.shape))
	for i := range axes {
		axes[i] = i
	}
	if !g.reversed {
		slices.Reverse(axes)
	}
	return axes
}

// newGrid returns the grid whose boxes have at most the given number of elements.
func newGrid(shape []int, most int, reversed bool) grid {
	g := grid{shape, make([]int, len(shape)), reversed}
	for _, axis := range g.inward() {
		g.step[axis] = max(min(shape[axis], most), 1)
		most /= max(shape[axis], 1)
	}
	return g
}

func (g grid) along(axis int) int { return (g.shape[axis] + g.step[axis] - 1) / g.step[axis] }

// pieces is the number of boxes that differ only on the given axes.
func (g grid) pieces(axes graph.Axes) int {
	n := 1
	for axis := range g.shape {
		if axes.Has(axis) {
			n *= g.along(axis)
		}
	}
	return n
}

func (g grid) count() int { return g.pieces(graph.AllAxes(len(g.shape))) }

func (g grid) box(i int) Box {
	b := whole(g.shape)
	for _, axis := range g.inward() {
		b.Start[axis] = i % g.along(axis) * g.step[axis]
		b.Shape[axis] = min(g.step[axis], g.shape[axis]-b.Start[axis])
		i /= g.along(axis)
	}
	return b
}
