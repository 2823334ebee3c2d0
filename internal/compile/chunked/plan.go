package chunked

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// Depth is the number of chunks that may be on their way at once.
const Depth = 4

// Limits bound a plan, in bytes.
type Limits struct {
	// Memory is what the device has free.
	Memory int
	// Chunk is what one chunk should take, unless the work cannot be cut that finely.
	Chunk int
}

// Destination is where outputs go.
type Destination uint8

// The destinations. Those other than the device take one output, in the last pass.
const (
	Device Destination = iota
	RowMajor
	// EitherOrder takes row-major or column-major order.
	EitherOrder
)

// Pass does tasks of one domain together.
type Pass struct {
	Tasks []*Task
	// Work estimates the time that the pass takes, in bytes.
	Work float64
	grid grid
	// before has stand-ins for the results of the earlier passes.
	before Resident
}

// Chunks is the number of chunks.
func (p *Pass) Chunks() int { return p.grid.count() }

// Pieces is the number of partial results that each tile of a task has.
func (p *Pass) Pieces(t *Task) int { return p.grid.pieces(t.folded) }

// ColumnMajor reports whether the chunks follow each other in column-major order.
func (p *Pass) ColumnMajor() bool { return p.grid.reversed }

// Chunk is one box of a pass.
type Chunk struct {
	Box   Box
	Loads []Load
	// Bytes is the size of the staging memory that the loads fill.
	Bytes int

	pass     *Pass
	resident Resident
	placed   []Load
}

// Chunk returns chunk number i.
func (p *Pass) Chunk(i int, resident Resident) *Chunk {
	c := &Chunk{Box: p.grid.box(i), pass: p, resident: resident}
	r, _ := c.restricted(standIn(graph.Uint8, []int{anySize}))
	c.placed = r.wanted
	c.Loads, c.Bytes = pack(c.placed)
	return c
}

// Preview returns chunk number i before the earlier passes have run, for its loads alone.
func (p *Pass) Preview(i int) *Chunk { return p.Chunk(i, p.before) }

// Partials returns the partial result of each task, given an array with the staging memory.
func (c *Chunk) Partials(staging *graph.Node) [][]*graph.Node {
	_, partials := c.restricted(staging)
	return partials
}

func (c *Chunk) restricted(staging *graph.Node) (*restrictor, [][]*graph.Node) {
	r := &restrictor{resident: c.resident, staging: staging, placed: c.placed, built: map[part][]*graph.Node{}}
	partials := make([][]*graph.Node, len(c.pass.Tasks))
	for i, t := range c.pass.Tasks {
		partials[i] = t.partial(r, c.Box)
	}
	return r, partials
}

// futureArray stands for an array that a run of the plan will have.
type futureArray struct{ bytes int }

const anySize = 1 << 56

func (a *futureArray) Bytes() int { return a.bytes }

func standIn(t graph.Type, shape []int) *graph.Node {
	return arrayNode(&futureArray{graph.Count(shape) * t.Size()}, t, shape)
}

// Plan returns the passes that compute the outputs, or a [*Refusal]. For the device, each
// output is the node of a task.
func Plan(outputs []*graph.Node, to Destination, limits Limits) ([]*Pass, error) {
	if to == Device {
		for _, n := range outputs {
			if bytesOf(n) > limits.Memory {
				return nil, &Refusal{result: bytesOf(n), free: limits.Memory}
			}
		}
	}
	eager, lazy := choose(outputs, to, limits, false), choose(outputs, to, limits, true)
	passes, refusal := schedule(eager, to, limits)
	if !slices.EqualFunc(eager, lazy, func(a, b *Task) bool { return a.Node == b.Node && a.folded == b.folded }) {
		if others, refused := schedule(lazy, to, limits); refused == nil && (refusal != nil || TotalWork(others) < TotalWork(passes)) {
			return others, nil
		}
	}
	if refusal != nil {
		refusal.free, refusal.unstreamed = limits.Memory, unstreamed(outputs)
		return nil, refusal
	}
	return passes, nil
}

// TotalWork is the sum of the passes' work.
func TotalWork(passes []*Pass) (work float64) {
	for _, p := range passes {
		work += p.Work
	}
	return work
}

// choose returns the tasks, by rising level.
func choose(outputs []*graph.Node, to Destination, limits Limits, lazy bool) []*Task {
	c := chooser{limits: limits, lazy: lazy, seen: map[*graph.Node]dependence{}}
	if to == Device {
		for _, n := range outputs {
			c.keep(n)
		}
	} else {
		c.visit(outputs[0])
		last := fillTask(outputs[0])
		last.leaves, last.level = true, math.MaxInt
		c.tasks = append(c.tasks, last)
	}
	slices.SortStableFunc(c.tasks, func(a, b *Task) int { return cmp.Compare(a.level, b.level) })
	return c.tasks
}

// schedule groups tasks into passes, and gives each its grid.
func schedule(tasks []*Task, to Destination, limits Limits) ([]*Pass, *Refusal) {
	var passes []*Pass
	for _, t := range tasks {
		i := slices.IndexFunc(passes, func(p *Pass) bool { return p.Tasks[0].level == t.level && slices.Equal(p.Tasks[0].domain, t.domain) })
		if i < 0 {
			i, passes = len(passes), append(passes, &Pass{})
		}
		passes[i].Tasks = append(passes[i].Tasks, t)
	}
	// The pool rounds sizes up by as much as a sixteenth, and kernels take a little scratch.
	f := fitter{room: limits.Memory / 8 * 7, chunk: limits.Chunk}
	resident := Resident{}
	for _, p := range passes {
		p.before = maps.Clone(resident)
		if refusal := f.fit(p, to == EitherOrder || !p.Tasks[0].leaves); refusal != nil {
			return nil, refusal
		}
		for _, t := range p.Tasks {
			resident[t.Node] = standIn(t.Node.Type, t.Node.Shape)
			f.room -= bytesOf(t.Node)
		}
	}
	return passes, nil
}
