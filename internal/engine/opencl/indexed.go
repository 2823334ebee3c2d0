package opencl

import (
	"fmt"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
)

// indexedStep is a map whose store calls a user's index function with the item.
func (g *generator) indexedStep(algorithm graph.Indexed) (queuer, error) {
	f := algorithm.Func
	if err := g.supportedFunc(f); err != nil {
		return nil, err
	}
	g.use(f)
	g.heavy = f.Cost >= heavyCall
	g.loadHooks()

	var args []string
	if len(f.Faults) > 0 {
		args = append(args, g.fault(g.step.FaultBase))
	}
	slice, hints := 0, ""
	for i, p := range f.Params {
		if !p.Slice {
			args = append(args, g.toUser(p, fmt.Sprintf("item.f%d", i-slice)))
			continue
		}
		operand, start := g.step.Operands[slice], "0"
		length := graph.Count(operand.Shape)
		if length > 0 {
			start = g.pointer(operand.Buffer)
			if operand.Offset != 0 {
				start += " + " + g.value(fmt.Sprint("start", slice), graph.Int64, graph.ValueOf(operand.Offset))
			} else if g.engine.Traits.Family == cl.NVIDIA {
				// With this the compiler loads a struct's fields together, which takes an eighth off an n-body step.
				hints += fmt.Sprintf("    __builtin_assume(((ulong)%s & %d) == 0);\n", start, chunkSize-1)
			}
		}
		args = append(args, fmt.Sprintf("(global %s*)(%s)", g.userType(p), start),
			g.value(fmt.Sprint("length", slice), graph.Int64, graph.ValueOf(length)))
		slice++
	}
	call := fmt.Sprintf("%s(%s);", f.Entry, strings.Join(args, ", "))
	if algorithm.Serial { // the item of index 0 makes every call
		call = fmt.Sprintf("if (item.f0 == 0) for (; item.f0 < %s; item.f0++) %s", g.value("calls", graph.Int64, graph.ValueOf(g.body.Columns())), call)
	}
	g.printf("CLOVE_INLINE void clove_store(%s, clove_item item) {\n%s    %s\n}\n\n", placeParams, g.guard()+hints, call)

	table := g.table()
	m, err := skeleton.NewMap(g.compiler, skeleton.MapSpec{Hooks: g.hooks(), OneRow: true})
	return func(r *run) error { return m.Run(r, table) }, err
}
