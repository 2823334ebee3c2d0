package capture

import (
	"errors"
	"fmt"

	"github.com/clove/clove/internal/child"
)

// Cause is the sort of a Problem.
type Cause string

// The causes. Their texts are in the JSON that the command prints.
const (
	OutOfBounds Cause = "out-of-bounds"
	Crash       Cause = "crash"
	Timeout     Cause = "timeout"
	Build       Cause = "build"
	Driver      Cause = "driver"
	Simulator   Cause = "simulator"
	Unstable    Cause = "unstable"
	Differs     Cause = "differs"
	Unsupported Cause = "unsupported"
)

// A Problem is one thing that went wrong on one device.
type Problem struct {
	Cause Cause `json:"cause"`
	// Argument is empty where it cannot be known.
	Argument   string      `json:"argument,omitempty"`
	Message    string      `json:"message"`
	Difference *Difference `json:"difference,omitempty"`
}

// spoilsResults is false for the problems after which a run's results still mean something.
func (p Problem) spoilsResults() bool { return p.Cause != Unstable && p.Cause != Differs }

// A phase is what a child is doing.
type phase string

const (
	starting phase = "opening the device"
	building phase = "building"
	placing  phase = "allocating"
	running  phase = "running"
)

// ending explains a child's untimely end, or returns nil for an error that is not the child's.
func ending(err error, during phase, kernel string) *Problem {
	if crash, ok := errors.AsType[*child.Crash](err); ok {
		if during != running {
			return &Problem{Cause: Crash, Message: fmt.Sprintf("the driver %v while %s", crash, during)}
		}
		p := &Problem{Cause: Crash, Message: fmt.Sprintf("kernel %s %v", kernel, crash)}
		if crash.Signal == "SIGSEGV" || crash.Signal == "SIGBUS" || crash.Signal == "0xc0000005" {
			p.Message += "; it probably went out of bounds, which Oclgrind can locate"
		}
		return p
	}
	if hang, ok := errors.AsType[*child.Hang](err); ok {
		if during != running {
			return &Problem{Cause: Timeout, Message: fmt.Sprintf("%s %v", during, hang)}
		}
		return &Problem{Cause: Timeout, Message: fmt.Sprintf("kernel %s %v", kernel, hang)}
	}
	if failure, ok := errors.AsType[*child.Failure](err); ok {
		if during == building {
			return &Problem{Cause: Build, Message: failure.Message}
		}
		return &Problem{Cause: Driver, Message: failure.Message}
	}
	return nil
}
