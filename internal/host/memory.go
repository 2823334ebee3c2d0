package host

import (
	"runtime/debug"
	"unsafe"

	"github.com/clove/clove/internal/engine"
)

const (
	// unknownMemory is the limit where the system does not tell its size.
	unknownMemory = 16 << 30
	// hugeBlock is the least size that surely holds a whole huge page.
	hugeBlock = 4 << 20
)

// heap takes the pool's memory from Go's heap, where it also paces the collector
// that finds forgotten arrays. The pool's lock guards it.
type heap struct {
	limit int64
	// live is what the pool holds, and dead what it has freed and the system may
	// not have back yet.
	live, dead int64
}

type memory struct {
	start unsafe.Pointer
	bytes int
	heap  *heap
}

func (h *heap) allocate(bytes int) (engine.Memory, error) {
	if h.dead > h.limit/16 && h.live+h.dead+int64(bytes) > h.limit/2 {
		debug.FreeOSMemory()
		h.dead = 0
	}
	h.live += int64(bytes)
	words := make([]uint64, ceilDiv(bytes, 8))
	start := unsafe.Pointer(unsafe.SliceData(words))
	if bytes >= hugeBlock {
		preferHugePages(bytesAt(start, bytes))
	}
	return &memory{start: start, bytes: bytes, heap: h}, nil
}

// Free implements [engine.Memory].
func (m *memory) Free() {
	m.heap.live -= int64(m.bytes)
	m.heap.dead += int64(m.bytes)
	m.start, m.bytes = nil, 0
}

func bytesOf(block *engine.Block) []byte {
	m := block.Memory.(*memory)
	return bytesAt(m.start, m.bytes)
}
