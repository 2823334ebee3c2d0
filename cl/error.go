package cl

import (
	"errors"
	"fmt"

	"github.com/clove/clove/internal/driver"
)

// Causes to test for with [errors.Is]. A feature that the platform or the
// device lacks is [errors.ErrUnsupported].
var (
	// ErrNoDriver means that this machine has no OpenCL platform or device.
	ErrNoDriver = errors.New("no OpenCL driver")
	// ErrOutOfMemory means that the device or the host could not allocate.
	ErrOutOfMemory = errors.New("out of memory")
	// ErrClosed means that an object was used after its Close.
	ErrClosed = errors.New("use after Close")
)

// Error is the type of every error that this package makes.
type Error struct {
	// Call is the C function that failed, or the operation that was refused.
	Call string
	// Status is what the driver answered; zero if the error was caught first.
	Status Status
	// Advice gives the cause and what to do about it.
	Advice string

	cause error
}

// Error returns the call, the status and the advice.
func (e *Error) Error() string {
	text := "cl: " + e.Call
	if e.Status != 0 {
		text += ": " + e.Status.Error()
	}
	if e.Advice != "" {
		text += ": " + e.Advice
	}
	return text
}

// Unwrap returns the status and the cause, where there are such.
func (e *Error) Unwrap() []error {
	var causes []error
	if e.Status != 0 {
		causes = append(causes, e.Status)
	}
	if e.cause != nil {
		causes = append(causes, e.cause)
	}
	return causes
}

// refuse reports an error that was caught before it reached the driver.
func refuse(call, format string, args ...any) error {
	return refuseAs(nil, call, format, args...)
}

// refuseAs is refuse with a cause for errors.Is.
func refuseAs(cause error, call, format string, args ...any) error {
	return &Error{Call: call, Advice: fmt.Sprintf(format, args...), cause: cause}
}

func unsupported(call, format string, args ...any) error {
	return refuseAs(errors.ErrUnsupported, call, format, args...)
}

// require reports an entry point that the platform lacks.
func require(api *driver.Table, f driver.Func) error {
	if api.Has(f) {
		return nil
	}
	return unsupported(f.String(), "this platform's version of OpenCL does not have the call")
}

// check turns the result of f into an error. Only its low 32 bits are defined.
func check(f driver.Func, result uintptr) error {
	if int32(result) == 0 {
		return nil
	}
	return driverError(f.String(), Status(result))
}

func driverError(call string, status Status) *Error {
	e := &Error{Call: call, Status: status, Advice: advice[status]}
	switch status {
	case MemObjectAllocationFailure, OutOfHostMemory:
		e.cause = ErrOutOfMemory
	case OutOfResources:
		// From any other call it is how NVIDIA reports a kernel that crashed.
		if call == driver.CreateBuffer.String() || call == driver.CreateImage.String() {
			e.cause = ErrOutOfMemory
		}
	case CompilerNotAvailable, LinkerNotAvailable, ImageFormatNotSupported:
		e.cause = errors.ErrUnsupported
	}
	return e
}

const adviceCrash = "an earlier kernel probably read or wrote out of bounds; run it under Oclgrind"

var advice = map[Status]string{
	DeviceNotAvailable:                 "the device is switched off, or another process has it exclusively",
	CompilerNotAvailable:               "this driver only loads binaries",
	MemObjectAllocationFailure:         "the device is out of memory; close buffers, or work in smaller pieces",
	OutOfResources:                     "the work needs more memory or registers than the device has, or " + adviceCrash,
	OutOfHostMemory:                    "the driver could not allocate on the host",
	ProfilingInfoNotAvailable:          "make the queue with cl.Profiling, and wait for the event first",
	MemCopyOverlap:                     "source and destination overlap; copy through another buffer",
	ImageFormatMismatch:                "both images must have the same format",
	ImageFormatNotSupported:            "choose one of Context.ImageFormats",
	MisalignedSubBufferOffset:          "start the sub-buffer at a multiple of DeviceInfo.MemBaseAddrAlign bits",
	ExecStatusErrorForEventsInWaitList: "a command that this one waited for has failed",
	DevicePartitionFailed:              "the device cannot be divided in this way",
	InvalidDevicePartitionCount:        "the parts need more compute units than the device has",
	InvalidQueueProperties:             "DeviceInfo.QueueProperties lists what the device can do",
	InvalidCommandQueue:                adviceCrash,
	InvalidImageSize:                   "DeviceInfo has the largest sizes",
	InvalidBinary:                      "the binary is damaged, or was made for another device or driver; build from source",
	InvalidBuildOptions:                "the compiler does not know one of the flags",
	InvalidProgramExecutable:           "the program is only compiled; link it first",
	InvalidArgSize:                     "the argument's size differs from the parameter's",
	InvalidWorkGroupSize:               "the local size must divide the global size and not exceed Kernel.MaxWorkGroupSize",
	InvalidGlobalWorkSize:              "a global size exceeds Traits.MaxGlobalSize, or what the device can count; use several launches with Range.Offset",
	InvalidWorkItemSize:                "the local size exceeds DeviceInfo.MaxWorkItemSizes",
	InvalidBufferSize:                  "the size exceeds DeviceInfo.MaxMemAllocSize",
	-9999:                              adviceCrash, // NVIDIA's own code for an illegal address
}
