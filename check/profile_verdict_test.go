package check

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/clove/clove/internal/diagnose/profile"
)

// terabyteDevice copies a gigabyte in a millisecond.
var terabyteDevice = deviceSpeed{copy: 1e12, launch: 5 * time.Microsecond}

func kernelTotal(name string, calls, bytes, operations int64, took time.Duration) profile.Total {
	return profile.Total{
		Work:  profile.Work{Name: name, Bytes: bytes, Operations: operations, Guessed: operations == 0},
		Calls: calls, Commands: calls, Time: took,
	}
}

func transferTotal(kind profile.Kind, bytes int64, took time.Duration) profile.Total {
	return profile.Total{Work: profile.Work{Kind: kind, Bytes: bytes}, Calls: 1, Commands: 1, Time: took}
}

func TestVerdictNamesWhatTakesMostTime(t *testing.T) {
	const ms = time.Millisecond
	type totals = []profile.Total
	streaming, heavy := kernelTotal("a + b", 1, 9e9, 1e9, 10*ms), kernelTotal("own", 1, 1e9, 0, 30*ms)
	for name, c := range map[string]struct {
		record profile.Record
		bound  Bound
		says   string
	}{
		"streaming":         {profile.Record{Totals: totals{streaming}}, BoundByMemory, "90% of the copy bandwidth"},
		"own, in place":     {profile.Record{Totals: totals{kernelTotal("scale", 1, 45e8, 0, 10*ms)}}, BoundByMemory, "45%"},
		"sort":              {profile.Record{Totals: totals{kernelTotal("sort(a)", 1, 1e9, 1e8, 10*ms)}}, BoundByMemory, "several passes"},
		"heavy formula":     {profile.Record{Totals: totals{kernelTotal("sin(a)", 1, 1e9, 1e11, 10*ms)}}, BoundByArithmetic, "only 10%"},
		"next to no data":   {profile.Record{Totals: totals{kernelTotal("sin(a)", 1, 8, 1e11, 10*ms)}}, BoundByArithmetic, "only <0.1%"},
		"the longer of two": {profile.Record{Totals: totals{streaming, heavy}}, BoundByArithmetic, "(75% of the work)"},
		"both directions": {
			profile.Record{Totals: totals{streaming, transferTotal(profile.Upload, 1e8, 6*ms), transferTotal(profile.Download, 1e8, 6*ms)}},
			BoundByTransfers, "200 MB took 12 ms",
		},
		// The device's clock sees 2 ms of these, but launching them takes 50.
		"short kernels": {profile.Record{Totals: totals{streaming, kernelTotal("a*k", 10000, 1e7, 1e6, 2*ms)}}, BoundByLaunches, "10000 did little"},
		"long build":    {profile.Record{Totals: totals{streaming}, Builds: 1, Building: 300 * ms}, BoundByMemory, "Building dominates: it took 300 ms"},
		"short build":   {profile.Record{Totals: totals{streaming}, Builds: 1, Building: 9 * ms}, BoundByMemory, "Bound by memory"},
		"idle":          {profile.Record{Totals: totals{streaming}, Elapsed: 100 * ms}, BoundByMemory, "90% of the elapsed time went elsewhere"},
		"nothing":       {profile.Record{}, "", "No kernel or transfer ran"},
		"untimed":       {profile.Record{Totals: totals{kernelTotal("own", 3, 1e9, 0, 0)}, Untimed: 3}, "", "most commands have no time"},
	} {
		if p := judgeProfile("card", c.record, terabyteDevice); p.Bound != c.bound || !strings.Contains(p.Verdict, c.says) {
			t.Errorf("%s: bound by %q, and %q; want %q, and %q", name, p.Bound, p.Verdict, c.bound, c.says)
		}
	}
	if p := judgeProfile("card", profile.Record{Totals: totals{streaming}}, deviceSpeed{}); p.Bound != "" || p.Kernels[0].Bound != "" {
		t.Errorf("with no yardstick: %+v", p)
	}
}

func TestProfileReadsTheSameAsTextAndAfterJSON(t *testing.T) {
	sum := kernelTotal("sum(a)", 2, 4e9, 1e9, 5*time.Millisecond)
	sum.Size, sum.Commands = "500000000 float32", 4
	p := judgeProfile("card", profile.Record{
		Elapsed: 50 * time.Millisecond, Building: 10 * time.Millisecond, Builds: 2, CachedBuilds: 1,
		Totals: []profile.Total{transferTotal(profile.Upload, 2e7, 2*time.Millisecond), sum, kernelTotal("own", 1, 1e9, 0, 25*time.Millisecond)},
	}, terabyteDevice)
	const want = `Profile of card: 50 ms
The device copies at 1 TB/s, and a launch costs 5 µs.

   time  share  calls  bytes  of copy    bound by  what
  10 ms    20%      2                              building (1 from the disk cache)
   2 ms   4.0%      1  20 MB     1.0%              uploads
  25 ms    50%      1  ~1 GB     4.0%  arithmetic  own
   5 ms    10%      2   4 GB      80%      memory  sum(a) over 500000000 float32, in 4 launches
   8 ms    16%                                     elsewhere

Bound by arithmetic (78% of the work).
`
	if got := p.String(); !strings.HasPrefix(got, want) {
		t.Error(cmp.Diff(want, got))
	}
	data, err := json.Marshal(p)
	var decoded Profile
	if err != nil || json.Unmarshal(data, &decoded) != nil || decoded.String() != p.String() {
		t.Errorf("%v: %s reads as\n%v", err, data, &decoded)
	}
}

// sliceNames checks a trace against the Trace Event Format, and lists its complete events.
func sliceNames(t *testing.T, p *Profile) (names []string) {
	t.Helper()
	var text bytes.Buffer
	if err := p.WriteTrace(&text); err != nil {
		t.Fatal(err)
	}
	var trace struct {
		Events []struct {
			Name, Ph string
			TS, Dur  *float64
			PID, TID *int
			Args     struct{ Name string }
		} `json:"traceEvents"`
	}
	if err := json.Unmarshal(text.Bytes(), &trace); err != nil {
		t.Fatal(err)
	}
	free := map[int]float64{} // of each thread that has a name
	for _, e := range trace.Events {
		if e.Name == "" || e.PID == nil || e.TID == nil {
			t.Fatalf("an event lacks a field: %+v", e)
		}
		from, named := free[*e.TID]
		switch {
		case e.Ph == "M" && e.Args.Name != "" && (e.Name == "thread_name" || e.Name == "process_name"):
			free[*e.TID] = 0
		case e.Ph == "X" && named && e.TS != nil && e.Dur != nil && *e.Dur >= 0 && *e.TS >= from-1e-6:
			free[*e.TID], names = *e.TS+*e.Dur, append(names, e.Name)
		default:
			t.Fatalf("event %q is malformed, or overlaps another, in %s", e.Name, &text)
		}
	}
	return names
}

func TestADecodedProfileRefusesToWriteAnEmptyTrace(t *testing.T) {
	var p Profile
	if err := json.Unmarshal([]byte(`{"uploads": {"count": 1}}`), &p); err != nil {
		t.Fatal(err)
	}
	if err := p.WriteTrace(new(strings.Builder)); err == nil || !strings.Contains(err.Error(), "no timeline") {
		t.Errorf("got %v", err)
	}
}

func TestTraceKeepsOverlappingEventsApart(t *testing.T) {
	p := &Profile{Device: `a "card"`, spans: []profile.Span{
		{Work: profile.Work{Name: "late"}, Start: 9000, Time: 10},
		{Work: profile.Work{Kind: profile.Build, Name: "one"}, Start: 0, Time: 5000},
		{Work: profile.Work{Kind: profile.Build, Name: "two"}, Start: 1500, Time: 5000},
		{Work: profile.Work{Kind: profile.Upload}, Start: 2000, Time: 100},
	}}
	if diff := cmp.Diff([]string{"one", "two", "upload", "late"}, sliceNames(t, p)); diff != "" {
		t.Error(diff)
	}
	var text strings.Builder
	if err := p.WriteTrace(&text); err != nil || !strings.Contains(text.String(), `"ts":1.5,"dur":5,`) {
		t.Errorf("times are not in microseconds: %v, %s", err, &text)
	}
}

func TestOneTinyKernelOnAnIdleCPUIsBoundByItsLaunch(t *testing.T) {
	const us = time.Microsecond
	cpu := deviceSpeed{copy: 1e10, launch: 7 * us, wake: 100 * us}
	for want, kernel := range map[Bound]profile.Total{
		BoundByLaunches:   kernelTotal("tiny", 1, 32, 0, 70*us),
		BoundByMemory:     kernelTotal("streaming", 1, 6e5, 0, 70*us),
		BoundByArithmetic: kernelTotal("often", 100, 32, 0, 100*70*us),
	} {
		if p := judgeProfile("cpu", profile.Record{Totals: []profile.Total{kernel}}, cpu); p.Bound != want {
			t.Errorf("%s is bound by %s, not %s", kernel.Name, p.Bound, want)
		}
	}
}
