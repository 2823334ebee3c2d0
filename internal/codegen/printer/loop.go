package printer

import (
	"slices"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/compile/graph"
)

// Repeat prints the macros of a [skeleton.LoopSpec], after all of its hooks. Count and counter are
// numbers of the plan's scalars, and swaps are pairs of its buffers.
func (p *Program) Repeat(count, counter int, swaps [][2]int) {
	p.printf("#define CLOVE_PASSES %s\n#define CLOVE_COUNT(pass)", p.scalar(count, graph.Int64))
	if slices.Contains(p.numbers, counter) {
		p.printf(" %s += pass;", p.scalar(counter, graph.Int64))
	}
	p.printf("\n#define CLOVE_SWAP")
	for _, pair := range swaps {
		ordinal(&p.written, pair[0])
		ordinal(&p.written, pair[1])
		p.printf(" { global uchar* const old = %s; %[1]s = %s; %[2]s = old; }", p.pointer(pair[0]), p.pointer(pair[1]))
	}
	p.printf("\n")
}

// VectorizesLoops reports whether the compiler turns a work-item's own loops into vector code, if it is asked to.
func (p *Program) VectorizesLoops() bool { return p.vectors && p.traits.Family == cl.PoCL }
