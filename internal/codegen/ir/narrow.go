package ir

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// Narrowed returns a body that does in 32 bits the int64 arithmetic whose operands and results fit.
// Its accesses and sizes keep their numbers.
func (b *Body) Narrowed() *Body {
	ranges, narrow := b.Ranges(), *b
	narrow.Code = nil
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

func narrows(op graph.Op) bool {
	return op >= graph.OpAdd && op <= graph.OpMod || op >= graph.OpMinimum && op <= graph.OpAnd
}
