package opencl

import (
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/codegen/printer"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
)

// contraction returns the tiles of a reduction, if it gains from any, and then sets the width for them.
func (b *builder) contraction(reduce graph.Reduce) (ir.Contraction, bool) {
	target := b.compiler.Target()
	c, ok := skeleton.ContractionOf(target, b.Body)
	if !ok || target.Tier != skeleton.CPU {
		return c, ok
	}
	_, combine := b.foldHooks(reduce.Folds...)
	if b.Widen(b.Body, b.Body.Split-1, b.item, combine.Code); b.Width > 1 {
		if b.axis = b.Body.Split - 1; c.Height == 1 {
			c.Right = b.Body.Fixed()
		}
	}
	return c, b.Width > 1
}

func (b *builder) contractStep(reduce graph.Reduce, c ir.Contraction) (queuer, error) {
	identity, combine := b.foldHooks(reduce.Folds...)
	b.Declare(b.item)
	b.GetLane(b.hook("lane"), b.item)
	b.printBoth("identity", identity)
	b.printBoth("combine", combine)
	b.finishHook(reduce)

	emit := func(name string, h printer.Hook) {
		if h.Name = b.hook(name); b.Width == 1 {
			b.Print(h.Pruned())
		} else {
			h.Name += "_wide"
			b.PrintWide(h.Pruned(), b.axis)
		}
	}
	// The code takes each side's values in place of computing them.
	accumulate := printer.Hook{Body: b.Body, Takes: []*printer.Item{b.item}, Code: slices.Clone(b.Body.Code), Gives: b.item}
	inputs := len(b.item.Fields)
	for i, values := range [][]int{c.Left, c.Right} {
		name := [...]string{"left", "right"}[i]
		if len(values) == 0 || i == 0 && b.Width > 1 {
			continue
		}
		side := &printer.Item{Name: b.hook(name), Wide: b.hook(name + "_wide"), Fields: ir.TypesOf(b.Body.Code, values)}
		b.Declare(side)
		emit("load_"+name, printer.Hook{Body: b.Body, Code: b.Body.Code, Values: values, Gives: side})
		accumulate.Takes = append(accumulate.Takes, side)
		for field, v := range values {
			accumulate.Code[v], inputs = ir.Instr{Code: ir.Input, Type: side.Fields[field], Ref: inputs}, inputs+1
		}
	}
	appendCombine(&accumulate, combine, b.Body.Values)
	emit("accumulate", accumulate)

	rounds := slices.ContainsFunc(reduce.Folds, func(f graph.Fold) bool { return !graph.Scan{Fold: f}.Exact() })
	kernels, err := skeleton.NewContract(b.compiler, skeleton.ContractSpec{Hooks: b.hooks(), Contraction: c, Body: b.Body, Rounds: rounds})
	return func(r *run) error { return kernels.Run(r) }, err
}

// appendCombine has a hook give its first item, combined with some of its values.
func appendCombine(h *printer.Hook, combine printer.Hook, values []int) {
	numbers := make([]int, len(combine.Code))
	for v, instr := range combine.Code {
		if instr.Code == ir.Input && instr.Ref >= len(values) {
			numbers[v] = h.Cast(values[instr.Ref-len(values)], instr.Type)
			continue
		}
		instr.Args = ir.Renumbered(instr.Args, numbers)
		numbers[v] = h.Add(instr)
	}
	h.Values = ir.Renumbered(combine.Values, numbers)
}
