package plan

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// NoFloat64 is the [Step.Fallback] of a step with float64 on an engine that has none.
const NoFloat64 = "the device has no float64"

// place marks the kernels that the engine cannot run, for the host.
func (p *planner) place() {
	for _, k := range p.kernels {
		if s := &k.step; p.limits.NoDouble && s.NeedsDouble() {
			s.Fallback = NoFloat64
		} else if p.limits.Refuses != nil {
			s.Fallback = p.limits.Refuses(&s.Stage)
		}
	}
}

// Funcs returns the functions that a stage calls.
func (s *Stage) Funcs() []*graph.Func {
	funcs := s.Traits().Funcs
	for _, b := range s.Bodies() {
		for _, instr := range b.Code {
			funcs = append(funcs, instr.Func)
		}
	}
	return slices.DeleteFunc(funcs, func(f *graph.Func) bool { return f == nil })
}

// NeedsDouble reports whether a stage has a float64, alone or within another type.
func (s *Stage) NeedsDouble() bool {
	found := slices.ContainsFunc(s.Funcs(), usesDouble)
	for _, operand := range slices.Concat(s.Operands, s.Results) {
		found = found || hasDouble(operand.Type)
	}
	for _, b := range s.Bodies() {
		for _, instr := range b.Code {
			found = found || hasDouble(instr.Type)
		}
	}
	return found
}

func hasDouble(t graph.Type) bool {
	return t.Contains(func(t graph.Type) bool { return t.Real() == graph.Float64 })
}

func usesDouble(f *graph.Func) bool { return f != nil && slices.ContainsFunc(f.Uses, hasDouble) }
