package host

import (
	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// sequence runs steps in turn.
type sequence []step

func (s sequence) run(r *run) error {
	for _, step := range s {
		if err := step.run(r); err != nil {
			return err
		}
	}
	return nil
}

// prepareBoxes cuts a map into its interior, where pads, rolls and updates are plain loads, and the boxes around that.
func prepareBoxes(s *plan.Step) (step, error) {
	b := s.Body
	if graph.Count(b.Shape) < maxBlock {
		return prepareMap(s)
	}
	inner := b.Interior(graph.AllAxes(len(b.Shape)))
	around := b.Around(inner)
	if len(around) == 0 {
		return prepareMap(s)
	}
	var all sequence
	for _, box := range append([]ir.Box{inner}, around...) {
		part := *s
		part.Body = b.Within(box)
		m, err := prepareMap(&part)
		if err != nil {
			return nil, err
		}
		all = append(all, m)
	}
	return all, nil
}
