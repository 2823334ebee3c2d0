package nd

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// AxisOption is the option of a function that takes only an [Axis].
type AxisOption interface {
	IndexOption
	onlyAxis()
}

// IndexOption is an option of [Take] and [Put]: an [Axis], or an [IndexMode].
type IndexOption interface{ applyIndex(*indexing) }

// IndexMode says what becomes of an index that is out of range.
type IndexMode int

// The modes, which are NumPy's.
const (
	// CheckIndices fails the evaluation with [ErrData], naming the index. A negative
	// index counts from the end. The evaluation waits for the check,
	// unless the way in which the indices are computed, as by [Clip], proves it needless.
	CheckIndices IndexMode = iota
	// ClipIndices moves an index to the nearest end, so a negative one means 0.
	ClipIndices
	// WrapIndices takes an index modulo the length.
	WrapIndices
)

type indexing struct {
	axis    int
	hasAxis bool
	mode    IndexMode
}

func (a Axis) applyIndex(o *indexing) { o.axis, o.hasAxis = int(a), true }
func (Axis) onlyAxis()                {}

func (m IndexMode) applyIndex(o *indexing) { o.mode = m }

func indexingOf[O IndexOption](options []O) (o indexing) {
	for _, option := range options {
		if IndexOption(option) != nil {
			option.applyIndex(&o)
		}
	}
	return o
}

// alongAxis returns x and the axis that the options name, or else x as one axis.
func alongAxis[O IndexOption](x Expr, options []O) (Expr, int) {
	o := indexingOf(options)
	if !o.hasAxis || x.node() == nil {
		return x.Reshape(x.Size()), 0
	}
	axis, err := graph.Axis(o.axis, len(x.node().Shape))
	if err != nil {
		return fail(err), 0
	}
	return x, axis
}

// gather reads x at int64 coordinates, all in range, on the axes from the given one.
func gather(x Expr, axis int, coordinates ...Expr) Expr {
	if bad, ok := firstBad(append([]Expr{x}, coordinates...)...); ok {
		return bad
	}
	nodes := make([]*graph.Node, len(coordinates))
	for i, c := range coordinates {
		nodes[i] = c.node()
	}
	return built(graph.Take(x.node(), axis, nodes...))
}

// inRange turns indices for an axis of x into coordinates that are safe to use, even
// in an evaluation that is going to fail.
func (m IndexMode) inRange(indices, x Expr, axis int) Expr {
	if bad, ok := firstBad(x, indices); ok {
		return bad
	}
	n := x.node().Shape[axis]
	switch {
	case !indices.node().Type.IsInteger():
		return failf("indices must be integers, not %v; a mask needs Filter", indices.node().Type)
	case n == 0 && indices.Size() > 0:
		return failf("axis %d is empty, so every index is out of range", axis)
	case indices.DType() == Uint64 && m == WrapIndices:
		return Mod(indices, max(n, 1)).AsType(Int64)
	}
	named := indices.AsType(Int64)
	given := named
	if indices.DType() == Uint64 {
		given = Minimum(indices, 1<<63-1).AsType(Int64)
	}
	zero, length := known(0), known(n)
	switch m {
	case ClipIndices:
		return Minimum(Maximum(given, zero), known(n-1))
	case WrapIndices:
		return Mod(given, known(max(n, 1)))
	case CheckIndices:
		possible := given.node().Interval()
		if possible.Within(graph.Interval{High: n - 1}) {
			return given
		}
		at := Where(Less(given, zero), Add(given, length), given)
		if possible.Within(graph.Interval{Low: -n, High: n - 1}) {
			return at
		}
		ok := LogicalAnd(GreaterEqual(at, zero), Less(at, length))
		message := fmt.Sprintf("index %s is out of range for axis %d of length {b}", graph.FaultValue(indices.node().Type), axis)
		safe := Minimum(Maximum(at, zero), known(n-1))
		if n <= math.MaxInt32 { // it takes less room, if it is stored
			safe = safe.AsType(Int32)
		}
		return built(graph.Check(safe.node(), ok.node(), message, named.node(), length.node())).AsType(Int64)
	}
	return failf("%d is not an IndexMode", m)
}

// Take returns the elements of x at integer indices along an [Axis], which the indices'
// shape replaces. Without one it indexes the elements in row-major order. It fuses: a
// reduction of a Take stores nothing.
func Take(x, indices Value, options ...IndexOption) Expr {
	e, axis := alongAxis(exprOf(x), options)
	return gather(e, axis, indexingOf(options).mode.inRange(exprOf(indices), e, axis))
}

// At is NumPy's x[i, j, …] with an integer array for each of the leading axes. The
// indices broadcast together, and are checked as by [CheckIndices].
func At(x Value, indices ...Value) Expr { return CheckIndices.At(x, indices...) }

// At is the function [At] in this mode, as in nd.ClipIndices.At(image, rows, columns).
func (m IndexMode) At(x Value, indices ...Value) Expr {
	e := exprOf(x)
	if bad, ok := firstBad(e); ok {
		return bad
	}
	if len(indices) == 0 {
		return e
	}
	if len(indices) > len(e.node().Shape) {
		return failf("%d indices are too many for shape %s", len(indices), graph.FormatShape(e.node().Shape))
	}
	coordinates := make([]Expr, len(indices))
	for axis, index := range indices {
		coordinates[axis] = m.inRange(exprOf(index), e, axis)
	}
	return gather(e, 0, coordinates...)
}

// TakeAlongAxis picks, in each 1-D slice of x along an axis, the elements that the matching
// slice of indices names, as the results of ArgSort do. Both have the same number of axes.
func TakeAlongAxis(x, indices Value, axis int) Expr {
	e, axis := alongAxis(exprOf(x), []Axis{Axis(axis)})
	at := CheckIndices.inRange(exprOf(indices), e, axis)
	if at.node() == nil {
		return at
	}
	shape := e.node().Shape
	if len(at.node().Shape) != len(shape) {
		return failf("the indices have %d axes, and the operand %d", len(at.node().Shape), len(shape))
	}
	coordinates := make([]Expr, len(shape))
	for i, n := range shape {
		column := slices.Repeat([]int{1}, len(shape))
		column[i] = n
		coordinates[i] = positions(n).Reshape(column...)
	}
	coordinates[axis] = at
	return gather(e, 0, coordinates...)
}

// Put writes values to the elements of dst that [Take] would read. The destination and
// the cast are as for [Assign], and the values are broadcast. Where an index repeats, the
// last value is kept. If an index is out of range, nothing is written. If the context
// ends, each element that is named holds its old value or one of those given for it.
func Put[T Operand](ctx context.Context, dst, indices Value, values T, options ...IndexOption) error {
	return scatter(ctx, exprOf(dst), AsExpr(values), func(x Expr) Expr { return Take(x, indices, options...) })
}

// PutAt is [Put] for the elements that [At] would read.
func PutAt[T Operand](ctx context.Context, dst Value, indices []Value, values T) error {
	return scatter(ctx, exprOf(dst), AsExpr(values), func(x Expr) Expr { return At(x, indices...) })
}

// PutAt is the function [PutAt] in this mode. [AsExpr] makes the values of a Go scalar.
func (m IndexMode) PutAt(ctx context.Context, dst Value, indices []Value, values Value) error {
	return scatter(ctx, exprOf(dst), exprOf(values), func(x Expr) Expr { return m.At(x, indices...) })
}

// scatter finds where to write by picking from the positions of dst's own elements.
func scatter(ctx context.Context, dst, values Expr, pick func(Expr) Expr) error {
	if bad, ok := firstBad(dst, values); ok {
		return bad.err()
	}
	device, err := writable(dst.node())
	if err != nil {
		return locate(err)
	}
	at, values := pick(exprFrom(graph.Iota(dst.node().Shape...))), adopt(values, dst.node().Type)
	if bad, ok := firstBad(at, values); ok {
		return bad.err()
	}
	// Both are stored first, so that all is read and checked before the first write.
	source := values.node()
	if array := arrayUnder(source); source.Class != graph.ScalarNode && (array == nil || array.overlaps(arrayUnder(dst.node()))) {
		source = graph.Copy(source)
	}
	if source, err = fitting(source, at.node().Shape); err != nil || at.Size() == 0 {
		return located(err)
	}
	job := graph.Job{Algorithm: graph.Scatter{}, Axes: graph.AllAxes(len(at.node().Shape)), Writes: true}
	fused := []*graph.Node{graph.Copy(at.node()), graph.BroadcastTo(source, at.node().Shape)}
	run, _ := graph.Run(job, fused, []*graph.Node{dst.node()})
	return device.run(ctx, []plan.Output{{Value: run}}, nil)
}
