package host

import (
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine/host/loops"
	"github.com/clove/clove/internal/engine/host/vector"
)

// fuseChains joins an operation to the only one that reads it, where one loop does both. Cheap
// loops spend their time on loads and stores. The bits are those of separate loops.
func (b *body) fuseChains() {
	uses, code := b.uses(), b.code[everywhere]
	single := map[int]*instruction{} // by slot, the operations that are read once
	for i := range code {
		c := &code[i]
		if c.code != ir.Apply || len(c.in) != 2 {
			continue
		}
		// The later argument is tried first, since it is the one that was just computed.
		later := graph.Bit(c.in[1] > c.in[0])
		for _, side := range []int{later, 1 - later} {
			first := single[c.in[side]]
			if first == nil || first.result != c.result {
				continue
			}
			if loop := loops.ChainIn(vector.Best, first.op, c.op, side == 1, c.result); loop.Vector != nil {
				c.op, c.loop, c.in = graph.OpNone, loop, append(first.in, c.in[1-side])
				first.in = nil
				break
			}
		}
		if c.op != graph.OpNone && uses[c.out] == 1 {
			single[c.out] = c
		}
	}
	b.code[everywhere] = slices.DeleteFunc(code, func(c instruction) bool { return c.code == ir.Apply && c.in == nil })
}

// leaveProduct replaces value number i, if it is a product of type t that nothing else reads, with
// one factor, and makes the other a new last value.
func (b *body) leaveProduct(i int, t graph.Type) bool {
	value := b.values[i]
	c := b.producer(value)
	if c.op != graph.OpMul || c.result != t || b.slots[value].stage != everywhere || b.uses()[value] > 1 {
		return false
	}
	// A factor that is the same along a row would not be contiguous.
	if b.slots[c.in[0]].stage&b.slots[c.in[1]].stage&byColumn == 0 {
		return false
	}
	b.values[i] = c.in[0]
	b.values = append(b.values, c.in[1])
	return true
}
