package vector

import (
	"math/bits"
	"unsafe"
)

// Splat is the most bytes that a [Map] reads at once. An operand with a Step of 0 must have its
// element repeated over that many.
const Splat = 64

// Twin is an element-wise loop in Go, over contiguous elements.
type Twin = func(n int, out, a, b, c unsafe.Pointer)

// Map is an element-wise routine. An element's value depends only on its operands.
type Map struct {
	*description
	entry uintptr
	masks bool
	// A pass takes lanes elements, which is 1<<shift.
	lanes, shift int
	twin         Twin
}

// Map returns the routine of a name, or nil. The twin computes the elements that it declines.
func (s *Set) Map(name string, twin Twin) *Map {
	entry, d := s.find(name)
	if entry == 0 {
		return nil
	}
	m := &Map{description: d, entry: entry, masks: s.masks, lanes: s.Bytes / d.lane, twin: twin}
	if d.unrolled {
		m.lanes = Splat / d.lane
	}
	m.shift = bits.TrailingZeros(uint(m.lanes))
	return m
}

// Loop is [Map.Run] on one row of contiguous elements.
func (m *Map) Loop(n int, out, a, b, c unsafe.Pointer) {
	if n > 0 {
		m.Run(1, n, &[4]Operand{{out, 0, m.sizes[0]}, {a, 0, m.sizes[1]}, {b, 0, m.sizes[2]}, {c, 0, m.sizes[3]}})
	}
}

// Run sets the first operand from the others, on a table that is not empty. A Step is the size of
// an element, or 0. The result may be the same table as an operand whose elements have its size.
func (m *Map) Run(rows, columns int, operands *[4]Operand) {
	switch {
	case !m.declines:
		m.compute(rows, columns, operands)
	case inPlace(operands):
		m.throughCopies(rows, columns, operands)
	case m.compute(rows, columns, operands):
		m.finish(rows, columns, operands)
	}
}

func inPlace(o *[4]Operand) bool {
	return o[0].At == o[1].At || o[0].At == o[2].At || o[0].At == o[3].At
}

func from(operands *[4]Operand, row, column int) (part [4]Operand) {
	for i, o := range operands {
		part[i] = o.from(row, column)
	}
	return part
}

// compute runs the routine, and reports whether it declined an element.
func (m *Map) compute(rows, columns int, operands *[4]Operand) (declined bool) {
	passes, rest := columns>>m.shift, columns&(m.lanes-1)
	if m.masks || rest == 0 {
		return enter(m.entry, m.masks, rows, passes, m.lanes, rest, operands)
	}
	if passes > 0 {
		declined = enter(m.entry, false, rows, passes, m.lanes, 0, operands)
	}
	if passes > 0 && !inPlace(operands) {
		last := from(operands, 0, columns-m.lanes)
		return enter(m.entry, false, rows, 1, m.lanes, 0, &last) || declined
	}
	var room [4][Splat / 8]uint64
	var padded [4]Operand
	for i := range padded {
		padded[i].At = unsafe.Pointer(&room[i])
	}
	for row := range rows {
		last := from(operands, row, columns-rest)
		for i := 1; i < len(last); i++ {
			copy(bytesAt(padded[i].At, Splat), bytesAt(last[i].At, rest*m.sizes[i]))
		}
		declined = enter(m.entry, false, 1, 1, 0, 0, &padded) || declined
		copy(bytesAt(last[0].At, rest*m.sizes[0]), bytesAt(padded[0].At, Splat))
	}
	return declined
}

// throughCopies keeps an operand that the result replaces until the twin has read it.
func (m *Map) throughCopies(rows, columns int, operands *[4]Operand) {
	room := new([256]uint64)
	for row := range rows {
		for column := 0; column < columns; column += len(room) {
			n, part := min(len(room), columns-column), from(operands, row, column)
			out := part[0].At
			part[0].At = unsafe.Pointer(room)
			m.Run(1, n, &part)
			copy(bytesAt(out, n*m.sizes[0]), bytesAt(part[0].At, n*m.sizes[0]))
		}
	}
}

// finish has the twin compute the elements that have every bit set, as a declined one has. If that
// was an element's true value, the twin gives it again.
func (m *Map) finish(rows, columns int, operands *[4]Operand) {
	marked := func(p unsafe.Pointer) bool {
		if m.sizes[0] == 4 {
			return *(*int32)(p) == -1
		}
		return *(*int64)(p) == -1
	}
	for row := range rows {
		out := operands[0].from(row, 0)
		for column := 0; column < columns; column++ {
			// A repeated element is known to reach only so far.
			n := 0
			for n < min(Splat/8, columns-column) && marked(out.from(0, column+n).At) {
				n++
			}
			if n > 0 {
				part := from(operands, row, column)
				m.twin(n, part[0].At, part[1].At, part[2].At, part[3].At)
				column += n - 1
			}
		}
	}
}
