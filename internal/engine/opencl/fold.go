package opencl

import (
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// combining is the code that combines two items. Its first values are the fields of the
// earlier item and then those of the later.
type combining struct {
	code    []plan.Instr
	fields  int
	results []int
}

func foldCode(folds []graph.Fold, position graph.Type, faultBase int) combining {
	var c combining
	for range 2 {
		for _, f := range folds {
			c.code = append(c.code, plan.Instr{Code: plan.Scalar, Type: f.Type})
			if f.Arg {
				c.code = append(c.code, plan.Instr{Code: plan.Scalar, Type: position})
			}
		}
	}
	c.fields = len(c.code) / 2
	for _, f := range folds {
		a := len(c.results)
		b := a + c.fields
		switch {
		case f.Func != nil:
			c.code = append(c.code, plan.Instr{Code: plan.Call, Func: f.Func, Args: []int{a, b}, Ref: faultBase},
				plan.Instr{Code: plan.Result, Type: f.Type, Args: []int{len(c.code)}})
			c.results = append(c.results, len(c.code)-1)
		case f.Arg:
			takeB := c.beats(f, a, b)
			c.results = append(c.results,
				c.apply(graph.OpWhere, f.Type, takeB, b, a), c.apply(graph.OpWhere, position, takeB, b+1, a+1))
		default:
			c.results = append(c.results, c.apply(f.Op, f.Type, a, b))
		}
	}
	return c
}

func (c *combining) apply(op graph.Op, t graph.Type, args ...int) int {
	c.code = append(c.code, plan.Instr{Code: plan.Apply, Op: op, Type: t, Args: args})
	return len(c.code) - 1
}

// beats computes whether the value b, whose position follows it, wins over a.
func (c *combining) beats(f graph.Fold, a, b int) int {
	test := func(op graph.Op, x, y int) int { return c.apply(op, graph.Bool, x, y) }
	// On bools, Less(x, y) is "y but not x".
	better, earlier := test(graph.OpLess, b, a), test(graph.OpLess, b+1, a+1)
	if f.Op == graph.OpMaximum {
		better = test(graph.OpLess, a, b)
	}
	wins := test(graph.OpOr, better, test(graph.OpAnd, test(graph.OpEqual, a, b), earlier))
	if !f.Type.IsFloat() && !f.Type.IsComplex() {
		return wins
	}
	numberA, numberB := test(graph.OpEqual, a, a), test(graph.OpEqual, b, b)
	winsAsNaN := test(graph.OpLess, numberB, test(graph.OpOr, numberA, earlier))
	return test(graph.OpOr, winsAsNaN, test(graph.OpAnd, numberA, wins))
}

// position is the type in which a fold carries the place of an extreme.
func (g *generator) position() graph.Type {
	if g.long {
		return graph.Int64
	}
	return graph.Int32
}

// itemFields returns the types in which the body's values travel.
func (g *generator) itemFields() []graph.Type {
	types, field := typesOf(g.body.Code, g.body.Values), 0
	for _, f := range foldsOf(g.step) {
		if field += f.Inputs(); f.Arg {
			types[field-1] = g.position()
		}
	}
	return types
}

// foldHooks writes clove_identity and clove_combine, and their wide forms, for items whose
// fields are the folds' inputs.
func (g *generator) foldHooks(folds []graph.Fold) {
	var identities []string
	for _, f := range folds {
		identities = append(identities, g.constant(f.Type, f.Identity))
		if f.Arg {
			identities = append(identities, map[graph.Type]string{graph.Int32: "INT_MAX", graph.Int64: "LONG_MAX"}[g.position()])
		}
	}
	g.printf("CLOVE_INLINE clove_item clove_identity(CLOVE_PARAMS) {\n")
	g.returnItem(identities)

	c := foldCode(folds, g.position(), g.step.FaultBase)
	field := func(v int) string { return fmt.Sprintf("%c.f%d", "ab"[v/c.fields], v%c.fields) }
	g.printf("CLOVE_INLINE clove_item clove_combine(CLOVE_PARAMS, clove_item a, clove_item b) {\n")
	for v, instr := range c.code {
		if v < 2*c.fields {
			g.printf("%s", g.declare(instr.Type, variable(v), field(v)))
		} else {
			g.printf("%s", g.statement(c.code, v, ""))
		}
	}
	g.returnItem(variables(c.results))
	if g.width == 1 {
		return
	}

	var lanes string
	for i := range c.fields {
		lanes += fmt.Sprintf("    wide.f%d.lane[lane] = item.f%[1]d;\n", i)
	}
	g.printf("CLOVE_INLINE clove_wide clove_identity_wide(CLOVE_PARAMS) {\n"+
		"    const clove_item item = clove_identity(CLOVE_ARGS);\n    clove_wide wide;\n%s    return wide;\n}\n\n", g.eachLane(lanes))
	g.printf("CLOVE_INLINE clove_wide clove_combine_wide(CLOVE_PARAMS, clove_wide a, clove_wide b) {\n")
	for v := range 2 * c.fields {
		g.printf("    const %s %s = %s;\n", g.lanesType(c.code[v].Type), union(v), field(v))
	}
	g.printf("%s}\n\n", g.wideCode(c.code, 2*c.fields, c.results))
}

// constant is the value of a type that has the given memory.
func (g *generator) constant(t graph.Type, memory string) string {
	var members []string
	switch {
	case t.IsComplex():
		members = []string{g.constant(t.Real(), memory), g.constant(t.Real(), memory[t.Real().Size():])}
	case t.IsStruct():
		for j, field := range t.Fields() {
			var elements []string
			for i := range graph.Count(field.Shape) {
				elements = append(elements, g.constant(field.Type, memory[field.Offset+i*field.Type.Size():]))
			}
			member := strings.Join(elements, ", ")
			if len(field.Shape) > 0 {
				member = "{" + member + "}"
			}
			members = append(members, fmt.Sprintf(".f%d = %s", j, member))
		}
	default:
		var word [8]byte
		copy(word[:], memory[:t.Size()])
		bits := map[int]string{1: "uchar", 2: "ushort", 4: "uint", 8: "ulong"}[t.Size()]
		return fmt.Sprintf("as_%s((%s)%#xul)", g.typeName(t), bits, binary.LittleEndian.Uint64(word[:]))
	}
	return fmt.Sprintf("((%s){%s})", g.typeName(t), strings.Join(members, ", "))
}
