package kernel

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/clove/clove/internal/codegen/printer"
)

// bound is an index whose least and greatest values the host can work out before a run: arithmetic
// on i, the number of indices, integer arguments, the counters of loops and literals.
type bound struct {
	// op is 0 for a literal, 'i', 'n', '=' for a variable that holds the left, an operator of C, 'p' for the
	// parameter whose number is the value, or 'j' for any number from the left up to the right, without that.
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
	// Whatever it is applied to, a mask leaves no more than itself.
	if u.at(e.to-2) == "&" && u.until(e.from, append([]string{"|", "^", "&&", "||", "?", ","}, assignments...)...) >= e.to {
		if mask := u.leafBound(e.to-1, budget); mask != nil && mask.op == 0 {
			return &bound{op: 'j', left: &bound{}, right: &bound{value: mask.value + 1}}
		}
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
	typ := v.typ
	if n := u.numbered(typ, "clove_param"); n >= 0 {
		typ = u.params[n].Type
	}
	long, integer := integerTypes[typ]
	switch {
	case !integer || v.pointer:
		return nil
	case v.modified:
		return u.counterBound(i, long, budget)
	case len(v.values) == 0:
		return nil
	}
	if n := u.numbered(u.text(v.values[0]), "clove_arg"); n >= 0 {
		return &bound{op: 'p', value: int64(n), long: long}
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

// numbered returns the parameter whose number follows a prefix in a word, or -1.
func (u *usage) numbered(word, prefix string) int {
	digits, found := strings.CutPrefix(word, prefix)
	if n, err := strconv.Atoi(digits); found && err == nil && n < len(u.params) {
		return n
	}
	return -1
}

// counterBound bounds the variable at a place in the body of for (j = first; j < limit; j++).
func (u *usage) counterBound(i int, long bool, budget *int) *bound {
	v := u.variables[i]
	for _, loop := range u.loops {
		start, body := u.until(loop.from+2, "=", ";"), u.partner[min(loop.from+1, i)]
		test := u.until(start, ";") + 1
		step := u.until(test, ";") + 1
		inBody := func(place int) bool { return body < place && place < loop.to }
		if !inBody(i) || u.at(start) != "=" || u.variables[start-1] != v || u.variables[test] != v || !oneOf(u.at(test+1), "<", "<=") ||
			!oneOf(u.text(extent{step, body}), v.name+" ++", "++ "+v.name, v.name+" += 1") || v.addressed || slices.ContainsFunc(v.changes, inBody) ||
			u.mayJumpInto(extent{body, loop.to}) {
			continue
		}
		first, limit := u.parseBound(extent{start + 1, test - 1}, budget), u.parseBound(extent{test + 2, step - 1}, budget)
		if first == nil || limit == nil {
			return nil
		}
		if u.at(test+1) == "<=" {
			limit = &bound{op: '+', left: limit, right: &bound{value: 1}, long: limit.long}
		}
		return &bound{op: 'j', left: &bound{op: '=', left: first, long: long}, right: &bound{op: '=', left: limit, long: long}, long: long}
	}
	return nil
}

// mayJumpInto reports whether some statements have a label, which is a colon that answers no question mark.
func (c code) mayJumpInto(e extent) bool {
	text := c.text(e)
	return strings.Count(text, ":") > strings.Count(text, "?")
}

// isIndex reports whether it is i.
func (b *bound) isIndex() bool { return b.op == 'i' || b.op == '=' && b.left.isIndex() }

// has reports whether any part of it has one of some operators.
func (b *bound) has(ops string) bool {
	return b != nil && (strings.IndexByte(ops, b.op) >= 0 || b.left.has(ops) || b.right.has(ops))
}

// index is the arithmetic alone, without the variables that hold its parts. With a 'p' or a 'j', it serves only to compare.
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
	case 'p':
		return printer.SnippetLength.Apply(b.op, printer.SnippetLiteral(b.value))
	}
	return b.left.index().Apply(b.op, b.right.index())
}

// interval is the integers from low to high, both included.
type interval struct{ low, high int64 }

// inputs are what bounds depend on in one run: the values of i, their number, and the bytes of the scalar arguments.
type inputs struct {
	i       interval
	count   int
	scalars [][]byte
}

// over returns the values in a run. It gives up where any part may be negative or
// overflow, so that no rule of C's conversions matters.
func (b *bound) over(in inputs) (r interval, known bool) {
	var x, y interval
	if b.left != nil {
		if x, known = b.left.over(in); !known {
			return r, false
		}
	}
	if b.right != nil {
		if y, known = b.right.over(in); !known {
			return r, false
		}
	}
	const most = 1 << 56
	switch b.op {
	case 0:
		r = interval{b.value, b.value}
	case 'i':
		r = in.i
	case 'n':
		r = interval{int64(in.count), int64(in.count)}
	case 'p':
		var wide [8]byte
		copy(wide[:], in.scalars[b.value]) // a negative int becomes too large
		r.low = int64(binary.LittleEndian.Uint64(wide[:]))
		r.high = r.low
	case 'j':
		r = interval{x.low, max(x.low, y.high-1)}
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
