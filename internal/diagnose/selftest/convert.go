package selftest

import (
	"fmt"
	"math"
	"math/big"
	"slices"
)

var roundings = map[string]big.RoundingMode{"_rte": big.ToNearestEven, "_rtz": big.ToZero, "_rtp": big.ToPositiveInf, "_rtn": big.ToNegativeInf}

func conversionOperations() []*operation {
	var ops []*operation
	include := func(op *operation) {
		op.area, op.widths = "conversions", []int{1, otherWidths[len(ops)%len(otherWidths)]}
		ops = append(ops, op)
	}
	types := slices.Concat(integerTypes, floatTypes)
	for _, from := range types {
		for _, to := range types {
			modes := []string{""}
			switch {
			case from == to:
				continue
			case !to.isFloat() && from.isFloat():
				modes = []string{"", "_sat"}
				if to.bits >= 32 || to == ucharType {
					modes = append(modes, "_sat_rte", "_sat_rtp", "_sat_rtn")
				}
			case !to.isFloat() && (!to.holds(from.least()) || !to.holds(from.greatest())):
				modes = []string{"", "_sat"}
			case to.isFloat() && to.precision < from.bits && to.precision != from.precision && from != halfType:
				modes = []string{"", "_rtz", "_rtp", "_rtn"}
			}
			for _, mode := range modes {
				include(conversion(from, to, mode))
			}
		}
	}
	load := conversion(storedHalf, floatType, "")
	load.name, load.expression = "vload_half(float)", "a"
	include(load)
	for _, from := range []*scalar{floatType, doubleType} {
		for _, mode := range []string{"", "_rtz", "_rtp", "_rtn"} {
			store := conversion(from, storedHalf, mode)
			store.name, store.expression, store.rounding = fmt.Sprintf("vstore_half%s(%s)", mode, from.name), "a", mode
			include(store)
		}
	}
	return ops
}

// conversion returns convert_to, with a suffix for saturation, rounding or both.
func conversion(from, to *scalar, mode string) *operation {
	op := &operation{name: fmt.Sprintf("convert_%s%s(%s)", to.name, mode, from.name), operands: []*scalar{from}, result: to,
		expression: fmt.Sprintf("convert_%s$N%s(a)", to.name, mode)}
	if mode == "" {
		op.formula = "a"
	}
	saturates := len(mode) >= 4 && mode[:4] == "_sat"
	rounding, directed := roundings[mode[max(len(mode)-4, 0):]]
	op.want = func(r rules, x operands) (answer, bool) {
		f := from.float(x[0])
		if math.IsNaN(f) {
			if to.isFloat() {
				return answer{bits: to.encode(f)}, r.defines(to, f)
			}
			// The specification only says that saturation should give 0. Intel and NVIDIA do not.
			return answer{}, false
		}
		exact := num(f)
		if !from.isFloat() {
			exact.SetInt(from.integer(x[0]))
		}
		switch {
		case to.isFloat() && directed:
			return r.rounded(to, exact, rounding)
		case to.isFloat():
			return r.within(to, exact, 0)
		case exact.IsInf():
			exact = num(math.Copysign(math.MaxFloat64, f))
		}
		n, _ := exact.Int(nil)
		if directed {
			n = roundToInteger(exact, rounding)
		}
		if saturates {
			return answer{bits: to.wrap(to.saturate(n))}, true
		}
		// Out of range, only an integer that becomes unsigned has a defined result.
		return answer{bits: to.wrap(n)}, to.holds(n) || !from.isFloat() && !to.signed
	}
	return op
}
