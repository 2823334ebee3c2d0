package nd

import (
	"sync"
	"unsafe"

	"github.com/clove/clove/internal/codegen/printer"
	"github.com/clove/clove/internal/compile/graph"
)

// maxConstBytes leaves room for others among the 1,024 bytes of arguments that
// every device allows a kernel.
const maxConstBytes = 512

// Const returns a Go value as an expression of exactly its type: a number, which is
// not weak, or a struct or fixed array of up to 512 bytes. It reaches a kernel as
// an argument, so a new value compiles nothing. A [Value] is returned as it is.
func Const[T any](value T) Expr {
	if v, ok := any(value).(Value); ok {
		return v.Expr()
	}
	p := ParamOf[T]("value", "")
	t, err := p.whole()
	if err != nil {
		return fail(err)
	}
	e := constantOf(t, memoryOf(&value))
	if e.node() == nil {
		return e
	}
	return p.spread(e.node())
}

// constantOf returns the value of type t that has the given memory.
func constantOf(t graph.Type, memory []byte) Expr {
	if !t.IsStruct() {
		var number graph.Value
		copy(number.Bytes(t), memory)
		return exprFrom(graph.Scalar(t, number, false))
	}
	if len(memory) > maxConstBytes {
		return failf("the value takes %d bytes, and a constant may take %d; put it in an array with From", len(memory), maxConstBytes)
	}
	var words []*graph.Node
	for len(memory) > 0 {
		var word graph.Value
		memory = memory[copy(word.Bytes(graph.Uint64), memory):]
		words = append(words, graph.Scalar(graph.Uint64, word, false))
	}
	results, err := graph.Call(assemblerOf(t), words...)
	if err != nil {
		return fail(err)
	}
	return exprFrom(results[0])
}

func memoryOf[T any](value *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value))
}

var assemblers sync.Map // graph.Type to *graph.Func

// assemblerOf returns the function that makes a struct from its memory, given as 64-bit words.
func assemblerOf(t graph.Type) *graph.Func {
	if known, ok := assemblers.Load(t); ok {
		return known.(*graph.Func)
	}
	size, fn := t.Size(), printer.Assembler(t)
	fn.Loop = func(n int, args, results []unsafe.Pointer) error {
		// Every call has the same arguments.
		out := unsafe.Slice((*byte)(results[0]), n*size)
		for i, word := range args {
			copy(out[min(8*i, len(out)):min(size, len(out))], unsafe.Slice((*byte)(word), 8))
		}
		for filled := size; filled < len(out); filled *= 2 {
			copy(out[filled:], out[:filled])
		}
		return nil
	}
	known, _ := assemblers.LoadOrStore(t, fn)
	return known.(*graph.Func)
}
