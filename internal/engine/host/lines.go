package host

import (
	"fmt"
	"unsafe"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine/host/loops"
	"github.com/clove/clove/internal/engine/host/vector"
)

// A pad, a roll, a join or a choice of rows is a gather whose offset is the sum of a part for the
// line and a part for the place along it. Each part is then computed for one side of the table, and
// the places that are evenly spaced are moved as one run.

// sumOfParts is an int64 as the sum of one slot, or none, from each stage but the last.
type sumOfParts [everywhere]int

const noSlot = -1

// separation rewrites one body's gathers.
type separation struct {
	*body
	parts map[int]*sumOfParts // by slot; nil for one that is no such sum
	known map[string]int
}

// separate rewrites the gathers that allow it.
func (b *body) separate() {
	if min(b.rows, b.columns) <= 1 {
		return
	}
	p := separation{b, map[int]*sumOfParts{}, map[string]int{}}
	for i := range b.code[everywhere] {
		c := &b.code[everywhere][i]
		if c.code != ir.Gather {
			continue
		}
		if picked := p.split(c.in[0]); picked != nil {
			sum := p.combine(graph.OpAdd, p.splitAccess(c.access), picked)
			starts, places := p.apply(graph.OpAdd, sum[b.outer()], sum[uniform]), sum[b.inner()]
			c.code, c.in = linesCode, []int{starts, places, p.once(instruction{code: runsCode, in: []int{places}}, uniform, graph.Int32)}
		}
	}
}

// once emits an instruction unless it is there.
func (p *separation) once(c instruction, s stage, result graph.Type) int {
	key := fmt.Sprint(c.code, c.op, c.in, c.access, s)
	if _, ok := p.known[key]; !ok {
		c.result = result
		p.known[key] = p.emit(c, s, result)
	}
	return p.known[key]
}

// apply takes a missing slot for 0.
func (p *separation) apply(op graph.Op, x, y int) int {
	in := []int{x, y}
	switch {
	case y == noSlot, x == noSlot && op == graph.OpMul:
		return x
	case x == noSlot && op == graph.OpAdd:
		return y
	case x == noSlot:
		op, in = graph.OpNeg, in[1:]
	}
	return p.once(instruction{code: ir.Apply, op: op, in: in, loop: loops.ApplyIn(vector.Best, op, op.Inputs(graph.Int64))}, uniform, graph.Int64)
}

func (p *separation) combine(op graph.Op, x, y *sumOfParts) *sumOfParts {
	var sum sumOfParts
	for s := range sum {
		sum[s] = p.apply(op, x[s], y[s])
	}
	return &sum
}

func (p *separation) splitAccess(a *access) *sumOfParts {
	parts := [everywhere]*access{byColumn: {rows: still(p.rows), columns: a.columns}, byRow: {rows: a.rows, columns: still(p.columns)}}
	parts[p.outer()].offset = a.offset
	sum := sumOfParts{uniform: noSlot}
	for s := byColumn; s <= byRow; s++ {
		sum[s] = p.once(instruction{code: ir.Index, access: parts[s]}, s, graph.Int64)
	}
	return &sum
}

// split returns the parts of an int64 slot, or nil.
func (p *separation) split(slot int) (sum *sumOfParts) {
	if s := p.slots[slot].stage; s != everywhere {
		sum = &sumOfParts{noSlot, noSlot, noSlot}
		sum[s] = slot
		return sum
	}
	sum, ok := p.parts[slot]
	if ok {
		return sum
	}
	switch c := p.producer(slot); {
	case c.code == ir.Index:
		sum = p.splitAccess(c.access)
	case c.result != graph.Int64:
	case c.op == graph.OpAdd, c.op == graph.OpSub:
		if x, y := p.split(c.in[0]), p.split(c.in[1]); x != nil && y != nil {
			sum = p.combine(c.op, x, y)
		}
	case c.op == graph.OpMul:
		side := graph.Bit(p.slots[c.in[1]].stage == uniform)
		if x, scale := p.split(c.in[1-side]), c.in[side]; x != nil && p.slots[scale].stage == uniform {
			sum = p.combine(c.op, x, &sumOfParts{scale, scale, scale})
		}
	}
	p.parts[slot] = sum
	return sum
}

// findRuns sets each element of ahead to the number of places from there on that are evenly spaced.
func findRuns(ahead []int32, places []int64) {
	run, step := int32(1), int64(0)
	ahead[len(places)-1] = run
	for i := len(places) - 2; i >= 0; i-- {
		if next := places[i+1] - places[i]; next != step {
			run, step = 1, next
		}
		run++
		ahead[i] = run
	}
}

// firstRun is the length and the step of the even run with which some offsets begin.
func firstRun(offsets []int64) (n, step int) {
	if len(offsets) == 1 {
		return 1, 0
	}
	for n, step = 2, int(offsets[1]-offsets[0]); n < len(offsets) && offsets[n]-offsets[n-1] == int64(step); {
		n++
	}
	return n, step
}

// gatherLines runs a [linesCode] instruction.
func (w *worker) gatherLines(c *instruction, t tile, lines, n int) {
	const shortRun = 16 // single elements are faster than runs below this
	base, out := w.run.base(c.access.buffer, c.access.shift), &w.at[c.out]
	starts, places := unsafe.Slice((*int64)(w.side(c.in[0], t)), lines), unsafe.Slice((*int64)(w.side(c.in[1], t)), n)
	ahead, size, runs := unsafe.Slice((*int32)(w.side(c.in[2], t)), n), out.Step, 0
	for i := 0; i < n; i += int(ahead[i]) {
		if runs++; runs*shortRun > n {
			gatherTable(out.At, base, starts, places, size)
			return
		}
	}
	for line := 0; line < lines; {
		height, pitch := firstRun(starts[line:])
		for i := 0; i < n; i += int(ahead[i]) {
			width := min(int(ahead[i]), n-i)
			from := grid{unsafe.Add(base, starts[line]+places[i]), pitch, size}
			if width > 1 {
				from.inner = int(places[i+1] - places[i])
			}
			if height == lines && width == n && from.inner == size && !c.copied && (lines == 1 || !w.body.slots[c.out].dense) {
				out.At, out.Pitch = from.start, pitch
				return
			}
			move(grid{unsafe.Add(out.At, (line*n+i)*size), n * size, size}, from, height, width, size)
		}
		line += height
	}
}
