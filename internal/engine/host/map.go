package host

import (
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/plan"
)

// crossedSide is the side of a transposed tile: it uses whole cache lines both ways.
const crossedSide = 32

// mapStep writes each of a body's values through its store.
type mapStep struct {
	body *body
	// A tile has height rows and width columns. The table has across tiles in each
	// band of rows, and tiles in all.
	height, width int
	across, tiles int
	perTask       int
	// direct lists the stores whose value may be computed right where it belongs.
	direct []int
	task   func(*worker, int) error
}

func prepareMap(s *plan.Step) (step, error) {
	b, err := compile(s.Body)
	if err != nil {
		return nil, err
	}
	m := &mapStep{body: b, width: min(b.columns, b.block)}
	if s.Body.Crossed {
		m.width = min(m.width, max(crossedSide, b.block/s.Body.Shape[s.Body.Split-1]))
	}
	m.height = min(b.rows, b.block/m.width)
	if b.copiesLines() {
		m.width = min(b.columns, transferPiece/b.size(0))
	}
	m.across = ceilDiv(b.columns, m.width)
	m.tiles = m.across * ceilDiv(b.rows, m.height)
	m.perTask = b.tilesPerTask(m.height * m.width)
	for i, value := range b.values {
		if !b.slots[value].uniform && !b.reads(b.stores[i].buffer) && slices.Index(b.values, value) == i {
			m.direct = append(m.direct, i)
		}
	}
	m.task = m.runTiles
	return m, nil
}

// copiesLines reports whether a body only copies contiguous rows. That takes no
// register, so a tile may exceed the block.
func (b *body) copiesLines() bool {
	if len(b.prologue) != 0 || len(b.code) != 1 || len(b.stores) != 1 || b.code[0].code != ir.Load {
		return false
	}
	return b.code[0].access.columns.step() == b.size(0) && b.stores[0].columns.step() == b.size(0)
}

func (m *mapStep) run(r *run) error { return r.each(ceilDiv(m.tiles, m.perTask), m.task) }

func (m *mapStep) runTiles(w *worker, task int) error {
	b := m.body
	if err := w.bind(b); err != nil {
		return err
	}
	for i := task * m.perTask; i < min((task+1)*m.perTask, m.tiles); i++ {
		t := tile{row: i / m.across * m.height, column: i % m.across * m.width}
		t.rows, t.columns = min(m.height, b.rows-t.row), min(m.width, b.columns-t.column)
		for _, store := range m.direct {
			value := b.values[store]
			if w.home[value] = w.inPlace(b.stores[store], t, b.size(store)); w.home[value] == nil {
				w.home[value] = w.register(value)
			}
		}
		if err := w.evaluate(b, t); err != nil {
			return err
		}
		for store := range b.stores {
			w.store(b, store, t, w.value(store), b.size(store))
		}
	}
	return nil
}
