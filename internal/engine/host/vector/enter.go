//go:build !purego && (amd64 || arm64)

package vector

// enter calls a routine for each of at least one row, with the count, the operands' addresses in
// that row, and their steps times lanes. It reports whether the routine declined an element.
//
// In a set with masks, the count may be 0, and an element-wise routine also takes the rest of
// the row, which is less than a pass.
//
//go:noescape
func enter(entry uintptr, masks bool, rows, count, lanes, rest int, operands *[4]Operand) bool

// enterAll makes the calls on each chunk of each row. The cursors are those that move; others
// follow them in memory. Without masks, every chunk must be a multiple of each call's lanes.
//
//go:noescape
func enterAll(calls []call, cursors []cursor, masks bool, rows, columns, chunk int) bool
