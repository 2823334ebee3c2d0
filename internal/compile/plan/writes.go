package plan

import (
	"cmp"
	"slices"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
)

// orderWrites puts the kernels that write to users' arrays in an order in which all is read
// before anything is written, and nothing is written unless all succeeds. A kernel that would
// break that writes to temporaries, which are copied at the end.
func (p *planner) orderWrites(kernels []*kernel) []*kernel {
	var staged, direct, copies []*kernel
	disturbing := disturbing(kernels)
	for _, k := range kernels {
		if !k.fails && !disturbing[k] {
			direct = append(direct, k)
			continue
		}
		staged = append(staged, k)
		for i, to := range k.targets {
			temporary := p.newBuffer(to.Type, k.shape)
			k.step.Body.Accesses[k.step.Body.Stores[i]] = temporary
			body := &ir.Body{
				Code: []ir.Instr{{Code: ir.Load, Type: to.Type}}, Accesses: []ir.Access{temporary, to.Access},
				Values: []int{0}, Stores: []int{1},
			}
			copies = append(copies, &kernel{shape: k.shape, targets: []target{to}, step: Step{Stage: Stage{Body: body}, Rules: []*Rule{stagingRule}}})
		}
	}
	slices.SortFunc(copies, func(a, b *kernel) int { return cmp.Compare(a.targets[0].output, b.targets[0].output) })
	for _, k := range slices.Concat(direct, copies) {
		k.step.Guarded = len(p.plan.Faults) > 0
	}
	return slices.Concat(staged, direct, copies)
}

// maxPairs is the most pairs of accesses to compare, for each in a group that may overlap. Beyond
// that they are taken to.
const maxPairs = 32

// disturbing returns the kernels that may write memory which a kernel, perhaps the same one, reads
// or writes at another point.
func disturbing(kernels []*kernel) map[*kernel]bool {
	type touch struct {
		kernel *kernel
		writes bool
	}
	var (
		touches []touch
		regions []graph.Region
	)
	add := func(r graph.Region, t touch) {
		r.ID = len(touches)
		regions, touches = append(regions, r), append(touches, t)
	}
	for _, k := range kernels {
		for _, to := range k.targets {
			add(regionOf(to.Access, k.shape), touch{k, true})
		}
		for _, instr := range k.step.Body.Code {
			if !instr.Reads() {
				continue
			}
			r := regionOf(k.step.Body.Accesses[instr.Ref], k.shape)
			if instr.Code == ir.Gather { // it may read anywhere
				r = graph.Region{Memory: r.Memory, Size: 1 << 62, Layout: graph.Layout{Offset: -1 << 61}}
			}
			add(r, touch{k, false})
		}
	}
	graph.GroupOverlapping(regions)

	found := map[*kernel]bool{}
	for len(regions) > 0 {
		n := 1
		for n < len(regions) && regions[n].Group == regions[0].Group {
			n++
		}
		group := regions[:n]
		writes := slices.DeleteFunc(slices.Clone(group), func(r graph.Region) bool { return !touches[r.ID].writes })
		for _, written := range writes {
			k := touches[written.ID].kernel
			found[k] = found[k] || len(writes) > maxPairs || slices.ContainsFunc(group, func(other graph.Region) bool {
				inStep := touches[other.ID] == touch{k, false} && written.Size == other.Size && written.Coincides(other)
				return other.ID != written.ID && !inStep && written.Overlaps(other)
			})
		}
		regions = regions[n:]
	}
	return found
}
