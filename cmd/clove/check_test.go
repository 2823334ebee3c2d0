package main

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"

	"github.com/clove/clove/check"
	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

func TestCheckPassesWithNoBarInAPipe(t *testing.T) {
	got := clove("check", "--device", "host", "argmax")
	if got.status != 0 || !strings.Contains(got.stdout, "1 passed, 0 failed") || strings.Count(got.stderr, "\n") != 1 || strings.Contains(got.stderr, "\r") {
		t.Errorf("got %+v", got)
	}
}

func TestCheckFindsTheVectorSineFaultAndExitsWithOne(t *testing.T) {
	d := cltest.DeviceOnce(t)
	if traits := d.Traits(); traits.Faults&cl.FaultVectorMath == 0 || traits.DriverVersion.Major > 7 || runtime.GOARCH != "amd64" {
		t.Skip("needs a driver that is known to have a fault")
	}
	got := clove("check", "--json", "--device", d.Info().Name, "sin(float)")
	var report check.SelfTestReport
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil || got.status != 1 || len(report.Devices[0].Findings) != 1 {
		t.Fatalf("got %+v: %v", got, err)
	}
	if f := report.Devices[0].Findings[0]; f.Kind != check.FindingWrong || !f.Reproduced || f.Workaround != check.WorkaroundYes {
		t.Errorf("got %+v", f)
	}
}

func TestCheckNamesWhatIsWrongWithItsArguments(t *testing.T) {
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"sine"}, 2, `unknown check "sine"; give a function such as sin, or an area: transfers,`},
		{[]string{"--timeout", "0s"}, 2, "must be positive"},
		{[]string{"--device", "abacus"}, 1, "device"},
	} {
		if got := clove(append([]string{"check"}, c.args...)...); got.status != c.status || got.stdout != "" || !strings.Contains(got.stderr, c.want) {
			t.Errorf("%v: got %+v, want status %d and %q", c.args, got, c.status, c.want)
		}
	}
}

func TestCheckWithNoDriverPointsToDoctor(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux's loader can be told to see no drivers")
	}
	t.Setenv("OCL_ICD_VENDORS", t.TempDir())
	t.Setenv("OCL_ICD_FILENAMES", "")
	if got := clove("check"); got.status != 1 || !strings.Contains(got.stderr, "clove doctor") {
		t.Errorf("got %+v", got)
	}
}
