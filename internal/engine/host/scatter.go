package host

import (
	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/plan"
)

// scatterStep is one task, because the last value for a position must win.
type scatterStep struct {
	body   *body
	target ir.Access
	places walk
	task   func(*worker, int) error
}

func prepareScatter(s *plan.Step) (step, error) {
	b, err := compile(s.Body)
	if err != nil {
		return nil, err
	}
	target := s.Operands[0]
	scatter := &scatterStep{body: b, target: target.Access, places: walkOf(target.Shape, target.Strides)}
	scatter.task = scatter.write
	return scatter, nil
}

func (s *scatterStep) run(r *run) error { return r.each(1, s.task) }

func (s *scatterStep) write(w *worker, _ int) error {
	b := s.body
	for column := 0; column < b.columns; column += b.block {
		n := min(b.block, b.columns-column)
		if err := w.evaluate(b, tile{rows: 1, column: column, columns: n}); err != nil {
			return err
		}
		positions, offsets := w.integers(b.values[0], n), w.table(n)
		if step := int64(s.places.step()); len(s.places.shape) == 1 {
			for i, position := range positions {
				offsets[i] = position * step
			}
		} else {
			for i, position := range positions {
				offset, _ := s.places.locate(int(position))
				offsets[i] = int64(offset)
			}
		}
		spread(w.run.address(s.target), w.value(1), offsets, b.size(1))
	}
	return nil
}
