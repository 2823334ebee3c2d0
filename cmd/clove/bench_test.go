package main

import (
	"bytes"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func TestBenchReportsTheChosenWorkloadsAsJSON(t *testing.T) {
	got := clove("bench", "--json", "--log2n", "6", "sum", "axpby")
	var rows []measurement
	if err := json.Unmarshal([]byte(got.stdout), &rows); err != nil || got.status != exitSuccess {
		t.Fatalf("%v: %+v", err, got)
	}
	if len(rows) != 2 || rows[0].Name != "sum" || rows[1].Name != "axpby" || math.Abs(rows[1].Gbps*rows[1].Ms*1e6-12*64) > 1e-6 {
		t.Errorf("got %+v", rows)
	}
}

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

func benchRows(t *testing.T, args ...string) (rows []measurement) {
	t.Helper()
	got := clove(append([]string{"bench", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(got.stdout), &rows); err != nil || got.status != exitSuccess {
		t.Fatalf("%v: %+v", err, got)
	}
	return rows
}

func TestBenchTimesKernelsByHandAndALaterProcessOnADriver(t *testing.T) {
	ndtest.Driver(t)
	names := []string{"mandelbrot-c", "nbody-c"}
	if os.Getenv("CLOVE_TUNING") == "" {
		names = append(names, "later-result")
	}
	rows := benchRows(t, append([]string{"--log2n", "6"}, names...)...)
	if len(rows) != len(names) || slices.ContainsFunc(rows, func(m measurement) bool { return m.Ms < 1e-4 }) {
		t.Errorf("got %+v", rows)
	}
}

func TestBenchSaysWhichWorkloadsNeedADriver(t *testing.T) {
	if got := clove("bench", "--device", "host", "--log2n", "6", "first-result"); got.status != exitFailure || !strings.Contains(got.stderr, "OpenCL") {
		t.Errorf("got %+v", got)
	}
}

func TestEveryCaseOfTheSweepRunsAndDescribesItself(t *testing.T) {
	listed, rows := benchRows(t, "--device=host", "--sweep", "--log2n=8", "--list"), benchRows(t, "--device=host", "--sweep", "--log2n=8")
	if len(rows) != len(listed) || len(rows) < 200 {
		t.Fatalf("%d cases were timed, and %d listed", len(rows), len(listed))
	}
	for _, m := range rows {
		if m.Ms <= 0 || m.Formula == "" || len(m.Inputs) == 0 {
			t.Errorf("got %+v", m)
		}
	}
}

func TestSweepChoosesByFamily(t *testing.T) {
	rows := benchRows(t, "--device=host", "--sweep", "--log2n=30", "--list", "pairwise", "sum/float32[2^10]")
	if len(rows) != 3 || rows[0].Formula != "sum(x)" || !slices.Equal(rows[1].Inputs[0].Shape, []int{8192, 3}) {
		t.Errorf("got %+v", rows)
	}
}

func TestSweepRefusesAWrongResult(t *testing.T) {
	host, err := nd.Open("host")
	if err != nil {
		t.Fatal(err)
	}
	defer host.Close()
	s := sweep{t.Context(), host, host}
	tiny := sweepCase{Formula: "x / 1e6", Inputs: []input{of(nd.Float32, 9)}}
	if s.check(tiny, ndtest.Eval(t, host, nd.Full(float32(0), 9))) == nil {
		t.Error("zeros pass for small numbers")
	}
	for _, dtype := range []nd.DType{nd.Float32, nd.Complex64, nd.Int64} {
		c := sweepCase{Formula: "x + x", Inputs: []input{of(dtype, 3*sampleSize)}}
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

func TestBenchRefusesBadUsage(t *testing.T) {
	for cause, args := range map[string][]string{
		`no workload "axpy"`: {"bench", "axpy"}, "--log2n": {"bench", "--log2n", "64"},
		`no family or case "axpy"`: {"bench", "--sweep", "axpy"}, "--plain": {"bench", "--sweep", "--plain"},
	} {
		if got := clove(args...); got.status != exitUsage || !strings.Contains(got.stderr, cause) {
			t.Errorf("%v: %+v", args, got)
		}
	}
}
