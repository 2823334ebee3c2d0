package plan

import (
	"math"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

const (
	// costly is the Cost from which a node is worth storing rather than computing
	// again under a broadcast.
	costly = 15
	// expansion is how much larger one count must be than another to matter.
	expansion = 4
	// maxKernels and maxViews bound how often one node is computed. Without them
	// the work of a chain could grow with its square, or exponentially.
	maxKernels = 4
	maxViews   = 8
	// maxRoots is how many values one kernel stores or reduces.
	maxRoots = 32
	maxFolds = 8
	// ownArgumentBytes is kept for an algorithm's own arguments.
	ownArgumentBytes = 128
)

// use is one reading of a node, which is given by its position in the walk.
type use struct{ node, kernel, place int }

// state is what the planner knows of one node.
type state struct {
	uses []use
	// needed marks a stored node that a step reads other than through a use.
	needed bool
	// buffer holds the node's elements, or is -1. For a job it is the first of its
	// results' buffers.
	buffer int
	// home is the kernel that computes a fusible node for its buffer, or -1.
	home int
	// level counts the jobs on the longest path down from the node, its own too.
	level int
	// scalar is a scalar's position among the inputs.
	scalar int
}

// kernel is a step in the making.
type kernel struct {
	number int
	shape  []int
	roots  []*graph.Node
	// targets has one entry for each root of a map.
	targets []target
	// jobs has one node for an algorithm, or several reductions that run together.
	jobs         []*graph.Node
	nodes, bytes int
	step         Step
	// digits are the symbols whose divisions are counted in bytes.
	digits []int
}

// target is where a map writes a value.
type target struct {
	Access
	// output is the position of the Output whose Dest this is, or -1.
	output int
}

type planner struct {
	*Walk
	limits  Limits
	plan    *Plan
	places  *places
	states  []state
	kernels []*kernel
	used    map[use]bool
	// reductions has the latest reducing kernel for each shape, axes and level.
	reductions map[string]*kernel
	// direct gives the buffer of a user's array to a job's result.
	direct map[*graph.Node]int
}

// Plan plans the graph that was visited.
func (w *Walk) Plan(limits Limits) *Plan {
	w = w.fitted()
	p := &planner{
		Walk: w, limits: limits, plan: &Plan{}, places: newPlaces(),
		states: make([]state, len(w.nodes)), used: map[use]bool{}, reductions: map[string]*kernel{},
		direct: map[*graph.Node]int{},
	}
	scalars := 0
	for i, n := range w.nodes {
		s := &p.states[i]
		s.buffer, s.home = -1, -1
		for _, in := range n.In {
			s.level = max(s.level, p.state(in).level)
		}
		switch n.Class {
		case graph.ArrayNode:
			s.buffer = p.newBuffer(n.Type, n.Shape)
		case graph.ScalarNode:
			s.scalar, scalars = scalars, scalars+1
		case graph.JobNode:
			s.level++
		}
	}
	p.plan.Arrays = len(p.plan.Bytes)
	p.start()
	for i, n := range slices.Backward(w.nodes) {
		if s := &p.states[i]; s.needed || len(s.uses) > 0 {
			p.assign(n, s)
		}
	}
	p.schedule()
	return p.plan
}

func (p *planner) state(n *graph.Node) *state { return &p.states[p.find(n)] }

func (p *planner) newBuffer(t graph.Type, shape []int) int {
	// A shape was checked for the type that it began with, which may be narrower.
	bytes := math.MaxInt
	if count := graph.Count(shape); count <= math.MaxInt/t.Size() {
		bytes = count * t.Size()
	}
	p.plan.Bytes = append(p.plan.Bytes, bytes)
	return len(p.plan.Bytes) - 1
}

// buffer returns the buffer of a node that owns memory, making it at the first call.
func (p *planner) buffer(n *graph.Node) int {
	if b, ok := p.direct[n]; ok {
		return b
	}
	if n.Class == graph.ResultNode && n.Stored() {
		return p.jobBuffer(n.In[0], n.Index)
	}
	s := p.state(n)
	if s.buffer < 0 {
		s.buffer = p.newBuffer(n.Type, n.Shape)
	}
	return s.buffer
}

func (p *planner) jobBuffer(job *graph.Node, index int) int {
	for n, b := range p.direct {
		if n.In[0] == job && n.Index == index {
			return b
		}
	}
	s := p.state(job)
	if s.buffer < 0 {
		s.buffer = len(p.plan.Bytes)
		for _, result := range job.Job.Results {
			p.newBuffer(result.Type, result.Shape)
		}
	}
	return s.buffer + index
}

// assign decides which kernels compute a node, now that all its readers are known.
func (p *planner) assign(n *graph.Node, s *state) {
	switch {
	case n.Class == graph.JobNode:
		p.startJob(n)
	case n.Class == graph.CopyNode:
		p.write(nil, n.In[0], p.whole(n))
	case n.Class == graph.JoinNode:
		var group []*kernel
		for i, part := range n.In {
			group = p.write(group, part, target{Access{p.buffer(n), n.Parts[i]}, -1})
		}
	case n.Stored():
		for _, owner := range n.In {
			p.state(owner).needed = true
		}
	case len(n.In) > 0:
		if p.mustStore(n, s.uses) {
			s.uses = nil
			k := p.newKernel(n.Shape)
			s.home = k.number
			p.addRoot(k, n, p.whole(n))
		}
		for _, u := range s.uses {
			p.expand(n, u)
		}
	}
}

// whole is the target that fills a node's own buffer.
func (p *planner) whole(n *graph.Node) target {
	return target{Access{p.buffer(n), graph.Layout{Strides: graph.RowMajor(n.Shape, n.Type.Size())}}, -1}
}

func (p *planner) mustStore(n *graph.Node, uses []use) bool {
	switch {
	case n.Class == graph.ViewNode, n.Class == graph.CallNode:
		return false
	case n.Class == graph.ReshapeNode:
		// Its divisions take arguments, so a long chain of reshapes has to be cut.
		return slices.ContainsFunc(uses, func(u use) bool { return !p.fits(p.kernels[u.kernel], 1) })
	case n.Class == graph.CastNode && n.In[0].Stored():
		return false // no more work than a load
	}
	inputs := len(n.In)
	if n.Class == graph.ResultNode {
		inputs = len(n.In[0].In)
	}
	if scalesAnArray(n) {
		inputs = 1 // or else the last product of each part of a long sum gets a kernel of its own
	}
	count := n.Count()
	// An inflated node is much larger than what it is computed from.
	inflated := count/expansion >= max(n.Reads, 1)
	views, work, reduced, expanded := map[int]int{}, 0, true, false
	for _, u := range uses {
		k := p.kernels[u.kernel]
		views[u.kernel]++
		if k.nodes >= p.limits.Nodes || !p.fits(k, views[u.kernel]*inputs) {
			return true
		}
		points := graph.Count(k.shape)
		work = min(work+points, count+1)
		reduced = reduced && k.reduces()
		expanded = expanded || points/expansion >= count
	}
	several := len(views) < len(uses)
	switch {
	case len(uses) > maxViews && (several || !inflated || len(uses) > maxViews*maxKernels):
		return true
	case work <= count, reduced && inflated && n.Reads > 1:
		return false
	case expanded && n.Cost >= costly:
		return true
	case inflated && (reduced || n.Cost < costly):
		return false
	}
	return several || len(views) > maxKernels
}

// scalesAnArray reports whether a node combines stored memory with a scalar. Its load then takes
// the room that is kept for the node itself.
func scalesAnArray(n *graph.Node) bool {
	return len(n.In) == 2 && slices.ContainsFunc(n.In, (*graph.Node).Stored) &&
		slices.ContainsFunc(n.In, func(in *graph.Node) bool { return in.Class == graph.ScalarNode })
}

func (k *kernel) reduces() bool {
	if len(k.jobs) == 0 {
		return false
	}
	_, ok := k.jobs[0].Job.Algorithm.(graph.Reduce)
	return ok
}

// expand makes a fusible node part of a kernel.
func (p *planner) expand(n *graph.Node, u use) {
	k := p.kernels[u.kernel]
	k.nodes++
	if n.Class != graph.BlockNode {
		k.bytes -= p.argumentBytes(k, n, u.place)
	}
	for i, in := range n.In {
		p.read(k, in, p.inputPlace(n, u.place, i))
	}
}

// read records that a kernel reads a node. Until the node is expanded, the kernel
// keeps room for the arguments that would load it.
func (p *planner) read(k *kernel, n *graph.Node, at int) {
	u := use{p.find(n), k.number, at}
	if !p.used[u] {
		p.used[u] = true
		p.states[u.node].uses = append(p.states[u.node].uses, u)
		k.bytes += p.argumentBytes(k, n, at)
		p.reserveDigits(k, at)
	}
}

// reserveDigits keeps room for the divisions that a place's coordinates come from. They
// stay in the kernel even when the node that is read there is expanded.
func (p *planner) reserveDigits(k *kernel, at int) {
	for _, c := range p.places.all[at].coordinates {
		for _, t := range c.terms {
			if s := p.places.symbols[t.symbol]; s.node == nil && !slices.Contains(k.digits, t.symbol) {
				k.digits = append(k.digits, t.symbol)
				k.bytes += k.accessBytes() + 8*(2+len(s.of.terms))
			}
		}
	}
}

func (p *planner) argumentBytes(k *kernel, n *graph.Node, at int) int {
	if n.Class == graph.ScalarNode {
		return n.Type.Size()
	}
	bytes := k.accessBytes()
	for _, c := range p.places.all[at].coordinates {
		bytes += len(c.terms) * (k.accessBytes() + 8)
	}
	return bytes
}

// accessBytes is the room for a buffer, an offset and the strides.
func (k *kernel) accessBytes() int {
	bytes := 16
	for _, n := range k.shape {
		if n != 1 {
			bytes += 8
		}
	}
	return bytes
}

func (p *planner) fits(k *kernel, accesses int) bool {
	return k.bytes+accesses*k.accessBytes() <= p.limits.ArgumentBytes
}

func (p *planner) newKernel(shape []int) *kernel {
	k := &kernel{number: len(p.kernels), shape: shape}
	k.bytes = ownArgumentBytes + 3*k.accessBytes() // to take a row or column apart
	p.kernels = append(p.kernels, k)
	return k
}

func (p *planner) addRoot(k *kernel, n *graph.Node, targets ...target) {
	k.roots = append(k.roots, n)
	k.targets = append(k.targets, targets...)
	k.bytes += k.accessBytes()
	if graph.Count(k.shape) > 0 {
		p.read(k, n, p.places.identity(k.shape))
	}
}

// hasRoom says whether a kernel can take another root and still have most of its
// arguments for what the roots read.
func (p *planner) hasRoom(k *kernel) bool {
	return len(k.roots) < maxRoots && k.bytes+2*k.accessBytes() <= p.limits.ArgumentBytes*3/5
}

// write has a value written to a target, by a kernel of the group if one has its
// shape, and returns the group.
func (p *planner) write(group []*kernel, value *graph.Node, to target) []*kernel {
	if value.Count() == 0 {
		return group
	}
	if value.Class == graph.ReshapeNode {
		if layout, ok := to.Reshape(value.Shape, value.In[0].Shape); ok {
			value, to.Layout = value.In[0], layout
		}
	}
	i := slices.IndexFunc(group, func(k *kernel) bool { return slices.Equal(k.shape, value.Shape) })
	if i < 0 {
		i, group = len(group), append(group, p.newKernel(value.Shape))
	} else if !p.hasRoom(group[i]) {
		group[i] = p.newKernel(value.Shape)
	}
	p.addRoot(group[i], value, to)
	return group
}

func (p *planner) startJob(n *graph.Node) {
	fused, operands := n.In[:n.Job.Fused], n.In[n.Job.Fused:]
	var shape []int
	if len(fused) > 0 {
		shape = fused[0].Shape
	}
	// Reductions of one level cannot depend on each other, so they share a pass.
	var key string
	if _, ok := n.Job.Algorithm.(graph.Reduce); ok && len(n.Job.Faults) == 0 {
		key = string(graph.AppendInts(graph.AppendInts(nil, shape...), int(n.Job.Axes), p.state(n).level))
	}
	k := p.reductions[key]
	if k == nil || len(k.jobs) == maxFolds || !p.hasRoom(k) {
		k = p.newKernel(shape)
	}
	if key != "" {
		p.reductions[key] = k
	}
	k.jobs = append(k.jobs, n)
	for _, in := range fused {
		p.addRoot(k, in)
	}
	for _, operand := range operands {
		p.state(operand).needed = true
		k.bytes += 16 + 16*len(operand.Shape)
	}
}
