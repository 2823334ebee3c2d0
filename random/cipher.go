package random

import "math/bits"

// words is 128 bits, from the least significant word up: a counter, a key or a
// block of output.
type words struct{ x, y, z, w uint32 }

func split(low, high uint64) words {
	return words{uint32(low), uint32(low >> 32), uint32(high), uint32(high >> 32)}
}

func join(low, high uint32) uint64 { return uint64(high)<<32 | uint64(low) }

// philox is Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011).
//
//clove:export
func philox(counter words, key0, key1 uint32) words {
	// Neither Go nor PoCL would unroll a loop.
	const bump0, bump1 = 0x9e3779b9, 0xbb67ae85
	c := counter.round(key0, key1)
	c = c.round(key0+1*bump0%(1<<32), key1+1*bump1%(1<<32))
	c = c.round(key0+2*bump0%(1<<32), key1+2*bump1%(1<<32))
	c = c.round(key0+3*bump0%(1<<32), key1+3*bump1%(1<<32))
	c = c.round(key0+4*bump0%(1<<32), key1+4*bump1%(1<<32))
	c = c.round(key0+5*bump0%(1<<32), key1+5*bump1%(1<<32))
	c = c.round(key0+6*bump0%(1<<32), key1+6*bump1%(1<<32))
	c = c.round(key0+7*bump0%(1<<32), key1+7*bump1%(1<<32))
	c = c.round(key0+8*bump0%(1<<32), key1+8*bump1%(1<<32))
	c = c.round(key0+9*bump0%(1<<32), key1+9*bump1%(1<<32))
	return c
}

func (c words) round(key0, key1 uint32) words {
	// NVIDIA's compiler spends one more instruction on a product of uint64s.
	high0, low0 := bits.Mul32(c.x, 0xd2511f53)
	high1, low1 := bits.Mul32(c.z, 0xcd9e8d57)
	return words{high1 ^ c.y ^ key0, low1, high0 ^ c.w ^ key1, low0}
}

// threefry is Threefry4x32-20, from the same paper.
//
//clove:export
func threefry(counter, key words) words {
	k0, k1, k2, k3 := key.x, key.y, key.z, key.w
	k4 := 0x1bd11bda ^ k0 ^ k1 ^ k2 ^ k3
	c := words{counter.x + k0, counter.y + k1, counter.z + k2, counter.w + k3}
	c = twoRounds(twoRounds(c, 10, 26, 11, 21), 13, 27, 23, 5)
	c = words{c.x + k1, c.y + k2, c.z + k3, c.w + k4 + 1}
	c = twoRounds(twoRounds(c, 6, 20, 17, 11), 25, 10, 18, 20)
	c = words{c.x + k2, c.y + k3, c.z + k4, c.w + k0 + 2}
	c = twoRounds(twoRounds(c, 10, 26, 11, 21), 13, 27, 23, 5)
	c = words{c.x + k3, c.y + k4, c.z + k0, c.w + k1 + 3}
	c = twoRounds(twoRounds(c, 6, 20, 17, 11), 25, 10, 18, 20)
	c = words{c.x + k4, c.y + k0, c.z + k1, c.w + k2 + 4}
	c = twoRounds(twoRounds(c, 10, 26, 11, 21), 13, 27, 23, 5)
	return words{c.x + k0, c.y + k1, c.z + k2, c.w + k3 + 5}
}

// twoRounds mixes each word with both of its neighbours, given the four rotations.
func twoRounds(c words, r0, r1, r2, r3 int) words {
	c.x += c.y
	c.y = bits.RotateLeft32(c.y, r0) ^ c.x
	c.z += c.w
	c.w = bits.RotateLeft32(c.w, r1) ^ c.z
	c.x += c.w
	c.w = bits.RotateLeft32(c.w, r2) ^ c.x
	c.z += c.y
	c.y = bits.RotateLeft32(c.y, r3) ^ c.z
	return c
}

// Stream is a place in a generator's output, as a plain value that a kernel of
// your own can take: in OpenCL C it is a random_Stream. [Generator.Reserve]
// returns one.
type Stream struct {
	key, counter words
	algorithm    uint32
}

// Block returns the four words of the block that is n blocks further on. A
// kernel in Go can call it.
func (s Stream) Block(n uint64) [4]uint32 { return bits32(block(s, n)) }

const (
	philoxAlgorithm = iota
	threefryAlgorithm
)

func (s Stream) encrypt(counter words) words {
	if s.algorithm == threefryAlgorithm {
		return threefry(counter, s.key)
	}
	return philox(counter, s.key.x, s.key.y)
}

// plus adds a 128-bit number, and wraps around.
func (c words) plus(high, low uint64) words {
	sum, carry := bits.Add64(join(c.x, c.y), low, 0)
	return split(sum, join(c.z, c.w)+high+carry)
}

//clove:export
func block(s Stream, n uint64) words { return s.encrypt(s.counter.plus(0, n)) }

// substream derives a key and the top half of a counter. For one parent that is
// a bijection, so no two of its children have both the same.
//
//clove:export
func substream(s Stream, id uint64) Stream {
	k := s.key
	b := threefry(split(id, join(s.counter.z, s.counter.w)), words{^k.x, ^k.y, ^k.z, ^k.w})
	return Stream{words{b.x, b.y, k.z, k.w}, words{0, 0, b.z, b.w}, s.algorithm}
}
