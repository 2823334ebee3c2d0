package plan

import (
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
)

// group is kernels, in order, that are to become one.
type group struct {
	kernels []*kernel
	// stage, unless it is nil, does the work of them all.
	stage         *Stage
	reads, writes []int
}

func groupOf(k *kernel) *group {
	return &group{kernels: []*kernel{k}, reads: k.step.Reads(), writes: k.step.Writes()}
}

// gather joins the last of some groups to each of the few before it that it can be brought next to, the
// nearest first, unless join returns nil.
func gather(groups []*group, reach int, join func(earlier, later *group) *group) []*group {
	at := len(groups) - 1
	for i := at - 1; i >= max(at-reach, 0); i-- {
		earlier, later, between := groups[i], groups[at], groups[i+1:at]
		rises := !slices.ContainsFunc(between, later.conflicts)
		if !rises && slices.ContainsFunc(between, earlier.conflicts) {
			continue
		}
		switch both := join(earlier, later); {
		case both == nil:
		case rises:
			groups[i] = both
			groups, at = slices.Delete(groups, at, at+1), i
		default:
			groups[at] = both
			groups, at = slices.Delete(groups, i, i+1), at-1
		}
	}
	return groups
}

func (g *group) fails() bool {
	return slices.ContainsFunc(g.kernels, func(k *kernel) bool { return k.fails })
}

func (g *group) guarded() bool {
	return slices.ContainsFunc(g.kernels, func(k *kernel) bool { return k.step.Guarded })
}

// conflicts reports whether two groups must keep their order.
func (g *group) conflicts(other *group) bool {
	holdsUp := func(a, b *group) bool {
		return a.kernels[0].step.Changes || a.fails() && b.guarded() || meet(a.writes, b.reads) || meet(a.writes, b.writes)
	}
	return holdsUp(g, other) || holdsUp(other, g)
}

func meet(a, b []int) bool {
	return slices.ContainsFunc(a, func(n int) bool { return slices.Contains(b, n) })
}

// gathersAfterFailure reports whether a guarded kernel other than the given ones goes where its data tell it
// to. They cannot then be guarded together with what computes that data, which would store nothing.
func (p *planner) gathersAfterFailure(given ...*kernel) bool {
	return slices.ContainsFunc(p.kernels, func(k *kernel) bool { return k.step.Guarded && !slices.Contains(given, k) && k.gathers() })
}

func (k *kernel) gathers() bool {
	return k.step.Changes || slices.ContainsFunc(k.step.Bodies(), func(b *ir.Body) bool { return len(b.Gathers()) > 0 })
}
