package printer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
)

// unitOf is what an access's offsets count in: elements where they can, which keeps
// 32-bit indices for longer, and otherwise bytes.
func unitOf(a ir.Access) int {
	size := a.Type.Size()
	if a.Buffer < 0 || a.Offset%size != 0 || slices.ContainsFunc(a.Strides, func(s int) bool { return s%size != 0 }) {
		return 1
	}
	return size
}

// dense reports whether neighbours along an axis are neighbours in memory, or for an
// index, count up by one.
func dense(a ir.Access, axis int) bool {
	return a.Buffer < 0 && a.Strides[axis] == 1 || a.Buffer >= 0 && a.Strides[axis] == a.Type.Size()
}

// needsLong reports whether some index may not fit in 31 bits.
func needsLong(bytes []int, bodies []*ir.Body, operands []ir.Operand) bool {
	long := func(a ir.Access, shape []int) bool {
		if a.Buffer < 0 {
			return !ir.Span(a.Layout, shape).Within(graph.Int32.Interval())
		}
		return bytes[a.Buffer]/unitOf(a) >= skeleton.ShortLimit
	}
	return slices.ContainsFunc(operands, func(o ir.Operand) bool { return long(o.Access, o.Shape) }) ||
		slices.ContainsFunc(bodies, func(b *ir.Body) bool {
			return graph.Count(b.Shape) >= skeleton.ShortLimit || slices.ContainsFunc(b.Accesses, func(a ir.Access) bool { return long(a, b.Shape) })
		})
}

// split declares the coordinates at<first>, … of a position in a shape.
func (f *function) split(position string, first int, shape []int) {
	for i := len(shape) - 1; i > 0; i-- {
		name := fmt.Sprintf("at%d", first+i)
		multiplier, shift := skeleton.Reciprocal(shape[i], f.long)
		f.printf("    const clove_index %s_rest = clove_divide(%s, %s, %s);\n", name, position,
			f.number(f.prefix+name+"_multiplier", int(multiplier)), f.number(f.prefix+name+"_shift", int(shift)))
		f.printf("    const clove_index %s = %s - %[1]s_rest * %[3]s;\n", name, position, f.number(f.prefix+name+"_length", shape[i]))
		position = name + "_rest"
	}
	f.printf("    const clove_index at%d = %s;\n", first, position)
}

// offset is the offset of an access in its unit, at the hook's coordinates or, if lane is
// not empty, that many further along the lanes' axis.
func (f *function) offset(access int, lane string) string {
	a := f.Body.Accesses[access]
	unit := unitOf(a)
	// Accesses with the same strides share the arguments, and so the arithmetic.
	twin := slices.IndexFunc(f.Body.Accesses, func(other ir.Access) bool { return unitOf(other) == unit && slices.Equal(other.Strides, a.Strides) })
	var terms []string
	for axis, stride := range a.Strides {
		at := fmt.Sprintf("at%d", axis)
		if lane != "" && axis == f.axis {
			at = "(" + at + " + " + lane + ")"
		}
		switch {
		case stride == unit:
			terms = append(terms, at)
		case stride != 0:
			terms = append(terms, at+" * "+f.number(fmt.Sprintf("%sstride%d_%d", f.prefix, twin, axis), stride/unit))
		}
	}
	return strings.Join(append(terms, f.start(fmt.Sprintf("%soffset%d", f.prefix, access), a)), " + ")
}

// address is a typed pointer to the element of an access.
func (f *function) address(access int, lane string) string {
	a := f.Body.Accesses[access]
	if unitOf(a) == a.Type.Size() {
		return fmt.Sprintf("((global %s*)%s + (%s))", f.typeName(a.Type), f.pointer(a.Buffer), f.offset(access, lane))
	}
	return fmt.Sprintf("((global %s*)(%s + (%s)))", f.typeName(a.Type), f.pointer(a.Buffer), f.offset(access, lane))
}

// gathered is a typed pointer to the element so many bytes beyond that of an access. The parts of the
// sum may wrap around, but the whole is within the buffer.
func (f *function) gathered(access int, lane, bytes string) string {
	a := f.Body.Accesses[access]
	index, offset := "clove_index", f.offset(access, lane)
	if !f.long && f.bytes[a.Buffer] >= 1<<32 {
		index, offset = "ulong", "(int)("+offset+")"
	}
	return fmt.Sprintf("((global %s*)(%s + ((%s)(%s) * %d + (%[3]s)%[6]s)))", f.typeName(a.Type), f.pointer(a.Buffer), index, offset, unitOf(a), bytes)
}

// destination is an address through which memory may change.
func (f *function) destination(access int, lane string) string {
	ordinal(&f.written, f.Body.Accesses[access].Buffer)
	return f.address(access, lane)
}

// atStart reports whether an access is the start of its buffer at every point of every run.
func atStart(a ir.Access) bool {
	return a.Offset == 0 && a.Shift == 0 && !slices.ContainsFunc(a.Strides, func(stride int) bool { return stride != 0 })
}
