package gonummat_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/clove/clove/gonummat"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func counting(n int) []float64 {
	xs := make([]float64, n)
	for i := range xs {
		xs[i] = float64(i) + 0.1
	}
	return xs
}

// hilbert stores nothing.
type hilbert struct{ rows, columns int }

func (h hilbert) Dims() (int, int)  { return h.rows, h.columns }
func (hilbert) At(i, j int) float64 { return 1 / float64(i+j+1) }
func (h hilbert) T() mat.Matrix     { return mat.Transpose{Matrix: h} }

func TestEveryKindOfMatrixGoesThereAndBack(t *testing.T) {
	dev, dense := ndtest.Device(t), mat.NewDense(4, 5, counting(20))
	column := dense.ColView(2)
	for name, m := range map[string]mat.Matrix{
		"dense": dense, "transposed": dense.T(), "block": dense.Slice(1, 3, 1, 4), "transposed block": dense.Slice(1, 3, 1, 4).T(),
		"first rows": dense.Slice(0, 2, 0, 5), "column": column, "transposed column": column.T(), "row": dense.RowView(1),
		"symmetric": mat.NewSymDense(3, counting(9)), "triangular": mat.NewTriDense(3, mat.Lower, counting(9)).T(),
		"banded": mat.NewBandDense(4, 5, 1, 1, counting(12)), "diagonal": dense.DiagView(), "own type": hilbert{2, 3},
		"empty": &mat.Dense{}, "no rows": hilbert{0, 3},
	} {
		a, err := gonummat.FromMatrix(dev, m)
		rows, columns := m.Dims()
		if err != nil || !slices.Equal(a.Shape(), []int{rows, columns}) {
			t.Fatalf("%s: got the shape %v and the error %v", name, a.Shape(), err)
		}
		for i, got := range ndtest.Get[float64](t, dev, a) {
			if want := m.At(i/columns, i%columns); got != want {
				t.Errorf("%s: element %d is %v, want %v", name, i, got, want)
			}
		}
		back, err := gonummat.ToDense(t.Context(), dev, a)
		if err != nil || back.IsEmpty() != (rows == 0) || rows > 0 && !mat.Equal(back, m) {
			t.Errorf("%s: got back %v, %v", name, back, err)
		}
	}
}

func TestVectorsHaveOneAxis(t *testing.T) {
	dev, dense := ndtest.Device(t), mat.NewDense(3, 2, []float64{1, 2, 3, 4, 5, 6})
	for _, c := range []struct {
		v    mat.Vector
		want []float64
	}{
		{dense.ColView(1), []float64{2, 4, 6}}, {dense.RowView(1), []float64{3, 4}},
		{dense.ColView(0).(*mat.VecDense).TVec(), []float64{1, 3, 5}}, {&mat.VecDense{}, nil},
	} {
		a, err := gonummat.FromVector(dev, c.v)
		if err != nil {
			t.Fatal(err)
		}
		back, err := gonummat.ToVecDense(t.Context(), dev, a)
		if err != nil || !slices.Equal(back.RawVector().Data, c.want) {
			t.Errorf("got %v, %v, want %v", back, err, c.want)
		}
	}
}

func TestComplexMatricesKeepTheirConjugates(t *testing.T) {
	dev, dense := ndtest.Device(t), mat.NewCDense(2, 3, []complex128{1 + 1i, 2, 3i, 4, 5 - 2i, 6})
	for i, m := range []mat.CMatrix{dense, dense.H(), dense.T(), dense.Slice(0, 2, 1, 3), &mat.CDense{}} {
		a, err := gonummat.FromCMatrix(dev, m)
		if err != nil {
			t.Fatal(err)
		}
		if back, err := gonummat.ToCDense(t.Context(), dev, a); err != nil || !mat.CEqual(back, m) {
			t.Errorf("matrix %d: got back %v, %v", i, back, err)
		}
	}
}

func TestNarrowTypesAreWidened(t *testing.T) {
	dev := ndtest.Device(t)
	for _, a := range []*nd.Array{ndtest.From(t, dev, []float32{1, -2}, 2, 1), ndtest.From(t, dev, []int16{1, -2}, 2, 1)} {
		if got, err := gonummat.ToDense(t.Context(), dev, a); err != nil || !mat.Equal(got, mat.NewDense(2, 1, []float64{1, -2})) {
			t.Errorf("%v: got %v, %v", a.DType(), got, err)
		}
	}
	if got, err := gonummat.ToCDense(t.Context(), dev, ndtest.From(t, dev, []complex64{1 - 2i}, 1, 1)); err != nil || got.At(0, 0) != 1-2i {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestMistakesAreErrors(t *testing.T) {
	ctx, dev := t.Context(), ndtest.Device(t)
	errorOf := func(_ any, err error) error { return err }
	for says, err := range map[string]error{
		"matrix is nil":   errorOf(gonummat.FromMatrix(dev, (*mat.Dense)(nil))),
		"vector is nil":   errorOf(gonummat.FromVector(dev, nil)),
		"CMatrix: the":    errorOf(gonummat.FromCMatrix(dev, nil)),
		"device is nil":   errorOf(gonummat.FromMatrix(nil, hilbert{1, 1})),
		"operand is nil":  errorOf(gonummat.ToDense(ctx, dev, nil)),
		"shape is (3)":    errorOf(gonummat.ToDense(ctx, dev, nd.Full(1.0, 3))),
		"shape is (3, 1)": errorOf(gonummat.ToVecDense(ctx, dev, nd.Full(1.0, 3, 1))),
		"use ToCDense":    errorOf(gonummat.ToDense(ctx, dev, nd.Full(1i, 2, 2))),
	} {
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func Example() {
	ctx := context.Background()
	dev, err := nd.Open("host")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	a, err := gonummat.FromMatrix(dev, mat.NewDense(3, 2, []float64{1, 0, 1, 1, 1, 2}))
	if err != nil {
		log.Fatal(err)
	}
	gram, err := gonummat.ToDense(ctx, dev, nd.MatMul(a.T(), a))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.0f\n", mat.Det(gram))
	// Output: 6
}
