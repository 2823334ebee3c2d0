package cl

import (
	"errors"
	"slices"
	"sync"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// A Platform is one vendor's driver.
type Platform struct {
	api     *driver.Table
	info    PlatformInfo
	devices []*Device
	// siblings are all the platforms of the process.
	siblings []*Platform
	err      error // why the devices could not be listed
}

// PlatformInfo holds the answers of clGetPlatformInfo. Tags are as in [DeviceInfo].
type PlatformInfo struct {
	Name                  string        `cl:"CL_PLATFORM_NAME,0x0902"`
	Vendor                string        `cl:"CL_PLATFORM_VENDOR,0x0903"`
	Version               string        `cl:"CL_PLATFORM_VERSION,0x0901"`
	Profile               string        `cl:"CL_PLATFORM_PROFILE,0x0900"`
	Extensions            []string      `cl:"CL_PLATFORM_EXTENSIONS,0x0904"`
	ICDSuffix             string        `cl:"CL_PLATFORM_ICD_SUFFIX_KHR,0x0920,cl_khr_icd"`
	HostTimerResolution   int           `cl:"CL_PLATFORM_HOST_TIMER_RESOLUTION,0x0905,2.1"` // nanoseconds
	NumericVersion        Version       `cl:"CL_PLATFORM_NUMERIC_VERSION,0x0906,3.0"`       // from Version before 3.0
	ExtensionsWithVersion []NameVersion `cl:"CL_PLATFORM_EXTENSIONS_WITH_VERSION,0x0907,3.0"`
}

// discovery is what the process has found. It has either platforms or err.
type discovery struct {
	platforms []*Platform
	err       error
	missing   error // why remote devices that were asked for are not among the platforms'
}

// Discovery runs once because on PoCL concurrent first calls find no device.
var discover = sync.OnceValue(func() discovery {
	found, err := driver.Connect(func() (found discovery) {
		found.platforms, found.err = loadPlatforms()
		found.missing = missingServers(found.platforms)
		return found
	})
	if err != nil {
		found.missing = unreachable(err.Error())
	}
	if found.platforms == nil && found.missing != nil {
		found.err = found.missing
	}
	return found
})

func loadPlatforms() ([]*Platform, error) {
	tables, err := driver.Load()
	if err != nil {
		return nil, refuseAs(ErrNoDriver, "no OpenCL driver", "%v; install your GPU's driver, or PoCL for the CPU", err)
	}
	platforms := make([]*Platform, len(tables))
	for i, api := range tables {
		platforms[i] = newPlatform(api)
		platforms[i].siblings = platforms
	}
	return platforms, nil
}

// Platforms lists the installed drivers. With none, the error is [ErrNoDriver].
func Platforms() ([]*Platform, error) {
	found := discover()
	return slices.Clone(found.platforms), found.err
}

// Devices lists the devices of every platform that works. With none, the error
// is [ErrNoDriver]. The first is often a CPU even where there is a GPU: see
// [DefaultDevice].
func Devices() ([]*Device, error) {
	found := discover()
	if found.err != nil {
		return nil, found.err
	}
	var devices []*Device
	reason := "no platform has a device"
	for _, p := range found.platforms {
		devices = append(devices, p.devices...)
		if p.err != nil {
			reason += "; " + p.info.Name + ": " + p.err.Error()
		}
	}
	if len(devices) == 0 && found.missing != nil {
		return nil, found.missing
	}
	if len(devices) == 0 {
		return nil, refuseAs(ErrNoDriver, "no OpenCL device", "%s", reason)
	}
	return devices, nil
}

func newPlatform(api *driver.Table) *Platform {
	p := &Platform{api: api}
	p.err = ask(api, driver.GetPlatformInfo, api.Platform).fill(&p.info, provides(&p.info.Version, &p.info.Extensions))
	if p.info.NumericVersion == (Version{}) {
		p.info.NumericVersion = parseVersion(p.info.Version)
	}
	switch {
	case p.err != nil:
	case !p.info.NumericVersion.AtLeast(1, 2):
		p.err = unsupported("Platform.Devices", "%s has %s, and 1.2 is the oldest that works", p, p.info.Version)
	default:
		p.devices, p.err = p.listDevices()
	}
	return p
}

func (p *Platform) listDevices() ([]*Device, error) {
	const allTypes = 0xFFFFFFFF
	var n uint32
	err := call(p.api, driver.GetDeviceIDs, p.api.Platform, allTypes, 0, 0, uintptr(unsafe.Pointer(&n)))
	if errors.Is(err, DeviceNotFound) {
		return nil, nil
	}
	if err != nil || n == 0 {
		return nil, err
	}
	ids := make([]uintptr, n)
	if err := call(p.api, driver.GetDeviceIDs, p.api.Platform, allTypes, uintptr(n), uintptr(first(ids)), 0); err != nil {
		return nil, err
	}
	devices := make([]*Device, n)
	for i, id := range ids {
		if devices[i], err = newDevice(p, id, nil); err != nil {
			return nil, err
		}
	}
	return devices, nil
}

// Devices lists the platform's devices. Having none is not an error.
func (p *Platform) Devices() ([]*Device, error) {
	return slices.Clone(orZero(p).devices), orZero(p).err
}

// Info returns what the platform says of itself. Do not change its slices.
func (p *Platform) Info() PlatformInfo { return orZero(p).info }

// String returns the platform's name.
func (p *Platform) String() string { return orZero(p).info.Name }

// Handle returns the cl_platform_id.
func (p *Platform) Handle() uintptr { return orZero(orZero(p).api).Platform }

// UnloadCompiler lets the driver free its compiler until the next build.
func (p *Platform) UnloadCompiler() error {
	if orZero(p).api == nil {
		return refuse("Platform.UnloadCompiler", "the platform is nil")
	}
	return call(p.api, driver.UnloadPlatformCompiler, p.api.Platform)
}
