package plan

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// Rule is one of the planner's choices, under the name that an explanation prints.
type Rule struct {
	Name, Reason string
	// stores says that a value to which the rule applies gets a kernel and memory of its own.
	stores  bool
	applies func(*reading) bool
}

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
)

// fusionRules decide whether a computed value is stored, or fused into each kernel that reads it.
// The first that applies decides.
var fusionRules = []*Rule{
	{"view", "it only maps indices", false, func(r *reading) bool {
		// A reshape's divisions take arguments, so a long chain of them has to be cut.
		return r.Class == graph.ViewNode || r.Class == graph.ReshapeNode && !r.outOfArguments
	}},
	{"call", "only its results can be stored", false, func(r *reading) bool { return r.Class == graph.CallNode }},
	{"cast-load", "it is no more work than a load", false, func(r *reading) bool { return r.Class == graph.CastNode && r.In[0].Stored() }},
	{"arguments", "its reader has no room for more arguments", true, func(r *reading) bool { return r.outOfArguments }},
	{"build-cost", "its reader would take too long to compile", true, func(r *reading) bool { return r.tooCostly }},
	{"live-memory", "its reader would keep too many temporaries alive", true, func(r *reading) bool { return r.holdsTooMany }},
	{"many-reads", "it is read too often", true, func(r *reading) bool {
		return r.reads > maxViews && (r.kernels < r.reads || !r.inflated || r.reads > maxViews*maxKernels)
	}},
	{"read-once", "no element is computed twice", false, func(r *reading) bool { return !r.repeated }},
	{"reduced-broadcast", "it is much larger than its inputs, and only reduced", false, func(r *reading) bool {
		return r.inflated && r.reduced && (r.Reads > 1 || !r.expanded || r.Cost < costly)
	}},
	{"row-index", "it is cheap, and its reduction needs no launch before it", false, func(r *reading) bool {
		return r.inRowPasses && r.Cost >= costly && r.kernels == r.reads && r.kernels <= maxKernels && cheap(r.Node)
	}},
	{"costly-broadcast", "a broadcast would repeat costly work", true, func(r *reading) bool { return r.expanded && r.Cost >= costly }},
	{"cheap-broadcast", "it is cheap, and much larger than its inputs", false, func(r *reading) bool { return r.inflated && r.Cost < costly }},
	{"few-views", "storing it would cost more than computing it for each view", false, func(r *reading) bool {
		return r.kernels == 1 && r.reads > 1 && (r.Cost < costly && overLeaves(r.Node) || r.inflated && r.reads == 2)
	}},
	{"several-views", "one kernel reads it through several views", true, func(r *reading) bool { return r.kernels < r.reads }},
	{"many-kernels", "too many kernels read it", true, func(r *reading) bool { return r.kernels > maxKernels }},
	{"recompute", "computing it again is cheaper than storing it", false, func(*reading) bool { return true }},
}

// The choices that are not between storing and fusing.
var (
	outputRule    = &Rule{Name: "output", Reason: "it was asked for"}
	algorithmRule = &Rule{Name: "algorithm", Reason: "it needs the whole of its input"}
	copyRule      = &Rule{Name: "copy", Reason: "it is needed in memory"}
	joinRule      = &Rule{Name: "join", Reason: "its parts are written side by side"}
	updateRule    = &Rule{Name: "update", Reason: "a part of it is replaced"}
	stagingRule   = &Rule{Name: "staging", Reason: "an array is written only after all has been read and checked"}
	siblingsRule  = &Rule{Name: "siblings"}
	epilogueRule  = &Rule{Name: "epilogue"}
	prologueRule  = &Rule{Name: "prologue"}
	rowsRule      = &Rule{Name: "row-passes"}
	inPlaceRule   = &Rule{Name: "in-place"}
)

// reading is how a node is read, which is all that the rules go by.
type reading struct {
	*graph.Node
	// reads counts the places at which kernels read it, and kernels those kernels.
	reads, kernels int
	// repeated says that the readers have more points than it has elements, and expanded that one has far more.
	repeated, expanded bool
	// inflated says that it is much larger than what it is computed from, and reduced that every reader is a reduction.
	inflated, reduced bool
	// inRowPasses says that it is broadcast into a reduction whose passes can fail without a copy to follow.
	inRowPasses bool
	// These say what some reader cannot take if it computes the node.
	outOfArguments, tooCostly, holdsTooMany bool
}

// ruleFor returns the rule that decides a fusible node, now that all its uses are known.
func (p *planner) ruleFor(n *graph.Node, s *state) *Rule {
	inputs := len(n.In)
	if n.Class == graph.ResultNode {
		inputs = len(n.In[0].In)
	}
	if scalesAnArray(n) {
		inputs = 1 // or else the last product of each part of a long sum gets a kernel of its own
	}
	count := n.Count()
	r := reading{Node: n, reads: len(s.uses), inflated: count/expansion >= max(n.Reads, 1), reduced: true}
	views, work := map[int]int{}, 0
	for _, u := range s.uses {
		k := p.kernels[u.kernel]
		views[u.kernel]++
		points := graph.Count(k.shape)
		work = min(work+points, count+1)
		r.reduced = r.reduced && k.reduces
		r.expanded = r.expanded || points/expansion >= count
		r.inRowPasses = r.inRowPasses || k.reduces && points/expansion >= count && p.limits.Rows.Passes > 0 && p.outputs[0].Dest == nil
		r.outOfArguments = r.outOfArguments || !p.fits(k, views[u.kernel]*inputs)
		r.tooCostly = r.tooCostly || k.buildCost >= p.limits.BuildCost && !scalesAnArray(n)
		r.holdsTooMany = r.holdsTooMany || p.holdsTooMany(k, n, s)
	}
	r.kernels, r.repeated = len(views), work > count
	return fusionRules[slices.IndexFunc(fusionRules, func(rule *Rule) bool { return rule.applies(&r) })]
}

// cheap reports whether a node is not costly once what it shares is counted once, as Cost does not.
// A checked index is such a node.
func cheap(n *graph.Node) bool {
	cost, seen := 0, []*graph.Node{n}
	for i := 0; i < len(seen) && cost < costly && len(seen) < 4*costly; i++ {
		own := int(seen[i].Cost)
		for _, in := range seen[i].In {
			if own -= int(in.Cost); in.Cost > 0 && !slices.Contains(seen, in) {
				seen = append(seen, in)
			}
		}
		cost += max(own, 0)
	}
	return cost < costly && len(seen) < 4*costly
}

// scalesAnArray reports whether a node combines stored memory with a scalar. Its load then takes
// the room that is kept for the node itself.
func scalesAnArray(n *graph.Node) bool {
	return len(n.In) == 2 && slices.ContainsFunc(n.In, (*graph.Node).Stored) &&
		slices.ContainsFunc(n.In, func(in *graph.Node) bool { return in.Class == graph.ScalarNode })
}

// overLeaves reports whether a node's inputs are all scalars, or in memory whatever the plan.
func overLeaves(n *graph.Node) bool {
	return !slices.ContainsFunc(n.In, func(in *graph.Node) bool { return !in.Stored() && in.Class != graph.ScalarNode })
}
