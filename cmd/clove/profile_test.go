package main

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/check"
)

func TestEvalProfileLeavesStandardOutputToTheResult(t *testing.T) {
	t.Chdir(t.TempDir())
	got := clove("eval", "--device", "host", "--trace", "t.json", "x = arange(1000); sum(x*x)")
	if got.status != exitSuccess || got.stdout != "332833500\n" || !strings.Contains(got.stderr, "sum(arange*arange) over 1000 int64") {
		t.Errorf("got %+v", got)
	}
	var trace struct{ TraceEvents []struct{ Name string } }
	data, err := os.ReadFile("t.json")
	if err != nil || json.Unmarshal(data, &trace) != nil || !slices.Contains(trace.TraceEvents, struct{ Name string }{"sum(arange*arange)"}) {
		t.Errorf("the trace is %s, %v", data, err)
	}

	got = clove("eval", "--device", "host", "--trace", "missing/t.json", "1 + arange(2)")
	if got.status != exitFailure || got.stdout != "" || !strings.Contains(got.stderr, "cannot write missing/t.json") {
		t.Errorf("with no folder for the trace: %+v", got)
	}
	got = clove("eval", "--device", "host", "--trace", "failed.json", "1 +")
	if _, err := os.Stat("failed.json"); got.status != exitFailure || err == nil {
		t.Errorf("with a bad formula: %+v, and for the trace %v", got, err)
	}
}

func TestEvalPrintsJSON(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"arange(6).reshape(2, 3).astype(uint8)"}, `"results":[{"dtype":"uint8","shape":[2,3],"values":[[0,1,2],[3,4,5]]}]`},
		{[]string{"any(arange(1))"}, `"results":[{"dtype":"bool","shape":[],"values":false}]`},
		{[]string{"(arange(3) - 1) / 0"}, `"values":["-Infinity","NaN","Infinity"]`},
		{[]string{"arange(2) + 0.5j"}, `"values":[[0,0.5],[1,0.5]]`},
		{[]string{"zeros((2, 0))"}, `"values":[[],[]]`},
		{[]string{"-o", "a.npy", "arange(3)"}, `"file":"a.npy","results":[{"dtype":"int64","shape":[3]}]`},
		{[]string{"--explain", "arange(3)"}, `"steps":"step 1 of 1`},
	} {
		got := clove(append([]string{"eval", "--device", "host", "--json"}, c.args...)...)
		if got.status != exitSuccess || !json.Valid([]byte(got.stdout)) || !strings.Contains(got.stdout, c.want) {
			t.Errorf("%q: got %+v, want %s", c.args, got, c.want)
		}
	}
	if got := clove("eval", "--device", "host", "--json", "arange(2e6)"); got.status != exitFailure || got.stdout != "" || !strings.Contains(got.stderr, "-o") {
		t.Errorf("a large result: %+v", got)
	}

	var report struct{ Profile check.Profile }
	got := clove("eval", "--device", "host", "--json", "--profile", "arange(100) * 2")
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil {
		t.Fatal(err, got)
	}
	if p := report.Profile; len(p.Kernels) != 1 || p.Kernels[0].Bytes != 800 || p.Downloads.Bytes != 800 {
		t.Errorf("the profile is %+v", p)
	}
}
