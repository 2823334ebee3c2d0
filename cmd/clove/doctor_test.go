package main

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"

	"github.com/clove/clove/check"
	"github.com/clove/clove/nd"
)

func diagnose(t *testing.T) (check.Diagnosis, outcome) {
	t.Helper()
	var d check.Diagnosis
	got := clove("doctor", "--json")
	if err := json.Unmarshal([]byte(got.stdout), &d); err != nil || (got.status == 1) != (d.Cause != nil) {
		t.Fatalf("%v in %+v", err, got)
	}
	return d, got
}

func TestDoctorNamesTheDeviceThatOpenTakes(t *testing.T) {
	t.Setenv("ACCESS_TOKEN", "s3cret")
	dev, err := nd.Open("")
	if err != nil {
		t.Fatal(err)
	}
	defer dev.Close()
	d, got := diagnose(t)
	if d.Device != dev.String() || d.Reason == "" || !strings.Contains(d.Version, runtime.Version()) || strings.Contains(got.stdout, "s3cret") {
		t.Errorf("nd.Open takes %s; got %s", dev, got.stdout)
	}
	ran := strings.HasPrefix(d.Device, "host")
	for _, link := range d.Links {
		ran = ran || link.Name == "trial" && link.State == check.LinkOK
	}
	if !ran {
		t.Errorf("no kernel was run: %+v", d.Links)
	}
}

func TestDoctorFailsOnASelectorThatMatchesNothing(t *testing.T) {
	t.Setenv("CLOVE_DEVICE", "abacus")
	d, _ := diagnose(t)
	if d.Device != "" || d.Cause == nil || !strings.Contains(d.Links[len(d.Links)-1].Detail, `"abacus"`) {
		t.Fatalf("got %+v", d)
	}
	got := clove("doctor")
	for _, want := range []string{"CLOVE_DEVICE=abacus", "Device:  none", "Cause:   " + d.Cause.Detail, "Fix:     "} {
		if got.status != 1 || !strings.Contains(got.stdout, want) {
			t.Errorf("got %+v, want status 1 and %q", got, want)
		}
	}
}
