package random

import (
	"github.com/clove/clove/kmath"
)

// A lux is one stream of RANLUX (Lüscher, 1994; James, 1994): the recurrence
// x[n] = x[n-10] - x[n-24] - borrow (mod 2²⁴), of which it delivers 24 values
// from every p.
type lux struct {
	ring   [24]uint32
	oldest uint32 // the place of x[n-24] in ring
	borrow uint32
	taken  uint32 // of the current 24
}

// step advances the recurrence, and returns its last value.
func (l *lux) step(count int32) (x uint32) {
	i, borrow := l.oldest, l.borrow
	j := (i + 14) % 24
	for range count {
		x = l.ring[j] - l.ring[i] - borrow
		borrow, x = x>>31, x&0xffffff
		l.ring[i] = x
		if i++; i == 24 {
			i = 0
		}
		if j++; j == 24 {
			j = 0
		}
	}
	l.oldest, l.borrow = i, borrow
	return x
}

func (l *lux) value(p int32) uint32 {
	x := l.step(1)
	if l.taken++; l.taken == 24 {
		l.taken = 0
		l.step(p - 24)
	}
	return x
}

// word returns the first size bits of as few values as hold them.
func (l *lux) word(p, size int32) (word uint64) {
	for ; size > 0; size -= 24 {
		part := uint32(min(size, 24))
		word = word<<part | uint64(l.value(p)>>(24-part))
	}
	return word
}

// A recipe says which distribution of floats to draw.
type recipe int32

const (
	uniformRecipe recipe = iota
	normalRecipe
	exponentialRecipe
)

// In each kernel below, stream i fills elements i, i + len(streams) and so on.

// luxFloats32 takes a and b as the start and width, or the mean and deviation. It
// holds its results between bottom and top.
//
//clove:index
//clove:nobounds
func luxFloats32(i int, streams []lux, p int32, dst []float32, r recipe, a, b, bottom, top float32) {
	l := streams[i]
	var spare float32
	for at, first := i, true; at < len(dst); at, first = at+len(streams), !first {
		x := spare
		if r != normalRecipe || first {
			// The extra bit is the middle of the value's interval.
			word := l.value(p)<<8 | 0x80
			switch r {
			case uniformRecipe:
				x = unit32(word | 0x100)
			case normalRecipe:
				x, spare = normal32(word, l.value(p)<<8|0x80)
			default:
				x = exponential32(word)
			}
		}
		dst[at] = confine(x, a, b, bottom, top)
	}
	streams[i] = l
}

//clove:index
//clove:nobounds
func luxFloats64(i int, streams []lux, p int32, dst []float64, r recipe, a, b, bottom, top float64) {
	l := streams[i]
	var spare float64
	for at, first := i, true; at < len(dst); at, first = at+len(streams), !first {
		x := spare
		if r != normalRecipe || first {
			word := l.word(p, 64)
			switch r {
			case uniformRecipe:
				x = unit64(word | 0x800)
			case normalRecipe:
				x, spare = normal64(word, l.word(p, 64))
			default:
				x = exponential64(word)
			}
		}
		dst[at] = confine(x, a, b, bottom, top)
	}
	streams[i] = l
}

func confine[T kmath.Float](x, a, b, bottom, top T) T { return max(bottom, min(affine(x, a, b), top)) }

type integral interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64
}

// luxIntegers takes words of a size that is 32 or 64, or 24 for the bare values.
//
//clove:index
//clove:nobounds
func luxIntegers[T integral](i int, streams []lux, p int32, dst []T, size int32, v interval) {
	l := streams[i]
	for at := i; at < len(dst); at += len(streams) {
		for range maxTries {
			word := l.word(p, size)
			narrow, ok := v.pick32(uint32(word))
			x := uint64(narrow)
			if size == 64 {
				x, ok = v.pick64(word)
			}
			if dst[at] = T(x); ok {
				break
			}
		}
	}
	streams[i] = l
}

//clove:index
//clove:nobounds
func luxBernoulli(i int, streams []lux, p int32, dst []bool, trues uint64) {
	l := streams[i]
	for at := i; at < len(dst); at += len(streams) {
		dst[at] = l.word(p, 32) < trues
	}
	streams[i] = l
}
