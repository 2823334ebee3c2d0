package ir

import (
	"math/bits"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// Narrowed returns a body that does in 32 bits the int64 arithmetic whose operands and results fit.
// It divides by a size with a product and a shift. Its accesses and sizes keep their numbers.
func (b *Body) Narrowed() *Body {
	ranges, narrow := b.Ranges(), *b
	narrow.Code, narrow.Sizes = nil, slices.Clone(b.Sizes)
	add := func(instr Instr) int {
		narrow.Code = append(narrow.Code, instr)
		return len(narrow.Code) - 1
	}
	// Each value has a number in its own type, and perhaps one as an int32. Either is made when it is first needed.
	own, short := slices.Repeat([]int{-1}, len(b.Code)), slices.Repeat([]int{-1}, len(b.Code))
	as := func(v int, numbers, others []int, t graph.Type) int {
		if numbers[v] < 0 {
			numbers[v] = add(Instr{Code: Cast, Type: t, Args: []int{others[v]}})
		}
		return numbers[v]
	}
	wide := func(v int) bool { return !ranges[v].Within(graph.Int32.Interval()) }
	for v, instr := range b.Code {
		long := func(arg int) bool { return b.Code[arg].Type == graph.Int64 }
		fits := instr.Code == Apply && narrows(instr.Op) && slices.ContainsFunc(instr.Args, long) && !wide(v) && !slices.ContainsFunc(instr.Args, wide) ||
			instr.Code == Cast && short[instr.Args[0]] >= 0
		if divides := instr.Op == graph.OpFloorDiv || instr.Op == graph.OpMod; fits && divides && b.Code[instr.Args[1]].Code == Size &&
			ranges[instr.Args[0]].Low >= 0 && ranges[instr.Args[1]].Low > 0 {
			short[v] = narrow.divided(instr.Op, as(instr.Args[0], short, own, graph.Int32), ranges[instr.Args[1]].Low)
			continue
		}
		args := make([]int, len(instr.Args))
		for i, arg := range instr.Args {
			if fits && long(arg) {
				args[i] = as(arg, short, own, graph.Int32)
			} else {
				args[i] = as(arg, own, short, graph.Int64)
			}
		}
		switch instr.Args = args; {
		case fits && long(v):
			instr.Type = graph.Int32
			short[v] = add(instr)
		case instr.Code == Cast && long(v) && narrow.Code[args[0]].Type == graph.Int32:
			short[v] = args[0]
		default:
			own[v] = add(instr)
		}
	}
	narrow.Values = make([]int, len(b.Values))
	for i, v := range b.Values {
		narrow.Values[i] = as(v, own, short, graph.Int64)
	}
	return &narrow
}

// divided adds the quotient or the remainder of an int32 that is not negative. The multiplier fits 32 bits.
func (b *Body) divided(op graph.Op, v, n int) int {
	add := func(code Code, op graph.Op, t graph.Type, args ...int) int {
		b.Code = append(b.Code, Instr{Code: code, Op: op, Type: t, Args: args})
		return len(b.Code) - 1
	}
	size := func(n int, t graph.Type) int {
		b.Code, b.Sizes = append(b.Code, Instr{Code: Size, Type: graph.Int64, Ref: len(b.Sizes)}), append(b.Sizes, n)
		return add(Cast, 0, t, len(b.Code)-1)
	}
	wide := func(v int) int { return add(Cast, 0, graph.Uint64, v) }
	shift := 31 + bits.Len(uint(n-1))
	product := add(Apply, graph.OpMul, graph.Uint64, wide(add(Cast, 0, graph.Uint32, v)), wide(size((1<<shift+n-1)/n, graph.Uint32)))
	quotient := add(Cast, 0, graph.Int32, add(Apply, graph.OpRightShift, graph.Uint64, product, size(shift, graph.Uint64)))
	if op == graph.OpFloorDiv {
		return quotient
	}
	return add(Apply, graph.OpSub, graph.Int32, v, add(Apply, graph.OpMul, graph.Int32, quotient, size(n, graph.Int32)))
}

func narrows(op graph.Op) bool {
	return op >= graph.OpAdd && op <= graph.OpMod || op >= graph.OpMinimum && op <= graph.OpAnd
}
