package cl

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/clove/clove/internal/driver"
)

// Family is a line of drivers that share their code, and so their habits.
type Family string

// The families that Clove knows.
const (
	NVIDIA        Family = "NVIDIA"
	AMD           Family = "AMD"
	Intel         Family = "Intel"
	Apple         Family = "Apple"
	ARM           Family = "ARM"
	Qualcomm      Family = "Qualcomm"
	Mesa          Family = "Mesa"
	PoCL          Family = "PoCL"
	Microsoft     Family = "Microsoft"
	Oclgrind      Family = "Oclgrind"
	UnknownFamily Family = "unknown"
)

// Faults is a set of things that a driver is known to get wrong. The page driver-faults.md of
// the manual describes each, by the name that [Faults.String] gives it. Four have constants.
type Faults uint64

const (
	// FaultVectorMath means that some functions have to be called lane by lane. The
	// sin, cos and tan of a vector are wrong in other lanes when one is at least 2^23.
	// With AVX-512, pow, fmod and remainder of eight or more doubles can be wrong
	// too, and the last two can hang.
	FaultVectorMath = Faults(driver.VectorMath)
	// FaultLargeFill means that the driver's fill fails from 2 GiB.
	// [Buffer.Fill] works round it.
	FaultLargeFill = Faults(driver.LargeFill)
	// FaultStarvedGroups means that a work-group which spins on another's result
	// can hang the device.
	FaultStarvedGroups = Faults(driver.StarvedGroups)
	// FaultEarlyOverflow means that exp, sinh, cosh and tgamma of a double, and lgamma, give
	// infinity or NaN for the largest arguments whose results are finite.
	FaultEarlyOverflow = Faults(driver.EarlyOverflow)
)

// String lists the faults.
func (f Faults) String() string {
	var names [64]string
	for _, known := range driver.KnownFaults {
		names[bits.TrailingZeros64(uint64(known.Bit))] = known.Name
	}
	return bitNames(f, names[:]...)
}

// Traits are conclusions from a device's info and from experience of its driver.
type Traits struct {
	// Kind is exactly one of CPU, GPU, Accelerator and Custom. A simulator is a CPU.
	Kind DeviceType
	// Family and DriverVersion identify the driver.
	Family        Family
	DriverVersion Version
	// Float64 and Float16 say whether kernels can compute in double and half.
	Float64, Float16 bool
	// CorrectlyRoundedDivideSqrt says whether the compiler accepts
	// -cl-fp32-correctly-rounded-divide-sqrt.
	CorrectlyRoundedDivideSqrt bool
	// UnifiedMemory means that buffers lie in the host's memory, so that mapping
	// one copies nothing.
	UnifiedMemory bool
	// Simulator marks a device that checks kernels, and is very slow.
	Simulator bool
	// Remote marks a device on another machine.
	Remote bool
	// Server is the "host:port" of a remote device, where the driver tells it.
	Server string
	// Watchdog means that the system may end a launch which runs for more than about two
	// seconds. Only NVIDIA's driver tells; of other GPUs it is assumed, unless they can drive no display.
	Watchdog bool
	// MaxGlobalSize is the largest global size in one dimension, or zero if the driver has no limit of its own.
	MaxGlobalSize int64
	// SIMDWidth is how many float lanes run in step: a warp, a wavefront, or a
	// CPU's vector. It is for tuning; no correct kernel depends on it.
	SIMDWidth int
	// LocalMemory is how many bytes of local memory a work-group can really use.
	LocalMemory int
	// LocalMemoryBanks is the number of banks that local memory is spread over,
	// or zero where it is ordinary memory.
	LocalMemoryBanks int
	// Faults lists what the driver gets wrong.
	Faults Faults
}

// familyMarks are looked for, in order, in a platform's name and vendor.
var familyMarks = []struct {
	mark   string
	family Family
}{
	{"oclgrind", Oclgrind}, {"portable computing language", PoCL}, {"mesa", Mesa},
	{"nvidia", NVIDIA}, {"advanced micro devices", AMD}, {"intel", Intel},
	{"apple", Apple}, {"qualcomm", Qualcomm}, {"arm platform", ARM}, {"openclon12", Microsoft},
}

func characterize(p *PlatformInfo, d *DeviceInfo) Traits {
	t := Traits{
		Kind:                       Custom,
		Family:                     UnknownFamily,
		DriverVersion:              parseVersion(d.DriverVersion),
		Float64:                    d.DoubleFPConfig != 0 || slices.Contains(d.Extensions, "cl_khr_fp64"),
		Float16:                    slices.Contains(d.Extensions, "cl_khr_fp16"),
		CorrectlyRoundedDivideSqrt: d.SingleFPConfig&FPCorrectlyRoundedDivideSqrt != 0,
		LocalMemory:                d.LocalMemSize,
	}
	for _, kind := range []DeviceType{Accelerator, GPU, CPU} {
		if d.Type&kind != 0 {
			t.Kind = kind
		}
	}
	names := strings.ToLower(p.Name + " " + p.Vendor)
	for _, m := range familyMarks {
		if strings.Contains(names, m.mark) {
			t.Family = m.family
			break
		}
	}
	switch t.Family {
	case Oclgrind:
		t.Simulator, t.Kind = true, CPU
	case PoCL:
		t.Remote = strings.Contains(strings.ToLower(d.Version+" "+d.Name), "remote")
	case Microsoft:
		if strings.Contains(d.Name, "Basic Render") {
			t.Kind = CPU // Direct3D's software device
		}
	case AMD:
		if t.Kind == GPU {
			t.MaxGlobalSize = 1<<32 - 1
		}
	case NVIDIA:
		// NVIDIA reports about 1 KiB more local memory than a kernel can use.
		t.LocalMemory = max(d.LocalMemSize-1024, 0)
	}
	t.Faults = Faults(driver.FaultsOf(driver.Identity{
		Family: string(t.Family), Device: d.Name, Major: t.DriverVersion.Major, Minor: t.DriverVersion.Minor,
		CPU: t.Kind == CPU, GPU: t.Kind == GPU, Remote: t.Remote,
	}))
	t.Watchdog = hasWatchdog(d, &t)
	t.UnifiedMemory = !t.Remote && (d.HostUnifiedMemory || t.Kind == CPU)
	t.SIMDWidth = simdWidth(d, t.Kind)
	if d.LocalMemType == LocalMemDedicated && t.Kind == GPU {
		t.LocalMemoryBanks = 32
		switch {
		case d.AMD != nil && d.AMD.LocalMemBanks > 0:
			t.LocalMemoryBanks = d.AMD.LocalMemBanks
		case t.Family == Intel:
			t.LocalMemoryBanks = 16
		}
	}
	return t
}

func simdWidth(d *DeviceInfo, kind DeviceType) int {
	switch {
	case kind == CPU:
		return max(d.NativeVectorWidthFloat, 1)
	case d.NVIDIA != nil && d.NVIDIA.WarpSize > 0:
		return d.NVIDIA.WarpSize
	case d.AMD != nil && d.AMD.WavefrontWidth > 0:
		return d.AMD.WavefrontWidth
	case len(d.SubGroupSizes) > 0:
		return d.SubGroupSizes[len(d.SubGroupSizes)/2]
	case d.PreferredWorkGroupSizeMultiple > 0:
		return d.PreferredWorkGroupSizeMultiple
	}
	return 32
}
