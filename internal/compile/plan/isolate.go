package plan

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// isolate stores the values whose fusion would take more to the host than has to go, on an engine
// without float64: one that comes from float64 and is then broadcast, and one on the way
// between float64 and a function that only a driver can run.
func (p *planner) isolate() {
	if !p.limits.NoDouble {
		return
	}
	p.double = map[*graph.Node]bool{}
	driverOnly, copies := map[*graph.Node]bool{}, map[*graph.Node]*graph.Node{}
	p.rewrite(func(_, n *graph.Node) *graph.Node {
		funcs := funcsOf(n)
		double := hasDouble(n.Type) || slices.ContainsFunc(funcs, usesDouble)
		needsDriver := slices.ContainsFunc(funcs, func(f *graph.Func) bool { return f != nil && f.Loop == nil && f.IndexLoop == nil })
		mixed := needsDriver || slices.ContainsFunc(n.In, func(in *graph.Node) bool { return driverOnly[in] })
		n = rebuilt(n, func(in *graph.Node) *graph.Node {
			cut := driverOnly[in] && (double || slices.ContainsFunc(n.In, func(other *graph.Node) bool { return hasDouble(other.Type) })) ||
				p.double[in] && !hasDouble(in.Type) && (mixed || !double && !n.Stored() && n.Count()/expansion >= in.Count())
			if !cut || in.Class == graph.CallNode {
				return in
			}
			if copies[in] == nil {
				copies[in] = graph.Copy(in)
			}
			return copies[in]
		})
		if n.Stored() {
			p.double[n] = hasDouble(n.Type)
			return n
		}
		for _, in := range n.In {
			double, needsDriver = double || p.double[in], needsDriver || driverOnly[in]
		}
		p.double[n], driverOnly[n] = double, needsDriver
		return n
	})
}

// funcsOf returns the functions that a node itself calls, some of which may be nil.
func funcsOf(n *graph.Node) []*graph.Func {
	switch n.Class {
	case graph.JobNode:
		return n.Job.Algorithm.Traits().Funcs
	case graph.CallNode, graph.BlockNode:
		return []*graph.Func{n.Func}
	}
	return nil
}
