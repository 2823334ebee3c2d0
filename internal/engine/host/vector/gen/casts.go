package main

import (
	"fmt"
	"math"
	"slices"
)

// mantissa is the number of bits after a float's point, and bias is that of its exponent.
func (t number) mantissa() int { return pick(t.size == 4, 23, 52) }
func (t number) bias() int     { return pick(t.size == 4, 127, 1023) }

// epsilons is the float from which there are only whole numbers.
func (t number) epsilons() float64 { return math.Ldexp(1, t.mantissa()) }

// shifter, added to a small float, rounds it to an integer, which is then in the low bits.
func (t number) shifter() float64 { return 1.5 * t.epsilons() }

// smallToFloat and wholeToInteger convert 64-bit lanes that are below 2^51 in size.
func smallToFloat(x value) value {
	shifter := x.as('f').num(f64.shifter())
	return x.add(shifter).as('f').sub(shifter)
}

func wholeToInteger(x value) value {
	shifter := x.num(f64.shifter())
	return x.add(shifter).as('i').sub(shifter)
}

// longToFloat converts the halves of 64-bit integers exactly, and rounds only their sum.
func longToFloat(x value) value {
	f := x.as('f')
	high, base := x.shr(32).xor(f.num(0x1p84)), 0x1p84+0x1p52
	if x.t.kind == 'i' {
		high, base = x.shr(32).xor(f.num(0x1p84+0x1p63)), base+0x1p63
	}
	return high.as('f').sub(f.num(base)).add(x.and(x.bits(math.MaxUint32)).or(f.num(0x1p52)))
}

// castLoops are named for both types. An integer that comes from another has a loop only if it
// is unsigned, and so has one that loses bits or becomes a bool.
func castLoops() (loops []loop) {
	add := func(from, to number, lane int, f func(value) value) {
		loops = append(loops, elementwise(fmt.Sprint("cast_", from, "_", to), max(lane, from.size, to.size), to, []number{from}, unary(f)))
	}
	same := func(x value) value { return x }
	for _, from := range slices.Concat(unsigned, floats) {
		add(from, boolean, 0, func(x value) value { return isFalse(x.equal(x.bits(0))) })
	}
	for _, t := range slices.Concat(signed, unsigned) {
		for _, to := range unsigned {
			if to.size > t.size || to.size < t.size && t.kind == 'u' {
				add(t, to, 0, same)
			}
		}
		for _, f := range floats {
			lane := pick(t == u32, 8, 4)
			add(t, f, lane, func(x value) value { return toFloat(x, t, f) })
			add(f, t, lane, func(x value) value { return toInteger(x, t) })
		}
	}
	for _, pair := range [][2]number{{f16, f32}, {f32, f16}, {f32, f64}, {f64, f32}} {
		add(pair[0], pair[1], 0, same)
	}
	return loops
}

func toFloat(x value, from, to number) value {
	switch {
	case x.t.size == 4:
		return x.op(opConvert)
	case from.size < 8:
		return smallToFloat(x)
	}
	y := longToFloat(x)
	if to == f32 { // a larger number would be rounded twice
		x.r.decline(y.num(0x1p53).atMost(y.abs()))
	}
	return y
}

// toInteger truncates, keeps to the integer's range, and makes 0 of a NaN.
func toInteger(x value, to number) value {
	x = x.equal(x).choose(x, x.num(0))
	low, high := 0.0, math.Ldexp(1, to.bits())-1
	if to.kind == 'i' {
		low, high = -math.Ldexp(1, to.bits()-1), math.Ldexp(1, to.bits()-1)-1
	}
	if to.size < x.t.size {
		x = x.clamp(low, high)
	} else {
		x = x.num(low).higher(x)
		x.r.decline(x.num(pick(to.size == 4, 0x1p31, 0x1p51)).atMost(x.abs()))
	}
	if x.t.size == 4 {
		return x.op(opTruncate)
	}
	return wholeToInteger(x.round(inward))
}
