package skeleton

import "fmt"

type sortTuning struct {
	// short is the longest row that is not sorted by radix.
	short int
	// group and run are the work-items of a group, and the elements that one takes on
	// a CPU, for short rows.
	group, run int
}

var sortTunings = []tuned[sortTuning]{
	{tier: CPU, values: sortTuning{short: 128, group: 1, run: 16 << 10}},
	{tier: GPU, values: sortTuning{short: 2048, group: 256}},
}

// SortSpec describes a stable sort of each row, by rising key. It needs clove_load
// and the hook
//
//	key clove_key(clove_item item)
//
// whose result is a uint, a ulong above 32 KeyBits, and a ulong2, low half first,
// above 64. It has no bits but those. Without values the sort also needs
// clove_store. With them it needs the type clove_value and
//
//	clove_value clove_load_value(clove_index row, clove_index column)
//	void        clove_store_pair(clove_index row, clove_index column, clove_item item, clove_value value)
//
// An item may be loaded several times, and after others are stored, so the stores
// must not change what the loads give. To carry more than 16 bytes, make the value
// the column, and let the store fetch the rest.
type SortSpec struct {
	// ItemBytes is exact here. The wide hooks are not used.
	Hooks
	// KeyBits is from 1 to 128. Each 8 of them cost a pass.
	KeyBits int
	// ValueBytes is the size of clove_value, or 0 if there are no values.
	ValueBytes int
	// Longest bounds the number of columns, and picks the method. If it is 0, rows of
	// any length are sorted by radix.
	Longest int
	// SpareItem and SpareValue, unless 0, are the bytes for each element of the table in
	// the two buffers of a [Spare]. They are multiples of ItemBytes and ValueBytes.
	SpareItem, SpareValue int
}

// Spare is memory that a sort may work in, which saves it a copy of its items or
// of its values. It is typically where the stores go: a row's share of it is free
// again before the row's first store.
type Spare struct{ Items, Values Buffer }

// Sort orders the rows of a table.
type Sort struct {
	spec SortSpec
	// Long rows have radix, and short ones the rest.
	radix *radix
	program
	length, run int
}

// NewSort compiles a sort.
func NewSort(c Compiler, spec SortSpec) (*Sort, error) {
	if spec.KeyBits < 1 || spec.KeyBits > 128 {
		return nil, fmt.Errorf("a key has from 1 to 128 bits, not %d", spec.KeyBits)
	}
	target := c.Target()
	tuning := tune(target, sortTunings)
	s := &Sort{spec: spec, length: max(ceilPower(spec.Longest), 2), run: tuning.run}
	group, fits := tuning.group, s.length <= tuning.short
	if target.Tier != CPU {
		group = floorPower(min(group, target.GroupSize, target.LocalBytes/(8*(keyBytes(spec.KeyBits)+2))))
		fits = fits && s.length <= 8*group
	}
	var err error
	if spec.Longest > 0 && fits {
		values := spec.defines()
		values["LENGTH"] = s.length
		s.program, err = build(c, spec.Hooks, group, values,
			[]string{"key.cl", "sort.cl", tierFile("sort", target)}, "clove_sort_short")
		if err != nil || s.group == group {
			return s, err
		}
	}
	s.radix, err = newRadix(c, spec)
	return s, err
}

func (spec SortSpec) defines() defines {
	return defines{"KEY_BITS": spec.KeyBits, "VALUES": bit(spec.ValueBytes > 0), "HEAVY": bit(spec.Heavy)}
}

// Run queues the sort of a table.
func (s *Sort) Run(q Queue, t Table, spare Spare) error {
	switch {
	case t.Rows == 0 || t.Columns == 0:
		return nil
	case s.spec.Longest > 0 && t.Columns > s.spec.Longest:
		return fmt.Errorf("a sort for rows of up to %d items was given %d", s.spec.Longest, t.Columns)
	case s.radix != nil:
		return s.radix.run(q, t, spare)
	case s.target.Tier == CPU:
		band := divideUp(s.run, t.Columns)
		return q.Launch(s.kernels[0], divideUp(t.Rows, band), s.group, Args{number(t.Rows), number(t.Columns), number(band)})
	}
	return q.Launch(s.kernels[0], divideUp(t.Rows, 8*s.group/s.length), s.group, Args{number(t.Rows), number(t.Columns)})
}
