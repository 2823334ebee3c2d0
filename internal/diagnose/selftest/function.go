package selftest

import (
	"math"
	"math/big"
)

var (
	unit     = [3]span{{-1, 1}}
	small    = [3]span{{-10, 10}}
	positive = [3]span{{0, 1000}}
)

func precise1(f func(a *big.Float) *big.Float) func(a, b, c float64) *big.Float {
	return func(a, _, _ float64) *big.Float { return f(num(a)) }
}

// overPi turns an inverse function into its form in half-turns.
func (f floatFunction) overPi(call string, l limits) floatFunction {
	return floatFunction{call: call, formula: call, limits: l, spans: f.spans,
		plain:   func(a, b, c float64) float64 { return f.plain(a, b, c) / math.Pi },
		precise: func(a, b, c float64) *big.Float { return quo(f.precise(a, b, c), pi()) }}
}

// function returns the row of a function of one operand, which Clove has under the same name.
func function(name string, l limits, spans [3]span, plain func(float64) float64, precise func(a float64) *big.Float) floatFunction {
	return floatFunction{call: name + "(a)", formula: name + "(a)", limits: l, spans: spans, plain: plain1(plain),
		precise: func(a, _, _ float64) *big.Float { return precise(a) }}
}

func (f floatFunction) inClove(formula string) floatFunction {
	f.formula = formula
	return f
}

func rootN(a, n, _ float64) float64 {
	switch even := math.Mod(n, 2) == 0; {
	case n == 0 || even && a < 0:
		return math.NaN()
	case even:
		return math.Pow(math.Abs(a), 1/n)
	}
	return math.Copysign(math.Pow(math.Abs(a), 1/n), a)
}

func powR(a, b, _ float64) float64 {
	if a < 0 || math.IsNaN(b*math.Log(a)) {
		return math.NaN()
	}
	return math.Pow(math.Abs(a), b)
}

// functions lists the built-in functions that drivers take from a math library.
func functions() []floatFunction {
	var wide [3]span
	sin := func(a float64) *big.Float { return sine(num(a), 0) }
	cos := func(a float64) *big.Float { return sine(num(a), 1) }
	arcSin := function("asin", ulps(4, 2, 4, 3), unit, math.Asin, func(a float64) *big.Float { return asin(num(a)) })
	arcCos := function("acos", ulps(4, 2, 4, 3), unit, math.Acos, func(a float64) *big.Float { return acos(num(a)) })
	arcTan := function("atan", ulps(5, 2, 5, 3), small, math.Atan, func(a float64) *big.Float { return atan(num(a)) })
	arcTan2 := floatFunction{call: "atan2(a, b)", formula: "atan2(a, b)", limits: ulps(6, 2, 6, 3), plain: plain2(math.Atan2),
		precise: func(a, b, _ float64) *big.Float { return atan2(a, b) }}
	pow := func(a, b, _ float64) *big.Float { return power(a, b) }
	exponential, powers := ulps(3, 2, 4, 3), ulps(16, 4, 16, 5)
	return []floatFunction{
		function("sin", ulps(4, 2, 4, 2), wide, math.Sin, sin),
		function("cos", ulps(4, 2, 4, 2), wide, math.Cos, cos),
		function("tan", ulps(5, 2, 5, 3), wide, math.Tan, func(a float64) *big.Float { return quo(sin(a), cos(a)) }),
		{name: "sincos", call: "(sincos(a, &cosine), cosine)", formula: "cos(a)", limits: ulps(4, 2, 4, 2), plain: plain1(math.Cos),
			precise: func(a, _, _ float64) *big.Float { return cos(a) },
			adjust:  func(op *operation) { op.declaration = op.result.name + "$N cosine;" }},
		function("sinpi", ulps(4, 2, 4, 2), small, math.Sin, sinpi),
		function("cospi", ulps(4, 2, 4, 2), small, math.Cos, cospi),
		function("tanpi", ulps(6, 2, 6, 3), small, math.Tan, func(a float64) *big.Float { return quo(sinpi(a), cospi(a)) }),
		arcSin, arcCos, arcTan, arcTan2,
		arcSin.overPi("asinpi(a)", ulps(5, 2, 5, 3)),
		arcCos.overPi("acospi(a)", ulps(5, 2, 5, 3)),
		arcTan.overPi("atanpi(a)", ulps(5, 2, 5, 3)),
		arcTan2.overPi("atan2pi(a, b)", ulps(6, 2, 6, 3)),
		function("sinh", ulps(4, 2, 4, 3), small, math.Sinh, func(a float64) *big.Float { return scale(sub(expm1(num(a)), expm1(num(-a))), -1) }),
		function("cosh", ulps(4, 2, 4, 3), small, math.Cosh, func(a float64) *big.Float { return scale(add(exp(num(a)), exp(num(-a))), -1) }),
		function("tanh", ulps(5, 2, 5, 3), small, math.Tanh, func(a float64) *big.Float {
			e := expm1(scale(num(a), 1))
			return quo(e, add(e, num(2)))
		}),
		function("asinh", ulps(4, 2, 4, 3), wide, math.Asinh, func(a float64) *big.Float {
			square := mul(num(a), num(a))
			return withSign(log1p(add(num(math.Abs(a)), quo(square, add(num(1), sqrt(add(num(1), square)))))), a)
		}),
		function("acosh", ulps(4, 2, 4, 3), [3]span{{1, 30}}, math.Acosh, func(a float64) *big.Float {
			return log(add(num(a), sqrt(sub(mul(num(a), num(a)), num(1)))))
		}),
		function("atanh", ulps(5, 2, 5, 3), unit, math.Atanh, func(a float64) *big.Float { return scale(sub(log1p(num(a)), log1p(num(-a))), -1) }),
		function("exp", exponential, [3]span{{-80, 80}}, math.Exp, func(a float64) *big.Float { return exp(num(a)) }),
		function("exp2", exponential, wide, math.Exp2, func(a float64) *big.Float { return exp(mul(num(a), ln2())) }),
		function("exp10", exponential, [3]span{{-30, 30}}, math.Exp, func(a float64) *big.Float { return exp(mul(num(a), ln10())) }),
		function("expm1", exponential, small, math.Expm1, func(a float64) *big.Float { return expm1(num(a)) }),
		function("log", exponential, positive, math.Log, func(a float64) *big.Float { return log(num(a)) }),
		function("log2", exponential, positive, math.Log2, func(a float64) *big.Float { return quo(log(num(a)), ln2()) }),
		function("log10", exponential, positive, math.Log10, func(a float64) *big.Float { return quo(log(num(a)), ln10()) }),
		function("log1p", ulps(2, 2, 4, 3), [3]span{{-1, 10}}, math.Log1p, func(a float64) *big.Float { return log1p(num(a)) }),
		{call: "pow(a, b)", formula: "a ** b", limits: powers, spans: [3]span{{0, 20}, {-8, 8}}, plain: plain2(math.Pow), precise: pow},
		{call: "powr(a, b)", limits: powers, spans: [3]span{{0, 20}, {-8, 8}}, plain: powR, precise: pow},
		{call: "pown(a, b)", limits: powers, spans: [3]span{{-10, 10}, {-20, 20}}, plain: plain2(math.Pow), precise: pow, adjust: integerOperand},
		{call: "rootn(a, b)", limits: powers, spans: [3]span{{-100, 1000}, {-20, 20}}, plain: rootN, adjust: integerOperand,
			precise: func(a, b, _ float64) *big.Float { return root(a, b) }},
		function("cbrt", ulps(2, 2, 4, 2), wide, math.Cbrt, func(a float64) *big.Float { return root(a, 3) }),
		function("rsqrt", ulps(2, 1, 4, 1), positive, func(a float64) float64 { return 1 / math.Sqrt(a) },
			func(a float64) *big.Float { return quo(num(1), sqrt(num(a))) }).inClove(""),
		{call: "hypot(a, b)", formula: "hypot(a, b)", limits: ulps(4, 2, 4, 3), plain: plain2(math.Hypot),
			precise: func(a, b, _ float64) *big.Float { return sqrt(add(mul(num(a), num(a)), mul(num(b), num(b)))) }},
		function("erf", ulps(16, 4, 16, 4), [3]span{{-5, 5}}, math.Erf, erf),
		function("erfc", ulps(16, 4, 16, 4), [3]span{{-3, 9}}, math.Erfc, erfc),
		function("tgamma", ulps(16, 4, 16, 4), [3]span{{-20, 30}}, math.Gamma, gamma).inClove("gamma(a)"),
		// These two are exact.
		{call: "fmod(a, b)", formula: "fmod(a, b)", plain: plain2(math.Mod)},
		{call: "remainder(a, b)", plain: plain2(math.Remainder)},
	}
}
