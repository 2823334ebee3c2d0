package opencl

import (
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/plan"
)

// serialStep has an item with the totals of the reduction, and then the running ones.
func (b *builder) serialStep(serial plan.Serial) (queuer, error) {
	terms := len(b.Body.Values) - len(b.Body.Stores)
	b.item.Fields = b.item.Fields[:terms]
	for _, f := range serial.Running {
		b.item.Fields = append(b.item.Fields, f.Type)
	}
	identity, _ := b.foldHooks(slices.Concat(serial.Reduction.Folds, serial.Running)...)
	b.Declare(b.item)
	b.printAs("identity", identity)
	b.finishHook(serial.Reduction)

	step := taking(b.item)
	step.Body, step.Gives, step.Stores = b.Body, b.item, b.Body.Stores
	totals := make([]int, len(b.item.Fields))
	for field := range totals {
		totals[field] = field
	}
	numbers := make([]int, len(b.Body.Code))
	for v, instr := range b.Body.Code {
		if instr.Args = ir.Renumbered(instr.Args, numbers); instr.Code == ir.Input {
			totals[terms+instr.Ref] = b.combined(&step, serial.Running[instr.Ref], terms+instr.Ref, instr.Args[0], false)[0]
			numbers[v] = totals[terms+instr.Ref]
		} else {
			numbers[v] = step.Add(instr)
		}
	}
	values, field := ir.Renumbered(b.Body.Values, numbers), 0
	for _, f := range serial.Reduction.Folds {
		// A fold's fields follow each other.
		first := len(step.Code)
		for i := range f.Inputs() {
			step.Add(ir.Instr{Code: ir.Cast, Type: b.item.Fields[field+i], Args: []int{values[field+i]}})
		}
		field += copy(totals[field:], b.combined(&step, f, field, first, true))
	}
	step.Values = slices.Concat(totals, values[terms:])
	b.printAs("step", step)
	table := b.table()
	kernel, err := skeleton.NewSerial(b.compiler, b.hooks())
	return func(r *run) error { return kernel.Run(r, table) }, err
}
