package graph

// The operations. Most are NumPy's ufuncs. Mantissa and Exponent are the two
// results of frexp, and Complex joins a real and an imaginary part.
const (
	OpNone Op = iota
	OpAdd
	OpSub
	OpMul
	OpDiv
	OpFloorDiv
	OpMod
	OpFmod
	OpPow
	OpNeg
	OpAbs
	OpSign
	OpReciprocal
	OpGCD
	OpLCM

	OpMinimum
	OpMaximum
	OpFMin
	OpFMax
	OpLess
	OpLessEqual
	OpGreater
	OpGreaterEqual
	OpEqual
	OpNotEqual
	OpWhere

	OpAnd
	OpOr
	OpXor
	OpInvert
	OpLeftShift
	OpRightShift
	OpBitCount

	OpIsNaN
	OpIsInf
	OpIsFinite
	OpSignBit
	OpCopySign
	OpNextAfter
	OpLdexp
	OpMantissa
	OpExponent
	OpFloor
	OpCeil
	OpTrunc
	OpRint

	OpSqrt
	OpCbrt
	OpHypot
	OpExp
	OpExp2
	OpExp10
	OpExpm1
	OpLog
	OpLog2
	OpLog10
	OpLog1p

	OpSin
	OpCos
	OpTan
	OpArcSin
	OpArcCos
	OpArcTan
	OpArcTan2
	OpSinh
	OpCosh
	OpTanh
	OpArcSinh
	OpArcCosh
	OpArcTanh
	OpSinPi
	OpCosPi
	OpTanPi

	OpErf
	OpErfc
	OpGamma
	OpGammaLn

	OpReal
	OpImag
	OpConj
	OpComplex

	opCount
)

var ops = [opCount]struct {
	name   string
	arity  int
	cost   int
	types  TypeSet
	result resultRule
}{
	OpNone: {name: "none"},

	OpAdd:        {"add", 2, 1, AllTypes, sameResult},
	OpSub:        {"subtract", 2, 1, Numbers, sameResult},
	OpMul:        {"multiply", 2, 1, AllTypes, sameResult},
	OpDiv:        {"divide", 2, 4, Inexact, sameResult},
	OpFloorDiv:   {"floor_divide", 2, 8, Integers | Floats, sameResult},
	OpMod:        {"mod", 2, 8, Integers | Floats, sameResult},
	OpFmod:       {"fmod", 2, 8, Integers | Floats, sameResult},
	OpPow:        {"power", 2, 40, Numbers, sameResult},
	OpNeg:        {"negative", 1, 1, Numbers, sameResult},
	OpAbs:        {"absolute", 1, 1, Numbers, realResult},
	OpSign:       {"sign", 1, 2, Numbers, sameResult},
	OpReciprocal: {"reciprocal", 1, 4, Inexact, sameResult},
	OpGCD:        {"gcd", 2, 60, Integers, sameResult},
	OpLCM:        {"lcm", 2, 60, Integers, sameResult},

	OpMinimum:      {"minimum", 2, 1, AllTypes, sameResult},
	OpMaximum:      {"maximum", 2, 1, AllTypes, sameResult},
	OpFMin:         {"fmin", 2, 1, AllTypes, sameResult},
	OpFMax:         {"fmax", 2, 1, AllTypes, sameResult},
	OpLess:         {"less", 2, 1, AllTypes, boolResult},
	OpLessEqual:    {"less_equal", 2, 1, AllTypes, boolResult},
	OpGreater:      {"greater", 2, 1, AllTypes, boolResult},
	OpGreaterEqual: {"greater_equal", 2, 1, AllTypes, boolResult},
	OpEqual:        {"equal", 2, 1, AllTypes, boolResult},
	OpNotEqual:     {"not_equal", 2, 1, AllTypes, boolResult},
	OpWhere:        {"where", 3, 1, AllTypes, sameResult},

	OpAnd:        {"bitwise_and", 2, 1, Bools | Integers, sameResult},
	OpOr:         {"bitwise_or", 2, 1, Bools | Integers, sameResult},
	OpXor:        {"bitwise_xor", 2, 1, Bools | Integers, sameResult},
	OpInvert:     {"invert", 1, 1, Bools | Integers, sameResult},
	OpLeftShift:  {"left_shift", 2, 1, Integers, sameResult},
	OpRightShift: {"right_shift", 2, 1, Integers, sameResult},
	OpBitCount:   {"bitwise_count", 1, 2, Integers, uint8Result},

	OpIsNaN:     {"isnan", 1, 1, Inexact, boolResult},
	OpIsInf:     {"isinf", 1, 1, Inexact, boolResult},
	OpIsFinite:  {"isfinite", 1, 1, Inexact, boolResult},
	OpSignBit:   {"signbit", 1, 1, Floats, boolResult},
	OpCopySign:  {"copysign", 2, 1, Floats, sameResult},
	OpNextAfter: {"nextafter", 2, 4, Floats, sameResult},
	OpLdexp:     {"ldexp", 2, 4, Floats, sameResult},
	OpMantissa:  {"mantissa", 1, 4, Floats, sameResult},
	OpExponent:  {"exponent", 1, 4, Floats, int32Result},
	OpFloor:     {"floor", 1, 1, Floats, sameResult},
	OpCeil:      {"ceil", 1, 1, Floats, sameResult},
	OpTrunc:     {"trunc", 1, 1, Floats, sameResult},
	OpRint:      {"rint", 1, 1, Inexact, sameResult},

	OpSqrt:  {"sqrt", 1, 4, Inexact, sameResult},
	OpCbrt:  {"cbrt", 1, 20, Floats, sameResult},
	OpHypot: {"hypot", 2, 10, Floats, sameResult},
	OpExp:   {"exp", 1, 15, Inexact, sameResult},
	OpExp2:  {"exp2", 1, 15, Inexact, sameResult},
	OpExp10: {"exp10", 1, 20, Floats, sameResult},
	OpExpm1: {"expm1", 1, 20, Inexact, sameResult},
	OpLog:   {"log", 1, 20, Inexact, sameResult},
	OpLog2:  {"log2", 1, 20, Inexact, sameResult},
	OpLog10: {"log10", 1, 20, Inexact, sameResult},
	OpLog1p: {"log1p", 1, 20, Inexact, sameResult},

	OpSin:     {"sin", 1, 20, Inexact, sameResult},
	OpCos:     {"cos", 1, 20, Inexact, sameResult},
	OpTan:     {"tan", 1, 25, Inexact, sameResult},
	OpArcSin:  {"arcsin", 1, 25, Inexact, sameResult},
	OpArcCos:  {"arccos", 1, 25, Inexact, sameResult},
	OpArcTan:  {"arctan", 1, 25, Inexact, sameResult},
	OpArcTan2: {"arctan2", 2, 30, Floats, sameResult},
	OpSinh:    {"sinh", 1, 25, Inexact, sameResult},
	OpCosh:    {"cosh", 1, 25, Inexact, sameResult},
	OpTanh:    {"tanh", 1, 25, Inexact, sameResult},
	OpArcSinh: {"arcsinh", 1, 30, Inexact, sameResult},
	OpArcCosh: {"arccosh", 1, 30, Inexact, sameResult},
	OpArcTanh: {"arctanh", 1, 30, Inexact, sameResult},
	OpSinPi:   {"sinpi", 1, 20, Floats, sameResult},
	OpCosPi:   {"cospi", 1, 20, Floats, sameResult},
	OpTanPi:   {"tanpi", 1, 25, Floats, sameResult},

	OpErf:     {"erf", 1, 25, Floats, sameResult},
	OpErfc:    {"erfc", 1, 40, Floats, sameResult},
	OpGamma:   {"gamma", 1, 80, Floats, sameResult},
	OpGammaLn: {"gammaln", 1, 80, Floats, sameResult},

	OpReal:    {"real", 1, 0, Complexes, realResult},
	OpImag:    {"imag", 1, 0, Complexes, realResult},
	OpConj:    {"conjugate", 1, 1, Complexes, sameResult},
	OpComplex: {"complex", 2, 0, Floats, complexResult},
}
