package opencl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// typed is one of the body's accesses with the type that goes through it.
type typed struct {
	plan.Access
	number int
	t      graph.Type
}

// unit is what the access's offsets count in: elements where they can, which keeps
// 32-bit indices for longer, and otherwise bytes.
func (a typed) unit() int {
	size := a.t.Size()
	if a.Buffer < 0 || a.Offset%size != 0 || slices.ContainsFunc(a.Strides, func(s int) bool { return s%size != 0 }) {
		return 1
	}
	return size
}

// dense reports whether neighbours along an axis are neighbours in memory, or for an
// index, count up by one.
func (a typed) dense(axis int) bool {
	return a.Buffer < 0 && a.Strides[axis] == 1 || a.Buffer >= 0 && a.Strides[axis] == a.t.Size()
}

func (g *generator) accessOf(instr plan.Instr) typed {
	return typed{g.body.Accesses[instr.Ref], instr.Ref, instr.Type}
}

// storeAccess is the body's store number i.
func (g *generator) storeAccess(i int) typed {
	a := typed{Access: g.body.Accesses[g.body.Stores[i]], number: g.body.Stores[i]}
	if g.step.Algorithm == nil {
		a.t = g.body.Code[g.body.Values[i]].Type
	}
	for _, result := range g.step.Results {
		if result.Buffer == a.Buffer {
			a.t = result.Type
		}
	}
	return a
}

func (g *generator) accesses() (all []typed) {
	for _, instr := range g.body.Code {
		if instr.Code == plan.Load || instr.Code == plan.Gather || instr.Code == plan.Index {
			all = append(all, g.accessOf(instr))
		}
	}
	for i := range g.body.Stores {
		all = append(all, g.storeAccess(i))
	}
	return all
}

// needsLong reports whether some index of the step does not fit in 31 bits.
func (g *generator) needsLong() bool {
	for _, o := range slices.Concat(g.step.Operands, g.step.Results) {
		if _, end := o.Extent(o.Shape, o.Type.Size()); end/(typed{Access: o.Access, t: o.Type}).unit() >= skeleton.ShortLimit {
			return true
		}
	}
	return g.body != nil && (graph.Count(g.body.Shape) >= skeleton.ShortLimit ||
		slices.ContainsFunc(g.accesses(), func(a typed) bool {
			start, end := a.Extent(g.body.Shape, a.t.Size())
			return start < 0 || end/a.unit() >= skeleton.ShortLimit
		}))
}

// coordinates returns the statements that take a hook's row and column apart into
// at0, at1, …, one for each axis of the body.
func (g *generator) coordinates() string {
	return g.split("row", "at", 0, g.body.Shape[:g.body.Split]) + g.split("column", "at", g.body.Split, g.body.Shape[g.body.Split:])
}

// split declares the coordinates, numbered from first, of a position in a shape.
func (g *generator) split(position, stem string, first int, shape []int) string {
	var text strings.Builder
	for i := len(shape) - 1; i > 0; i-- {
		name := fmt.Sprintf("%s%d", stem, first+i)
		multiplier, shift := skeleton.Reciprocal(shape[i], g.long)
		fmt.Fprintf(&text, "    const clove_index %s_rest = clove_divide(%s, %s, %s);\n", name, position,
			g.number(name+"_multiplier", int(multiplier)), g.number(name+"_shift", int(shift)))
		fmt.Fprintf(&text, "    const clove_index %s = %s - %[1]s_rest * %[3]s;\n", name, position, g.number(name+"_length", shape[i]))
		position = name + "_rest"
	}
	fmt.Fprintf(&text, "    const clove_index %s%d = %s;\n", stem, first, position)
	return text.String()
}

// offset is an access's offset in its unit, at the hook's coordinates or, if lane is
// not empty, that many further along the wide axis.
func (g *generator) offset(a typed, lane string) string {
	unit := a.unit()
	// Accesses with the same strides share the arguments, and so the arithmetic.
	twin := a.number
	for _, other := range g.accesses() {
		if other.number < twin && other.unit() == unit && slices.Equal(other.Strides, a.Strides) {
			twin = other.number
		}
	}
	var terms []string
	for axis, stride := range a.Strides {
		at := fmt.Sprintf("at%d", axis)
		if lane != "" && axis == g.wideAxis {
			at = "(" + at + " + " + lane + ")"
		}
		switch {
		case stride == unit:
			terms = append(terms, at)
		case stride != 0:
			terms = append(terms, at+" * "+g.number(fmt.Sprintf("stride%d_%d", twin, axis), stride/unit))
		}
	}
	return strings.Join(append(terms, g.number(fmt.Sprintf("offset%d", a.number), a.Offset/unit)), " + ")
}

// address is a typed pointer to the element of an access.
func (g *generator) address(a typed, lane string) string {
	return g.pointerAt(a.t, a.Buffer, a.unit(), g.offset(a, lane))
}

func (g *generator) pointerAt(t graph.Type, buffer, unit int, offset string) string {
	if unit == t.Size() {
		return fmt.Sprintf("((global %s*)%s + (%s))", g.typeName(t), g.pointer(buffer), offset)
	}
	return fmt.Sprintf("((global %s*)(%s + (%s)))", g.typeName(t), g.pointer(buffer), offset)
}

// operandAddress returns statements, and then a typed pointer to the element of an
// operand at a position in row-major order. The name keeps its arguments apart.
func (g *generator) operandAddress(name string, o plan.Operand, position string) (statements, address string) {
	shape, strides := o.Shape, o.Strides
	if flat, ok := o.Reshape(shape, []int{graph.Count(shape)}); ok {
		shape, strides = []int{graph.Count(shape)}, flat.Strides
	}
	unit := typed{Access: o.Access, t: o.Type}.unit()
	offset := g.number(name+"_offset", o.Offset/unit)
	for axis, stride := range strides {
		offset += fmt.Sprintf(" + %s%d * %s", name, axis, g.number(fmt.Sprintf("%s%d_stride", name, axis), stride/unit))
	}
	return g.split(position, name, 0, shape), g.pointerAt(o.Type, o.Buffer, unit, offset)
}
