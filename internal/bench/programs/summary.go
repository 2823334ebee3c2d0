package programs

import (
	"context"
	"errors"
	"math"

	"github.com/clove/clove/nd"
)

// Summary is enough of a result to compare it with another library's.
type Summary struct {
	DType string `json:"dtype"`
	Shape []int  `json:"shape"`
	// Magnitude is the mean of the absolute values.
	Magnitude float64 `json:"magnitude"`
	// Samples are evenly spaced elements.
	Samples []float64 `json:"samples"`
}

// samples is about the number in a summary. It is prime, so that they do not line up with rows.
const samples = 17

func summarise(ctx context.Context, dev *nd.Device, a *nd.Array) (Summary, error) {
	s, flat, step := Summary{DType: a.DType().String(), Shape: append([]int{}, a.Shape()...)}, a.Reshape(-1), a.Size()/samples|1
	var err error
	if s.Samples, err = nd.Get[float64](ctx, dev, flat.Slice("?::?", step/2, step).AsType(nd.Float64)); err != nil {
		return s, err
	}
	if s.Magnitude, err = nd.Scalar[float64](ctx, dev, nd.Mean(nd.Abs(flat.AsType(nd.Float64)))); err != nil {
		return s, err
	}
	if math.IsNaN(s.Magnitude) || math.IsInf(s.Magnitude, 0) {
		return s, errors.New("a result is not finite")
	}
	return s, nil
}
