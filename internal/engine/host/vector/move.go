package vector

import (
	"strconv"
	"unsafe"
)

// Mover rearranges elements of one size.
type Mover struct {
	// Lanes is the number of elements in a vector.
	Lanes int
	// Copy moves the rows of a table.
	Copy                  *Map
	set                   *Set
	size                  int
	fill, transpose, ramp uintptr
	shuffled              [mostShuffled + 1]struct {
		entry        uintptr
		unpack, pack shuffle
	}
}

// Mover returns the one for a size of element, or nil.
func (s *Set) Mover(size int) *Mover {
	dtype := "_uint" + strconv.Itoa(8*size)
	m := &Mover{Copy: s.Map("copy"+dtype, nil), set: s, size: size}
	if m.Copy == nil {
		return nil
	}
	m.Lanes = s.Bytes / size
	m.fill, _ = s.find("fill" + dtype)
	m.transpose, _ = s.find("transpose" + dtype)
	m.ramp, _ = s.find("ramp" + dtype)
	for fields := 2; fields <= mostShuffled && m.transpose != 0; fields++ {
		routine := &m.shuffled[fields]
		routine.entry, _ = s.find("shuffle" + strconv.Itoa(fields))
		routine.unpack, routine.pack = m.shuffles(fields)
	}
	return m
}

// Fill sets each of the rows of dst, which have at least Lanes contiguous elements, to the first
// element of that row of src.
func (m *Mover) Fill(dst, src Operand, rows, columns int) {
	operands := [4]Operand{dst, src}
	line := columns * m.size
	enter(m.fill, m.set.masks, rows, columns/m.Lanes, 1, 0, &operands)
	if line&(m.set.Bytes-1) != 0 {
		operands[0].At = unsafe.Add(dst.At, line-m.set.Bytes)
		enter(m.fill, m.set.masks, rows, 1, 1, 0, &operands)
	}
}

// Ramp sets at least Lanes elements to an arithmetic series. Only the Mover of 8 bytes has it.
func (m *Mover) Ramp(out []int64, first, step int64) {
	whole := len(out) &^ (m.Lanes - 1)
	parameters := [2]int64{first, step}
	enter(m.ramp, m.set.masks, 1, whole/m.Lanes, 1, 0, &[4]Operand{{At: unsafe.Pointer(&out[0])}, {At: unsafe.Pointer(&parameters)}, {At: unsafe.Pointer(&laneNumbers)}})
	for i := whole; i < len(out); i++ {
		out[i] = first + int64(i)*step
	}
}

var laneNumbers = [Splat / 8]int64{0, 1, 2, 3, 4, 5, 6, 7}

// Transposes reports whether Transpose takes a table of this shape.
func (m *Mover) Transposes(rows, columns int) bool {
	return m.transpose != 0 && min(rows, columns) >= m.Lanes
}

// Transpose sets the rows of dst to the columns of src. The rows of both are contiguous.
func (m *Mover) Transpose(dst, src Operand, rows, columns int) {
	// Whole squares come first. Along each side, one more may overlap them.
	for _, down := range m.squares(rows) {
		for _, across := range m.squares(columns) {
			if down.count > 0 && across.count > 0 {
				enter(m.transpose, m.set.masks, down.count, across.count, 1, 0, &[4]Operand{
					{unsafe.Add(dst.At, down.first*dst.Pitch+across.first*m.size), m.Lanes * dst.Pitch, dst.Pitch},
					{unsafe.Add(src.At, across.first*src.Pitch+down.first*m.size), m.set.Bytes, src.Pitch},
				})
			}
		}
	}
}

type squares struct{ first, count int }

func (m *Mover) squares(n int) [2]squares {
	return [2]squares{{0, n / m.Lanes}, {n - m.Lanes, min(n%m.Lanes, 1)}}
}
