package selftest

import (
	"math"
	"math/big"
	"slices"
	"strings"
)

// A floatFunction is an operation on every type of float.
type floatFunction struct {
	// call is the expression. The check has the name of its function, unless name is set.
	call, name, formula string
	limits              limits
	spans               [3]span
	// plain gives the result in float64. It decides zeros, infinities, NaN and the domain.
	plain func(a, b, c float64) float64
	// precise gives all other results. Without it, plain is exact, or correctly rounded with
	// so many spare bits that rounding it again is harmless.
	precise func(a, b, c float64) *big.Float
	// adjust changes the operation on one type, where the pattern does not fit.
	adjust func(op *operation)
}

func plain1(f func(a float64) float64) func(a, b, c float64) float64 {
	return func(a, _, _ float64) float64 { return f(a) }
}

func plain2(f func(a, b float64) float64) func(a, b, c float64) float64 {
	return func(a, b, _ float64) float64 { return f(a, b) }
}

// floatOperations gives a function the widths of the narrowest and the widest registers of a
// CPU, for which libraries have separate code, and alternates the others.
func floatOperations() []*operation {
	var ops []*operation
	for _, t := range floatTypes {
		for i, f := range arithmetic() {
			ops = append(ops, f.on(t, "floats", 1, otherWidths[i%len(otherWidths)]))
		}
		for i, f := range functions() {
			widths := []int{1, 4, 16}
			if t == doubleType {
				widths = []int{1, 2, 8}
			}
			if other := otherWidths[i%len(otherWidths)]; !slices.Contains(widths, other) {
				widths = append(widths, other)
			}
			ops = append(ops, f.on(t, "math", slices.Sorted(slices.Values(widths))...))
		}
	}
	return ops
}

func (f floatFunction) on(t *scalar, area string, widths ...int) *operation {
	if f.name == "" {
		f.name, _, _ = strings.Cut(f.call, "(")
	}
	op := &operation{area: area, name: f.name + "(" + t.name + ")", expression: f.call, formula: f.formula,
		result: t, spans: f.spans, widths: widths}
	words := strings.FieldsFunc(f.call, func(r rune) bool { return r < 'a' || r > 'z' })
	for _, operand := range []string{"a", "b", "c"} {
		if slices.Contains(words, operand) {
			op.operands = append(op.operands, t)
		}
	}
	op.want = func(r rules, x operands) (answer, bool) {
		var v [3]float64
		special := false
		for i, operand := range op.operands {
			v[i] = operand.float(x[i])
			special = special || v[i] == 0 || !finite(v[i])
		}
		plain, limit := f.plain(v[0], v[1], v[2]), r.limit(t, f.limits)
		switch {
		case !op.result.isFloat():
			return answer{bits: op.result.encode(plain)}, finite(plain)
		case math.IsNaN(plain):
			return answer{bits: t.encode(plain)}, r.defines(t, plain)
		case f.precise != nil && !special:
			return r.within(t, f.precise(v[0], v[1], v[2]), limit)
		case t == doubleType && limit > 0:
			limit += 0.5 // for the rounding of plain, where it is a multiple of pi
		}
		return r.within(t, num(plain), limit)
	}
	if f.adjust != nil {
		f.adjust(op)
	}
	return op
}

// except removes the operands for which the specification has no single result.
func except(undefined func(a, b, c float64) bool) func(*operation) {
	return func(op *operation) {
		want, t := op.want, op.operands[0]
		op.want = func(r rules, x operands) (answer, bool) {
			a, ok := want(r, x)
			return a, ok && !undefined(t.float(x[0]), t.float(x[1]), t.float(x[2]))
		}
	}
}

func integerOperand(op *operation) { op.operands[1] = intType }

func comparison(name, call, formula string, holds func(a, b float64) bool) floatFunction {
	return floatFunction{name: name, call: call, formula: formula,
		plain:  func(a, b, _ float64) float64 { return float64(truthOf(holds(a, b)).Int64()) },
		adjust: func(op *operation) { op.result, op.truth = integerType(op.result.bits, true), true }}
}

// ordered returns the operand that a comparison picks, or the one that is a number.
func ordered(first func(a, b float64) bool) func(a, b, c float64) float64 {
	return func(a, b, _ float64) float64 {
		if first(a, b) || math.IsNaN(b) {
			return a
		}
		return b
	}
}

// arithmetic lists the operations that are exact, or nearly.
func arithmetic() []floatFunction {
	bothZero := except(func(a, b, _ float64) bool { return a == 0 && b == 0 })
	whole := func(op *operation) { op.declaration = op.result.name + "$N whole;" }
	exponent := func(op *operation) { op.declaration = "int$N exponent;" }
	nonzero := func(a float64) float64 {
		if a == 0 || !finite(a) {
			return math.NaN()
		}
		return a
	}
	return []floatFunction{
		{name: "add", call: "a + b", formula: "a + b", plain: func(a, b, _ float64) float64 { return a + b }},
		{name: "subtract", call: "a - b", formula: "a - b", plain: func(a, b, _ float64) float64 { return a - b }},
		{name: "multiply", call: "a * b", formula: "a * b", plain: func(a, b, _ float64) float64 { return a * b },
			precise: func(a, b, _ float64) *big.Float { return mul(num(a), num(b)) }},
		// Editions of the specification differ on half's division and root. These are the laxer limits.
		{name: "divide", call: "a / b", formula: "a / b", limits: limits{2.5, 0, 1, 3, 1}, plain: func(a, b, _ float64) float64 { return a / b },
			precise: func(a, b, _ float64) *big.Float { return quo(num(a), num(b)) }},
		{call: "sqrt(a)", formula: "sqrt(a)", limits: limits{3, 0, 1.5, 4, 1.5}, spans: positive, plain: plain1(math.Sqrt), precise: precise1(sqrt)},
		{call: "fma(a, b, c)", plain: math.FMA, precise: func(a, b, c float64) *big.Float {
			return add(mul(num(a), num(b)), num(c).SetPrec(3*2100)) // enough for the sum to be exact
		}, adjust: except(func(a, b, c float64) bool { return c == 0 && a != 0 && b != 0 && a*b == 0 })},
		{name: "negate", call: "-a", formula: "-a", plain: func(a, _, _ float64) float64 { return -a }},
		{call: "fabs(a)", formula: "fabs(a)", plain: plain1(math.Abs)},
		{call: "copysign(a, b)", formula: "copysign(a, b)", plain: plain2(math.Copysign), adjust: except(func(_, b, _ float64) bool { return math.IsNaN(b) })},
		{call: "floor(a)", formula: "floor(a)", plain: plain1(math.Floor)},
		{call: "ceil(a)", formula: "ceil(a)", plain: plain1(math.Ceil)},
		{call: "trunc(a)", formula: "trunc(a)", plain: plain1(math.Trunc)},
		{call: "rint(a)", formula: "rint(a)", plain: plain1(math.RoundToEven)},
		{call: "round(a)", formula: "round_away(a)", plain: plain1(math.Round)},
		{call: "fmin(a, b)", formula: "fmin(a, b)", plain: ordered(func(a, b float64) bool { return a < b }), adjust: bothZero},
		{call: "fmax(a, b)", formula: "fmax(a, b)", plain: ordered(func(a, b float64) bool { return a > b }), adjust: bothZero},
		{call: "minmag(a, b)", plain: ordered(func(a, b float64) bool { return math.Abs(a) < math.Abs(b) || a == -b && a < b }), adjust: bothZero},
		{call: "maxmag(a, b)", plain: ordered(func(a, b float64) bool { return math.Abs(a) > math.Abs(b) || a == -b && a > b }), adjust: bothZero},
		{call: "clamp(a, b, c)", formula: "clip(a, b, c)", plain: func(a, b, c float64) float64 { return min(max(a, b), c) },
			adjust: except(func(a, b, c float64) bool { return b > c || math.IsNaN(nonzero(a)+nonzero(b)+nonzero(c)) })},
		{call: "fdim(a, b)", plain: func(a, b, _ float64) float64 {
			if a <= b {
				return 0
			}
			return a - b
		}},
		{call: "ldexp(a, b)", formula: "ldexp(a, b)", spans: [3]span{1: {-160, 160}}, adjust: integerOperand,
			plain:   func(a, b, _ float64) float64 { return math.Ldexp(a, int(b)) },
			precise: func(a, b, _ float64) *big.Float { return scale(num(a), int(b)) }},
		{call: "logb(a)", formula: "logb(a)", plain: plain1(math.Logb)},
		{call: "ilogb(a)", formula: "ilogb(a)", plain: plain1(math.Logb), adjust: func(op *operation) { op.result = intType }},
		{call: "frexp(a, &exponent)", formula: "frexp(a)[0]", adjust: exponent, plain: func(a, _, _ float64) float64 {
			fraction, _ := math.Frexp(a)
			return fraction
		}},
		{name: "frexp_exponent", call: "(frexp(a, &exponent), exponent)", formula: "frexp(a)[1]",
			plain:  func(a, _, _ float64) float64 { return math.Logb(a) + 1 },
			adjust: func(op *operation) { exponent(op); op.result = intType }},
		{call: "modf(a, &whole)", formula: "modf(a)[0]", adjust: whole, plain: func(a, _, _ float64) float64 {
			if math.IsInf(a, 0) {
				return math.Copysign(0, a)
			}
			return math.Copysign(a-math.Trunc(a), a)
		}},
		{name: "modf_whole", call: "(modf(a, &whole), whole)", formula: "modf(a)[1]", adjust: whole, plain: plain1(math.Trunc)},
		{call: "nextafter(a, b)", formula: "nextafter(a, b)", adjust: nextAfter},
		comparison("less", "a < b", "a < b", func(a, b float64) bool { return a < b }),
		comparison("at_least", "a >= b", "a >= b", func(a, b float64) bool { return a >= b }),
		comparison("equal", "a == b", "a == b", func(a, b float64) bool { return a == b }),
		comparison("unequal", "a != b", "a != b", func(a, b float64) bool { return a != b }),
		comparison("", "isnan(a)", "isnan(a)", func(a, _ float64) bool { return math.IsNaN(a) }),
		comparison("", "isinf(a)", "isinf(a)", func(a, _ float64) bool { return math.IsInf(a, 0) }),
		comparison("", "isfinite(a)", "isfinite(a)", func(a, _ float64) bool { return finite(a) }),
		comparison("", "signbit(a)", "signbit(a)", func(a, _ float64) bool { return math.Signbit(a) }),
	}
}

// nextAfter works on the bits, in which neighbouring floats are neighbouring integers.
func nextAfter(op *operation) {
	t := op.result
	op.want = func(r rules, x operands) (answer, bool) {
		next := x[0] - 1
		switch a, b := t.float(x[0]), t.float(x[1]); {
		case math.IsNaN(a) || math.IsNaN(b):
			next = t.encode(math.NaN())
		case a == b:
			next = x[1]
		case a == 0:
			next = t.encode(math.Copysign(0, b)) + 1
		case a < b == (a > 0):
			next = x[0] + 1
		}
		return answer{bits: next}, r.defines(t, t.float(next))
	}
}
