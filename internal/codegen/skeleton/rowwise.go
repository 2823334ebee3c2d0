package skeleton

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/internal/compile/plan"
)

type rowwiseTuning struct {
	// A GPU's group has this many work-items, or up to largestGroup if one row needs them.
	group, largestGroup int
	// share is how many elements a GPU work-item usually takes, and shareBytes the most that it should keep of them.
	share, shareBytes int
	// run is about how many elements a CPU work-item takes.
	run int
	// A short row is little work even for one group. Beyond a long one, the rows that are in
	// progress do not stay in the cache.
	short, long int
}

var rowwiseTunings = []tuned[rowwiseTuning]{
	{tier: CPU, values: rowwiseTuning{group: 1, run: 32 << 10, short: 32 << 10, long: 128 << 10}},
	{tier: GPU, values: rowwiseTuning{group: 256, largestGroup: 256, share: 16, shareBytes: 128, short: 8 << 10, long: 32 << 10}},
	{tier: GPU, vendor: intel, values: rowwiseTuning{group: 256, largestGroup: 256, share: 8, shareBytes: 64, short: 8 << 10, long: 32 << 10}},
	{tier: NVIDIA, values: rowwiseTuning{group: 256, largestGroup: 1024, share: 16, shareBytes: 128, short: 8 << 10, long: 64 << 10}},
}

// stackBytes is what a CPU work-item has for the work of its row.
const stackBytes = 256 << 10

// RowwiseLimits says which passes gain from being one kernel, on a device with or without float64.
func RowwiseLimits(target Target, float64 bool) plan.RowLimits {
	t := tune(target, rowwiseTunings)
	l := plan.RowLimits{Passes: 8, ShortColumns: t.short, LongColumns: t.long, ManyRows: 2 * target.Units}
	if target.Tier == CPU {
		// Its running sums are chains, which in float32 would lose precision.
		l.ItemBytes, l.KeptBytes, l.WorkBytes, l.Scans = 512, stackBytes, stackBytes, float64
		return l
	}
	l.ItemBytes, l.KeptBytes = target.LocalBytes/2/min(t.group, target.GroupSize), t.shareBytes*min(t.largestGroup, target.GroupSize)
	l.WorkBytes, l.Scans = 1<<30, true
	return l
}

// RowwiseSpec describes several passes over each row of a table. Its hooks are in kernels/rowwise.cl.
// On a GPU the width divides the columns, and on a CPU it is no more than they are.
type RowwiseSpec struct {
	Hooks
	plan.Rows
	Table Table
	// KeptBytes is the most that a pass keeps of an element.
	KeptBytes int
}

// Rowwise runs such passes in one kernel, so that a row is read from memory once.
type Rowwise struct {
	program
	table Table
	// perRow is how many of a GPU's work-items share a row, and band how many rows a group takes.
	perRow, band int
}

// NewRowwise compiles passes that are within the [RowwiseLimits]. The source depends on the length
// of a row only through the size of a work-item's share.
func NewRowwise(c Compiler, spec RowwiseSpec) (r *Rowwise, err error) {
	target := c.Target()
	tuning := tune(target, rowwiseTunings)
	r, spec.Width = &Rowwise{table: spec.Table}, max(spec.Width, 1)
	spec.Source += spec.passes()
	values := defines{"KEPT": bit(spec.Kept), "SCANS": bit(slices.ContainsFunc(spec.Passes, func(p plan.RowPass) bool { return p.Running }))}
	if target.Tier == CPU {
		r.band, values["EACH"] = divideUp(tuning.run, spec.Table.Columns), divideUp(stackBytes/max(spec.WorkBytes, 1), spec.Width)
		r.program, err = build(c, spec.Hooks, 1, values, []string{"rowwise.cl", "rowwise_cpu.cl"}, "clove_rowwise")
		return r, err
	}
	for limit := floorPower(min(tuning.largestGroup, target.GroupSize)); ; limit = r.group {
		r.perRow, values["EACH"], values["SURE"] = tuning.divide(spec, target, limit)
		group := min(max(tuning.group, r.perRow), limit)
		values["ONE_WARP"] = bit(r.perRow <= target.warp())
		r.program, err = build(c, spec.Hooks, group, values, []string{warpFile, "rowwise.cl", "rowwise_gpu.cl"}, "clove_rowwise")
		if r.band = r.group / r.perRow; err != nil || r.group == group {
			return r, err
		}
	}
}

// passes defines CLOVE_PASSES.
func (spec RowwiseSpec) passes() string {
	var text strings.Builder
	text.WriteString("#define CLOVE_PASSES")
	for i, pass := range spec.Passes {
		switch {
		case pass.Running:
			fmt.Fprintf(&text, " CLOVE_SCAN(%d, %d, %d)", i, i+1, bit(pass.Monotone()))
		case len(pass.Folds) > 0:
			fmt.Fprintf(&text, " CLOVE_REDUCE(%d, %d)", i, i+1)
		default:
			fmt.Fprintf(&text, " CLOVE_MAP(%d, %d)", i, i+1)
		}
	}
	return text.String() + "\n"
}

// divide returns how many work-items share a row, up to a limit. Each has room for some chunks of the
// width, of which the first few are sure to be within the row.
func (t rowwiseTuning) divide(spec RowwiseSpec, target Target, limit int) (perRow, each, sure int) {
	// Shares are 1, 2, 3, 4, 6, 8, … grains, so that there are few sizes of them.
	grain := max(4, spec.Width)
	grains := divideUp(spec.Table.Columns, grain)
	most := max(t.shareBytes/max(spec.KeptBytes, 4)/grain, 1)
	usual := min(max(t.share/grain, 1), most)
	if !spec.Kept {
		// The larger the groups, the fewer rows the cache must hold.
		return min(limit, ceilPower(divideUp(grains, usual))), max(usual*grain/spec.Width/(1+bit(spec.Width == 1)), 1), 0
	}
	perRow = ceilPower(divideUp(grains, usual))
	// Larger shares are worth a row that needs no barrier, or no larger group.
	if (perRow == 2*target.warp() || perRow > t.group) && divideUp(grains, perRow/2) <= most {
		perRow /= 2
	}
	// Smaller ones fill a memory transaction, or a device that has few rows.
	for perRow < grains && (perRow*spec.Width < 32 || perRow < t.group && spec.Table.Rows*perRow < target.Units*t.group) {
		perRow *= 2
	}
	perRow = min(perRow, limit)
	share := divideUp(grains, perRow)
	step := max(ceilPower(share)/4, 1)
	share = divideUp(share, step) * step
	return perRow, share * grain / spec.Width, (share - step) * grain / spec.Width
}

// Run queues the passes.
func (r *Rowwise) Run(q Queue) error {
	last := r.band
	if r.target.Tier != CPU {
		last = log2(r.perRow)
	}
	return q.Launch(r.kernels[0], divideUp(r.table.Rows, r.band), r.group, Args{number(r.table.Rows), number(r.table.Columns), number(last)})
}
