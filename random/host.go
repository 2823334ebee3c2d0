package random

import (
	"sync"
	"unsafe"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine/host/loops"
	"github.com/clove/clove/internal/engine/host/vector"
	"github.com/clove/clove/internal/handle"
	"github.com/clove/clove/nd"
)

// hostLoop is a [graph.Func]'s loop.
type hostLoop = func(n int, args, results []unsafe.Pointer) error

// vectorize gives the commonest functions loops in vector instructions, with the same bits, for
// the host engine. It must be called before an expression of one of them is handed out.
var vectorize = sync.OnceFunc(func() {
	if vector.Best == nil {
		return
	}
	for f, loop := range vectorLoops(vector.Best) {
		f.Loop = loop
	}
})

// vectorLoops has the loop that can take the place of each function's own.
func vectorLoops(set *vector.Set) map[*graph.Func]hostLoop {
	all, shape := map[*graph.Func]hostLoop{}, []int{8}
	add := func(e nd.Expr, loop hostLoop) {
		node := handle.Expr(e).Node()
		if node == nil { // the draw will report the error
			return
		}
		if node.Class == graph.ResultNode {
			node = node.In[0]
		}
		all[node.Func] = loop
	}
	pairs := set.Map("random_normal_pairs_float32", nil)
	for algorithm, name := range map[uint32]string{philoxAlgorithm: "philox", threefryAlgorithm: "threefry"} {
		blocks := blockLoop(set.Cipher(name), algorithm)
		narrow, wide, zero := fillersOf(algorithm, false), fillersOf(algorithm, true), nd.Const(uint64(0))
		add(narrow.words(shape, zero, zero, zero, zero), blocks)
		add(wide.words(shape, zero, zero, zero, zero), blocks)
		add(narrow.normals(shape, zero, zero, zero, zero), func(n int, args, results []unsafe.Pointer) error {
			err := blocks(n, args, results)
			pairs.Loop(2*n, results[0], results[0], nil, nil)
			return err
		})
		add(wide.normals(shape, zero, zero, zero, zero), func(n int, args, results []unsafe.Pointer) error {
			err := blocks(n, args, results)
			for i, b := range unsafe.Slice((*words)(results[0]), n) {
				unsafe.Slice((*[2]float64)(results[0]), n)[i] = normals64(b)
			}
			return err
		})
	}
	word, long := nd.Full(uint32(0), shape...), nd.Full(uint64(0), shape...)
	for name, e := range map[string]nd.Expr{"unit_float32": unit32Expr(word), "unit_float64": unit64Expr(long), "exponential_float32": exponential32Expr(word)} {
		m := set.Map("random_"+name, nil)
		add(e, func(n int, args, results []unsafe.Pointer) error {
			m.Loop(n, results[0], args[0], nil, nil)
			return nil
		})
	}
	for t, x := range map[graph.Type]nd.Expr{graph.Float32: unit32Expr(word), graph.Float64: unit64Expr(long)} {
		affine := loops.ChainIn(set, graph.OpMul, graph.OpAdd, false, t).Vector
		least := loops.ApplyIn(set, graph.OpMinimum, []graph.Type{t, t}).Vector
		add(stretchExpr(x, x, x, x), func(n int, args, results []unsafe.Pointer) error {
			affine.Loop(n, results[0], args[0], args[2], args[1])
			least.Loop(n, results[0], results[0], args[3], nil)
			return nil
		})
	}
	return all
}

// blockLoop writes the blocks of a stream. Its arguments are those of [philoxAt].
func blockLoop(cipher *vector.Cipher, algorithm uint32) hostLoop {
	return func(n int, args, results []unsafe.Pointer) error {
		arg := func(i int) uint64 { return *(*uint64)(args[i]) }
		s := streamOf(algorithm, arg(1), arg(2), arg(3), arg(4))
		schedule := [26]uint64{arg(3), arg(4)}
		keys := [5]uint32{s.key.x, s.key.y, s.key.z, s.key.w, 0x1bd11bda ^ s.key.x ^ s.key.y ^ s.key.z ^ s.key.w}
		for i := range uint32(len(schedule) - 2) {
			key := keys[i%2] + i/2*[2]uint32{0x9e3779b9, 0xbb67ae85}[i%2]
			if algorithm == threefryAlgorithm {
				key = keys[(i/4+i%4)%5] + i%4/3*(i/4)
			}
			schedule[2+i] = uint64(key)
		}
		numbers, blocks := unsafe.Slice((*int64)(args[0]), n), unsafe.Slice((*words)(results[0]), n)
		for i := cipher.Run(results[0], numbers, &schedule); i < n; i++ {
			blocks[i] = block(s, uint64(numbers[i]))
		}
		return nil
	}
}
