package nd

import (
	"math"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// SortOption is an option of [Sort], [ArgSort], [SortByKey] and [TopK]: an [Axis], which
// is the last by default, or a [Direction].
type SortOption interface{ applySort(*sorting) }

// Direction is the option that says which end of the order comes first. NaN comes last
// in both.
type Direction int

// The directions.
const (
	Ascending Direction = iota
	Descending
)

func (d Direction) applySort(s *sorting) { s.direction = d }
func (a Axis) applySort(s *sorting)      { s.axis = int(a) }

// sorting is the keys and options of a sort, checked.
type sorting struct {
	keys      Expr // carries any error
	axis      int
	direction Direction
}

func newSorting(keys Value, direction Direction, options []SortOption) sorting {
	s := sorting{keys: ordered(exprOf(keys)), axis: -1, direction: direction}
	for _, option := range options {
		if option != nil {
			option.applySort(&s)
		}
	}
	if s.keys.node() == nil {
		return s
	}
	var err error
	if s.axis, err = graph.Axis(s.axis, len(s.keys.node().Shape)); err != nil {
		s.keys = fail(err)
	} else if s.direction != Ascending && s.direction != Descending {
		s.keys = failf("%d is not a Direction", s.direction)
	}
	return s
}

// ordered is x, refused if its type has no order.
func ordered(x Expr) Expr {
	if bad, ok := firstBad(x); ok {
		return bad
	}
	if x.node().Type.IsStruct() {
		return failf("%v has no order; use one of its fields as the key", x.node().Type)
	}
	return viewed(x.node())
}

// stridedRow is the longest row that is read across memory rather than transposed first.
// Up to it, the rows that are sorted together share their cache lines.
const stridedRow = 256

// crosses reports whether the rows of x, which has the keys' shape, are worth transposing.
func (s sorting) crosses(x *graph.Node) bool {
	moved, last := graph.MoveAxis(x, s.axis, len(x.Shape)-1), len(x.Shape)-1
	if x.Shape[s.axis] <= stridedRow || moved.Count() == moved.Shape[last] {
		return false
	}
	if !moved.Stored() {
		return graph.Count(x.Shape[s.axis+1:]) > 1
	}
	_, layout := moved.Memory()
	return max(layout.Strides[last], -layout.Strides[last]) >= 32
}

// rows returns x, which has the keys' shape, with the axis moved to the end.
func (s sorting) rows(x *graph.Node) *graph.Node {
	moved := graph.MoveAxis(x, s.axis, len(x.Shape)-1)
	if s.crosses(x) {
		return graph.Copy(moved)
	}
	return moved
}

// back undoes rows.
func (s sorting) back(x *graph.Node) Expr {
	return exprFrom(graph.MoveAxis(x, len(x.Shape)-1, s.axis))
}

// smallSort is the number of elements up to which a sort saves launches rather than memory.
const smallSort = 1 << 16

// run sorts the keys, which are not empty.
func (s sorting) run(carry graph.Carry, values ...*graph.Node) []Expr {
	in := append([]*graph.Node{s.keys.node()}, values...)
	if s.keys.Size() <= smallSort || !slices.ContainsFunc(in, s.crosses) {
		return s.runWhole(carry, in)
	}
	// Transposed rows are a copy besides the sort's own. Two copies of half the rows take no
	// more than one of all. Where an odd count would undo that, thirds do.
	lengths := slices.Clone(s.keys.node().Shape)
	lengths[s.axis] = 0
	count := slices.Max(lengths)
	across, shares := slices.Index(lengths, count), 2+count%2
	pieces := make([][]Value, len(in))
	for share := range shares {
		first, end := share*count/shares, (share+1)*count/shares
		part := make([]*graph.Node, len(in))
		for i, x := range in {
			part[i] = graph.Range(x, across, first, 1, end-first)
		}
		for i, result := range s.runWhole(carry, part) {
			pieces[i] = append(pieces[i], result)
		}
	}
	results := make([]Expr, len(in))
	for i := range results {
		results[i] = Concat(across, pieces[i]...)
	}
	return results
}

func (s sorting) runWhole(carry graph.Carry, in []*graph.Node) (results []Expr) {
	for i, x := range in {
		in[i] = s.rows(x)
	}
	for _, result := range graph.Sorted(graph.Sort{Descending: s.direction == Descending, Carry: carry}, in...) {
		results = append(results, s.back(result))
	}
	return results
}

func (s sorting) sorted() Expr {
	if s.keys.Size() == 0 {
		return s.keys
	}
	return s.run(graph.CarryNothing)[0]
}

func (s sorting) order() Expr {
	switch {
	case s.keys.node() == nil:
		return s.keys
	case s.keys.Size() == 0:
		return constant(graph.Int64, 0, s.keys.node().Shape)
	}
	if err := graph.CheckShape(s.keys.node().Shape, graph.Int64); err != nil {
		return fail(err)
	}
	if s.keys.DType() == Complex128 && s.keys.Size() > smallSort && s.keys.node().Shape[s.axis] > localRow {
		return s.orderByParts()
	}
	return s.run(graph.CarryColumns)[0]
}

// localRow is the longest row that a GPU sorts without working memory.
const localRow = 2048

// orderByParts is the order of complex keys from stable sorts by one part at a time. A radix sort
// holds its keys twice, and positions have no room for one of those copies if it is complex128.
func (s sorting) orderByParts() Expr {
	z := s.keys
	order := sorting{Imag(z), s.axis, s.direction}.order()
	order = s.take(order, sorting{s.take(Real(z), order), s.axis, s.direction}.order())
	order = exprFrom(graph.Store(order.node()))
	return s.take(order, sorting{s.take(IsNaN(z), order), s.axis, Ascending}.order())
}

// coordinate is each element's position on one axis of a shape, before broadcasting.
func coordinate(shape []int, axis int) Expr {
	along := slices.Repeat([]int{1}, len(shape))
	along[axis] = shape[axis]
	return positions(shape[axis]).Reshape(along...)
}

// take reads x along the axis at positions that are in range. It may have more axes than
// they do.
func (s sorting) take(x, at Expr) Expr {
	coordinates := make([]Expr, len(at.Shape()))
	for axis := range coordinates {
		coordinates[axis] = coordinate(at.node().Shape, axis)
	}
	coordinates[s.axis] = at
	return gather(x, 0, coordinates...)
}

// Sort returns the elements of x in order along an axis. The sort is stable, and the order
// is NumPy's: -0 equals 0, complex numbers go by their real parts first, and NaN comes
// last. To sort all the elements of a matrix together, reshape it to one axis.
func Sort(x Value, options ...SortOption) Expr { return newSorting(x, Ascending, options).sorted() }

// ArgSort returns, as int64, the positions along the axis from which [Sort] takes its
// elements. Equal elements keep their order, in either direction.
func ArgSort(x Value, options ...SortOption) Expr { return newSorting(x, Ascending, options).order() }

// SortByKey sorts keys as [Sort] does, and moves values with them. The values may have any
// type. Their shape is that of the keys, or starts with it, so that a key moves a whole
// row. The axis counts among the keys' axes. Evaluate the two results together, with
// [EvalAll] or [AssignAll], to sort only once.
func SortByKey(keys, values Value, options ...SortOption) (sortedKeys, sortedValues Expr) {
	s, v := newSorting(keys, Ascending, options), exprOf(values)
	if bad, ok := firstBad(s.keys, v); ok {
		return bad, bad
	}
	shape := s.keys.node().Shape
	switch {
	case len(v.node().Shape) < len(shape) || !slices.Equal(v.node().Shape[:len(shape)], shape):
		bad := failf("the values' shape %s does not start with the keys' shape %s", graph.FormatShape(v.node().Shape), graph.FormatShape(shape))
		return bad, bad
	case s.keys.Size() == 0:
		return s.keys, v
	case len(v.node().Shape) == len(shape) && !v.node().Type.IsStruct():
		results := s.run(graph.CarryValues, v.node())
		return results[0], results[1]
	}
	order := s.order()
	if order.node() == nil {
		return order, order
	}
	return s.take(s.keys, order), s.take(v, order)
}

// TopK returns the k greatest elements along an axis, greatest first, and their int64
// positions. With [Ascending] it returns the k least. They are the first k that [Sort] and
// [ArgSort] give in that direction, so the first of equal elements wins, and NaN is taken
// last. Of a long row it sorts only those k.
func TopK(x Value, k int, options ...SortOption) (values, indices Expr) {
	s := newSorting(x, Descending, options)
	if s.keys.node() == nil {
		return s.keys, s.keys
	}
	n := s.keys.node().Shape[s.axis]
	if k < 0 || k > n {
		bad := failf("k is %d, but must be from 0 to the axis's length of %d", k, n)
		return bad, bad
	}
	first := func(e Expr) Expr { return exprFrom(graph.Range(e.node(), s.axis, 0, 1, k)) }
	if k == 0 || s.keys.Size() == 0 {
		return first(s.keys), constant(graph.Int64, 0, first(s.keys).node().Shape)
	}
	// Narrow positions make the sort that carries them quicker.
	position := Int64
	if n <= math.MaxUint32 {
		position = Uint32
	}
	if worthPicking(s.keys.node().Type, n) && k <= n/2 {
		picked := s.back(graph.Picked(graph.Pick{Descending: s.direction == Descending, Count: k}, s.rows(s.keys.node())))
		if k <= localRow {
			position = Int64
		}
		values, indices = SortByKey(s.take(s.keys, picked), picked.AsType(position), Axis(s.axis), s.direction)
		return values, indices.AsType(Int64)
	}
	if err := graph.CheckShape(s.keys.node().Shape, graph.Int64); err != nil {
		return fail(err), fail(err)
	}
	shape := s.keys.node().Shape
	values, indices = SortByKey(s.keys, coordinate(shape, s.axis).AsType(position).BroadcastTo(shape...), Axis(s.axis), s.direction)
	return first(values), first(indices).AsType(Int64)
}

// worthPicking reports whether searching rows of n elements beats sorting them. The search has
// a fixed cost for each row, and takes keys of up to 8 bytes.
func worthPicking(t graph.Type, n int) bool { return n > 256 && t.Size() <= 8 }

// Side is the option of [SearchSorted] that says where a value goes among its equals.
type Side int

// The sides. The default is the left.
const (
	SideLeft Side = iota
	SideRight
)

// SearchSorted returns, for each of the values, the int64 position at which inserting it
// would keep sorted in order. That has one axis, and rises in the order of [Sort]; if it
// does not, the answers mean nothing but are still from 0 to its length. As in NumPy, the
// comparison is in the type that holds both, and a Go scalar counts with its own type.
func SearchSorted[T Operand](sorted Value, values T, side ...Side) Expr {
	list, x := ordered(exprOf(sorted)), ordered(AsExpr(values))
	if bad, ok := firstBad(list, x); ok {
		return bad
	}
	var search graph.Search
	for _, s := range side {
		if search.Right = s == SideRight; s != SideLeft && s != SideRight {
			return failf("%d is not a Side", s)
		}
	}
	switch {
	case len(list.node().Shape) != 1:
		return failf("the sorted operand must have one axis, but has shape %s", graph.FormatShape(list.node().Shape))
	case list.Size() == 0 || x.Size() == 0:
		return constant(graph.Int64, 0, x.node().Shape)
	}
	if err := graph.CheckShape(x.node().Shape, graph.Int64); err != nil {
		return fail(err)
	}
	return exprFrom(graph.Searched(search, list.node(), graph.Cast(x.node(), graph.Promote(list.node().Type, x.node().Type))))
}
