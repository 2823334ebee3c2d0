package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/diagnose/profile"
)

// Work describes each step for a profile.
func (p *Plan) Work() []profile.Work {
	list := make([]profile.Work, len(p.Steps))
	for i := range p.Steps {
		s := &p.Steps[i]
		list[i] = profile.Work{Name: p.formula(s), Size: s.size(), Bytes: p.traffic(s), Operations: s.operations()}
	}
	return list
}

func (s *Step) size() string {
	var (
		shape []int
		t     graph.Type
	)
	switch {
	case s.Body != nil && len(s.Body.Values) > 0:
		shape, t = []int{s.Body.Rows(), s.Body.Columns()}, s.Body.Code[s.Body.Values[0]].Type
		if shape[0] == 1 {
			shape = shape[1:]
		}
		if len(s.Body.Stores) > 0 && len(s.Results) > 0 {
			t = s.Results[0].Type // a scan may work in a wider type
		}
	case len(s.Results) > 0:
		shape, t = s.Results[0].Shape, s.Results[0].Type
	case len(s.Operands) > 0:
		shape, t = s.Operands[0].Shape, s.Operands[0].Type
	default:
		return ""
	}
	return strings.TrimSpace(strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", " × ") + " " + t.String())
}

// operations is never 0, which a profile takes for unknown.
func (s *Step) operations() int64 {
	if _, ok := s.Algorithm.(graph.MatMul); ok {
		left := s.Operands[0].Shape
		return max(2*int64(graph.Count(s.Results[0].Shape))*int64(left[len(left)-1]), 1)
	}
	if s.Body == nil {
		return 1
	}
	cost := graph.Bit(s.Algorithm != nil)
	if indexed, ok := s.Algorithm.(graph.Indexed); ok {
		cost = indexed.Func.Cost
	}
	for _, instr := range s.Body.Code {
		switch instr.Code {
		case Apply:
			cost += instr.Op.Cost()
		case Call, Block:
			cost += instr.Func.Cost
		default:
		}
	}
	return max(int64(cost)*int64(graph.Count(s.Body.Shape)), 1)
}

// footprint is the part of one buffer that a step reads, or writes.
type footprint struct{ sum, low, high int }

type footprints map[int]footprint

// add counts the elements of an access. An axis with no stride repeats the same ones.
func (f footprints) add(a Access, shape []int, size int) {
	one := footprint{size, a.Offset, a.Offset + size}
	for axis, stride := range a.Strides {
		if reach := stride * (shape[axis] - 1); stride != 0 {
			one = footprint{one.sum * shape[axis], one.low + min(reach, 0), one.high + max(reach, 0)}
		}
	}
	f.join(a.Buffer, one)
}

func (f footprints) join(buffer int, one footprint) {
	if all, ok := f[buffer]; ok {
		one = footprint{all.sum + one.sum, min(all.low, one.low), max(all.high, one.high)}
	}
	f[buffer] = one
}

// bytes counts once what overlapping accesses share, as those of a stencil do.
func (f footprints) bytes() (total int64) {
	for _, one := range f {
		total += int64(max(min(one.sum, one.high-one.low), 0))
	}
	return total
}

// traffic is the least that a step must read and write.
func (p *Plan) traffic(s *Step) int64 {
	read, written := footprints{}, footprints{}
	whole := func(f footprints, buffer, most int) { f.join(buffer, footprint{most, 0, p.Bytes[buffer]}) }
	_, scatters := s.Algorithm.(graph.Scatter)
	for _, operand := range s.Operands {
		if scatters {
			whole(written, operand.Buffer, graph.Count(s.Body.Shape)*operand.Type.Size())
		} else {
			read.add(operand.Access, operand.Shape, operand.Type.Size())
		}
	}
	for _, result := range s.Results {
		whole(written, result.Buffer, p.Bytes[result.Buffer])
	}
	b := s.Body
	if b == nil {
		return read.bytes() + written.bytes()
	}
	for _, instr := range b.Code {
		switch instr.Code {
		case Load:
			read.add(b.Accesses[instr.Ref], b.Shape, instr.Type.Size())
		case Gather:
			whole(read, b.Accesses[instr.Ref].Buffer, graph.Count(b.Shape)*instr.Type.Size())
		default:
		}
	}
	for i, store := range b.Stores {
		if a := b.Accesses[store]; s.Algorithm == nil {
			written.add(a, b.Shape, b.Code[b.Values[i]].Type.Size())
		} else {
			whole(written, a.Buffer, p.Bytes[a.Buffer])
		}
	}
	return read.bytes() + written.bytes()
}

// phrase is a part of a formula, and how tightly its outermost operator binds.
type phrase struct {
	text string
	rank int
}

const (
	comparing = iota
	joining
	adding
	multiplying
	unbroken
)

var operators = map[graph.Op]phrase{
	graph.OpAdd: {" + ", adding}, graph.OpSub: {" - ", adding},
	graph.OpMul: {"*", multiplying}, graph.OpDiv: {"/", multiplying}, graph.OpFloorDiv: {"//", multiplying}, graph.OpMod: {"%", multiplying},
	graph.OpAnd: {" & ", joining}, graph.OpOr: {" | ", joining},
	graph.OpLess: {" < ", comparing}, graph.OpLessEqual: {" <= ", comparing}, graph.OpEqual: {" == ", comparing},
	graph.OpGreater: {" > ", comparing}, graph.OpGreaterEqual: {" >= ", comparing}, graph.OpNotEqual: {" != ", comparing},
}

func (t phrase) within(rank int) string {
	if t.rank < rank {
		return "(" + t.text + ")"
	}
	return t.text
}

// formulaBytes is where a formula is cut. Every phrase is, or shared ones would grow exponentially.
const formulaBytes = 56

func shorten(text string) string {
	if len(text) > formulaBytes {
		return strings.ToValidUTF8(text[:formulaBytes], "") + "…"
	}
	return text
}

// speller writes one step's formula from left to right.
type speller struct {
	plan    *Plan
	body    *Body
	arrays  []int    // the buffers that have a letter so far
	phrases []phrase // of each instruction, once it has been reached
}

// symbol names a buffer. Arrays are a, b, c, … as they appear, and what the plan stores itself is t.
func (w *speller) symbol(buffer int) string {
	const letters = "abcdefgh"
	if buffer >= w.plan.Arrays {
		return "t"
	}
	i := slices.Index(w.arrays, buffer)
	if i < 0 {
		i, w.arrays = len(w.arrays), append(w.arrays, buffer)
	}
	if i < len(letters) {
		return letters[i : i+1]
	}
	return fmt.Sprint("a", i+1)
}

func (w *speller) value(v int) phrase {
	p := &w.phrases[v]
	if p.text == "" {
		*p = w.spell(w.body.Code[v])
		if p.text = shorten(p.text); p.text == "k + i*k" {
			*p = phrase{"arange", unbroken}
		}
	}
	return *p
}

var foldNames = map[string]string{"add": "sum", "multiply": "prod", "minimum": "min", "maximum": "max", "argminimum": "argmin", "argmaximum": "argmax"}

func foldName(f graph.Fold) string {
	if name, ok := foldNames[f.String()]; ok && f.Func == nil {
		return name
	}
	return f.String()
}

// formula writes what a step computes much as NumPy would, with k for every scalar.
func (p *Plan) formula(s *Step) string {
	w := speller{plan: p, body: s.Body}
	var args []string
	for _, operand := range s.Operands {
		args = append(args, w.symbol(operand.Buffer))
	}
	if s.Body != nil {
		w.phrases = make([]phrase, len(s.Body.Code))
		for _, v := range s.Body.Values {
			args = append(args, w.value(v).text)
		}
	}
	text := shorten(strings.Join(args, ", "))
	switch a := s.Algorithm.(type) {
	case nil:
		if len(s.Body.Code) == 1 && s.Body.Code[0].Code == Load {
			return "copy(" + text + ")"
		}
		return text
	case graph.Reduce:
		var names []string
		for _, f := range a.Folds {
			names = append(names, foldName(f))
		}
		return strings.Join(slices.Compact(names), ", ") + "(" + text + ")"
	case graph.Scan:
		return "cum" + foldName(a.Fold) + "(" + text + ")"
	case graph.Indexed:
		return a.Func.Name
	}
	return s.Algorithm.String() + "(" + text + ")"
}

func (w *speller) spell(instr Instr) phrase {
	b := w.body
	var name string
	switch instr.Code {
	case Load:
		return phrase{w.symbol(b.Accesses[instr.Ref].Buffer), unbroken}
	case Gather:
		return phrase{w.symbol(b.Accesses[instr.Ref].Buffer) + "[…]", unbroken}
	case Index:
		return phrase{"i", unbroken}
	case Scalar, Size:
		return phrase{"k", unbroken}
	case Cast, Bitcast, Result, Check:
		return w.value(instr.Args[0])
	case Field:
		return phrase{w.value(instr.Args[0]).within(unbroken) + "." + b.Code[instr.Args[0]].Type.Fields()[instr.Ref].Name, unbroken}
	case Block:
		return phrase{instr.Func.Name + "()", unbroken}
	case Call:
		name = instr.Func.Name
	case Apply:
		if op, ok := operators[instr.Op]; ok {
			return phrase{w.value(instr.Args[0]).within(op.rank) + op.text + w.value(instr.Args[1]).within(op.rank+1), op.rank}
		}
		if instr.Op == graph.OpNeg {
			return phrase{"-" + w.value(instr.Args[0]).within(unbroken), multiplying}
		}
		name = instr.Op.String()
	}
	args := make([]string, len(instr.Args))
	for i, v := range instr.Args {
		args[i] = w.value(v).text
	}
	return phrase{name + "(" + strings.Join(args, ", ") + ")", unbroken}
}
