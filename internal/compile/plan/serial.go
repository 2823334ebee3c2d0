package plan

import (
	"slices"
	"strings"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
)

// serialColumns is the longest chain of totals that a [Serial] takes.
const serialColumns = 1024

// Serial is the algorithm in which one work-item goes along each row, and keeps its totals in registers.
// The planner makes it of scans that run down memory, and the maps and the reduction around them.
//
// Running total number Ref is an [ir.Input] of the body, whose argument is its term. The body's first
// values are the terms of the reduction, which may have no folds, and the rest go through its stores.
type Serial struct {
	Running   []graph.Fold
	Reduction graph.Reduce
}

// String implements [graph.Algorithm].
func (Serial) String() string { return "one pass down the rows" }

// AppendKey implements [graph.Algorithm]. No graph has this algorithm, so no key needs its settings.
func (Serial) AppendKey(key []byte) []byte { return graph.AppendText(key, "serial") }

// Traits implements [graph.Algorithm].
func (s Serial) Traits() graph.Traits {
	t := s.Reduction.Traits()
	var names []string
	for _, f := range s.Running {
		names, t.Funcs = append(names, graph.Scan{Fold: f}.Traits().Name), append(t.Funcs, f.Func)
	}
	t.Name = strings.Trim(strings.Join(append(names, t.Name), ", "), ", ")
	return t
}

// asSerial returns a scan as a [Serial], if it has rows enough for that. It returns any other step as it is.
func (p *planner) asSerial(s *Step) *Step {
	passer, ok := s.Algorithm.(graph.Passer)
	if !ok || !passer.AsPass().Running || p.limits.SerialRows == 0 {
		return s
	}
	pass, result := passer.AsPass(), s.Body.Accesses[s.Body.Stores[0]]
	if s.Body.Rows() < p.limits.SerialRows || s.Body.Columns() > serialColumns || result.Strides[s.Body.Split-1] != result.Type.Size() {
		return s
	}
	b := ir.NewBuilder(s.Body.Shape)
	b.Split = s.Body.Split
	term := b.Copy(s.Body, func(a ir.Access) ir.Access { return a }, nil)[s.Body.Values[0]]
	total := b.Add(ir.Instr{Code: ir.Input, Type: pass.Folds[0].Type, Args: []int{term}})
	if f := pass.Finish; f != nil {
		total = b.Add(ir.Instr{Code: ir.Result, Type: f.Results[0].Type, Args: []int{b.Add(ir.Instr{Code: ir.Call, Func: f, Args: []int{total}})}})
	}
	b.Store(b.Cast(total, result.Type), result)
	return &Step{Stage: Stage{Algorithm: Serial{Running: pass.Folds}, Body: b.Pruned()}, Rules: s.Rules}
}

// bothSerial returns the stage, but for its body, that does what two algorithms do. One must be a [Serial],
// and only one may reduce. The later one's running totals get the later numbers.
func bothSerial(first, second *Step) (both Stage, later *Step, ok bool) {
	var all Serial
	serials := 0
	for _, s := range []*Step{first, second} {
		own, isSerial := s.Algorithm.(Serial)
		if passer, passes := s.Algorithm.(graph.Passer); passes {
			if own.Reduction.Folds = passer.AsPass().Folds; own.Reduction.Folds == nil {
				return both, nil, false
			}
		}
		if own.Reduction.Folds != nil {
			if all.Reduction.Folds != nil {
				return both, nil, false
			}
			both, all.Reduction = s.Stage, own.Reduction
		}
		later = new(*s)
		later.Body = new(*s.Body)
		later.Body.Code = slices.Clone(s.Body.Code)
		for v, instr := range s.Body.Code {
			later.Body.Code[v].Ref += len(all.Running) * graph.Bit(instr.Code == ir.Input)
		}
		all.Running, serials = slices.Concat(all.Running, own.Running), serials+graph.Bit(isSerial)
	}
	both.Algorithm = all
	return both, later, serials > 0 && first.Body.Rows() == second.Body.Rows()
}
