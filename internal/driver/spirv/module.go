// Package spirv edits the SPIR-V in the program binaries of Mesa's Rusticl, to keep it clear of
// that driver's faults. The compiler derives the instructions concerned from many spellings, so
// they are replaced here and not in the source.
package spirv

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// The opcodes that are read or written here, from the SPIR-V specification.
const (
	opExtInstImport          = 11
	opExtInst                = 12
	opMemoryModel            = 14
	opEntryPoint             = 15
	opTypeVoid               = 19
	opTypeInt                = 21
	opTypeFloat              = 22
	opTypeVector             = 23
	opTypeArray              = 28
	opTypeStruct             = 30
	opTypePointer            = 32
	opTypeFunction           = 33
	opConstant               = 43
	opConstantNull           = 46
	opSpecConstantOp         = 52
	opFunction               = 54
	opFunctionParameter      = 55
	opFunctionCall           = 57
	opVariable               = 59
	opLoad                   = 61
	opStore                  = 62
	opCopyMemory             = 63
	opCopyMemorySized        = 64
	opAccessChain            = 65
	opInBoundsAccessChain    = 66
	opPtrAccessChain         = 67
	opInBoundsPtrAccessChain = 70
	opDecorate               = 71
	opCompositeExtract       = 81
	opCopyObject             = 83
	opUConvert               = 113
	opConvertPtrToU          = 117
	opConvertUToPtr          = 120
	opPtrCastToGeneric       = 121
	opGenericCastToPtr       = 122
	opGenericCastToPtrExact  = 123
	opBitcast                = 124
	opIAdd                   = 128
	opSelect                 = 169
	opShiftRightLogical      = 194
	opBitwiseAnd             = 199
	opPhi                    = 245
)

// The storage classes of OpenCL C's constant and global memory, and of built-in variables.
const (
	constantMemory = 0
	inputMemory    = 1
	globalMemory   = 5
)

// An instruction is an opcode and its operands.
type instruction struct {
	op   uint32
	args []uint32
}

func newInstruction(op uint32, args ...uint32) instruction { return instruction{op, args} }

// arg returns an operand, or 0, which is no id, if the instruction is too short.
func (i instruction) arg(n int) uint32 {
	if n < len(i.args) {
		return i.args[n]
	}
	return 0
}

// result is the id that a type, a constant or an instruction that can give a pointer defines.
func (i instruction) result() uint32 {
	switch i.op {
	case opTypeInt, opTypeFloat, opTypeVector, opTypeArray, opTypeStruct, opTypePointer, opExtInstImport:
		return i.arg(0)
	case opConstant, opConstantNull, opSpecConstantOp, opFunctionParameter, opFunctionCall, opVariable, opLoad,
		opAccessChain, opInBoundsAccessChain, opPtrAccessChain, opInBoundsPtrAccessChain, opCompositeExtract, opCopyObject,
		opConvertUToPtr, opPtrCastToGeneric, opGenericCastToPtr, opGenericCastToPtrExact, opBitcast, opSelect, opPhi:
		return i.arg(1)
	}
	return 0
}

// A Module is a program with 64-bit pointers, in the three sections to which an edit may add.
type Module struct {
	// envelope is Rusticl's header, and header that of SPIR-V.
	envelope []byte
	header   [5]uint32
	// The preamble ends with the decorations. The globals are types, constants and variables.
	preamble, globals, code []instruction

	definitions map[uint32]instruction
	builtIns    map[uint32]uint32
	changed     bool
}

// Rusticl's binary has its mark, four words, the device's name and the module. The words are the
// format's version, the lengths of the name and of the module, and the kind of binary.
const (
	envelopeMark       = "rusticl\x00\x01\x00\x00\x00"
	nameLengthAt       = 12
	moduleLengthAt     = 16
	envelopeSize       = 24
	magicNumber        = 0x07230203
	idBound            = 3 // its place in the header
	physicalAddressing = 2
)

// Parse reads a binary of Rusticl's. It returns nil for any other.
func Parse(program []byte) *Module {
	order := binary.LittleEndian
	if len(program) < envelopeSize || !bytes.HasPrefix(program, []byte(envelopeMark)) {
		return nil
	}
	start, length := envelopeSize+uint64(order.Uint32(program[nameLengthAt:])), uint64(order.Uint32(program[moduleLengthAt:]))
	m := &Module{definitions: map[uint32]instruction{}, builtIns: map[uint32]uint32{}}
	if start+length != uint64(len(program)) || length%4 != 0 || length/4 < uint64(len(m.header)) {
		return nil
	}
	m.envelope = program[:start]
	words := make([]uint32, length/4)
	for i := range words {
		words[i] = order.Uint32(program[start+4*uint64(i):])
	}
	section, wide := &m.preamble, false
	for words = words[copy(m.header[:], words):]; len(words) > 0; {
		n := int(words[0] >> 16)
		if n == 0 || n > len(words) {
			return nil
		}
		i := instruction{words[0] & 0xffff, words[1:n:n]}
		switch {
		case i.op == opFunction:
			section = &m.code
		case i.op >= opTypeVoid && i.op <= opTypeFunction && section == &m.preamble:
			section = &m.globals
		case i.op == opMemoryModel:
			wide = i.arg(0) == physicalAddressing
		}
		if id := i.result(); id != 0 {
			m.definitions[id] = i
		}
		*section, words = append(*section, i), words[n:]
	}
	if m.header[0] != magicNumber || !wide {
		return nil
	}
	return m
}

// Changed reports whether any edit found something to do.
func (m *Module) Changed() bool { return m.changed }

// Binary returns the program in the form that [Parse] reads.
func (m *Module) Binary() []byte {
	order := binary.LittleEndian
	program := slices.Clone(m.envelope)
	for _, word := range m.header {
		program = order.AppendUint32(program, word)
	}
	for _, i := range slices.Concat(m.preamble, m.globals, m.code) {
		program = order.AppendUint32(program, uint32(len(i.args)+1)<<16|i.op)
		for _, word := range i.args {
			program = order.AppendUint32(program, word)
		}
	}
	order.PutUint32(program[moduleLengthAt:], uint32(len(program)-len(m.envelope)))
	return program
}

func (m *Module) newID() uint32 {
	m.changed = true
	m.header[idBound]++
	return m.header[idBound] - 1
}

// declare returns the id of a type or constant, which it adds if need be. at is the place of the id
// among the operands.
func (m *Module) declare(op uint32, at int, operands ...uint32) uint32 {
	for _, i := range m.globals {
		if i.op == op && len(i.args) == len(operands)+1 && slices.Equal(i.args[:at], operands[:at]) && slices.Equal(i.args[at+1:], operands[at:]) {
			return i.args[at]
		}
	}
	id := m.newID()
	m.definitions[id] = instruction{op, slices.Insert(operands, at, id)}
	m.globals = append(m.globals, m.definitions[id])
	return id
}

func (m *Module) integer(bits uint32) uint32 { return m.declare(opTypeInt, 0, bits, 0) }

func (m *Module) constant(value uint32) uint32 { return m.declare(opConstant, 1, m.integer(32), value) }

// emit appends an instruction that has a result of the given type to the code, and returns the result.
func (m *Module) emit(op, resultType uint32, operands ...uint32) uint32 {
	id := m.newID()
	m.code = append(m.code, instruction{op, append([]uint32{resultType, id}, operands...)})
	return id
}

// rewrite replaces each instruction of the code by what edit emits, followed by what it returns.
func (m *Module) rewrite(edit func(instruction) instruction) {
	old := m.code
	m.code = make([]instruction, 0, len(old))
	for _, i := range old {
		i = edit(i)
		m.code = append(m.code, i)
	}
}

// pointer returns the storage class of a value and the type that it points to, which is 0 if it is no pointer.
func (m *Module) pointer(value uint32) (class, target uint32) {
	if t := m.definitions[m.definitions[value].arg(0)]; t.op == opTypePointer {
		return t.arg(1), t.arg(2)
	}
	return 0, 0
}

// number returns the value of an integer constant, or 0 if it is none or needs more than 32 bits.
func (m *Module) number(id uint32) uint32 {
	if c := m.definitions[id]; c.op == opConstant && c.arg(3) == 0 {
		return c.arg(2)
	}
	return 0
}
