package selftest

import (
	"math/big"
	"math/bits"
	"slices"
)

// An integerFunction is an operation on every type of integer.
type integerFunction struct {
	name, expression, formula string
	operands                  int
	// exact returns the result before it wraps round, or nil if it is undefined.
	exact func(t *scalar, a, b, c *big.Int) *big.Int
}

func z() *big.Int { return new(big.Int) }

// unlessOverflow returns n, unless it overflows a signed type, which C leaves undefined.
func (t *scalar) unlessOverflow(n *big.Int) *big.Int {
	if t.signed && !t.holds(n) {
		return nil
	}
	return n
}

// shift is false for a count on which a narrow scalar, being promoted, differs from a vector.
func (t *scalar) shift(count *big.Int) (n uint, ok bool) {
	n = uint(t.wrap(count) % 64)
	return n % uint(t.bits), t.bits >= 32 || n%32 < uint(t.bits)
}

func truthOf(b bool) *big.Int {
	if b {
		return big.NewInt(1)
	}
	return z()
}

func choose(first bool, a, b *big.Int) *big.Int {
	if first {
		return a
	}
	return b
}

func divisible(t *scalar, a, b *big.Int) bool { return b.Sign() != 0 && t.holds(z().Quo(a, b)) }

func highHalf(t *scalar, a, b *big.Int) *big.Int { return z().Rsh(z().Mul(a, b), uint(t.bits)) }

var integerFunctions = []integerFunction{
	{"add", "a + b", "a + b", 2, func(t *scalar, a, b, _ *big.Int) *big.Int { return t.unlessOverflow(z().Add(a, b)) }},
	{"subtract", "a - b", "a - b", 2, func(t *scalar, a, b, _ *big.Int) *big.Int { return t.unlessOverflow(z().Sub(a, b)) }},
	{"multiply", "a * b", "a * b", 2, func(t *scalar, a, b, _ *big.Int) *big.Int {
		if product := z().Mul(a, b); t.bits >= 32 || intType.holds(product) { // a narrow scalar is promoted
			return t.unlessOverflow(product)
		}
		return nil
	}},
	{"divide", "a / b", "(a - fmod(a, b)) // b", 2, func(t *scalar, a, b, _ *big.Int) *big.Int {
		if !divisible(t, a, b) {
			return nil
		}
		return z().Quo(a, b)
	}},
	{"modulo", "a % b", "fmod(a, b)", 2, func(t *scalar, a, b, _ *big.Int) *big.Int {
		if !divisible(t, a, b) {
			return nil
		}
		return z().Rem(a, b)
	}},
	{"shift_left", "a << b", "", 2, func(t *scalar, a, b, _ *big.Int) *big.Int {
		n, ok := t.shift(b)
		return choose(ok, z().Lsh(a, n), nil)
	}},
	{"shift_right", "a >> b", "", 2, func(t *scalar, a, b, _ *big.Int) *big.Int {
		n, ok := t.shift(b)
		return choose(ok, z().Rsh(a, n), nil)
	}},
	{"bitwise", "(a & ~b) ^ (b | c)", "(a & ~b) ^ (b | c)", 3, func(_ *scalar, a, b, c *big.Int) *big.Int { return z().Xor(z().AndNot(a, b), z().Or(b, c)) }},
	{"less", "a < b", "a < b", 2, func(_ *scalar, a, b, _ *big.Int) *big.Int { return truthOf(a.Cmp(b) < 0) }},
	{"equal", "a == b", "a == b", 2, func(_ *scalar, a, b, _ *big.Int) *big.Int { return truthOf(a.Cmp(b) == 0) }},
	{"conditional", "a < b ? c : a", "where(a < b, c, a)", 3, func(_ *scalar, a, b, c *big.Int) *big.Int { return choose(a.Cmp(b) < 0, c, a) }},
	{"abs", "abs(a)", "abs(a)", 1, func(t *scalar, a, _, _ *big.Int) *big.Int { return t.unlessOverflow(z().Abs(a)) }},
	{"abs_diff", "abs_diff(a, b)", "", 2, func(t *scalar, a, b, _ *big.Int) *big.Int { return t.unlessOverflow(z().Abs(z().Sub(a, b))) }},
	{"add_sat", "add_sat(a, b)", "", 2, func(t *scalar, a, b, _ *big.Int) *big.Int { return t.saturate(z().Add(a, b)) }},
	{"sub_sat", "sub_sat(a, b)", "", 2, func(t *scalar, a, b, _ *big.Int) *big.Int { return t.saturate(z().Sub(a, b)) }},
	{"mad_sat", "mad_sat(a, b, c)", "", 3, func(t *scalar, a, b, c *big.Int) *big.Int { return t.saturate(z().Add(z().Mul(a, b), c)) }},
	{"hadd", "hadd(a, b)", "", 2, func(_ *scalar, a, b, _ *big.Int) *big.Int { return z().Rsh(z().Add(a, b), 1) }},
	{"rhadd", "rhadd(a, b)", "", 2, func(_ *scalar, a, b, _ *big.Int) *big.Int { return z().Rsh(z().Sub(a, z().Not(b)), 1) }},
	{"mul_hi", "mul_hi(a, b)", "", 2, func(t *scalar, a, b, _ *big.Int) *big.Int { return highHalf(t, a, b) }},
	{"mad_hi", "mad_hi(a, b, c)", "", 3, func(t *scalar, a, b, c *big.Int) *big.Int { return t.unlessOverflow(z().Add(highHalf(t, a, b), c)) }},
	{"min", "min(a, b)", "minimum(a, b)", 2, func(_ *scalar, a, b, _ *big.Int) *big.Int { return choose(a.Cmp(b) < 0, a, b) }},
	{"max", "max(a, b)", "maximum(a, b)", 2, func(_ *scalar, a, b, _ *big.Int) *big.Int { return choose(a.Cmp(b) > 0, a, b) }},
	{"clamp", "clamp(a, b, c)", "clip(a, b, c)", 3, func(_ *scalar, a, b, c *big.Int) *big.Int {
		return choose(b.Cmp(c) <= 0, choose(a.Cmp(b) < 0, b, choose(a.Cmp(c) > 0, c, a)), nil)
	}},
	{"clz", "clz(a)", "", 1, func(t *scalar, a, _, _ *big.Int) *big.Int { return big.NewInt(int64(t.bits - bits.Len64(t.wrap(a)))) }},
	{"popcount", "popcount(a)", "", 1, func(t *scalar, a, _, _ *big.Int) *big.Int { return big.NewInt(int64(bits.OnesCount64(t.wrap(a)))) }},
	{"rotate", "rotate(a, b)", "", 2, func(t *scalar, a, b, _ *big.Int) *big.Int {
		n, _ := t.shift(b)
		return z().SetUint64(t.wrap(a)<<n | t.wrap(a)>>(uint(t.bits)-n))
	}},
	{"bitselect", "bitselect(a, b, c)", "", 3, func(_ *scalar, a, b, c *big.Int) *big.Int { return z().Or(z().AndNot(a, c), z().And(b, c)) }},
	{"mad24", "mad24(a, b, c)", "", 3, func(t *scalar, a, b, c *big.Int) *big.Int {
		return choose(max(a.BitLen(), b.BitLen()) < 24, t.unlessOverflow(z().Add(z().Mul(a, b), c)), nil)
	}},
	{"upsample", "upsample(a, b)", "", 2, func(t *scalar, a, b, _ *big.Int) *big.Int { return z().Or(z().Lsh(a, uint(t.bits)), b) }},
}

func integerOperations() []*operation {
	var ops []*operation
	for i, t := range integerTypes {
		for j, f := range integerFunctions {
			op := &operation{area: "integers", name: f.name + "(" + t.name + ")", expression: f.expression, formula: f.formula,
				operands: slices.Repeat([]*scalar{t}, f.operands), result: t, widths: []int{1, otherWidths[(i+j)%len(otherWidths)]}}
			switch f.name {
			case "less", "equal":
				op.result, op.truth = integerType(t.bits, true), true
			case "abs", "abs_diff":
				op.result = integerType(t.bits, false)
			case "upsample":
				op.result, op.operands[1] = integerType(2*t.bits, t.signed), integerType(t.bits, false)
			case "mad24":
				if t.bits != 32 {
					continue
				}
			}
			op.want = func(_ rules, x operands) (answer, bool) {
				n := f.exact(t, t.integer(x[0]), op.operands[min(1, f.operands-1)].integer(x[1]), t.integer(x[2]))
				if n == nil {
					return answer{}, false
				}
				return answer{bits: op.result.wrap(n)}, true
			}
			if op.result != nil {
				ops = append(ops, op)
			}
		}
	}
	return ops
}
