//go:build !purego && (amd64 || arm64)

package vector

// enter calls a routine for each of at least one row, with the count, the operands' addresses in
// that row, and their steps times lanes. It reports whether the routine declined an element.
//
// In a set with masks, the count may be 0, and a tail that is not 0 gives the lanes of one more pass.
//
//go:noescape
func enter(entry uintptr, masks bool, rows, count, lanes int, tail uint64, operands *[4]Operand) bool
