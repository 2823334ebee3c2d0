package skeleton

type pickTuning struct {
	// group is at most the number of bins.
	group int
	// each is the number of items for a work-item, below which a group shrinks.
	each int
	// solo is the longest row that one group searches sooner than several kernels start.
	solo int
	// tile is the least number of items that is worth a group, a multiple of 8 groups.
	tile int
	// groupsPerUnit is how many groups it takes to keep one unit busy.
	groupsPerUnit int
	// batch is the most rows that are searched at a time, which bounds working memory.
	batch int
}

var pickTunings = []tuned[pickTuning]{
	{tier: CPU, values: pickTuning{group: 1, each: 1, solo: 16 << 10, tile: 16 << 10, groupsPerUnit: 4, batch: 256}},
	{tier: GPU, values: pickTuning{group: 256, each: 16, solo: 64 << 10, tile: 4096, groupsPerUnit: 8, batch: 8192}},
}

// PickSpec describes a search for the items that a stable sort would put first in each
// row. It needs the hooks clove_load and clove_key of a [SortSpec], and
//
//	void clove_store_column(clove_index row, clove_index place, clove_index column)
//
// which is given the columns of those items, in rising order.
type PickSpec struct {
	Hooks
	// KeyBits is from 1 to 64.
	KeyBits int
	// Longest, unless it is 0, is the length of row for which the groups are sized.
	Longest int
	// Last asks only for the item that the sort would put last of those. Its place is 0.
	Last bool
}

// Pick finds the least items of rows without moving any. It reads a row at most once
// for each digit of the keys, and once more.
type Pick struct {
	program
	spec   PickSpec
	tuning pickTuning
}

// NewPick compiles a search for the least items.
func NewPick(c Compiler, spec PickSpec) (*Pick, error) {
	p := &Pick{spec: spec, tuning: tune(c.Target(), pickTunings)}
	group := p.tuning.group
	if spec.Longest > 0 {
		group = min(group, max(ceilPower(spec.Longest/p.tuning.each), 32))
	}
	var err error
	p.program, err = build(c, spec.Hooks, group, defines{"KEY_BITS": spec.KeyBits, "HEAVY": bit(spec.Heavy), "ONLY_LAST": bit(spec.Last)},
		[]string{warpFile, "key.cl", "pick.cl"}, "clove_pick_count", "clove_pick_narrow", "clove_pick_store", "clove_pick_row")
	return p, err
}

// The kernels of a [Pick].
const (
	pickCount = iota
	pickNarrow
	pickStore
	pickRow
)

// Run queues the search for count items in each row, from 1 to all of them.
func (p *Pick) Run(q Queue, t Table, count int) error {
	if t.Rows == 0 {
		return nil
	}
	batch, indexBytes := min(t.Rows, p.tuning.batch), 4<<bit(p.spec.Long)
	parts, span := cutRow(t.Columns, p.tuning.groupsPerUnit*p.target.Units/batch, p.tuning.tile)
	if parts == 1 || t.Columns <= p.tuning.solo {
		return q.Launch(p.kernels[pickRow], t.Rows, p.group, Args{number(t.Columns), number(count)})
	}
	s := scratches{q: q}
	searches, marks, ledger := s.take(batch*32), s.take(batch*(parts+1)*2*indexBytes), s.take(batch*parts*bins*indexBytes)
	err := s.err
	for first := 0; first < t.Rows && err == nil; first += batch {
		rows := min(batch, t.Rows-first)
		launch := func(kernel, groups, digit int) {
			if err == nil {
				err = q.Launch(p.kernels[kernel], groups, p.group, Args{
					number(first), number(t.Columns), number(parts), number(span), number(count), number(digit), searches, marks, ledger,
				})
			}
		}
		for digit := divideUp(p.spec.KeyBits, 8) - 1; digit >= 0; digit-- {
			launch(pickCount, rows*parts, digit)
			launch(pickNarrow, rows, digit)
		}
		launch(pickStore, rows*parts, 0)
	}
	return err
}
