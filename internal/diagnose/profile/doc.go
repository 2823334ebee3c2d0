// Package profile records what a device does: builds, transfers and kernels. Package check
// turns the record into a report.
//
// An OpenCL context and the host engine each have a [Slot], which is empty unless somebody
// profiles, so that all other work pays one atomic load. Package cl reports every command of
// the context to the slot's [Recorder]. The layers above know better what a command is for:
// they name a launch through a [Step], or time a whole transfer themselves and [Recorder.Mute]
// its pieces.
package profile

import "sync/atomic"

// Slot holds the recorder of the profile in progress, or nil.
type Slot = atomic.Pointer[Recorder]

// These reach a slot that is no part of its owner's API. Each is set by the owner's package,
// which this one cannot import.
var (
	// ContextSlot returns the slot of a *cl.Context.
	ContextSlot func(context any) *Slot
	// HostSlot returns the slot of an *nd.Device that is the host engine.
	HostSlot func(device any) *Slot
)
