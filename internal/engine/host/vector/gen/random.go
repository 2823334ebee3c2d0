package main

import (
	"fmt"
	"math"
)

// randomLoops repeat functions of package random, bit for bit.
func randomLoops() []loop {
	return []loop{
		cipher("philox", philox),
		cipher("threefry", threefry),
		elementwise("random_unit_float32", 4, f32, []number{u32}, func(word, _, _ value) value {
			x := word.shr(8).op(opConvert)
			return x.mul(x.num(0x1p-24))
		}),
		elementwise("random_unit_float64", 8, f64, []number{u64}, func(word, _, _ value) value {
			x := longToFloat(word.shr(11))
			return x.mul(x.num(0x1p-53))
		}),
		elementwise("random_exponential_float32", 4, f32, []number{u32}, func(word, _, _ value) value {
			x := radiusSquared(word)
			return x.mul(x.num(0.5))
		}),
		elementwise("random_normal_pairs_float32", 8, u64, []number{u64}, unary(normalPairs)),
	}
}

// words has each 32-bit word of a block in the low half of a 64-bit lane. The high halves are junk.
type words [4]value

func (x value) sized(size int) value {
	x.t.size = size
	return x
}

func joinHalves(low, high value) value { return low.and(low.bits(math.MaxUint32)).or(high.shl(32)) }

// cipher encrypts count vectors of block numbers, at at1, into blocks at at0. The 64-bit words at
// at2 are the two halves of the counter to which the numbers are added, and then the round keys.
func cipher(name string, encrypt func(c words, key func(int) value) words) loop {
	return loop{name: name, describe: func(r *routine) {
		bytes := r.target.bytes()
		parameter := func(i int) value {
			return r.hoisted(fmt.Sprint("parameter ", i), func() value { return r.loadOne(at2.plus(8*i), u64) })
		}
		r.repeat(func() {
			n := r.load(at1.plus(0), u64)
			low := n.add(parameter(0))
			high := parameter(1).add(low.less(n).choose(n.bits(1), n.bits(0)))
			c := encrypt(words{low, low.shr(32), high, high.shr(32)}, func(i int) value { return parameter(2 + i) })
			first, second := joinHalves(c[0], c[1]).zip(joinHalves(c[2], c[3]))
			r.store(at0.plus(0), first)
			r.store(at0.plus(bytes), second)
			r.move(at0, at0.plus(2*bytes))
			r.move(at1, at1.plus(bytes))
		})
	}}
}

// philox takes two keys for each round.
func philox(c words, key func(int) value) words {
	for round := range 10 {
		p, q := c[0].op(opMulWide, c[0].bits(0xd2511f53)), c[2].op(opMulWide, c[0].bits(0xcd9e8d57))
		c = words{c[1].xor(key(2 * round)).xor(q.shr(32)), q, c[3].xor(key(2*round + 1)).xor(p.shr(32)), p}
	}
	return c
}

// threefry takes four keys at the start, and after every four rounds.
func threefry(c words, key func(int) value) words {
	rotations := [8][2]int{{10, 26}, {11, 21}, {13, 27}, {23, 5}, {6, 20}, {17, 11}, {25, 10}, {18, 20}}
	for round := 0; ; round++ {
		for i := 0; i < 4 && round%4 == 0; i++ {
			c[i] = c[i].add(key(round + i))
		}
		if round == 20 {
			return c
		}
		for i, by := range rotations[round%8] {
			sum, other := &c[2*i], &c[(1+2*i+2*round)%4]
			*sum = sum.add(*other)
			word := other.sized(4)
			*other = sum.xor(word.shl(by).or(word.shr(32 - by)))
		}
	}
}

// mulAdd rounds as often as Go's x*y + z does. Where z is a product too, callers fuse the one that Go does.
func (x value) mulAdd(y, z value) value {
	if x.r.target.has(fusingCompiler) {
		return x.fma(y, z)
	}
	return x.mul(y).add(z)
}

// horner has its coefficients from the highest power down.
func (x value) horner(coefficients ...float32) value {
	sum := x.num(float64(coefficients[0]))
	for _, c := range coefficients[1:] {
		sum = sum.mulAdd(x, x.num(float64(c)))
	}
	return sum
}

func radiusSquared(word value) value {
	high, low := word.shr(16).op(opConvert), word.and(word.bits(0xffff)).or(word.bits(1)).op(opConvert)
	scaled := high.fma(high.num(0x1p16), low).as('u')
	k := scaled.sub(word.bits(0x4f3504f3)).without(word.bits(1<<23 - 1))
	m := scaled.sub(k).as('f').horner(-0x1p-32, 1)
	p := m.horner(0.17574531, 0.28319294, 0.29669574, 0.33176977, 0.39944099, 0.50002295, 0.66667341, 0.99999994, 2)
	return p.mulAdd(m, k.op(opConvert).mul(m.num(-2*math.Ln2*0x1p-23)))
}

// normalPairs turns two words into two normal numbers. Both halves of a lane compute both, and keep one.
func normalPairs(pair value) value {
	radius, angle := joinHalves(pair, pair).sized(4), joinHalves(pair.shr(32), pair.shr(32)).sized(4)
	steps := angle.shl(2).op(opConvert)
	step := steps.num(math.Pi / 2 * 0x1p-32)
	a := steps.mul(step)
	t := a.mul(a)
	sin := steps.mulAdd(step, t.horner(-0.00019587891, 0.00833274827, -0.16666664662).mul(a.mul(t)))
	cos := t.horner(0.00002446379, -0.00138875892, 0.04166665064, -0.5, 1)
	// The second number is the first of an angle that is a quarter turn less.
	quarters := angle.add(pair.bits(1<<29 | (1<<29+3<<30)<<32))
	odd := quarters.shl(1).as('i').less(angle.bits(0))
	return radiusSquared(radius).sqrt().xor(quarters.sign()).mul(odd.choose(sin.neg(), cos)).as('u').sized(8)
}
