package check

import "errors"

var errNoReport = errors.New("check: the report is nil or has no device")

// FindingKind is the way in which a driver fails [SelfTest], or a launch fails [Replay].
type FindingKind string

// The kinds of finding that both give.
const (
	FindingError FindingKind = "error" // the driver refused a kernel or a command
	FindingCrash FindingKind = "crash" // the child process died
	FindingHang  FindingKind = "hang"  // a step passed its [Timeout]
)

// FindingWrong is a result that the specification does not allow. Only the self-test gives it.
const FindingWrong FindingKind = "wrong"

// The kinds that only a replay gives.
const (
	FindingDiffers     FindingKind = "differs"       // from the captured results, or another device's
	FindingUnstable    FindingKind = "unstable"      // results change between repeats
	FindingOutOfBounds FindingKind = "out-of-bounds" // the kernel went outside a buffer
	FindingBuild       FindingKind = "build"         // the source does not build, or has other types there
	FindingSimulator   FindingKind = "simulator"     // Oclgrind found a fault, such as a data race
)
