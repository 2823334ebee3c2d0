package fallback

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine/opencl"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/testdriver"
)

func TestEachQuestionHasAStepOfItsKindAndNoFloat64(t *testing.T) {
	limits := opencl.Profile{
		Target: skeleton.Target{Tier: skeleton.GPU, GroupSize: 256, LocalBytes: 32 << 10, ArgumentBytes: 1024}, Traits: cl.Traits{Float64: true},
	}.Limits()
	for k, question := range questions {
		var walk plan.Walk
		walk.Visit(outputsOf(question()))
		steps := walk.Plan(limits).Steps
		if !slices.ContainsFunc(steps, func(s plan.Step) bool { return kindOf(&s.Stage) == k }) ||
			slices.ContainsFunc(steps, func(s plan.Step) bool { return s.NeedsDouble() }) {
			t.Errorf("the question for %s has no such step, or one with float64", k)
		}
	}
}

func TestTestedDriverKnowsAllAnswersAndIsNotWrapped(t *testing.T) {
	d := cltest.Device(t)
	if d.Traits().Simulator || !Tested(d) {
		t.Skip("needs a tested driver that is no simulator")
	}
	if reasons, err := Failures(t.Context(), d); err != nil || len(reasons) > 0 {
		t.Errorf("got %q, %v", reasons, err)
	}
	e := cltest.Keep(opencl.Open(d))(t)
	if _, wrapped := Wrap(e).(*Engine); wrapped && d.Traits().Float64 {
		t.Error("the engine is wrapped")
	}
}

func TestVerdictIsKeptOnDisk(t *testing.T) {
	if os.Getenv("CLOVE_TUNING") != "" {
		t.Skip("brings its own driver")
	}
	if !(testdriver.Proxy{Version: "99.0", Replace: "clove_combine(CLOVE_ARGS, a, b)", With: "clove_combine(CLOVE_ARGS, b, b)"}).InChild(t, "CLOVE_CACHE="+t.TempDir()) {
		return
	}
	d := cltest.Device(t)
	for _, wantRun := range []bool{true, false} {
		verdicts.Clear()
		trial := trial{device: d}
		for k, want := range map[kind]string{"reductions": "the driver gets reductions wrong", "searches": ""} {
			if reason, err := trial.verdict(t.Context(), k); reason != want || err != nil {
				t.Errorf("%s: got %q, %v", k, reason, err)
			}
		}
		if ran := trial.engine != nil; ran != wantRun {
			entries, _ := filepath.Glob(filepath.Join(cl.CacheDir(), "*"))
			t.Errorf("the kernels ran: %v, with %d entries in the cache", ran, len(entries))
		}
		trial.close()
	}
}
