package vector

import "unsafe"

// Reduction folds each row of a table to one element.
type Reduction struct {
	entry uintptr
	set   *Set
	size  int
}

// Reduction returns the routine of a name, whose elements have the given size, or nil. There are
// sums, sums of products (dot), minima and maxima.
func (s *Set) Reduction(name string, size int) *Reduction {
	if entry, _ := s.find("reduce_" + name); entry != 0 {
		return &Reduction{entry, s, size}
	}
	return nil
}

// Least is the length of the shortest row that Run takes.
func (r *Reduction) Least() int { return r.set.Bytes / r.size }

// Longest is the length of a row up to which a sum has no chain of more than 32 additions.
func (r *Reduction) Longest() int { return 32 * max(4*r.set.Bytes, 128) / r.size }

// zerosThenOnes has a mask for the last bytes of any vector.
var zerosThenOnes = [2 * Splat / 8]int64{8: -1, -1, -1, -1, -1, -1, -1, -1}

// Run folds the rows of a, or their products with those of b, to contiguous elements at out. A
// row's elements are contiguous. It reports false if a minimum or maximum may have lost a NaN.
func (r *Reduction) Run(out unsafe.Pointer, a, b Operand, rows, columns int) bool {
	bytes, line := r.set.Bytes, columns*r.size
	overlap := -line & (bytes - 1)
	mask := Operand{At: unsafe.Add(unsafe.Pointer(&zerosThenOnes), Splat-overlap)}
	return !enter(r.entry, r.set.masks, rows, (line+overlap)/bytes, 1, 0, &[4]Operand{{out, r.size, -overlap}, a, b, mask})
}
