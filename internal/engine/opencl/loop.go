package opencl

import (
	"fmt"
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// loopBuilder prints the parts of a loop's steps.
type loopBuilder struct {
	*builder
	parts int
}

func (b *builder) loopStep(l *plan.Loop) (queuer, error) {
	b.Literal = true
	whole, spec := &loopBuilder{builder: b}, skeleton.LoopSpec{Vectors: b.VectorizesLoops()}
	for _, steps := range l.Phases() {
		var parts []skeleton.LoopPart
		for _, s := range steps {
			if reduce, ok := s.Algorithm.(graph.Reduce); ok {
				parts = append(parts, whole.reduction(s.Stage, reduce)...)
			} else {
				parts = append(parts, whole.maps(s.Body)...)
			}
		}
		spec.Phases = append(spec.Phases, parts)
	}
	b.Repeat(l.Count, l.Counter, l.Swaps)
	spec.Hooks = b.Hooks(0)
	kernel, err := skeleton.NewLoop(b.compiler, spec)
	return func(r *run) error { return kernel.Run(r) }, err
}

func (l *loopBuilder) part(s plan.Stage) (*builder, skeleton.LoopPart) {
	l.parts++
	s.Body = s.Body.Pruned().Narrowed()
	b := &builder{Program: l.Program, Stage: &s, compiler: l.compiler, suffix: fmt.Sprint("_", l.parts)}
	b.item = b.itemOf(b.Body.Values)
	return b, skeleton.LoopPart{Suffix: b.suffix, Rows: b.Body.Rows(), Columns: b.Body.Columns(), Cost: b.Body.Weight().Cost}
}

func (l *loopBuilder) maps(whole *ir.Body) (parts []skeleton.LoopPart) {
	for _, body := range plan.LoopParts(whole) {
		b, part := l.part(plan.Stage{Body: body})
		b.loadHooks()
		b.storeHooks()
		parts = append(parts, part)
	}
	return parts
}

// reduction prints as a map of its own what the body stores on the way.
func (l *loopBuilder) reduction(s plan.Stage, reduce graph.Reduce) (parts []skeleton.LoopPart) {
	if side, terms := *s.Body, len(s.Body.Values)-len(s.Body.Stores); len(side.Stores) > 0 {
		s.Body = new(side)
		s.Body.Values, s.Body.Stores, side.Values = side.Values[:terms], nil, side.Values[terms:]
		parts = l.maps(&side)
	}
	b, part := l.part(s)
	b.reduceHooks(reduce)
	part.FoldBytes = b.item.Bytes()
	part.Down = slices.ContainsFunc(b.Body.Code, func(instr ir.Instr) bool {
		return instr.Code == ir.Load && b.Body.Accesses[instr.Ref].Strides[b.Body.Split-1] == instr.Type.Size()
	})
	return append(parts, part)
}
