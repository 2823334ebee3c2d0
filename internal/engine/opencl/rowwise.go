package opencl

import (
	"fmt"
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/codegen/printer"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// rowPass builds the hooks of one pass.
type rowPass struct {
	builder
	plan.RowPass
	// work has its terms, then what it stores, then what it keeps.
	work bundle
}

func (b *builder) rowwiseStep(rows plan.Rows) (queuer, error) {
	held := b.bundle("held", rows.Held)
	var passes []*rowPass
	for i, pass := range rows.Passes {
		p := &rowPass{builder: *b, RowPass: pass}
		p.suffix = fmt.Sprint("_", i+1)
		p.item, p.work = p.itemOf(pass.Terms), p.bundle("work", slices.Concat(pass.Terms, ir.Renumbered(pass.Stores, b.Body.Values), pass.Keeps))
		passes = append(passes, p)
	}
	b.widenPasses(passes, held)

	b.Declare(held.Item)
	b.printAs("begin", b.holding(held, rows.Before))
	b.printAs("end", b.excerpt(held).storing(rows.Stores, b.Guarded))
	spec := skeleton.RowwiseSpec{Rows: rows, Table: b.table()}
	handed := b.bundle("work_0", nil)
	b.Declare(handed.Item)
	for _, p := range passes {
		handed = p.print(held, handed)
		spec.KeptBytes = max(spec.KeptBytes, (&printer.Item{Fields: ir.TypesOf(b.Body.Code, p.Keeps)}).Bytes())
		if p.Running {
			spec.KeptBytes = max(spec.KeptBytes, p.work.Bytes())
		}
	}
	spec.Hooks = b.Hooks(0)
	kernel, err := skeleton.NewRowwise(b.compiler, spec)
	return func(r *run) error { return kernel.Run(r) }, err
}

// widenPasses chooses one width for the work of all passes, with which all of a row can be read.
func (b *builder) widenPasses(passes []*rowPass, held bundle) {
	all, largest := b.excerpt(held), passes[0].work.Item
	var folds []ir.Instr
	for _, p := range passes {
		all.compute(slices.Concat(p.work.values, p.Checks)...)
		if p.work.Bytes() > largest.Bytes() {
			largest = p.work.Item
		}
		_, combine := p.foldHooks(p.Folds...)
		first := len(folds)
		for _, instr := range combine.Code {
			instr.Args = slices.Clone(instr.Args)
			for i := range instr.Args {
				instr.Args[i] += first
			}
			folds = append(folds, instr)
		}
	}
	each := *b.Body
	each.Code = all.Code
	b.Widen(&each, b.axis, largest, folds)
	// A CPU's last vector may overlap the one before.
	suits := func(t skeleton.Table) bool {
		return t.Wide == t.Columns || t.Wide > 0 && b.compiler.Target().Tier == skeleton.CPU
	}
	for b.Width > 1 && !suits(b.table()) {
		b.Width /= 2
	}
}

// holding returns the hook that finds some more of the held values. It takes nothing, or the earlier ones and a total.
func (b *builder) holding(held bundle, found []int, total ...bundle) printer.Hook {
	e := b.excerpt()
	if total != nil {
		e = b.excerpt(held, total[0])
	}
	for _, v := range found {
		if total != nil && !slices.Contains(total[0].values, v) {
			delete(e.fields, v)
		}
	}
	for _, v := range held.values {
		if v >= 0 && total == nil && !slices.Contains(found, v) {
			t := b.Body.Code[v].Type
			e.numbers[v] = e.Add(ir.Instr{Code: ir.Constant, Type: t, Memory: string(make([]byte, t.Size()))})
		}
	}
	return e.giving(held)
}

// printWidest prints a hook for as many elements as the program's width.
func (b *builder) printWidest(name string, h printer.Hook) {
	if h.Name = b.hook(name); b.Width == 1 {
		b.Print(h)
	}
	b.PrintWide(h, b.axis)
}

// print prints the pass, given what the one before hands to it, and returns what it hands on.
func (p *rowPass) print(held, handed bundle) bundle {
	if p.Width > 1 {
		p.work.Name, p.work.Wide = p.hook("one_work"), p.work.Name
	}
	p.Declare(p.work.Item)
	work := p.excerpt(held, handed)
	work.compute(p.Checks...)
	p.printWidest("pass", work.giving(p.work))
	p.printWidest("store", p.excerpt(p.work).storing(p.Stores, p.Guarded && len(p.Stores) > 0))

	next := bundle{p.work.Item, slices.Repeat([]int{-1}, len(p.work.values))}
	copy(next.values[len(next.values)-len(p.Keeps):], p.Keeps)
	if len(p.Folds) == 0 {
		return next
	}
	identity, combine := p.foldHooks(p.Folds...)
	p.Declare(p.item)
	p.GetLane(p.hook("lane"), p.item)
	p.SetLane(p.hook("set_lane"), p.item)
	p.printBoth("identity", identity)
	p.printBoth("combine", combine)
	terms := p.excerpt(p.work).giving(bundle{p.item, p.Terms})
	terms.Body, terms.Pure = nil, true
	p.printWidest("terms", terms)

	// A total is the last of its fold's fields.
	totals := bundle{Item: p.item}
	for i, f := range p.Folds {
		totals.values = append(append(totals.values, slices.Repeat([]int{-1}, f.Inputs()-1)...), p.Totals[i])
	}
	if !p.Running {
		p.printAs("finish", p.holding(held, p.After, totals))
		return next
	}
	running := taking(p.item, p.work.Item)
	running.Pure, running.Gives = true, p.work.Item
	for i := range p.work.values {
		running.Values = append(running.Values, i+len(p.Terms)*graph.Bit(i >= len(p.Terms)))
	}
	p.printWidest("running", running)
	copy(next.values, p.Totals)
	return next
}
