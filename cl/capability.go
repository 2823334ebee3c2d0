package cl

import "fmt"

// DeviceType is what a device claims to be. It may claim several types;
// [Traits] has the one that it is.
type DeviceType uint64

// The types of device.
const (
	DefaultType DeviceType = 1 << iota
	CPU
	GPU
	Accelerator
	Custom
)

// String lists the bits that are set.
func (d DeviceType) String() string {
	return bitNames(d, "default", "CPU", "GPU", "accelerator", "custom")
}

// FPConfig says how a device computes with one floating-point type.
type FPConfig uint64

// The parts of IEEE 754 that a device may have.
const (
	FPDenorm FPConfig = 1 << iota
	FPInfNaN
	FPRoundToNearest
	FPRoundToZero
	FPRoundToInf
	FPFMA
	FPSoftFloat
	FPCorrectlyRoundedDivideSqrt
)

// String lists the bits that are set.
func (f FPConfig) String() string {
	return bitNames(f, "denorm", "inf-nan", "round-to-nearest", "round-to-zero", "round-to-inf", "fma", "soft-float", "correctly-rounded-divide-sqrt")
}

// ExecutionCapabilities says what a device can run.
type ExecutionCapabilities uint64

// The kinds of kernel.
const (
	ExecKernel ExecutionCapabilities = 1 << iota
	ExecNativeKernel
)

// String lists the bits that are set.
func (e ExecutionCapabilities) String() string {
	return bitNames(e, "kernel", "native-kernel")
}

// SVMCapabilities says which shared virtual memory a device has.
type SVMCapabilities uint64

// The kinds of shared virtual memory.
const (
	SVMCoarseGrainBuffer SVMCapabilities = 1 << iota
	SVMFineGrainBuffer
	SVMFineGrainSystem
	SVMAtomics
)

// String lists the bits that are set.
func (s SVMCapabilities) String() string {
	return bitNames(s, "coarse-grain-buffer", "fine-grain-buffer", "fine-grain-system", "atomics")
}

// AtomicCapabilities lists the orders and scopes of atomics or fences.
type AtomicCapabilities uint64

// The memory orders and scopes.
const (
	AtomicOrderRelaxed AtomicCapabilities = 1 << iota
	AtomicOrderAcqRel
	AtomicOrderSeqCst
	AtomicScopeWorkItem
	AtomicScopeWorkGroup
	AtomicScopeDevice
	AtomicScopeAllDevices
)

// String lists the bits that are set.
func (a AtomicCapabilities) String() string {
	return bitNames(a, "order-relaxed", "order-acq-rel", "order-seq-cst", "scope-work-item", "scope-work-group", "scope-device", "scope-all-devices")
}

// EnqueueCapabilities says whether kernels can launch kernels.
type EnqueueCapabilities uint64

// The levels of support for queues on the device.
const (
	DeviceQueueSupported EnqueueCapabilities = 1 << iota
	DeviceQueueReplaceableDefault
)

// String lists the bits that are set.
func (e EnqueueCapabilities) String() string {
	return bitNames(e, "supported", "replaceable-default")
}

// AffinityDomain is a level of the memory hierarchy that compute units share.
type AffinityDomain uint64

// The levels, from the outermost.
const (
	AffinityNUMA AffinityDomain = 1 << iota
	AffinityL4Cache
	AffinityL3Cache
	AffinityL2Cache
	AffinityL1Cache
	AffinityNextPartitionable
)

// String lists the bits that are set.
func (a AffinityDomain) String() string {
	return bitNames(a, "numa", "l4-cache", "l3-cache", "l2-cache", "l1-cache", "next-partitionable")
}

// CacheType is the kind of cache in front of global memory.
type CacheType uint32

// The kinds of cache.
const (
	CacheNone CacheType = iota
	CacheReadOnly
	CacheReadWrite
)

// String names the value.
func (c CacheType) String() string {
	return enumName(c, CacheNone, "none", "read-only", "read-write")
}

// LocalMemType says where local memory lies.
type LocalMemType uint32

// Local memory is absent, dedicated, or a part of global memory.
const (
	LocalMemNone LocalMemType = iota
	LocalMemDedicated
	LocalMemGlobal
)

// String names the value.
func (l LocalMemType) String() string {
	return enumName(l, LocalMemNone, "none", "local", "global")
}

// Partition is a way to divide a device.
type Partition uint32

// The ways, each with a method of [Device].
const (
	PartitionEqually Partition = 0x1086 + iota
	PartitionByCounts
	PartitionByAffinity
)

// String names the value.
func (p Partition) String() string {
	return enumName(p, PartitionEqually, "equally", "by-counts", "by-affinity-domain")
}

// UUID identifies a device or a driver across APIs and processes.
type UUID [16]byte

// String returns the usual form, with hyphens.
func (u UUID) String() string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", u[:4], u[4:6], u[6:8], u[8:10], u[10:])
}

// PCIAddress is where a device is plugged in.
type PCIAddress struct{ Domain, Bus, Device, Function uint32 }

// String returns the form that lspci prints.
func (a PCIAddress) String() string {
	return fmt.Sprintf("%04x:%02x:%02x.%x", a.Domain, a.Bus, a.Device, a.Function)
}
