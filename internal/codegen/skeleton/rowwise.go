package skeleton

import "github.com/clove/clove/internal/compile/plan"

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

// RowwiseLimits says which passes gain from being one kernel. A short row is little work even for
// one group. Beyond a long one, the rows that are in progress do not stay in the cache.
func RowwiseLimits(target Target) plan.RowLimits {
	if target.Tier == CPU {
		return plan.RowLimits{}
	}
	group := min(tune(target, reduceTunings).group, target.GroupSize)
	return plan.RowLimits{Passes: 4, ItemBytes: target.LocalBytes / 2 / group, ShortColumns: 4 << 10, LongColumns: 32 << 10, ManyRows: 2 * target.Units}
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
