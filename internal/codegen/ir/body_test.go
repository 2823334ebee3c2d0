package ir

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/clove/clove/internal/compile/graph"
)

// integerOps are the operations of index maps, in Go. A divisor is positive.
var integerOps = map[graph.Op]func(a, b int) int{
	graph.OpAdd: func(a, b int) int { return a + b }, graph.OpSub: func(a, b int) int { return a - b }, graph.OpMul: func(a, b int) int { return a * b },
	graph.OpMinimum: func(a, b int) int { return min(a, b) }, graph.OpMaximum: func(a, b int) int { return max(a, b) },
	graph.OpMod: func(a, b int) int { return (a%b + b) % b }, graph.OpFloorDiv: func(a, b int) int { return (a - (a%b+b)%b) / b },
	graph.OpLess: func(a, b int) int { return graph.Bit(a < b) }, graph.OpGreaterEqual: func(a, b int) int { return graph.Bit(a >= b) },
	graph.OpEqual: func(a, b int) int { return graph.Bit(a == b) }, graph.OpAnd: func(a, b int) int { return a & b },
	graph.OpOr: func(a, b int) int { return a | b }, graph.OpRightShift: func(a, b int) int { return a >> b },
}

// valueAt runs a body of integers at a point. Memory holds its own addresses.
func valueAt(b *Body, at []int) int {
	values := make([]int, len(b.Code))
	for v, instr := range b.Code {
		in := Renumbered(instr.Args, values)
		switch {
		case instr.HasAccess():
			values[v] = b.Accesses[instr.Ref].Offset
			for axis, stride := range b.Accesses[instr.Ref].Strides {
				values[v] += stride * at[axis]
			}
			if instr.Code == Gather {
				values[v] += in[0]
			}
		case instr.Code == Size:
			values[v] = b.Sizes[instr.Ref]
		case instr.Code == Cast:
			values[v] = in[0]
		case instr.Op == graph.OpWhere:
			values[v] = in[2-in[0]]
		default:
			values[v] = integerOps[instr.Op](in[0], in[1])
		}
		switch instr.Type {
		case graph.Int32:
			values[v] = int(int32(values[v]))
		case graph.Uint32:
			values[v] = int(uint32(values[v]))
		}
	}
	return values[b.Values[0]]
}

// term is an integer, in a builder and as a function of the point.
type term struct {
	v     int
	plain func(at []int) int
}

func drawTerm(t *rapid.T, b *Builder, depth int) term {
	number := rapid.OneOf(rapid.IntRange(-12, 12), rapid.IntRange(1, 1<<31-1))
	constant := func(n int) term { return term{b.Size(n), func([]int) int { return n }} }
	apply := func(op graph.Op, x, y term) term {
		return term{b.Apply(op, x.v, y.v), func(at []int) int { return integerOps[op](x.plain(at), y.plain(at)) }}
	}
	if depth == 0 {
		l := graph.Layout{Offset: number.Draw(t, "offset"), Strides: rapid.SliceOfN(rapid.SampledFrom([]int{0, 0, 1, 1, -1, 2, 9}), 2, 2).Draw(t, "strides")}
		return term{b.Index(l), func(at []int) int { return l.Offset + l.Strides[0]*at[0] + l.Strides[1]*at[1] }}
	}
	x, y := drawTerm(t, b, depth-1), drawTerm(t, b, rapid.IntRange(0, depth-1).Draw(t, "depth"))
	op := rapid.SampledFrom([]graph.Op{graph.OpAdd, graph.OpSub, graph.OpMul, graph.OpMinimum, graph.OpMaximum, graph.OpMod, graph.OpFloorDiv,
		graph.OpLess, graph.OpGreaterEqual, graph.OpEqual}).Draw(t, "op")
	switch {
	case op == graph.OpMod || op == graph.OpFloorDiv:
		return apply(op, x, constant(max(number.Draw(t, "divisor"), 1)))
	case op.Result(graph.Int64) == graph.Bool:
		both := rapid.SampledFrom([]graph.Op{graph.OpAnd, graph.OpOr}).Draw(t, "both")
		holds := apply(both, apply(op, x, constant(number.Draw(t, "bound"))), apply(graph.OpLess, y, x))
		return term{b.Apply(graph.OpWhere, holds.v, x.v, y.v), func(at []int) int { return [...]int{y.plain(at), x.plain(at)}[holds.plain(at)] }}
	case rapid.Bool().Draw(t, "constant"):
		y = constant(number.Draw(t, "operand"))
	}
	return apply(op, x, y)
}

func TestFoldingNarrowingAndBoxesKeepEveryIndex(t *testing.T) {
	property := func(t *rapid.T) {
		b := NewBuilder(rapid.SliceOfN(rapid.IntRange(1, 12), 2, 2).Draw(t, "shape"))
		index := drawTerm(t, b, 3)
		b.Store(b.Gather(Access{Type: graph.Int64}, index.v), Access{Layout: graph.Layout{Strides: []int{0, 0}}})
		body := b.Pruned()
		inner, met := body.Interior(3), 0
		for _, box := range append(body.Around(inner), inner) {
			part := body.Within(box).Narrowed()
			for i := range graph.Count(box.Shape) {
				at := []int{i / box.Shape[1], i % box.Shape[1]}
				want := index.plain([]int{at[0] + box.Start[0], at[1] + box.Start[1]})
				if met++; valueAt(part, at) != want {
					t.Fatalf("got %d at %v of %v, want %d", valueAt(part, at), at, box, want)
				}
			}
		}
		if met != graph.Count(body.Shape) {
			t.Fatalf("the boxes have %d points of %v", met, body.Shape)
		}
	}
	for range 20 {
		rapid.Check(t, property)
	}
}

func TestARollIsALoadInItsInterior(t *testing.T) {
	b := NewBuilder([]int{100, 80})
	row := b.Apply(graph.OpMod, b.Index(graph.Layout{Offset: -1, Strides: []int{1, 0}}), b.Size(100))
	column := b.Apply(graph.OpMod, b.Index(graph.Layout{Offset: 2, Strides: []int{0, 1}}), b.Size(80))
	b.Store(b.Gather(Access{Type: graph.Uint8}, b.Apply(graph.OpAdd, b.Apply(graph.OpMul, row, b.Size(80)), column)), Access{Layout: graph.Layout{Strides: []int{80, 1}}})
	box := b.Interior(3)
	inner := b.Within(box)
	if graph.Count(box.Shape) < 97*77 || len(inner.Code) != 1 || inner.Code[0].Code != Load || !slices.Equal(inner.Accesses[0].Strides, []int{80, 1}) {
		t.Errorf("in %v the code is %v", box, inner.Code)
	}
}
