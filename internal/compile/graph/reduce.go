package graph

import (
	"slices"
	"strings"
)

// Fold is an associative way to combine values of one type, which is never
// float16.
type Fold struct {
	Type Type
	// Op combines two values, unless Func does.
	Op   Op
	Func *Func
	// Identity is the memory of the value that changes nothing it is combined with.
	Identity string
	// Arg asks where the value that Op (OpMinimum or OpMaximum) picks is. The fold
	// then takes two inputs, a value and its int64 position, and gives the least
	// position of the extreme, or of a NaN if there is one.
	Arg bool
}

// FoldOf returns the fold of an operation whose identity [FromFloat] gives.
func FoldOf(op Op, t Type, identity float64) Fold {
	v := FromFloat(t, identity)
	return Fold{Type: t, Op: op, Identity: string(v.Bytes(t))}
}

// Inputs is the number of fused inputs that the fold takes.
func (f Fold) Inputs() int { return 1 + Bit(f.Arg) }

// Result is the type of what the fold gives.
func (f Fold) Result() Type {
	if f.Arg {
		return Int64
	}
	return f.Type
}

// String names the fold.
func (f Fold) String() string {
	switch {
	case f.Func != nil:
		return f.Func.Name
	case f.Arg:
		return "arg" + f.Op.String()
	}
	return f.Op.String()
}

var foldNames = map[string]string{"add": "sum", "multiply": "prod", "minimum": "min", "maximum": "max", "argminimum": "argmin", "argmaximum": "argmax"}

// name is NumPy's for the reduction with this fold.
func (f Fold) name() string {
	if name, ok := foldNames[f.String()]; ok && f.Func == nil {
		return name
	}
	return f.String()
}

// AppendKey appends the fold to the key of an [Algorithm].
func (f Fold) AppendKey(key []byte) []byte {
	return AppendText(AppendInts(key, int(f.Type), int(f.Op), int(f.Func.ID()), Bit(f.Arg)), f.Identity)
}

// Reduce is the algorithm that combines the columns of each row, in an order
// that depends only on the layout and the device. Each fold takes its inputs
// from the body's values in turn, and has one result, with an element for each
// row. There is at least one row and one column.
type Reduce struct{ Folds []Fold }

// String implements [Algorithm].
func (r Reduce) String() string {
	names := make([]string, len(r.Folds))
	for i, f := range r.Folds {
		names[i] = f.String()
	}
	return "reduce " + strings.Join(names, ", ")
}

// AppendKey implements [Algorithm].
func (r Reduce) AppendKey(key []byte) []byte {
	key = AppendInts(AppendText(key, "reduce"), len(r.Folds))
	for _, f := range r.Folds {
		key = f.AppendKey(key)
	}
	return key
}

// Traits implements [Algorithm].
func (r Reduce) Traits() Traits {
	t := Traits{Activity: "a reduction with so large a result", Reduces: true, Cost: 1}
	var names []string
	for _, f := range r.Folds {
		names, t.Funcs = append(names, f.name()), append(t.Funcs, f.Func)
	}
	t.Name = strings.Join(slices.Compact(names), ", ")
	return t
}

// Choose implements [Chooser]. Without float64, a float64 sum of integers adds them up exactly,
// and converts only the totals.
func (r Reduce) Choose(run *Node, m Machine) []*Node {
	const maxTerms = 1<<31 - 1 // of 32 bits each
	fold, x, axes := r.Folds[0], run.In[0], run.Job.Axes
	if _, reduced := axes.Split(x.Shape); !m.NoDouble || fold.Func != nil || fold.Op != OpAdd || fold.Type != Float64 ||
		x.Class != CastNode || x.In[0].Type.IsFloat() || x.In[0].Type.IsComplex() || Count(reduced) > maxTerms {
		return nil
	}
	sum := func(terms *Node) *Node { return Reduction(FoldOf(OpAdd, Int64, 0), Cast(terms, Int64), axes) }
	if x = x.In[0]; x.Type.Size() < 8 {
		return []*Node{Copy(Cast(sum(x), Float64))}
	}
	apply := func(op Op, a, b *Node) *Node {
		n, _ := Apply(op, a.Type, a, Cast(b, a.Type))
		return n
	}
	half, low := Constant(32), sum(Cast(x, Uint32))
	high := apply(OpAdd, sum(apply(OpRightShift, x, half)), apply(OpRightShift, low, half))
	scaled := apply(OpMul, Cast(high, Float64), apply(OpLeftShift, Constant(1), half))
	return []*Node{Copy(apply(OpAdd, scaled, Cast(low, Uint32)))}
}

// Positions implements [Positional].
func (r Reduce) Positions(run *Node, _ int) Interval {
	if !r.Folds[0].Arg {
		return Unbounded
	}
	return run.In[1].Interval()
}

// Merge implements [Merger].
func (r Reduce) Merge(later Algorithm) Algorithm {
	return Reduce{Folds: slices.Concat(r.Folds, later.(Reduce).Folds)}
}

// Follows implements [Divisible].
func (Reduce) Follows(run *Node) [][]int {
	follows := followAxes(run, run.Job.Axes)
	for _, axes := range follows {
		kept := 0
		for i, axis := range axes {
			if axis != Whole {
				axes[i], kept = kept, kept+1
			}
		}
	}
	return follows
}

// Partition implements [Partitioner].
func (r Reduce) Partition(run *Node) *Partition {
	fold := r.Folds[0] // only the planner merges reductions
	return overColumns(run, fold, func(in []*Node) []*Node {
		job := *run.Job
		kept, _ := job.Axes.Split(in[0].Shape)
		job.Results = []Result{{Type: fold.Result(), Shape: kept}}
		_, results := Run(job, in, nil)
		if !fold.Arg {
			return results
		}
		extreme := fold
		extreme.Arg = false
		return []*Node{Reduction(extreme, in[0], job.Axes), results[0]}
	})
}

// Reduction folds x over some axes, none of them empty, and drops them.
func Reduction(fold Fold, x *Node, axes Axes) *Node {
	if x.Class == ReshapeNode && axes == AllAxes(len(x.Shape)) {
		x = x.In[0]
		axes = AllAxes(len(x.Shape))
	}
	kept, reduced := axes.Split(x.Shape)
	fused := []*Node{x}
	if fold.Arg {
		var coordinates []Coordinate
		for axis := range x.Shape {
			if axes.Has(axis) {
				coordinates = append(coordinates, Coordinate{Step: 1, Axis: axis})
			}
		}
		fused = append(fused, View(Iota(reduced...), x.Shape, coordinates))
	}
	job := Job{
		Algorithm: Reduce{Folds: []Fold{fold}},
		Axes:      axes,
		Unordered: true,
		Results:   []Result{{Type: fold.Result(), Shape: kept}},
	}
	if fold.Func != nil {
		job.Faults = fold.Func.Faults
	}
	_, results := Run(job, fused, nil)
	return results[0]
}
