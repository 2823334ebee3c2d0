package cl

import (
	"slices"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// SubGroupInfo says how a kernel's work-group divides into sub-groups.
type SubGroupInfo struct {
	// MaxSize and Count describe the sub-groups of the given work-group.
	MaxSize, Count int
	// MaxCount is the most sub-groups that any work-group of the kernel can have.
	MaxCount int
	// RequiredCount is the number that the kernel's declaration demands, or zero.
	RequiredCount int
}

// SubGroupInfo describes the sub-groups in a work-group of the given size on a
// device of the kernel's context; nil is the first. On a device without
// sub-groups the error is [errors.ErrUnsupported].
func (k *Kernel) SubGroupInfo(d *Device, local ...int) (SubGroupInfo, error) {
	const name = "Kernel.SubGroupInfo"
	const maxSize, count, maxCount, requiredCount = 0x2033, 0x2034, 0x11B9, 0x11BA
	if len(local) < 1 || len(local) > 3 || slices.Min(local) < 1 {
		return SubGroupInfo{}, refuse(name, "%v is not the size of a work-group", local)
	}
	var info SubGroupInfo
	for _, question := range []struct {
		param  uintptr
		input  []int
		answer *int
	}{{maxSize, local, &info.MaxSize}, {count, local, &info.Count}, {maxCount, nil, &info.MaxCount}, {requiredCount, nil, &info.RequiredCount}} {
		if err := k.askSubGroups(name, d, question.param, question.input, unsafe.Slice(question.answer, 1)); err != nil {
			return SubGroupInfo{}, err
		}
	}
	return info, nil
}

// LocalSizeForSubGroups returns the size of a one-dimensional work-group that has
// that many sub-groups, or zero if there is none.
func (k *Kernel) LocalSizeForSubGroups(d *Device, count int) (int, error) {
	const name, localSize = "Kernel.LocalSizeForSubGroups", 0x11B8
	if count < 1 {
		return 0, refuse(name, "the count %d is not positive", count)
	}
	size := []int{0}
	err := k.askSubGroups(name, d, localSize, []int{count}, size)
	return size[0], err
}

func (k *Kernel) askSubGroups(name string, d *Device, param uintptr, input, answer []int) error {
	o, err := k.ref().acquire(name, "kernel")
	if err != nil {
		return err
	}
	defer o.drop()
	i, err := k.program.context.deviceIndex(name, d)
	if err != nil {
		return err
	}
	if d = k.program.context.devices[i]; !o.api.Has(driver.GetKernelSubGroupInfo) || d.info.MaxNumSubGroups == 0 {
		return unsupported(name, "%s has no sub-groups", d)
	}
	return call(o.api, driver.GetKernelSubGroupInfo, o.raw, d.handle.obj.raw, param,
		uintptr(len(bytesOf(input))), uintptr(first(input)), uintptr(len(bytesOf(answer))), uintptr(first(answer)), 0)
}
