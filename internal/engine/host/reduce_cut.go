package host

import (
	"runtime"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine/host/loops"
	"github.com/clove/clove/internal/engine/host/vector"
)

const (
	// fanIn is how many totals one level takes before it passes theirs up. A long
	// chain of float additions loses precision, and at last stalls.
	fanIn = 16
	// summedLines is the most lines that a tile adds one after another.
	summedLines = 32
	// downLine is the longest line of a tile that runs down the rows. A processor fetches
	// ahead only once it has seen a line begin.
	downLine = 8 * maxBlock
	// reduceTasks is the number of tasks beyond which rows are not cut further.
	reduceTasks = 256
	// partialBytes is the most memory for the totals of the rows' parts.
	partialBytes = 512 << 10
)

// reduceCut divides a reduction's table into bands of rows, and each band into tiles, which it
// groups into parts.
type reduceCut struct {
	rows, columns int
	bands
	// A tile has up to width columns. A band has across tiles, and a part perPart of them.
	width, across, perPart int
	parts, bandsPerTask    int
	// levels is the height of the tree up which a part's totals climb.
	levels int

	// If the columns have several axes, the body's table may have only the last of them, and a row
	// for each of the step's lines. A tile is then a band of those, or a part of one.
	line, perLine int
	lines         bands
}

// unfolded returns a body with its columns' last axis as its only one, or nil if that would not
// pay. Values that change along only that axis, or not along it, are then computed less often.
func unfolded(source *ir.Body) *ir.Body {
	last := len(source.Shape) - 1
	if source.Split == last || source.Shape[last] < shortLine || source.Columns() < 2*maxBlock {
		return nil
	}
	lines := *source
	lines.Split = last
	return &lines
}

// cutOf chooses the tiles and the tasks. A tile that runs along the rows has lines of up to longest.
func cutOf(source *ir.Body, b *body, accumulating bool, longest, itemBytes int) reduceCut {
	c, lastRows := reduceCut{rows: source.Rows(), columns: source.Columns()}, source.Shape[source.Split-1]
	height, line := 1, min(b.block, longest)
	switch {
	case b.columns != c.columns:
		c.line, c.width = b.columns, evenPart(b.columns, line)
		c.perLine = ceilDiv(c.line, c.width)
		c.lines = bandsOf(c.columns/c.line, source.Shape[len(source.Shape)-2], max(1, line/c.line))
	case !b.down:
		if c.width = evenPart(c.columns, line); c.width == c.columns {
			height = b.block / c.width
		}
	case accumulating:
		height = evenPart(lastRows, max(min(b.block/4, downLine), min(b.block, 2*shortLine)))
		c.width = min(c.columns, b.block/height, summedLines)
	default:
		// Memory is contiguous only within the last axis, so a tile takes it whole.
		height = min(lastRows, b.block)
		c.width = min(c.columns, b.block/height)
		height *= b.block / c.width / height
	}
	c.bands, c.across = bandsOf(c.rows, lastRows, height), ceilDiv(c.columns, c.width)
	if c.line > 0 {
		c.across = c.lines.count * c.perLine
	}
	perTask := b.tilesPerTask(c.largest())
	c.parts = max(1, min(ceilDiv(reduceTasks, c.count), c.across/perTask, partialBytes/itemBytes/c.rows))
	c.perPart = ceilDiv(c.across, c.parts)
	c.parts, c.bandsPerTask = ceilDiv(c.across, c.perPart), max(1, perTask/c.perPart)
	// Shorter lines give more cores work, and the same bits.
	for accumulating && c.bandsPerTask == 1 && c.count*c.parts < 2*runtime.GOMAXPROCS(0) && c.height > maxBlock/2 && c.perPart >= 2*perTask {
		c.bands, perTask = bandsOf(c.rows, lastRows, evenPart(c.height, c.height/2+cacheLine)), 2*perTask
	}
	c.levels = 1
	for tiles := c.perPart; tiles > fanIn; tiles = ceilDiv(tiles, fanIn) {
		c.levels++
	}
	return c
}

// largest is the most elements in a tile.
func (c *reduceCut) largest() int { return c.height * c.width * max(1, c.lines.height) }

// tile returns tile number i of some rows, in the body's table and in the step's. Only its place in
// the first is given.
func (c *reduceCut) tile(row, rows, i int, down bool) (computed, folded tile) {
	if c.line == 0 {
		t := tile{row, rows, i * c.width, min(c.width, c.columns-i*c.width), down}
		return t, t
	}
	t := tile{column: i % c.perLine * c.width}
	t.row, t.rows = c.lines.band(i / c.perLine)
	t.row, t.columns = t.row+row*(c.columns/c.line), min(c.width, c.line-t.column)
	return t, tile{rows: 1, columns: t.count()}
}

// accumulate has the body itself fold each line of value number i into a line of totals, which is at
// an offset in the worker's, and becomes the value.
func (b *body) accumulate(i int, fold graph.Fold, offset int) bool {
	if fold.Arg || fold.Func != nil {
		return false
	}
	loop := loops.ApplyIn(vector.Best, fold.Op, []graph.Type{fold.Type, fold.Type})
	if loop.Vector == nil {
		return false
	}
	totals := b.emit(instruction{code: totalsCode, number: offset}, everywhere, fold.Type)
	b.emit(instruction{code: ir.Apply, op: fold.Op, result: fold.Type, in: []int{b.values[i], totals}, loop: loop, accumulates: true}, everywhere, fold.Type)
	b.values[i] = totals
	return true
}
