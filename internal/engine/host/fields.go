package host

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/clove/clove/internal/codegen/ir"
)

// Where the planner has unrolled a short last axis, as of coordinates or colours, each point loads or
// stores the fields of a small record. Those move together, as a transposition.

// mostFields is the length of the longest record.
const mostFields = 32

// record is the accesses, by their numbers in some list, to the fields of one record.
type record struct {
	members []int
	// first is the access with the lowest offset, and there are so many fields of a size.
	first        *access
	fields, size int
}

func (r *record) field(a *access) int { return (a.offset - r.first.offset) / r.size }

// records groups accesses of the given sizes, whose lines run along the columns. It skips those that are nil.
func records(accesses []*access, sizes []int) (all []record) {
	order := make([]int, 0, len(accesses))
	for i, a := range accesses {
		if a != nil && (sizes[i] == 4 || sizes[i] == 8) && moverOf(sizes[i]) != nil {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(i, j int) int { return accesses[i].offset - accesses[j].offset })
	latest := map[string]int{}
	for _, i := range order {
		a, size := accesses[i], sizes[i]
		step, key := a.columns.step(), fmt.Sprint(a.buffer, a.shift, a.rows, a.columns, size, a.offset%size)
		if step < 2*size || step > mostFields*size || step%size != 0 || a.columns.length() < shortLine {
			continue
		}
		if at, ok := latest[key]; !ok || a.offset-all[at].first.offset >= step {
			latest[key], all = len(all), append(all, record{first: a, fields: step / size, size: size})
		}
		all[latest[key]].members = append(all[latest[key]].members, i)
	}
	// A few fields of a long record are faster one by one.
	return slices.DeleteFunc(all, func(r record) bool { return r.fields > 4 && 3*len(r.members) < r.fields })
}

// unpackRecords replaces the loads of each record with an [unpackCode] and a [fieldCode] for each.
func (b *body) unpackRecords() {
	code := b.code[everywhere]
	accesses, sizes := make([]*access, len(code)), make([]int, len(code))
	for i, c := range code {
		if c.code == ir.Load && !b.down {
			accesses[i], sizes[i] = c.access, b.slots[c.out].size
		}
	}
	var unpacks []instruction
	for _, r := range records(accesses, sizes) {
		unpack := instruction{code: unpackCode, access: r.first, out: len(b.slots), results: 1}
		b.slots = append(b.slots, slot{size: r.fields * r.size, stage: everywhere})
		for _, i := range r.members {
			field := r.field(accesses[i])
			code[i].code, code[i].in, code[i].number, code[i].access = fieldCode, []int{unpack.out}, field, nil
			unpack.number = max(unpack.number, field+1)
		}
		unpack.record = &r
		unpacks = append(unpacks, unpack)
	}
	b.code[everywhere] = append(unpacks, code...)
}

// unpack runs an [unpackCode] instruction, which leaves a tile of each field, one after another.
func (w *worker) unpack(c *instruction, t tile) {
	r, out, pitch := c.record, w.at[c.out].At, t.count()*c.record.size
	from := w.gridAt(r.first, t, r.size)
	if from.start == nil || t.columns == 1 {
		for field := range c.number {
			a := *r.first
			a.offset += field * r.size
			w.exchange(loading, &a, t, t.dense(unsafe.Add(out, field*pitch), r.size), r.size)
		}
		return
	}
	for line := range t.rows {
		to, records := grid{unsafe.Add(out, line*t.columns*r.size), pitch, r.size}, grid{from.from(line, 0).start, r.size, from.inner}
		if c.number == r.fields {
			move(to, records, r.fields, t.columns, r.size)
			continue
		}
		// Whole records move faster, but the last may end beyond the array.
		last := t.columns - 1
		move(to, records, r.fields, last, r.size)
		move(to.from(0, last), records.from(0, last), c.number, 1, r.size)
	}
}

// storedRecords lists the records of which a body stores every field.
func (b *body) storedRecords() []record {
	sizes := make([]int, len(b.stores))
	for i := range sizes {
		sizes[i] = b.size(i)
	}
	return slices.DeleteFunc(records(b.stores, sizes), func(r record) bool { return len(r.members) != r.fields })
}

// pack stores a record's fields, by way of room for a tile of each. It reports false if their
// memory is not evenly spaced.
func (w *worker) pack(r *record, t tile, room unsafe.Pointer) bool {
	to, pitch := w.gridAt(r.first, t, r.size), t.count()*r.size
	if to.start == nil || t.columns == 1 {
		return false
	}
	for field, i := range r.members {
		move(t.dense(unsafe.Add(room, field*pitch), r.size), gridOf(w.at[w.body.values[i]]), t.rows, t.columns, r.size)
	}
	for line := range t.rows {
		move(grid{to.from(line, 0).start, to.inner, r.size}, grid{unsafe.Add(room, line*t.columns*r.size), r.size, pitch}, t.columns, r.fields, r.size)
	}
	return true
}
