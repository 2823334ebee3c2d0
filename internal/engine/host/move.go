package host

import "unsafe"

// grid is a table of elements in memory, with strides in bytes.
type grid struct {
	start        unsafe.Pointer
	outer, inner int
}

func (g grid) transposed() grid { return grid{g.start, g.inner, g.outer} }

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

func copyBytes(dst, src unsafe.Pointer, n int) { copy(bytesAt(dst, n), bytesAt(src, n)) }

// repeat fills n places of the given size at p with the first of them.
func repeat(p unsafe.Pointer, n, size int) {
	all := bytesAt(p, n*size)
	for done := size; done < len(all); done *= 2 {
		copy(all[done:], all[:done])
	}
}

// touch reads a byte of each cache line of a grid whose short lines lie far apart.
// The processor then waits for all of them at once, and not for each in turn.
func touch(g grid, outer, inner int) (sum byte) {
	const far, short = 1024, 1024
	if abs(g.inner) > abs(g.outer) {
		g, outer, inner = g.transposed(), inner, outer
	}
	step := abs(g.inner)
	if outer < 8 || abs(g.outer) < far || step == 0 || step*inner > short {
		return 0
	}
	for i := 0; i < inner; i += max(1, cacheLine/step) {
		for o := range outer {
			sum += *(*byte)(unsafe.Add(g.start, o*g.outer+i*g.inner))
		}
	}
	return sum
}

// move copies outer × inner elements of the given size.
func move(dst, src grid, outer, inner, size int) {
	const long = 8 // the shortest loop that is worth starting
	line := inner * size
	switch {
	case outer > 1 && src.outer == 0 && dst.inner == size && dst.outer == line:
		move(dst, src, 1, inner, size)
		repeat(dst.start, outer, line)
		return
	case dst.inner == size && src.inner == size && (inner >= long || outer == 1):
		for o := range outer {
			copyBytes(unsafe.Add(dst.start, o*dst.outer), unsafe.Add(src.start, o*src.outer), line)
		}
		return
	case dst.inner == size && src.inner == 0 && inner >= long*long:
		for o := range outer {
			to := unsafe.Add(dst.start, o*dst.outer)
			copyBytes(to, unsafe.Add(src.start, o*src.outer), size)
			repeat(to, inner, size)
		}
		return
	case inner < long && outer > inner,
		outer >= long && abs(dst.outer)+abs(src.outer) < abs(dst.inner)+abs(src.inner):
		dst, src, outer, inner = dst.transposed(), src.transposed(), inner, outer
	}
	for o := range outer {
		moveLine(unsafe.Add(dst.start, o*dst.outer), dst.inner, unsafe.Add(src.start, o*src.outer), src.inner, inner, size)
	}
}

// moveLine copies n elements of the given size that lie at even steps, in bytes.
func moveLine(dst unsafe.Pointer, dstStep int, src unsafe.Pointer, srcStep, n, size int) {
	switch size {
	case 1:
		moveLineOf[uint8](dst, dstStep, src, srcStep, n)
	case 2:
		moveLineOf[uint16](dst, dstStep, src, srcStep, n)
	case 4:
		moveLineOf[uint32](dst, dstStep, src, srcStep, n)
	case 8:
		moveLineOf[uint64](dst, dstStep, src, srcStep, n)
	case 16:
		moveLineOf[[2]uint64](dst, dstStep, src, srcStep, n)
	default:
		for i := range n {
			copyBytes(unsafe.Add(dst, i*dstStep), unsafe.Add(src, i*srcStep), size)
		}
	}
}

func moveLineOf[T any](dst unsafe.Pointer, dstStep int, src unsafe.Pointer, srcStep, n int) {
	// The offsets, unlike pointers, may end up outside the memory.
	for to, from := 0, 0; n > 0; n, to, from = n-1, to+dstStep, from+srcStep {
		*(*T)(unsafe.Add(dst, to)) = *(*T)(unsafe.Add(src, from))
	}
}

// gather fills contiguous memory with the elements at byte offsets from src.
func gather(dst, src unsafe.Pointer, offsets []int64, size int) {
	switch size {
	case 1:
		gatherOf[uint8](dst, src, offsets)
	case 2:
		gatherOf[uint16](dst, src, offsets)
	case 4:
		gatherOf[uint32](dst, src, offsets)
	case 8:
		gatherOf[uint64](dst, src, offsets)
	case 16:
		gatherOf[[2]uint64](dst, src, offsets)
	default:
		for i, offset := range offsets {
			copyBytes(unsafe.Add(dst, i*size), unsafe.Add(src, offset), size)
		}
	}
}

func gatherOf[T any](dst, src unsafe.Pointer, offsets []int64) {
	out := unsafe.Slice((*T)(dst), len(offsets))
	for i, offset := range offsets {
		out[i] = *(*T)(unsafe.Add(src, offset))
	}
}

// spread writes contiguous elements, in order, at byte offsets from dst.
func spread(dst, src unsafe.Pointer, offsets []int64, size int) {
	switch size {
	case 1:
		spreadOf[uint8](dst, src, offsets)
	case 2:
		spreadOf[uint16](dst, src, offsets)
	case 4:
		spreadOf[uint32](dst, src, offsets)
	case 8:
		spreadOf[uint64](dst, src, offsets)
	case 16:
		spreadOf[[2]uint64](dst, src, offsets)
	default:
		for i, offset := range offsets {
			copyBytes(unsafe.Add(dst, offset), unsafe.Add(src, i*size), size)
		}
	}
}

func spreadOf[T any](dst, src unsafe.Pointer, offsets []int64) {
	in := unsafe.Slice((*T)(src), len(offsets))
	for i, offset := range offsets {
		*(*T)(unsafe.Add(dst, offset)) = in[i]
	}
}

func abs(n int) int { return max(n, -n) }
