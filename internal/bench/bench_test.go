package bench

import (
	"bytes"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func TestEveryWorkloadPassesItsCheckAndRefusesAWrongResult(t *testing.T) {
	dev, err := nd.Open("host")
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	s := newStage(t.Context(), dev, 13)
	for _, w := range workloads {
		trial := w.prepare(s)
		if trial.run == nil {
			continue
		}
		trial.plain()
		result, err := trial.run()
		if err != nil {
			t.Fatalf("%s: %v", w.name, err)
		}
		if err := trial.check(result); err != nil {
			t.Errorf("%s: %v", w.name, err)
		}
		if result == nil {
			continue
		}
		wrong, err := nd.Empty(dev, result.DType(), result.Shape()...)
		if err == nil {
			err = nd.WriteBytes(t.Context(), wrong, bytes.Repeat([]byte{1}, wrong.Size()*wrong.DType().Size()))
		}
		if err != nil {
			t.Fatal(err)
		}
		if trial.check(wrong) == nil {
			t.Errorf("%s accepts a wrong result", w.name)
		}
	}
}

func TestSweepRefusesAWrongResult(t *testing.T) {
	host, err := nd.Open("host")
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	s := sweep{t.Context(), host, host}
	tiny := sweepCase{Formula: "x / 1e6", Inputs: []Input{of(nd.Float32, 9)}}
	if s.check(tiny, ndtest.Eval(t, host, nd.Full(float32(0), 9))) == nil {
		t.Error("zeros pass for small numbers")
	}
	for _, dtype := range []nd.DType{nd.Float32, nd.Complex64, nd.Int64} {
		c := sweepCase{Formula: "x + x", Inputs: []Input{of(dtype, 3*sampleSize)}}
		result, err := s.result(c)
		if err != nil || s.check(c, result) != nil {
			t.Fatalf("%v: %v, %v", dtype, err, s.check(c, result))
		}
		if s.check(c, ndtest.Eval(t, host, result.Reshape(3, -1))) == nil {
			t.Errorf("%v: a wrong shape passes", dtype)
		}
		last := result.Slice("-1:")
		wrong := nd.Add(last, 1)
		if dtype == nd.Complex64 {
			wrong = nd.Conj(last)
		}
		if err := nd.Assign(t.Context(), last, wrong); err != nil || s.check(c, result) == nil {
			t.Errorf("%v: a wrong last element passes (%v)", dtype, err)
		}
	}
}
