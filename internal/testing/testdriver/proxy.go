package testdriver

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"
)

//go:embed testdata/proxy.c
var proxySource string

// A Proxy is PoCL in disguise. A field that is zero changes nothing.
type Proxy struct {
	// Platform, Vendor, Device and Version are the names and the driver's version that it reports.
	Platform, Vendor, Device, Version string
	// NoFloat64 hides float64, and refuses a source that uses it.
	NoFloat64 bool
	// Each Replace in a source is compiled as With.
	Replace, With string

	// Info has answers to queries, which come before all else. It enforces the limits among them.
	Info Info
	// Twin describes a second platform that lists the same card, and cannot be opened.
	Twin Info
	// GroupTime is added for each work-group that a compute unit runs. A launch to which that adds
	// more than Watchdog does not run, and later waits fail.
	GroupTime, Watchdog time.Duration
	// MaxGlobal is the largest global size.
	MaxGlobal int64
	// LosesFills leaves out each fill that has no event, and MachTicks counts events' times in 125/3 ns.
	LosesFills, MachTicks bool
}

// Env returns this process's environment, changed so that the proxy is the only driver and Clove
// keeps no disk cache. What the caller appends overrides it. Without PoCL or a C compiler it skips
// the test.
func (p Proxy) Env(t testing.TB) []string {
	t.Helper()
	folder := t.TempDir()
	library := compile(t, proxySource, filepath.Join(folder, "libproxy.so"), "-DREAL_DRIVER="+strconv.Quote(pocl(t)), "-pthread", "-ldl")
	Write(t, filepath.Join(folder, "proxy.icd"), library+"\n")
	return append(os.Environ(),
		"OCL_ICD_VENDORS="+folder, "OCL_ICD_FILENAMES=", "CLOVE_DEVICE=", "CLOVE_TUNING=", "CLOVE_CACHE=off", "CLOVE_TEST_REQUIRE_DRIVER=1",
		"TESTDRIVER_PLATFORM="+p.Platform, "TESTDRIVER_VENDOR="+p.Vendor, "TESTDRIVER_DEVICE="+p.Device, "TESTDRIVER_VERSION="+p.Version,
		"TESTDRIVER_NO_FLOAT64="+flag(p.NoFloat64), "TESTDRIVER_REPLACE="+p.Replace, "TESTDRIVER_WITH="+p.With,
		"TESTDRIVER_INFO="+p.Info.String(), "TESTDRIVER_TWIN="+p.Twin.String(), "TESTDRIVER_MAX_GLOBAL="+number(p.MaxGlobal),
		"TESTDRIVER_GROUP_TIME="+number(p.GroupTime.Microseconds()), "TESTDRIVER_WATCHDOG="+number(p.Watchdog.Microseconds()),
		"TESTDRIVER_LOSES_FILLS="+flag(p.LosesFills), "TESTDRIVER_MACH_TICKS="+flag(p.MachTicks))
}

func number(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

func flag(set bool) string {
	if set {
		return "1"
	}
	return ""
}

func pocl(t testing.TB) string {
	t.Helper()
	for _, folder := range []string{"/usr/lib*", "/usr/lib/*", "/usr/local/lib*"} {
		if found, _ := filepath.Glob(folder + "/libpocl.so.2"); len(found) > 0 && runtime.GOOS == "linux" {
			return found[0]
		}
	}
	t.Skip("PoCL is not installed")
	return ""
}

// InChild runs the calling test or subtest again, in a process with [Proxy.Env] and then the
// given variables, and fails or skips as that does. It returns true in that process, where the
// test goes on, and false in this one, where it should return.
func (p Proxy) InChild(t *testing.T, env ...string) bool {
	t.Helper()
	const variable = "TESTDRIVER_CHILD"
	if os.Getenv(variable) == t.Name() {
		return true
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	child := exec.CommandContext(t.Context(), self, "-test.v", "-test.run="+pattern)
	child.Env = append(append(p.Env(t), env...), variable+"="+t.Name())
	out, err := child.CombinedOutput()
	switch text := string(out); {
	case err == nil && strings.Contains(text, "--- SKIP: "+t.Name()+" "):
		t.Skipf("on the test driver:\n%s", out)
	case err != nil || !strings.Contains(text, "--- PASS: "+t.Name()+" "):
		t.Fatalf("on the test driver: %v\n%s", err, out)
	}
	t.Logf("on the test driver:\n%s", out)
	return false
}
