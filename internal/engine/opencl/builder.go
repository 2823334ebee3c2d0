package opencl

import (
	"errors"
	"fmt"
	"slices"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/codegen/printer"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// builder builds the kernels of one stage.
type builder struct {
	*printer.Program
	*plan.Stage
	// planned is the stage's body before its integers were narrowed.
	planned  *ir.Body
	compiler skeleton.Compiler
	// suffix ends the names of the hooks of one pass among several.
	suffix string
	// item has the body's values, and axis is the one along which wide hooks run.
	item *printer.Item
	axis int
}

// buildStep builds a step for a device.
func buildStep(c skeleton.Compiler, traits cl.Traits, p *plan.Plan, s *plan.Step) (step, error) {
	for _, f := range s.Funcs() {
		if f.Source == "" {
			return step{}, fmt.Errorf("function %s has no OpenCL C, so it runs only on \"host\": %w", f.Name, errors.ErrUnsupported)
		}
	}
	program := printer.New(c.Target(), traits, p.Bytes, s.Bodies(), slices.Concat(s.Operands, s.Results))
	b := &builder{Program: program, Stage: new(s.Stage), planned: s.Body, compiler: c}
	if _, numbered := s.Algorithm.(plan.Rows); b.Body != nil && !numbered {
		b.Body = b.Body.Narrowed()
	}
	if b.Body != nil {
		b.axis, b.item = len(b.Body.Shape)-1, b.itemOf(b.Body.Values)
	}
	queue, err := b.dispatch()
	return step{b.Arguments, queue}, err
}

// itemOf returns the stage's item, if it has some of the body's values.
func (b *builder) itemOf(values []int) *printer.Item {
	return &printer.Item{Name: b.hook("item"), Wide: b.hook("wide"), Fields: ir.TypesOf(b.Body.Code, values)}
}

// hook is the name of one of the stage's hooks or types.
func (b *builder) hook(name string) string { return "clove_" + name + b.suffix }

func (b *builder) hooks() skeleton.Hooks { return b.Hooks(b.item.Bytes()) }

func (b *builder) table() skeleton.Table { return b.Table(b.Body, b.axis) }

// printBoth prints a hook, and its wide form if there is a width.
func (b *builder) printBoth(name string, h printer.Hook) {
	h.Name = b.hook(name)
	b.Print(h)
	h.Name = b.hook(name + "_wide")
	b.PrintWide(h, b.axis)
}

// loadHooks prints the item, and clove_load, which computes it.
func (b *builder) loadHooks() {
	b.Declare(b.item)
	b.GetLane(b.hook("lane"), b.item)
	if !b.Traits().Reduces || len(b.Body.Stores) == 0 {
		b.printBoth("load", b.loading())
		return
	}
	terms := len(b.item.Fields)
	all := &printer.Item{Name: "clove_all", Wide: "clove_all_wide", Fields: slices.Concat(b.item.Fields, ir.TypesOf(b.Body.Code, b.Body.Values[terms:]))}
	b.Declare(all)
	b.printBoth("load_all", printer.Hook{Body: b.Body, Code: b.Body.Code, Values: b.Body.Values, Gives: all})
	side, given := taking(all), taking(all)
	for field := range all.Fields {
		side.Values = append(side.Values, field)
	}
	given.Values, given.Gives, given.Pure = side.Values[:terms], b.item, true
	side.Values, side.Body, side.Stores = side.Values[terms:], b.Body, b.Body.Stores
	b.printBoth("store_side", side)
	b.printBoth("terms", given)
	b.Include("side.cl")
}

func (b *builder) loading() printer.Hook {
	return printer.Hook{Body: b.Body, Code: b.Body.Code, Values: b.Body.Values[:len(b.item.Fields)], Gives: b.item}
}

// storeHooks prints clove_store, which puts field i of an item through the body's store i.
func (b *builder) storeHooks() {
	h := taking(b.item)
	h.Body, h.Stores, h.Guarded = b.Body, b.Body.Stores, b.Guarded
	for i := range h.Stores {
		h.Values = append(h.Values, i)
	}
	b.printBoth("store", h)
}

// taking returns a hook whose first values are the fields of the items that it takes.
func taking(items ...*printer.Item) printer.Hook {
	h := printer.Hook{Takes: items}
	for _, item := range items {
		for _, t := range item.Fields {
			h.Add(ir.Instr{Code: ir.Input, Type: t, Ref: len(h.Code)})
		}
	}
	return h
}

// tableOf returns an operand as a body with one access, whose rows are its first axes.
func tableOf(o ir.Operand, rowAxes int) *ir.Body {
	b := &ir.Body{Accesses: []ir.Access{o.Access}}
	b.Accesses[0].Strides = nil
	for _, side := range [][2]int{{0, rowAxes}, {rowAxes, len(o.Shape)}} {
		shape, layout := o.Shape[side[0]:side[1]], graph.Layout{Strides: o.Strides[side[0]:side[1]]}
		if flat, ok := layout.Reshape(shape, []int{graph.Count(shape)}); ok {
			shape, layout = []int{graph.Count(shape)}, flat
		}
		b.Split, b.Shape = len(b.Shape), append(b.Shape, shape...)
		b.Accesses[0].Strides = append(b.Accesses[0].Strides, layout.Strides...)
	}
	return b
}

// addressHook prints the hook that gives the address of an operand's element.
func (b *builder) addressHook(name string, o ir.Operand, rowAxes int) {
	b.Print(printer.Hook{Name: b.hook(name), Body: tableOf(o, rowAxes), Code: []ir.Instr{{Code: ir.Address}}, Values: []int{0}, Gives: printer.Address})
}

// writeHook prints the hook that writes the last field of an item to an operand's element.
func (b *builder) writeHook(name string, o ir.Operand, rowAxes int, item *printer.Item) {
	h := taking(item)
	h.Name, h.Body, h.Guarded = b.hook(name), tableOf(o, rowAxes), b.Guarded
	h.Values, h.Stores = []int{len(h.Code) - 1}, []int{0}
	b.Print(h)
}

// fieldHook prints the hook that gives one field of an item, in a type.
func (b *builder) fieldHook(name string, field int, t graph.Type) {
	h := taking(b.item)
	h.Values = []int{h.Cast(field, t)}
	h.Name, h.Pure, h.Gives = b.hook(name), true, printer.Plain(t)
	b.Print(h)
}
