package opencl

import (
	"math/bits"
	"slices"

	"github.com/clove/clove/internal/codegen/clib"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
)

const (
	// chunkSize is the widest access of a GPU, in bytes.
	chunkSize = 16
	// heavyCost is the work for one element beyond which a GPU is bound by arithmetic, so
	// that unrolling would only cost registers and time to build. heavyCall is the same for
	// one user's function, which may loop.
	heavyCost = 400
	heavyCall = 100
)

// weight is the work for one element of a body.
type weight struct {
	cost             int
	heavy, heavyFunc bool
}

func weigh(b *plan.Body) (w weight) {
	for _, instr := range b.Code {
		switch instr.Code {
		case plan.Apply:
			w.cost += instr.Op.Cost()
		case plan.Call:
			w.cost += instr.Func.Cost
			w.heavyFunc = w.heavyFunc || instr.Func.Cost >= heavyCall
		case plan.Block:
			w.heavy = true
		default:
			w.cost++
		}
	}
	w.heavy = w.heavy || w.heavyFunc || w.cost > heavyCost
	return w
}

// widen chooses the width of the wide hooks, which run along an axis of the body: the last
// of its rows or of its columns. The folds are those that the wide items will meet.
func (g *generator) widen(axis int, folds ...graph.Fold) {
	g.wideAxis = axis
	w, block := weigh(g.body), 1
	for v, instr := range g.body.Code {
		if instr.Code == plan.Block && g.wholeBlocks(v, 16) {
			block = max(block, instr.Func.Block)
		}
	}
	g.heavy = g.heavy || w.heavy
	code := slices.Concat(g.body.Code, foldCode(folds, g.position(), 0).code)
	switch {
	case slices.ContainsFunc(code, func(i plan.Instr) bool { return i.Type.IsStruct() }):
		g.width = 1
	case g.tier != skeleton.CPU:
		g.width = max(g.gpuWidth(w.cost), block)
	case vectorizes(g.body.Code) && vectorizes(foldCode(folds, g.position(), 0).code) && (!w.heavyFunc || block > 1):
		g.width = max(cpuWidth(code), block)
	}
}

// gpuWidth fills a 16-byte access with the widest type in memory.
func (g *generator) gpuWidth(cost int) int {
	if g.heavy {
		return 1
	}
	widest, itemBytes := 0, 0
	for _, a := range g.accesses() {
		if a.Buffer >= 0 && a.dense(g.wideAxis) {
			widest = max(widest, a.t.Size())
		}
	}
	if widest == 0 {
		return 1
	}
	for _, t := range g.itemFields() {
		itemBytes += t.Size()
	}
	width := chunkSize / widest
	for width > 4 && (width*itemBytes > 64 || width*cost > 2*heavyCost) {
		width /= 2
	}
	return width
}

// cpuWidth fills a cache line with the widest float.
func cpuWidth(code []plan.Instr) int {
	if slices.ContainsFunc(code, func(i plan.Instr) bool { return i.Type == graph.Float64 }) {
		return 8
	}
	return 16
}

// vectorizes reports whether a CPU gains from running code on vectors.
func vectorizes(code []plan.Instr) bool {
	return !slices.ContainsFunc(code, func(i plan.Instr) bool {
		return i.Type.IsComplex() || i.Code == plan.Gather || i.Code == plan.Check ||
			i.Code == plan.Apply && i.Op != graph.OpWhere && !clib.Vectorizes(i.Op, typesOf(code, i.Args))
	})
}

// wholeBlocks reports whether a Block instruction counts up along the wide axis, in blocks
// that divide the width, so that a wide hook can use all of each call.
func (g *generator) wholeBlocks(v, width int) bool {
	instr := g.body.Code[v]
	index := g.body.Code[instr.Args[0]]
	return bits.OnesCount(uint(instr.Func.Block)) == 1 && instr.Func.Block <= width &&
		index.Code == plan.Index && g.accessOf(index).dense(g.wideAxis)
}

// table is the extent of the body, with the part that is aligned for the wide hooks.
func (g *generator) table() skeleton.Table {
	b := g.body
	t := skeleton.Table{Rows: b.Rows(), Columns: b.Columns()}
	side := b.Shape[b.Split:]
	if g.wideAxis < b.Split {
		side = b.Shape[:b.Split]
	}
	if g.width == 1 || len(side) > 1 && b.Shape[g.wideAxis]%g.width != 0 {
		return t
	}
	for _, a := range g.accesses() {
		if g.tier != skeleton.CPU && a.Buffer >= 0 && a.dense(g.wideAxis) && !g.aligned(a, min(chunkSize, g.width*a.t.Size())) {
			return t
		}
	}
	for v, instr := range b.Code {
		if instr.Code == plan.Block && g.wholeBlocks(v, g.width) && !g.aligned(g.accessOf(b.Code[instr.Args[0]]), instr.Func.Block) {
			return t
		}
	}
	t.Wide = graph.Count(side) / g.width * g.width
	return t
}

// aligned reports whether every line of an access along the wide axis starts at a multiple.
func (g *generator) aligned(a typed, multiple int) bool {
	for axis, stride := range a.Strides {
		if axis != g.wideAxis && stride%multiple != 0 {
			return false
		}
	}
	return a.Offset%multiple == 0
}
