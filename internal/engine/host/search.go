package host

import (
	"math/bits"
	"unsafe"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine/host/loops"
)

// searchStep bisects for a whole tile of values at once, so that their reads of memory
// overlap.
type searchStep struct {
	body   *body
	sorted ir.Operand
	order  order
	// cast converts the sorted elements, if their type is not the values'.
	cast    loops.Loop
	right   bool
	perTask int
	task    func(*worker, int) error
}

func prepareSearch(s *plan.Step, search graph.Search) (step, error) {
	b, err := compile(s.Body)
	if err != nil {
		return nil, err
	}
	sorted := s.Operands[0]
	step := &searchStep{
		body: b, sorted: sorted, order: order{t: s.Body.Code[s.Body.Values[0]].Type}, right: search.Right,
		perTask: b.tilesPerTask(4 * b.block * bits.Len(uint(sorted.Shape[0]))),
	}
	if sorted.Type != step.order.t {
		step.cast = loops.Cast(sorted.Type, step.order.t)
	}
	step.task = step.searchTiles
	return step, nil
}

func (s *searchStep) run(r *run) error {
	return r.each(ceilDiv(s.body.columns, s.perTask*s.body.block), s.task)
}

// bisection is the state of the searches of one tile.
type bisection struct {
	wanted, probed [2][maxBlock]uint64
	// The answer is at least found.
	found, offsets   [maxBlock]int64
	items, converted [2 * maxBlock]uint64
}

func (s *searchStep) searchTiles(w *worker, task int) error {
	b, o := s.body, s.order
	state := (*bisection)(w.scratch(int(unsafe.Sizeof(bisection{}))))
	clear(state.wanted[1][:])
	clear(state.probed[1][:])
	span := s.perTask * b.block
	for column := task * span; column < min((task+1)*span, b.columns); column += b.block {
		t := tile{rows: 1, column: column, columns: min(b.block, b.columns-column)}
		if err := w.evaluate(b, t); err != nil {
			return err
		}
		for word := range o.words() {
			o.ranks(state.wanted[word][:t.columns], w.value(0), word)
		}
		clear(state.found[:t.columns])
		for answers := s.sorted.Shape[0] + 1; answers > 1; answers -= answers / 2 {
			s.probe(w, state, t.columns, int64(answers/2))
		}
		w.store(b, 0, t, unsafe.Pointer(&state.found), 8)
	}
	return nil
}

// probe moves each of n searches on by step, if the last of those elements comes before
// its value.
func (s *searchStep) probe(w *worker, state *bisection, n int, step int64) {
	o, items, stride := s.order, unsafe.Pointer(&state.items), int64(s.sorted.Strides[0])
	for i, found := range state.found[:n] {
		state.offsets[i] = (found + step - 1) * stride
	}
	gather(items, w.run.address(s.sorted.Access), state.offsets[:n], s.sorted.Type.Size())
	if s.cast != nil {
		s.cast(n, unsafe.Pointer(&state.converted), items, nil, nil)
		items = unsafe.Pointer(&state.converted)
	}
	for word := range o.words() {
		o.ranks(state.probed[word][:n], items, word)
	}
	orEqual := uint64(graph.Bit(s.right))
	for i := range state.found[:n] {
		_, before := bits.Sub64(state.probed[0][i], state.wanted[0][i], orEqual)
		_, before = bits.Sub64(state.probed[1][i], state.wanted[1][i], before)
		state.found[i] += step & -int64(before)
	}
}
