package opencl

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/clib"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

//go:embed kernels/fault.cl
var faultSource string

// binding says how to make the arguments of CLOVE_PARAMS for one run.
type binding struct {
	buffers []int // of the plan
	scratch []int // sizes
	faults  bool
	// values is the struct of all other arguments, which makes them one call to the
	// driver. Only its scalars change between runs.
	values  []byte
	scalars []scalarField
}

type scalarField struct {
	number, offset int
	t              graph.Type
}

// generator writes the hooks of one step. Its methods return C expressions, and record
// what those need: arguments, types and functions.
type generator struct {
	binding
	engine   *Engine
	compiler skeleton.Compiler
	tier     skeleton.Tier
	plan     *plan.Plan
	step     *plan.Step
	body     *plan.Body
	// steps are the step, or all those of its chain. prefix starts the names of its arguments,
	// and kept has the variables that stand for buffers.
	steps  []*plan.Step
	prefix string
	kept   map[int]string

	// long, width and heavy become those of the [skeleton.Hooks].
	long  bool
	width int
	heavy bool
	// wideAxis is the axis of the body along which the wide hooks run.
	wideAxis int
	// item has the types of clove_item's fields f0, f1, …
	item []graph.Type

	library     clib.Library
	structs     []graph.Type
	funcs       []*graph.Func
	fields      strings.Builder // of the struct of values
	align       int             // of that struct
	named       map[string]bool // its fields, and the unions
	unions      strings.Builder
	definitions strings.Builder // the hooks so far
}

func newGenerator(e *Engine, p *plan.Plan, steps []*plan.Step, c skeleton.Compiler) *generator {
	g := &generator{
		engine: e, compiler: c, tier: c.Target().Tier, plan: p, steps: steps,
		width: 1, named: map[string]bool{},
	}
	g.library.VectorMathFault = e.Traits.Faults&cl.FaultVectorMath != 0
	g.library.EarlyOverflowFault = e.Traits.Faults&cl.FaultEarlyOverflow != 0
	for _, s := range slices.Backward(steps) {
		g.enter(s)
		g.long = g.long || g.tier == skeleton.CPU || g.needsLong()
	}
	return g
}

// printf adds to the hooks.
func (g *generator) printf(format string, args ...any) { fmt.Fprintf(&g.definitions, format, args...) }

// typeName is the C type of one element.
func (g *generator) typeName(t graph.Type) string {
	if !t.IsStruct() {
		g.library.Use(t)
		return clib.TypeName(t, 1)
	}
	if !slices.Contains(g.structs, t) {
		for _, field := range t.Fields() {
			g.typeName(field.Type)
		}
		g.structs = append(g.structs, t)
	}
	return fmt.Sprintf("clove_struct%d", slices.Index(g.structs, t))
}

// pointer names one of the plan's buffers, as a global uchar*.
func (g *generator) pointer(buffer int) string {
	if !slices.Contains(g.buffers, buffer) {
		g.buffers = append(g.buffers, buffer)
	}
	return fmt.Sprintf("buffer%d", slices.Index(g.buffers, buffer))
}

// scratchPointer names new memory, with undefined contents, that lasts for the step.
func (g *generator) scratchPointer(bytes int) string {
	g.scratch = append(g.scratch, bytes)
	return fmt.Sprintf("scratch%d", len(g.scratch)-1)
}

// fault is the clove_fault whose sites start at a number of the plan's faults.
func (g *generator) fault(base int) string {
	g.faults = true
	return fmt.Sprintf("((clove_fault){faults, (int)%s})", g.number(fmt.Sprintf("site%d", g.sitePosition(base)), base))
}

// sitePosition numbers the step's own fault sites from 0, so that the source does not
// depend on the steps before it.
func (g *generator) sitePosition(base int) int {
	if g.body != nil {
		return slices.IndexFunc(g.body.Code, func(i plan.Instr) bool {
			return i.Ref == base && (i.Code == plan.Check || i.Func != nil && len(i.Func.Faults) > 0)
		}) + 1
	}
	return 0
}

// guard is the statement with which a hook that writes to users' arrays begins.
func (g *generator) guard() string {
	if !g.step.Guarded {
		return ""
	}
	g.faults = true
	return "    if (faults[0]) return;\n"
}

// value adds an argument, unless one has that name.
func (g *generator) value(name string, t graph.Type, v graph.Value) string {
	if name = g.prefix + name; !g.named[name] {
		g.named[name] = true
		g.align = max(g.align, t.Align())
		g.values = append(pad(g.values, t.Align()), v.Bytes(t)...)
		fmt.Fprintf(&g.fields, "    %s %s;\n", g.typeName(t), name)
	}
	return "args." + name
}

func pad(data []byte, align int) []byte { return append(data, make([]byte, -len(data)&(align-1))...) }

// number is an argument of the type clove_index. A negative one wraps around.
func (g *generator) number(name string, n int) string {
	if g.long {
		return g.value(name, graph.Uint64, graph.ValueOf(uint64(n)))
	}
	return g.value(name, graph.Uint32, graph.ValueOf(uint32(n)))
}

// scalar is the argument, named for an instruction, that takes one of the plan's scalars.
func (g *generator) scalar(v, number int, t graph.Type) string {
	name := fmt.Sprintf("scalar%d", v)
	fresh := !g.named[g.prefix+name]
	text := g.value(name, t, graph.Value{})
	if fresh {
		g.scalars = append(g.scalars, scalarField{number, len(g.values) - t.Size(), t})
	}
	return text
}

// use makes the program include a user's function.
func (g *generator) use(f *graph.Func) {
	if slices.Contains(g.funcs, f) {
		return
	}
	g.funcs = append(g.funcs, f)
	for _, t := range f.Uses {
		g.library.Use(t)
	}
	for _, p := range slices.Concat(f.Params, f.Results) {
		g.typeName(p.Type)
	}
}

// hooks returns all that has been written, with what it needs before it. No argument
// may be added afterwards.
func (g *generator) hooks() skeleton.Hooks {
	if len(g.values) == 0 {
		g.number("unused", 0)
	}
	g.values = pad(g.values, g.align)
	fields, filler := itemSize(g.item)

	var text strings.Builder
	// NumPy rounds after every operation, and so does Go where it is told to.
	text.WriteString("#pragma OPENCL FP_CONTRACT OFF\n" + g.library.Source())
	if g.faults {
		text.WriteString(faultSource)
	}
	for i, t := range g.structs {
		text.WriteString("typedef struct {")
		// Fillers take the place of padding, for the reason that [generator.itemTypes] gives.
		end := 0
		fillTo := func(offset int) {
			if offset > end {
				fmt.Fprintf(&text, " uchar filler%d[%d];", end, offset-end)
			}
		}
		for j, field := range t.Fields() {
			fillTo(field.Offset)
			end = field.Offset + graph.Count(field.Shape)*field.Type.Size()
			fmt.Fprintf(&text, " %s f%d", g.typeName(field.Type), j)
			if len(field.Shape) > 0 {
				fmt.Fprintf(&text, "[%d]", graph.Count(field.Shape))
			}
			text.WriteString(";")
		}
		fillTo(t.Size())
		fmt.Fprintf(&text, " } clove_struct%d;\n", i)
	}
	text.WriteString(g.unions.String())
	for _, f := range g.funcs {
		source := f.Source
		// PoCL vectorizes across blocks only if it inlines them, which it does only if told.
		if f.Block > 0 && g.tier == skeleton.CPU && f.Cost <= heavyCost {
			source = strings.ReplaceAll(source, "static inline ", "CLOVE_INLINE ")
		}
		text.WriteString(source + "\n")
	}
	if len(g.funcs) > 0 {
		text.WriteString("#line 1 \"hooks\"\n#pragma OPENCL FP_CONTRACT OFF\n")
	}
	params, names := g.parameters()
	fmt.Fprintf(&text, "\ntypedef struct {\n%s} clove_values;\n\n#define CLOVE_PARAMS %s\n#define CLOVE_ARGS %s\n\n%s",
		&g.fields, strings.Join(params, ", "), strings.Join(names, ", "), &g.definitions)
	return skeleton.Hooks{
		Source: text.String(), ItemBytes: max(fields+filler, 1),
		Width: g.width, Long: g.long, Heavy: g.heavy,
	}
}

func (g *generator) parameters() (params, names []string) {
	add := func(kind, name string) { params, names = append(params, kind+" "+name), append(names, name) }
	var written []int
	for _, s := range g.steps {
		written = append(written, s.Writes()...)
	}
	for _, operand := range g.step.Operands {
		written = append(written, operand.Buffer)
	}
	for i, buffer := range g.buffers {
		if slices.Contains(written, buffer) {
			add("global uchar*", fmt.Sprintf("buffer%d", i))
		} else {
			add("global const uchar* restrict", fmt.Sprintf("buffer%d", i))
		}
	}
	for i := range g.scratch {
		add("global uchar*", fmt.Sprintf("scratch%d", i))
	}
	if g.faults {
		add("volatile global int*", "faults")
	}
	add("const clove_values", "args")
	return params, names
}
