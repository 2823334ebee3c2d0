package host

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// markedRow is what both halves of a compaction know: a body with one row, and the
// memory of its marks and of their counts or ends.
type markedRow struct {
	body         *body
	bits, counts ir.Access
	// tiles is the number of [graph.MarkTile] tiles, and each that of a task.
	tiles, each int
	task        func(*worker, int) error
}

func markedRowOf(s *plan.Step, marks []ir.Operand) (*markedRow, error) {
	b, err := compile(s.Body)
	if err != nil {
		return nil, err
	}
	return &markedRow{
		body: b, bits: marks[0].Access, counts: marks[1].Access,
		tiles: ceilDiv(b.columns, graph.MarkTile), each: b.tilesPerTask(graph.MarkTile),
	}, nil
}

func (m *markedRow) run(r *run) error { return r.each(ceilDiv(m.tiles, m.each), m.task) }

func (m *markedRow) memory(r *run) (words []uint64, counts []int64) {
	return unsafe.Slice((*uint64)(r.address(m.bits)), m.tiles*graph.MarkTile/64), unsafe.Slice((*int64)(r.address(m.counts)), m.tiles)
}

func prepareMark(s *plan.Step) (step, error) {
	m, err := markedRowOf(s, s.Results)
	if err != nil {
		return nil, err
	}
	m.task = m.mark
	return m, nil
}

func (m *markedRow) mark(w *worker, task int) error {
	b, mask := m.body, (*[graph.MarkTile]byte)(w.scratch(graph.MarkTile))
	words, counts := m.memory(w.run)
	for number := task * m.each; number < min((task+1)*m.each, m.tiles); number++ {
		first := number * graph.MarkTile
		length := min(graph.MarkTile, b.columns-first)
		for done := 0; done < length; done += b.block {
			n := min(b.block, length-done)
			if err := w.evaluate(b, tile{rows: 1, column: first + done, columns: n}); err != nil {
				return err
			}
			copy(mask[done:], bytesAt(w.value(0), n))
		}
		clear(mask[length:])
		marked := 0
		for i := 0; i < graph.MarkTile; i += 64 {
			word := packBools((*[64]byte)(mask[i:]))
			words[(first+i)/64] = word
			marked += bits.OnesCount64(word)
		}
		counts[number] = int64(marked)
	}
	return nil
}

func packBools(bools *[64]byte) (word uint64) {
	for i := 56; i >= 0; i -= 8 {
		// The product gathers the low bits of eight bytes in its top byte.
		word = word<<8 | binary.LittleEndian.Uint64(bools[i:])*0x0102040810204080>>56
	}
	return word
}

type compactStep struct {
	*markedRow
	partition bool
	result    ir.Access
}

func prepareCompact(s *plan.Step, compact graph.Compact) (step, error) {
	m, err := markedRowOf(s, s.Operands)
	if err != nil {
		return nil, err
	}
	c := &compactStep{markedRow: m, partition: compact.Partition, result: s.Results[0].Access}
	c.task = c.move
	return c, nil
}

func (c *compactStep) move(w *worker, task int) error {
	b, size, result := c.body, c.body.size(0), w.run.address(c.result)
	words, ends := c.memory(w.run)
	first, kept := task*c.each*graph.MarkTile, 0
	if task > 0 {
		kept = int(ends[task*c.each-1])
	}
	others := int(ends[c.tiles-1]) + first - kept
	room := unsafe.Slice((*int64)(w.scratch(8*b.block)), b.block)
	for column, end := first, min(first+c.each*graph.MarkTile, b.columns); column < end; column += b.block {
		n := min(b.block, end-column)
		offsets := listMarks(room, words, 0, column, n, size)
		if len(offsets) == 0 && !c.partition {
			continue
		}
		if err := w.evaluate(b, tile{rows: 1, column: column, columns: n}); err != nil {
			return err
		}
		kept = appendGathered(result, kept, w.value(0), offsets, size)
		if c.partition {
			others = appendGathered(result, others, w.value(0), listMarks(room, words, ^uint64(0), column, n, size), size)
		}
	}
	return nil
}

func appendGathered(list unsafe.Pointer, length int, values unsafe.Pointer, offsets []int64, size int) int {
	if len(offsets) > 0 {
		gather(unsafe.Add(list, length*size), values, offsets, size)
	}
	return length + len(offsets)
}

// listMarks returns the offsets, from the first, of the n elements whose marks are set
// once they are flipped. They are whole words, or lie in one.
func listMarks(room []int64, words []uint64, flip uint64, first, n, size int) []int64 {
	count := 0
	for done := 0; done < n; done += 64 {
		word := (words[(first+done)/64] ^ flip) >> (uint(first) % 64)
		if n-done < 64 {
			word &= 1<<(n-done) - 1
		}
		for ; word != 0; word &= word - 1 {
			room[count] = int64((done + bits.TrailingZeros64(word)) * size)
			count++
		}
	}
	return room[:count]
}
