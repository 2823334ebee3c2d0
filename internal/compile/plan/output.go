package plan

import (
	"cmp"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// start makes the kernels that write the outputs.
func (p *planner) start() {
	var fresh, assigning []*kernel
	p.plan.Results = slices.Repeat([]int{-1}, len(p.outputs))
	for i, output := range p.outputs {
		value := output.Value
		owner := wholeTemporary(value)
		switch {
		case value.Class == graph.JobNode:
			p.state(value).needed = true
		case value.Count() == 0:
		case output.Dest == nil && owner != nil && !slices.Contains(p.plan.Results, p.buffer(owner)):
			p.state(owner).needed = true
			p.plan.Results[i] = p.buffer(owner)
		case output.Dest == nil:
			p.plan.Results[i] = p.newBuffer(value.Type, value.Shape)
			layout := graph.Layout{Strides: graph.RowMajor(value.Shape, value.Type.Size())}
			fresh = p.write(fresh, value, target{Access{p.plan.Results[i], layout}, -1})
		case owner != nil && owner.Class == graph.ResultNode && p.mayOverwrite(output.Dest):
			p.state(owner).needed = true
			p.direct[owner] = p.buffer(output.Dest)
		default:
			array, layout := output.Dest.Memory()
			assigning = p.write(assigning, value, target{Access{p.buffer(array), layout}, i})
		}
	}
}

// wholeTemporary returns the node, other than an array, whose memory is exactly
// the value's elements in order, or nil.
func wholeTemporary(value *graph.Node) *graph.Node {
	if value.Class == graph.JobNode || !value.Stored() {
		return nil
	}
	owner, layout := value.Memory()
	if owner.Class == graph.ArrayNode || !layout.Contiguous(value.Shape, value.Type.Size()) ||
		value.Count()*value.Type.Size() != owner.Count()*owner.Type.Size() {
		return nil
	}
	return owner
}

// mayOverwrite says whether any step may write to dest: it is a whole array, the
// only output, which nothing reads, in a plan that cannot fail.
func (p *planner) mayOverwrite(dest *graph.Node) bool {
	return len(p.outputs) == 1 && dest.Class == graph.ArrayNode && !slices.ContainsFunc(p.nodes, func(n *graph.Node) bool {
		return slices.Contains(n.In, dest) || n.Class == graph.CheckNode ||
			n.Detail != nil && (n.Func != nil && len(n.Func.Faults) > 0 || n.Job != nil && len(n.Job.Faults) > 0)
	})
}

func (k *kernel) assigns() bool { return len(k.targets) > 0 && k.targets[0].output >= 0 }

// orderWrites puts the lowered kernels that write to users' arrays in an order in
// which all is read before anything is written, and nothing is written unless all
// succeeds. A kernel that would break that writes to temporaries, which are
// copied at the end.
func (p *planner) orderWrites(kernels []*kernel, failing map[*kernel]bool) []*kernel {
	var staged, direct, copies []*kernel
	for _, k := range kernels {
		if failing[k] || slices.ContainsFunc(kernels, k.disturbs) {
			staged = append(staged, k)
		} else {
			direct = append(direct, k)
		}
	}
	for _, k := range staged {
		for i, to := range k.targets {
			t := k.roots[i].Type
			temporary := Access{p.newBuffer(t, k.shape), graph.Layout{Strides: graph.RowMajor(k.shape, t.Size())}}
			k.step.Body.Accesses[k.step.Body.Stores[i]] = temporary
			copies = append(copies, &kernel{shape: k.shape, targets: []target{to}, step: Step{Body: &Body{
				Code: []Instr{{Code: Load, Type: t}}, Accesses: []Access{temporary, to.Access},
				Values: []int{0}, Stores: []int{1},
			}}})
		}
	}
	slices.SortFunc(copies, func(a, b *kernel) int { return cmp.Compare(a.targets[0].output, b.targets[0].output) })
	for _, k := range slices.Concat(direct, copies) {
		k.step.Guarded = len(p.plan.Faults) > 0
	}
	return slices.Concat(staged, direct, copies)
}

// disturbs reports whether k may write memory that the other kernel, which can be
// k itself, reads or writes at another point.
func (k *kernel) disturbs(other *kernel) bool {
	for i, to := range k.targets {
		written := Operand{k.roots[i].Type, k.shape, to.Access}
		for j, also := range other.targets {
			if (other != k || i != j) && written.overlaps(Operand{other.roots[j].Type, other.shape, also.Access}) {
				return true
			}
		}
		for _, instr := range other.step.Body.Code {
			if instr.Code != Load && instr.Code != Gather {
				continue
			}
			read := Operand{instr.Type, other.shape, other.step.Body.Accesses[instr.Ref]}
			if instr.Code == Gather && read.Buffer == to.Buffer ||
				written.overlaps(read) && (other != k || !written.coincides(read)) {
				return true
			}
		}
	}
	return false
}

func (a Operand) coincides(b Operand) bool {
	for i, n := range a.Shape {
		if n != 1 && a.Strides[i] != b.Strides[i] {
			return false
		}
	}
	return a.Offset == b.Offset && a.Type.Size() == b.Type.Size()
}

// overlaps is false only if a and b certainly share no byte.
func (a Operand) overlaps(b Operand) bool {
	aStart, aEnd := a.Extent(a.Shape, a.Type.Size())
	bStart, bEnd := b.Extent(b.Shape, b.Type.Size())
	if a.Buffer != b.Buffer || aEnd <= bStart || bEnd <= aStart {
		return false
	}
	// Two fields of a struct, or two columns of a matrix, interleave: each keeps to
	// its own part of a period that divides all the strides.
	period := 0
	for _, o := range []Operand{a, b} {
		for i, stride := range o.Strides {
			for stride = abs(stride); o.Shape[i] != 1 && stride != 0; {
				period, stride = stride, period%stride
			}
		}
	}
	if period == 0 {
		return true
	}
	gap := ((b.Offset-a.Offset)%period + period) % period
	return gap < a.Type.Size() || period-gap < b.Type.Size()
}

func abs(n int) int { return max(n, -n) }
