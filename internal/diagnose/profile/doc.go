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

// Owner gives the type that embeds it a slot. It has no exported name that would show in that
// type's API.
type Owner struct{ profileSlot Slot }

func (o *Owner) slot() *Slot { return &o.profileSlot }

// SlotOf returns the slot of a type that embeds [Owner], such as a *cl.Context.
func SlotOf(owner interface{ slot() *Slot }) *Slot { return owner.slot() }
