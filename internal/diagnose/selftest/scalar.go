package selftest

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/clove/clove/nd"
)

// A scalar is a type of OpenCL C. A value of one is held as its bits, in a uint64.
type scalar struct {
	name   string
	dtype  nd.DType
	bits   int
	signed bool // of an integer
	// A float has precision bits of significand, and its finite values lie below 2^maxExponent.
	precision, maxExponent int
}

var (
	charType   = &scalar{name: "char", dtype: nd.Int8, bits: 8, signed: true}
	ucharType  = &scalar{name: "uchar", dtype: nd.Uint8, bits: 8}
	shortType  = &scalar{name: "short", dtype: nd.Int16, bits: 16, signed: true}
	ushortType = &scalar{name: "ushort", dtype: nd.Uint16, bits: 16}
	intType    = &scalar{name: "int", dtype: nd.Int32, bits: 32, signed: true}
	uintType   = &scalar{name: "uint", dtype: nd.Uint32, bits: 32}
	longType   = &scalar{name: "long", dtype: nd.Int64, bits: 64, signed: true}
	ulongType  = &scalar{name: "ulong", dtype: nd.Uint64, bits: 64}
	halfType   = &scalar{name: "half", dtype: nd.Float16, bits: 16, precision: 11, maxExponent: 16}
	floatType  = &scalar{name: "float", dtype: nd.Float32, bits: 32, precision: 24, maxExponent: 128}
	doubleType = &scalar{name: "double", dtype: nd.Float64, bits: 64, precision: 53, maxExponent: 1024}
	// storedHalf is a half in memory, which every device can convert to and from float.
	storedHalf = &scalar{name: "half", dtype: nd.Float16, bits: 16, precision: 11, maxExponent: 16}

	integerTypes = []*scalar{charType, ucharType, shortType, ushortType, intType, uintType, longType, ulongType}
	floatTypes   = []*scalar{floatType, doubleType, halfType}
)

func integerType(bits int, signed bool) *scalar {
	for _, t := range integerTypes {
		if t.bits == bits && t.signed == signed {
			return t
		}
	}
	return nil
}

func (t *scalar) isFloat() bool { return t.precision > 0 }
func (t *scalar) size() int     { return t.bits / 8 }
func (t *scalar) mask() uint64  { return math.MaxUint64 >> (64 - t.bits) }

// suffix is what a type's or a function's name ends in for a vector of that width.
func suffix(width int) string {
	if width == 1 {
		return ""
	}
	return strconv.Itoa(width)
}

func (t *scalar) integer(bits uint64) *big.Int {
	if t.signed {
		return big.NewInt(int64(bits<<(64-t.bits)) >> (64 - t.bits))
	}
	return new(big.Int).SetUint64(bits)
}

func (t *scalar) least() *big.Int {
	if t.signed {
		return t.integer(1 << (t.bits - 1))
	}
	return new(big.Int)
}

func (t *scalar) greatest() *big.Int {
	if t.signed {
		return t.integer(t.mask() >> 1)
	}
	return t.integer(t.mask())
}

func (t *scalar) holds(n *big.Int) bool { return n.Cmp(t.least()) >= 0 && n.Cmp(t.greatest()) <= 0 }

func (t *scalar) wrap(n *big.Int) uint64 {
	return new(big.Int).And(n, new(big.Int).SetUint64(t.mask())).Uint64()
}

func (t *scalar) saturate(n *big.Int) *big.Int {
	switch {
	case t.holds(n):
		return n
	case n.Sign() < 0:
		return t.least()
	}
	return t.greatest()
}

// float returns a value, which is exact unless it is an integer beyond 2^53.
func (t *scalar) float(bits uint64) float64 {
	switch {
	case !t.isFloat():
		f, _ := t.integer(bits).Float64()
		return f
	case t.bits == 16:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case t.bits == 32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// encode returns the bits of the value nearest to f.
func (t *scalar) encode(f float64) uint64 {
	switch {
	case !t.isFloat():
		return uint64(int64(f)) & t.mask()
	case t.bits == 64:
		return math.Float64bits(f)
	case math.IsNaN(f):
		return t.encode(math.Inf(1)) | 1<<(t.precision-2)
	}
	single := float32(t.round(num(f), big.ToNearestEven))
	if t.bits == 16 {
		return uint64(float16.Fromfloat32(single).Bits())
	}
	return uint64(math.Float32bits(single))
}

func (t *scalar) maxFloat() float64  { return math.Ldexp(1-math.Ldexp(1, -t.precision), t.maxExponent) }
func (t *scalar) minNormal() float64 { return math.Ldexp(1, 2-t.maxExponent) }

func (t *scalar) subnormal(f float64) bool { return f != 0 && math.Abs(f) < t.minNormal() }

// ulpExponent returns the logarithm of the distance between the floats around x.
func (t *scalar) ulpExponent(x *big.Float) int {
	return min(max(x.MantExp(nil), 3-t.maxExponent), t.maxExponent) - t.precision
}

// round returns x as a float of type t would hold it, subnormal or infinite if need be.
func (t *scalar) round(x *big.Float, mode big.RoundingMode) float64 {
	sign, outward := 1.0, mode == big.ToPositiveInf
	if x.Signbit() {
		sign, outward = -1, mode == big.ToNegativeInf
	}
	if x.IsInf() {
		return sign * math.Inf(1)
	}
	quantum := t.ulpExponent(x)
	whole, _ := roundToInteger(scale(x, -quantum), mode).Float64()
	f := math.Ldexp(math.Abs(whole), quantum)
	if f > t.maxFloat() {
		if f = t.maxFloat(); outward || mode == big.ToNearestEven {
			f = math.Inf(1)
		}
	}
	return sign * f
}

func roundToInteger(x *big.Float, mode big.RoundingMode) *big.Int {
	n, cut := x.Int(nil)
	away := false
	switch {
	case cut == big.Exact:
	case mode == big.ToNearestEven:
		fraction := sub(x, new(big.Float).SetInt(n))
		beyond := fraction.Abs(fraction).Cmp(big.NewFloat(0.5))
		away = beyond > 0 || beyond == 0 && n.Bit(0) == 1
	case mode == big.ToPositiveInf:
		away = x.Sign() > 0
	case mode == big.ToNegativeInf:
		away = x.Sign() < 0
	}
	if away {
		n.Add(n, big.NewInt(int64(x.Sign())))
	}
	return n
}

// text writes a value for people, with the digits that tell it from its neighbours.
func (t *scalar) text(bits uint64) string {
	if !t.isFloat() {
		return t.integer(bits).String()
	}
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(t.float(bits), 'g', -1, max(t.bits, 32)), "+"))
}

// memory is the type in whose arrays a reproducer keeps values of t.
func (t *scalar) memory() *scalar {
	if t == storedHalf {
		return ushortType
	}
	return t
}

// literal writes a value as an initialiser in an array of t.memory().
func (t *scalar) literal(bits uint64) string {
	text := t.text(bits)
	switch {
	case t == storedHalf:
		return fmt.Sprintf("%#04x", bits)
	case t == longType && bits == 1<<63:
		return "LONG_MIN"
	case t == ulongType:
		return text + "ul"
	case !t.isFloat():
		return text
	case text == "nan":
		return "0.0f / 0.0f" // Oclgrind's NAN is not a constant
	case strings.HasSuffix(text, "inf"):
		return strings.Replace(text, "inf", "1.0f / 0.0f", 1) // nor is NVIDIA's INFINITY
	case !strings.ContainsAny(text, ".e"):
		text += ".0"
	}
	if t != doubleType {
		text += "f"
	}
	return text
}
