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
		"TESTDRIVER_NO_FLOAT64="+flag(p.NoFloat64), "TESTDRIVER_REPLACE="+p.Replace, "TESTDRIVER_WITH="+p.With)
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
