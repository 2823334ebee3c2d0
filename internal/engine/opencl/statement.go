package opencl

import (
	"fmt"
	"strings"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// statement returns the C that computes instruction v of some code, for one element,
// into the variable v<number>. Its accesses are lane further along the wide axis.
func (g *generator) statement(code []plan.Instr, v int, lane string) string {
	instr := code[v]
	args := make([]string, len(instr.Args))
	for i, arg := range instr.Args {
		args[i] = variable(arg)
	}
	var before, expression string
	switch instr.Code {
	case plan.Load:
		if expression = g.kept[g.accessOf(instr).Buffer]; expression == "" {
			expression = "*" + g.address(g.accessOf(instr), lane)
		}
	case plan.Gather:
		expression = fmt.Sprintf("*(global %s*)((global uchar*)%s + %s)",
			g.typeName(instr.Type), g.address(g.accessOf(instr), lane), args[0])
	case plan.Index:
		expression = "(long)(" + g.offset(g.accessOf(instr), lane) + ")"
	case plan.Scalar:
		expression = g.scalar(v, instr.Ref, instr.Type)
	case plan.Size:
		expression = g.value(fmt.Sprintf("size%d", instr.Ref), graph.Int64, graph.ValueOf(int64(g.body.Sizes[instr.Ref])))
	case plan.Apply:
		if instr.Op == graph.OpWhere {
			expression = fmt.Sprintf("%s ? %s : %s", args[0], args[1], args[2])
		} else {
			expression = g.library.Apply(instr.Op, typesOf(code, instr.Args), 1, args...)
		}
	case plan.Cast:
		expression = g.library.Cast(code[instr.Args[0]].Type, instr.Type, 1, args[0])
	case plan.Bitcast:
		expression = pun(g.typeName(code[instr.Args[0]].Type), g.typeName(instr.Type), args[0])
	case plan.Field:
		expression = fmt.Sprintf("%s.f%d", args[0], instr.Ref)
	case plan.Call:
		return g.call(instr.Func, instr.Ref, variable(v), args)
	case plan.Result:
		expression = g.fromUser(code[instr.Args[0]].Func.Results[instr.Ref], fmt.Sprintf("%s_%d", args[0], instr.Ref))
	case plan.Block:
		// Picking by comparison keeps the block in registers, which an index would not.
		f, block := instr.Func, variable(v)+"_block"
		within := fmt.Sprintf("(uint)((ulong)%s %% %d)", args[0], f.Block)
		args[0] = fmt.Sprintf("(ulong)%s / %d", args[0], f.Block)
		before = g.call(f, instr.Ref, block, args)
		before += fmt.Sprintf("    for (uint k = 1; k < %d; k++) if (k == %s) %s_0[0] = %[3]s_0[k];\n", f.Block, within, block)
		expression = g.fromUser(f.Results[0], block+"_0[0]")
	case plan.Check:
		before = fmt.Sprintf("    if (!%s) clove_fail(%s, 0, %s, %s);\n", args[1], g.fault(instr.Ref), args[2], args[3])
		expression = args[0]
	}
	return before + g.declare(instr.Type, variable(v), expression)
}

func variable(v int) string { return fmt.Sprintf("v%d", v) }

func (g *generator) declare(t graph.Type, name, expression string) string {
	return fmt.Sprintf("    const %s %s = %s;\n", g.typeName(t), name, expression)
}

func typesOf(code []plan.Instr, values []int) []graph.Type {
	types := make([]graph.Type, len(values))
	for i, v := range values {
		types[i] = code[v].Type
	}
	return types
}

// pun reads a value's bytes as another type of the same size.
func pun(from, to, value string) string {
	return fmt.Sprintf("((union { %s from; %s to; }){.from = %s}).to", from, to, value)
}

// userType is the C type by which a user's function knows a parameter.
func (g *generator) userType(p graph.Param) string {
	if p.CType != "" {
		return p.CType
	}
	return g.typeName(p.Type)
}

func (g *generator) fromUser(p graph.Param, value string) string {
	if p.CType == "" {
		return value
	}
	return pun(p.CType, g.typeName(p.Type), value)
}

func (g *generator) toUser(p graph.Param, value string) string {
	if p.CType == "" {
		return value
	}
	return pun(g.typeName(p.Type), p.CType, value)
}

// call returns the statements that call a user's function and leave its results, in its
// own types, in the variables <stem>_0, <stem>_1, …
func (g *generator) call(f *graph.Func, faultBase int, stem string, args []string) string {
	g.use(f)
	var text strings.Builder
	var list []string
	if len(f.Faults) > 0 {
		list = append(list, g.fault(faultBase))
	}
	for i, arg := range args {
		list = append(list, g.toUser(f.Params[i], arg))
	}
	for i, result := range f.Results {
		name := fmt.Sprintf("%s_%d", stem, i)
		if f.Block > 0 {
			fmt.Fprintf(&text, "    %s %s[%d];\n", g.userType(result), name, f.Block)
			list = append(list, name)
		} else {
			fmt.Fprintf(&text, "    %s %s;\n", g.userType(result), name)
			list = append(list, "&"+name)
		}
	}
	fmt.Fprintf(&text, "    %s(%s);\n", f.Entry, strings.Join(list, ", "))
	return text.String()
}
