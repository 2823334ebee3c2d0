package skeleton

const (
	maxRowwiseStages = 4
	// A row of shortRow columns is little work even for one group. Beyond longRow, the rows
	// that are in progress do not stay in the cache.
	shortRow, longRow = 4 << 10, 32 << 10
)

// RowwiseSpec describes several passes over each row of a table: reductions, and then
// perhaps a map. Pass k has the hooks of a reduction or a map, with _k at the end of each
// name, and all have one width. It may load what earlier passes stored for its row.
type RowwiseSpec struct {
	Hooks
	Reductions int
	Map        bool
}

// Rowwise runs such passes in one kernel of a GPU, so that only the first reads a row from
// memory.
type Rowwise struct {
	program
	width  int
	tuning reduceTuning
}

// RowwiseFits reports whether so many passes gain from being one kernel. The bytes are
// those of one item of each reduction.
func RowwiseFits(target Target, t Table, passes, itemBytes int) bool {
	group := min(tune(target, reduceTunings).group, target.GroupSize)
	return target.Tier != CPU && passes <= maxRowwiseStages && group*itemBytes <= target.LocalBytes/2 &&
		(t.Columns <= shortRow || t.Columns <= longRow && t.Rows >= 2*target.Units)
}

// NewRowwise compiles passes that fit.
func NewRowwise(c Compiler, spec RowwiseSpec) (*Rowwise, error) {
	tuning := tune(c.Target(), reduceTunings)
	values := defines{"BATCH": tuning.batch, "REDUCTIONS": spec.Reductions, "MAP": bit(spec.Map)}
	p, err := build(c, spec.Hooks, tuning.group, values, []string{"fold_gpu.cl", "rowwise_gpu.cl"}, "clove_rowwise")
	return &Rowwise{p, max(spec.Width, 1), tuning}, err
}

// Run queues the passes over a table.
func (r *Rowwise) Run(q Queue, t Table) error {
	perRow := r.tuning.perRow(r.program, t.Rows, t.Columns-t.Wide+t.Wide/r.width)
	multiplier, shift := Reciprocal(t.Columns, false)
	return q.Launch(r.kernels[0], divideUp(t.Rows, r.group/perRow), r.group,
		Args{number(t.Rows), number(t.Columns), number(t.Wide), number(log2(perRow)), number(multiplier), number(shift)})
}
