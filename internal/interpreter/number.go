package interpreter

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/cmplx"
)

// Arithmetic among Python's own numbers happens here, while the formula is read: its
// results can be axes and shapes, and its integers may pass 64 bits, as in 2**64 - 1.

const maxIntegerBits = 1 << 14

var (
	errHugeInteger    = fmt.Errorf("an integer may have at most %d bits", maxIntegerBits)
	errDivisionByZero = errors.New("division by zero")
)

func bounded(at position, n *big.Int) integer {
	if n.BitLen() > maxIntegerBits {
		at.check(errHugeInteger)
	}
	return integer{n}
}

// numberRank orders the kinds of number by what they can hold. It is 0 for other values.
type numberRank int

const (
	boolRank numberRank = iota + 1
	integerRank
	floatRank
	complexRank
)

func rankOf(v value) numberRank {
	switch v.(type) {
	case boolean:
		return boolRank
	case integer:
		return integerRank
	case float:
		return floatRank
	case complexNumber:
		return complexRank
	}
	return 0
}

// asInteger takes a bool or an int.
func asInteger(v value) *big.Int {
	switch v {
	case boolean(true):
		return big.NewInt(1)
	case boolean(false):
		return big.NewInt(0)
	}
	return v.(integer).Int
}

// asComplex takes any number.
func asComplex(at position, v value) complex128 {
	switch v := v.(type) {
	case complexNumber:
		return complex128(v)
	case float:
		return complex(float64(v), 0)
	}
	x, _ := asInteger(v).Float64()
	if math.IsInf(x, 0) {
		at.failf("the integer is too large for a float")
	}
	return complex(x, 0)
}

func isZero(v value) bool {
	if rankOf(v) <= integerRank {
		return asInteger(v).Sign() == 0
	}
	return asComplex(0, v) == 0
}

// unaryArithmetic returns nil where Python has no such operation.
func unaryArithmetic(operator string, v value) value {
	switch rank := rankOf(v); {
	case rank <= integerRank && operator == "~":
		return integer{new(big.Int).Not(asInteger(v))}
	case rank <= integerRank && operator == "-":
		return integer{new(big.Int).Neg(asInteger(v))}
	case rank <= integerRank:
		return integer{asInteger(v)}
	case operator == "+":
		return v
	case operator == "-" && rank == floatRank:
		return -v.(float)
	case operator == "-":
		return -v.(complexNumber)
	}
	return nil
}

// arithmetic returns nil where Python has no such operation.
func arithmetic(at position, operator string, a, b value) value {
	rank := max(rankOf(a), rankOf(b))
	switch {
	case precedences[operator] == comparisonLevel:
		return compareNumbers(at, operator, a, b)
	case isZero(b) && (operator == "/" || operator == "//" || operator == "%"):
		at.check(errDivisionByZero)
	case rank == boolRank && (operator == "&" || operator == "|" || operator == "^"):
		return boolean(!isZero(integerArithmetic(at, operator, asInteger(a), asInteger(b))))
	case rank <= integerRank && (operator != "**" || asInteger(b).Sign() >= 0):
		return integerArithmetic(at, operator, asInteger(a), asInteger(b))
	}
	x, y := asComplex(at, a), asComplex(at, b)
	if operator == "**" && x == 0 && (real(y) < 0 && !cmplx.IsInf(y) || imag(y) != 0) {
		at.check(errDivisionByZero)
	}
	if rank == complexRank {
		return complexArithmetic(operator, x, y)
	}
	return floatArithmetic(at, operator, real(x), real(y))
}

func compareNumbers(at position, operator string, a, b value) value {
	var order int
	switch rank := max(rankOf(a), rankOf(b)); {
	case rank <= integerRank:
		order = asInteger(a).Cmp(asInteger(b))
	case operator == "==" || operator == "!=":
		return boolean((asComplex(at, a) == asComplex(at, b)) == (operator == "=="))
	case rank == complexRank:
		return nil
	default:
		x, y := real(asComplex(at, a)), real(asComplex(at, b))
		if math.IsNaN(x) || math.IsNaN(y) {
			return boolean(false)
		}
		order = cmp.Compare(x, y)
	}
	return map[string]boolean{
		"<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0, "==": order == 0, "!=": order != 0,
	}[operator]
}

func integerArithmetic(at position, operator string, x, y *big.Int) value {
	z := new(big.Int)
	count := maxIntegerBits + 1 // of a shift or a power; any more is just as much too large
	if y.IsInt64() {
		count = int(min(y.Int64(), int64(count)))
	}
	if y.Sign() < 0 && (operator == "<<" || operator == ">>") {
		at.failf("the shift count is negative")
	}
	switch operator {
	case "+":
		z.Add(x, y)
	case "-":
		z.Sub(x, y)
	case "*":
		z.Mul(x, y)
	case "/":
		quotient, _ := new(big.Rat).SetFrac(x, y).Float64()
		return float(math.Copysign(quotient, (float64(x.Sign())+0.5)*float64(y.Sign())))
	case "//", "%":
		remainder := new(big.Int)
		if z.QuoRem(x, y, remainder); remainder.Sign() == -y.Sign() {
			z.Sub(z, big.NewInt(1))
			remainder.Add(remainder, y)
		}
		if operator == "%" {
			z = remainder
		}
	case "**":
		if (x.BitLen()-1)*count > maxIntegerBits {
			at.check(errHugeInteger)
		}
		z.Exp(x, y, nil)
	case "&":
		z.And(x, y)
	case "|":
		z.Or(x, y)
	case "^":
		z.Xor(x, y)
	case "<<":
		z.Lsh(x, uint(count))
	case ">>":
		z.Rsh(x, uint(count))
	default:
		return nil
	}
	return bounded(at, z)
}

func floatArithmetic(at position, operator string, x, y float64) value {
	switch operator {
	case "+":
		return float(x + y)
	case "-":
		return float(x - y)
	case "*":
		return float(x * y)
	case "/":
		return float(x / y)
	case "//", "%":
		remainder := math.Mod(x, y)
		quotient := math.Round((x - remainder) / y)
		if remainder != 0 && (remainder < 0) != (y < 0) {
			quotient, remainder = quotient-1, remainder+y
		}
		if operator == "%" {
			return float(math.Copysign(remainder, y))
		}
		return float(math.Copysign(quotient, x/y))
	case "**":
		return floatPower(at, x, y)
	}
	return nil
}

func floatPower(at position, x, y float64) value {
	finite := !math.IsInf(x, 0) && !math.IsInf(y, 0) && !math.IsNaN(x+y)
	if finite && x < 0 && y != math.Floor(y) {
		return complexArithmetic("**", complex(x, 0), complex(y, 0))
	}
	z := math.Pow(x, y)
	if finite && x != 0 && y == math.Floor(y) && math.Abs(y) <= 2048 {
		z = wholePower(x, int(y))
	}
	if finite && math.IsInf(z, 0) {
		at.failf("the power is too large for a float")
	}
	return float(z)
}

// wholePower is rounded once, so that 10**-5 is 1e-5, as it is in Python. That of
// math.Pow is rounded at each squaring.
func wholePower(x float64, n int) float64 {
	const precision = 192
	base, power := big.NewFloat(x).SetPrec(precision), big.NewFloat(1).SetPrec(precision)
	if n < 0 {
		base.Quo(power, base)
	}
	for n = max(n, -n); n > 0; n >>= 1 {
		if n&1 == 1 {
			power.Mul(power, base)
		}
		base.Mul(base, base)
	}
	z, _ := power.Float64()
	return z
}

func complexArithmetic(operator string, x, y complex128) value {
	switch operator {
	case "+":
		return complexNumber(x + y)
	case "-":
		return complexNumber(x - y)
	case "*":
		return complexNumber(x * y)
	case "/":
		return complexNumber(x / y)
	case "**":
		return complexNumber(complexPower(x, y))
	}
	return nil
}

// complexPower multiplies for a small whole exponent, so that 1j**2 is exactly -1.
func complexPower(x, y complex128) complex128 {
	n := real(y)
	switch {
	case x == 0 && y != 0 && !cmplx.IsNaN(y):
		return 0
	case cmplx.IsNaN(y) || math.IsNaN(n):
		return cmplx.NaN()
	case imag(y) != 0 || n != math.Floor(n) || math.Abs(n) > 100:
		return cmplx.Pow(x, y)
	}
	power := complex(1, 0)
	for k := int(math.Abs(n)); k > 0; k, x = k>>1, x*x {
		if k&1 == 1 {
			power *= x
		}
	}
	if n < 0 {
		return 1 / power
	}
	return power
}
