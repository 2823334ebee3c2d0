package plan

import (
	"cmp"
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
)

// minCrossed is the least length, on both axes, at which tiles pay.
const minCrossed = 16

// arrange gives each kernel its rows and columns, in as few axes as it can.
func (p *planner) arrange() {
	for _, k := range p.kernels {
		if k.step.Body != nil {
			table{k.step.Body}.arrange(k)
		}
	}
}

// table is a body whose axes are being arranged.
type table struct{ *ir.Body }

func (b table) arrange(k *kernel) {
	var rows, columns []int
	for axis, n := range k.shape {
		switch {
		case n == 1:
		case len(k.jobs) > 0 && k.jobs[0].Job.Axes.Has(axis):
			columns = append(columns, axis)
		default:
			rows = append(rows, axis)
		}
	}
	b.Shape = slices.Clone(k.shape)
	if len(k.jobs) > 0 {
		if main := b.MainLoad(); main >= 0 && k.jobs[0].Job.Unordered {
			sortAxes(b.Accesses[main], columns)
		}
		b.keep(b.merge(rows), b.merge(columns))
		return
	}
	sortAxes(b.Accesses[b.Stores[0]], rows)
	if rows = b.merge(rows); len(rows) > 0 {
		rows, columns = rows[:len(rows)-1], []int{rows[len(rows)-1]}
		if i := b.crossing(rows, columns[0]); i >= 0 {
			axis := rows[i]
			rows, b.Crossed = append(slices.Delete(rows, i, i+1), axis), true
		}
	}
	b.keep(rows, columns)
}

// sortAxes puts axes in the order of memory.
func sortAxes(a ir.Access, axes []int) {
	slices.SortStableFunc(axes, func(i, j int) int { return cmp.Compare(abs(a.Strides[j]), abs(a.Strides[i])) })
}

// merge folds each axis into the next wherever every access steps over both as
// over one, and returns the axes that remain.
func (b table) merge(axes []int) (merged []int) {
	for _, axis := range axes {
		if last := len(merged) - 1; last >= 0 && !slices.ContainsFunc(b.Accesses, func(a ir.Access) bool {
			return a.Strides[merged[last]] != a.Strides[axis]*b.Shape[axis]
		}) {
			b.Shape[axis] *= b.Shape[merged[last]]
			merged = merged[:last]
		}
		merged = append(merged, axis)
	}
	return merged
}

// crossing finds the row axis along which a load is dense, if it is sparse along
// the columns, or returns -1.
func (b table) crossing(rows []int, column int) int {
	for _, instr := range b.Code {
		if instr.Code != ir.Load || b.Shape[column] < minCrossed {
			continue
		}
		strides, dense := b.Accesses[instr.Ref].Strides, 4*instr.Type.Size()
		for i, axis := range rows {
			if b.Shape[axis] >= minCrossed && strides[axis] != 0 && abs(strides[axis]) <= dense && abs(strides[column]) > dense {
				return i
			}
		}
	}
	return -1
}

// keep drops all other axes. An empty side gets one axis of length 1.
func (b table) keep(rows, columns []int) {
	if len(rows) == 0 {
		rows = []int{-1}
	}
	if len(columns) == 0 {
		columns = []int{-1}
	}
	pick := func(from []int, missing int) (picked []int) {
		for _, axis := range slices.Concat(rows, columns) {
			if axis < 0 {
				picked = append(picked, missing)
			} else {
				picked = append(picked, from[axis])
			}
		}
		return picked
	}
	for i := range b.Accesses {
		b.Accesses[i].Strides = pick(b.Accesses[i].Strides, 0)
	}
	b.Shape, b.Split = pick(b.Shape, 1), len(rows)
}

func abs(n int) int { return max(n, -n) }
