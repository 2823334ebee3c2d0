package graph

import "slices"

// Indexed is the algorithm that calls a user's index function once at each point
// of its body, which has one row. The body's values are the function's arguments
// that are not slices, the index first. The operands are its slices, contiguous.
//
// The function's OpenCL C entry point takes a pointer to global memory and a long
// length for each slice.
type Indexed struct {
	Func *Func
	// Serial makes the calls one at a time, in the order of their indices.
	Serial bool
}

// String implements [Algorithm].
func (x Indexed) String() string { return "index function " + x.name() }

func (x Indexed) name() string {
	if x.Serial {
		return x.Func.Name + ", one call at a time"
	}
	return x.Func.Name
}

// AppendKey implements [Algorithm].
func (x Indexed) AppendKey(key []byte) []byte {
	if x.Serial {
		key = AppendText(key, "serial")
	}
	return AppendInts(AppendText(key, "indexed"), int(x.Func.ID()))
}

// Traits implements [Algorithm].
func (x Indexed) Traits() Traits {
	return Traits{Name: x.name(), Cost: x.Func.Cost, Funcs: []*Func{x.Func}}
}

// RunIndexed returns the job that calls x.Func for each index below n, which is
// positive. The inputs are its other arguments: single values, and what [Packed]
// gives for the slices.
func RunIndexed(x Indexed, n int, in ...*Node) *Node {
	fused, operands := []*Node{Iota(n)}, []*Node(nil)
	for i, p := range x.Func.Params[1:] {
		if p.Slice {
			operands = append(operands, in[i])
		} else {
			fused = append(fused, BroadcastTo(Reshape(in[i]), []int{n}))
		}
	}
	run, _ := Run(Job{Algorithm: x, Axes: 1, Writes: true, Faults: x.Func.Faults}, fused, operands)
	return run
}

// Packed returns the elements of x, contiguous in memory and read as a shape of
// another type with the same bytes and alignment.
func Packed(x *Node, t Type, shape []int) *Node {
	x = Store(x)
	base, layout := x.Memory()
	if !layout.Contiguous(x.Shape, x.Type.Size()) {
		base, layout = Copy(x), Layout{}
	} else if t == x.Type && slices.Equal(shape, x.Shape) {
		return x
	}
	return window(base, t, shape, Layout{Offset: layout.Offset, Strides: RowMajor(shape, t.Size())})
}
