package interpreter

import (
	"cmp"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

// maxInline is the most numbers of a list that reach a kernel as its arguments when
// they could be uploaded instead.
const maxInline = 16

// assemble makes an array of nested tuples and lists. The zero type asks for the common
// type of the items.
func (o operand) assemble(t nd.DType) nd.Expr {
	o.value.(*sequence).remeasure(o.position, o.in.reshapedLists)
	var leaves []operand
	shape := o.flatten(&leaves)
	if len(leaves) == 0 {
		if t == (nd.DType{}) {
			t = nd.Float64
		}
		return o.checked(zeros(t, shape)).Expr
	}
	if uploaded, ok := o.upload(leaves, t); ok {
		return o.checked(uploaded.Reshape(shape...)).Expr
	}
	parts := make([]nd.Value, len(leaves))
	for i, leaf := range leaves {
		var e nd.Expr
		if t == (nd.DType{}) {
			e = leaf.array()
		} else {
			e = leaf.arrayOf(t)
		}
		parts[i] = ravel(e)
	}
	return o.checked(nd.Concat(0, parts...).Reshape(shape...)).Expr
}

// flatten appends the numbers and arrays within a value, and returns its shape.
func (o operand) flatten(leaves *[]operand) []int {
	if _, ok := o.value.(span); ok {
		o.value = o.listed(true)
	}
	s, ok := o.value.(*sequence)
	if !ok {
		*leaves = append(*leaves, o.as("an element"))
		a, _ := o.value.(array)
		return a.Shape()
	}
	var row []int
	for i, item := range s.items {
		shape := o.with(item).flatten(leaves)
		if i > 0 && !slices.Equal(shape, row) {
			o.failf("the items of a %s must have one shape, not %s and %s", s.kind(), graph.FormatShape(row), graph.FormatShape(shape))
		}
		row = shape
	}
	return append([]int{len(s.items)}, row...)
}

// upload puts a long list of ints and floats on the device, if there is one.
func (o operand) upload(leaves []operand, t nd.DType) (nd.Expr, bool) {
	if e, ok := o.uploadKnown(leaves, t); ok {
		return e, true
	}
	whole := true
	for _, leaf := range leaves {
		n, isInt := leaf.value.(integer)
		if isInt && !n.IsInt64() || !isInt && rankOf(leaf.value) != floatRank {
			return nd.Expr{}, false
		}
		whole = whole && isInt
	}
	switch natural := t == (nd.DType{}); {
	case !o.in.runs || len(leaves) <= maxInline:
	case t == nd.Float32:
		return uploadAs(o, leaves, func(leaf operand) float32 { return float32(leaf.float()) }), true
	case t == nd.Float64, natural && !whole:
		return uploadAs(o, leaves, operand.float), true
	case whole && (natural || t == nd.Int64):
		return uploadAs(o, leaves, func(leaf operand) int64 { return leaf.bigInteger().Int64() }), true
	}
	return nd.Expr{}, false
}

// uploadKnown is upload for single numbers of one type whose values are known, as are those
// that a loop has appended to a list.
func (o operand) uploadKnown(leaves []operand, t nd.DType) (nd.Expr, bool) {
	first, _ := leaves[0].value.(array)
	if !o.in.runs || len(leaves) <= maxInline {
		return nd.Expr{}, false
	}
	var data []byte
	var others []nd.Value // the latest may be still to compute
	for _, leaf := range leaves {
		a, ok := leaf.value.(array)
		if !ok || a.view != nil || a.rank() > 0 || a.DType() != first.DType() {
			return nd.Expr{}, false
		}
		if n := nodeOf(a.Expr); n.Class == graph.ScalarNode && others == nil {
			data = append(data, n.Value.Bytes(n.Type)...)
		} else {
			others = append(others, a.Reshape(1))
		}
	}
	if len(leaves)-len(others) <= maxInline {
		return nd.Expr{}, false
	}
	a, err := nd.Empty(o.in.dev, first.DType(), len(leaves)-len(others))
	o.check(err)
	e := o.in.keep(a)
	o.check(nd.WriteBytes(o.in.ctx, a, data))
	return nd.Concat(0, append([]nd.Value{e}, others...)...).AsType(cmp.Or(t, first.DType())), true
}

func uploadAs[T graph.Number](o operand, leaves []operand, convert func(operand) T) nd.Expr {
	data := make([]T, len(leaves))
	for i, leaf := range leaves {
		data[i] = convert(leaf)
	}
	a, err := nd.From(o.in.dev, data)
	o.check(err)
	return o.in.keep(a)
}

func zeros(t nd.DType, shape []int) nd.Expr { return nd.AsExpr(0).AsType(t).BroadcastTo(shape...) }

func ravel(e nd.Expr) nd.Expr { return e.Reshape(e.Size()) }

// counting is 0, 1, …, n-1.
func counting(n int) nd.Expr { return nd.Arange(nd.Int64, 0, n, 1) }
