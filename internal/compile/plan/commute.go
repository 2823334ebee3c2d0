package plan

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// commuted returns element-wise work on the result of a scatter as the scatter of that work, or nil.
// The work then fuses with the copy that the scatter changes, and takes no pass of its own. Sole
// says whether nothing else reads an input.
func commuted(n *graph.Node, sole func(input int) bool) *graph.Node {
	large := func(in *graph.Node) bool { return in.Count() > 1 }
	i := slices.IndexFunc(n.In, large)
	if n.Class != graph.ApplyNode && n.Class != graph.CastNode || i < 0 || n.In[i].Class != graph.ResultNode || !n.In[i].Stored() || !sole(i) ||
		slices.ContainsFunc(n.In, func(in *graph.Node) bool { return in != n.In[i] && len(in.Shape) > 0 }) {
		return nil
	}
	run := n.In[i].In[0]
	job := *run.Job
	if !job.Updates || !job.Algorithm.Traits().Scatters {
		return nil
	}
	whole, in := updated(run), slices.Clone(run.In[:job.Fused])
	if whole.Class == graph.CopyNode {
		whole = whole.In[0]
	} else if wholeTemporary(whole) != nil {
		return nil // it is changed in place
	}
	work := func(x *graph.Node) *graph.Node {
		operands := slices.Clone(n.In)
		operands[i] = x
		return n.With(x.Shape, operands...)
	}
	in[len(in)-1], job.Results = work(in[len(in)-1]), []graph.Result{{Type: n.Type, Shape: n.Shape}}
	_, results := graph.Run(job, in, []*graph.Node{work(whole)})
	return results[0]
}
