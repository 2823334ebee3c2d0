package host

import (
	"fmt"
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine/host/loops"
)

const (
	// maxBlock elements make the cost of starting a loop small, and a few registers
	// of them fit the first cache.
	maxBlock = 1024
	// registerBytes is the most that a body's registers should take.
	registerBytes = 128 << 10
	cacheLine     = 64
)

// body is a compiled [ir.Body]. It never changes.
type body struct {
	rows, columns int
	// block is the most elements that a tile may have, a power of two.
	block int
	// cost is the rough work for one element, in additions.
	cost int

	// prologue computes the slots that are the same at every point, and code the rest.
	prologue, code []instruction
	slots          []slot
	// values are the slots that the step consumes.
	values   []int
	accesses []access
	stores   []*access
	// bytes is the size of all registers.
	bytes int
}

// slot is one value of the body. Instructions that only rename a value share its slot.
type slot struct {
	size int
	// uniform marks a value that is the same at every point, and wide one of those
	// that is needed at every point of a tile.
	uniform, wide bool
	// offset is where the slot's register is.
	offset int
}

type instruction struct {
	code   ir.Code
	op     graph.Op
	result graph.Type
	// in are slots, and the results are the slots from out on.
	in           []int
	out, results int
	loop         loops.Loop
	access       *access
	function     *graph.Func
	// number is a scalar's or fault's number, a size, or a field's offset.
	number int
	// copied forbids a load to use memory in place.
	copied bool
	// scales says that the loop reads only one element of in[0].
	scales bool
}

func compile(source *ir.Body) (*body, error) {
	b := &body{rows: source.Rows(), columns: source.Columns(), cost: 1}
	b.accesses = make([]access, len(source.Accesses))
	for i, a := range source.Accesses {
		b.accesses[i] = accessOf(source, a)
	}
	for _, store := range source.Stores {
		b.stores = append(b.stores, &b.accesses[store])
	}
	slotOf := make([]int, len(source.Code))
	for i := range source.Code {
		var err error
		if slotOf[i], err = b.add(source, &source.Code[i], slotOf); err != nil {
			return nil, err
		}
	}
	for _, value := range source.Values {
		b.values = append(b.values, slotOf[value])
	}
	b.fuseProducts()
	b.allocate(maxBlock)
	return b, nil
}

// add compiles one instruction, and returns its slot.
func (b *body) add(source *ir.Body, from *ir.Instr, slotOf []int) (int, error) {
	c := instruction{code: from.Code, result: from.Type, out: len(b.slots), number: from.Ref, function: from.Func}
	uniform, cost := true, 1
	types := make([]graph.Type, len(from.Args))
	for i, arg := range from.Args {
		c.in, types[i] = append(c.in, slotOf[arg]), source.Code[arg].Type
		uniform = uniform && b.slots[slotOf[arg]].uniform
	}
	results := []graph.Param{{Type: from.Type}}
	switch from.Code {
	case ir.Bitcast:
		return c.in[0], nil
	case ir.Result:
		return c.in[0] + from.Ref, nil
	case ir.Check:
		c.out, results = c.in[0], nil
		c.in = c.in[1:]
	case ir.Load, ir.Gather, ir.Index:
		c.access = &b.accesses[from.Ref]
		uniform = uniform && c.access.fixed()
		// One store must not change what the next is about to write.
		c.copied = len(b.stores) > 1 && b.writes(c.access.buffer)
	case ir.Size:
		c.number = source.Sizes[from.Ref]
	case ir.Field:
		c.number = types[0].Fields()[from.Ref].Offset
	case ir.Apply:
		c.op = from.Op
		if c.loop, cost = loops.Apply(from.Op, types), from.Op.Cost(); c.loop == nil {
			return 0, fmt.Errorf("the host engine has no loop for %v of %v", from.Op, types)
		}
	case ir.Cast:
		if c.loop = loops.Cast(types[0], from.Type); c.loop == nil {
			return 0, fmt.Errorf("the host engine cannot convert %v to %v", types[0], from.Type)
		}
	case ir.Call, ir.Block:
		if err := checkLoop(from.Func); err != nil {
			return 0, err
		}
		results, cost = from.Func.Results, max(from.Func.Cost, 1)
	}
	c.results = len(results)
	for _, result := range results {
		b.slots = append(b.slots, slot{size: result.Type.Size(), uniform: uniform})
	}
	if uniform {
		b.prologue = append(b.prologue, c)
	} else {
		b.code = append(b.code, c)
		b.cost += min(cost, taskWork)
	}
	return c.out, nil
}

// writes reports whether the body stores to a buffer.
func (b *body) writes(buffer int) bool {
	return slices.ContainsFunc(b.stores, func(a *access) bool { return a.buffer == buffer })
}

// reads reports whether the body loads from a buffer.
func (b *body) reads(buffer int) bool {
	loads := func(c instruction) bool { return c.access != nil && c.access.buffer == buffer }
	return slices.ContainsFunc(b.prologue, loads) || slices.ContainsFunc(b.code, loads)
}

// allocate gives each slot a register, and chooses a block no larger than the one
// given. A register is used again after the last instruction that reads it, so no
// result overlaps its own arguments.
func (b *body) allocate(block int) {
	b.bytes = 0
	lastUse := make([]int, len(b.slots))
	for i, c := range b.code {
		for _, s := range c.in[graph.Bit(c.scales):] {
			lastUse[s], b.slots[s].wide = i, b.slots[s].uniform
		}
	}
	for _, s := range b.values {
		lastUse[s], b.slots[s].wide = len(b.code), b.slots[s].uniform
	}

	var sizes []int // of an element of each register
	registerOf := make([]int, len(b.slots))
	free := map[int][]int{}
	take := func(s int) {
		size := b.slots[s].size
		if n := len(free[size]); n > 0 {
			registerOf[s], free[size] = free[size][n-1], free[size][:n-1]
			return
		}
		registerOf[s], sizes = len(sizes), append(sizes, size)
	}
	for s := range b.slots {
		if b.slots[s].wide {
			take(s)
		}
	}
	for i, c := range b.code {
		touched := slices.Clone(c.in)
		for s := c.out; s < c.out+c.results; s++ {
			take(s)
			touched = append(touched, s)
		}
		for _, s := range touched {
			if size := b.slots[s].size; lastUse[s] <= i && !b.slots[s].uniform {
				free[size], lastUse[s] = append(free[size], registerOf[s]), len(b.code)
			}
		}
	}

	perElement := 0
	for _, size := range sizes {
		perElement += size
	}
	for b.block = block; b.block > 1 && b.block*perElement > registerBytes; {
		b.block /= 2
	}
	// The line between registers keeps them off the same addresses modulo 4096, on
	// which a processor takes a load to depend on an earlier store.
	place := func(bytes int) (offset int) {
		offset, b.bytes = b.bytes, b.bytes+(ceilDiv(bytes, cacheLine)+1)*cacheLine
		return offset
	}
	offsets := make([]int, len(sizes))
	for register, size := range sizes {
		offsets[register] = place(size * b.largestTile())
	}
	for i := range b.slots {
		if s := &b.slots[i]; s.uniform && !s.wide {
			s.offset = place(s.size)
		} else {
			s.offset = offsets[registerOf[i]]
		}
	}
}

func (b *body) largestTile() int { return max(1, min(b.block, b.rows*b.columns)) }

// size is the size of an element of value number i.
func (b *body) size(i int) int { return b.slots[b.values[i]].size }

// tilesPerTask is how many tiles of the given count make a task.
func (b *body) tilesPerTask(count int) int { return max(1, taskWork/(count*b.cost)) }

// runsDown reports whether more of the body's loads run along the rows' last axis
// than along the columns'.
func (b *body) runsDown() bool {
	votes := 0
	for _, c := range b.code {
		if c.code != ir.Load {
			continue
		}
		// A load that is broadcast one way is cheap either way, and counts for less.
		switch row, column := abs(c.access.rows.step()), abs(c.access.columns.step()); {
		case row == 0 && column == 0:
		case row == 0:
			votes--
		case column == 0:
			votes++
		case row < column:
			votes += 3
		default:
			votes -= 3
		}
	}
	return votes > 0
}
