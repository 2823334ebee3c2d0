package opencl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/internal/codegen/clib"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// In a wide hook, a value that is the same in all lanes is a plain variable v<number>. A
// GPU moves the others whole, through unions w<number>, and computes them lane by lane in
// one unrolled loop. A CPU keeps each in such a union, and computes on its vector.

// lanesType names the union that holds one value for every lane.
func (g *generator) lanesType(t graph.Type) string {
	name := "clove_lanes_" + g.typeName(t)
	if !g.named[name] {
		g.named[name] = true
		var whole string
		if g.tier == skeleton.CPU {
			whole = clib.TypeName(t, g.width) + " vector"
		} else {
			chunk, count := g.chunks(t)
			whole = fmt.Sprintf("%s chunk[%d]", chunk, count)
		}
		fmt.Fprintf(&g.unions, "typedef union { %s; %s lane[%d]; } %s;\n", whole, g.typeName(t), g.width, name)
	}
	return name
}

// chunks returns the type and number of the accesses that move all lanes on a GPU.
func (g *generator) chunks(t graph.Type) (string, int) {
	bytes := min(g.width*t.Size(), chunkSize)
	chunk := clib.TypeName(t.Real(), bytes/t.Real().Size())
	if t.Size() < 4 && bytes >= 4 {
		chunk = clib.TypeName(graph.Uint32, bytes/4)
	}
	return chunk, g.width * t.Size() / bytes
}

func (g *generator) eachLane(statements string) string {
	loop := fmt.Sprintf("    for (int lane = 0; lane < %d; lane++) {\n    %s\n    }\n",
		g.width, strings.ReplaceAll(strings.TrimSuffix(statements, "\n"), "\n", "\n    "))
	if g.tier == skeleton.CPU {
		return loop
	}
	return "#pragma unroll\n" + loop
}

// wideLoad fills the union of that name from a dense access.
func (g *generator) wideLoad(a typed, union string) string {
	if g.tier == skeleton.CPU {
		return fmt.Sprintf("    %s.vector = vload%d(0, %s);\n", union, g.width, g.address(a, ""))
	}
	var text string
	chunk, count := g.chunks(a.t)
	for i := range count {
		text += fmt.Sprintf("    %s.chunk[%d] = ((global const %s*)%s)[%[2]d];\n", union, i, chunk, g.address(a, ""))
	}
	return text
}

// wideStore writes the union of that name through an access.
func (g *generator) wideStore(a typed, union string) string {
	switch {
	case !a.dense(g.wideAxis):
		return g.eachLane(fmt.Sprintf("    *%s = %s.lane[lane];\n", g.address(a, "lane"), union))
	case g.tier == skeleton.CPU:
		return fmt.Sprintf("    vstore%d(%s.vector, 0, %s);\n", g.width, union, g.address(a, ""))
	}
	var text string
	chunk, count := g.chunks(a.t)
	for i := range count {
		text += fmt.Sprintf("    ((global %s*)%s)[%d] = %s.chunk[%[3]d];\n", chunk, g.address(a, ""), i, union)
	}
	return text
}

// wideCode returns the statements that compute code for all lanes and return the results
// as a clove_wide. The first `given` values are in their unions already.
func (g *generator) wideCode(code []plan.Instr, given int, results []int) string {
	w := wideWriter{generator: g, code: code, varies: make([]bool, len(code)), held: make([]bool, len(code))}
	for v, instr := range code {
		w.varies[v] = v < given || slices.ContainsFunc(instr.Args, func(arg int) bool { return w.varies[arg] })
		if v >= given && (instr.Code == plan.Load || instr.Code == plan.Gather || instr.Code == plan.Index) {
			w.varies[v] = w.varies[v] || g.accessOf(instr).Strides[g.wideAxis] != 0
		}
		switch {
		case v < given:
			w.held[v] = true
		case !w.varies[v]:
			w.text += g.statement(code, v, "")
		case instr.Code == plan.Load && g.accessOf(instr).dense(g.wideAxis):
			w.hold(v)
			w.text += g.wideLoad(g.accessOf(instr), union(v))
		case instr.Code == plan.Block && g.wholeBlocks(v, g.width):
			w.blocks(v)
		case g.tier == skeleton.CPU && instr.Code != plan.Call:
			w.vector(v)
		}
	}
	w.text += "    clove_wide wide;\n"
	if g.tier == skeleton.CPU {
		for i, v := range results {
			w.text += fmt.Sprintf("    wide.f%d.vector = %s;\n", i, w.vectorOf(v))
		}
		return w.text + "    return wide;\n"
	}
	var lane string
	for v := range code {
		lane += w.inLane(v)
	}
	for i, v := range results {
		lane += fmt.Sprintf("    wide.f%d.lane[lane] = %s;\n", i, variable(v))
	}
	return w.text + g.eachLane(lane) + "    return wide;\n"
}

type wideWriter struct {
	*generator
	code []plan.Instr
	// varies marks the values that differ between lanes, and held those in unions.
	varies, held []bool
	text         string
}

func union(v int) string { return fmt.Sprintf("w%d", v) }

func (w *wideWriter) hold(v int) {
	w.held[v] = true
	w.text += fmt.Sprintf("    %s %s;\n", w.lanesType(w.code[v].Type), union(v))
}

// inLane returns the statement that gives a value its variable within a loop over lanes.
func (w *wideWriter) inLane(v int) string {
	switch {
	case w.held[v]:
		return w.declare(w.code[v].Type, variable(v), union(v)+".lane[lane]")
	case w.varies[v]:
		return w.statement(w.code, v, "lane")
	}
	return ""
}

// blocks fills a union with whole blocks of a function.
func (w *wideWriter) blocks(v int) {
	instr := w.code[v]
	f := instr.Func
	args := []string{fmt.Sprintf("(ulong)(%s) / %d + block", w.offset(w.accessOf(w.code[instr.Args[0]]), ""), f.Block)}
	for _, arg := range instr.Args[1:] {
		args = append(args, variable(arg))
	}
	w.hold(v)
	w.text += fmt.Sprintf("#pragma unroll\n    for (int block = 0; block < %d; block++) {\n%s"+
		"#pragma unroll\n    for (int k = 0; k < %d; k++) %s.lane[block * %[3]d + k] = part_0[k];\n    }\n",
		w.width/f.Block, w.call(f, instr.Ref, "part", args), f.Block, union(v))
}

func (w *wideWriter) vectorOf(v int) string {
	if w.varies[v] {
		return union(v) + ".vector"
	}
	return fmt.Sprintf("((%s)(%s))", clib.TypeName(w.code[v].Type, w.width), variable(v))
}

// vector computes a value on a CPU: as a vector, or else lane by lane into its union.
func (w *wideWriter) vector(v int) {
	instr := w.code[v]
	if instr.Code == plan.Result {
		w.results(instr.Args[0])
		return
	}
	var expression string
	switch instr.Code {
	case plan.Apply:
		args := make([]string, len(instr.Args))
		for i, arg := range instr.Args {
			args[i] = w.vectorOf(arg)
		}
		expression = w.library.Apply(instr.Op, typesOf(w.code, instr.Args), w.width, args...)
	case plan.Cast:
		expression = w.library.Cast(w.code[instr.Args[0]].Type, instr.Type, w.width, w.vectorOf(instr.Args[0]))
	case plan.Bitcast:
		expression = fmt.Sprintf("as_%s(%s)", clib.TypeName(instr.Type, w.width), w.vectorOf(instr.Args[0]))
	default:
		lane := w.argumentsInLane(v) + w.statement(w.code, v, "lane")
		w.hold(v)
		w.text += w.eachLane(lane + fmt.Sprintf("    %s.lane[lane] = %s;\n", union(v), variable(v)))
		return
	}
	w.hold(v)
	w.text += fmt.Sprintf("    %s.vector = %s;\n", union(v), expression)
}

func (w *wideWriter) argumentsInLane(v int) (text string) {
	for _, arg := range slices.Compact(slices.Sorted(slices.Values(w.code[v].Args))) {
		text += w.inLane(arg)
	}
	return text
}

// results calls a user's function in each lane, once for all the results that are read.
func (w *wideWriter) results(call int) {
	lane := ""
	for v, instr := range w.code {
		if instr.Code == plan.Result && instr.Args[0] == call && !w.held[v] {
			w.hold(v)
			lane += w.statement(w.code, v, "lane") + fmt.Sprintf("    %s.lane[lane] = %s;\n", union(v), variable(v))
		}
	}
	if lane != "" {
		w.text += w.eachLane(w.argumentsInLane(call) + w.statement(w.code, call, "lane") + lane)
	}
}
