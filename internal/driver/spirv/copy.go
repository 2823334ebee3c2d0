package spirv

// TypeCopies turns each copy of a number of bytes into a copy of a type, which Mesa carries out field
// by field. Mesa 25 does not count the former as reading its source, and so drops the stores before it.
func (m *Module) TypeCopies() {
	layouts := m.layouts()
	m.rewrite(func(i instruction) instruction {
		if i.op != opCopyMemorySized {
			return i
		}
		to, from, size := m.uncast(i.arg(0)), m.uncast(i.arg(1)), m.number(i.arg(2))
		toClass, toType := m.pointer(to)
		fromClass, fromType := m.pointer(from)
		if size == 0 || toType == 0 || fromType == 0 || fromClass == constantMemory {
			return i
		}
		m.changed = true
		if toType != fromType || layouts[toType].size != uint64(size) {
			// These are words and not fields, since the padding of one member of a union is the data of another.
			unit := copyUnit(i, size)
			words := m.declare(opTypeArray, 0, m.integer(8*unit), m.constant(size/unit))
			to = m.emit(opBitcast, m.declare(opTypePointer, 0, toClass, words), to)
			from = m.emit(opBitcast, m.declare(opTypePointer, 0, fromClass, words), from)
		}
		return instruction{opCopyMemory, append([]uint32{to, from}, i.args[3:]...)}
	})
}

// uncast returns the pointer from which another was cast.
func (m *Module) uncast(pointer uint32) uint32 {
	if cast := m.definitions[pointer]; cast.op == opBitcast {
		if _, target := m.pointer(cast.arg(2)); target != 0 {
			return cast.arg(2)
		}
	}
	return pointer
}

// copyUnit is the largest word, up to 4 bytes, that suits a copy's size and its pointers' alignments.
func copyUnit(i instruction, size uint32) uint32 {
	const aligned = 2
	all := size | 4
	if i.arg(3)&aligned == 0 {
		return 1
	}
	all |= i.arg(4)
	if i.arg(5)&aligned != 0 {
		all |= i.arg(6)
	}
	return all & -all
}

// A layout is a type's size and alignment, in bytes.
type layout struct{ size, align uint64 }

// layouts has the types that have no padding. A packed struct is among them if it would have none anyway.
func (m *Module) layouts() map[uint32]layout {
	dense := map[uint32]layout{}
	for _, t := range m.globals {
		var l layout
		switch element := dense[t.arg(1)]; t.op {
		case opTypeInt, opTypeFloat:
			l = layout{uint64(t.arg(1) / 8), uint64(t.arg(1) / 8)}
		case opTypePointer:
			l = layout{8, 8}
		case opTypeVector:
			if lanes := uint64(t.arg(2)); lanes != 3 {
				l = layout{element.size * lanes, element.size * lanes}
			}
		case opTypeArray:
			l = layout{element.size * uint64(m.number(t.arg(2))), element.align}
		case opTypeStruct:
			for _, id := range t.args[min(1, len(t.args)):] {
				field, ok := dense[id]
				if !ok || l.size%field.align != 0 {
					l = layout{}
					break
				}
				l = layout{l.size + field.size, max(l.align, field.align)}
			}
		}
		if l.size > 0 && l.align > 0 && l.size%l.align == 0 {
			dense[t.arg(0)] = l
		}
	}
	return dense
}
