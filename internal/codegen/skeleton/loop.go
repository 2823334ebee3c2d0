package skeleton

import (
	"fmt"
	"strings"
)

type loopTuning struct {
	group int
	// work is the additions that the group does in the time of a launch.
	work int
}

var loopTunings = []tuned[loopTuning]{
	{tier: CPU, values: loopTuning{group: 1, work: 800_000}},
	{tier: GPU, values: loopTuning{group: 256, work: 400_000}},
	{tier: NVIDIA, values: loopTuning{group: 1024, work: 750_000}},
}

// LoopWork is the additions that a [Loop] does in the time of one launch.
func LoopWork(t Target) int { return tune(t, loopTunings).work }

// LoopPart is one map or reduction of a [Loop], with the hooks of [MapSpec] or [ReduceSpec].
type LoopPart struct {
	// Suffix ends the names of its hooks.
	Suffix        string
	Rows, Columns int
	// FoldBytes is the size of a reduction's item, and 0 for a map.
	FoldBytes int
	// Long code is worth one copy only.
	LongCode bool
}

// LoopSpec describes a loop. Its hooks also define the macros CLOVE_PASSES, CLOVE_COUNT(pass), which
// moves the counter in args on, and CLOVE_SWAP.
type LoopSpec struct {
	Hooks
	// Steps has the parts of each, which may run in any order. At most one is a reduction.
	Steps [][]LoopPart
	// Vectors allows the pragma that has Clang vectorize a loop.
	Vectors bool
}

// Loop repeats some steps in one work-group.
type Loop struct{ program }

// NewLoop compiles a loop.
func NewLoop(c Compiler, spec LoopSpec) (*Loop, error) {
	target, points, shared := c.Target(), 1, 0
	for _, parts := range spec.Steps {
		for _, part := range parts {
			points, shared = max(points, part.Rows*part.Columns), max(shared, part.FoldBytes)
		}
	}
	group := floorPower(min(tune(target, loopTunings).group, target.GroupSize, max(ceilPower(points), 32), target.LocalBytes/2/max(shared, 1)))
	for {
		hooks := spec.Hooks
		hooks.Source += loopPass(spec.Steps, group)
		values := defines{"SHARED_BYTES": shared * bit(group > 1), "VECTORS": bit(spec.Vectors)}
		p, err := build(c, hooks, group, values, []string{"loop.cl"}, "clove_loop")
		if err != nil || p.group == group {
			return &Loop{p}, err
		}
		group = p.group
	}
}

// loopPass defines CLOVE_PASS.
func loopPass(steps [][]LoopPart, group int) string {
	var text strings.Builder
	text.WriteString("#define CLOVE_PASS")
	for _, parts := range steps {
		first := 0
		for _, p := range parts {
			switch lanes := min(floorPower(group/p.Rows), ceilPower(p.Columns/4)); {
			case p.FoldBytes == 0:
				batch := min(divideUp(p.Rows*p.Columns, group), 4-3*bit(p.LongCode))
				fmt.Fprintf(&text, " \\\n    CLOVE_MAP(%s, %d, %d, %d, %d)", p.Suffix, p.Rows, p.Columns, first, batch)
				first = (first + divideUp(p.Rows*p.Columns, 32)*32) % group
			case lanes == 1:
				fmt.Fprintf(&text, " \\\n    CLOVE_FOLD(%s, %d, %d)", p.Suffix, p.Rows, p.Columns)
			default:
				fmt.Fprintf(&text, " \\\n    CLOVE_FOLD_SHARED(%s, %d, %d, %d)", p.Suffix, p.Rows, p.Columns, lanes)
			}
		}
		text.WriteString(" CLOVE_SYNC")
	}
	return text.String() + "\n"
}

// Run queues the loop.
func (l *Loop) Run(q Queue) error { return q.Launch(l.kernels[0], 1, l.group, Args{}) }
