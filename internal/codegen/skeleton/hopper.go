package skeleton

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/clove/clove/cl"
)

// NVIDIA's OpenCL compiles for sm_90 and takes no other target, but Hopper's fastest
// instructions need sm_90a. So a kernel writes them as comments in its inline PTX, each after
// hopperMark, and the PTX that the compiler gives is built again with them.
const (
	hopperMark = "//sm_90a "
	// hopperKernel ends the name of a program's first kernel if it needs this.
	hopperKernel = "_hopper"
)

// isHopper reports whether a device can run such kernels, with more local memory than the
// 48 KiB that it states. Drivers before 580 have not been tried.
func isHopper(info cl.DeviceInfo) bool {
	major, _, _ := strings.Cut(info.DriverVersion, ".")
	driver, _ := strconv.Atoi(major)
	return info.NVIDIA.ComputeCapabilityMajor == 9 && info.NVIDIA.ComputeCapabilityMinor == 0 && driver >= 580
}

// forHopper turns PTX for sm_90 into PTX for sm_90a.
func forHopper(ptx []byte) ([]byte, error) {
	before, after, ok := bytes.Cut(ptx, []byte("\n.target sm_90,"))
	if !ok || !bytes.Contains(after, []byte(hopperMark)) {
		return nil, errors.New("the driver's PTX is not for sm_90, or has lost its comments")
	}
	return slices.Concat(before, []byte("\n.target sm_90a,"), bytes.ReplaceAll(after, []byte(hopperMark), nil)), nil
}

func (d *Driver) rebuildForHopper(plain *cl.Program) (*cl.Program, error) {
	binaries, err := plain.DriverBinaries()
	if err != nil {
		return nil, err
	}
	for i := range binaries {
		if binaries[i], err = forHopper(binaries[i]); err != nil {
			return nil, err
		}
	}
	return d.context.BuildBinary(binaries)
}
