package cl

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/clove/clove/internal/driver"
	"github.com/clove/clove/internal/driver/cdecl"
)

// A Kernel is a function of a program, ready to launch. Many goroutines may
// launch one Kernel at once.
type Kernel struct {
	resolver
	handle  handle
	program *Program
	name    string
	params  []Param
	groups  []WorkGroupInfo // for each device of the context
	prints  bool
	// resolved has the parameters' types for each device, once a check has needed them.
	resolved []atomic.Pointer[[]cType]

	// lock is held from setting the first argument until the launch is queued.
	lock sync.Mutex
	// bound has the arguments that the driver now holds.
	bound []boundArg
	// indirect is the shared memory of UseSVM, which the kernel holds.
	indirect []*svmBlock
	// The rest is reused by each launch, so that it allocates nothing.
	held  []*object
	frame [9]uintptr
	sizes [3][3]uintptr
	word  uintptr
}

// WorkGroupInfo holds the answers of clGetKernelWorkGroupInfo, before any
// argument was set. Tags are as in [DeviceInfo].
type WorkGroupInfo struct {
	MaxSize           int   `cl:"CL_KERNEL_WORK_GROUP_SIZE,0x11B0"`
	RequiredSize      []int `cl:"CL_KERNEL_COMPILE_WORK_GROUP_SIZE,0x11B1"` // from reqd_work_group_size, or nil
	PreferredMultiple int   `cl:"CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,0x11B3"`
	LocalMemSize      int   `cl:"CL_KERNEL_LOCAL_MEM_SIZE,0x11B2"`
	PrivateMemSize    int   `cl:"CL_KERNEL_PRIVATE_MEM_SIZE,0x11B4"`
	SpillMemSize      int   `cl:"CL_KERNEL_SPILL_MEM_SIZE_INTEL,0x4109,cl_intel_required_subgroup_size"`
	MaxGlobalSize     []int `cl:"CL_KERNEL_GLOBAL_WORK_SIZE,0x11B5,built-in"` // of a built-in kernel
}

// Kernel returns a new Kernel for the named function.
func (p *Program) Kernel(name string) (*Kernel, error) {
	const call = "Program.Kernel"
	o, err := p.ref().acquire(call, "program")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	if !slices.Contains(p.kernelNames, name) {
		if len(p.kernelNames) == 0 {
			return nil, refuseAs(InvalidKernelName, call, "no kernel %q: the program has no kernels, or is not linked", name)
		}
		return nil, refuseAs(InvalidKernelName, call, "no kernel %q: the program has %s", name, strings.Join(p.kernelNames, ", "))
	}
	raw, err := create(o.api, driver.CreateKernel, o.raw, uintptr(unsafe.Pointer(cString(name))))
	if err != nil {
		return nil, err
	}
	return p.ownKernel(raw, name)
}

// ownKernel takes over the caller's reference, even if it fails.
func (p *Program) ownKernel(raw uintptr, name string) (*Kernel, error) {
	k := &Kernel{program: p, name: name, prints: p.source == "" || strings.Contains(p.source, "printf")}
	k.resolver = cdecl.NewResolver(k.paramType)
	k.handle.own(&object{api: p.context.api, raw: raw, release: driver.ReleaseKernel, parent: p.handle.obj})
	if err := k.describe(); err != nil {
		_ = k.Close()
		return nil, err
	}
	k.bound, k.resolved = make([]boundArg, len(k.params)), make([]atomic.Pointer[[]cType], len(k.groups))
	return k, nil
}

func (k *Kernel) describe() error {
	api, raw := k.program.context.api, k.handle.obj.raw
	for _, d := range k.program.context.devices {
		var info WorkGroupInfo
		has := func(needs string) bool {
			return d.HasExtension(needs) || needs == "built-in" && slices.Contains(d.info.BuiltInKernels, k.name)
		}
		if err := ask(api, driver.GetKernelWorkGroupInfo, raw, d.handle.obj.raw).fill(&info, has); err != nil {
			return err
		}
		k.groups = append(k.groups, info)
	}
	var known bool
	if k.params, known = k.program.params[k.name]; known {
		return nil
	}
	const numArgs = 0x1191
	n, err := ask(api, driver.GetKernelInfo, raw).number(numArgs)
	if err != nil {
		return err
	}
	k.params = make([]Param, n)
	for i := range k.params {
		err := ask(api, driver.GetKernelArgInfo, raw, uintptr(i)).fill(&k.params[i], nil)
		if errors.Is(err, KernelArgInfoNotAvailable) {
			clear(k.params)
			return k.program.recoverParams(k.name, k.params)
		}
		if err != nil {
			return err
		}
		k.params[i].tidy()
	}
	return nil
}

func (k *Kernel) ref() *handle {
	if k == nil {
		return nil
	}
	return &k.handle
}

// Name returns the function's name.
func (k *Kernel) Name() string { return orZero(k).name }

// Program returns the kernel's program.
func (k *Kernel) Program() *Program { return orZero(k).program }

// Params returns the kernel's parameters.
func (k *Kernel) Params() []Param { return slices.Clone(orZero(k).params) }

// Handle returns the cl_kernel. It is valid until Close. Whoever sets its
// arguments must call Handle again before the next launch through k, which
// otherwise takes them to be as it left them.
func (k *Kernel) Handle() uintptr {
	raw := k.ref().raw()
	if raw != 0 {
		k.lock.Lock()
		defer k.lock.Unlock()
		clear(k.bound)
	}
	return raw
}

// Close releases the kernel. Launches that are already queued still run.
func (k *Kernel) Close() error { return k.ref().close() }

// MaxWorkGroupSize returns the largest work-group in which the kernel is sure to
// run on all its devices. It can be less than their own limit.
func (k *Kernel) MaxWorkGroupSize() int {
	if len(orZero(k).groups) == 0 {
		return 0
	}
	return slices.MinFunc(k.groups, func(a, b WorkGroupInfo) int { return a.MaxSize - b.MaxSize }).MaxSize
}

// WorkGroupInfo returns the kernel's limits and needs on a device of its
// context; nil is the first.
func (k *Kernel) WorkGroupInfo(d *Device) (WorkGroupInfo, error) {
	const name = "Kernel.WorkGroupInfo"
	o, err := k.ref().acquire(name, "kernel")
	if err != nil {
		return WorkGroupInfo{}, err
	}
	defer o.drop()
	i, err := k.program.context.deviceIndex(name, d)
	if err != nil {
		return WorkGroupInfo{}, err
	}
	return k.groups[i], nil
}

// Attributes returns the __attribute__ list of the kernel's declaration.
func (k *Kernel) Attributes() (string, error) {
	o, err := k.ref().acquire("Kernel.Attributes", "kernel")
	if err != nil {
		return "", err
	}
	defer o.drop()
	const attributes = 0x1195
	return ask(o.api, driver.GetKernelInfo, o.raw).text(attributes)
}
