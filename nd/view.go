package nd

import (
	"slices"
	"strings"

	"github.com/clove/clove/internal/compile/graph"
)

// viewed wraps a view. A view of a weak scalar is an array, and so is strong.
func viewed(n *graph.Node) Expr {
	if n.Weak {
		return strong(exprFrom(n))
	}
	return exprFrom(n)
}

// AsType converts the elements as NumPy's astype does: a float is cut towards zero,
// an integer wraps around, and a complex number loses its imaginary part.
func (e Expr) AsType(dtype DType) Expr {
	if bad, ok := firstBad(e); ok {
		return bad
	}
	switch from := e.node().Type; {
	case dtype.t() == graph.Invalid:
		return fail(errNoType)
	case from == dtype.t():
		return viewed(e.node())
	case from.IsStruct() || dtype.t().IsStruct():
		return failf("%v cannot be converted to %v", from, dtype)
	}
	return cast(e, dtype.t())
}

// View reads the same bytes as another type. If its size differs, the last axis
// must be contiguous, and its length changes to match. Such a view of bools can only be read.
func (e Expr) View(dtype DType) Expr {
	if bad, ok := firstBad(e); ok {
		return bad
	}
	if dtype.t() == graph.Invalid {
		return fail(errNoType)
	}
	return built(graph.Reinterpret(viewed(e.node()).node(), dtype.t()))
}

// Field returns one field of each struct. A field that is a fixed array adds its
// axes at the end.
func (e Expr) Field(name string) Expr {
	if bad, ok := firstBad(e); ok {
		return bad
	}
	var names []string
	for i, field := range e.node().Type.Fields() {
		if field.Name == name {
			return built(graph.FieldOf(e.node(), i))
		}
		names = append(names, field.Name)
	}
	if names == nil {
		return failf("%v is not a struct, so it has no field %q", e.node().Type, name)
	}
	return failf("there is no field %q; the fields are %s", name, strings.Join(names, ", "))
}

// T reverses the order of the axes.
func (e Expr) T() Expr { return e.Transpose() }

// Transpose returns e with its axis axes[i] as axis i. With no axes it reverses
// their order.
func (e Expr) Transpose(axes ...int) Expr {
	if bad, ok := firstBad(e); ok {
		return bad
	}
	rank := len(e.node().Shape)
	if _, err := graph.AxesOf(axes, rank); err != nil {
		return fail(err)
	}
	if len(axes) != 0 && len(axes) != rank {
		return failf("%d axes were given for %d dimensions", len(axes), rank)
	}
	order := make([]int, rank)
	for i := range order {
		order[i] = rank - 1 - i
		if len(axes) > 0 {
			order[i] = (axes[i] + rank) % rank
		}
	}
	return viewed(graph.Permute(e.node(), order))
}

// MoveAxis moves one axis to a new position, and keeps the order of the others.
func (e Expr) MoveAxis(from, to int) Expr {
	if bad, ok := firstBad(e); ok {
		return bad
	}
	from, err := graph.Axis(from, len(e.node().Shape))
	if err == nil {
		to, err = graph.Axis(to, len(e.node().Shape))
	}
	if err != nil {
		return fail(err)
	}
	return exprFrom(graph.MoveAxis(e.node(), from, to))
}

// Reshape gives the elements, in row-major order, another shape. One length may be
// -1, for whatever fits. It never copies, but the result can be written to only
// where NumPy's would be a view.
func (e Expr) Reshape(shape ...int) Expr {
	if bad, ok := firstBad(e); ok {
		return bad
	}
	shape, err := completeShape(shape, e.Size(), e.node().Type)
	if err != nil {
		return fail(err)
	}
	return viewed(graph.Reshape(e.node(), shape...))
}

// Squeeze drops the given axes, which must have length 1, or else all such axes.
func (e Expr) Squeeze(axes ...int) Expr {
	if bad, ok := firstBad(e); ok {
		return bad
	}
	set, err := graph.AxesOf(axes, len(e.node().Shape))
	if err != nil {
		return fail(err)
	}
	var shape []int
	for axis, n := range e.node().Shape {
		if set.Has(axis) && n != 1 {
			return failf("axis %d has length %d, not 1", axis, n)
		}
		if n != 1 || len(axes) > 0 && !set.Has(axis) {
			shape = append(shape, n)
		}
	}
	return e.Reshape(shape...)
}

// ExpandDims adds axes of length 1, at the given positions in the result.
func (e Expr) ExpandDims(axes ...int) Expr {
	if bad, ok := firstBad(e); ok {
		return bad
	}
	shape := slices.Repeat([]int{1}, len(e.node().Shape)+len(axes))
	if err := graph.CheckShape(shape, e.node().Type); err != nil {
		return fail(err)
	}
	set, err := graph.AxesOf(axes, len(shape))
	if err != nil {
		return fail(err)
	}
	old := e.node().Shape
	for axis := range shape {
		if !set.Has(axis) {
			shape[axis], old = old[0], old[1:]
		}
	}
	return e.Reshape(shape...)
}

// Flip reverses the order of the elements along the given axes, or else along all.
func (e Expr) Flip(axes ...int) Expr {
	if bad, ok := firstBad(e); ok {
		return bad
	}
	shape := e.node().Shape
	set, err := graph.AxesOf(axes, len(shape))
	if err != nil {
		return fail(err)
	}
	coordinates := graph.Identity(len(shape))
	for axis, n := range shape {
		if n > 0 && (len(axes) == 0 || set.Has(axis)) {
			coordinates[axis] = graph.Coordinate{Start: n - 1, Step: -1, Axis: axis}
		}
	}
	return exprFrom(graph.View(e.node(), shape, coordinates))
}

// BroadcastTo repeats e to fill a shape, by NumPy's rule for broadcasting.
func (e Expr) BroadcastTo(shape ...int) Expr {
	if bad, ok := firstBad(e); ok {
		return bad
	}
	if err := graph.CheckShape(shape, e.node().Type); err != nil {
		return fail(err)
	}
	if !graph.BroadcastsTo(e.node().Shape, shape) {
		return failf("shape %s does not broadcast to %s", graph.FormatShape(e.node().Shape), graph.FormatShape(shape))
	}
	return viewed(graph.BroadcastTo(e.node(), slices.Clone(shape)))
}

// Diagonal returns the elements [i, i+offset] of the first two axes, as a new last
// axis in place of them.
func (e Expr) Diagonal(offset int) Expr {
	if bad, ok := firstBad(e); ok {
		return bad
	}
	from := e.node().Shape
	if len(from) < 2 {
		return failf("shape %s has fewer than two axes", graph.FormatShape(from))
	}
	offset = min(max(offset, -from[0]), from[1])
	top, left, last := max(-offset, 0), max(offset, 0), len(from)-2
	coordinates := slices.Concat(
		[]graph.Coordinate{{Start: top, Step: 1, Axis: last}, {Start: left, Step: 1, Axis: last}},
		graph.Identity(last))
	shape := append(slices.Clone(from[2:]), min(from[0]-top, from[1]-left))
	return exprFrom(graph.View(e.node(), shape, coordinates))
}
