package cl

import (
	"fmt"
	"math"
	"slices"
)

// A Range is the work-items of a launch, in one to three dimensions:
//
//	cl.Global(1920, 1080).Local(16, 8)
type Range struct {
	global, local, offset extent
}

// An extent is up to three numbers. It counts more, to refuse them at launch.
type extent struct {
	dims int
	size [3]int
}

func newExtent(sizes []int) extent {
	e := extent{dims: len(sizes)}
	copy(e.size[:], sizes)
	return e
}

func (e *extent) list() []int { return e.size[:min(e.dims, len(e.size))] }

func (e extent) String() string { return fmt.Sprint(e.list()) }

// Global returns the range with that many work-items in each dimension. If one
// of the sizes is zero, nothing runs.
func Global(sizes ...int) Range { return Range{global: newExtent(sizes)} }

// Local sets the size of a work-group. Without it the kernel's
// reqd_work_group_size holds, or else the driver chooses.
func (r Range) Local(sizes ...int) Range {
	r.local = newExtent(sizes)
	return r
}

// Offset sets the first global ID in each dimension.
func (r Range) Offset(ids ...int) Range {
	r.offset = newExtent(ids)
	return r
}

// Sizes returns what [Global], Local and Offset were given. What was not set is empty.
func (r Range) Sizes() (global, local, offset []int) {
	return r.global.list(), r.local.list(), r.offset.list()
}

// String returns the sizes.
func (r Range) String() string {
	text := "global " + r.global.String()
	if r.local.dims > 0 {
		text += ", local " + r.local.String()
	}
	if r.offset.dims > 0 {
		text += ", offset " + r.offset.String()
	}
	return text
}

// fault says what makes r impossible on any device, or is empty.
func (r *Range) fault() string {
	dims := r.global.dims
	switch {
	case dims < 1 || dims > 3:
		return "a range has one to three dimensions"
	case r.local.dims != 0 && r.local.dims != dims || r.offset.dims != 0 && r.offset.dims != dims:
		return "the numbers of dimensions differ"
	case slices.Min(r.global.size[:]) < 0 || slices.Min(r.offset.size[:]) < 0:
		return "a number is negative"
	case r.local.dims != 0 && slices.Min(r.local.list()) < 1:
		return "a local size must be at least 1"
	}
	return ""
}

func (r *Range) empty() bool { return slices.Contains(r.global.list(), 0) }

// misfit says why a kernel cannot run over r on d, or is empty. The kernel's own
// limit is left to the driver, because NVIDIA runs larger groups than it states.
func (r *Range) misfit(d *Device, info *WorkGroupInfo, uniform bool) string {
	total := 1
	for i, n := range r.global.list() {
		if total > math.MaxInt/n || r.offset.size[i] > math.MaxInt-n ||
			d.info.AddressBits == 32 && int64(n)+int64(r.offset.size[i]) > 1<<32 {
			return "the device cannot count so many work-items"
		}
		if most := d.traits.MaxGlobalSize; most > 0 && int64(n) > most {
			return fmt.Sprintf("a global size on %s is at most %d; use a second dimension, or several launches with Range.Offset", d, most)
		}
		total *= n
	}
	if r.local.dims == 0 {
		return ""
	}
	items := 1
	for i, n := range r.local.list() {
		if i < len(d.info.MaxWorkItemSizes) && n > d.info.MaxWorkItemSizes[i] {
			return fmt.Sprintf("local sizes on %s are at most %v", d, d.info.MaxWorkItemSizes)
		}
		if uniform && r.global.size[i]%n != 0 {
			return "the local size must divide the global size; round that up, and test get_global_id in the kernel"
		}
		items *= n
	}
	for i, n := range info.RequiredSize {
		if n != max(r.local.size[i], 1) {
			return fmt.Sprintf("the kernel requires the local size %v", info.RequiredSize)
		}
	}
	if items > d.info.MaxWorkGroupSize {
		return fmt.Sprintf("a work-group on %s has at most %d items", d, d.info.MaxWorkGroupSize)
	}
	return ""
}
