package vector

import (
	"cmp"
	"slices"
	"unsafe"
)

// Set is an instruction set. A nil Set has no loops.
type Set struct {
	Name string
	// Bytes is the size of a vector.
	Bytes int
	// masks says that an element-wise routine can end within a vector.
	masks     bool
	registers int
	entries   *[len(index)]uintptr
}

// Sets are those that the processor has, the best first.
var Sets = detect()

// Best is the set that the engine uses.
var Best = append(slices.Clip(Sets), nil)[0]

// description is what a routine has in common in every set. All but the name is about
// element-wise routines.
type description struct {
	name string
	// sizes are those of the result and the operands, and lane is the size in which they are computed.
	sizes [4]int
	lane  int
	// unrolled routines take [Splat] bytes in each pass. One that declines may leave elements to Go.
	unrolled, declines bool
}

// find returns a routine's address, or 0 if there is none.
func (s *Set) find(name string) (uintptr, *description) {
	i, ok := slices.BinarySearchFunc(index[:], name, func(d description, name string) int { return cmp.Compare(d.name, name) })
	if s == nil || !ok {
		return 0, nil
	}
	return s.entries[i], &index[i]
}

// Operand is a table in memory. Distances are in bytes.
type Operand struct {
	At unsafe.Pointer
	// Pitch is the distance between rows, and Step that between the elements of a row.
	Pitch, Step int
}

// from is the table from a row and a column on.
func (o Operand) from(row, column int) Operand {
	o.At = unsafe.Add(o.At, row*o.Pitch+column*o.Step)
	return o
}

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }
