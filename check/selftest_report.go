package check

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/clove/clove/internal/diagnose/selftest"
)

// A SelfTestReport is the outcome of [SelfTest].
type SelfTestReport struct {
	// Devices has an entry for each device that was tested.
	Devices []SelfTestDevice `json:"devices"`
	// InProcess is empty if the test ran in child processes. Otherwise it says why it ran in the
	// caller's, and how to change that.
	InProcess string `json:"in_process,omitempty"`
}

// A SelfTestDevice is the outcome of the self-test on one device.
type SelfTestDevice struct {
	// Selector names the device for nd.Open, such as "0:0".
	Selector string `json:"selector"`
	// Name is the device's, and Driver is its platform's with the driver's version.
	Name   string `json:"name"`
	Driver string `json:"driver"`
	// Passed counts the checks that found nothing.
	Passed int `json:"passed"`
	// Findings has what was wrong.
	Findings []SelfTestFinding `json:"findings"`
	// KnownFaults has all that Clove knows the driver to get wrong, whether or not a check looks for it.
	KnownFaults []KnownFault `json:"known_faults"`
	// Unsupported has the checks of features that the device lacks, which is no fault.
	Unsupported []UnsupportedCheck `json:"unsupported"`
	// NotRun counts the checks that were given up, because the device could not be opened, or
	// crashed or hung eight times in a row in their part of the test, or hung once in the
	// caller's process.
	NotRun int `json:"not_run"`
	// Elapsed is how long the test took.
	Elapsed time.Duration `json:"elapsed_ns"`
}

// A KnownFault is a row of the manual's table of drivers' faults.
type KnownFault struct {
	// Name is the one that cl.Faults prints.
	Name string `json:"name"`
	// Wrong is what the driver does, and Remedy what Clove does about it.
	Wrong  string `json:"wrong"`
	Remedy string `json:"remedy"`
}

// An UnsupportedCheck is one that does not apply to a device.
type UnsupportedCheck struct {
	// Area and Check are as in a [SelfTestFinding].
	Area  string `json:"area"`
	Check string `json:"check"`
	// Reason says what the device lacks.
	Reason string `json:"reason"`
}

// A SelfTestFinding is something that a driver gets wrong.
type SelfTestFinding struct {
	// Area and Check say where, such as "math" and "sin(float)".
	Area  string `json:"area"`
	Check string `json:"check"`
	// Kind says how it fails.
	Kind FindingKind `json:"kind"`
	// Summary says what happened, and on which input.
	Summary string `json:"summary"`
	// Expected and Actual are the values, or how the attempt should have ended and how it did.
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
	// Reproducer is a file of OpenCL C that needs no other. Its opening comment says how to run
	// it. Where the host's commands are at fault, it lists them in comments.
	Reproducer string `json:"reproducer"`
	// Reproduced says that the reproducer was run, and gave a wrong result again.
	Reproduced bool `json:"reproduced"`
	// Workaround says whether the fault reaches the users of package nd.
	Workaround Workaround `json:"workaround"`
	// KnownFault names the driver's known fault that this check looks for, if there is one.
	KnownFault string `json:"known_fault,omitempty"`
}

// Workaround is the outcome of running Clove's own operation on the inputs of a [SelfTestFinding].
type Workaround string

// The outcomes.
const (
	WorkaroundYes      Workaround = "yes"      // Clove's result is right
	WorkaroundNo       Workaround = "no"       // Clove's result is wrong too
	WorkaroundUntested Workaround = "untested" // Clove has no such operation, or it could not be run
)

func (r *SelfTestReport) add(d selftest.Device, result selftest.Report, elapsed time.Duration) {
	tested := SelfTestDevice{Selector: d.Selector, Name: d.Name, Driver: d.Driver, Passed: result.Passed, NotRun: result.NotRun,
		Elapsed: elapsed, Findings: []SelfTestFinding{}, KnownFaults: []KnownFault{}, Unsupported: []UnsupportedCheck{}}
	for _, f := range d.Faults.Rows() {
		tested.KnownFaults = append(tested.KnownFaults, KnownFault{f.Name, f.Wrong, f.Remedy})
	}
	for _, f := range result.Findings {
		tested.Findings = append(tested.Findings, SelfTestFinding{Area: f.Area, Check: f.Check, Kind: FindingKind(f.Kind), Summary: f.Summary,
			Expected: f.Expected, Actual: f.Actual, Reproducer: f.Reproducer, Reproduced: f.Reproduced, Workaround: Workaround(f.Workaround),
			KnownFault: d.KnownFault(f.Check)})
	}
	for _, skip := range result.Unsupported {
		tested.Unsupported = append(tested.Unsupported, UnsupportedCheck(skip))
	}
	r.Devices = append(r.Devices, tested)
}

// Err is nil if no device has a finding. Otherwise it has a line for each.
func (r *SelfTestReport) Err() error {
	if r == nil || len(r.Devices) == 0 {
		return errNoReport
	}
	var found []error
	for _, d := range r.Devices {
		for _, f := range d.Findings {
			found = append(found, fmt.Errorf("on %s: %s: %s", d.Name, f.Check, f.Summary))
		}
	}
	return errors.Join(found...)
}

// String returns the report as clove check prints it.
func (r *SelfTestReport) String() string {
	if r == nil {
		return "no report"
	}
	var parts []string
	for _, d := range r.Devices {
		parts = append(parts, d.text())
	}
	if r.InProcess != "" {
		parts = append(parts, "Note: "+inProcessNote+r.InProcess+"\n")
	}
	return strings.Join(parts, "\n")
}

func (d SelfTestDevice) text() string {
	var b strings.Builder
	title := strings.TrimSpace(fmt.Sprintf("%s %s (%s)", d.Selector, d.Name, d.Driver))
	fmt.Fprintln(&b, title)
	for _, f := range d.Findings {
		fmt.Fprintf(&b, "\n%s", f.text())
	}
	if len(d.KnownFaults) > 0 {
		fmt.Fprint(&b, "\nKNOWN FAULTS of this driver\n")
	}
	for _, f := range d.KnownFaults {
		fmt.Fprintf(&b, "  %s: %s\n    Clove: %s\n", f.Name, f.Wrong, f.Remedy)
	}
	if len(d.Findings)+len(d.KnownFaults) > 0 {
		fmt.Fprintf(&b, "\n%s\n", title)
	}
	var reasons []string
	counts := map[string]int{}
	for _, u := range d.Unsupported {
		if counts[u.Reason]++; counts[u.Reason] == 1 {
			reasons = append(reasons, u.Reason)
		}
	}
	for _, reason := range reasons {
		fmt.Fprintf(&b, "  unsupported (%d): %s\n", counts[reason], reason)
	}
	for _, f := range d.Findings {
		fmt.Fprintf(&b, "  %s: %s%s\n", f.Kind, f.Check, map[Workaround]string{WorkaroundYes: ", which Clove works around", WorkaroundNo: ", in Clove too"}[f.Workaround])
	}
	fmt.Fprintf(&b, "  %d passed, %d failed, %d unsupported", d.Passed, len(d.Findings), len(d.Unsupported))
	if d.NotRun > 0 {
		fmt.Fprintf(&b, ", %d not run", d.NotRun)
	}
	fmt.Fprintf(&b, ", in %.1f s\n", d.Elapsed.Seconds())
	return b.String()
}

func (f SelfTestFinding) text() string {
	var b strings.Builder
	field := func(name, text string) {
		fmt.Fprintf(&b, "  %-12s%s\n", name, strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+strings.Repeat(" ", 14)))
	}
	fmt.Fprintf(&b, "%s  %s: %s\n  %s\n", strings.ToUpper(string(f.Kind)), f.Area, f.Check, f.Summary)
	field("expected", f.Expected)
	field("actual", f.Actual)
	field("Clove", map[Workaround]string{
		WorkaroundYes:      "works around it: its own operation is right on these inputs",
		WorkaroundNo:       "does not work around it: its own operation is wrong too",
		WorkaroundUntested: "was not tried: it has no operation of its own for this, or none could be run",
	}[f.Workaround])
	if f.KnownFault != "" {
		field("known as", f.KnownFault)
	}
	if f.Kind == FindingWrong && !f.Reproduced {
		field("note", "the fault did not show again when the reproducer was run")
	}
	if f.Reproducer != "" {
		field("reproducer", f.Reproducer)
	}
	return b.String()
}
