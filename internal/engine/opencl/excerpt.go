package opencl

import (
	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/codegen/printer"
	"github.com/clove/clove/internal/compile/graph"
)

// bundle is an item whose fields are some of the body's values. A field that is none has -1.
type bundle struct {
	*printer.Item
	values []int
}

// bundle returns an item with the values, or with one unused field if there are none.
func (b *builder) bundle(name string, values []int) bundle {
	if len(values) == 0 {
		return bundle{&printer.Item{Name: b.hook(name), Fields: []graph.Type{graph.Int32}}, []int{-1}}
	}
	return bundle{&printer.Item{Name: b.hook(name), Fields: ir.TypesOf(b.Body.Code, values)}, values}
}

// excerpt is a hook that computes a part of a body's code from the fields of the bundles that it takes.
type excerpt struct {
	printer.Hook
	// numbers has the hook's instruction for each of the body's that it has, and fields its input for each that it is given.
	numbers, fields map[int]int
}

func (b *builder) excerpt(takes ...bundle) *excerpt {
	e, field := &excerpt{printer.Hook{Body: b.Body}, map[int]int{}, map[int]int{}}, 0
	for _, given := range takes {
		e.Takes = append(e.Takes, given.Item)
		for _, v := range given.values {
			e.fields[v], field = field, field+1
		}
	}
	return e
}

// compute returns the hook's instructions for some of the body's.
func (e *excerpt) compute(values ...int) (numbers []int) {
	for _, v := range values {
		if v < 0 {
			numbers = append(numbers, e.Constant(graph.Int32, 0))
			continue
		}
		if _, ok := e.numbers[v]; !ok {
			instr := e.Body.Code[v]
			if field, given := e.fields[v]; given {
				instr = ir.Instr{Code: ir.Input, Type: instr.Type, Ref: field}
			}
			instr.Args = e.compute(instr.Args...)
			e.numbers[v] = e.Add(instr)
		}
		numbers = append(numbers, e.numbers[v])
	}
	return numbers
}

// giving returns the hook that gives a bundle.
func (e *excerpt) giving(result bundle) printer.Hook {
	e.Values, e.Gives = e.compute(result.values...), result.Item
	return e.Hook
}

// storing returns the hook that makes some of the body's stores.
func (e *excerpt) storing(positions []int, guarded bool) printer.Hook {
	e.Values, e.Stores, e.Guarded = e.compute(ir.Renumbered(positions, e.Body.Values)...), ir.Renumbered(positions, e.Body.Stores), guarded
	return e.Hook
}

func (b *builder) printAs(name string, h printer.Hook) {
	h.Name = b.hook(name)
	b.Print(h)
}
