package capture

import (
	"errors"
	"fmt"

	"github.com/clove/clove/internal/diagnose/child"
)

// FindingKind is the sort of a Finding.
type FindingKind string

// The kinds of finding. Their texts are in the JSON that the command prints.
const (
	OutOfBounds FindingKind = "out-of-bounds"
	Crash       FindingKind = "crash"
	Hang        FindingKind = "hang"
	Build       FindingKind = "build"
	Error       FindingKind = "error"
	Simulator   FindingKind = "simulator"
	Unstable    FindingKind = "unstable"
	Differs     FindingKind = "differs"
)

// A Finding is one thing that went wrong on one device.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// Argument is empty where it cannot be known.
	Argument   string      `json:"argument,omitempty"`
	Summary    string      `json:"summary"`
	Difference *Difference `json:"difference,omitempty"`
}

// spoilsResults is false for the findings after which a run's results still mean something.
func (p Finding) spoilsResults() bool { return p.Kind != Unstable && p.Kind != Differs }

// A phase is what a child is doing.
type phase string

const (
	starting phase = "opening the device"
	building phase = "building"
	placing  phase = "allocating"
	running  phase = "running"
)

// ending explains a child's untimely end, or returns nil for an error that is not the child's.
func ending(err error, during phase, kernel string) *Finding {
	if crash, ok := errors.AsType[*child.Crash](err); ok {
		if during != running {
			return &Finding{Kind: Crash, Summary: fmt.Sprintf("the driver %v while %s", crash, during)}
		}
		p := &Finding{Kind: Crash, Summary: fmt.Sprintf("kernel %s %v", kernel, crash)}
		if crash.Signal == "SIGSEGV" || crash.Signal == "SIGBUS" || crash.Signal == "0xc0000005" {
			p.Summary += "; it probably went out of bounds, which Oclgrind can locate"
		}
		return p
	}
	if hang, ok := errors.AsType[*child.Hang](err); ok {
		if during != running {
			return &Finding{Kind: Hang, Summary: fmt.Sprintf("%s %v", during, hang)}
		}
		return &Finding{Kind: Hang, Summary: fmt.Sprintf("kernel %s %v", kernel, hang)}
	}
	if failure, ok := errors.AsType[*child.Failure](err); ok {
		if during == building {
			return &Finding{Kind: Build, Summary: failure.Message}
		}
		return &Finding{Kind: Error, Summary: failure.Message}
	}
	return nil
}
