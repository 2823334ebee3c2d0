package program

import (
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine"
)

// cell is an array, or a variable with memory.
type cell struct {
	node *graph.Node
	// array is the caller's, and is nil for a held variable. During a run it is the one that is bound.
	array *engine.Array
	// written says that some statement writes it.
	written bool
	// buffers has its own memory, and the spare. Those that the program allocates have their owners.
	buffers [2]*engine.Block
	owners  [2]*engine.Array
	// current is the buffer that has the elements.
	current int
	// restore copies the spare to the caller's array.
	restore *evaluation
}

func (c *cell) bytes() int { return c.node.Count() * c.node.Type.Size() }

func (c *cell) block() *engine.Block { return c.buffers[c.current] }

// cellOf returns the cell of an array's node.
func (p *Program) cellOf(n *graph.Node) *cell {
	c := p.cellByArray[n.Array]
	if c == nil {
		c = &cell{node: n}
		p.cellByArray[n.Array], p.cells = c, append(p.cells, c)
	}
	return c
}

// provide allocates one of a cell's buffers, unless it has it or it is the caller's.
func (p *Program) provide(c *cell, buffer int) error {
	if c.owners[buffer] != nil || c.bytes() == 0 || buffer == 0 && !hasRole(c.node, Held) {
		return nil
	}
	pool := p.device.Engine().Pool()
	block, err := pool.Get(c.bytes())
	if err != nil {
		return err
	}
	c.buffers[buffer], c.owners[buffer] = block, new(engine.Array)
	c.owners[buffer].Own(pool, block, c.bytes())
	return nil
}
