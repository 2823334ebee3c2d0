package cl

import (
	"slices"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// PartitionEqually divides d into as many sub-devices of that many compute units
// as fit. The caller closes them.
func (d *Device) PartitionEqually(units int) ([]*Device, error) {
	return d.partition(PartitionEqually, []int{units})
}

// PartitionByCounts divides d into one sub-device for each count of compute
// units. The caller closes them.
func (d *Device) PartitionByCounts(units ...int) ([]*Device, error) {
	return d.partition(PartitionByCounts, units)
}

// PartitionByAffinity divides d into the sub-devices that share a level of the
// memory hierarchy. The caller closes them.
func (d *Device) PartitionByAffinity(domain AffinityDomain) ([]*Device, error) {
	return d.partition(PartitionByAffinity, []int{int(domain)})
}

func (d *Device) partition(how Partition, values []int) ([]*Device, error) {
	const name = "Device.Partition"
	o, err := d.ref().acquire(name, "device")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	if err := d.checkPartition(name, how, values); err != nil {
		return nil, err
	}
	// One zero ends a list of counts, and one the properties.
	properties := slices.Concat([]int{int(how)}, values, []int{0, 0})
	var n uint32
	if err := call(o.api, driver.CreateSubDevices, o.raw, uintptr(first(properties)), 0, 0, uintptr(unsafe.Pointer(&n))); err != nil {
		return nil, err
	}
	ids := make([]uintptr, n)
	if err := call(o.api, driver.CreateSubDevices, o.raw, uintptr(first(properties)), uintptr(n), uintptr(first(ids)), 0); err != nil {
		return nil, err
	}
	parts := make([]*Device, n)
	var failure error
	for i, id := range ids {
		if parts[i], err = newDevice(d.platform, id, d); err != nil {
			failure = err
		}
	}
	if failure != nil {
		for _, part := range parts {
			_ = part.Close()
		}
		return nil, failure
	}
	return parts, nil
}

func (d *Device) checkPartition(name string, how Partition, values []int) error {
	if !slices.Contains(d.info.PartitionProperties, how) {
		return unsupported(name, "%s cannot be divided %s", d, how)
	}
	if how == PartitionByAffinity {
		if domain := AffinityDomain(values[0]); domain&d.info.PartitionAffinityDomain == 0 {
			return unsupported(name, "%s cannot be divided by %s, only by %s", d, domain, d.info.PartitionAffinityDomain)
		}
		return nil
	}
	left := d.info.MaxComputeUnits
	for _, units := range values {
		if units < 1 || units > left {
			return refuse(name, "parts of %v compute units do not fit in the %d of %s", values, d.info.MaxComputeUnits, d)
		}
		left -= units
	}
	if len(values) == 0 {
		return refuse(name, "no counts were given")
	}
	return nil
}
