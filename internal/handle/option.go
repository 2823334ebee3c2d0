package handle

import "github.com/clove/clove/internal/compile/graph"

// SpaceOption lies behind nd's type of the same name.
type SpaceOption interface{ applySpace(*Options) }

// HistogramOption lies behind nd's type of the same name.
type HistogramOption interface{ applyHistogram(*Options) }

// Options are those of evenly spaced numbers or of a histogram.
type Options struct {
	NoEndpoint bool
	Weights    *Expr
	Ends       *Ends
}

// ApplySpace sets an option that is not nil.
func (o *Options) ApplySpace(option SpaceOption) { option.applySpace(o) }

// ApplyHistogram sets an option that is not nil.
func (o *Options) ApplyHistogram(option HistogramOption) { option.applyHistogram(o) }

// NoEndpoint is the option that leaves the stop out.
type NoEndpoint struct{}

func (NoEndpoint) applySpace(o *Options) { o.NoEndpoint = true }

// Weights is the option that weighs a histogram's samples.
type Weights Expr

func (w Weights) applyHistogram(o *Options) { o.Weights = (*Expr)(&w) }

// Ends is the option that gives the ends of a range as real scalars of any type, in place of the
// float64 arguments. A formula needs it, since NumPy computes in the type of the ends.
type Ends struct {
	Low, High *graph.Node
	// Edges receives those of a histogram's bins.
	Edges *graph.Node
}

func (e *Ends) applySpace(o *Options)     { o.Ends = e }
func (e *Ends) applyHistogram(o *Options) { o.Ends = e }
