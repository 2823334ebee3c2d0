package check_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/clove/clove/check"
	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/capture"
	"github.com/clove/clove/internal/diagnose/child"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/nd"
)

type capturedBody struct {
	Mass float32 `cl:"mass" nd:"mass"`
	ID   int32   `cl:"id" nd:"id"`
}

// highStart is where the second pointer starts in the first: 4 KiB suit any driver's alignment.
const highStart = 1024

// captureEverything captures the launch that testdata/version1.clove holds.
func captureEverything(t *testing.T, path string) {
	t.Helper()
	q := cltest.Queue(t)
	c := q.Context()
	program := cltest.Keep(c.BuildFile("testdata/everything.cl", cl.Struct[capturedBody]("Body"),
		cl.Define("HIGH", "1024"), cl.Flags("-DSCALE=7 -cl-mad-enable")))(t)
	k := cltest.Keep(program.Kernel("everything"))(t)
	all := cltest.Keep(cl.NewBuffer[int32](c, 2*highStart+4))(t)
	low := cltest.Keep(all.Sub(highStart, highStart+4))(t)
	high := cltest.Keep(all.Sub(2*highStart, 4))(t)
	// OpenCL does not promise that overlapping sub-buffers see each other's writes. On NVIDIA they
	// do after a write to the whole, and did not in a buffer fresh from BufferFrom.
	if err := all.Write(q, 0, make([]int32, all.Len())); err != nil {
		t.Fatal(err)
	}
	bodies := cltest.Keep(cl.BufferFrom(c, []capturedBody{{1, 10}, {2, 20}, {3, 30}, {4, 40}}, cl.HostNoAccess))(t)
	format, shape := cl.ImageFormat{Order: cl.OrderR, Type: cl.ChannelUint8}, cl.ImageShape{Width: 4, Height: 1}
	src := cltest.Keep(cl.ImageFrom(c, format, shape, []uint8{5, 6, 7, 8}, cl.HostNoAccess))(t)
	dst := cltest.Keep(cl.ImageFrom(c, format, shape, make([]uint8, 4)))(t)
	sampler := cltest.Keep(c.NewSampler(cl.SamplerInfo{Addressing: cl.AddressClamp}))(t)
	err := check.Capture(t.Context(), q, path, k, cl.Global(4).Local(2).Offset(6),
		low, high, low, bodies, capturedBody{0.5, 1}, cl.Vec4[int32]{0, 0, 0, 20}, nil, cl.Local[int32](2), src, sampler, dst)
	if err != nil {
		t.Fatal(err)
	}
	got := make([]int32, 4)
	if err := low.Read(q, 0, got); err != nil || !slices.Equal(got, everythingLow()[:4]) {
		t.Errorf("the program's own buffer has %v, %v; want %v", got, err, everythingLow()[:4])
	}
}

func everythingLow() []int32 {
	low := make([]int32, highStart+4)
	for i := range int32(4) {
		low[i], low[highStart+i] = 7*i+7*i+(i^1)+20+100, 7*i
	}
	return low
}

func wantOutput[T comparable](t *testing.T, run check.ReplayDevice, name string, want []T) {
	t.Helper()
	host := cltest.Keep(nd.Open("host"))(t)
	got, err := nd.Get[T](t.Context(), host, cltest.Keep(run.Output(t.Context(), host, name))(t))
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("on %s, %s is %v, %v; want %v", run.Name, name, got, err, want)
	}
}

func replayEverything(t *testing.T, path string, devices ...*cl.Device) {
	t.Helper()
	report, err := check.Replay(t.Context(), devices, path)
	if err != nil {
		t.Fatal(err)
	}
	if err := report.Err(); err != nil || len(report.Devices) != len(devices) {
		t.Fatalf("%d runs: %v", len(report.Devices), err)
	}
	for _, run := range report.Devices {
		wantOutput(t, run, "low", everythingLow())
		wantOutput(t, run, "bodies", []capturedBody{{1.5, 11}, {2.5, 21}, {3.5, 31}, {4.5, 41}})
		wantOutput(t, run, "dst", []uint8{6, 7, 8, 0})
		if _, err := run.Output(t.Context(), nil, "high"); err == nil {
			t.Error("a const buffer is an output")
		}
	}
}

// The file was captured on Oclgrind. It stands for the files that users have: never make it anew.
func TestCaptureOfVersion1StillReplays(t *testing.T) {
	cltest.DeviceOnce(t)
	replayEverything(t, "testdata/version1.clove", cltest.Devices(t)...)
}

var replayElsewhere = child.NewJob("replay-elsewhere", func(ctx context.Context, path string, send func(string)) error {
	devices, err := cl.Devices()
	if err != nil {
		return err
	}
	report, err := check.Replay(ctx, devices, path)
	if err != nil {
		return err
	}
	send(report.Devices[0].Name)
	return report.Err()
})

func TestCaptureReplaysWithEqualResultsOnAnotherDriver(t *testing.T) {
	d := cltest.DeviceOnce(t)
	path := filepath.Join(t.TempDir(), "launch.clove")
	captureEverything(t, path)
	replayEverything(t, path, cltest.Devices(t)...)

	if d.Traits().Simulator {
		return // the capture of version 1 goes from Oclgrind to the others
	}
	vendors := cltest.Vendors(t, cltest.Oclgrind(t))
	var device string
	options := child.Options{Limit: time.Minute, Env: []string{"OCL_ICD_VENDORS=" + vendors}}
	if err := replayElsewhere.Run(t.Context(), path, options, func(name string) { device = name }); err != nil || !strings.Contains(device, "Oclgrind") {
		t.Errorf("on %q: %v", device, err)
	}
}

func TestReplayComparesWithTheCapturedResults(t *testing.T) {
	devices := []*cl.Device{cltest.DeviceOnce(t)}
	launch, err := capture.Load(t.Context(), "testdata/version1.clove")
	if err != nil {
		t.Fatal(err)
	}
	launch.Args[3].Result.Bytes[2*8] += 3 // the low byte of bodies[2].mass
	path := filepath.Join(t.TempDir(), "altered.clove")
	if err := launch.Save(t.Context(), path); err != nil {
		t.Fatal(err)
	}
	report, err := check.Replay(t.Context(), devices, path, check.ULP(2))
	if err != nil {
		t.Fatal(err)
	}
	const want = "bodies[2].mass is 3.5, not 3.5000007 (3 ULP)"
	if p := report.Devices[0].Findings; len(p) != 1 || p[0].Kind != check.FindingDiffers || p[0].Argument != "bodies" ||
		report.Err() == nil || !strings.Contains(report.Err().Error(), want) {
		t.Errorf("got %+v, want %q", p, want)
	}
	if report, err = check.Replay(t.Context(), devices, path, check.ULP(3)); err != nil || report.Err() != nil {
		t.Errorf("within 3 ULP: %+v, %v", report, err)
	}
}

func TestReplayRefusesBadOptions(t *testing.T) {
	devices := []*cl.Device{cltest.DeviceOnce(t)}
	for option, want := range map[check.ReplayOption]string{
		check.Repeats(0): "at least 1", check.Timeout(0): "positive", check.ATol(-1): "negative", check.RTol(-1): "negative",
	} {
		if _, err := check.Replay(t.Context(), devices, "testdata/version1.clove", nil, option); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%T: got %v, want %q", option, err, want)
		}
	}
}

func TestReplayReportKeepsItsVerdictInJSON(t *testing.T) {
	const good, lacking, wrong = `{"name": "a"}`, `{"name": "b", "unsupported": "no images"}`, `{"name": "c", "findings": [{"summary": "y differs"}]}`
	for devices, want := range map[string]string{
		good + "," + lacking: "<nil>", lacking: "on b: no images", lacking + "," + wrong: "on c: y differs", "": "check: the report is nil or has no device",
	} {
		var report check.ReplayReport
		if err := json.Unmarshal([]byte(`{"devices": [`+devices+`]}`), &report); err != nil || fmt.Sprint(report.Err()) != want {
			t.Errorf("%s: got %v and %v, want %s", devices, report.Err(), err, want)
		}
	}
}

func TestCaptureKeepsAnArraysShapeAndRefusesBeforeLaunching(t *testing.T) {
	cltest.QuickDevice(t)
	q := cltest.Queue(t)
	dev := cltest.Keep(nd.OpenQueue(q))(t)
	program := cltest.Keep(q.Context().Build(`kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }`))(t)
	k := cltest.Keep(program.Kernel("twice"))(t)
	x := cltest.Keep(nd.From(dev, []float32{1, 2, 3, 4, 5, 6}, 2, 3))(t)
	ints := cltest.Keep(cl.NewBuffer[int32](q.Context(), 6))(t)
	ctx, path, r := t.Context(), filepath.Join(t.TempDir(), "launch.clove"), cl.Global(6).Local(1)
	for want, err := range map[string]error{
		"nil":             check.Capture(ctx, nil, path, k, r, x),
		"0 arguments":     check.Capture(ctx, q, path, k, r),
		"Buffer[int32]":   check.Capture(ctx, q, path, k, r, ints),
		"no options":      check.Capture(ctx, q, path, k, r, x, cl.After()),
		"the global size": check.Capture(ctx, q, path, k, cl.Global(), x),
		"no-such-folder":  check.Capture(ctx, q, filepath.Join(path, "no-such-folder", "x"), k, r, x),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a refused capture left a file: %v", err)
	}
	if err := check.Capture(ctx, q, path, k, r, x); err != nil {
		t.Fatal(err)
	}
	if got, err := nd.Get[float32](ctx, dev, x); err != nil || !slices.Equal(got, []float32{2, 4, 6, 8, 10, 12}) {
		t.Errorf("after one launch x is %v, %v", got, err)
	}
	if launch, err := capture.Load(ctx, path); err != nil || launch.Args[0].Result.String() != "float32 (2, 3)" {
		t.Errorf("got %+v, %v", launch, err)
	}
}
