package programs

import (
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/handle"
	"github.com/clove/clove/nd"
)

// The terms here are those that the planner has a pattern for. On these shapes, a device with few
// units takes them in patches and tiles.
var largeShapes = [][]int{{96, 128}, {131, 77}, {24, 20, 32}, {19, 23, 29}, {64, 48, 3}, {3000, 4}, {5, 40, 64}, {300, 36}}

// patterned returns a term of one of the patterns, which reads x.
func (p *program) patterned(t *rapid.T, x *term) *term {
	axis := between(t, 0, len(x.shape)-1)
	switch between(t, 0, 6) {
	case 0, 1:
		return stencil(t, x)
	case 2:
		return p.updated(t, x)
	case 3:
		return stacked(t, x)
	case 4:
		if len(x.shape) == 2 {
			return p.paired(t, x)
		}
	case 5: // bytes in memory
		narrow := computed("stored as int8", x.shape, func(in []tensor, at []int) int32 { return int32(int8(in[0].at(at))) },
			func(in []nd.Expr) nd.Expr {
				return nd.Expr(handle.ExprOf(graph.Copy(nodeOf(in[0].AsType(nd.Int8))))).AsType(nd.Int32)
			}, x)
		return stencil(t, narrow)
	}
	return combined(t, x, along(t, combined(t, x, x, x.shape), axis), x.shape)
}

func nodeOf(e nd.Expr) *graph.Node { return handle.Expr(e).Node() }

// part takes count elements along an axis.
func part(x *term, axis, start, count int) *term {
	return moved(x, fmt.Sprint("part ", axis, start, count), withLength(x.shape, axis, count), func(_ int, at []int) { at[axis] += start },
		func(_ int, e nd.Expr) nd.Expr {
			return nd.Expr(handle.ExprOf(graph.Range(nodeOf(e), axis, start, 1, count)))
		})
}

// stencil combines x with its neighbours, which beyond the ends come from a roll or a pad.
func stencil(t *rapid.T, x *term) *term {
	sum := x
	for range between(t, 1, 4) {
		axis := between(t, 0, len(x.shape)-1)
		n, reach := x.shape[axis], between(t, 1, 2)
		neighbour := rolled(x, axis, modulo(int32(reach*(2*between(t, 0, 1)-1)), n))
		if rapid.Bool().Draw(t, "padded") {
			neighbour = part(padded(t, x, axis, [2]int{reach, reach}), axis, 2*reach*between(t, 0, 1), n)
		}
		sum = combined(t, sum, neighbour, x.shape)
	}
	return sum
}

// stacked lays a few functions of x along a new axis.
func stacked(t *rapid.T, x *term) *term {
	axis := between(t, 0, len(x.shape))
	one := reshaped(x, slices.Insert(slices.Clone(x.shape), axis, 1))
	all := one
	for range between(t, 1, 2) {
		all = joined(all, combined(t, one, one, one.shape), axis)
	}
	if len(all.shape) > 3 || rapid.Bool().Draw(t, "reduced") {
		return reshaped(part(along(t, all, axis), axis, 0, 1), x.shape)
	}
	return all
}

// updated replaces a box of x by a function of it and of a box nearby, as an assignment in a formula does.
func (p *program) updated(t *rapid.T, x *term) *term {
	value, nearby, start := x, x, make([]int, len(x.shape))
	for axis, n := range x.shape {
		count := max(n-between(t, 0, 2), 1)
		if between(t, 0, 7) == 0 {
			count = 1
		}
		start[axis] = between(t, 0, min(n-count, 2))
		value, nearby = part(value, axis, start[axis], count), part(nearby, axis, between(t, 0, min(n-count, 2)), count)
	}
	if value = combined(t, value, nearby, value.shape); between(t, 0, 3) == 0 {
		value = p.newArray(t, value.shape)
	}
	return computed(fmt.Sprint("update at ", start), x.shape,
		func(in []tensor, at []int) int32 {
			within := slices.Clone(at)
			for axis := range at {
				if within[axis] -= start[axis]; within[axis] < 0 || within[axis] >= value.shape[axis] {
					return in[0].at(at)
				}
			}
			return in[1].at(within)
		},
		func(in []nd.Expr) nd.Expr {
			layout := graph.Layout{Strides: graph.RowMajor(x.shape, 4)}
			for axis, first := range start {
				layout.Offset += first * layout.Strides[axis]
			}
			return nd.Expr(handle.ExprOf(graph.Update(nodeOf(in[0]), nodeOf(in[1]), layout)))
		}, x, value)
}

// paired combines each row of x with each of a few others, and reduces over their length or over the others.
func (p *program) paired(t *rapid.T, x *term) *term {
	rows, depth, others := x.shape[0], min(x.shape[1], between(t, 2, 80)), between(t, 17, 90)
	x, y := part(x, 1, 0, depth), p.newArray(t, []int{others, depth})
	if rapid.Bool().Draw(t, "down") {
		y = transposed(p.newArray(t, []int{depth, others}))
	}
	pairs := along(t, combined(t, reshaped(x, []int{rows, 1, depth}), y, []int{rows, others, depth}), 2)
	if pairs = reshaped(part(pairs, 2, 0, 1), []int{rows, others}); rapid.Bool().Draw(t, "further") {
		return along(t, pairs, 1)
	}
	return pairs
}

var patternedPrograms = rapid.Custom(func(t *rapid.T) *program {
	p := &program{}
	x := p.newArray(t, rapid.SampledFrom(largeShapes).Draw(t, "shape"))
	var s statement
	for range between(t, 1, 3) {
		if next := p.patterned(t, x); sizeOf(next.shape) <= 8*maxElements {
			if x = next; between(t, 0, 3) == 0 {
				s.values = append(s.values, x)
			}
		}
	}
	if s.values = append(s.values, x); between(t, 0, 3) == 0 {
		s.values = append(s.values, along(t, reshaped(x, []int{sizeOf(x.shape)}), 0))
	}
	if between(t, 0, 3) == 0 && slices.Equal(x.shape, p.leaves[0].shape) {
		s = statement{values: []*term{x}, destinations: p.leaves[:1]}
	}
	p.statements = []statement{s}
	return p
})
