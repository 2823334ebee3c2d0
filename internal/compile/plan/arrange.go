package plan

import (
	"cmp"
	"slices"
)

// minCrossed is the least length, on both axes, at which tiles pay.
const minCrossed = 16

// arrange gives a lowered kernel its rows and columns, in as few axes as it can.
func (k *kernel) arrange() {
	b := k.step.Body
	if b == nil {
		return
	}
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
			b.Accesses[main].sortAxes(columns)
		}
		b.keep(b.merge(rows), b.merge(columns))
		return
	}
	b.Accesses[b.Stores[0]].sortAxes(rows)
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
func (a Access) sortAxes(axes []int) {
	slices.SortStableFunc(axes, func(i, j int) int { return cmp.Compare(abs(a.Strides[j]), abs(a.Strides[i])) })
}

// MainLoad returns the access of the load that reads the most bytes, or -1.
func (b *Body) MainLoad() int {
	main, most := -1, 0
	for _, instr := range b.Code {
		if instr.Code != Load && instr.Code != Gather {
			continue
		}
		bytes := instr.Type.Size()
		for axis, stride := range b.Accesses[instr.Ref].Strides {
			if stride != 0 {
				bytes *= b.Shape[axis]
			}
		}
		if bytes > most {
			main, most = instr.Ref, bytes
		}
	}
	return main
}

// merge folds each axis into the next wherever every access steps over both as
// over one, and returns the axes that remain.
func (b *Body) merge(axes []int) (merged []int) {
	for _, axis := range axes {
		if last := len(merged) - 1; last >= 0 && !slices.ContainsFunc(b.Accesses, func(a Access) bool {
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
func (b *Body) crossing(rows []int, column int) int {
	for _, instr := range b.Code {
		if instr.Code != Load || b.Shape[column] < minCrossed {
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
func (b *Body) keep(rows, columns []int) {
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
