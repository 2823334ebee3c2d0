package capture

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/child"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/nd"
)

func bytesOf[T any](values ...T) []byte {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	return data
}

func arrayOf[T any](values ...T) *Array {
	dtype, err := nd.DTypeOf[T]()
	if err != nil {
		panic(err)
	}
	return &Array{dtype, []int{len(values)}, bytesOf(values...)}
}

func stray(t *testing.T, how int32, at int64) *Launch {
	t.Helper()
	source, err := os.ReadFile("testdata/stray.cl")
	if err != nil {
		t.Fatal(err)
	}
	return &Launch{Source: string(source), Kernel: "stray", Global: []int{1}, Local: []int{1}, Args: []Arg{
		{Name: "x", Kind: Buffer, Size: 4, Data: arrayOf[float32](1, 2, 3)},
		{Name: "y", Kind: Buffer, Size: 4, Data: arrayOf[float32](4, 5, 6)},
		{Name: "none", Kind: Null},
		{Name: "at", Kind: Value, Bytes: bytesOf(at)},
		{Name: "how", Kind: Value, Bytes: bytesOf(how)},
	}}
}

func replayOn(t *testing.T, d *cl.Device, l *Launch, o Options) *Run {
	t.Helper()
	var stderr strings.Builder
	o.Stderr = &stderr
	runs, err := Replay(t.Context(), []*cl.Device{d}, l, o)
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(stderr.String(), "goroutine") {
		t.Errorf("a crash dump reached the user:\n%s", &stderr)
	}
	return runs[0]
}

func wantFinding(t *testing.T, run *Run, kind FindingKind, argument, text string) {
	t.Helper()
	t.Log(run.Findings)
	if !Failed([]*Run{run}) || !slices.ContainsFunc(run.Findings, func(p Finding) bool {
		return p.Kind == kind && p.Argument == argument && strings.Contains(p.Summary, text)
	}) {
		t.Errorf("got %+v, want %s of %q with %q", run.Findings, kind, argument, text)
	}
	if (run.Results == nil) != (Finding{Kind: kind}).spoilsResults() {
		t.Errorf("after %s the results are %v", kind, run.Results)
	}
}

func TestKernelWithinBoundsHasNoFinding(t *testing.T) {
	run := replayOn(t, cltest.DeviceOnce(t), stray(t, 0, 2), Options{})
	if Failed([]*Run{run}) || run.Results[0] != nil || !slices.Equal(run.Results[1].Bytes, bytesOf[float32](4, 5, 1)) {
		t.Errorf("got %+v", run)
	}
}

func TestWriteNextToABufferNamesTheElement(t *testing.T) {
	d := cltest.DeviceOnce(t)
	for name, c := range map[string]struct {
		how int32
		at  int64
	}{"after": {0, 3}, "before": {0, -1}, "guard to guard": {1, 3}, "scaling": {2, 1000}, "the filler itself": {6, 3}} {
		t.Run(name, func(t *testing.T) {
			run, verb := replayOn(t, d, stray(t, c.how, c.at), Options{}), "wrote"
			if c.how == 2 && d.Traits().Simulator {
				verb = "read" // which comes first
			}
			wantFinding(t, run, OutOfBounds, "y", fmt.Sprintf("kernel stray %s out of bounds: y[%d], and y has 3 elements", verb, c.at))
		})
	}
}

func TestFarWriteIsAFailureOfTheKernel(t *testing.T) {
	d := cltest.DeviceOnce(t)
	if d.Traits().Kind != cl.CPU || runtime.GOOS != "linux" {
		run := replayOn(t, d, stray(t, 0, 1<<34), Options{})
		if t.Log(run.Findings); !Failed([]*Run{run}) || !strings.Contains(run.Findings[0].Summary, "out of bounds") {
			t.Errorf("got %+v", run.Findings)
		}
		return
	}
	// Without fences, a write at such a distance often lands in memory that is mapped.
	for _, at := range []int64{100_000, -1 << 31} {
		wantFinding(t, replayOn(t, d, stray(t, 0, at), Options{}), OutOfBounds, "y", fmt.Sprintf("out of bounds: y[%d]", at))
	}
	wantFinding(t, replayOn(t, d, stray(t, 0, 1<<58), Options{}), OutOfBounds, "", "kernel stray")
	wantFinding(t, replayOn(t, d, stray(t, 5, 1), Options{}), OutOfBounds, "none", "null pointer")
}

func TestReadNextToABufferNamesTheArgument(t *testing.T) {
	wantFinding(t, replayOn(t, cltest.DeviceOnce(t), stray(t, 3, 3), Options{}), OutOfBounds, "x", "kernel stray read out of bounds")
}

func TestChangeOfAConstBufferIsReported(t *testing.T) {
	wantFinding(t, replayOn(t, cltest.DeviceOnce(t), stray(t, 4, 1), Options{}), OutOfBounds, "x", "changed x[1], which is read-only")
}

func TestTypeOfAnotherSizeIsRefused(t *testing.T) {
	l := stray(t, 0, 0)
	l.Args[3].Bytes = bytesOf[int32](0)
	wantFinding(t, replayOn(t, cltest.DeviceOnce(t), l, Options{}), Build, "", "long at has 8 bytes here, and 4 in the launch")
}

func TestLongKernelIsStopped(t *testing.T) {
	d := cltest.DeviceOnce(t)
	if d.Traits().Kind != cl.CPU {
		t.Skip("a GPU may not let go of a kernel")
	}
	// On a busy machine the limit may pass at an earlier step.
	wantFinding(t, replayOn(t, d, stray(t, 7, 1<<38), Options{Timeout: time.Second}), Hang, "", "did not finish within 1s")
}

func TestRaceOnAGPUIsReported(t *testing.T) {
	d := cltest.DeviceOnce(t)
	if d.Traits().Kind != cl.GPU {
		t.Skip("only a GPU is sure to vary the order of its work-groups")
	}
	l := stray(t, 0, 0)
	l.Kernel, l.Global, l.Local = "tickets", []int{1 << 20}, []int{64}
	l.Args = []Arg{{Name: "next", Kind: Buffer, Data: arrayOf[int32](0)}, {Name: "order", Kind: Buffer, Data: arrayOf(make([]int32, 1<<20)...)}}
	wantFinding(t, replayOn(t, d, l, Options{}), Unstable, "order", "order changed between launch 1 and launch")
}

func TestRepeatsTellARaceFromAStrayRead(t *testing.T) {
	l := &Launch{Kernel: "k", Args: []Arg{{Name: "out"}}}
	for name, c := range map[string]struct {
		result    func(launch int, flipped func(int) bool) bool
		tolerance float64
		kind      FindingKind
		text      string
	}{
		"steady":       {result: func(int, func(int) bool) bool { return false }},
		"third launch": {func(n int, _ func(int) bool) bool { return n == 3 }, 0, Unstable, "launch 1 and launch 3: 1 of 2 elements differ\nfirst: out[1] is 2, not 1"},
		"tolerated":    {result: func(n int, _ func(int) bool) bool { return n == 3 }, tolerance: 1},
		"race":         {func(n int, _ func(int) bool) bool { return n > 1 && n != 4 }, 0, Unstable, "launch 1 and launch 2"},
		"stray read":   {func(_ int, flipped func(int) bool) bool { return flipped(1) }, 0, OutOfBounds, "out[1] depends on the memory just outside b"},
	} {
		launches := 0
		findings, err := repeater{l, Tolerance{ATol: c.tolerance}, func(flipped func(int) bool) ([]*Array, error) {
			if launches++; c.result(launches, flipped) {
				return []*Array{arrayOf[int32](0, 2)}, nil
			}
			return []*Array{arrayOf[int32](0, 1)}, nil
		}, [][]string{{"a"}, {"b"}}}.repeat(3)
		if err != nil || len(findings) != min(len(c.kind), 1) ||
			c.kind != "" && (findings[0].Kind != c.kind || !strings.Contains(findings[0].Summary, c.text)) {
			t.Errorf("%s: got %+v, %v", name, findings, err)
		}
	}
}

func TestCrashIsTheKernelsOnlyOnceItRuns(t *testing.T) {
	crash := &child.Crash{Signal: "SIGSEGV", Reason: "segmentation violation", Dump: "goroutine 1"}
	for during, want := range map[phase]string{
		running:  "kernel k crashed with SIGSEGV (segmentation violation); it probably went out of bounds, which Oclgrind can locate",
		building: "the driver crashed with SIGSEGV (segmentation violation) while building",
	} {
		if got := ending(crash, during, "k"); *got != (Finding{Kind: Crash, Summary: want}) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestUnsupportedFailsOnlyIfNothingRan(t *testing.T) {
	lacking, good := &Run{Unsupported: "no images"}, &Run{Results: []*Array{}}
	if Failed([]*Run{lacking, good}) || !Failed([]*Run{lacking}) {
		t.Error("wrong verdict")
	}
}
