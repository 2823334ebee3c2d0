package vector

import (
	"slices"
	"unsafe"
)

const (
	// A temporary has from leastChunk to mostChunk bytes, and if possible all have no more than
	// temporaryBytes, so that they stay in the first cache.
	leastChunk, mostChunk = 1 << 10, 4 << 10
	temporaryBytes        = 16 << 10
)

// Step is one of a program's maps. The numbers of its result and operands count the program's
// tables, and then its temporaries.
type Step struct {
	*Map
	Operands [4]int
}

// Program is a list of maps that run in turn on each chunk of a table's rows, with no return to Go.
type Program struct {
	steps []Step
	calls []call
	// sizes are those of the temporaries' elements.
	tables int
	sizes  []int
	// pitch is the distance between temporaries.
	pitch int
	// A chunk has up to chunk elements, and all its maps take whole passes of a multiple of lanes.
	chunk, lanes    int
	masks, declines bool
}

// call is a [Step] for enterAll.
type call struct {
	entry        uintptr
	lanes, shift int
	// cursors are offsets in bytes.
	cursors [4]uint32
	// tables has every bit set for an operand that may not be touched beyond the chunk.
	tables [4]int
}

// cursor is an operand's place in the chunk at hand. It moves on by along to the next chunk of a
// row, and by down from the last one to the next row. It ends up outside the table, so it is no pointer.
type cursor struct {
	at                uintptr
	step, along, down int
}

// Room is the memory in which a goroutine runs programs.
type Room struct {
	cursors []cursor
	memory  []uint64
	saved   []byte
}

// NewProgram returns the program of some steps on a number of tables.
func NewProgram(steps []Step, tables int) *Program {
	p := &Program{steps: steps, tables: tables, masks: steps[0].masks}
	widest := 0
	for _, s := range steps {
		c := call{entry: s.entry, lanes: s.lanes, shift: s.shift}
		for i, number := range s.Operands {
			c.cursors[i] = uint32(number) * uint32(unsafe.Sizeof(cursor{}))
			if number < tables && s.sizes[i] != 0 {
				c.tables[i] = -1
			}
		}
		if temporary := s.Operands[0] - tables; temporary >= 0 {
			p.sizes = append(p.sizes, make([]int, max(0, temporary+1-len(p.sizes)))...)
			p.sizes[temporary] = s.sizes[0]
		}
		p.calls, p.declines = append(p.calls, c), p.declines || s.declines
		widest, p.lanes = max(widest, slices.Max(s.sizes[:])), max(p.lanes, s.lanes)
	}
	bytes := mostChunk
	for bytes > leastChunk && bytes*len(p.sizes) > temporaryBytes {
		bytes /= 2
	}
	// The extra line keeps the temporaries off the same addresses modulo 4096.
	p.chunk, p.pitch = bytes/widest, bytes+Splat
	return p
}

// Declines reports whether a map may leave elements to its twin. Its program then runs twice.
func (m *Map) Declines() bool { return m.declines }

// Run runs a program on tables that are not empty, as [Map.Run] would each step. If it overwrites a
// table that it reads, it must be told so, and no step may decline.
func (p *Program) Run(room *Room, rows, columns int, tables []Operand, overwrites bool) {
	if words := (len(p.sizes)*p.pitch + Splat) / 8; len(room.memory) < words {
		room.memory = make([]uint64, words)
	}
	start := unsafe.Pointer(&room.memory[0])
	start = unsafe.Add(start, -uintptr(start)%Splat)
	room.cursors = slices.Grow(room.cursors[:0], p.tables+len(p.sizes))[:p.tables+len(p.sizes)]
	for i, size := range p.sizes {
		room.cursors[p.tables+i] = cursor{at: uintptr(start) + uintptr(i*p.pitch), step: size}
	}

	if p.runRoutines(room, rows, columns, tables, overwrites) {
		return
	}
	for row := range rows {
		for column := 0; column < columns; column += p.chunk {
			for _, s := range p.steps {
				var operands [4]Operand
				for i, number := range s.Operands {
					switch temporary := number - p.tables; {
					case s.sizes[i] == 0:
					case temporary < 0:
						operands[i] = tables[number].from(row, column)
					default:
						operands[i] = Operand{At: unsafe.Add(start, temporary*p.pitch), Step: s.sizes[i]}
					}
				}
				s.Run(1, min(p.chunk, columns-column), &operands)
			}
		}
	}
}

// runRoutines reports whether the routines alone have done the work. A last pass that overlaps the
// one before is cheaper than a partial one.
func (p *Program) runRoutines(room *Room, rows, columns int, tables []Operand, overwrites bool) bool {
	whole, last := columns&^(p.lanes-1), columns-p.lanes
	switch {
	case whole == columns, p.masks && (whole == 0 || overwrites):
		return !p.enter(room, rows, 0, columns, tables)
	case whole == 0:
		return false
	case !overwrites:
		return !p.enter(room, rows, 0, whole, tables) && !p.enter(room, rows, last, p.lanes, tables)
	}
	// Both passes must find the results' places as they were.
	p.keep(room, rows, last, whole, tables, false)
	p.enter(room, rows, last, p.lanes, tables)
	p.keep(room, rows, last, whole, tables, true)
	return !p.enter(room, rows, 0, whole, tables)
}

// keep saves some columns of the tables that a program writes, or restores them.
func (p *Program) keep(room *Room, rows, first, end int, tables []Operand, restore bool) {
	saved := room.saved[:0]
	for _, s := range p.steps {
		number := s.Operands[0]
		for row := 0; number < p.tables && row < rows && (row == 0 || tables[number].Pitch != 0); row++ {
			part := bytesAt(tables[number].from(row, first).At, (end-first)*tables[number].Step)
			if restore {
				saved = saved[:len(saved)+copy(part, room.saved[len(saved):])]
			} else {
				saved = append(saved, part...)
			}
		}
	}
	room.saved = saved
}

// enter runs the routines on some columns of every row, and reports whether one declined.
func (p *Program) enter(room *Room, rows, first, columns int, tables []Operand) bool {
	chunk, before := columns, 0 // before is the number of columns before a row's last chunk
	if columns > p.chunk {
		chunks := (columns + p.chunk - 1) / p.chunk
		chunk = ((columns+chunks-1)/chunks + p.lanes - 1) &^ (p.lanes - 1)
		before = (columns - 1) / chunk * chunk
	}
	for i, t := range tables {
		room.cursors[i] = cursor{uintptr(t.At) + uintptr(first*t.Step), t.Step, chunk * t.Step, t.Pitch - before*t.Step}
	}
	return enterAll(p.calls, room.cursors[:p.tables], p.masks, rows, columns, chunk)
}
