package host

import (
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/plan"
)

const (
	// mapBlock is the block of a body with few and small registers.
	mapBlock = 8 * maxBlock
	// crossedSide is the side of a transposed tile: it uses whole cache lines both ways.
	crossedSide = 64
)

// mapStep writes each of a body's values through its store.
type mapStep struct {
	body *body
	bands
	// A tile has width columns. The table has across tiles in each band, and tiles in all.
	width, across, tiles int
	perTask              int
	// direct lists the stores whose value may be computed right where it belongs.
	direct []int
	// packed marks the stores that are fields of the records, which take roomBytes of scratch.
	records   []record
	packed    []bool
	roomBytes int
	task      func(*worker, int) error
}

func prepareMap(s *plan.Step) (step, error) {
	b, err := translate(s.Body)
	if err != nil {
		return nil, err
	}
	b.finish(layout{block: mapBlock, strided: slices.Repeat([]bool{true}, len(b.values))})
	m, lastRows := &mapStep{body: b, width: evenPart(b.columns, b.block)}, s.Body.Shape[s.Body.Split-1]
	if s.Body.Crossed {
		m.width = min(m.width, max(min(crossedSide, b.block), b.block/lastRows))
	}
	m.bands = bandsOf(b.rows, lastRows, b.block/m.width)
	if b.copiesLines() && m.height == 1 {
		m.width = min(b.columns, transferPiece/b.size(0))
	}
	m.across = ceilDiv(b.columns, m.width)
	m.tiles = m.across * m.count
	m.perTask = b.tilesPerTask(m.height * m.width)
	for i := range b.values {
		if b.canComputeInPlace(i) {
			m.direct = append(m.direct, i)
		}
	}
	alone := m.across == 1 && b.ownsStores()
	for _, c := range b.code[everywhere] {
		if c.segment != nil {
			c.segment.bridges = alone && !c.segment.declines
		}
	}
	m.records, m.packed = b.storedRecords(), make([]bool, len(b.values))
	for _, r := range m.records {
		m.roomBytes = max(m.roomBytes, r.fields*r.size*m.height*m.width)
		for _, i := range r.members {
			m.packed[i] = true
		}
	}
	m.direct = slices.DeleteFunc(m.direct, func(i int) bool { return m.packed[i] })
	m.task = m.runTiles
	return m, nil
}

// copiesLines reports whether a body only copies contiguous rows. That takes no
// register, so a tile may exceed the block.
func (b *body) copiesLines() bool {
	if len(b.slots) != 1 || len(b.stores) != 1 || b.slots[0].stage != everywhere {
		return false
	}
	c := b.producer(0)
	return c.code == ir.Load && c.access.columns.step() == b.size(0) && b.stores[0].columns.step() == b.size(0)
}

// ownsStores reports whether each store is the body's only access to its buffer.
func (b *body) ownsStores() bool {
	accesses := map[int]int{}
	for _, c := range slices.Concat(b.code[:]...) {
		if c.access != nil && c.code != ir.Index {
			accesses[c.access.buffer]++
		}
	}
	for _, a := range b.stores {
		if accesses[a.buffer]++; accesses[a.buffer] > 1 {
			return false
		}
	}
	return true
}

// canComputeInPlace reports whether the instruction that computes value number i may write to its store.
func (b *body) canComputeInPlace(i int) bool {
	value, code := b.values[i], b.code[everywhere]
	if b.slots[value].stage != everywhere || slices.Index(b.values, value) != i {
		return false
	}
	producer := b.producer(value)
	if producer.code == spreadCode && !b.slots[value].dense {
		return false
	}
	// Nothing after the loop that computes it may read what the store replaces.
	old, past := map[int]bool{}, false
	for j := range code {
		c := &code[j]
		loads := c.access != nil && c.code != ir.Index && c.access.buffer == b.stores[i].buffer
		if loads && (past || b.slots[c.out].size != b.size(i) || slices.Contains(b.values, c.out)) || past && len(old) > 0 && c.canFail() {
			return false
		}
		for k, in := range c.in {
			switch s := c.segment; {
			case !old[in] || !past && c != producer:
			case past || s == nil || s.declines || s.lastRead[k] > s.written[value-c.out]:
				return false
			default:
				s.overwrites = true
			}
		}
		if past = past || c == producer; loads {
			old[c.out] = true
		}
	}
	return true
}

func (m *mapStep) run(r *run) error { return r.each(ceilDiv(m.tiles, m.perTask), m.task) }

func (m *mapStep) runTiles(w *worker, task int) error {
	b := m.body
	if err := w.bind(b); err != nil {
		return err
	}
	for i := task * m.perTask; i < min((task+1)*m.perTask, m.tiles); i++ {
		t := tile{column: i % m.across * m.width}
		t.row, t.rows = m.band(i / m.across)
		t.columns = min(m.width, b.columns-t.column)
		for _, store := range m.direct {
			w.redirect(b.values[store], b.stores[store], t)
		}
		if err := w.evaluate(b, t); err != nil {
			return err
		}
		m.store(w, t)
	}
	return nil
}

func (m *mapStep) store(w *worker, t tile) {
	b := m.body
	one := func(i int) { w.exchange(storing, b.stores[i], t, gridOf(w.at[b.values[i]]), b.size(i)) }
	for i := range b.stores {
		if !m.packed[i] {
			one(i)
		}
	}
	for i := range m.records {
		if r := &m.records[i]; !w.pack(r, t, w.scratch(m.roomBytes)) {
			for _, store := range r.members {
				one(store)
			}
		}
	}
}
