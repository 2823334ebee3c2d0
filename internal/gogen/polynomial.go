package gogen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A polynomial is a sum of products of symbols, with their coefficients, none of which is zero.
// It stands for an integer as if integers had no limit. It is never changed once it is made.
type polynomial map[product]int64

// A product has one rune for each of its symbols, in ascending order. The empty one is 1.
type product string

func number(n int64) polynomial { return polynomial{}.plusTimes(polynomial{"": 1}, n) }

func (p polynomial) plus(q polynomial) polynomial  { return p.plusTimes(q, 1) }
func (p polynomial) minus(q polynomial) polynomial { return p.plusTimes(q, -1) }

func (p polynomial) plusTimes(q polynomial, k int64) polynomial {
	sum := polynomial{}
	maps.Copy(sum, p)
	for m, c := range q {
		if sum[m] += k * c; sum[m] == 0 {
			delete(sum, m)
		}
	}
	return sum
}

func (p polynomial) times(q polynomial) polynomial {
	result := polynomial{}
	for a, c := range p {
		for b, d := range q {
			factors := []rune(string(a + b))
			slices.Sort(factors)
			result = result.plusTimes(polynomial{product(factors): c}, d)
		}
	}
	return result
}

// constant returns the value of p, if it has no symbol.
func (p polynomial) constant() (int64, bool) {
	return p[""], len(p) == 0 || len(p) == 1 && p[""] != 0
}

// term returns the product and the coefficient of a polynomial that has one term.
func (p polynomial) term() (product, int64, bool) {
	for m, c := range p {
		return m, c, len(p) == 1
	}
	return "", 0, false
}

// divide returns the quotient of the terms that are multiples of c×m, and the other terms.
func (p polynomial) divide(m product, c int64) (quotient, rest polynomial) {
	quotient, rest = polynomial{}, polynomial{}
	for whole, k := range p {
		left, divides := string(whole), k%c == 0
		for _, factor := range m {
			before, after, found := strings.Cut(left, string(factor))
			left, divides = before+after, divides && found
		}
		if divides {
			quotient[product(left)] = k / c
		} else {
			rest[whole] = k
		}
	}
	return quotient, rest
}

// over returns a quotient and a rest such that p is quotient×d + rest, by the leading term of d.
func (p polynomial) over(d polynomial) (quotient, rest polynomial) {
	m := slices.MaxFunc(d.products(), func(a, b product) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) })
	quotient, _ = p.divide(m, d[m])
	return quotient, p.minus(quotient.times(d))
}

func (p polynomial) products() []product { return slices.Sorted(maps.Keys(p)) }

// symbols returns those that p mentions, in ascending order.
func (p polynomial) symbols() []rune {
	var all []rune
	for m := range p {
		all = append(all, []rune(string(m))...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// small reports whether p is small enough to be worth reasoning about, and for
// the product of two such not to overflow.
func (p polynomial) small() bool {
	for m, c := range p {
		if len([]rune(string(m))) > 5 || c >= 1<<28 || c <= -1<<28 {
			return false
		}
	}
	return len(p) <= 16
}

// key is the same for equal polynomials, since maps print in order.
func (p polynomial) key() string { return fmt.Sprint(map[product]int64(p)) }
