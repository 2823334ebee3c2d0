package spirv

import "slices"

// The built-in variables that are read here.
const (
	workDimensions = 30
	subGroupLane   = 41
)

// builtIn emits a load of a built-in variable of 32 bits.
func (m *Module) builtIn(which uint32) uint32 {
	const decoration = 11
	word := m.integer(32)
	if m.builtIns[which] == 0 {
		pointer, id := m.declare(opTypePointer, 0, inputMemory, word), m.newID()
		m.builtIns[which] = id
		m.globals = append(m.globals, newInstruction(opVariable, pointer, id, inputMemory))
		m.preamble = append(m.preamble, newInstruction(opDecorate, id, decoration, which))
		for n, i := range m.preamble {
			if i.op == opEntryPoint {
				m.preamble[n].args = append(i.args, id)
			}
		}
	}
	return m.emit(opLoad, word, m.builtIns[which])
}

// hiddenZero emits a zero that the compiler cannot know: a launch has at most three dimensions.
func (m *Module) hiddenZero() uint32 {
	return m.emit(opShiftRightLogical, m.integer(32), m.builtIn(workDimensions), m.constant(2))
}

func (m *Module) addTo(value, word uint32) uint32 {
	long := m.integer(64)
	return m.emit(opIAdd, long, value, m.emit(opUConvert, long, word))
}

// VaryPointers makes each kernel's buffers seem to lie elsewhere for each work-item. On llvmpipe, Mesa 26
// loads from an address that is the same for all even where no work-item takes the branch.
//
// Mesa's front end does not optimize, so a kernel only stores its parameters or passes them on.
func (m *Module) VaryPointers() {
	var kernels, buffers []uint32
	for _, i := range m.preamble {
		if i.op == opEntryPoint {
			kernels = append(kernels, i.arg(1))
		}
	}
	inKernel := false
	m.rewrite(func(i instruction) instruction {
		var values []uint32
		switch i.op {
		case opFunction:
			inKernel, buffers = slices.Contains(kernels, i.arg(1)), nil
		case opFunctionParameter:
			if class, target := m.pointer(i.arg(1)); inKernel && target != 0 && (class == globalMemory || class == constantMemory) {
				buffers = append(buffers, i.arg(1))
			}
		case opStore:
			values = i.args[min(1, len(i.args)):min(2, len(i.args))]
		case opFunctionCall:
			values = i.args[min(3, len(i.args)):]
		}
		for n, value := range values {
			if slices.Contains(buffers, value) {
				zero := m.emit(opBitwiseAnd, m.integer(32), m.builtIn(subGroupLane), m.hiddenZero())
				address := m.addTo(m.emit(opConvertPtrToU, m.integer(64), value), zero)
				values[n] = m.emit(opConvertUToPtr, m.definitions[value].arg(0), address)
			}
		}
		return i
	})
}

// HideHalfLoads hides which element a vload_half reads. Where Mesa 26 sees that vstore_half has just
// written it, it takes the float from before the rounding.
func (m *Module) HideHalfLoads() {
	const (
		openCL                                = 'O' | 'p'<<8 | 'e'<<16 | 'n'<<24
		library                               = 'C' | 'L'<<8 | '.'<<16 | 's'<<24 // "OpenCL.std"
		loadHalf, loadHalves, loadAlignedHalf = 173, 174, 179
		offset                                = 4
	)
	m.rewrite(func(i instruction) instruction {
		if i.op != opExtInst || len(i.args) <= offset {
			return i
		}
		set, function := m.definitions[i.arg(2)], i.arg(3)
		if set.arg(1) == openCL && set.arg(2) == library && (function == loadHalf || function == loadHalves || function == loadAlignedHalf) {
			i.args[offset] = m.addTo(i.args[offset], m.hiddenZero())
		}
		return i
	})
}
