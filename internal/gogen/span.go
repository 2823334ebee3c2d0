package gogen

import (
	"go/token"
	"go/types"
	"math/big"
	"slices"
)

// A span holds every value that an integer expression can have; the zero span
// means any of its type's. Spans let the translator leave out checks that cannot
// fail. A function with no checks left needs no error flag, so evaluating it
// does not wait for the device.
type span struct{ low, high *big.Int }

func spanOf(low, high int64) span { return span{big.NewInt(low), big.NewInt(high)} }

func typeSpan(t types.Type) span {
	s := scalarOf(t)
	size := new(big.Int).Lsh(big.NewInt(1), uint(s.bits))
	low := new(big.Int)
	if s.signed {
		low.Neg(low.Rsh(size, 1))
	}
	return span{low, plus(size.Add(size, low), -1)}
}

func plus(x *big.Int, n int64) *big.Int { return new(big.Int).Add(x, big.NewInt(n)) }

func (v value) bounds() span {
	if v.span.low == nil {
		return typeSpan(v.typ)
	}
	return v.span
}

func (s span) inside(outer span) bool {
	return s.low != nil && s.low.Cmp(outer.low) >= 0 && s.high.Cmp(outer.high) <= 0
}

func (s span) holds(n int64) bool { return spanOf(n, n).inside(s) }

func (s span) natural() bool { return s.low.Sign() >= 0 }

// combine returns the span of x op y as if integers had no limit, or the zero
// span if it cannot tell.
func combine(x span, op token.Token, y span) span {
	switch op {
	case token.ADD:
		return corners(x, y, (*big.Int).Add)
	case token.SUB:
		return corners(x, y, (*big.Int).Sub)
	case token.MUL:
		return corners(x, y, (*big.Int).Mul)
	case token.QUO:
		if y.low.Sign() > 0 {
			return corners(x, y, (*big.Int).Quo)
		}
	case token.REM:
		if x.natural() && y.low.Sign() > 0 {
			return span{new(big.Int), plus(y.high, -1)}
		}
	case token.AND:
		switch {
		case y.natural() && (!x.natural() || y.high.Cmp(x.high) < 0):
			return span{new(big.Int), y.high}
		case x.natural():
			return span{new(big.Int), x.high}
		}
	case token.OR, token.XOR:
		if x.natural() && y.natural() {
			ones := new(big.Int).Lsh(big.NewInt(1), uint(max(x.high.BitLen(), y.high.BitLen())))
			return span{new(big.Int), plus(ones, -1)}
		}
	case token.SHL, token.SHR:
		shift := map[token.Token]func(z, x *big.Int, n uint) *big.Int{token.SHL: (*big.Int).Lsh, token.SHR: (*big.Int).Rsh}[op]
		if y.inside(spanOf(0, 63)) {
			return corners(x, y, func(z, x, n *big.Int) *big.Int { return shift(z, x, uint(n.Int64())) })
		}
	}
	return span{}
}

// corners bounds a function that is monotonic in each argument.
func corners(x, y span, f func(z, x, y *big.Int) *big.Int) span {
	var values []*big.Int
	for _, a := range []*big.Int{x.low, x.high} {
		for _, b := range []*big.Int{y.low, y.high} {
			values = append(values, f(new(big.Int), a, b))
		}
	}
	return span{slices.MinFunc(values, (*big.Int).Cmp), slices.MaxFunc(values, (*big.Int).Cmp)}
}

// extremeSpan returns the span of max(x, y), or else of min(x, y).
func extremeSpan(x, y span, greatest bool) span {
	return corners(x, y, func(_, a, b *big.Int) *big.Int {
		if (a.Cmp(b) > 0) == greatest {
			return a
		}
		return b
	})
}
