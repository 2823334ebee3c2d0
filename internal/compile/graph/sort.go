package graph

import (
	"fmt"
	"slices"
)

// Carry says what moves with the keys of a [Sort].
type Carry uint8

// The things that a sort can carry.
const (
	// CarryNothing gives one result, the sorted keys.
	CarryNothing Carry = iota
	// CarryColumns gives one result, the int64 columns that the sorted keys came from.
	CarryColumns
	// CarryValues gives the sorted keys, and the body's second value, a number, in
	// the same order.
	CarryValues
)

// Sort is the algorithm that orders each row, stably, by the body's first value, a
// number. The order is NumPy's: -0 equals 0, and NaN comes last in either direction.
// The results have a row for each row, and the table is not empty.
type Sort struct {
	Descending bool
	Carry      Carry
	// Bits, unless it is 0, says that the keys are integers that are not negative, and
	// that only so many of their bits count, from bit Low up.
	Low, Bits int
}

func direction(descending bool) string {
	if descending {
		return " descending"
	}
	return ""
}

// String implements [Algorithm].
func (s Sort) String() string {
	return [...]string{"sort", "argsort", "sort by key"}[s.Carry] + direction(s.Descending)
}

// AppendKey implements [Algorithm].
func (s Sort) AppendKey(key []byte) []byte {
	return AppendInts(AppendText(key, "sort"), Bit(s.Descending), int(s.Carry), s.Low, s.Bits)
}

// Traits implements [Algorithm].
func (Sort) Traits() Traits { return Traits{Activity: "sorting", Cost: 1} }

// Follows implements [Divisible].
func (Sort) Follows(run *Node) [][]int { return followAxes(run, run.Job.Axes) }

// Positions implements [Positional].
func (s Sort) Positions(run *Node, _ int) Interval {
	if s.Carry != CarryColumns {
		return Unbounded
	}
	return Interval{0, run.In[0].Shape[run.Job.Axes.First()] - 1}
}

func lastAxis(x *Node) Axes { return 1 << (len(x.Shape) - 1) }

// Sorted returns the results of a sort along the last axis. It takes the keys, and for
// [CarryValues] values of the same shape.
func Sorted(s Sort, in ...*Node) []*Node {
	job := Job{Algorithm: s, Axes: lastAxis(in[0])}
	for _, n := range in {
		job.Results = append(job.Results, Result{Type: n.Type, Shape: n.Shape})
	}
	if s.Carry == CarryColumns {
		job.Results[0].Type = Int64
	}
	_, results := Run(job, in, nil)
	return results
}

// Pick is the algorithm that finds the Count elements of each row that a [Sort] would
// put first. Its result is their int64 columns, in rising order. The body's value is a
// number of at most 8 bytes, and Count is from 1 to the number of columns.
type Pick struct {
	Descending bool
	Count      int
	// Last asks for one column only, that of the element which the sort would put last of those.
	Last bool
}

// Columns is the length of a row of the result.
func (p Pick) Columns() int {
	if p.Last {
		return 1
	}
	return p.Count
}

// String implements [Algorithm].
func (p Pick) String() string {
	if p.Last {
		return fmt.Sprintf("pick number %d%s", p.Count, direction(p.Descending))
	}
	return fmt.Sprintf("pick the first %d%s", p.Count, direction(p.Descending))
}

// AppendKey implements [Algorithm].
func (p Pick) AppendKey(key []byte) []byte {
	return AppendInts(AppendText(key, "pick"), Bit(p.Descending), p.Count, Bit(p.Last))
}

// Traits implements [Algorithm].
func (Pick) Traits() Traits { return Traits{Activity: "sorting", Cost: 1} }

// Follows implements [Divisible].
func (Pick) Follows(run *Node) [][]int { return followAxes(run, run.Job.Axes) }

// Positions implements [Positional].
func (Pick) Positions(run *Node, _ int) Interval {
	return Interval{0, run.In[0].Shape[run.Job.Axes.First()] - 1}
}

// Picked returns the result of a pick along the last axis.
func Picked(p Pick, x *Node) *Node {
	shape := slices.Clone(x.Shape)
	shape[len(shape)-1] = p.Columns()
	_, results := Run(Job{Algorithm: p, Axes: lastAxis(x), Results: []Result{{Type: Int64, Shape: shape}}}, []*Node{x}, nil)
	return results[0]
}

// Search is the algorithm that counts, for each of the body's values, the elements of its
// operand that a rising [Sort] puts before that value, or with Right, not after it. The
// operand is sorted, has one axis, is not empty, and is cast to the value's type. The
// body has one row, and stores the int64 result.
type Search struct{ Right bool }

// String implements [Algorithm].
func (Search) String() string { return "searchsorted" }

// AppendKey implements [Algorithm].
func (s Search) AppendKey(key []byte) []byte {
	return AppendInts(AppendText(key, "search"), Bit(s.Right))
}

// Traits implements [Algorithm].
func (Search) Traits() Traits { return Traits{Cost: 1} }

// Follows implements [Divisible].
func (Search) Follows(run *Node) [][]int { return followAxes(run, 0) }

// Positions implements [Positional].
func (Search) Positions(run *Node, _ int) Interval { return Interval{0, run.In[1].Count()} }

// Searched returns the result of a search for the elements of x.
func Searched(s Search, sorted, x *Node) *Node {
	job := Job{Algorithm: s, Axes: AllAxes(len(x.Shape)), Results: []Result{{Type: Int64, Shape: x.Shape, Aligned: true}}}
	_, results := Run(job, []*Node{x}, []*Node{sorted})
	return results[0]
}
