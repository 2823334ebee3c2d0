package skeleton

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/cl"
)

// subGroupDefine starts the source of each program that uses sub-groups.
const subGroupDefine = "#define CLOVE_SUB_GROUP"

// subGroupSizes lists the sizes of sub-group that can serve warp.cl on a device, the best first.
func subGroupSizes(info cl.DeviceInfo, traits cl.Traits) []int {
	has := func(extension string) bool { return slices.Contains(info.Extensions, extension) }
	shufflesAndVotes := has("cl_intel_subgroups") || has("cl_khr_subgroup_shuffle") && has("cl_khr_subgroup_ballot") ||
		traits.Family == cl.AMD && has("cl_khr_subgroups")
	// PoCL 7.1 reports one sub-group for the whole work-group, whatever size a kernel requires.
	if !shufflesAndVotes || traits.Family == cl.PoCL {
		return nil
	}
	// Where no size can be required, the compiler is likely to choose the hardware's.
	offered := info.SubGroupSizes
	if len(offered) == 0 {
		offered = []int{traits.SIMDWidth}
	}
	// At 32, Intel's GPUs leave a work-item too few registers for its share of a tile.
	return slices.DeleteFunc([]int{16, 32, 8, 64, 4}, func(size int) bool { return !slices.Contains(offered, size) })
}

// subGroupOptions adds a version of OpenCL C that declares the Khronos functions for
// sub-groups. Intel's own are in every version.
func (d *Driver) subGroupOptions() []cl.BuildOption {
	info, language := d.context.Devices()[0].Info(), cl.Flags()
	switch {
	case slices.ContainsFunc(info.OpenCLCAllVersions, func(v cl.NameVersion) bool { return v.Version.Major == 3 }):
		language = cl.Flags("-cl-std=CL3.0")
	case strings.HasPrefix(info.OpenCLCVersion, "OpenCL C 2"):
		language = cl.Flags("-cl-std=CL2.0")
	}
	return append([]cl.BuildOption{language}, d.options...)
}

// checkSubGroups fails unless a kernel's work-group divides into whole sub-groups of the target's
// size. A compiler may choose another size for each kernel.
func (d *Driver) checkSubGroups(k *cl.Kernel) error {
	if device := d.context.Devices()[0]; device.Traits().Family == cl.AMD && device.Info().MaxNumSubGroups == 0 {
		return nil // OpenCL 2.0 cannot be asked; AMD's size is one for a whole program, and warp.cl checks it
	}
	group, err := k.WorkGroupInfo(nil)
	if err != nil {
		return err
	}
	got, err := k.SubGroupInfo(nil, group.RequiredSize...)
	if size := d.target.SubGroup; err == nil && (got.MaxSize != size || got.Count*size != group.RequiredSize[0]) {
		return fmt.Errorf("%s has %d sub-groups of up to %d work-items, and needs whole ones of %d", k.Name(), got.Count, got.MaxSize, size)
	}
	return err
}

// checkWarps runs the known answers of warp_check.cl.
func (d *Driver) checkWarps(hooks Hooks) error {
	p := program{target: d.target, group: floorPower(min(4*d.target.SubGroup, d.target.GroupSize))}
	built, err := d.context.Build(p.source(hooks, nil, []string{warpFile, "warp_check.cl"}), d.subGroupOptions()...)
	if err != nil {
		return err
	}
	defer built.Close()
	k, err := built.Kernel("clove_check_warps")
	if err != nil {
		return err
	}
	defer k.Close()
	if err := d.checkSubGroups(k); err != nil {
		return err
	}
	q, err := d.context.NewQueue(nil)
	if err != nil {
		return err
	}
	defer q.Close()
	passed := make([]uint32, p.group)
	flags, err := cl.BufferFrom(d.context, passed)
	if err != nil {
		return err
	}
	defer flags.Close()
	if err := k.Launch(q, cl.Global(p.group).Local(p.group), flags); err != nil {
		return err
	}
	if err = flags.Read(q, 0, passed); err == nil && slices.Contains(passed, 0) {
		return fmt.Errorf("sub-groups of %d give wrong answers on %s", d.target.SubGroup, d.target.Name)
	}
	return err
}
