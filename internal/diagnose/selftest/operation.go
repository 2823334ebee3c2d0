package selftest

import (
	"math"
	"math/rand/v2"
	"slices"
)

// An operation is an expression of OpenCL C that works lane by lane.
type operation struct {
	area, name string
	operands   []*scalar // called a, b and c
	result     *scalar
	// In expression, and in the declaration that precedes it, $N is a vector's suffix.
	declaration, expression string
	rounding                string // the suffix of vstore_half, for a result of storedHalf
	// truth marks a comparison, whose 1 is -1 in a vector.
	truth bool
	// formula is the same operation in Clove, if Clove has it.
	formula string
	// spans are where the ordinary values of float operands lie. An integer operand with a
	// span takes only values in it.
	spans [3]span
	// want is false for operands on which the result is undefined. Those are never sent.
	want func(r rules, x operands) (answer, bool)
	// widths are those of the vectors on which it is tested, from 1 up.
	widths []int
}

type operands [3]uint64

type span struct{ low, high float64 }

func operations() []*operation {
	return slices.Concat(integerOperations(), floatOperations(), conversionOperations())
}

// otherWidths alternate, since every operation at every width is too much to compile.
var otherWidths = []int{2, 3, 4, 8, 16}

// A lane is a set of operands with its answer.
type lane struct {
	x operands
	answer
}

const (
	ordinaryLanes = 96
	widest        = 16
	// groupSize work-items of any width cover a whole number of tiles.
	groupSize = 16
	tileSize  = 3 * widest * groupSize
)

// lanes returns the inputs, which are the same on every run. Vector code often takes a slow
// path for all lanes when one is special, so each special value also appears alone among
// ordinary ones.
func (op *operation) lanes(r rules) []lane {
	random := rand.New(rand.NewPCG(1, 2))
	keep := func(list []lane, x operands) []lane {
		for i, t := range op.operands {
			if t.isFloat() && !r.defines(t, t.float(x[i])) {
				return list
			}
		}
		if a, ok := op.want(r, x); ok {
			return append(list, lane{x, a})
		}
		return list
	}
	draw := func() (x operands) {
		for i, t := range op.operands {
			x[i] = t.ordinary(random, op.spans[i])
		}
		return x
	}
	var ordinary, odd []lane
	for range 2 * ordinaryLanes {
		if len(ordinary) < ordinaryLanes {
			ordinary = keep(ordinary, draw())
		}
	}
	var specials [3][]uint64
	for i, t := range op.operands {
		specials[i] = t.specials(op.spans[i])
		for _, value := range specials[i] {
			x := draw()
			x[i] = value
			odd = keep(odd, x)
		}
	}

	all := slices.Concat(ordinary, odd)
	if op.operands[0].isFloat() {
		for i, special := range odd {
			// The two places mirror each other, so a vector of any width has it in each half.
			for j := range 2 * widest {
				if j == i%widest || j == 2*widest-1-i%widest {
					all = append(all, special)
				} else {
					all = append(all, ordinary[random.IntN(len(ordinary))])
				}
			}
		}
	}
	// The specials that come first are the ones that have rules for pairs.
	const paired = 16
	for _, a := range specials[0][:min(paired, len(specials[0]))] {
		for _, b := range specials[1][:min(paired, len(specials[1]))] {
			x := operands{a, b}
			if len(op.operands) == 3 {
				x[2] = specials[2][random.IntN(min(paired, len(specials[2])))]
			}
			all = keep(all, x)
		}
	}
	for i := 0; len(all)%tileSize != 0; i++ {
		all = append(all, all[i])
	}
	return all
}

func (t *scalar) ordinary(random *rand.Rand, s span) uint64 {
	if !t.isFloat() && s == (span{}) {
		// The shift makes every magnitude as likely as any other.
		bits := random.Uint64() >> (64 - t.bits + random.IntN(2)*random.IntN(t.bits))
		if t.signed && random.IntN(2) == 0 {
			bits = -bits
		}
		return bits & t.mask()
	}
	if s == (span{}) {
		s = span{-100, 100}
	}
	f := s.low + (s.high-s.low)*random.Float64()
	if small := math.Ldexp(f, -random.IntN(t.precision+1)); random.IntN(3) == 0 && s.low <= small && small <= s.high {
		f = small
	}
	return t.encode(f)
}

// specials lists the values at which implementations change course.
func (t *scalar) specials(s span) []uint64 {
	var values []float64
	switch {
	case t.isFloat():
		inf, epsilon, whole := math.Inf(1), math.Ldexp(1, 1-t.precision), math.Ldexp(1, t.precision-1)
		overflow := float64(t.maxExponent) * math.Ln2
		values = []float64{0, math.Copysign(0, -1), 1, -1, inf, -inf, math.NaN(), 0.5, -0.5, 2, -2, 3, -3,
			t.maxFloat(), t.minNormal(), t.minNormal() * epsilon}
		for _, f := range []float64{1.5, 2.5, 10, 1 + epsilon, 1 - epsilon/2, 0.5 - epsilon/4, math.Pi / 2, math.Pi, 1e-6, 1e7, 1e20,
			35.25, 171.25, 127.5, 255.5, 32767.5, 65504, 65520, 0x1p31, 0x1p32, 0x1p63, 0x1p64, whole - 0.5, whole, whole + 1,
			overflow - 0.25, overflow + 0.25, t.minNormal() * 0.75, math.Sqrt(t.maxFloat()) * 3, t.maxFloat() / 3} {
			values = append(values, f, -f)
		}
	case s != span{}:
		values = slices.DeleteFunc([]float64{0, 1, -1, 2, -2, 3, -3, s.low, s.high}, func(f float64) bool { return f < s.low || f > s.high })
	default:
		top, middle := uint64(1)<<(t.bits-1), uint64(1)<<(t.bits/2)
		list := []uint64{0, 1, 2, 3, 7, t.mask(), t.mask() - 1, top, top - 1, top + 1, middle, middle - 1, t.mask() / 3}
		// These lie on either side of where a narrower integer, or a float, runs out of bits.
		for _, bit := range []int{7, 8, 11, 15, 16, 24, 31, 32, 53} {
			if edge := uint64(1) << bit; bit < t.bits-1 {
				list = append(list, edge-1, edge, edge+1, edge+3, -edge&t.mask(), (-edge-1)&t.mask())
			}
		}
		return list
	}
	var list []uint64
	for _, f := range values {
		if bits := t.encode(f); !slices.Contains(list, bits) {
			list = append(list, bits)
		}
	}
	return list
}
