package opencl

import (
	_ "embed"
	"fmt"
	"math"

	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

//go:embed kernels/scatter.cl
var scatterSource string

const (
	// denseScatter is the most elements of the destination for each index at which every
	// element gets a ballot of its own, which is faster than a hash table.
	denseScatter = 32
	// slotsPerIndex makes collisions rare. With 2, they doubled the time on a CPU.
	slotsPerIndex = 8
)

func (g *generator) scatterStep() (queuer, error) {
	dest, table := g.step.Operands[0], g.table()
	if table.Columns > math.MaxUint32 {
		return nil, fmt.Errorf("%d indices are more than the %d that can be written at once", table.Columns, math.MaxUint32)
	}
	// If every value is the same, it does not matter which is written last.
	phases, winners, slots := []string{"WRITE_ALL"}, "0", 0
	if table.Columns > 1 && g.body.Code[g.body.Values[1]].Code != plan.Scalar {
		phases = []string{"CLEAR", "CLAIM", "WRITE_WINNERS"}
		ballots := graph.Count(dest.Shape)
		if ballots > denseScatter*table.Columns && slotsPerIndex*table.Columns <= math.MaxUint32 {
			slots = slotsPerIndex * table.Columns
			ballots = slots
		}
		winners = g.scratchPointer(4 * ballots)
	}
	g.loadHooks()
	statements, address := g.operandAddress("place", dest, "position")
	g.printf("#define CLOVE_SLOTS_PER_COLUMN %d\n", slotsPerIndex)
	g.printf("#define CLOVE_SLOTS %s\n", g.value("slots", graph.Uint32, graph.ValueOf(uint32(slots))))
	g.printf("#define CLOVE_WINNERS ((volatile global uint*)%s)\n", winners)
	g.printf("CLOVE_INLINE void clove_write(CLOVE_PARAMS, clove_index position, clove_item item) {\n%s%s    *%s = item.f1;\n}\n\n%s",
		g.guard(), statements, address, scatterSource)

	maps := make([]*skeleton.Map, len(phases))
	for i, phase := range phases {
		hooks := g.hooks()
		hooks.Source = "#define CLOVE_" + phase + "\n" + hooks.Source
		var err error
		if maps[i], err = skeleton.NewMap(g.compiler, skeleton.MapSpec{Hooks: hooks, OneRow: true}); err != nil {
			return nil, err
		}
	}
	return func(r *run) error {
		for _, m := range maps {
			if err := m.Run(r, table); err != nil {
				return err
			}
		}
		return nil
	}, nil
}
