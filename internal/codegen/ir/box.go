package ir

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// Box is the points from Start on, in a Shape.
type Box struct{ Start, Shape []int }

// Whole is the box of all of a body's points.
func (b *Body) Whole() Box { return Box{make([]int, len(b.Shape)), slices.Clone(b.Shape)} }

// moved returns an access whose first point is that of a box.
func (box Box) moved(a Access) Access {
	for axis, stride := range a.Strides {
		a.Offset += box.Start[axis] * stride
	}
	a.Strides = slices.Clone(a.Strides)
	return a
}

// Within returns the body of a map for the points of a box, without the guards that are decided there.
func (b *Body) Within(box Box) *Body { return b.Unrolled(box, 0, 1) }

// Unrolled is Within with so many neighbours along an axis as one point, which computes only once
// what they share. The box's length must be a multiple.
func (b *Body) Unrolled(box Box, axis, times int) *Body {
	to := NewBuilder(box.Shape)
	to.Split, to.Crossed, to.Shape[axis] = b.Split, b.Crossed, box.Shape[axis]/times
	for i := range times {
		move := func(a Access) Access {
			a = box.moved(a)
			a.Offset, a.Strides[axis] = a.Offset+i*a.Strides[axis], times*a.Strides[axis]
			return a
		}
		numbers := to.Copy(b, move, nil)
		for j, store := range b.Stores {
			to.Store(numbers[b.Values[j]], move(b.Accesses[store]))
		}
	}
	return to.Pruned()
}

// Interior returns a box with most of a map's points, in which the guards on some axes are decided:
// those of pads, rolls and updates, which compare a coordinate with a bound.
func (b *Body) Interior(axes graph.Axes) Box {
	box := b.Whole()
	// A guard that is decided may show another, as in a roll of a pad.
	for range 4 {
		part, before := b.Within(box), graph.Count(box.Shape)
		start := slices.Clone(box.Start)
		for _, instr := range part.Code {
			axis, first, last, ok := part.crossing(instr)
			if !ok || !axes.Has(axis) {
				continue
			}
			// The guard is decided before first and after last.
			low, high := box.Start[axis], box.Start[axis]+box.Shape[axis]
			first, last = first+start[axis], last+start[axis]
			if last < low || first >= high {
				continue
			}
			if first-low > high-last-1 {
				high = first
			} else {
				low = last + 1
			}
			if 2*(high-low) > b.Shape[axis] {
				box.Start[axis], box.Shape[axis] = low, high-low
			}
		}
		if graph.Count(box.Shape) == before {
			break
		}
	}
	return box
}

// crossing finds, for an instruction that compares two affine values, the axis along which their
// difference changes most, and the coordinates on it between which it passes zero.
func (b *Body) crossing(instr Instr) (axis, first, last int, ok bool) {
	compares := []graph.Op{graph.OpMinimum, graph.OpMaximum, graph.OpLess, graph.OpLessEqual, graph.OpGreater, graph.OpGreaterEqual, graph.OpEqual}
	if instr.Code != Apply || !slices.Contains(compares, instr.Op) {
		return 0, 0, 0, false
	}
	reader := Builder{Body: *b}
	f, isFirst := reader.affine(instr.Args[0])
	g, isSecond := reader.affine(instr.Args[1])
	if !isFirst || !isSecond {
		return 0, 0, 0, false
	}
	gap := sum(f, -1, g)
	for i, stride := range gap.Strides {
		if max(stride, -stride) > max(gap.Strides[axis], -gap.Strides[axis]) {
			axis = i
		}
	}
	stride := gap.Strides[axis]
	if gap.Strides[axis] = 0; stride == 0 {
		return 0, 0, 0, false
	}
	rest := Span(gap, b.Shape)
	first, last = -rest.Low/stride, -rest.High/stride
	return axis, min(first, last), max(first, last), true
}

// Around returns boxes that have the points of the body outside one.
func (b *Body) Around(inner Box) (boxes []Box) {
	rest := b.Whole()
	for axis, n := range b.Shape {
		end := inner.Start[axis] + inner.Shape[axis]
		for _, side := range [][2]int{{0, inner.Start[axis]}, {end, n - end}} {
			if rest.Start[axis], rest.Shape[axis] = side[0], side[1]; side[1] > 0 {
				boxes = append(boxes, Box{slices.Clone(rest.Start), slices.Clone(rest.Shape)})
			}
		}
		rest.Start[axis], rest.Shape[axis] = inner.Start[axis], inner.Shape[axis]
	}
	return boxes
}
