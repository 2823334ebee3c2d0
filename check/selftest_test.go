package check_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/clove/clove/check"
)

func ExampleSelfTest() {
	report, err := check.SelfTest(context.Background(), "host", check.OnlyChecks("sum"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Err(), report.Devices[0].Passed)
	// Output: <nil> 3
}

func TestSelfTestReportsProgress(t *testing.T) {
	var got []string
	_, err := check.SelfTest(t.Context(), "host", check.OnlyChecks("argmax", "swizzle"), check.Progress(func(p check.SelfTestStatus) {
		got = append(got, fmt.Sprintf("%s %s %d/%d", p.Selector, p.Area, p.Done, p.Total))
	}))
	if want := "host vectors 0/2, host algorithms 1/2, host  2/2"; err != nil || strings.Join(got, ", ") != want {
		t.Errorf("got %q and %v, want %q", got, err, want)
	}
}

func TestSelfTestStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	report, err := check.SelfTest(ctx, "host", check.Progress(func(p check.SelfTestStatus) {
		if p.Done > 0 {
			cancel()
		}
	}))
	if report != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", report, err)
	}
}

func TestSelfTestRefusesBadOptions(t *testing.T) {
	if _, err := check.SelfTest(t.Context(), "host", check.OnlyChecks("sine")); err == nil || !strings.Contains(err.Error(), `unknown check "sine"`) {
		t.Errorf("an unknown check: %v", err)
	}
	if _, err := check.SelfTest(t.Context(), "host", nil, check.Timeout(0)); err == nil || !strings.Contains(err.Error(), "positive") {
		t.Errorf("no time: %v", err)
	}
}

func TestSelfTestReportShowsAFindingInFull(t *testing.T) {
	report := &check.SelfTestReport{Devices: []check.SelfTestDevice{{Selector: "0:1", Name: "chip", Driver: "maker 2", Passed: 7,
		Unsupported: []check.UnsupportedCheck{{Reason: "no half"}, {Reason: "no half"}},
		Findings: []check.SelfTestFinding{{Area: "math", Check: "sin(float)", Kind: check.FindingWrong, Summary: "sin(a) is wrong",
			Expected: "0.5", Actual: "0.25", Reproducer: "// one\n// two\n", Reproduced: true, Workaround: check.WorkaroundYes}}}}}
	const want = `0:1 chip (maker 2)

WRONG  math: sin(float)
  sin(a) is wrong
  expected    0.5
  actual      0.25
  Clove       works around it: its own operation is right on these inputs
  reproducer  // one
              // two

0:1 chip (maker 2)
  unsupported (2): no half
  wrong: sin(float), which Clove works around
  7 passed, 1 failed, 2 unsupported, in 0.0 s
`
	if err := report.Err(); fmt.Sprint(err) != "on chip: sin(float): sin(a) is wrong" || report.String() != want {
		t.Errorf("the error is %v, and the text is\n%s", err, report)
	}
}
