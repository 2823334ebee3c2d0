package vector

import (
	"strconv"
	"unsafe"
)

// PanelRows is the height of the block that a [Panel] computes.
const PanelRows = 6

// Panel is the innermost loop of a matrix product. It keeps its block in registers, and adds each
// element's terms in order, with fused multiply-adds.
type Panel struct {
	// Bytes is the width of the block.
	Bytes int
	entry uintptr
	masks bool
}

// Panels returns those for a float type, from the narrowest to the widest.
func (s *Set) Panels(dtype string) (panels []Panel) {
	for _, width := range []int{1, 2, 4} {
		if entry, _ := s.find("product" + strconv.Itoa(width) + "_" + dtype); entry != 0 && width*(PanelRows+1) < s.registers {
			panels = append(panels, Panel{width * s.Bytes, entry, s.masks})
		}
	}
	return panels
}

var zeros [4 * Splat / 8]uint64

// Run computes blocks that lie side by side in out, whose rows are contiguous. Left has PanelRows
// rows of depth elements. Right has, for each block in turn, depth rows of the block's width. The
// products are added to out if adding is set, and else replace it.
func (p *Panel) Run(out, left Operand, right unsafe.Pointer, blocks, depth int, adding bool) {
	// To enter, each block is a row, and the routine's steps are these distances.
	operands := [4]Operand{{out.At, p.Bytes, out.Pitch}, {left.At, 0, left.Pitch}, {right, depth * p.Bytes, left.Step}, {At: unsafe.Pointer(&zeros)}}
	if adding {
		operands[3] = operands[0]
	}
	enter(p.entry, p.masks, blocks, depth, 1, 0, &operands)
}
