package check_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clove/clove/check"
	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/capture"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

// callerReport runs the program in testdata/caller, and checks that it was started only once.
func callerReport[Report any](t *testing.T, program string, args ...string) *Report {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = t.TempDir(), &stderr
	out, err := cmd.Output()
	report := new(Report)
	if err != nil || json.Unmarshal(out, report) != nil {
		t.Fatalf("%v: it printed %q and %q", err, out, &stderr)
	}
	if log, err := os.ReadFile(filepath.Join(cmd.Dir, "app.log")); string(log) != "hello\n" {
		t.Errorf("the program's log holds %q, %v", log, err)
	}
	return report
}

func TestTheCallersInitialisersRunOnce(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("there is no go command to build the caller")
	}
	program := filepath.Join(t.TempDir(), "caller.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-w", "-o", program, "./testdata/caller")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	const why = "has no version"

	t.Run("Doctor", func(t *testing.T) {
		d := callerReport[check.Diagnosis](t, program, "doctor")
		dev := ndtest.Device(t)
		if d.Device != dev.String() || !ndtest.IsHost(dev) && d.Cause != nil || !strings.Contains(d.InProcess, why) || !strings.Contains(d.String(), why) {
			t.Errorf("on %v, got\n%v", dev, d)
		}
	})
	t.Run("SelfTest on the host", func(t *testing.T) {
		r := callerReport[check.SelfTestReport](t, program, "selftest", "host", "sum")
		if r.Err() != nil || r.Devices[0].Passed != 3 || !strings.Contains(r.InProcess, why) || !strings.Contains(r.String(), why) {
			t.Errorf("got\n%v", r)
		}
	})
	t.Run("SelfTest on a driver", func(t *testing.T) {
		r := callerReport[check.SelfTestReport](t, program, "selftest", cltest.QuickDevice(t).Info().Name, "transfers")
		if r.Err() != nil || r.Devices[0].Passed == 0 {
			t.Errorf("got\n%v", r)
		}
	})
	t.Run("SelfTest leaves out a known hang", func(t *testing.T) {
		d := cltest.DeviceOnce(t)
		if d.Traits().Family != cl.PoCL || !strings.HasPrefix(d.Info().DriverVersion, "3.") {
			t.Skip("only PoCL 3 has one")
		}
		r := callerReport[check.SelfTestReport](t, program, "selftest", d.Info().Name, "fmod(double)", "remainder(double)")
		if r.Err() != nil || len(r.Devices[0].Unsupported) != 2 {
			t.Errorf("got\n%v", r)
		}
	})
	t.Run("Replay", func(t *testing.T) {
		cltest.DeviceOnce(t)
		path, err := filepath.Abs("testdata/version1.clove")
		ndtest.Check(t, err)
		if r := callerReport[check.ReplayReport](t, program, "replay", path); r.Err() != nil || !strings.Contains(r.InProcess, why) {
			t.Errorf("got %+v", r)
		}
	})
	t.Run("Replay out of bounds", func(t *testing.T) {
		cltest.DeviceOnce(t)
		path := filepath.Join(t.TempDir(), "stray.clove")
		launch := capture.Launch{Source: "kernel void k(global int *y) { y[2] = 1; }", Kernel: "k", Global: []int{1}, Args: []capture.Arg{
			{Name: "y", Kind: capture.Buffer, Size: 4, Data: &capture.Array{DType: nd.Int32, Shape: []int{2}, Bytes: make([]byte, 8)}},
		}}
		ndtest.Check(t, launch.Save(t.Context(), path))
		ndtest.WantError(t, callerReport[check.ReplayReport](t, program, "replay", path).Err(), "out of bounds: y[2]")
	})
}
