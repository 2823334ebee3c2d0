package cdecl

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// A StorageClass of SPIR-V says what memory a pointer points to.
type StorageClass uint32

// The storage classes of a kernel's parameters. Function is that of a value.
const (
	UniformConstant StorageClass = 0
	Workgroup       StorageClass = 4
	CrossWorkgroup  StorageClass = 5
	Function        StorageClass = 7
)

// A ModuleParam is a parameter of a kernel in SPIR-V.
type ModuleParam struct {
	Name string
	// Spelling is the type for a message, as in "i32*". It is empty for an image, a sampler or a pipe.
	Spelling string
	Class    StorageClass
	// Type is what it has or points to.
	Type Type
}

const (
	opName, opEntryPoint                           = 5, 15
	opTypeVoid, opTypeInt, opTypeFloat             = 19, 21, 22
	opTypeVector, opTypeArray, opTypeStruct        = 23, 28, 30
	opTypeOpaque, opTypePointer, opForwardPointer  = 31, 32, 39
	opMemoryModel, opConstant                      = 14, 43
	opFunction, opFunctionParameter                = 54, 55
	opDecorate, opGroupDecorate, decorationCPacked = 71, 74, 10
	physical32                                     = 1
)

// A moduleType is a Type with what it takes to place it in a struct.
type moduleType struct {
	Type
	align int
	// parts counts the types within it, which a few instructions can multiply.
	parts int
	// A pointer has these.
	pointee uint32
	class   StorageClass
}

type module struct {
	names, entries map[uint32]string
	types          map[uint32]moduleType
	constants      map[uint32]int
	packed         map[uint32]bool
	addressSize    int
	function       uint32
	kernels        map[string][]ModuleParam
}

// ModuleParams returns the parameters of each kernel of a little-endian SPIR-V module.
func ModuleParams(data []byte) (map[string][]ModuleParam, error) {
	words := make([]uint32, len(data)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	m := module{
		names: map[uint32]string{}, entries: map[uint32]string{}, types: map[uint32]moduleType{}, constants: map[uint32]int{},
		packed: map[uint32]bool{}, addressSize: 8, kernels: map[string][]ModuleParam{},
	}
	const headerWords = 5
	for at := headerWords; at < len(words); {
		n := int(words[at] >> 16)
		if n == 0 || n > len(words)-at {
			return nil, fmt.Errorf("the SPIR-V module is damaged or cut short at byte %d", 4*at)
		}
		if n > 1 {
			m.read(words[at]&0xffff, words[at+1:at+n], data[4*(at+1):4*(at+n)])
		}
		at += n
	}
	return m.kernels, nil
}

// read takes an instruction, whose operands come both as words and as bytes.
func (m *module) read(op uint32, operands []uint32, raw []byte) {
	operand := func(i int) uint32 {
		if i >= len(operands) {
			return 0
		}
		return operands[i]
	}
	text := func(i int) string {
		before, _, _ := bytes.Cut(raw[min(4*i, len(raw)):], []byte{0})
		return string(before)
	}
	switch id := operands[0]; op {
	case opMemoryModel:
		if id == physical32 {
			m.addressSize = 4
		}
	case opName:
		m.names[id] = text(1)
	case opEntryPoint:
		m.entries[operand(1)], m.kernels[text(2)] = text(2), nil
	case opDecorate:
		m.packed[id] = m.packed[id] || operand(1) == decorationCPacked
	case opGroupDecorate:
		for _, target := range operands[1:] {
			m.packed[target] = m.packed[target] || m.packed[id]
		}
	case opConstant:
		if operand(3) == 0 {
			m.constants[operand(1)] = int(operand(2))
		}
	case opTypeVoid, opTypeOpaque:
		m.types[id] = moduleType{align: 1}
	case opTypeInt:
		m.number(id, integer(int(operand(1)/8)))
	case opTypeFloat:
		m.number(id, Vector(map[uint32]string{16: "half", 32: "float", 64: "double"}[operand(1)], 1))
	case opTypeVector:
		lane := m.typeOf(operand(1))
		t := Vector(lane.Scalar, int(operand(2)))
		t.AnySign = lane.AnySign
		m.number(id, t)
	case opTypeArray:
		if elem := m.typeOf(operand(1)); m.constants[operand(2)] > 0 && elem.parts < maxQuestions {
			m.types[id] = moduleType{Type: Array(elem.Type, m.constants[operand(2)]), align: elem.align, parts: elem.parts + 1}
		}
	case opTypeStruct:
		m.layOut(id, operands[1:])
	case opTypePointer, opForwardPointer:
		m.types[id] = moduleType{Type: integer(m.addressSize), align: m.addressSize, class: StorageClass(operand(1)), pointee: operand(2)}
	case opFunction:
		m.function = operand(1)
	case opFunctionParameter:
		if kernel, ok := m.entries[m.function]; ok {
			m.kernels[kernel] = append(m.kernels[kernel], m.param(id, m.names[operand(1)]))
		}
	}
}

func (m *module) number(id uint32, t Type) { m.types[id] = moduleType{Type: t, align: max(t.Size, 1)} }

func (m *module) typeOf(id uint32) moduleType {
	if t, ok := m.types[id]; ok {
		return t
	}
	return moduleType{Type: Type{Unknown: true}, align: 1}
}

// layOut follows the OpenCL environment of SPIR-V, in which a module has no offsets: each
// member has its natural alignment, unless the struct is packed.
func (m *module) layOut(id uint32, members []uint32) {
	t := moduleType{align: 1}
	roundUp := func(n, to int) int { return (n + to - 1) / to * to }
	for i, member := range members {
		f := m.typeOf(member)
		if m.packed[id] {
			f.align = 1
		}
		offset := roundUp(t.Size, f.align)
		t.Fields = append(t.Fields, Field{Name: fmt.Sprint("#", i+1), Offset: offset, Type: f.Type})
		t.Size, t.align, t.parts = offset+f.Size, max(t.align, f.align), t.parts+f.parts+1
		if f.Unknown || t.Size > maxSize/2 || t.parts > maxQuestions {
			return
		}
	}
	t.Size = roundUp(t.Size, t.align)
	m.types[id] = t
}

func (m *module) param(typeID uint32, name string) ModuleParam {
	t := m.typeOf(typeID)
	p := ModuleParam{Name: name, Class: Function, Type: t.Type}
	if t.pointee != 0 { // which is also how a struct is passed by value
		p.Class, p.Type = t.class, m.typeOf(t.pointee).Type
	} else if t.Unknown {
		return p
	}
	// An integer must not pass for a type of OpenCL C, which has a sign.
	switch inner := p.Type.Innermost(); {
	case inner.AnySign && inner.Lanes > 1:
		p.Spelling = fmt.Sprintf("i%dx%d", 8*scalarSizes[inner.Scalar], inner.Lanes)
	case inner.AnySign:
		p.Spelling = fmt.Sprint("i", 8*inner.Size)
	default:
		p.Spelling = inner.String()
	}
	p.Spelling += p.Type.String()[len(p.Type.Innermost().String()):]
	if p.Class != Function {
		p.Spelling += "*"
	}
	return p
}
