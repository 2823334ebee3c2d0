package skeleton

import "github.com/clove/clove/internal/compile/graph"

// MarkTile is the number of columns that share one count in a compaction.
const MarkTile = graph.MarkTile

type compactTuning struct {
	group int
	// batch is how many single loads a GPU work-item keeps in flight, and vectors how
	// many wide ones.
	batch, vectors int
	// tiles is how many a group takes.
	tiles int
}

var compactTunings = []tuned[compactTuning]{
	{tier: CPU, values: compactTuning{group: 1, tiles: 8}},
	{tier: GPU, values: compactTuning{group: 256, batch: 8, vectors: 8, tiles: 1}},
}

// compaction is either half of a compaction, compiled.
type compaction struct {
	program
	tiles int
}

func newCompaction(c Compiler, hooks Hooks, values defines, name string) (compaction, error) {
	target := c.Target()
	tuning := tune(target, compactTunings)
	if hooks.Heavy {
		tuning.batch, tuning.vectors = 1, 1
	}
	values["TILE"], values["TILES"] = MarkTile, tuning.tiles
	values["BATCH"] = min(tuning.batch, floorPower(128/hooks.ItemBytes))
	values["VECTORS"] = min(tuning.vectors, 32/max(hooks.Width, 1))
	p, err := build(c, hooks, tuning.group, values, []string{warpFile, tierFile("compact", target)}, name)
	return compaction{p, tuning.tiles}, err
}

func (c *compaction) launch(q Queue, columns int, args Args) error {
	if columns == 0 {
		return nil
	}
	return q.Launch(c.kernels[0], divideUp(columns, c.tiles*MarkTile), c.group, args)
}

// Mark is the first half of a compaction: it evaluates a condition once at each
// column of one row, and records the answers as bits.
type Mark struct{ compaction }

// NewMark compiles the marking of columns. It needs the hook clove_load, whose
// width is at most 16, and, without CLOVE_PARAMS,
//
//	bool clove_marked(clove_item item)
func NewMark(c Compiler, hooks Hooks) (*Mark, error) {
	half, err := newCompaction(c, hooks, defines{"MARKING": 1}, "clove_mark")
	return &Mark{half}, err
}

// Run queues the marking of a table's one row. For each [MarkTile] columns or part
// of that, it writes as many bits to marks, in 32-bit words from the lowest bit up,
// and the number that are set to counts, as an int64.
func (m *Mark) Run(q Queue, t Table, marks, counts Buffer) error {
	return m.launch(q, t.Columns, Args{number(t.Columns), number(t.Wide), buffer(marks), buffer(counts)})
}

// CompactSpec describes the second half of a compaction. It needs the hooks
// clove_load, which gets an item's column, and clove_store, which gets its position
// in the result as the column. It has no wide hooks.
type CompactSpec struct {
	Hooks
	// Partition puts the unmarked items after the marked ones.
	Partition bool
}

// Compact moves the marked items of one row to consecutive positions, in order.
type Compact struct{ compaction }

// NewCompact compiles a compaction.
func NewCompact(c Compiler, spec CompactSpec) (*Compact, error) {
	half, err := newCompaction(c, spec.Hooks, defines{"MARKING": 0, "PARTITION": bit(spec.Partition)}, "clove_compact")
	return &Compact{half}, err
}

// Run queues the compaction. The marks are from [Mark.Run], and ends is the
// inclusive scan of its counts, so the last is the number of marked items.
func (c *Compact) Run(q Queue, columns int, marks, ends Buffer) error {
	return c.launch(q, columns, Args{number(columns), buffer(marks), buffer(ends)})
}
