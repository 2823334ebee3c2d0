package graph

import (
	"math"
	"slices"
)

// Scan is the algorithm that gives the running totals of each row, under a fold that
// need not commute. The body's values are the item and, if the scan is segmented, a
// bool that is true where a segment starts. Its one result is aligned, and not empty.
type Scan struct {
	Fold Fold
	// Exclusive leaves each item out of its own total, so that rows and segments begin
	// with the identity.
	Exclusive bool
	Segmented bool
	// Finish, unless it is nil, turns each total into what is stored. Otherwise a total is cast
	// to the result's type.
	Finish *Func
}

// String implements [Algorithm].
func (s Scan) String() string {
	text := "scan " + s.Fold.String()
	if s.Exclusive {
		text += ", exclusive"
	}
	if s.Segmented {
		text += ", segmented"
	}
	return text
}

// AppendKey implements [Algorithm].
func (s Scan) AppendKey(key []byte) []byte {
	return s.Fold.AppendKey(AppendInts(AppendText(key, "scan"), Bit(s.Exclusive), Bit(s.Segmented), int(s.Finish.ID())))
}

// Traits implements [Algorithm].
func (s Scan) Traits() Traits {
	return Traits{Name: "cum" + s.Fold.name(), Activity: "a running total", Cost: 1, Funcs: []*Func{s.Fold.Func, s.Finish}}
}

// Follows implements [Divisible].
func (Scan) Follows(run *Node) [][]int { return followAxes(run, run.Job.Axes) }

// Choose implements [Chooser]. A sum of single precision adds up in double where that costs nothing.
func (s Scan) Choose(run *Node, m Machine) []*Node {
	if !m.CheapDouble || !s.Monotone() || s.Fold.Type.Real() != Float32 {
		return nil
	}
	job, in := *run.Job, slices.Clone(run.In)
	s.Fold = FoldOf(OpAdd, Promote(s.Fold.Type, Float64), s.Zero())
	job.Algorithm, in[0] = s, Cast(in[0], s.Fold.Type)
	_, results := Run(job, in, nil)
	return results
}

// Exact reports whether every grouping of the items gives the same bits.
func (s Scan) Exact() bool {
	f := s.Fold
	return f.Func == nil && !f.Type.IsComplex() && (!f.Type.IsFloat() || f.Op == OpMinimum || f.Op == OpMaximum)
}

// Monotone reports whether the scan is a sum of floats. Such a sum must not fall at an item
// that is not negative, and must keep its bits at a zero, since people search in it.
func (s Scan) Monotone() bool { return s.Fold.Func == nil && s.Fold.Op == OpAdd && !s.Exact() }

// Zero is the identity of a sum. Only -0 leaves -0 as it is, but an exclusive sum shows its identity.
func (s Scan) Zero() float64 { return math.Copysign(0, float64(Bit(s.Exclusive)-1)) }

// Of returns the running totals of x along an axis. The starts of segments have
// x's shape, or are nil.
func (s Scan) Of(x, starts *Node, axis int) *Node {
	s.Segmented = starts != nil
	fold, result := s.Fold, Result{Type: s.Fold.Type, Shape: x.Shape, Aligned: true}
	if s.Finish != nil {
		result.Type = s.Finish.Results[0].Type
	}
	job := Job{Algorithm: s, Axes: 1 << axis, Results: []Result{result}}
	if fold.Func != nil {
		job.Faults = fold.Func.Faults
	}
	fused := []*Node{x}
	if starts != nil {
		fused = append(fused, starts)
	}
	_, results := Run(job, fused, nil)
	return results[0]
}
