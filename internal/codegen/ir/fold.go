package ir

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// Span holds the values of an affine function over a shape.
func Span(l graph.Layout, shape []int) graph.Interval {
	all := graph.Interval{Low: l.Offset, High: l.Offset}
	for axis, stride := range l.Strides {
		all = all.Plus(graph.Interval{High: max(shape[axis]-1, 0)}.Times(graph.Interval{Low: stride, High: stride}))
	}
	return all
}

// Ranges holds each of the body's integers.
func (b *Body) Ranges() []graph.Interval {
	ranges := make([]graph.Interval, len(b.Code))
	for v, instr := range b.Code {
		ranges[v] = b.rangeOf(instr, ranges)
	}
	return ranges
}

func (b *Body) rangeOf(instr Instr, ranges []graph.Interval) graph.Interval {
	if instr.Below > 0 {
		return graph.Interval{High: instr.Below - 1}
	}
	switch instr.Code {
	case Index:
		return Span(b.Accesses[instr.Ref].Layout, b.Shape)
	case Size:
		return graph.Interval{Low: b.Sizes[instr.Ref], High: b.Sizes[instr.Ref]}
	case Cast:
		return ranges[instr.Args[0]].Of(b.Code[instr.Args[0]].Type).As(instr.Type)
	case Check:
		return ranges[instr.Args[0]]
	case Apply:
		var in [3]graph.Interval
		for i, arg := range instr.Args {
			in[i] = ranges[arg]
		}
		return instr.Op.Interval(b.Code[instr.Args[graph.Bit(instr.Op == graph.OpWhere)]].Type, in[:len(instr.Args)]...)
	}
	return instr.Type.Interval()
}

// affine returns a value as a function of the coordinates, if it is one.
func (b *Builder) affine(v int) (graph.Layout, bool) {
	switch instr := b.Code[v]; instr.Code {
	case Index:
		return b.Accesses[instr.Ref].Layout, true
	case Size:
		return graph.Layout{Offset: b.Sizes[instr.Ref], Strides: make([]int, len(b.Shape))}, true
	}
	return graph.Layout{}, false
}

// sum is a + scale*b.
func sum(a graph.Layout, scale int, b graph.Layout) graph.Layout {
	total := graph.Layout{Offset: a.Offset + scale*b.Offset, Strides: make([]int, len(b.Strides))}
	copy(total.Strides, a.Strides)
	for axis, stride := range b.Strides {
		total.Strides[axis] += scale * stride
	}
	return total
}

func single(r graph.Interval) bool { return r.Low == r.High }

// fold returns a simpler value that equals an instruction's, if it knows one.
func (b *Builder) fold(instr Instr) (int, bool) {
	args := instr.Args
	switch {
	case instr.Code == Check:
		return args[0], b.ranges[args[1]].Low == 1
	case instr.Code == Cast:
		if from := b.Code[args[0]]; from.Code == Cast && b.Code[from.Args[0]].Type == instr.Type && instr.Type.IsInteger() &&
			from.Type.IsInteger() && b.ranges[from.Args[0]].As(from.Type) == b.ranges[from.Args[0]] {
			return from.Args[0], true
		}
		return args[0], b.Code[args[0]].Type == instr.Type
	case instr.Code != Apply:
		return 0, false
	case instr.Op == graph.OpWhere:
		return args[2-b.ranges[args[0]].Low], single(b.ranges[args[0]]) || args[1] == args[2]
	case len(args) != 2:
		return 0, false
	}
	x, y := b.ranges[args[0]], b.ranges[args[1]]
	switch t := b.Code[args[0]].Type; {
	case t == graph.Bool && (instr.Op == graph.OpAnd || instr.Op == graph.OpOr):
		// One operand decides, or leaves it to the other.
		i := graph.Bit(!single(x))
		return args[i^graph.Bit(b.ranges[args[i]].Low == graph.Bit(instr.Op == graph.OpAnd))], single(x) || single(y)
	case t != graph.Int64:
		return 0, false
	}
	return b.foldIntegers(instr.Op, args[0], args[1])
}

func (b *Builder) foldIntegers(op graph.Op, u, v int) (int, bool) {
	x, y := b.ranges[u], b.ranges[v]
	f, first := b.affine(u)
	g, second := b.affine(v)
	gap := x.Minus(y)
	both := first && second && gap != graph.Unbounded
	if both {
		gap = Span(sum(f, -1, g), b.Shape)
	}
	switch op {
	case graph.OpAdd, graph.OpSub:
		if both {
			return b.Index(sum(f, 1-2*graph.Bit(op == graph.OpSub), g)), true
		}
		if op == graph.OpAdd && x == (graph.Interval{}) {
			return v, true
		}
		return u, y == graph.Interval{}
	case graph.OpMul:
		if both && single(y) && x.Times(y) != graph.Unbounded {
			return b.Index(sum(graph.Layout{}, y.Low, f)), true
		}
		return u, y == graph.Interval{Low: 1, High: 1}
	case graph.OpMinimum, graph.OpMaximum:
		if (gap.High <= 0) == (op == graph.OpMaximum) {
			u = v
		}
		return u, gap.High <= 0 || gap.Low >= 0
	case graph.OpLess, graph.OpLessEqual, graph.OpGreater, graph.OpGreaterEqual, graph.OpEqual:
		if truth := op.Interval(graph.Int64, gap, graph.Interval{}); single(truth) {
			return b.Cast(b.Size(truth.Low), graph.Bool), true
		}
	case graph.OpFloorDiv, graph.OpMod:
		if single(y) && y.Low > 0 && gap != graph.Unbounded {
			return b.divide(op, u, y.Low)
		}
	}
	return 0, false
}

// divide spares a division by n where the quotient is affine, and a remainder where it is -1, 0 or 1.
func (b *Builder) divide(op graph.Op, v, n int) (int, bool) {
	if rest, ok := b.affine(v); ok {
		quotient := graph.Layout{Strides: slices.Clone(rest.Strides)}
		for axis := range quotient.Strides {
			quotient.Strides[axis] /= n
		}
		span := Span(sum(rest, -n, quotient), b.Shape)
		if quotient.Offset = span.Low / n; span.Low%n < 0 {
			quotient.Offset--
		}
		if span.High < (quotient.Offset+1)*n {
			if op == graph.OpMod {
				return b.Index(sum(rest, -n, quotient)), true
			}
			return b.Index(quotient), true
		}
	}
	x := b.ranges[v]
	if op != graph.OpMod || x.Low < -n || x.High >= 2*n {
		return 0, false
	}
	rest := v
	if x.Low < 0 {
		below := n * graph.Bit(x.High < n)
		rest = b.Add(Instr{Code: Apply, Op: graph.OpWhere, Type: graph.Int64, Below: below,
			Args: []int{b.Apply(graph.OpLess, v, b.Size(0)), b.Apply(graph.OpAdd, v, b.Size(n)), rest}})
	}
	if x.High >= n {
		rest = b.Add(Instr{Code: Apply, Op: graph.OpWhere, Type: graph.Int64, Below: n,
			Args: []int{b.Apply(graph.OpLess, v, b.Size(n)), rest, b.Apply(graph.OpSub, v, b.Size(n))}})
	}
	return rest, true
}
