package opencl_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/formula"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine/host"
	"github.com/clove/clove/internal/engine/opencl"
	"github.com/clove/clove/internal/handle"
	"github.com/clove/clove/nd"
)

var update = flag.Bool("update", false, "write the golden files again, for their differences to be reviewed")

// The golden files say nothing of whether a result is right. They show a reviewer what a change to
// the planner or the printer does to these formulas.
var formulas = strings.Split(strings.TrimSpace(`
2*x + 3*y
sqrt(x*x + y*y) > 1
x[1:] - x[:-1]
x[::-2].astype(float16)
a.T + b.T[0]
a.T.reshape(-1)
a * exp(v)
a * (v + 1)
t = sin(a); t[1:] + t[:-1]
u = pad(a, 1, 'edge'); u[1:-1, 2:] + u[1:-1, :-2]
roll(a, 3, 1)
concatenate([x, 2*y])
x[k]
take(a, k, 0, mode='clip')
arange(1000) % 7
sum((x - y)**2)
mean(a, 0)
linalg.norm(a, axis=1)
min(x) + max(x)
argmax(a, 1)
var(a, 1)
prod(x)
e = exp(a - max(a, 1, keepdims=True)); e / sum(e, 1, keepdims=True)
g = a[k]; g - mean(g, 1, keepdims=True)
argmin(sum((a[:, None] - b)**2, 2), 1)
cumsum(x)
mean(exp(cumsum(a, 1)), 1)
cumsum(k, dtype=int32)
cumprod(a, 0)
cumsum(x, segments=k > 0, exclusive=True)
sort(abs(x))
argsort(a, 1)
top_k(x, 3)[1]
searchsorted(x, y)
partition_by(x, x > 0)[0]
histogram(x, 10, (0, 1))[0]
sum_by_key(k, x, 10)
a @ b.T + a @ b.T
(2*a) @ v
maximum((a.T * x[:500]) @ b + v, 0)
`), "\n")

type standIn struct{ bytes int }

func (s *standIn) Bytes() int { return s.bytes }

func array(t graph.Type, shape ...int) *graph.Node {
	return new(graph.ArrayOf(&standIn{t.Size() * graph.Count(shape)}, t, shape))
}

func planOf(t *testing.T, text string, limits plan.Limits) *plan.Plan {
	t.Helper()
	vars := formula.Vars{}
	for name, n := range map[string]*graph.Node{
		"x": array(graph.Float32, 100_000), "y": array(graph.Float32, 100_000), "k": array(graph.Int32, 100_000),
		"a": array(graph.Float32, 500, 64), "b": array(graph.Float32, 500, 64), "v": array(graph.Float32, 64),
	} {
		vars[name] = nd.Expr(handle.ExprOf(n))
	}
	e := formula.Expr(text, vars)
	if err := e.Err(); err != nil {
		t.Fatal(err)
	}
	var w plan.Walk
	w.Visit([]plan.Output{{Value: handle.Expr(e).Node()}})
	return w.Plan(limits)
}

func compareWithGolden(t *testing.T, file string, describe func(formula string) string) {
	t.Helper()
	var got strings.Builder
	for _, text := range formulas {
		fmt.Fprintf(&got, "=== %s\n%s\n", text, describe(text))
	}
	if file = "testdata/" + file; *update {
		if err := os.WriteFile(file, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("%s differs; if that is meant, run the test with -update:\n%s", file, diff)
	}
}

var (
	traits  = cl.Traits{Float64: true}
	targets = []skeleton.Target{
		{Tier: skeleton.CPU, Units: 16, GroupSize: 4096, LocalBytes: 512 << 10},
		{Tier: skeleton.GPU, Units: 60, GroupSize: 256, LocalBytes: 64 << 10},
		{Tier: skeleton.NVIDIA, Units: 132, GroupSize: 1024, LocalBytes: 48 << 10},
	}
)

func TestPlansAreTheGoldenOnes(t *testing.T) {
	all := map[string]plan.Limits{"host": host.New().Limits()}
	for _, target := range targets {
		all[target.Tier.String()] = opencl.LimitsOf(target, traits, 4096)
	}
	for name, limits := range all {
		compareWithGolden(t, "plans_"+name+".txt", func(formula string) (text string) {
			p := planOf(t, formula, limits)
			for i := range p.Steps {
				text += p.Describe(i)
			}
			return text
		})
	}
}

// printed finds a program's settings, its hooks, and the skeleton's files.
var printed = regexp.MustCompile(`(?m)^#define CLOVE_\w+ \d+\n|^#line 1 "\w+\.cl"\n|^typedef struct \{\n(?:    .*\n)*\} clove_values;\n(?s:.*?)^#line 1 "\w+\.cl"\n`)

func TestKernelsAreTheGoldenOnes(t *testing.T) {
	for _, target := range targets {
		compareWithGolden(t, "kernels_"+target.Tier.String()+".txt", func(formula string) (text string) {
			p := planOf(t, formula, opencl.LimitsOf(target, traits, 4096))
			for i := range p.Steps {
				sources, err := opencl.SourcesOf(target, traits, p, i)
				if err != nil {
					t.Fatal(err)
				}
				text += fmt.Sprintf("--- step %d\n%s", i+1, strings.Join(printed.FindAllString(sources[0], -1), ""))
			}
			return text
		})
	}
}

func TestSourceHoldsNoLengthOffsetOrScalar(t *testing.T) {
	for _, target := range targets {
		source := func(text string) string {
			sources, err := opencl.SourcesOf(target, traits, planOf(t, text, opencl.LimitsOf(target, traits, 4096)), 0)
			if err != nil {
				t.Fatal(err)
			}
			return sources[0]
		}
		for _, pair := range [][2]string{
			{"2*x[:70] + y[5:75]", "3*y[9:900] + x[:891]"},
			{"mean(a[3:50, 1:20], 1)", "mean(b[:400, 8:], 1)"},
			{"a[:40, :30] @ b[:30, :50]", "b[8:52, :34] @ a[:34, 4:58]"},
		} {
			if diff := cmp.Diff(source(pair[0]), source(pair[1])); diff != "" {
				t.Errorf("%v: %s and %s differ:\n%s", target.Tier, pair[0], pair[1], diff)
			}
		}
	}
}

func TestRowsOfAnyLengthTakeFewKernels(t *testing.T) {
	for _, target := range targets {
		sources := map[string]bool{}
		for columns := 68; columns <= 4000; columns += 52 {
			text := fmt.Sprintf("r = x[:25*%d].reshape(25, -1); r - max(r, 1, keepdims=True)", columns)
			all, err := opencl.SourcesOf(target, traits, planOf(t, text, opencl.LimitsOf(target, traits, 4096)), 0)
			if err != nil || !strings.Contains(all[0], "clove_rowwise") {
				t.Fatalf("%v: %s has no passes along rows, or fails: %v", target.Tier, text, err)
			}
			sources[all[0]] = true
		}
		if len(sources) > 5 {
			t.Errorf("%v: %d kernels", target.Tier, len(sources))
		}
	}
}

func TestADeviceWithoutFloat64IsGivenNone(t *testing.T) {
	for _, target := range targets {
		sources := func(text string) ([]string, error) {
			return opencl.SourcesOf(target, cl.Traits{}, planOf(t, text, opencl.LimitsOf(target, cl.Traits{}, 4096)), 0)
		}
		if all, err := sources("cumsum(x * 0.5)"); err != nil || strings.Contains(all[0], "double") {
			t.Errorf("%v: a sum of float32 mentions double, or fails: %v", target.Tier, err)
		}
		if all, err := sources("mean(k)"); err != nil || strings.Contains(all[0], "double") {
			t.Errorf("%v: the sum of a mean of integers mentions double, or fails: %v", target.Tier, err)
		}
	}
}
