package vector

import "unsafe"

// A table with a few elements in each row, which has no gaps, is a list of records. Its transpose
// has a row for each field.

// mostShuffled is the most fields for which there is a routine that picks each lane. Longer records
// go through the transposition of squares.
const mostShuffled = 4

// shuffle has, for each vector of results, the number of each word among those of the vectors that are read.
type shuffle [mostShuffled * Splat / 4]int32

// shuffles returns those that unpack and pack records of some fields.
func (m *Mover) shuffles(fields int) (unpack, pack shuffle) {
	words := m.size / 4
	for field := range fields {
		for i := range m.Lanes * words {
			inRecords, inRows := (i/words*fields+field)*words+i%words, field*m.Lanes*words+i
			unpack[inRows], pack[inRecords] = int32(inRecords), int32(inRows)
		}
	}
	return unpack, pack
}

// Unpack copies the first of n records to a row for each field, and returns how many.
func (m *Mover) Unpack(rows Operand, records unsafe.Pointer, fields, n int) int {
	return m.transposeRecords(rows, records, fields, n, false)
}

// Pack is the reverse of [Mover.Unpack]. It may leave anything in the records that it does not copy.
func (m *Mover) Pack(records unsafe.Pointer, rows Operand, fields, n int) int {
	return m.transposeRecords(rows, records, fields, n, true)
}

func (m *Mover) transposeRecords(rows Operand, records unsafe.Pointer, fields, n int, packing bool) (done int) {
	bytes, record := m.set.Bytes, fields*m.size
	switch {
	case m.transpose == 0 || fields < 2 || fields > max(m.Lanes, mostShuffled) || n < 2*m.Lanes:
		return 0
	case fields <= mostShuffled:
		// The steps are the distances between the vectors of one pass, and then between passes.
		s := &m.shuffled[fields]
		pass := func(first, passes int) {
			inRows, inRecords := Operand{At: unsafe.Add(rows.At, first*m.size), Step: rows.Pitch}, Operand{At: unsafe.Add(records, first*record), Step: bytes}
			operands := [4]Operand{inRows, inRecords, {At: unsafe.Pointer(&s.unpack), Step: bytes}, {Step: fields * bytes}}
			if packing {
				operands = [4]Operand{inRecords, inRows, {At: unsafe.Pointer(&s.pack), Step: fields * bytes}, {Step: bytes}}
			}
			enter(s.entry, m.set.masks, 1, passes, 1, 0, &operands)
		}
		if pass(0, n/m.Lanes); n%m.Lanes != 0 {
			pass(n-m.Lanes, 1)
		}
		return n
	}
	// A square has a whole vector from each record on, which reaches into the next.
	const squares = 4
	var room [squares * Splat * Splat / 4 / 8]uint64
	for end := (n - 1 - bytes/record) &^ (m.Lanes - 1); done < end; {
		count := min(squares, (end-done)/m.Lanes)
		inRoom, inRows := Operand{unsafe.Pointer(&room), squares * bytes, m.size}, Operand{unsafe.Add(rows.At, done*m.size), rows.Pitch, m.size}
		at := unsafe.Add(records, done*record)
		if packing {
			m.Copy.compute(fields, count*m.Lanes, &[4]Operand{inRoom, inRows})
			m.Transpose(Operand{At: at, Pitch: record}, inRoom, count*m.Lanes, m.Lanes)
		} else {
			m.Transpose(inRoom, Operand{At: at, Pitch: record}, m.Lanes, count*m.Lanes)
			m.Copy.compute(fields, count*m.Lanes, &[4]Operand{inRows, inRoom})
		}
		done += count * m.Lanes
	}
	return done
}
