package main

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/clove/clove/internal/ndtest"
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
		trial.plain()
		result, err := trial.run()
		if err != nil {
			t.Fatalf("%s: %v", w.name, err)
		}
		if err := trial.check(result); err != nil {
			t.Errorf("%s: %v", w.name, err)
		}
		if result != nil && trial.check(ndtest.Eval(t, dev, nd.OnesLike(result))) == nil {
			t.Errorf("%s accepts a wrong result", w.name)
		}
	}
}

func TestBenchRefusesBadUsage(t *testing.T) {
	for cause, args := range map[string][]string{`no workload "axpy"`: {"bench", "axpy"}, "--log2n": {"bench", "--log2n", "64"}} {
		if got := clove(args...); got.status != exitUsage || !strings.Contains(got.stderr, cause) {
			t.Errorf("%v: %+v", args, got)
		}
	}
}
