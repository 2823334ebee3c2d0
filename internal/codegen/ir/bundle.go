package ir

import (
	"cmp"
	"slices"
)

// Bundles returns the runs among some accesses that are, at every point, one aligned access of up to
// [ShiftAlignment] bytes. Each lists positions in the given list, in the order of memory.
func (b *Body) Bundles(accesses []int) (bundles [][]int) {
	at := func(i int) *Access { return &b.Accesses[accesses[i]] }
	family := func(x, y *Access) int {
		return cmp.Or(x.Buffer-y.Buffer, x.Shift-y.Shift, int(x.Type)-int(y.Type), slices.Compare(x.Strides, y.Strides))
	}
	order := make([]int, len(accesses))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(family(at(i), at(j)), at(i).Offset-at(j).Offset) })
	for len(order) > 0 {
		first, n := at(order[0]), 1
		size := first.Type.Size()
		for bytes := 2 * size; bytes <= ShiftAlignment && bytes <= len(order)*size && !first.Type.IsStruct() && !first.Type.IsComplex(); bytes *= 2 {
			whole := first.Offset%bytes == 0 && !slices.ContainsFunc(first.Strides, func(stride int) bool { return stride%bytes != 0 })
			for i := n; whole && i < 2*n; i++ {
				whole = family(first, at(order[i])) == 0 && at(order[i]).Offset == first.Offset+i*size
			}
			if !whole {
				break
			}
			n *= 2
		}
		if n > 1 {
			bundles = append(bundles, order[:n])
		}
		order = order[n:]
	}
	return bundles
}

// Loads lists the values that a [Load] of some code gives, and their accesses.
func Loads(code []Instr) (values, accesses []int) {
	for v, instr := range code {
		if instr.Code == Load {
			values, accesses = append(values, v), append(accesses, instr.Ref)
		}
	}
	return values, accesses
}

// Gathers lists the accesses of a body's [Gather] instructions.
func (b *Body) Gathers() (accesses []int) {
	for _, instr := range b.Code {
		if instr.Code == Gather {
			accesses = append(accesses, instr.Ref)
		}
	}
	return accesses
}

// Rereads reports whether a body of several rows reads some memory at more than one place, as a stencil does.
func (b *Body) Rereads() bool {
	seen := map[int]bool{}
	return b.Rows() > 1 && slices.ContainsFunc(b.Code, func(instr Instr) bool {
		if !instr.Reads() {
			return false
		}
		buffer := b.Accesses[instr.Ref].Buffer
		again := seen[buffer]
		seen[buffer] = true
		return again
	})
}
