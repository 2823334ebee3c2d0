package kernel

import (
	"math"
	"strconv"
	"strings"

	"github.com/clove/clove/internal/codegen/printer"
)

// bound is an index whose least and greatest values the host can work out before a run: arithmetic
// on i, the number of indices and literals.
type bound struct {
	// op is 0 for a literal, 'i', 'n', '=' for a variable that holds the left, or an operator of C.
	op          byte
	value       int64
	left, right *bound
	// long says that its C type has 64 bits.
	long bool
}

// maxBound bounds the tokens that are read for one index, through the variables in it.
const maxBound = 64

// integerTypes says whether each has 64 bits. Any of them holds the numbers from 0 to 2^31 - 1.
var integerTypes = map[string]bool{
	"int": false, "uint": false, "unsigned": false, "unsigned int": false, "size_t": false, "index_type": false,
	"long": true, "ulong": true, "unsigned long": true,
}

// boundOf returns nil for any other index.
func (u *usage) boundOf(e extent) *bound {
	budget := maxBound
	return u.parseBound(e, &budget)
}

func (u *usage) parseBound(e extent, budget *int) *bound {
	if *budget--; *budget < 0 || e.to <= e.from || e.to-e.from > maxBound {
		return nil
	}
	if e = u.bare(e); e.to == e.from+1 {
		return u.leafBound(e.from, budget)
	}
	split := -1 // the operator that is applied last
	for i := e.from; i < e.to; i = u.partner[i] + 1 {
		switch word := u.at(i); {
		case oneOf(word, "+", "-"), oneOf(word, "*", "/", "%") && !oneOf(u.at(split), "+", "-"):
			split = i
		}
	}
	if split < 0 {
		return nil
	}
	left, right := u.parseBound(extent{e.from, split}, budget), u.parseBound(extent{split + 1, e.to}, budget)
	if left == nil || right == nil {
		return nil
	}
	return &bound{op: u.at(split)[0], left: left, right: right, long: left.long || right.long}
}

func (u *usage) leafBound(i int, budget *int) *bound {
	v := u.variables[i]
	if v == nil {
		value, err := strconv.ParseInt(strings.TrimRight(u.at(i), "uUlL"), 0, 32)
		if err != nil {
			return nil
		}
		return &bound{value: value}
	}
	long, integer := integerTypes[v.typ]
	if !integer || v.pointer || v.modified || len(v.values) == 0 {
		return nil
	}
	switch u.at(v.values[0].from) {
	case "clove_start":
		return &bound{op: 'i', long: true}
	case "clove_length":
		return &bound{op: 'n', long: true}
	}
	var held *bound
	for _, e := range v.values {
		b := u.parseBound(e, budget)
		if b == nil || held != nil && b.index() != held.index() {
			return nil
		}
		held = b
	}
	return &bound{op: '=', left: held, long: long}
}

// isIndex reports whether it is i.
func (b *bound) isIndex() bool { return b.op == 'i' || b.op == '=' && b.left.isIndex() }

// usesIndex reports whether it depends on i.
func (b *bound) usesIndex() bool {
	return b != nil && (b.op == 'i' || b.left.usesIndex() || b.right.usesIndex())
}

// index is the arithmetic alone, without the variables that hold its parts.
func (b *bound) index() printer.SnippetIndex {
	switch b.op {
	case 0:
		return printer.SnippetLiteral(b.value)
	case 'i':
		return printer.SnippetHere
	case 'n':
		return printer.SnippetLength
	case '=':
		return b.left.index()
	}
	return b.left.index().Apply(b.op, b.right.index())
}

// interval is the integers from low to high, both included.
type interval struct{ low, high int64 }

// over returns the values for an interval of i. It gives up where any part may be negative or
// overflow, so that no rule of C's conversions matters.
func (b *bound) over(i interval, count int) (r interval, known bool) {
	var x, y interval
	if b.left != nil {
		if x, known = b.left.over(i, count); !known {
			return r, false
		}
	}
	if b.right != nil {
		if y, known = b.right.over(i, count); !known {
			return r, false
		}
	}
	const most = 1 << 56
	switch b.op {
	case 0:
		r = interval{b.value, b.value}
	case 'i':
		r = i
	case 'n':
		r = interval{int64(count), int64(count)}
	case '=':
		r = x
	case '+':
		r = interval{x.low + y.low, x.high + y.high}
	case '-':
		r = interval{x.low - y.high, x.high - y.low}
	case '*':
		if y.high > 0 && x.high > most/y.high {
			return r, false
		}
		r = interval{x.low * y.low, x.high * y.high}
	default:
		if y.low == 0 {
			return r, false
		}
		if r = (interval{x.low / y.high, x.high / y.low}); b.op == '%' {
			r = interval{0, min(x.high, y.high-1)}
		}
	}
	return r, r.low >= 0 && (r.high <= math.MaxInt32 || b.long && r.high <= most)
}
