package program

import (
	"slices"

	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine"
)

// move gives a cell the buffer that another has just left, as in previous, current = current, next.
type move struct{ to, from *cell }

// movedBytes is the size from which a copy costs more than a loop within one launch could save.
const movedBytes = 1 << 20

// moves takes from what is to be planned the copies of large cells that get new values themselves. Only
// the program may know the buffers of both.
func (p *Program) moves(planned []plan.Output, whole []output) (_ []plan.Output, _ []output, moves []move) {
	private := func(c *cell) bool { return p.Private || hasRole(c.node, Held) }
	for i := len(whole) - 1; i >= 0; i-- {
		m := move{whole[i].cell, p.cellByArray[whole[i].value.Array]}
		computed := slices.ContainsFunc(whole, func(o output) bool { return o.cell == m.from && o.value.Array == nil })
		if computed && private(m.to) && private(m.from) && m.to.bytes() >= movedBytes && !leaves(moves, m.from) {
			moves, planned, whole = append(moves, m), slices.Delete(planned, i, i+1), slices.Delete(whole, i, i+1)
		}
	}
	return planned, whole, moves
}

func leaves(moves []move, c *cell) bool {
	return slices.ContainsFunc(moves, func(m move) bool { return m.from == c })
}

// make follows the swap of the cell that it is from.
func (m move) make() {
	to, from := m.to.current, m.from.current^1
	m.to.owner(to).Exchange(m.from.owner(from))
	m.to.buffers[to], m.from.buffers[from] = m.from.buffers[from], m.to.buffers[to]
}

func (c *cell) owner(buffer int) *engine.Array {
	if c.owners[buffer] == nil {
		return c.array
	}
	return c.owners[buffer]
}
