package plan

import (
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
)

// begin returns an empty body for the kernels. It returns nil unless they can all be passes over one
// table, or have one element for each of its rows.
func (l RowLimits) begin(kernels []*kernel) *joint {
	first := slices.IndexFunc(kernels, func(k *kernel) bool { return k.step.Algorithm != nil })
	if first < 0 || slices.ContainsFunc(kernels, func(k *kernel) bool { return !l.takes(&k.step) }) {
		return nil
	}
	rows, columns := kernels[first].step.Body.Rows(), kernels[first].step.Body.Columns()
	if columns < 2 || columns > l.ShortColumns && (columns > l.LongColumns || rows < l.ManyRows) {
		return nil
	}
	var bodies []*ir.Body
	for _, k := range kernels {
		if bodies = append(bodies, k.step.Body); k.step.Algorithm != nil && (k.step.Body.Rows() != rows || k.step.Body.Columns() != columns) {
			return nil
		}
	}
	return joinOver(bodies, rows, columns)
}

// takes reports whether a step can be a pass along its rows.
func (l RowLimits) takes(s *Step) bool {
	if s.Fallback != "" || s.Body == nil || s.Body.Crossed || graph.Count(s.Body.Shape) == 0 {
		return false
	}
	if s.Algorithm == nil {
		return true
	}
	passer, ok := s.Algorithm.(graph.Passer)
	if !ok || s.Body.RunsDown() {
		return false
	}
	pass := passer.AsPass()
	if pass.Running {
		result := s.Body.Accesses[s.Body.Stores[0]]
		return l.Scans && result.Strides[len(result.Strides)-1] == result.Type.Size()
	}
	return len(pass.Folds) > 0 && len(s.Body.Stores) == 0
}

// add appends a stage, and reports whether each row needs only what the earlier ones found for it.
func (j *joint) add(s *Stage) bool {
	values := j.append(s.Body, nil)
	if values == nil || s.Algorithm == nil {
		return values != nil && j.store(s.Body, values)
	}
	pass := s.Algorithm.(graph.Passer).AsPass()
	var totals []int
	for _, f := range pass.Folds {
		totals, values = append(totals, j.fold(f, pass.Running, values[:f.Inputs()])), values[f.Inputs():]
	}
	if !pass.Running {
		finish := s.Finish()
		return j.store(finish, j.append(finish, totals))
	}
	if f := pass.Finish; f != nil {
		call := j.emit(ir.Instr{Code: ir.Call, Func: f, Args: []int{totals[0]}}, []int{0})
		totals[0] = j.emit(ir.Instr{Code: ir.Result, Type: f.Results[0].Type, Args: []int{call}}, []int{0})
	}
	if t := s.Results[0].Type; t != j.Code[totals[0]].Type {
		totals[0] = j.emit(ir.Instr{Code: ir.Cast, Type: t, Args: []int{totals[0]}}, []int{0})
	}
	return j.store(s.Body, totals)
}

// fold gives a fold to the first pass that can take it, and returns its total.
func (j *joint) fold(f graph.Fold, running bool, terms []int) int {
	at := 0
	for _, v := range terms {
		at = max(at, j.facts[v].pass)
	}
	for at < len(j.passes) && j.passes[at].Running != running {
		at++
	}
	if at == len(j.passes) {
		j.passes = append(j.passes, RowPass{Pass: graph.Pass{Running: running}})
	}
	total, pass := len(j.Code), &j.passes[at]
	pass.Folds, pass.Terms, pass.Totals = append(pass.Folds, f), append(pass.Terms, terms...), append(pass.Totals, total)
	j.Code = append(j.Code, ir.Instr{Code: ir.Input, Type: f.Result(), Ref: j.totals})
	j.facts, j.totals = append(j.facts, rowFact{pass: at + 1, varies: running, dear: true}), j.totals+1
	return total
}

// stage decides what each pass stores and keeps. It returns nil if the limits do not allow the passes.
func (j *joint) stage(l RowLimits, needed func(buffer int) bool) *Stage {
	if j.Weight().Heavy {
		return nil
	}
	var r Rows
	for v, instr := range j.Code {
		if j.facts[v].varies && instr.Fails() {
			pass := j.pass(j.facts[v].pass)
			pass.Checks = append(pass.Checks, v)
		}
	}
	if !j.placeStores(&r, needed) {
		return nil
	}
	r.Passes = j.passes
	j.hold(&r)
	j.keep(r.Passes)

	itemBytes, keptBytes, scans := 0, 0, false
	for _, pass := range r.Passes {
		terms, kept := j.bytes(pass.Terms), j.bytes(pass.Keeps)
		r.WorkBytes += terms + kept + j.bytes(ir.Renumbered(pass.Stores, j.Values))
		if itemBytes += (terms + 7) &^ 7; pass.Running {
			kept, scans = kept+terms, true
		}
		keptBytes = max(keptBytes, kept)
	}
	r.Kept = j.Columns()*max(keptBytes, leastKeptBytes) <= l.KeptBytes && j.Columns()*r.WorkBytes <= l.WorkBytes && keptBytes <= mostKeptBytes
	if len(r.Passes) > l.Passes || itemBytes > l.ItemBytes || scans && !r.Kept {
		return nil
	}
	for i := 0; !r.Kept && i < len(r.Passes); i++ {
		r.Passes[i].Keeps = nil
	}
	return &Stage{Algorithm: r, Body: j.Body}
}

// What is kept of one element takes at least a register, and may take only some.
const leastKeptBytes, mostKeptBytes = 4, 64

// pass returns one of the passes, or a map after them all.
func (j *joint) pass(i int) *RowPass {
	if i == len(j.passes) {
		j.passes = append(j.passes, RowPass{})
	}
	return &j.passes[i]
}

func (j *joint) bytes(values []int) (sum int) {
	for _, v := range values {
		sum += j.Code[v].Type.Size()
	}
	return sum
}

// placeStores has each value that is needed stored as soon as it is known, but over what the body loads
// only in the last pass. It reports whether that leaves the loads undisturbed.
func (j *joint) placeStores(r *Rows, needed func(buffer int) bool) bool {
	var last []int
	for _, s := range j.stores {
		if !needed(s.Buffer) {
			continue
		}
		inPlace, inStep := j.overwrites(s)
		if !inStep {
			return false
		}
		if s.perRow {
			r.Stores = append(r.Stores, len(j.Stores))
		} else if pass := j.pass(j.facts[s.value].pass); inPlace {
			last = append(last, len(j.Stores))
		} else {
			pass.Stores = append(pass.Stores, len(j.Stores))
		}
		j.commit(s)
	}
	pass := j.pass(len(j.passes) - 1)
	pass.Stores = append(pass.Stores, last...)
	return true
}

// hold finds the values with one element for each row that something other than their like uses.
func (j *joint) hold(r *Rows) {
	used := slices.Clone(j.Values)
	for _, pass := range r.Passes {
		used = append(used, pass.Terms...)
	}
	for v, instr := range j.Code {
		for _, arg := range instr.Args {
			if j.facts[v].varies || j.facts[v].pass > j.facts[arg].pass {
				used = append(used, arg)
			}
		}
		if instr.Code == ir.Check || instr.Code == ir.Result && j.Code[instr.Args[0]].Fails() {
			used = append(used, v)
		}
	}
	for _, v := range distinct(used) {
		fact, instr := j.facts[v], j.Code[v]
		switch {
		case fact.varies || instr.Code == ir.Scalar || instr.Code == ir.Size || instr.Code == ir.Constant:
			continue
		case fact.pass == 0:
			r.Before = append(r.Before, v)
		default:
			r.Passes[fact.pass-1].After = append(r.Passes[fact.pass-1].After, v)
		}
		r.Held = append(r.Held, v)
	}
}

// keep has each dear value computed by the first pass that needs it, and handed on to the last.
func (j *joint) keep(passes []RowPass) {
	// reached has the last pass that had each value, and handed those that go from one pass to the next by themselves.
	reached, handed := slices.Repeat([]int{-1}, len(j.Code)), map[int]int{}
	var need func(v, by int)
	need = func(v, by int) {
		if !j.facts[v].varies || reached[v] == by {
			return
		}
		if from := reached[v]; from >= 0 && j.facts[v].dear && j.Code[v].Code != ir.Call {
			for i := max(from, handed[v]); i < by; i++ {
				passes[i].Keeps = append(passes[i].Keeps, v)
			}
		} else {
			for _, arg := range j.Code[v].Args {
				need(arg, by)
			}
		}
		reached[v] = by
	}
	for i, pass := range passes {
		for _, v := range slices.Concat(pass.Terms, pass.Checks, ir.Renumbered(pass.Stores, j.Values)) {
			need(v, i)
		}
		for _, total := range pass.Totals {
			reached[total], handed[total] = i, i+1
		}
	}
}
