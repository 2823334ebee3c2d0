package main

import (
	"fmt"
	"math"
	"slices"
)

// formula computes an element-wise loop's result from its operands, of which it may have up to three.
type formula func(x, y, z value) value

// elementwise describes a loop whose lanes have the given size. Narrower operands are widened
// as they are loaded, and the result is narrowed as it is stored.
func elementwise(name string, lane int, result number, operands []number, f formula) loop {
	return unrolledIf(false, name, lane, result, operands, f)
}

func unrolledIf(unrolled bool, name string, lane int, result number, operands []number, f formula) loop {
	l := loop{name: name, lane: lane, unrolled: unrolled, sizes: []int{result.size}}
	for _, t := range operands {
		l.sizes = append(l.sizes, t.size)
	}
	l.describe = func(r *routine) {
		r.repeat(func() {
			for offset := 0; offset < pick(unrolled, 64, 1); offset += r.target.bytes() {
				var in [3]value
				for i, t := range operands {
					in[i] = r.target.load(r, (at1 + scalar(i)).plus(offset), t, number{t.kind, lane})
				}
				y := f(in[0], in[1], in[2])
				if y.t.kind == 'm' {
					one := r.constant(y.t.as('u'), 1)
					y = y.choose(one, one.bits(0))
				}
				// A result with every bit set marks an element that Go must look at.
				for _, where := range r.declined {
					y = where.choose(y.bits(math.MaxUint64), y)
				}
				r.target.store(r, at0.plus(offset), result, y)
			}
			for i := range scalar(len(l.sizes)) {
				r.advance(at0+i, step0+i)
			}
		})
	}
	return l
}

// family describes an operation on operands of one type, for each of some types.
func family(name string, arity int, types []number, f formula) (loops []loop) {
	for _, t := range types {
		loops = append(loops, elementwise(fmt.Sprint(name, "_", t), t.size, t, slices.Repeat([]number{t}, arity), f))
	}
	return loops
}

// predicates is [family] for results that are bools.
func predicates(name string, arity int, types []number, f formula) (loops []loop) {
	for _, t := range types {
		loops = append(loops, elementwise(fmt.Sprint(name, "_", t), t.size, boolean, slices.Repeat([]number{t}, arity), f))
	}
	return loops
}

// widened is [family] for an operation that is computed in larger lanes.
func widened(name string, arity, lane int, types []number, f formula) (loops []loop) {
	for _, t := range types {
		loops = append(loops, elementwise(fmt.Sprint(name, "_", t), max(lane, t.size), t, slices.Repeat([]number{t}, arity), f))
	}
	return loops
}

func unary(f func(x value) value) formula     { return func(x, _, _ value) value { return f(x) } }
func binary(f func(x, y value) value) formula { return func(x, y, _ value) value { return f(x, y) } }

// arithmeticLoops have NumPy's names. Where the sign of an integer makes no difference, only
// the unsigned type has a loop.
func arithmeticLoops() []loop {
	wrapping, all := slices.Concat(unsigned, floats), slices.Concat(signed, unsigned, floats)
	rounding := func(way int) formula { return func(x, _, _ value) value { return x.round(way) } }
	infinity := math.Inf(1)
	loops := slices.Concat(
		floatChains(),
		family("add", 2, unsigned, binary(value.add)),
		family("subtract", 2, unsigned, binary(value.sub)),
		widened("multiply", 2, 2, unsigned, binary(value.mul)),
		family("divide", 2, floats, binary(value.div)),
		family("reciprocal", 1, floats, func(x, _, _ value) value { return x.num(1).div(x) }),
		family("sqrt", 1, floats, unary(value.sqrt)),
		family("negative", 1, floats, unary(value.neg)),
		family("negative", 1, unsigned, func(x, _, _ value) value { return x.bits(0).sub(x) }),
		family("absolute", 1, floats, unary(value.abs)),
		family("absolute", 1, signed, func(x, _, _ value) value { return x.higher(x.bits(0).sub(x)) }),
		family("sign", 1, floats, func(x, _, _ value) value {
			zero := x.num(0)
			return x.equal(zero).choose(zero, x.equal(x).choose(x.sign().or(x.num(1)), x))
		}),
		family("copysign", 2, floats, func(x, y, _ value) value { return x.abs().or(y.sign()) }),
		family("minimum", 2, all, binary(value.minimum)),
		family("maximum", 2, all, binary(value.maximum)),
		family("fmin", 2, floats, func(x, y, _ value) value { return x.equal(x).choose(y.equal(y).choose(x.minimum(y), x), y) }),
		family("fmax", 2, floats, func(x, y, _ value) value { return x.equal(x).choose(y.equal(y).choose(x.maximum(y), x), y) }),
		family("floor", 1, floats, rounding(down)),
		family("ceil", 1, floats, rounding(up)),
		family("trunc", 1, floats, rounding(inward)),
		family("rint", 1, floats, rounding(nearest)),
		family("mod", 2, floats, binary(floatRemainder)),
		divisions([]number{i8, u8, i16, u16}, 4),
		divisions([]number{i32, u32, i64}, 8),

		family("bitwise_and", 2, unsigned, binary(value.and)),
		family("bitwise_or", 2, unsigned, binary(value.or)),
		family("bitwise_xor", 2, unsigned, binary(value.xor)),
		family("invert", 1, unsigned, unary(value.not)),
		family("invert", 1, []number{boolean}, func(x, _, _ value) value { return x.xor(x.bits(1)) }),
		widened("left_shift", 2, 4, unsigned, func(x, y, _ value) value { return x.op(opShiftLeftBy, y) }),
		widened("right_shift", 2, 4, slices.Concat(signed, unsigned), func(x, y, _ value) value { return x.op(opShiftRightBy, y) }),

		predicates("less", 2, all, binary(value.less)),
		predicates("less_equal", 2, all, binary(value.atMost)),
		predicates("equal", 2, wrapping, binary(value.equal)),
		predicates("not_equal", 2, wrapping, func(x, y, _ value) value { return isFalse(x.equal(y)) }),
		predicates("isnan", 1, floats, func(x, _, _ value) value { return isFalse(x.equal(x)) }),
		predicates("isinf", 1, floats, func(x, _, _ value) value { return x.abs().equal(x.num(infinity)) }),
		predicates("isfinite", 1, floats, func(x, _, _ value) value { return x.abs().less(x.num(infinity)) }),
	)
	for _, t := range unsigned {
		loops = append(loops, elementwise(fmt.Sprint("where_", t), t.size, t, []number{u8, t, t}, func(c, x, y value) value {
			return c.equal(c.bits(0)).choose(y, x)
		}))
	}
	for _, t := range floats {
		loops = append(loops, elementwise(fmt.Sprint("rank_", t), 8, u64, []number{t.as('u'), u64}, func(x, flip, _ value) value { return rank(x, flip, t) }))
	}
	return loops
}

// rank is the host engine's floatRank of a float's bits.
func rank(x, flip value, t number) value {
	top := uint64(1) << (t.bits() - 1)
	size, negate := x.and(x.bits(top-1)), x.bits(0).sub(x.shr(t.bits()-1)).xor(flip)
	infinity := x.bits(top - 1<<t.mantissa())
	return infinity.as('i').less(size).choose(x.bits(2*top-1), size.xor(negate).sub(negate).add(x.bits(top)))
}

// isFalse is the bool that says that a comparison does not hold.
func isFalse(m value) value {
	one := m.r.constant(m.t.as('u'), 1)
	return m.choose(one.bits(0), one)
}

// floatChains are the three cheapest operations, alone and in pairs. They spend their time on
// loads and stores, of which a pair saves a third. Each operation of a pair rounds.
func floatChains() (loops []loop) {
	steps := map[string]func(x, y value) value{"add": value.add, "subtract": value.sub, "multiply": value.mul}
	for _, t := range floats {
		add := func(name string, arity int, f formula) {
			loops = append(loops, unrolledIf(true, fmt.Sprint(name, "_", t), t.size, t, slices.Repeat([]number{t}, arity), f))
		}
		for name, first := range steps {
			add(name, 2, binary(first))
			add(name+"_subtract_from", 3, func(x, y, z value) value { return z.sub(first(x, y)) })
			for next, second := range steps {
				add(name+"_"+next, 3, func(x, y, z value) value { return second(first(x, y), z) })
			}
		}
		// These are the steps of products in which a minimum or maximum takes the place of the sum.
		loops = append(loops, slices.Concat(
			family("add_minimum", 3, []number{t}, func(x, y, z value) value { return x.add(y).minimum(z) }),
			family("add_maximum", 3, []number{t}, func(x, y, z value) value { return x.add(y).maximum(z) }),
		)...)
	}
	return loops
}

// divisions are those of integers, which are exact as floats in lanes of the given size. The
// quotient of such small numbers never rounds to a whole one.
func divisions(types []number, lane int) (loops []loop) {
	for _, t := range types {
		divide := func(x, y value) (quotient, rest value) {
			if t.size == 8 {
				const limit = 1 << 50
				x.r.decline(x.bits(0).less(x.add(x.bits(limit)).or(y.add(y.bits(limit))).shr(51)))
			}
			a, b := toFloat(x, i32, f64), toFloat(y, i32, f64)
			quotient = a.div(b).round(down)
			byZero := y.equal(y.bits(0))
			integer := func(f value) value {
				if lane == 4 {
					return byZero.choose(y, f.op(opTruncate))
				}
				return byZero.choose(y, wholeToInteger(f))
			}
			return integer(quotient), integer(quotient.fms(b, a))
		}
		loops = append(loops, slices.Concat(
			widened("floor_divide", 2, lane, []number{t}, func(x, y, _ value) value { q, _ := divide(x, y); return q }),
			widened("mod", 2, lane, []number{t}, func(x, y, _ value) value { _, rest := divide(x, y); return rest }),
		)...)
	}
	return loops
}

// floatRemainder has the sign of the divisor.
func floatRemainder(x, y value) value {
	a, b, zero := x.abs(), y.abs(), x.num(0)
	q := a.div(b).round(inward)
	x.r.decline(q.less(x.num(x.t.epsilons())).and(b.less(x.num(math.Inf(1)))).not())
	rest := q.fms(b, a)
	rest = rest.less(zero).choose(rest.add(b), rest) // the quotient was rounded up to a whole number
	opposite := x.xor(y).as('i')
	return opposite.less(opposite.bits(0)).and(zero.less(rest)).choose(b.sub(rest), rest).or(y.sign())
}
