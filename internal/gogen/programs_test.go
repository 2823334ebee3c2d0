package gogen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// An author writes random integer programs whose results Go's specification fixes:
// every loop ends, and the one variable that calls change is read only by calls.
type author struct {
	*rand.Rand
	text     strings.Builder
	locals   []local
	loops    []*loopLabel
	labels   int
	mayPanic bool
	helper   string // a function that this one may call
}

type local struct {
	name, typ string
	array     bool // of four elements
	fixed     bool // it counts a loop
}

type loopLabel struct {
	name string
	used bool
}

var (
	integerTypes = []string{"int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "int", "uint"}
	localNames   = []string{"x", "y", "z", "x_2", "t1", "t2", "index", "half", "global", "kernel", "long", "do", "uint4", "NAN", "_v", "π"}
)

const programPrelude = `package main

import (
	"fmt"
	"math/bits"
	"runtime"
	"strings"
)

type integer interface {
	int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | int | uint
}

type state struct{ sum uint64 }

func (s *state) note(x uint64) { s.sum = bits.RotateLeft64(s.sum, 7)*31 + x }

func next[T integer](s *state, x T) T {
	s.note(uint64(x))
	return T(s.sum >> 3)
}

func both[T integer](x, y T) (T, T) { return x - y, y ^ x }

var table = [8]int32{3, -1, 2147483647, 0, -2147483648, 5: 65536, 7: -300}

func report(program func(a, b uint64) uint64, a, b uint64) {
	defer func() {
		for skip := 1; recover() != nil || skip > 1; skip++ {
			if _, file, line, _ := runtime.Caller(skip); strings.HasSuffix(file, "programs.go") {
				fmt.Println("panic at line", line)
				return
			}
		}
	}()
	fmt.Println(program(a, b))
}
`

// randomPrograms returns a main package with a function p<seed> for each seed.
// It prints a line for each function and each pair of inputs.
func randomPrograms(seeds []int, inputs []uint64) string {
	text := programPrelude
	var names []string
	for _, seed := range seeds {
		a := &author{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
		a.function(fmt.Sprint("helper", seed), 3)
		a.helper, a.mayPanic = fmt.Sprint("helper", seed), seed%4 == 0
		a.line("//clove:func")
		a.function(fmt.Sprint("p", seed), 9)
		text, names = text+a.text.String(), append(names, fmt.Sprint("p", seed))
	}
	return text + fmt.Sprintf(`
func main() {
	inputs := %#v
	for _, program := range []func(a, b uint64) uint64{%s} {
		for i := 0; i < len(inputs); i += 2 {
			report(program, inputs[i], inputs[i+1])
		}
	}
}
`, inputs, strings.Join(names, ", "))
}

func (a *author) line(format string, args ...any) { fmt.Fprintf(&a.text, format+"\n", args...) }

func (a *author) pick(choices ...string) string { return choices[a.IntN(len(choices))] }

func (a *author) function(name string, statements int) {
	a.locals = []local{{name: "a", typ: "uint64"}, {name: "b", typ: "uint64"}}
	a.line("func %s(a, b uint64) uint64 {\nvar s state\n{", name)
	a.block(statements, 3)
	a.line("}\nreturn s.sum ^ a ^ b\n}")
}

// block writes statements, and then adds the variables that they declared to the result.
func (a *author) block(statements, depth int) {
	outer := len(a.locals)
	for range statements {
		a.statement(depth, outer)
	}
	for _, v := range a.locals[outer:] {
		if v.array {
			a.line("for _, element := range %s { s.note(uint64(element)) }", v.name)
		} else {
			a.line("s.note(uint64(%s))", v.name)
		}
	}
	a.locals = a.locals[:outer]
}

// place returns a variable or an element that is not shadowed, and its type.
func (a *author) place(assignable bool, depth int) (text, typ string) {
	for {
		i := a.IntN(len(a.locals))
		v := a.locals[i]
		if assignable && v.fixed || slices.ContainsFunc(a.locals[i+1:], func(w local) bool { return w.name == v.name }) {
			continue
		}
		if v.array {
			return fmt.Sprintf("%s[%s]", v.name, a.index(4, depth)), v.typ
		}
		return v.name, v.typ
	}
}

// index is near the edge of what the translator can prove to be in range.
func (a *author) index(length, depth int) string {
	if depth <= 0 {
		return fmt.Sprint(a.IntN(length))
	}
	unsigned := a.expr(a.pick("uint8", "uint16", "uint32", "uint"), depth-1)
	signed := a.expr(a.pick("int8", "int32", "int"), depth-1)
	if a.risk() {
		return fmt.Sprintf(a.pick("%[1]s%%%[3]d+1", "%[1]s&%[3]d", "%[2]s%%%[3]d", "%[1]s%%%[3]d-1", "min(%[2]s, %[3]d-1)"), unsigned, signed, length)
	}
	return fmt.Sprintf(a.pick("%[1]s%%%[3]d", "%[2]s&(%[3]d-1)", "min(%[1]s, %[3]d-1)", "max(%[2]s%%%[3]d, 0)", "uint8(%[2]s)/(255/%[3]d+1)"), unsigned, signed, length)
}

func (a *author) risk() bool { return a.mayPanic && a.IntN(12) == 0 }

// constant returns a value of the type that is not zero, often an extreme one.
func (a *author) constant(typ string) string {
	width := map[string]int{"8": 8, "16": 16, "32": 32, "64": 64, "": 64}[strings.TrimLeft(typ, "uint")]
	pattern := []uint64{1, 2, 3, 7, 100, 1<<64 - 1, 1 << (width - 1), 1<<(width-1) - 1, a.Uint64() | 1}[a.IntN(9)] << (64 - width)
	if typ[0] == 'u' {
		return fmt.Sprint(pattern >> (64 - width))
	}
	return fmt.Sprintf("(%d)", int64(pattern)>>(64-width))
}

// expr returns an operand that is not a constant.
func (a *author) expr(typ string, depth int) string {
	if depth <= 0 {
		text, _ := a.place(false, 0)
		return typ + "(" + text + ")"
	}
	x := a.expr(typ, depth-1)
	switch a.IntN(16) {
	case 0:
		return "(" + a.pick("-", "^", "+") + x + ")"
	case 1, 2:
		return typ + "(" + a.expr(a.pick(integerTypes...), depth-1) + ")"
	case 3:
		return fmt.Sprintf("%s(%s, %s)", a.pick("min", "max"), x, a.operand(typ, depth-1))
	case 4:
		return fmt.Sprintf("next(&s, %s)", x)
	case 5:
		text, _ := a.place(false, depth)
		return typ + "(" + text + ")"
	case 6:
		return fmt.Sprintf("%s(table[%s])", typ, a.index(8, depth))
	case 7:
		return fmt.Sprintf("(%s %s %s)", a.constant(typ), a.pick("+", "-", "*", "&", "|", "^", "&^"), x)
	case 8: // Go's precedence is not C's.
		operators := []string{"+", "-", "*", "&", "|", "^", "&^"}
		return fmt.Sprintf("(%s %s %s %s %s)", x, a.pick(operators...), a.expr(typ, depth-2), a.pick(operators...), a.operand(typ, 0))
	case 9:
		width := a.pick("8", "16", "32", "64")
		function := a.pick("OnesCount", "LeadingZeros", "TrailingZeros", "Len", "Reverse")
		return fmt.Sprintf("%s(bits.%s%s(uint%[3]s(%s)))", typ, function, width, x)
	}
	operator, y := a.operation(typ, depth-1)
	return fmt.Sprintf("(%s %s %s)", x, operator, y)
}

func (a *author) operand(typ string, depth int) string {
	if a.IntN(3) == 0 {
		return a.constant(typ)
	}
	return a.expr(typ, depth)
}

// operation returns a binary operator, and a right operand that suits it.
func (a *author) operation(typ string, depth int) (operator, operand string) {
	switch operator = a.pick("+", "+", "-", "-", "*", "*", "&", "|", "^", "&^", "/", "%", "<<", ">>"); {
	case (operator == "/" || operator == "%") && !a.risk():
		return operator, "(" + a.operand(typ, depth) + " | 1)"
	case operator != "<<" && operator != ">>":
		return operator, a.operand(typ, depth)
	case a.risk():
		return operator, a.expr("int8", depth)
	}
	return operator, a.pick(fmt.Sprint(a.IntN(70)), "("+a.expr("uint16", depth)+" % 70)", "("+a.expr("int", depth)+" & 7)", a.expr("uint64", depth))
}

func (a *author) condition(depth int) string {
	switch a.IntN(5) {
	case 0:
		return fmt.Sprintf("%s %s %s", a.condition(depth-1), a.pick("&&", "||"), a.condition(depth-1))
	case 1:
		return "!(" + a.condition(depth-1) + ")"
	}
	typ := a.pick(integerTypes...)
	return fmt.Sprintf("%s %s %s", a.expr(typ, depth), a.pick("<", "<=", ">", ">=", "==", "!="), a.operand(typ, depth))
}

// statement writes one statement of a block whose own variables start at locals[outer].
func (a *author) statement(depth, outer int) {
	choice := a.IntN(14)
	if depth == 0 {
		choice %= 9
	}
	switch choice {
	case 0, 1, 2:
		v := local{name: a.pick(localNames...), typ: a.pick(integerTypes...), array: choice == 0}
		if slices.ContainsFunc(a.locals[outer:], func(w local) bool { return w.name == v.name }) {
			return
		}
		if v.array {
			a.line("%s := [4]%s{%s, 2: %s, %s}", v.name, v.typ, a.expr(v.typ, 1), a.operand(v.typ, 1), a.operand(v.typ, 1))
		} else {
			a.line("var %s %s = %s", v.name, v.typ, a.operand(v.typ, 3))
		}
		a.locals = append(a.locals, v)
	case 3, 4:
		place, typ := a.place(true, 2)
		operator, operand := a.operation(typ, 2)
		a.line("%s %s= %s", place, operator, operand)
	case 5:
		place, typ := a.place(true, 2)
		other, otherType := a.place(true, 2)
		if typ == otherType && a.IntN(2) == 0 {
			a.line("%s, %s = both(%s, %s)", place, other, a.expr(typ, 1), a.expr(typ, 1))
		} else {
			a.line("%s, %s = %s(%[2]s), %[4]s", place, other, typ, a.expr(otherType, 2))
		}
	case 6:
		place, _ := a.place(true, 1)
		a.line(a.pick("%s++", "%s--", "{ p := &%s; *p += *p >> 1 }"), place)
	case 7:
		if a.helper != "" {
			a.line("s.note(%s(%s, %s))", a.helper, a.expr("uint64", 1), a.expr("uint64", 1))
		}
	case 8:
		if len(a.loops) > 0 {
			loop := a.loops[a.IntN(len(a.loops))]
			label := a.pick("", loop.name)
			loop.used = loop.used || label != ""
			a.line("if %s { %s %s }", a.condition(1), a.pick("break", "continue"), label)
		}
	case 9, 10:
		a.line("if %s {", a.condition(2))
		a.block(2, depth-1)
		a.line("%s", a.pick("} else {", "} else if "+a.condition(1)+" {"))
		a.block(2, depth-1)
		a.line("}")
	case 11:
		a.switchStatement(depth)
	default:
		a.loop(depth)
	}
}

func (a *author) switchStatement(depth int) {
	tag, cases := a.expr(a.pick(integerTypes...), 2)+" % 5", []string{"case 0, 3", "case 1", "default"}
	if a.IntN(2) == 0 {
		tag, cases = "", []string{"case " + a.condition(1), "case " + a.condition(1) + ", " + a.condition(1), "default"}
	}
	a.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	a.line("switch %s {", tag)
	for i, head := range cases {
		a.line("%s:", head)
		a.block(1, depth-1)
		if i < len(cases)-1 {
			a.line("%s", a.pick("", "", "fallthrough"))
		}
	}
	a.line("}")
}

func (a *author) loop(depth int) {
	counter := local{name: a.pick(localNames...), typ: a.pick(integerTypes...), fixed: true}
	limit := a.expr(counter.typ, 1) + " & 3"
	a.labels++
	label := &loopLabel{name: fmt.Sprint("loop", a.labels)}
	head := fmt.Sprintf(a.pick(
		"%[1]s := range %[3]s",
		"%[1]s := %[3]s; %[1]s <= 4; %[1]s += 2",
		"%[1]s := %[3]s; %[1]s > 0; %[1]s--",
		"%[1]s, end := %[2]s(0), %[3]s; %[1]s < end; %[1]s++",
		"%[1]s, end := %[3]s, 5; int(%[1]s) < end; %[1]s, end = %[1]s+1, end-1",
		"%[1]s := ^(%[3]s); %[1]s != 1; %[1]s++",
	), counter.name, counter.typ, limit)

	before := a.text.String()
	a.text.Reset()
	a.locals, a.loops = append(a.locals, counter), append(a.loops, label)
	a.line("s.note(uint64(%s))", counter.name)
	a.block(3, depth-1)
	a.locals, a.loops = a.locals[:len(a.locals)-1], a.loops[:len(a.loops)-1]
	body := a.text.String()
	a.text.Reset()
	if label.used {
		before += label.name + ":\n"
	}
	a.line("%sfor %s {\n%s}", before, head, body)
}
