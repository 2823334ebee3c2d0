package opencl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

// reduceStep builds a reduction, with the maps that ride on it after it.
func (g *generator) reduceStep(stage []*plan.Step) (queuer, error) {
	down, axis := runsDown(g.body), len(g.body.Shape)-1
	if down {
		axis = g.body.Split - 1
	}
	g.widen(axis, foldsOf(g.step)...)
	table := g.table()
	g.reduceHooks(stage)
	kernels, err := skeleton.NewReduce(g.compiler, skeleton.ReduceSpec{Hooks: g.hooks(), Down: down})
	return func(r *run) error { return kernels.Run(r, table) }, err
}

func foldsOf(s *plan.Step) []graph.Fold {
	reduce, _ := s.Algorithm.(graph.Reduce)
	return reduce.Folds
}

func (g *generator) reduceHooks(stage []*plan.Step) {
	folds := foldsOf(g.step)
	g.loadHooks()
	g.foldHooks(folds)
	g.printf("CLOVE_INLINE void clove_store(%s, clove_item item) {\n", placeParams)
	g.kept = map[int]string{}
	defer func() { g.kept = nil }()
	field := -1
	for i, result := range g.step.Results {
		field += folds[i].Inputs()
		if g.kept[result.Buffer] = fmt.Sprintf("item.f%d", field); !private(stage, result.Buffer) {
			g.printf("    *%s = item.f%d;\n", g.pointerAt(result.Type, result.Buffer, result.Type.Size(), "row"), field)
		}
	}
	for _, rider := range stage[1:] {
		g.enter(rider)
		g.ride(stage)
	}
	g.printf("}\n\n")
}

// ride writes the statements of a map at the element `row`. It takes what the stage has
// computed from variables, and leaves its own values in others.
func (g *generator) ride(stage []*plan.Step) {
	b := g.body
	var inner strings.Builder
	flat := graph.Bit(b.Rows() == 1) * b.Split
	inner.WriteString(g.split("row", "at", flat, b.Shape[flat:]))
	for v := range b.Code {
		inner.WriteString(g.statement(b.Code, v, ""))
	}
	for i, v := range b.Values {
		a, name := g.storeAccess(i), fmt.Sprintf("%skept%d", g.prefix, i)
		g.printf("    %s %s;\n", g.typeName(a.t), name)
		fmt.Fprintf(&inner, "    %s = %s;\n", name, variable(v))
		if g.kept[a.Buffer] = name; !private(stage, a.Buffer) {
			fmt.Fprintf(&inner, "    *%s = %s;\n", g.address(a, ""), name)
		}
	}
	g.printf("    {\n%s    }\n", &inner)
}

// runsDown reports whether a body's main load is denser down the rows than along the columns.
func runsDown(b *plan.Body) bool {
	main := b.MainLoad()
	if main < 0 {
		return false
	}
	strides := b.Accesses[main].Strides
	down, along := strides[b.Split-1], strides[len(strides)-1]
	return down != 0 && (b.Columns() == 1 || max(down, -down) < max(along, -along))
}

// hookName matches the names that each stage of a row-wise program defines for itself.
var hookName = regexp.MustCompile(`\bclove_(item|wide|lane|(load|store|identity|combine)(_wide)?)\b`)

// rowwiseStep builds a chain of several stages.
func (g *generator) rowwiseStep(c *chain) (queuer, error) {
	width := chunkSize
	for _, stage := range c.stages {
		g.enter(stage[0])
		g.widen(len(g.body.Shape)-1, foldsOf(g.step)...)
		width = min(width, g.width)
	}
	g.width = width
	spec := skeleton.RowwiseSpec{}
	table := g.table()
	var all strings.Builder
	for i, stage := range c.stages {
		g.enter(stage[0])
		g.wideAxis = len(g.body.Shape) - 1
		table.Wide = min(table.Wide, g.table().Wide)
		if spec.Map = g.step.Algorithm == nil; spec.Map {
			g.loadHooks()
			g.storeHooks()
		} else {
			spec.Reductions++
			g.reduceHooks(stage)
		}
		all.WriteString(hookName.ReplaceAllString(g.definitions.String(), fmt.Sprintf("${0}_%d", i)))
		g.definitions.Reset()
	}
	g.definitions.WriteString(all.String())
	spec.Hooks = g.hooks()
	kernel, err := skeleton.NewRowwise(g.compiler, spec)
	return func(r *run) error { return kernel.Run(r, table) }, err
}

// enter turns to one of the steps of a chain, whose arguments get names of their own.
func (g *generator) enter(s *plan.Step) {
	g.step, g.body, g.prefix = s, s.Body, ""
	if i := slices.Index(g.steps, s); i > 0 {
		g.prefix = fmt.Sprintf("step%d_", i)
	}
}
