package nd

import (
	"context"
	"math/bits"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine"
)

// checkMask returns x, if the mask holds bools and has the shape of x's leading axes.
func checkMask(x, mask Expr) Expr {
	if bad, ok := firstBad(x, mask); ok {
		return bad
	}
	shape, leading := x.node().Shape, mask.node().Shape
	switch {
	case mask.node().Type != graph.Bool:
		return failf("a mask must hold bools, not %v; indices need Take", mask.node().Type)
	case len(leading) > len(shape) || !slices.Equal(leading, shape[:len(leading)]):
		return failf("a mask of shape %s does not match the leading axes of shape %s",
			graph.FormatShape(leading), graph.FormatShape(shape))
	}
	return viewed(x.node())
}

// byMask reshapes x to have one leading axis in place of the mask's.
func byMask(x, mask Expr) Expr {
	return x.Reshape(append([]int{mask.Size()}, x.node().Shape[len(mask.node().Shape):]...)...)
}

// selection is a mask that has been evaluated, as bits on the device.
type selection struct {
	dev   *Device
	marks []*Array // the fields of [graph.Marks]; nil for an empty mask
	count int
}

// selectionOf evaluates a mask, and waits for the number of its true elements.
func selectionOf(ctx context.Context, dev *Device, mask Expr) (*selection, error) {
	s := &selection{dev: dev}
	err := mask.Err()
	if err != nil || mask.Size() == 0 {
		return s, err
	}
	marks := graph.MarksOf(mask.node())
	if s.marks, err = EvalAll(ctx, dev, exprFrom(marks.Bits), exprFrom(marks.Ends)); err != nil {
		return s, err
	}
	s.count, err = Scalar[int](ctx, dev, lastOf(s.marks[1].Expr()))
	return s, err
}

func lastOf(list Expr) Expr {
	return exprFrom(graph.View(list.node(), nil, []graph.Coordinate{{Start: list.Size() - 1}}))
}

func (s *selection) close() { closeArrays(s.marks) }

func closeArrays(arrays []*Array) {
	for _, a := range arrays {
		a.memory.Close()
	}
}

// pick returns the selected elements of values that are as many as the mask's.
func (s *selection) pick(ctx context.Context, values ...Expr) ([]*Array, error) {
	// A plan depends on its shapes. With a little room to spare, one serves all the
	// counts that are near each other.
	unit := 1 << max(bits.Len(uint(s.count))-6, 0)
	room := (s.count + unit - 1) / unit * unit
	picked := make([]Value, len(values))
	for i, x := range values {
		switch {
		case x.node() == nil:
			return nil, x.Err()
		case s.count == 0:
			picked[i] = x.Reshape(x.Size()).Slice(":0")
		default:
			marks := graph.Marks{Bits: &s.marks[0].node, Ends: &s.marks[1].node}
			picked[i] = exprFrom(graph.Compact{}.Of(x.node(), marks, room))
		}
	}
	arrays, err := EvalAll(ctx, s.dev, picked...)
	for _, a := range arrays {
		a.shorten(s.count)
	}
	return arrays, err
}

// shorten cuts a new array of one axis, which nothing else has seen.
func (a *Array) shorten(length int) {
	block, _ := a.memory.Retain()
	defer a.memory.Release()
	a.node = graph.ArrayOf(&a.memory, a.node.Type, []int{length})
	a.memory.Own(a.device.engine().Pool(), block, length*a.node.Type.Size())
}

// selected returns the elements of each value at which a mask of as many is true.
func selected(ctx context.Context, dev *Device, mask Expr, values ...Expr) ([]*Array, error) {
	s, err := selectionOf(ctx, dev, mask)
	defer s.close()
	if err != nil {
		return nil, err
	}
	return s.pick(ctx, values...)
}

func firstArray(arrays []*Array, err error) (*Array, error) {
	if err != nil {
		return nil, err
	}
	return arrays[0], nil
}

// Filter is NumPy's x[mask]: the elements at which the mask is true, in row-major order.
// A mask with the shape of only the leading axes picks whole rows. Both operands fuse.
// Filter waits for the length of its result, and returns once the rest is queued.
func Filter(ctx context.Context, dev *Device, x, mask Value) (*Array, error) {
	m := exprOf(mask)
	e := checkMask(exprOf(x), m)
	if e.node() == nil {
		return nil, e.err()
	}
	if len(e.node().Shape) == len(m.node().Shape) {
		return firstArray(selected(ctx, dev, m, e))
	}
	rows, err := FlatNonzero(ctx, dev, m)
	if err != nil {
		return nil, err
	}
	defer rows.memory.Close()
	return Eval(ctx, dev, gather(byMask(e, m), 0, rows.Expr()))
}

// FlatNonzero returns the int64 positions, in row-major order, of the elements that are
// not zero.
func FlatNonzero(ctx context.Context, dev *Device, x Value) (*Array, error) {
	mask := exprOf(x).AsType(Bool)
	return firstArray(selected(ctx, dev, mask, positions(mask.Size())))
}

// Nonzero returns, for each axis, the int64 coordinates of the elements that are not
// zero, in row-major order. [At] takes them.
func Nonzero(ctx context.Context, dev *Device, x Value) ([]*Array, error) {
	mask := exprOf(x).AsType(Bool)
	if mask.node() != nil && len(mask.node().Shape) == 0 {
		mask = failf("a single number has no coordinates; reshape it, or use FlatNonzero")
	}
	shape := mask.Shape()
	coordinates := make([]Expr, len(shape))
	for axis, n := range shape {
		coordinates[axis] = exprFrom(graph.View(graph.Iota(n), shape, []graph.Coordinate{{Step: 1, Axis: axis}}))
	}
	return selected(ctx, dev, mask, coordinates...)
}

// PartitionBy returns x[mask] followed by x[~mask], each in its order, and the int64
// length of the first part. The mask is as for [Filter]. Evaluate the two together, as
// [EvalAll] does, to read the mask once.
func PartitionBy(x, mask Value) (parts, count Expr) {
	m := exprOf(mask)
	e := checkMask(exprOf(x), m)
	switch {
	case e.node() == nil:
		return e, e
	case m.Size() == 0:
		return byMask(e, m), constant(graph.Int64, 0, nil)
	}
	marks, partition := graph.MarksOf(m.node()), graph.Compact{Partition: true}
	count = lastOf(exprFrom(marks.Ends))
	if len(e.node().Shape) == len(m.node().Shape) {
		return exprFrom(partition.Of(e.node(), marks, m.Size())), count
	}
	return gather(byMask(e, m), 0, exprFrom(partition.Of(graph.Iota(m.Size()), marks, m.Size()))), count
}

// AssignMasked is NumPy's dst[mask] = values. The mask is as for [Filter], and the
// destination and the cast as for [Assign]. The values broadcast to the shape that Filter
// would give, so they are one for all the picked elements or rows, or else one for each.
// If their number is wrong, the error is [ErrData], and nothing is written.
//
// To take values from the same places of another array, assign a [Where].
func AssignMasked[T Operand](ctx context.Context, dst, mask Value, values T) error {
	m := exprOf(mask)
	old := checkMask(exprOf(dst), m)
	if old.node() == nil {
		return old.err()
	}
	source := adopt(AsExpr(values), old.node().Type)
	if source.node() == nil {
		return source.err()
	}
	row := old.node().Shape[len(m.node().Shape):]
	given := 1
	if axis := len(source.node().Shape) - len(row) - 1; axis >= 0 {
		given = source.node().Shape[axis]
	}
	shape := append([]int{given}, row...)
	fitted, err := fitting(source.node(), shape)
	if err != nil {
		return locate(err)
	}
	source = exprFrom(graph.BroadcastTo(fitted, shape))
	if given == 1 {
		source = source.Reshape(row...)
	} else {
		source = dealt(source, m, old)
	}
	return Assign(ctx, dst, Where(m.Reshape(append(m.Shape(), slices.Repeat([]int{1}, len(row))...)...), source, old))
}

// dealt gives each true element of a mask the next of a list of values, and fails the
// evaluation unless they are as many. Its other elements do not matter.
func dealt(list, mask, old Expr) Expr {
	counter, given := Int64, list.node().Shape[0]
	if mask.Size() < 1<<31 {
		counter = Int32
	}
	const message = "{a} values cannot be assigned to the {b} places where the mask is true"
	if mask.Size() == 0 {
		if given > 0 {
			return fail(&engine.Fault{Message: graph.FormatFault(message, int64(given), 0)})
		}
		return old
	}
	ranks := CumSum(mask, counter)
	count := lastOf(ranks).AsType(Int64)
	if given > 0 {
		old = gather(list, 0, ClipIndices.inRange(Sub(ranks, 1).Reshape(mask.Shape()...), list, 0))
	}
	if old.node() == nil {
		return old
	}
	return built(graph.Check(old.node(), Equal(count, given).node(), message, graph.Int(given), count.node()))
}
