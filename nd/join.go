package nd

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// Concat joins values along an existing axis, in their common type.
func Concat(axis int, values ...Value) Expr {
	parts := make([]Expr, len(values))
	for i, v := range values {
		parts[i] = exprOf(v)
	}
	if len(parts) == 0 {
		return failf("there is nothing to join")
	}
	if bad, ok := firstBad(parts...); ok {
		return bad
	}
	axis, err := graph.Axis(axis, len(parts[0].node().Shape))
	if err != nil {
		return fail(err)
	}
	t := parts[0].node().Type
	if slices.ContainsFunc(parts, func(e Expr) bool { return e.node().Type != t }) {
		if t, err = resultType(parts...); err != nil {
			return fail(err)
		}
	}
	nodes := make([]*graph.Node, len(parts))
	for i, part := range parts {
		if part = part.AsType(dtypeFrom(t)); part.err() != nil {
			return part
		}
		nodes[i] = part.node()
	}
	return built(graph.Join(axis, nodes...))
}

// Stack joins values of one shape along a new axis.
func Stack(axis int, values ...Value) Expr {
	parts := make([]Value, len(values))
	for i, v := range values {
		e, first := exprOf(v), exprOf(values[0])
		if e.node() != nil && first.node() != nil && !slices.Equal(e.node().Shape, first.node().Shape) {
			return failf("shapes %s and %s differ", graph.FormatShape(first.node().Shape), graph.FormatShape(e.node().Shape))
		}
		parts[i] = e.ExpandDims(axis)
	}
	return Concat(axis, parts...)
}

// Tile repeats the whole of x the given number of times along each axis. The shorter
// of the shape and the list gets leading ones.
func Tile(x Value, repeats ...int) Expr {
	e := exprOf(x)
	if bad, ok := firstBad(e); ok {
		return bad
	}
	rank := max(len(repeats), len(e.node().Shape))
	padded := func(list []int) []int { return append(slices.Repeat([]int{1}, rank-len(list)), list...) }
	e = e.Reshape(padded(e.node().Shape)...)
	for axis, times := range padded(repeats) {
		e = repeatAt(e, axis, axis, times)
	}
	return e
}

// Repeat repeats each element along an axis the given number of times.
func Repeat(x Value, times, axis int) Expr {
	e := exprOf(x)
	if bad, ok := firstBad(e); ok {
		return bad
	}
	axis, err := graph.Axis(axis, len(e.node().Shape))
	if err != nil {
		return fail(err)
	}
	return repeatAt(e, axis, axis+1, times)
}

// repeatAt broadcasts along a new axis at a position next to the given axis, and
// merges the two.
func repeatAt(e Expr, axis, position, times int) Expr {
	if e.node() == nil || times == 1 {
		return e
	}
	if times < 0 {
		return failf("cannot repeat %d times", times)
	}
	shape := e.Shape()
	if len(shape) == graph.MaxRank { // there is no room for the new axis
		e, position = e.Reshape(graph.Count(shape[:axis]), shape[axis], graph.Count(shape[axis+1:])), position-axis+1
	}
	spread := e.ExpandDims(position).BroadcastTo(slices.Insert(e.Shape(), position, times)...)
	shape[axis] *= times
	return spread.Reshape(shape...)
}

// Roll shifts the elements along an axis, and brings those that pass the end round to
// the start. Without an [Axis] it shifts them in row-major order.
func Roll(x Value, shift int, options ...AxisOption) Expr {
	e, axis := alongAxis(exprOf(x), options)
	if e.Size() == 0 {
		return e.Reshape(exprOf(x).Shape()...)
	}
	n := e.node().Shape[axis]
	return gather(e, axis, Mod(Sub(positions(n), known(shift%n)), known(n))).Reshape(exprOf(x).Shape()...)
}

// Diff returns the differences of neighbours along an axis, by default the last, taken
// order times over. For bools it is whether they differ.
func Diff(x Value, order int, options ...AxisOption) Expr {
	e, axis := alongAxis(exprOf(x), append([]AxisOption{Axis(-1)}, options...))
	if e.node() != nil && order < 0 {
		return failf("the order cannot be %d", order)
	}
	for ; order > 0 && e.node() != nil && e.node().Shape[axis] > 0; order-- {
		n := e.node().Shape[axis] - 1
		later, earlier := exprFrom(graph.Range(e.node(), axis, 1, 1, n)), exprFrom(graph.Range(e.node(), axis, 0, 1, n))
		if e.DType() == Bool {
			e = NotEqual(later, earlier)
		} else {
			e = Sub(later, earlier)
		}
	}
	return e
}

// PadOption is an option of [Pad]: a [PadMode], or [PadValue].
type PadOption interface{ applyPad(*padding) }

type padding struct {
	mode  PadMode
	value Expr
}

// PadMode says which elements [Pad] adds. The examples pad 1 2 3 by two on each side.
type PadMode int

// The modes, which are NumPy's.
const (
	PadConstant  PadMode = iota // 0 0 1 2 3 0 0
	PadEdge                     // 1 1 1 2 3 3 3
	PadReflect                  // 3 2 1 2 3 2 1
	PadSymmetric                // 2 1 1 2 3 3 2
	PadWrap                     // 2 3 1 2 3 1 2
)

func (m PadMode) applyPad(p *padding) { p.mode = m }

type padValue Expr

func (v padValue) applyPad(p *padding) { p.value = Expr(v) }

// PadValue is the option that gives [PadConstant] a single value other than zero.
func PadValue[T Operand](value T) PadOption { return padValue(AsExpr(value)) }

// Pad adds elements at the ends of each axis. The widths, before and after, are one pair
// for each axis, or one pair for all. It fuses, so a padded operand is never stored.
func Pad(x Value, widths [][2]int, options ...PadOption) Expr {
	e := exprOf(x)
	if bad, ok := firstBad(e); ok {
		return bad
	}
	p := padding{value: constant(e.node().Type, 0, nil)}
	for _, option := range options {
		if option != nil {
			option.applyPad(&p)
		}
	}
	shape := e.Shape()
	if len(widths) == 1 {
		widths = slices.Repeat(widths, len(shape))
	}
	if len(widths) != len(shape) {
		return failf("there are %d pairs of widths for %d axes", len(widths), len(shape))
	}
	padded := make([]int, len(shape))
	for axis, width := range widths {
		if min(width[0], width[1]) < 0 || max(width[0], width[1]) >= 1<<56 {
			return failf("cannot pad by %d and %d", width[0], width[1])
		}
		if padded[axis] = width[0] + shape[axis] + width[1]; shape[axis] == 0 && padded[axis] > 0 && p.mode != PadConstant {
			return failf("axis %d is empty, so only a constant can pad it", axis)
		}
	}
	fill := p.value.AsType(e.DType()).Reshape()
	if e.Size() == 0 {
		return fill.BroadcastTo(padded...)
	}
	if p.mode == PadConstant {
		return surround(e, fill.BroadcastTo(padded...), widths)
	}
	for axis, n := range shape {
		if padded[axis] != n {
			e = gather(e, axis, p.mode.source(Sub(positions(padded[axis]), known(widths[axis][0])), n))
		}
	}
	return e
}

// surround lays x over a larger value, after the first of each pair of widths.
func surround(x, ground Expr, widths [][2]int) Expr {
	if bad, ok := firstBad(x, ground); ok {
		return bad
	}
	start := make([]int, len(widths))
	for axis, width := range widths {
		start[axis] = width[0]
	}
	return viewed(graph.Overlay(ground.node().Shape,
		graph.Part{Node: ground.node(), Start: make([]int, len(widths))}, graph.Part{Node: x.node(), Start: start}))
}

// known is an integer that the planner sees, so that it can tell where an index map is a plain shift.
func known(n int) Expr { return exprFrom(graph.Constant(n)) }

// source maps positions, which may be outside an axis of length n, into it.
func (m PadMode) source(at Expr, n int) Expr {
	switch m {
	case PadEdge:
		return Minimum(Maximum(at, known(0)), known(n-1))
	case PadWrap:
		return Mod(at, known(n))
	case PadReflect:
		period := known(max(2*n-2, 1))
		at = Mod(at, period)
		return Minimum(at, Sub(period, at))
	case PadSymmetric:
		at = Mod(at, known(2*n))
		return Minimum(at, Sub(known(2*n-1), at))
	}
	return failf("%d is not a PadMode", m)
}
