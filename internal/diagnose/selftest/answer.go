package selftest

import (
	"fmt"
	"math"
	"math/big"

	"github.com/clove/clove/cl"
)

// rules are what the specification asks of one device.
type rules struct {
	embedded bool
	lacks    map[*scalar]bool
	floats   map[*scalar]cl.FPConfig
}

func rulesOf(d *cl.Device) rules {
	info, traits := d.Info(), d.Traits()
	r := rules{embedded: info.Profile == "EMBEDDED_PROFILE"}
	narrow := r.embedded && !d.HasExtension("cles_khr_int64")
	r.lacks = map[*scalar]bool{halfType: !traits.Float16, doubleType: !traits.Float64, longType: narrow, ulongType: narrow}
	r.floats = map[*scalar]cl.FPConfig{halfType: info.HalfFPConfig, floatType: info.SingleFPConfig,
		doubleType: info.DoubleFPConfig, storedHalf: info.SingleFPConfig}
	if r.embedded {
		r.floats[storedHalf] &^= cl.FPDenorm
	}
	return r
}

// defines reports whether the device must treat an operand or a result as IEEE 754 does. It
// may flush subnormal numbers, and lack infinity and NaN, if it says so.
func (r rules) defines(t *scalar, f float64) bool {
	switch {
	case !t.isFloat():
		return true
	case t.subnormal(f):
		return r.floats[t]&cl.FPDenorm != 0
	}
	return finite(f) || r.floats[t]&cl.FPInfNaN != 0
}

func finite(f float64) bool { return f-f == 0 }

// limits are the errors that a function may have, in units in the last place, as in the
// section "Relative Error as ULPs" of the OpenCL C specification. Zero is correctly rounded.
type limits struct{ single, double, half, embedded, embeddedHalf float64 }

// ulps returns the usual form of limits, in which float and double agree.
func ulps(full, half, embedded, embeddedHalf float64) limits {
	return limits{full, full, half, embedded, embeddedHalf}
}

func (r rules) limit(t *scalar, l limits) float64 {
	switch {
	case r.embedded && t == halfType:
		return l.embeddedHalf
	case r.embedded:
		return l.embedded
	case t == halfType:
		return l.half
	case t == doubleType:
		return l.double
	}
	return l.single
}

// An answer is the set of results that are right.
type answer struct {
	bits uint64 // the best result
	// If ranged, any float from low to high is right as well, and a zero may have either sign.
	ranged    bool
	low, high float64
	flushable bool // zero is right as well
	limit     float64
}

func (a answer) accepts(t *scalar, bits uint64) bool {
	if bits == a.bits || !t.isFloat() {
		return bits == a.bits
	}
	f := t.float(bits)
	return math.IsNaN(f) && math.IsNaN(t.float(a.bits)) || a.ranged && a.low <= f && f <= a.high || a.flushable && f == 0
}

func (a answer) text(t *scalar) string {
	if a.limit > 0 {
		return fmt.Sprintf("%s, within %v ulp", t.text(a.bits), a.limit)
	}
	return t.text(a.bits)
}

// rounded returns the answer that is x, rounded in one way. It is false if there is no rule.
func (r rules) rounded(t *scalar, x *big.Float, mode big.RoundingMode) (answer, bool) {
	f := t.round(x, mode)
	a := answer{bits: t.encode(f)}
	a.flushable = x.Sign() != 0 && math.Abs(approximate(x)) < t.minNormal() && r.floats[t]&cl.FPDenorm == 0
	return a, finite(f) || r.defines(t, f)
}

// within returns the answer that is x, to a limit in ulps.
func (r rules) within(t *scalar, x *big.Float, limit float64) (answer, bool) {
	a, ok := r.rounded(t, x, big.ToNearestEven)
	switch {
	case x.Sign() == 0 || x.IsInf():
		// The specification prescribes these results, with their signs.
	case limit > 0:
		slack := scale(num(limit), t.ulpExponent(x))
		low, high := sub(x, slack), add(x, slack)
		a.ranged, a.limit, a.low, a.high = true, limit, t.round(low, big.ToPositiveInf), t.round(high, big.ToNegativeInf)
		// An infinity is right if a value within the limit would overflow.
		if f := t.round(low, big.ToNearestEven); math.IsInf(f, -1) {
			a.low = f
		}
		if f := t.round(high, big.ToNearestEven); math.IsInf(f, 1) {
			a.high = f
		}
		a.flushable = a.flushable || !r.defines(t, a.low) && finite(a.low) || !r.defines(t, a.high) && finite(a.high)
	case r.floats[t]&cl.FPRoundToNearest == 0:
		// An embedded device, and any device's half, may round towards zero.
		cut, nearest := t.round(x, big.ToZero), t.float(a.bits)
		a.ranged, a.low, a.high = true, min(cut, nearest), max(cut, nearest)
	}
	return a, ok
}
