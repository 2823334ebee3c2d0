package check

import (
	"context"
	"fmt"
	"strings"

	"github.com/clove/clove/internal/diagnose/doctor"
)

// A Diagnosis says which device a program gets on this machine, and what keeps it from a
// better one. It is fit for a bug report: it has no host name, shows the home folder as ~,
// and quotes only the variables that bear on drivers. Its texts are for people, and may change.
type Diagnosis struct {
	// Version is that of Clove and of Go, and System describes the operating system.
	Version string `json:"version"`
	System  string `json:"system"`
	// Variables are those that are set and bear on drivers, as NAME=value.
	Variables []string `json:"variables"`
	// Links are the things that a device depends on, from the hardware up.
	Links []Link `json:"links"`
	// Cause is the first of them that is broken, or nil.
	Cause *Link `json:"cause"`
	// Device is what nd.Open("") would take, or empty if it would fail. Reason says why.
	Device string `json:"device"`
	Reason string `json:"reason"`
	// InProcess is empty if the drivers were loaded in child processes. Otherwise it says why they
	// were loaded in the caller's, and how to change that.
	InProcess string `json:"in_process,omitempty"`
}

// A Link is one thing that a device depends on, such as a device node or a driver.
type Link struct {
	// Name is the kind of thing, and Detail what was found.
	Name   string    `json:"name"`
	State  LinkState `json:"state"`
	Detail string    `json:"detail"`
	// Fix says what to do on this system. Its indented lines are commands.
	Fix string `json:"fix,omitempty"`
}

// LinkState is the verdict on a [Link].
type LinkState string

const (
	// LinkOK marks a link that works.
	LinkOK LinkState = "ok"
	// LinkWarning marks a fault that costs no device, or that follows from another.
	LinkWarning LinkState = "warning"
	// LinkBroken marks a fault that leaves the machine's GPU unused, or a program with no
	// OpenCL device that works.
	LinkBroken LinkState = "broken"
)

// Doctor finds out why there is no device, or no GPU. It follows the chain from the GPUs on
// the bus through device nodes, the loader and each registered driver, to a small kernel
// on the device that nd.Open("") takes. It changes no setting.
//
// Drivers are loaded in child processes, so one that crashes, or is silent for 30 seconds, is a
// broken link. Without the clove command they are loaded in this process, as nd.Open would load
// them, and [Diagnosis.InProcess] says so. A broken link is not an error: Doctor fails only if
// ctx ends or the command cannot be started.
func Doctor(ctx context.Context) (*Diagnosis, error) {
	ctx = orBackground(ctx)
	r, err := doctor.Examine(ctx)
	if err != nil {
		return nil, fmt.Errorf("check.Doctor: %w", err)
	}
	d := &Diagnosis{
		Version: r.Version, System: r.System, Variables: append([]string{}, r.Variables...),
		Links: make([]Link, len(r.Links)), Device: r.Device, Reason: r.Reason, InProcess: r.InProcess,
	}
	for i, l := range r.Links {
		d.Links[i] = Link{Name: l.Name, State: LinkState(l.State), Detail: l.Detail, Fix: l.Fix}
		if d.Cause == nil && l.State == doctor.Broken {
			d.Cause = &d.Links[i]
		}
	}
	return d, nil
}

// String returns the report that clove doctor prints.
func (d *Diagnosis) String() string {
	if d == nil {
		return "no diagnosis"
	}
	var b strings.Builder
	entry := func(label, text string) {
		fmt.Fprintf(&b, "%s%s\n", label, strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", len(label))))
	}
	entry("Clove:   ", d.Version)
	entry("System:  ", d.System)
	if len(d.Variables) > 0 {
		entry("Set:     ", strings.Join(d.Variables, "\n"))
	}
	if d.InProcess != "" {
		entry("Note:    ", inProcessNote+d.InProcess)
	}
	b.WriteString("\n")
	for _, l := range d.Links {
		if l.Fix != "" && (d.Cause == nil || l != *d.Cause) {
			l.Detail += "\n" + l.Fix
		}
		entry(fmt.Sprintf("%-8s %-13s ", l.State, l.Name), l.Detail)
	}
	b.WriteString("\n")
	if d.Device == "" {
		entry("Device:  ", "none")
	} else {
		entry("Device:  ", d.Device)
	}
	entry("Why:     ", d.Reason)
	if d.Cause != nil {
		entry("Cause:   ", d.Cause.Detail)
		entry("Fix:     ", d.Cause.Fix)
	}
	return strings.TrimSuffix(b.String(), "\n")
}
