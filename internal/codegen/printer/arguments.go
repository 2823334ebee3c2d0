package printer

import (
	"fmt"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
)

// Arguments say how to make those of CLOVE_PARAMS for one run. They come in the order of the fields.
type Arguments struct {
	// Buffers are the plan's.
	Buffers []int
	// Scratch, unless it is 0, is the size of memory with undefined contents, which adapters know as scratch.
	Scratch int
	// Faults asks for the record of fault.cl.
	Faults bool

	// values is the struct of all other arguments, which makes them one call to the driver. Only its
	// scalars and shifted offsets change between runs.
	values  []byte
	scalars []scalarField
	shifted []shiftedField
}

type scalarField struct {
	at, number int
	t          graph.Type
}

type shiftedField struct {
	at, size, unit int
	access         ir.Access
}

// AppendValues appends the last argument for a run with the given inputs.
func (a *Arguments) AppendValues(dst []byte, scalars []graph.Value, offsets []int) []byte {
	dst = append(dst, a.values...)
	values := dst[len(dst)-len(a.values):]
	for _, s := range a.scalars {
		copy(values[s.at:], scalars[s.number].Bytes(s.t))
	}
	for i := range a.shifted {
		s := &a.shifted[i]
		offset := graph.ValueOf(s.access.Start(offsets) / s.unit)
		copy(values[s.at:][:s.size], offset.Bytes(graph.Int64))
	}
	return dst
}

// Number adds an argument of the type clove_index, which adapters know as args.<name>.
func (p *Program) Number(name string, n int) { p.number(name, n) }

// number is an argument of the type clove_index. A negative one wraps around.
func (p *Program) number(name string, n int) string {
	if p.long {
		return p.value(name, graph.Uint64, graph.ValueOf(uint64(n)))
	}
	return p.value(name, graph.Uint32, graph.ValueOf(uint32(n)))
}

// value is a number that is the same in every run.
func (p *Program) value(name string, t graph.Type, v graph.Value) string {
	if p.Literal {
		return p.constant(t, string(v.Bytes(t)))
	}
	return p.argument(name, t, v)
}

// argument adds one, unless one has that name.
func (p *Program) argument(name string, t graph.Type, v graph.Value) string {
	if !p.named[name] {
		p.named[name] = true
		p.align = max(p.align, t.Align())
		p.values = append(pad(p.values, t.Align()), v.Bytes(t)...)
		fmt.Fprintf(&p.fields, "    %s %s;\n", p.typeName(t), name)
	}
	return "args." + name
}

func pad(data []byte, align int) []byte { return append(data, make([]byte, -len(data)&(align-1))...) }

// scalar is the argument that takes one of the plan's scalars.
func (p *Program) scalar(number int, t graph.Type) string {
	name := fmt.Sprintf("scalar%d", ordinal(&p.numbers, number))
	fresh := !p.named[name]
	text := p.argument(name, t, graph.Value{})
	if fresh {
		p.scalars = append(p.scalars, scalarField{len(p.values) - t.Size(), number, t})
	}
	return text
}

// start is the argument that takes the offset of an access, in its unit.
func (p *Program) start(name string, a ir.Access) string {
	fresh := !p.named[name]
	text := p.number(name, a.Offset/unitOf(a))
	if size := p.IndexType().Size(); fresh && a.Shift != 0 {
		p.shifted = append(p.shifted, shiftedField{len(p.values) - size, size, unitOf(a), a})
	}
	return text
}

// pointer names one of the plan's buffers, as a global uchar*.
func (p *Program) pointer(buffer int) string {
	return fmt.Sprintf("buffer%d", ordinal(&p.Buffers, buffer))
}

// fault is the clove_fault whose sites start at a number of the plan's faults.
func (p *Program) fault(base int) string {
	p.Faults = true
	return fmt.Sprintf("((clove_fault){faults, (int)%s})", p.number(fmt.Sprintf("site%d", ordinal(&p.sites, base)), base))
}
