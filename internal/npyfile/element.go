package npyfile

import (
	"encoding/binary"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

// element says how an element in a file becomes one in memory, which is
// little-endian and in Go's layout.
type element struct {
	dtype nd.DType
	// size is the element's in the file.
	size int
	runs []run
}

// run is bytes that follow each other both in the file and in memory.
type run struct {
	file, memory, bytes int
	// swap is the size of the big-endian numbers in the run, or else 0.
	swap  int
	bools bool
}

func number(dtype nd.DType, bigEndian bool) *element {
	r := run{bytes: dtype.Size(), bools: dtype == nd.Bool}
	if bigEndian && r.bytes > 1 {
		if r.swap = r.bytes; dtype.Kind() == 'c' {
			r.swap /= 2
		}
	}
	return &element{dtype: dtype, size: r.bytes, runs: []run{r}}
}

// native returns the element of a file that has the layout of memory.
func native(dtype nd.DType) *element {
	if dtype.Kind() != 'V' {
		return number(dtype, false)
	}
	e := &element{dtype: dtype, size: dtype.Size()}
	for _, field := range dtype.Fields() {
		e.include(native(field.Type), field.Offset, field)
	}
	return e
}

// include adds the runs of a field that starts at an offset in the file.
func (e *element) include(member *element, offset int, field nd.Field) {
	for i := range graph.Count(field.Shape) {
		for _, r := range member.runs {
			r.file += offset + i*member.size
			r.memory += field.Offset + i*field.Type.Size()
			if n := len(e.runs); n > 0 && e.runs[n-1].continuesAs(r) {
				e.runs[n-1].bytes += r.bytes
			} else {
				e.runs = append(e.runs, r)
			}
		}
	}
}

func (r run) continuesAs(next run) bool {
	return r.file+r.bytes == next.file && r.memory+r.bytes == next.memory && r.swap == next.swap && r.bools == next.bools
}

// converter turns chunks of a file's elements into memory's. Padding comes out as
// zeros, and bools as 0 and 1.
type converter struct {
	*element
	buffer []byte
}

// convert may change the chunk. Its result lasts until the next call.
func (c *converter) convert(chunk []byte) []byte {
	size, n := c.dtype.Size(), len(chunk)/c.size
	if r := c.runs[0]; r.bytes == c.size && r.bytes == size {
		r.repair(chunk)
		return chunk
	}
	if len(c.buffer) < n*size {
		c.buffer = make([]byte, n*size)
	}
	for i := range n {
		from, to := chunk[i*c.size:], c.buffer[i*size:]
		for _, r := range c.runs {
			part := to[r.memory:][:r.bytes]
			copy(part, from[r.file:])
			r.repair(part)
		}
	}
	return c.buffer[:n*size]
}

// repair converts, in place, values of the run's sort.
func (r run) repair(data []byte) {
	switch {
	case r.bools:
		for i, b := range data {
			data[i] = min(b, 1)
		}
	case r.swap == 2:
		for ; len(data) >= 2; data = data[2:] {
			binary.LittleEndian.PutUint16(data, binary.BigEndian.Uint16(data))
		}
	case r.swap == 4:
		for ; len(data) >= 4; data = data[4:] {
			binary.LittleEndian.PutUint32(data, binary.BigEndian.Uint32(data))
		}
	case r.swap == 8:
		for ; len(data) >= 8; data = data[8:] {
			binary.LittleEndian.PutUint64(data, binary.BigEndian.Uint64(data))
		}
	}
}
