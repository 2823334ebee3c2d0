package host

import (
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/engine/host/vector"
)

const (
	// busyBytes is the most that a tile's computed values should take, so that they stay in the
	// first cache, and registerBytes is the most for all its registers.
	busyBytes     = 32 << 10
	registerBytes = 256 << 10
	// leastBlock elements are worth a loop, even from the second cache.
	leastBlock = 512
	// windowBytes is the most memory for values that are computed once for a whole side of the table.
	windowBytes = 1 << 20
	// A line shorter than shortLine is not worth a loop of its own, so all values are kept contiguous.
	shortLine = 48
)

// connectStages puts an instruction between each value and those who read it in a later stage.
// It also marks the slots that some reader needs contiguous.
func (b *body) connectStages() {
	type link struct {
		slot  int
		to    stage
		dense bool
	}
	links := map[link]int{}
	connect := func(from int, to stage, dense bool) int {
		source := b.slots[from]
		if source.stage != uniform && (to != everywhere || b.length(b.inner()) < shortLine) {
			dense = true
		}
		if source.stage == to {
			b.slots[from].dense = source.dense || dense
			return from
		}
		dense = dense || moverOf(source.size) == nil
		key := link{from, to, dense}
		if _, ok := links[key]; !ok {
			c := instruction{code: spreadCode, in: []int{from}, out: len(b.slots), results: 1}
			if source.stage == uniform {
				c.code, c.number, to = repeatCode, int(to), uniform
			}
			links[key] = c.out
			b.slots = append(b.slots, slot{size: source.size, stage: to, dense: dense})
			b.code[to] = append(b.code[to], c)
		}
		return links[key]
	}
	for s := byColumn; s <= everywhere; s++ {
		code := b.code[s]
		b.code[s] = nil
		for _, c := range code {
			for i := 0; i < len(c.in) && c.code != linesCode; i++ {
				c.in[i] = connect(c.in[i], s, c.loop.Vector == nil)
			}
			if c.loop.Vector != nil {
				b.slots[c.out].strides = true
			}
			if s != everywhere || b.length(b.inner()) < shortLine {
				for out := range c.results {
					b.slots[c.out+out].dense = true
				}
			}
			b.code[s] = append(b.code[s], c)
		}
	}
	for i, value := range b.values {
		b.values[i] = connect(value, everywhere, i >= len(b.strided) || !b.strided[i])
	}
}

// borrows reports whether an instruction's result is mostly read where it already is.
func (b *body) borrows(c *instruction) bool {
	switch c.code {
	case ir.Load:
		along := c.access.columns.step()
		if b.down {
			along = c.access.rows.step()
		}
		return (along == b.slots[c.out].size || along == 0 && !b.slots[c.out].dense) && b.length(b.inner()) >= shortLine
	case totalsCode, fieldCode:
		return true
	case spreadCode:
		return !b.slots[c.out].dense
	}
	return false
}

// repeatsLines reports whether an instruction fills a register with copies of a short line. It
// keeps that register, since the next tile is likely to want the same.
func (b *body) repeatsLines(c *instruction) bool {
	return c.code == spreadCode && b.slots[c.in[0]].stage == b.inner() && b.length(b.inner()) < shortLine
}

// isStored reports whether a slot is likely to be computed right where a map stores it.
func (b *body) isStored(slot int) bool {
	i := slices.Index(b.values, slot)
	return i >= 0 && i < min(len(b.strided), len(b.stores)) && b.stores[i].columns.step() == b.slots[slot].size
}

// register is the memory for one slot at a time.
type register struct {
	stage stage
	size  int
	// idle ones are seldom written. They are kept apart, so that the others stay in the cache.
	idle bool
}

// assign gives the slots of the stages that loop their registers. One is used again after the last
// instruction that reads it, so no result overlaps its own arguments.
func (b *body) assign() (registers []register, registerOf []int) {
	const forever = -1
	lastUse := make([]int, len(b.slots))
	for s, code := range b.code {
		for i, c := range code {
			for _, in := range c.in {
				if lastUse[in] = i; b.slots[in].stage != stage(s) {
					lastUse[in] = forever
				}
			}
		}
	}
	for _, value := range b.values {
		lastUse[value] = forever
	}
	for i := range b.code[everywhere] {
		if c := &b.code[everywhere][i]; b.repeatsLines(c) || c.code == unpackCode {
			lastUse[c.out] = forever
		}
	}
	registerOf = make([]int, len(b.slots))
	for s := byColumn; s <= everywhere; s++ {
		free := map[register][]int{}
		release := func(slot, i int) {
			if b.slots[slot].stage == s && lastUse[slot] != forever && lastUse[slot] <= i {
				r := registerOf[slot]
				free[registers[r]], lastUse[slot] = append(free[registers[r]], r), forever
			}
		}
		for i := range b.code[s] {
			c := &b.code[s][i]
			for out := c.out; out < c.out+c.results; out++ {
				kind := register{s, b.slots[out].size, b.borrows(c) || b.isStored(out)}
				if n := len(free[kind]); n > 0 && !b.repeatsLines(c) {
					registerOf[out], free[kind] = free[kind][n-1], free[kind][:n-1]
				} else {
					registerOf[out], registers = len(registers), append(registers, kind)
				}
			}
			for out := c.out; out < c.out+c.results; out++ {
				release(out, i)
			}
			for _, in := range c.in {
				release(in, i)
			}
		}
	}
	return registers, registerOf
}

// allocate places the registers, and shrinks the block until they fit.
func (b *body) allocate() {
	registers, registerOf := b.assign()
	var perElement [everywhere + 1]int
	busy := 0
	for _, r := range registers {
		if perElement[r.stage] += r.size; r.stage == everywhere && !r.idle {
			busy += r.size
		}
	}
	for _, c := range b.code[uniform] {
		if c.code == repeatCode && b.slots[c.out].dense {
			perElement[c.number] += b.slots[c.out].size
		}
	}
	all := busy + (perElement[everywhere]-busy+perElement[byRow]+perElement[byColumn])/4
	for b.block > 1 && b.block*all > registerBytes || b.block > leastBlock && b.block*busy > busyBytes {
		b.block /= 2
	}
	for s := range b.windows {
		b.windows[s] = max(1, min(b.block, b.length(stage(s))))
	}
	if side := b.inner(); b.length(side)*perElement[side] <= windowBytes && b.length(side) <= 32*maxBlock {
		b.windows[side] = max(1, b.length(side))
	}

	// The line between registers keeps them off the same addresses modulo 4096, on
	// which a processor takes a load to depend on an earlier store.
	place := func(bytes int) (offset int) {
		offset, b.bytes = b.bytes, b.bytes+(ceilDiv(bytes, cacheLine)+1)*cacheLine
		return offset
	}
	offsets := make([]int, len(registers))
	for i, r := range registers {
		offsets[i] = place(r.size * b.windows[r.stage])
	}
	for s, code := range b.code {
		for i, c := range code {
			for out := c.out; out < c.out+c.results; out++ {
				switch slot := &b.slots[out]; {
				case stage(s) != uniform:
					slot.offset = offsets[registerOf[out]]
				case c.code != repeatCode:
					slot.offset = place(slot.size)
				case slot.dense:
					code[i].number = b.windows[c.number]
					slot.offset = place(slot.size * code[i].number)
				default:
					slot.offset = place(vector.Splat)
				}
			}
			// One store must not change what the next is about to write.
			if c.access != nil && len(b.stores) > 1 && slices.Contains(b.values, c.out) {
				code[i].copied = slices.ContainsFunc(b.stores, func(a *access) bool { return a.buffer == c.access.buffer })
			}
		}
	}
}
