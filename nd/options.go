package nd

// Axis is the option that names the one axis to work along. A negative axis counts
// from the last.
type Axis int

// ReduceOption is an option of every reduction: [Axis], [Axes] or [KeepDims].
// Without an axis a reduction covers all the elements.
type ReduceOption interface {
	SumOption
	NormOption
	anyReduction()
}

// SumOption is an option of a sum, product or mean: a [ReduceOption], or a [DType]
// in which to accumulate and give the result.
type SumOption interface {
	VarOption
	anySum()
}

// VarOption is an option of a variance or deviation: a [SumOption], or [DDOF].
type VarOption interface{ applyVar(*reduction) }

// NormOption is an option of [Norm]: a [ReduceOption], or [Ord].
type NormOption interface{ applyNorm(*reduction) }

// Axes is the option that names several axes to reduce. With none, nothing is
// reduced.
func Axes(axes ...int) ReduceOption {
	return reduceOption(func(r *reduction) { r.axes, r.hasAxes = axes, true })
}

// KeepDims is the option that leaves each reduced axis with length 1, so that the
// result broadcasts against the operand.
var KeepDims ReduceOption = reduceOption(func(r *reduction) { r.keepDims = true })

// DDOF is the option that takes degrees of freedom from a variance's divisor. With
// 1 it is the variance of a sample.
type DDOF float64

// Ord is the option that chooses a norm, as NumPy's ord does.
type Ord float64

type reduceOption func(*reduction)

func (o reduceOption) applyVar(r *reduction)  { o(r) }
func (o reduceOption) applyNorm(r *reduction) { o(r) }
func (reduceOption) anySum()                  {}
func (reduceOption) anyReduction()            {}

func (a Axis) applyVar(r *reduction)  { r.axes, r.hasAxes = []int{int(a)}, true }
func (a Axis) applyNorm(r *reduction) { a.applyVar(r) }
func (Axis) anySum()                  {}
func (Axis) anyReduction()            {}

func (d DType) applyVar(r *reduction) { r.dtype = d.t() }
func (DType) anySum()                 {}

func (d DDOF) applyVar(r *reduction) { r.ddof = float64(d) }

func (o Ord) applyNorm(r *reduction) { r.ord, r.hasOrd = float64(o), true }
