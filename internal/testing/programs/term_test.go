package programs

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/clove/clove/nd"
)

// term is one operation, for both evaluators. A program runs several rounds, in which its slices
// start at other places, so that a cached plan meets new offsets.
type term struct {
	text  string
	shape []int
	in    []*term
	// array is the number of the array that a leaf is.
	array int
	plain func(round int, in []tensor) tensor
	build func(round int, in []nd.Expr) nd.Expr
}

// moved is the term whose element at each point is x's at another.
func moved(x *term, text string, shape []int, source func(round int, at []int), build func(round int, e nd.Expr) nd.Expr) *term {
	return &term{
		text: text, shape: shape, in: []*term{x},
		plain: func(round int, in []tensor) tensor {
			return tabulate(shape, func(at []int) int32 { source(round, at); return in[0].at(at) })
		},
		build: func(round int, in []nd.Expr) nd.Expr { return build(round, in[0]) },
	}
}

func computed(text string, shape []int, element func(in []tensor, at []int) int32, build func(in []nd.Expr) nd.Expr, in ...*term) *term {
	return &term{
		text: text, shape: shape, in: in,
		plain: func(_ int, in []tensor) tensor {
			return tabulate(shape, func(at []int) int32 { return element(in, at) })
		},
		build: func(_ int, in []nd.Expr) nd.Expr { return build(in) },
	}
}

func between(t *rapid.T, low, high int) int { return rapid.IntRange(low, high).Draw(t, "n") }

// sliced takes count elements along an axis.
func sliced(t *rapid.T, x *term, axis, count int) *term {
	n := x.shape[axis]
	step := between(t, 1, min(3, max((n-1)/max(count-1, 1), 1)))
	room, first, drift := n-(count-1)*step, between(t, 0, n), 4*between(t, 0, 3)
	start := func(round int) int { return (first + round*drift) % room }
	return moved(x, fmt.Sprintf("slice axis %d from (%d + %d*round) %% %d by %d", axis, first, drift, room, step), withLength(x.shape, axis, count),
		func(round int, at []int) { at[axis] = start(round) + at[axis]*step },
		func(round int, e nd.Expr) nd.Expr {
			return e.Slice(strings.Repeat(":,", axis)+"?:?:?", start(round), start(round)+(count-1)*step+1, step)
		})
}

func reshaped(x *term, shape []int) *term {
	return &term{
		text: "reshape", shape: shape, in: []*term{x},
		plain: func(_ int, in []tensor) tensor { return tensor{shape, in[0].data} },
		build: func(_ int, in []nd.Expr) nd.Expr { return in[0].Reshape(shape...) },
	}
}

func transposed(x *term) *term {
	shape := slices.Clone(x.shape)
	slices.Reverse(shape)
	return moved(x, "transpose", shape, func(_ int, at []int) { slices.Reverse(at) }, func(_ int, e nd.Expr) nd.Expr { return e.T() })
}

func flipped(x *term, axis int) *term {
	return moved(x, fmt.Sprint("flip ", axis), x.shape, func(_ int, at []int) { at[axis] = x.shape[axis] - 1 - at[axis] },
		func(_ int, e nd.Expr) nd.Expr { return e.Flip(axis) })
}

// viewed returns a view, through which an array can be written.
func viewed(t *rapid.T, x *term) *term {
	axis := between(t, 0, len(x.shape)-1)
	switch n := x.shape[axis]; between(t, 0, 4) {
	case 0:
		return transposed(x)
	case 1:
		return flipped(x, axis)
	case 2:
		return sliced(t, x, axis, between(t, 1, n))
	default:
		return sliced(t, x, axis, max(n-between(t, 1, 2), 1))
	}
}

func rearranged(t *rapid.T, x *term) *term {
	axis := between(t, 0, len(x.shape)-1)
	n := x.shape[axis]
	switch between(t, 0, 3) {
	case 0:
		var shape []int
		for rest := sizeOf(x.shape); len(shape) == 0 || rest > 1; rest /= shape[len(shape)-1] {
			factor := between(t, 1, rest)
			for rest%factor != 0 || len(shape) == 2 && factor != rest {
				factor++
			}
			shape = append(shape, factor)
		}
		return reshaped(x, shape)
	case 1:
		return rolled(x, axis, between(t, 0, n-1))
	}
	return padded(t, x, axis, [2]int{between(t, 0, 2), between(t, 0, 2)})
}

func rolled(x *term, axis, shift int) *term {
	n := x.shape[axis]
	return moved(x, fmt.Sprint("roll ", axis, shift), x.shape, func(_ int, at []int) { at[axis] = (at[axis] + n - shift) % n },
		func(_ int, e nd.Expr) nd.Expr { return nd.Roll(e, shift-n*(2*shift/n), nd.Axis(axis)) })
}

func padded(t *rapid.T, x *term, axis int, width [2]int) *term {
	n, widths := x.shape[axis], make([][2]int, len(x.shape))
	widths[axis] = width
	mode := rapid.SampledFrom([]nd.PadMode{nd.PadConstant, nd.PadEdge, nd.PadWrap}).Draw(t, "mode")
	return computed(fmt.Sprint("pad ", widths, mode), withLength(x.shape, axis, n+widths[axis][0]+widths[axis][1]),
		func(in []tensor, at []int) int32 {
			switch i := at[axis] - widths[axis][0]; {
			case mode == nd.PadWrap:
				at[axis] = modulo(int32(i), n)
			case mode == nd.PadConstant && (i < 0 || i >= n):
				return 0
			default:
				at[axis] = min(max(i, 0), n-1)
			}
			return in[0].at(at)
		},
		func(in []nd.Expr) nd.Expr { return nd.Pad(in[0], widths, mode) }, x)
}

func joined(x, y *term, axis int) *term {
	n := x.shape[axis]
	return computed(fmt.Sprint("concat ", axis), withLength(x.shape, axis, n+y.shape[axis]),
		func(in []tensor, at []int) int32 {
			if at[axis] < n {
				return in[0].at(at)
			}
			at[axis] -= n
			return in[1].at(at)
		},
		func(in []nd.Expr) nd.Expr { return nd.Concat(axis, in[0], in[1]) }, x, y)
}

// gathered reads x along an axis at indices, which have one axis and are brought into range. A
// checked index can fail, as far as the planner knows.
func gathered(x, indices *term, axis int, checked bool) *term {
	n := x.shape[axis]
	return computed(fmt.Sprint("take ", axis, checked), withLength(x.shape, axis, indices.shape[0]),
		func(in []tensor, at []int) int32 {
			at[axis] = modulo(in[1].data[at[axis]], n)
			return in[0].at(at)
		},
		func(in []nd.Expr) nd.Expr {
			if checked {
				return nd.Take(in[0], nd.BitwiseXor(nd.Sub(nd.Mod(in[1], n), n), 0), nd.Axis(axis))
			}
			return nd.Take(in[0], in[1], nd.Axis(axis), nd.WrapIndices)
		}, x, indices)
}

// alongAxis reduces, scans or sorts.
func alongAxis(t *rapid.T, x *term) *term {
	return along(t, x, len(x.shape)-1-between(t, 0, len(x.shape)-1)*between(t, 0, 1))
}

func along(t *rapid.T, x *term, axis int) *term {
	on := nd.Axis(axis)
	op := rapid.SampledFrom([]struct {
		name    string
		reduces bool
		plain   func(line []int32, i int) int32
		build   func(e nd.Expr) nd.Expr
	}{
		{"sum", true, func(line []int32, _ int) int32 { return total(line) }, func(e nd.Expr) nd.Expr { return nd.Sum(e, on, nd.KeepDims, nd.Int32) }},
		{"max", true, func(line []int32, _ int) int32 { return slices.Max(line) }, func(e nd.Expr) nd.Expr { return nd.Max(e, on, nd.KeepDims) }},
		{"long sum", true, func(line []int32, _ int) int32 { return total(line) }, func(e nd.Expr) nd.Expr { return nd.Sum(e, on, nd.KeepDims) }},
		{"argmin", true, func(line []int32, _ int) int32 { return int32(slices.Index(line, slices.Min(line))) },
			func(e nd.Expr) nd.Expr { return nd.ArgMin(e, on, nd.KeepDims) }},
		{"cumsum", false, func(line []int32, i int) int32 { return total(line[:i+1]) }, func(e nd.Expr) nd.Expr { return nd.CumSum(e, on, nd.Int32) }},
		{"sort", false, func(line []int32, i int) int32 { slices.Sort(line); return line[i] }, func(e nd.Expr) nd.Expr { return nd.Sort(e, on) }},
	}).Draw(t, "operation")
	shape := x.shape
	if op.reduces {
		shape = withLength(shape, axis, 1)
	} else if shape[axis]*sizeOf(shape) > 100*maxElements { // the plain evaluator takes the square of that
		return x
	}
	return computed(fmt.Sprint(op.name, " ", axis), shape,
		func(in []tensor, at []int) int32 { return op.plain(in[0].line(at, axis), at[axis]) },
		func(in []nd.Expr) nd.Expr { return op.build(in[0]).AsType(nd.Int32) }, x)
}

// multiplied is the product of x, which has two axes or more, with the matrix y.
func multiplied(x, y *term) *term {
	last := len(x.shape) - 1
	return computed("matmul", withLength(x.shape, last, y.shape[1]),
		func(in []tensor, at []int) (sum int32) {
			for k, a := range in[0].line(at, last) {
				sum += a * in[1].at([]int{k, at[last]})
			}
			return sum
		},
		func(in []nd.Expr) nd.Expr { return nd.MatMul(in[0], in[1]) }, x, y)
}

func combined(t *rapid.T, x, y *term, shape []int) *term {
	k := int32(between(t, -9, 9))
	op := rapid.SampledFrom([]struct {
		name  string
		plain func(a, b int32) int32
		build func(a, b nd.Expr) nd.Expr
	}{
		{"a + b", func(a, b int32) int32 { return a + b }, nd.Add[nd.Expr, nd.Expr]},
		{"a * b", func(a, b int32) int32 { return a * b }, nd.Mul[nd.Expr, nd.Expr]},
		{"a - k*b", func(a, b int32) int32 { return a - k*b }, func(a, b nd.Expr) nd.Expr { return nd.Sub(a, nd.Mul(k, b)) }},
		{"int8(a) + b", func(a, b int32) int32 { return int32(int8(a)) + b }, func(a, b nd.Expr) nd.Expr { return nd.Add(a.AsType(nd.Int8), b) }},
		{"a < b ? a : k", func(a, b int32) int32 { return map[bool]int32{true: a, false: k}[a < b] },
			func(a, b nd.Expr) nd.Expr { return nd.Where(nd.Less(a, b), a, k) }},
	}).Draw(t, "operation")
	return computed(fmt.Sprint(op.name, ", k = ", k), shape,
		func(in []tensor, at []int) int32 { return op.plain(in[0].at(at), in[1].at(at)) },
		func(in []nd.Expr) nd.Expr { return op.build(in[0], in[1]) }, x, y)
}
