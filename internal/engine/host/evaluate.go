package host

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/engine/host/vector"
)

// registers is a worker's memory for evaluating a body.
type registers struct {
	// body is what the rest is set up for, until the step ends.
	body  *body
	arena []uint64
	// home is where each slot is computed, with a Pitch of 0 if that is contiguous. at is where it
	// is now, which for a load may be the array itself.
	home, at []vector.Operand
	// filled counts, by slot, the lines that an instruction that repeats lines has left in its register.
	filled []int
	// windows are the parts of the table's sides for which their stages have been computed.
	windows [everywhere]struct{ first, n int }
	args    []unsafe.Pointer
	tables  []vector.Operand
	room    vector.Room
	// totals is a reduction's memory, in which the [totalsCode] instructions have theirs.
	totals unsafe.Pointer
	// The rest is room for offsets, and for a block function's results.
	lines, points, blocks []uint64
	// touched takes the results of [touch], so that the compiler keeps its loads.
	touched byte
}

// evaluate computes a body's values on a tile of 1 to b.block elements. It fails
// on data, and when the task should be given up.
func (w *worker) evaluate(b *body, t tile) error {
	if err := w.bind(b); err != nil {
		return err
	}
	if err := w.interrupted(); err != nil {
		return err
	}
	for s := byColumn; s <= byRow; s++ {
		if len(b.code[s]) > 0 {
			if err := w.cover(s, t); err != nil {
				return err
			}
		}
	}
	if b.down {
		return w.execute(b.code[everywhere], t, t.columns, t.rows)
	}
	return w.execute(b.code[everywhere], t, t.rows, t.columns)
}

// cover computes the values of one side's stage for a tile, unless they are there.
func (w *worker) cover(s stage, t tile) error {
	const ahead = 128 // lines, so that their loops are worth starting
	b, window := w.body, &w.windows[s]
	first, n := t.side(s)
	switch length := b.length(s); {
	case first >= window.first && first+n <= window.first+window.n:
		return nil
	case b.windows[s] == length && (s == b.inner() || b.down):
		first, n = 0, length
	case s == b.outer():
		n = min(max(n, ahead), b.windows[s], length-first)
	}
	side := tile{rows: 1, column: first, columns: n}
	if s == byRow {
		side = tile{row: first, rows: n, columns: 1}
	}
	window.n = 0
	if err := w.execute(b.code[s], side, 1, n); err != nil {
		return err
	}
	window.first, window.n = first, n
	return nil
}

// side returns the elements for a tile of a slot that changes along only one side.
func (w *worker) side(slot int, t tile) unsafe.Pointer {
	s := &w.body.slots[slot]
	first, _ := t.side(s.stage)
	return unsafe.Add(w.at[slot].At, (first-w.windows[s.stage].first)*s.size)
}

// value returns the contiguous elements of value number i on the last tile. They
// must not be changed, and last until the next tile.
func (w *worker) value(i int) unsafe.Pointer { return w.at[w.body.values[i]].At }

// store writes contiguous elements of the given size to a tile of a body's store
// number i.
func (w *worker) store(b *body, i int, t tile, values unsafe.Pointer, size int) {
	w.exchange(storing, b.stores[i], t, t.dense(values, size), size)
}

// redirect has a slot computed in a tile of memory, if its instruction can write there.
func (w *worker) redirect(slot int, a *access, t tile) {
	s, home := &w.body.slots[slot], &w.home[slot]
	home.At, home.Pitch = w.register(slot), 0
	switch to := w.gridAt(a, t, s.size); {
	case to.start == nil || to.inner != s.size:
	case to.outer == t.line()*s.size:
		home.At = to.start
	case !s.dense && s.strides:
		home.At, home.Pitch = to.start, to.outer
	}
}

// bind sets the registers up for a body, and computes its uniform slots.
func (w *worker) bind(b *body) error {
	if w.body == b {
		return nil
	}
	w.body = b
	clear(w.windows[:])
	grow(&w.arena, b.bytes)
	w.home = slices.Grow(w.home[:0], len(b.slots))[:len(b.slots)]
	for s := range b.slots {
		w.home[s] = vector.Operand{At: w.register(s), Step: b.slots[s].size}
	}
	w.at, w.filled = append(w.at[:0], w.home...), slices.Grow(w.filled[:0], len(b.slots))[:len(b.slots)]
	clear(w.filled)
	err := w.execute(b.code[uniform], tile{rows: 1, columns: 1}, 1, 1)
	if err != nil {
		w.unbind()
	}
	return err
}

// unbind drops the pointers that would keep freed arrays alive.
func (w *worker) unbind() {
	if w.body != nil {
		w.body = nil
		clear(w.home)
		clear(w.at)
		clear(w.tables[:cap(w.tables)])
		clear(w.args[:cap(w.args)])
	}
}

func (w *worker) register(slot int) unsafe.Pointer {
	return unsafe.Add(aligned(w.arena), w.body.slots[slot].offset)
}

// execute runs some code on a tile that has the given lines, of n elements each.
func (w *worker) execute(code []instruction, t tile, lines, n int) error {
	count := lines * n
	for i := range code {
		c := &code[i]
		if c.code == ir.Check {
			if bad := bytes.IndexByte(bytesAt(w.at[c.in[0]].At, count), 0); bad >= 0 {
				return w.run.fault(c.number, w.integers(c.in[1], count)[bad], w.integers(c.in[2], count)[bad])
			}
			continue
		}
		for s := c.out; s < c.out+c.results; s++ {
			at, home := &w.at[s], &w.home[s]
			if at.At, at.Pitch, at.Step = home.At, home.Pitch, home.Step; home.Pitch == 0 {
				at.Pitch = n * home.Step
			}
		}
		if c.code == segmentCode {
			w.runSegment(c, lines, n)
			continue
		}
		out := &w.at[c.out]
		size := out.Step
		switch c.code {
		case ir.Apply, ir.Cast:
			w.apply(c, count)
		case ir.Load:
			w.load(c, t, lines, n)
		case ir.Gather:
			w.gather(c, t, out.At, size)
		case ir.Index:
			w.offsets(w.integers(c.out, count), c.access, t)
		case ir.Scalar:
			copyBytes(out.At, unsafe.Pointer(&w.run.frame.Scalars[c.number]), size)
		case ir.Size:
			*(*int64)(out.At) = int64(c.number)
		case ir.Field:
			moveLine(out.At, size, unsafe.Add(w.at[c.in[0]].At, c.number), w.body.slots[c.in[0]].size, count, size)
		case ir.Call:
			if err := w.callInParts(c, count); err != nil {
				return err
			}
		case ir.Block:
			if err := w.drawBlocks(c, count, out.At, size); err != nil {
				return err
			}
		case repeatCode:
			if out.Pitch = 0; w.body.slots[c.out].dense {
				move(grid{out.At, 0, size}, grid{start: w.at[c.in[0]].At}, 1, c.number, size)
			} else {
				out.Step = 0
				splat(out.At, w.at[c.in[0]].At, size)
			}
		case spreadCode:
			w.spread(c, t, lines, n)
		case unpackCode:
			w.unpack(c, t)
		case fieldCode:
			out.At = unsafe.Add(w.at[c.in[0]].At, c.number*count*size)
		case totalsCode:
			out.At, out.Pitch = unsafe.Add(w.totals, c.number), 0
		case runsCode:
			findRuns(unsafe.Slice((*int32)(out.At), n), w.integers(c.in[0], n))
		case linesCode:
			w.gatherLines(c, t, lines, n)
		}
	}
	return nil
}

// apply runs a loop outside a segment, where its operands are contiguous or repeated.
func (w *worker) apply(c *instruction, n int) {
	operands := [4]vector.Operand{w.at[c.out]}
	for i, s := range c.in {
		operands[i+1] = w.at[s]
	}
	if c.loop.Vector != nil {
		c.loop.Vector.Run(1, n, &operands)
	} else {
		c.loop.Plain(n, operands[0].At, operands[1].At, operands[2].At, operands[3].At)
	}
}

func (w *worker) load(c *instruction, t tile, lines, n int) {
	out, dense := &w.at[c.out], w.body.slots[c.out].dense
	switch from := w.gridAt(c.access, t, out.Step); {
	case from.start == nil || c.copied:
	case from.inner == 0 && !dense && moverOf(out.Step) != nil:
		w.repeatAlong(out, from, lines, n, false)
		return
	case from.inner != out.Step:
	case from.outer == t.line()*out.Step:
		out.At = from.start
		return
	case !dense:
		out.At, out.Pitch = from.start, from.outer
		return
	}
	w.exchange(loading, c.access, t, t.dense(out.At, out.Step), out.Step)
}

// spread runs a [spreadCode] instruction.
func (w *worker) spread(c *instruction, t tile, lines, n int) {
	b, out, side := w.body, &w.at[c.out], w.side(c.in[0], t)
	size, dense := out.Step, b.slots[c.out].dense
	switch along := b.slots[c.in[0]].stage == b.inner(); {
	case !along:
		w.repeatAlong(out, grid{side, size, 0}, lines, n, dense)
	case lines == 1:
		out.At = side
	case b.repeatsLines(c) && n == b.length(b.inner()) && out.At == w.register(c.out):
		if w.filled[c.out] < lines {
			w.filled[c.out] = lines
			move(gridOf(*out), grid{side, 0, size}, lines, n, size)
		}
	case dense:
		w.filled[c.out] = 0
		move(gridOf(*out), grid{side, 0, size}, lines, n, size)
	default:
		out.At, out.Pitch = side, 0
	}
}

// repeatAlong fills a register with an element for each line. One vector of it will do, if that is less.
func (w *worker) repeatAlong(out *vector.Operand, from grid, lines, n int, dense bool) {
	size := out.Step
	if !dense && n*size > vector.Splat {
		n, out.Pitch, out.Step = vector.Splat/size, vector.Splat, 0
	}
	move(grid{out.At, out.Pitch, size}, from, lines, n, size)
}

func (w *worker) integers(slot, n int) []int64 { return unsafe.Slice((*int64)(w.at[slot].At), n) }

// arguments lists the memory of a function's arguments and results.
func (w *worker) arguments(c *instruction) (args, results []unsafe.Pointer) {
	w.args = w.args[:0]
	for _, s := range c.in {
		w.args = append(w.args, w.at[s].At)
	}
	for _, result := range w.at[c.out : c.out+c.results] {
		w.args = append(w.args, result.At)
	}
	return w.args[:len(c.in):len(c.in)], w.args[len(c.in):]
}

// callInParts runs a function on n elements, and can be interrupted between the parts.
func (w *worker) callInParts(c *instruction, n int) error {
	args, results := w.arguments(c)
	for part := callsAtOnce(c.function); n > part && w.run.ctx.Done() != nil; n -= part {
		if err := w.call(c.function, part, args, results); err != nil {
			return err
		}
		if err := w.interrupted(); err != nil {
			return err
		}
		for i, s := range c.in {
			args[i] = unsafe.Add(args[i], part*w.body.slots[s].size)
		}
		for i := range results {
			results[i] = unsafe.Add(results[i], part*w.body.slots[c.out+i].size)
		}
	}
	return w.call(c.function, n, args, results)
}

func (w *worker) gather(c *instruction, t tile, out unsafe.Pointer, size int) {
	base, picked := w.run.base(c.access.buffer, c.access.shift), w.integers(c.in[0], t.count())
	if c.access.stage() == uniform {
		gatherTable(out, base, []int64{int64(c.access.offset)}, picked, size)
		return
	}
	offsets := w.table(len(picked))
	w.offsets(offsets, c.access, t)
	for i, offset := range picked {
		offsets[i] += offset
	}
	gather(out, base, offsets, size)
}

// drawBlocks runs a block function once for each run of positions in one block.
func (w *worker) drawBlocks(c *instruction, n int, out unsafe.Pointer, size int) error {
	positions, length := w.integers(c.in[0], n), int64(c.function.Block)
	most := min(n, n/int(length)+2)
	numbers := unsafe.Slice((*int64)(grow(&w.lines, 8*most)), most)
	blocks := grow(&w.blocks, most*int(length)*size)
	args, results := w.arguments(c)
	args[0], results[0] = unsafe.Pointer(&numbers[0]), blocks

	if c.rising && !w.body.down && positions[n-1]-positions[0] == int64(n-1) || consecutive(positions) {
		first := positions[0] / length
		numbers = numbers[:positions[n-1]/length-first+1]
		for i := range numbers {
			numbers[i] = first + int64(i)
		}
		if positions[0]%length == 0 && int64(n)%length == 0 {
			results[0] = out
			return w.call(c.function, len(numbers), args, results)
		}
		err := w.call(c.function, len(numbers), args, results)
		copyBytes(out, unsafe.Add(blocks, int(positions[0]%length)*size), n*size)
		return err
	}

	for done := 0; done < n; {
		offsets, count := w.table(n)[:0], 0
		for _, position := range positions[done:] {
			if number := position / length; count == 0 || numbers[count-1] != number {
				if count == most {
					break
				}
				numbers[count] = number
				count++
			}
			offsets = append(offsets, (int64(count-1)*length+position%length)*int64(size))
		}
		if err := w.call(c.function, count, args, results); err != nil {
			return err
		}
		gather(unsafe.Add(out, done*size), blocks, offsets, size)
		done += len(offsets)
	}
	return nil
}

func consecutive(positions []int64) bool {
	first := positions[0]
	for i, position := range positions {
		if position != first+int64(i) {
			return false
		}
	}
	return true
}
