package chunked

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// rowAxis is an axis along which a job's work is independent, as an axis of its fused inputs
// and of its results.
type rowAxis struct{ fused, result int }

func rowAxes(run *graph.Node) (rows []rowAxis) {
	job := run.Job
	if job.Fused == 0 {
		return nil
	}
	for axis := range run.In[0].Shape {
		switch job.Algorithm.(type) {
		case graph.Search:
			rows = append(rows, rowAxis{axis, axis})
		case graph.Sort, graph.Pick, graph.Scan:
			if !job.Axes.Has(axis) {
				rows = append(rows, rowAxis{axis, axis})
			}
		case graph.Reduce:
			if !job.Axes.Has(axis) {
				rows = append(rows, rowAxis{axis, len(rows)})
			}
		}
	}
	return rows
}

// hasRows reports whether a job's work has several independent parts.
func hasRows(run *graph.Node) bool {
	return isProduct(run) || slices.ContainsFunc(rowAxes(run), func(a rowAxis) bool { return run.In[0].Shape[a.fused] > 1 })
}

func isProduct(run *graph.Node) bool {
	_, ok := run.Job.Algorithm.(graph.MatMul)
	return ok
}

// activity names an algorithm for a [Refusal].
func activity(a graph.Algorithm) string {
	switch a.(type) {
	case graph.Sort, graph.Pick:
		return "sorting"
	case graph.Scan:
		return "a running total"
	case graph.MatMul:
		return "a matrix product"
	case graph.Reduce:
		return "a reduction with so large a result"
	case graph.Histogram:
		return "a histogram with so many bins"
	}
	return a.String()
}

// job runs the job of the result n on the rows that a box touches.
func (r *restrictor) job(n *graph.Node, box Box) *graph.Node {
	run := n.In[0]
	if isProduct(run) {
		return r.product(n, box, whole(run.In[0].Shape[len(n.Shape)-1:]), n.Type)
	}
	rows, cover := rowAxes(run), whole(n.Shape)
	var read Box
	if run.Job.Fused > 0 {
		read = whole(run.In[0].Shape)
	}
	for _, axis := range rows {
		read.take(axis.fused, box, axis.result)
		cover.take(axis.result, box, axis.result)
	}
	results := r.once(run, read, func() []*graph.Node {
		job := *run.Job
		job.Results = slices.Clone(job.Results)
		for i := range job.Results {
			shape := slices.Clone(job.Results[i].Shape)
			for _, axis := range rows {
				shape[axis.result] = box.Shape[axis.result]
			}
			job.Results[i].Shape = shape
		}
		in := make([]*graph.Node, len(run.In))
		for i, x := range run.In {
			if i < job.Fused {
				in[i] = r.widened(n, box.Shape, activity(job.Algorithm), x, read)
			} else {
				in[i] = r.widened(n, box.Shape, activity(job.Algorithm), x, whole(x.Shape))
			}
		}
		_, results := graph.Run(job, in[:job.Fused], in[job.Fused:])
		return results
	})
	return box.within(cover).Of(results[n.Index])
}

// product returns a box of the matrix product n in type t, summed over a range of the inner axis.
func (r *restrictor) product(n *graph.Node, box, inner Box, t graph.Type) *graph.Node {
	last := len(n.Shape) - 1
	var operands [2]*graph.Node
	for i, x := range n.In[0].In {
		read := Box{slices.Clone(box.Start), slices.Clone(box.Shape)}
		read.take(last-i, inner, 0)
		operands[i] = graph.Cast(r.widened(n, box.Shape, activity(graph.MatMul{}), x, read), t)
	}
	return graph.MatrixProduct(operands[0], operands[1], box.Shape[:last-1])
}
