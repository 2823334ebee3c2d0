package host

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/clove/clove/internal/codegen/ir"
)

// registers is a worker's memory for evaluating a body.
type registers struct {
	// body is what the rest is set up for, until the step ends.
	body  *body
	arena []uint64
	// home is where each slot is computed, and at is where it is now, which for a
	// load may be the array itself.
	home, at []unsafe.Pointer
	args     []unsafe.Pointer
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
	return w.execute(b.code, t)
}

// value returns the contiguous elements of value number i on the last tile. They
// must not be changed, and last until the next tile.
func (w *worker) value(i int) unsafe.Pointer { return w.at[w.body.values[i]] }

// store writes contiguous elements of the given size to a tile of a body's store
// number i.
func (w *worker) store(b *body, i int, t tile, values unsafe.Pointer, size int) {
	switch to := w.inPlace(b.stores[i], t, size); to {
	case values:
	case nil:
		w.exchange(storing, b.stores[i], t, values, size)
	default:
		copyBytes(to, values, t.count()*size)
	}
}

// bind sets the registers up for a body, and computes its uniform slots.
func (w *worker) bind(b *body) error {
	if w.body == b {
		return nil
	}
	w.body = b
	grow(&w.arena, b.bytes)
	w.home = slices.Grow(w.home[:0], len(b.slots))[:len(b.slots)]
	for s := range b.slots {
		w.home[s] = w.register(s)
	}
	w.at = append(w.at[:0], w.home...)
	if err := w.execute(b.prologue, tile{rows: 1, columns: 1}); err != nil {
		w.unbind()
		return err
	}
	for i := range b.slots {
		if s := &b.slots[i]; s.wide {
			copyBytes(w.home[i], w.at[i], s.size)
			repeat(w.home[i], b.largestTile(), s.size)
			w.at[i] = w.home[i]
		}
	}
	return nil
}

// unbind drops the pointers that would keep freed arrays alive.
func (w *worker) unbind() {
	if w.body != nil {
		w.body = nil
		clear(w.home)
		clear(w.at)
		clear(w.args[:cap(w.args)])
	}
}

func (w *worker) register(slot int) unsafe.Pointer {
	return unsafe.Pointer(&w.arena[w.body.slots[slot].offset/8])
}

func (w *worker) execute(code []instruction, t tile) error {
	n := t.count()
	for i := range code {
		c := &code[i]
		if c.code == ir.Check {
			if bad := bytes.IndexByte(bytesAt(w.at[c.in[0]], n), 0); bad >= 0 {
				return w.run.fault(c.number, w.integers(c.in[1], n)[bad], w.integers(c.in[2], n)[bad])
			}
			continue
		}
		out, size := w.home[c.out], w.body.slots[c.out].size
		w.at[c.out] = out
		switch c.code {
		case ir.Apply, ir.Cast:
			var in [3]unsafe.Pointer
			for j, s := range c.in {
				in[j] = w.at[s]
			}
			c.loop(n, out, in[0], in[1], in[2])
		case ir.Load:
			if array := w.inPlace(c.access, t, size); array != nil && !c.copied {
				w.at[c.out] = array
			} else {
				w.exchange(loading, c.access, t, out, size)
			}
		case ir.Gather:
			w.gather(c, t, out, size)
		case ir.Index:
			w.offsets(w.integers(c.out, n), c.access, t)
		case ir.Scalar:
			copyBytes(out, unsafe.Pointer(&w.run.frame.Scalars[c.number]), size)
		case ir.Size:
			*(*int64)(out) = int64(c.number)
		case ir.Field:
			moveLine(out, size, unsafe.Add(w.at[c.in[0]], c.number), w.body.slots[c.in[0]].size, n, size)
		case ir.Call:
			copy(w.at[c.out:c.out+c.results], w.home[c.out:])
			if err := w.callInParts(c, n); err != nil {
				return err
			}
		case ir.Block:
			if err := w.drawBlocks(c, n, out, size); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *worker) integers(slot, n int) []int64 { return unsafe.Slice((*int64)(w.at[slot]), n) }

// arguments lists the memory of a function's arguments and results.
func (w *worker) arguments(c *instruction) (args, results []unsafe.Pointer) {
	w.args = w.args[:0]
	for _, s := range c.in {
		w.args = append(w.args, w.at[s])
	}
	w.args = append(w.args, w.home[c.out:c.out+c.results]...)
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
	if c.access.fixed() && c.access.offset == 0 {
		gather(out, base, picked, size)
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

	if consecutive(positions) {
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
