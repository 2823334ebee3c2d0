package host

import (
	"slices"
	"unsafe"

	"github.com/clove/clove/internal/engine/host/vector"
)

// segment is a run of vector loops that take a small chunk of the tile in turn. What only they read
// then needs no register, and all the arrays that they read and write stream at once.
type segment struct {
	*vector.Program
	// declines says that it may run twice, and overwrites that a result may replace an argument.
	declines, overwrites bool
	// bridges says that nothing else uses the memory between the lines of its results while it runs.
	bridges bool
	// lastRead is, for each argument, the last loop that reads it, and written is the loop of each result.
	lastRead, written []int
}

// joinSegments replaces the vector loops of a tile with segments. An instruction that needs nothing
// from the segment at hand goes before it.
func (b *body) joinSegments() {
	uses, code := b.uses(), b.code[everywhere]
	b.code[everywhere] = nil
	var open []instruction
	inside, renamed := map[int]bool{}, map[int]int{}
	rename := func(slots []int) {
		for i, s := range slots {
			if to, ok := renamed[s]; ok {
				slots[i] = to
			}
		}
	}
	end := func() {
		if len(open) > 0 {
			b.addSegment(open, uses, renamed)
		}
		open = nil
		clear(inside)
	}
	declines := func(c instruction) bool { return c.loop.Vector.Declines() }
	for _, c := range code {
		vectors := c.loop.Vector != nil
		if !vectors && slices.ContainsFunc(c.in, func(s int) bool { return inside[s] }) || c.accumulates && slices.ContainsFunc(open, declines) {
			end()
		}
		if rename(c.in); vectors {
			open, inside[c.out] = append(open, c), true
		} else {
			b.code[everywhere] = append(b.code[everywhere], c)
		}
	}
	end()
	rename(b.values)
}

// addSegment emits the segment of some loops. Its results get new slots, which it notes in renamed.
func (b *body) addSegment(code []instruction, uses []int, renamed map[int]int) {
	s := &segment{}
	c := instruction{code: segmentCode, segment: s, out: len(b.slots)}
	// Each slot becomes a number among the program's tables and temporaries.
	numbers, reads, computed := map[int]int{}, map[int]int{}, map[int]bool{}
	for i, step := range code {
		for _, in := range step.in {
			if reads[in]++; computed[in] {
				continue
			}
			if reads[in] == 1 {
				numbers[in], c.in, s.lastRead = len(c.in), append(c.in, in), append(s.lastRead, 0)
			}
			s.lastRead[numbers[in]] = i
		}
		computed[step.out] = true
		s.declines, s.overwrites = s.declines || step.loop.Vector.Declines(), s.overwrites || step.accumulates
	}
	for i, step := range code {
		if step.accumulates {
			numbers[step.out] = numbers[step.in[len(step.in)-1]]
		} else if reads[step.out] < uses[step.out] {
			numbers[step.out], renamed[step.out] = len(c.in)+c.results, len(b.slots)
			b.slots, s.written = append(b.slots, b.slots[step.out]), append(s.written, i)
			c.results++
		}
	}
	tables := len(c.in) + c.results
	steps, free, next := make([]vector.Step, len(code)), map[int][]int{}, tables
	for i, step := range code {
		release := func() {
			for _, in := range step.in {
				if reads[in]--; reads[in] == 0 && numbers[in] >= tables {
					free[b.slots[in].size] = append(free[b.slots[in].size], numbers[in])
				}
			}
		}
		steps[i].Map = step.loop.Vector
		if !steps[i].Declines() {
			release()
		}
		size := b.slots[step.out].size
		if _, isTable := numbers[step.out]; !isTable && len(free[size]) > 0 {
			last := len(free[size]) - 1
			numbers[step.out], free[size] = free[size][last], free[size][:last]
		} else if !isTable {
			numbers[step.out] = next
			next++
		}
		if steps[i].Declines() {
			release()
		}
		for j, slot := range append([]int{step.out}, step.in...) {
			steps[i].Operands[j] = numbers[slot]
		}
	}
	s.Program = vector.NewProgram(steps, tables)
	b.code[everywhere] = append(b.code[everywhere], c)
}

// runSegment runs a [segmentCode] instruction.
func (w *worker) runSegment(c *instruction, lines, n int) {
	w.tables = slices.Grow(w.tables[:0], len(c.in)+c.results)[:len(c.in)+c.results]
	gaps := 0
	for i := range w.tables {
		slot := c.out + i - len(c.in)
		if i < len(c.in) {
			slot = c.in[i]
		}
		at := &w.at[slot]
		w.tables[i] = *at
		gaps |= at.Pitch ^ n*at.Step
	}
	if gaps == 0 {
		lines, n = 1, lines*n
	}
	if !c.segment.bridges || lines == 1 || !w.bridge(c, lines, n) {
		c.segment.Run(&w.room, lines, n, w.tables, c.segment.overwrites)
	}
}

// bridge runs a segment on one long line, if all its tables have the same narrow gaps between their
// short lines, as a stencil's interior has. It then puts back what was in the gaps of the results.
func (w *worker) bridge(c *instruction, lines, n int) bool {
	const longLine = 512
	results := w.tables[len(c.in):]
	apart := results[0].Pitch / results[0].Step
	if n > longLine || apart <= n || 8*(apart-n) > n || slices.ContainsFunc(w.tables, func(t vector.Operand) bool { return t.Pitch != apart*t.Step }) {
		return false
	}
	room := 8 * ceilDiv((lines-1)*(apart-n)*slices.MaxFunc(results, func(a, b vector.Operand) int { return a.Step - b.Step }).Step, 8)
	saved := grow(&w.blocks, len(results)*room)
	exchange := func(d direction) {
		for i, t := range results {
			dst, src := grid{unsafe.Add(saved, i*room), (apart - n) * t.Step, t.Step}, gridOf(t).from(0, n)
			if d == storing {
				dst, src = src, dst
			}
			move(dst, src, lines-1, apart-n, t.Step)
		}
	}
	exchange(loading)
	c.segment.Run(&w.room, 1, (lines-1)*apart+n, w.tables, false)
	exchange(storing)
	return true
}
