package selftest

import (
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/driver"
	"github.com/clove/clove/internal/testing/cltest"
)

// faultVariable makes the driver of a child misbehave. It holds "corrupt", "miscompile",
// "reject", or "crash" or "hang" followed by an entry point.
const faultVariable = "CLOVE_TEST_FAULT"

// Variables are initialised before the init function in which a child does its job.
var _ = func() bool {
	if fault := os.Getenv(faultVariable); fault != "" {
		tables, _ := driver.Load() // the job reports a failure
		for _, table := range tables {
			table.SetDriver(&faultyDriver{Driver: table.Driver(), platform: table.Platform, fault: fault})
		}
	}
	return true
}()

type faultyDriver struct {
	driver.Driver
	platform uintptr
	fault    string
	spent    atomic.Bool
}

func (d *faultyDriver) Call(f driver.Func, args []uintptr) uintptr {
	switch {
	case d.fault == "crash "+f.String():
		const platformName, unmapped = 0x0902, 16
		d.Driver.Call(driver.GetPlatformInfo, []uintptr{d.platform, platformName, 1024, unmapped, 0})
	case d.fault == "hang "+f.String():
		time.Sleep(time.Hour)
	case d.fault == "miscompile" && f == driver.CreateProgramWithSource:
		rewrite(args[2], "hadd(a, b)", "((a+b)>>1)")
		rewrite(args[2], "i % 251", "i % 250")
	case d.fault == "reject" && f == driver.CreateProgramWithSource:
		rewrite(args[2], "popcount", "popcorns")
	}
	result := d.Driver.Call(f, args)
	if d.fault == "corrupt" && f == driver.EnqueueReadBuffer && !d.spent.Swap(true) {
		*(*byte)(driver.Pointer(args[5] + 20)) ^= 1
	}
	return result
}

// rewrite edits the first C string of a list in place.
func rewrite(list uintptr, old, sameLength string) {
	start, n := *(*unsafe.Pointer)(driver.Pointer(list)), 0
	for *(*byte)(unsafe.Add(start, n)) != 0 {
		n++
	}
	text := unsafe.Slice((*byte)(start), n)
	copy(text, strings.ReplaceAll(string(text), old, sameLength))
}

// realDevice is the device of the environment. The checks do not depend on the tier.
func realDevice(t *testing.T) Device {
	t.Helper()
	d := cltest.Device(t)
	if os.Getenv("CLOVE_TUNING") != "" {
		t.Skip("runs in the pass that forces no tier")
	}
	return Device{Selector: d.Info().Name}
}

// quickCompiler is the device for tests that build many kernels. On any but a simulator they are long.
func quickCompiler(t *testing.T) Device {
	t.Helper()
	d := cltest.Device(t)
	if !d.Traits().Simulator {
		cltest.Full(t)
	}
	return Device{Selector: d.Info().Name}
}

func run(t *testing.T, d Device, limit time.Duration, only ...string) Report {
	t.Helper()
	r, err := Run(t.Context(), d, Options{Only: only, Limit: limit, Progress: func(string, int, int) {}})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// misbehave runs checks on a faulty driver, and requires findings of the form "kind check".
func misbehave(t *testing.T, d Device, fault string, only []string, passed int, findings ...string) Report {
	t.Helper()
	limit := time.Minute
	if strings.HasPrefix(fault, "hang") {
		limit = 3 * time.Second
		// The limit covers opening the device too, which takes seconds on a GPU that other processes use.
		if traits := cltest.Device(t).Traits(); traits.Kind == cl.GPU && !traits.Simulator {
			limit = 20 * time.Second
		}
	}
	t.Setenv(faultVariable, fault)
	r := run(t, d, limit, only...)
	got := tabulate(len(r.Findings), func(i int) string { return r.Findings[i].Kind + " " + r.Findings[i].Check })
	if !slices.Equal(got, findings) || r.Passed != passed {
		t.Fatalf("want %d passed and %q, got %+v", passed, findings, r)
	}
	return r
}

func TestOneCorruptedResultIsFound(t *testing.T) {
	f := misbehave(t, quickCompiler(t), "corrupt", []string{"add(uint)", "subtract(uint)"}, 1, "wrong add(uint)").Findings[0]
	sum := named(t, "add(uint)").lanes(ieee)[5].bits
	if f.Expected != uintType.text(sum) || f.Actual != uintType.text(sum^1) || f.Reproduced || f.Workaround != WorkedAround {
		t.Errorf("got %+v", f)
	}
}

func TestOneCorruptedTransferIsFound(t *testing.T) {
	f := misbehave(t, realDevice(t), "corrupt", []string{"sub_buffer", "rectangle"}, 1, "wrong rectangle").Findings[0]
	if f.Expected != "-6" || f.Actual != "-5" || f.Reproduced {
		t.Errorf("got %+v", f)
	}
}

func TestAMiscompiledFunctionHasAReproducerThatReproduces(t *testing.T) {
	f := misbehave(t, quickCompiler(t), "miscompile", []string{"hadd(uint)"}, 0, "wrong hadd(uint)").Findings[0]
	if !f.Reproduced || !strings.Contains(f.Reproducer, "--global 1 ") || f.Workaround != Untested {
		t.Errorf("got %+v", f)
	}
}

func TestAMiscompiledKernelIsItsOwnReproducer(t *testing.T) {
	f := misbehave(t, quickCompiler(t), "miscompile", []string{"narrow_store"}, 0, "wrong narrow_store").Findings[0]
	if f.Expected != "0" || f.Actual != "1" || !f.Reproduced || !strings.HasSuffix(f.Reproducer, kernelText("narrow_store")) {
		t.Errorf("got %+v", f)
	}
}

// inProcess returns a session of this process, whose last finding goes to f.
func inProcess(t *testing.T, d Device, f *Finding) *session {
	t.Helper()
	s := &session{ctx: t.Context(), send: func(e event) {
		if e.Finding != nil {
			*f = *e.Finding
		}
	}}
	if err := s.open(d.Selector); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		for _, object := range append(s.owned, s.clove) {
			if err := object.Close(); err != nil {
				t.Error(err)
			}
		}
	})
	return s
}

func TestReproducersHoldEverySortOfValue(t *testing.T) {
	s := inProcess(t, quickCompiler(t), new(Finding))
	for _, name := range []string{"negate(float)", "negate(double)", "bitwise(long)", "bitwise(ulong)", "less(char)", "vload_half(float)", "vstore_half(float)"} {
		op := named(t, name)
		for _, width := range []int{1, 3} {
			lanes := op.lanes(s.rules)[ordinaryLanes:][:width*2*groupSize]
			got, err := op.reproduce(s, op.reproducer(width, lanes), 2*groupSize, len(lanes))
			if err != nil {
				t.Fatal(err)
			}
			if misses := op.judge(width, lanes, got); len(misses) > 0 {
				t.Errorf("%+v", op.describe(lanes, misses[0], misses))
			}
		}
	}
}

func TestAWrongAlgorithmIsNotWorkedAround(t *testing.T) {
	var f Finding
	if err := algorithm("sum", "sum(x) + 1", 0, totalOf[int64]).run(inProcess(t, Device{Selector: host}, &f)); err != nil {
		t.Fatal(err)
	}
	if f.Kind != Wrong || f.Workaround != NotWorkedAround || !f.Reproduced || !strings.Contains(f.Reproducer, "clove eval") {
		t.Errorf("got %+v", f)
	}
}

func TestChecksGoOnAfterACrash(t *testing.T) {
	f := misbehave(t, realDevice(t), "crash clEnqueueWriteBufferRect", []string{"unaligned", "rectangle", "sub_buffer"}, 2, "crash rectangle").Findings[0]
	if !strings.HasPrefix(f.Actual, "crashed with ") || strings.Contains(f.Actual, "goroutine") || f.Reproducer == "" {
		t.Errorf("got %+v", f)
	}
}

func TestChecksGoOnAfterAHang(t *testing.T) {
	misbehave(t, realDevice(t), "hang clEnqueueWriteBufferRect", []string{"unaligned", "rectangle", "sub_buffer"}, 2, "hang rectangle")
}

func TestAKernelThatDoesNotBuildIsTakenApart(t *testing.T) {
	r := misbehave(t, quickCompiler(t), "reject", []string{"clz(uint)", "popcount(uint)"}, 1, "error clz(uint) to popcount(uint)", "error popcount(uint)")
	if f := r.Findings[1]; !strings.Contains(f.Actual, "popcorns") || strings.Contains(f.Reproducer, "clz") {
		t.Errorf("got %+v", f)
	}
}

func TestADeviceThatCannotBeOpenedIsGivenUp(t *testing.T) {
	r := misbehave(t, realDevice(t), "crash clCreateContext", []string{"barriers", "integers"}, 0, "crash opening the device")
	if want := len(barrierChecks()) + len(integerOperations()); r.NotRun != want {
		t.Errorf("%d checks were not run, want %d", r.NotRun, want)
	}
}

func TestACrashInDiscoveryIsAFinding(t *testing.T) {
	realDevice(t)
	t.Setenv(faultVariable, "crash clGetDeviceIDs")
	if devices, f, err := Devices(t.Context(), "", time.Minute); devices != nil || err != nil || f == nil || f.Kind != Crashed {
		t.Errorf("got %v, %+v, %v", devices, f, err)
	}
}

func TestAMissingFeatureIsUnsupportedAndNotWrong(t *testing.T) {
	d := realDevice(t)
	r := run(t, d, time.Minute, "add(half)")
	if lacks := !cltest.Device(t).Traits().Float16; len(r.Findings) > 0 || lacks != (len(r.Unsupported) == 1) || lacks != (r.Passed == 0) {
		t.Errorf("got %+v", r)
	}
}

func TestAlgorithmsPassOnTheHost(t *testing.T) {
	driverless(t)
	r := run(t, Device{Selector: host}, time.Minute, "algorithms", "barriers", "integers")
	if r.Passed != len(algorithmChecks()) || len(r.Unsupported) != len(barrierChecks())+len(integerOperations()) || r.NotRun != 0 {
		t.Errorf("got %+v", r)
	}
}

// Oclgrind builds fast enough to run the kernels of every area, and finds their races too.
func TestKernelsPassOnTheSimulator(t *testing.T) {
	if !cltest.Device(t).Traits().Simulator {
		t.Skip("needs Oclgrind: a real driver may have real faults")
	}
	r := run(t, quickCompiler(t), time.Minute, "indexing", "structs", "barriers", "atomic_local", "atomic_ticket", "vectors",
		"sampler_1d", "image_format", "image_layers", "convert_float_rtp", "vstore_half_rtz", "rotate")
	if len(r.Findings) > 0 || r.Passed < 40 {
		t.Errorf("got %+v", r)
	}
}

func TestEveryCheckHasItsOwnNameAndAKnownArea(t *testing.T) {
	checks, err := catalogue(nil)
	if err != nil {
		t.Fatal(err)
	}
	names, areas := map[string]bool{}, []string{}
	for _, c := range checks {
		if names[c.name] {
			t.Errorf("two checks are called %s", c.name)
		}
		names[c.name], areas = true, append(areas, c.area)
	}
	if areas = slices.Compact(areas); !slices.Equal(areas, Areas) {
		t.Errorf("the areas are %v", areas)
	}
}

// The fault is looked for here as well, by hand, so that the test holds on any driver.
func TestTheVectorSineFaultIsFoundWhereItExists(t *testing.T) {
	d, q := quickCompiler(t), cltest.Queue(t)
	p := cltest.Keep(q.Context().Build(`kernel void k(global float4 *x) { *x = sin(*x); }`))(t)
	x := cltest.Keep(cl.BufferFrom(q.Context(), []cl.Vec4[float32]{{1e-6, 0.5, 1e7, 2}}))(t)
	got := make([]cl.Vec4[float32], 1)
	if err := inOrder(
		func() error { return cltest.Keep(p.Kernel("k"))(t).Launch(q, cl.Global(1).Local(1), x) },
		func() error { return x.Read(q, 0, got) }); err != nil {
		t.Fatal(err)
	}
	r := run(t, d, time.Minute, "sin(float)")
	if faulty := got[0][0] > 2e-6; faulty != (len(r.Findings) == 1) {
		t.Fatalf("sin(1e-6) is %v in a vector, and the report is %+v", got[0][0], r)
	}
	for _, f := range r.Findings {
		if f.Kind != Wrong || !f.Reproduced || f.Workaround != WorkedAround {
			t.Errorf("got %+v", f)
		}
	}
}

func TestMendedFaultsAreFoundWhereTheyExistAndNowhereElse(t *testing.T) {
	cltest.DeviceOnce(t)
	devices, _, err := Devices(t.Context(), os.Getenv("CLOVE_DEVICE"), time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	names := []string{"untaken_load", "struct_copy", "half_round_trip"}
	report, err := Run(t.Context(), devices[0], Options{Only: names, Limit: time.Minute, Progress: func(string, int, int) {}})
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, f := range report.Findings {
		if found = append(found, f.Check); f.Workaround != WorkedAround {
			t.Errorf("Clove's own build is wrong too: %+v", f)
		}
	}
	if want := slices.DeleteFunc(names, func(name string) bool { return devices[0].KnownFault(name) == "" }); !slices.Equal(found, want) {
		t.Errorf("found %q, want %q", found, want)
	}
}
