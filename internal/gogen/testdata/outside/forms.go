package outside

import (
	"math/bits"
	"sync/atomic"

	"example.com/outside/vec"
	"github.com/clove/clove/kmath"
)

type Extent struct{ Low, High float32 }

//clove:func
func point(x float32) Extent { return Extent{x, x} }

//clove:combine
func union(a, b Extent) Extent { return Extent{min(a.Low, b.Low), max(a.High, b.High)} }

// An Affine is x → A·x + B. Composing two does not commute.
type Affine struct{ A, B uint32 }

//clove:combine
func compose(first, then Affine) Affine {
	return Affine{first.A * then.A, first.B*then.A + then.B}
}

//clove:combine
func gcd[T int32 | int64](a, b T) T {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

//clove:block
func counters(block uint64, key uint32) [3]uint32 {
	high, low := bits.Mul32(uint32(block), key)
	return [3]uint32{high, low, uint32(block) + key}
}

type Padded struct {
	Flag  bool
	Z     complex128
	Small [3]int16
	Inner struct {
		B byte
		W complex64
	}
}

//clove:func
func mix(p, q Padded, k int8) (Padded, bool) {
	p.Flag = p.Flag != q.Flag
	p.Z += q.Z
	p.Small[1] += int16(k) + q.Small[2]
	p.Inner.B -= q.Inner.B
	p.Inner.W = -q.Inner.W
	return p, p.Small == q.Small
}

type Filter struct {
	Weights [3]float32
	Wrap    bool
}

//clove:index
//clove:nobounds
func smooth(i int, in, out []float32, filter Filter) {
	var sum float32
	for k, weight := range filter.Weights {
		j := i + k - 1
		if filter.Wrap {
			j = (j + len(in)) % len(in)
		}
		if 0 <= j && j < len(in) {
			sum += weight * in[j]
		}
	}
	out[i] = sum
}

//clove:index
func tally(i int, keys []uint8, counts []int32, totals []int64, extremes []int32) {
	kmath.AtomicAdd(&counts[keys[i]%4], 1)
	atomic.AddInt64(&totals[0], int64(keys[i])<<32)
	kmath.AtomicMin(&extremes[0], int32(keys[i])-300)
	kmath.AtomicMax(&extremes[1], int32(keys[i])+300)
}

func reverse(s []int32) {
	for i, j := 0, len(s)-1; i < j; i, j = i+1, j-1 {
		s[i], s[j] = s[j], s[i]
	}
}

// reverseRows calls one function on global memory and on a local array.
//
//clove:index
func reverseRows(i int, rows [][5]int32) {
	local := rows[i]
	reverse(local[1:])
	rows[i] = local
	reverse(rows[i][:3])
}

//clove:func
//clove:export
func divide(a, b int64) int64 {
	return a / b // panics: divide
}

//clove:func
func lookup(i int64) int64 { return vec.Prime(i) }

//clove:func
func shifted(n int64) int64 {
	return 1 << n // panics: shift
}

//clove:func
func window(n int64) int64 {
	digits := [4]int64{1, 2, 3, 4}
	return int64(len(digits[1:n])) // panics: slice
}

//clove:func
func positive(n int64) int64 {
	if n <= 0 {
		panic("100% of `n` must be \"positive\"") // panics: explicit
	}
	return n
}

//clove:func
func wideQuotient(n int64) int64 {
	quotient, _ := bits.Div64(5, 0, uint64(n)) // panics: overflow
	return int64(quotient)
}

var cycle = [3]int64{1, 0, 7}

// chase would never end if it went on from a bad index with any valid one.
//
//clove:func
func chase(i int64) int64 {
	for i != -1 {
		i = cycle[i] // panics: chase
	}
	return i
}

//clove:export
func widen[T kmath.Float](e Extent, by T) (Extent, T) {
	return Extent{e.Low - float32(by), e.High + float32(by)}, T(e.High-e.Low) + 2*by
}

//clove:func
func multiplyAdd(x, y, z float32) (separate, fused float32) {
	return x*y + z, kmath.FMA(x, y, z)
}
