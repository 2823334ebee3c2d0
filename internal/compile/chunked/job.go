package chunked

import (
	"cmp"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// follows gives, for each axis of each of a job's inputs, the axis of the results that it follows.
func follows(run *graph.Node) [][]int {
	if d, ok := run.Job.Algorithm.(graph.Divisible); ok {
		return d.Follows(run)
	}
	return make([][]int, len(run.In))
}

// independent returns the axes of a job's results along which its work has several independent parts.
func independent(run *graph.Node, follows ...[]int) (axes graph.Axes) {
	for _, axis := range slices.Concat(follows...) {
		if axis != graph.Whole && run.Job.Results[0].Shape[axis] > 1 {
			axes |= 1 << axis
		}
	}
	return axes
}

// inputs returns the parts of its inputs that the job of the result n needs for a box.
func (r *restrictor) inputs(n *graph.Node, box Box, follows [][]int) []*graph.Node {
	run := n.In[0]
	activity := cmp.Or(run.Job.Algorithm.Traits().Activity, run.Job.Algorithm.String())
	in := make([]*graph.Node, len(run.In))
	for i, x := range run.In {
		read := whole(x.Shape)
		for axis, followed := range follows[i] {
			if followed != graph.Whole {
				read.take(axis, box, followed)
			}
		}
		in[i] = r.widened(n, box.Shape, activity, x, read)
	}
	return in
}

// job runs the job of the result n on the independent parts that a box touches.
func (r *restrictor) job(n *graph.Node, box Box) *graph.Node {
	run, cover := n.In[0], whole(n.Shape)
	job, follows := *run.Job, follows(run)
	job.Results = slices.Clone(job.Results)
	for axis, axes := 0, independent(run, follows...); axis < len(n.Shape); axis++ {
		if !axes.Has(axis) {
			continue
		}
		cover.take(axis, box, axis)
		for i := range job.Results {
			job.Results[i].Shape = slices.Clone(job.Results[i].Shape)
			job.Results[i].Shape[axis] = box.Shape[axis]
		}
	}
	results := r.once(run, cover, func() []*graph.Node {
		in := r.inputs(n, box, follows)
		_, results := graph.Run(job, in[:job.Fused], in[job.Fused:])
		return results
	})
	return box.within(cover).Of(results[n.Index])
}
