package main

import "fmt"

// target is an instruction set.
type target interface {
	// bytes is the size of a vector.
	bytes() int
	has(feature) bool
	// registers lists those that are free for vectors, or for masks.
	registers(masks bool) []int

	// These append instructions to a routine.
	apply(r *routine, op operation, immediate int, in []value) value
	splat(r *routine, pattern uint64) value
	load(r *routine, at address, memory, lanes number) value
	loadOne(r *routine, at address, t number) value
	store(r *routine, at address, memory number, x value)
	storeOne(r *routine, at address, x value)
	report(r *routine, where value)

	// These write at once.
	begin(name string, constants bool)
	offset(to scalar, from address)
	label(name string)
	// subtract takes n from the count, and jumps if the rest meets the condition.
	subtract(n int, when condition, label string)
	end()
	// text is the file so far.
	text() (string, error)
}

type feature int

const (
	// masks says that the results of comparisons have registers of their own.
	masks feature = iota
	// longIntegers are products and extremes of 64-bit lanes.
	longIntegers
	// scaling is [opScale].
	scaling
	// exactExtremes says that [opLower] and [opHigher] keep every NaN, and order the zeros.
	exactExtremes
	// fusingCompiler says that Go's compiler rounds a*b + c once.
	fusingCompiler
)

type condition int

const (
	positive condition = iota
	negative
	notNegative
)

// scalar is an integer register. A routine starts with a count, and with four operands' addresses and steps.
type scalar int

const (
	none scalar = iota
	at0
	at1
	at2
	at3
	step0
	step1
	step2
	step3
	count
	spare
)

// address is base + index*scale + offset.
type address struct {
	base, index   scalar
	scale, offset int
}

func (s scalar) plus(offset int) address { return address{base: s, offset: offset} }
func (s scalar) times(n int, step scalar) address {
	if n == 0 {
		return s.plus(0)
	}
	return address{base: s, index: step, scale: n}
}

// instruction writes one or a few lines, once its virtual registers have real ones.
type instruction struct {
	out int // 0 for none
	in  []int
	// overwrites says that the result may share a register with no input but the first.
	overwrites bool
	// nesting is 1 where a loop starts, and -1 where it ends.
	nesting int
	write   func(out int, in []int)
}

// routine is one loop for one target, as it is being described.
type routine struct {
	target target
	// declines says that some lanes may be left to Go.
	declines bool
	declined []value

	// prelude loads the constants that are kept in registers, of which there may be up to keep.
	prelude, code []instruction
	keep          int
	kept, known   map[string]value
	isMask        []bool // by virtual register
	labels        int
	// pooled says that the routine reads the constants of its file.
	pooled bool
}

func (r *routine) lanes(t number) int { return r.target.bytes() / t.size }

func (r *routine) constant(t number, pattern uint64) value {
	pattern &= 1<<t.bits() - 1
	for width := t.bits(); width < 64; width *= 2 {
		pattern |= pattern << width
	}
	return value{r: r, t: t, constant: pattern}
}

// hoisted computes a vector that never changes before the loop, if a register is left for it.
func (r *routine) hoisted(key string, compute func() value) value {
	x, ok := r.kept[key]
	if ok {
		return x
	}
	start := len(r.code)
	if x = compute(); len(r.kept) < r.keep {
		r.prelude, r.code, r.kept[key] = append(r.prelude, r.code[start:]...), r.code[:start], x
	}
	return x
}

// effect appends an instruction with no result.
func (r *routine) effect(in []value, write func(in []int)) {
	c := instruction{write: func(_ int, in []int) { write(in) }}
	for _, x := range in {
		if x.register == 0 {
			x = r.hoisted(fmt.Sprint(x.constant), func() value { return r.target.splat(r, x.constant) })
		}
		c.in = append(c.in, x.register)
	}
	r.code = append(r.code, c)
}

// compute appends an instruction with a result of type t.
func (r *routine) compute(t number, in []value, write func(out int, in []int)) value {
	r.effect(in, nil)
	r.isMask = append(r.isMask, t.kind == 'm' && r.target.has(masks))
	last := &r.code[len(r.code)-1]
	last.out, last.write = len(r.isMask)-1, write
	return value{r: r, t: t, register: last.out}
}

// overwrite is [routine.compute] for an instruction whose result replaces its first input.
func (r *routine) overwrite(t number, in []value, write func(out int, in []int)) value {
	x := r.compute(t, in, write)
	r.code[len(r.code)-1].overwrites = true
	return x
}

// variable is a constant in a register of its own, which [value.set] may change.
func (r *routine) variable(x value) value {
	v := r.target.splat(r, x.constant)
	v.t = x.t
	return v
}

// set makes the instruction that has just computed y write x instead.
func (x value) set(y value) {
	last := &x.r.code[len(x.r.code)-1]
	if last.out != y.register {
		panic("only the last result can be assigned")
	}
	last.out = x.register
}

func (r *routine) load(at address, t number) value    { return r.target.load(r, at, t, t) }
func (r *routine) loadOne(at address, t number) value { return r.target.loadOne(r, at, t) }
func (r *routine) store(at address, x value)          { r.target.store(r, at, x.t, x) }

// move sets an integer register to an address.
func (r *routine) move(to scalar, from address) {
	r.effect(nil, func([]int) { r.target.offset(to, from) })
}

func (r *routine) advance(s, step scalar) { r.move(s, s.times(1, step)) }

func (r *routine) newLabel(stem string) string {
	if r.labels++; r.labels == 1 {
		return stem
	}
	return fmt.Sprint(stem, r.labels)
}

func (r *routine) loop(body func(), n int, again condition) {
	label := r.newLabel("loop")
	r.code = append(r.code, instruction{nesting: 1, write: func(int, []int) { r.target.label(label) }})
	body()
	r.code = append(r.code, instruction{nesting: -1, write: func(int, []int) { r.target.subtract(n, again, label) }})
}

// repeat runs a body count times, which is at least once.
func (r *routine) repeat(body func()) { r.loop(body, 1, positive) }

// while runs a body for as long as it can take n from the count.
func (r *routine) while(n int, body func()) {
	done := r.newLabel("done")
	r.effect(nil, func([]int) { r.target.subtract(n, negative, done) })
	r.loop(body, n, notNegative)
	r.effect(nil, func([]int) { r.target.label(done) })
	r.move(count, count.plus(n))
}

// decline leaves the elements where a comparison holds to the loop's twin in Go.
func (r *routine) decline(where value) {
	r.target.report(r, where)
	r.declines, r.declined = true, append(r.declined, where)
}

// remembered computes a vector only the first time that its key is asked for.
func (r *routine) remembered(key string, compute func() value) value {
	if _, ok := r.known[key]; !ok {
		r.known[key] = compute()
	}
	return r.known[key]
}
