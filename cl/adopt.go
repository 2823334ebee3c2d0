package cl

import (
	"errors"
	"runtime"
	"slices"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// The …FromHandle functions take a reference of their own, so both sides release
// the object, in any order. They cannot tell a stale handle from a good one.

// ExtensionFunction returns the address of a C function of one of the platform's
// extensions, to be called through purego or cgo.
func (p *Platform) ExtensionFunction(name string) (uintptr, error) {
	if orZero(p).api == nil {
		return 0, refuse("Platform.ExtensionFunction", "the platform is nil")
	}
	address := p.api.Call(driver.GetExtensionFunctionAddressForPlatform, p.api.Platform, uintptr(unsafe.Pointer(cString(name))))
	if address == 0 {
		return 0, unsupported("Platform.ExtensionFunction", "%s has no function %s", p, name)
	}
	return address, nil
}

// platformOf finds the platform of any object. As a loader does, it looks at the
// dispatch table that the object starts with. Apple's objects have none, and
// there is one platform.
func platformOf(call string, raw uintptr) (*Platform, error) {
	platforms, err := Platforms()
	switch {
	case err != nil:
		return nil, err
	case raw == 0:
		return nil, refuse(call, "the handle is null")
	case len(platforms) == 1 || runtime.GOOS == "darwin":
		return platforms[0], nil
	}
	dispatch := func(object uintptr) uintptr { return *(*uintptr)(driver.Pointer(object)) }
	for _, p := range platforms {
		if dispatch(p.api.Platform) == dispatch(raw) {
			return p, nil
		}
	}
	return nil, refuse(call, "the handle belongs to none of cl.Platforms")
}

// DeviceFromHandle returns the Device for another library's cl_device_id.
func DeviceFromHandle(device uintptr) (*Device, error) {
	p, err := platformOf("DeviceFromHandle", device)
	if err != nil {
		return nil, err
	}
	return p.adoptDevice(device)
}

func (p *Platform) adoptDevice(raw uintptr) (*Device, error) {
	// One driver can have several platforms, with one dispatch table.
	known := p.devices
	for _, sibling := range p.siblings {
		known = append(slices.Clip(known), sibling.devices...)
	}
	for _, d := range known {
		if d.handle.obj.raw == raw {
			return d, nil
		}
	}
	const parentDevice = 0x1042
	whole, err := ask(p.api, driver.GetDeviceInfo, raw).number(parentDevice)
	if err != nil {
		return nil, err
	}
	if whole == 0 {
		return nil, refuse("DeviceFromHandle", "the device is none of cl.Devices")
	}
	parent, err := p.adoptDevice(whole)
	if err != nil {
		return nil, err
	}
	defer parent.Close()
	if err := call(p.api, driver.RetainDevice, raw); err != nil {
		return nil, err
	}
	return newDevice(parent.platform, raw, parent)
}

// ContextFromHandle returns a Context for another library's cl_context.
func ContextFromHandle(context uintptr) (*Context, error) {
	p, err := platformOf("ContextFromHandle", context)
	if err != nil {
		return nil, err
	}
	return p.adoptContext(context)
}

func (p *Platform) adoptContext(raw uintptr) (*Context, error) {
	const contextDevices = 0x1081
	ids, err := ask(p.api, driver.GetContextInfo, raw).words(contextDevices)
	if err != nil {
		return nil, err
	}
	if len(ids) == 0 {
		return nil, refuse("ContextFromHandle", "the context has no devices")
	}
	devices := make([]*Device, len(ids))
	for i, id := range ids {
		if devices[i], err = p.adoptDevice(id); err != nil {
			return nil, err
		}
		defer devices[i].Close() // the context holds them
	}
	if err := call(p.api, driver.RetainContext, raw); err != nil {
		return nil, err
	}
	return ownContext(raw, devices), nil
}

// adopt checks that an object belongs to c, by asking f for owner, and then runs
// take while c is acquired.
func adopt[T any](name string, c *Context, raw uintptr, f driver.Func, owner uintptr, take func(query) (*T, error)) (*T, error) {
	o, err := c.ref().acquire(name, "context")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	if raw == 0 {
		return nil, refuse(name, "the handle is null")
	}
	q := ask(c.api, f, raw)
	context, err := q.number(owner)
	if err != nil {
		return nil, err
	}
	if context != o.raw {
		return nil, refuse(name, "the handle belongs to another context")
	}
	return take(q)
}

// QueueFromHandle returns a Queue for another library's cl_command_queue in c.
func QueueFromHandle(c *Context, queue uintptr) (*Queue, error) {
	const name, queueContext = "QueueFromHandle", 0x1090
	return adopt(name, c, queue, driver.GetCommandQueueInfo, queueContext, func(q query) (*Queue, error) {
		var info struct {
			Device uintptr    `cl:"CL_QUEUE_DEVICE,0x1091"`
			Flags  QueueFlags `cl:"CL_QUEUE_PROPERTIES,0x1093"`
		}
		if err := q.fill(&info, nil); err != nil {
			return nil, err
		}
		index := slices.IndexFunc(c.devices, func(d *Device) bool { return d.handle.obj.raw == info.Device })
		if index < 0 {
			return nil, refuse(name, "the queue's device is not one of the context's")
		}
		if err := call(c.api, driver.RetainCommandQueue, queue); err != nil {
			return nil, err
		}
		return c.ownQueue(queue, index, info.Flags), nil
	})
}

// EventFromHandle returns an Event for another library's cl_event in c.
func EventFromHandle(c *Context, event uintptr) (*Event, error) {
	const eventQueue, eventContext = 0x11D0, 0x11D4
	return adopt("EventFromHandle", c, event, driver.GetEventInfo, eventContext, func(q query) (*Event, error) {
		raw, err := q.number(eventQueue)
		if err != nil {
			return nil, err
		}
		var queue *Queue
		if raw != 0 {
			if queue, err = QueueFromHandle(c, raw); err != nil {
				return nil, err
			}
			defer queue.Close() // the event holds it
		}
		if err := call(c.api, driver.RetainEvent, event); err != nil {
			return nil, err
		}
		return ownEvent(c, queue, event, nil), nil
	})
}

// The kinds of cl_mem, other than images.
const (
	memBuffer = 0x10F0
	memPipe   = 0x10F7
)

type memInfo struct {
	Type   uint32   `cl:"CL_MEM_TYPE,0x1100"`
	Flags  MemFlags `cl:"CL_MEM_FLAGS,0x1101"`
	Size   int      `cl:"CL_MEM_SIZE,0x1102"`
	Host   uintptr  `cl:"CL_MEM_HOST_PTR,0x1103"`
	Root   uintptr  `cl:"CL_MEM_ASSOCIATED_MEMOBJECT,0x1107"`
	Origin int      `cl:"CL_MEM_OFFSET,0x1108"`
}

// adoptMemory makes m stand for raw, if accept has nothing against it.
func adoptMemory[T any](name string, c *Context, raw uintptr, m *memory, accept func(memInfo) error) error {
	const memContext = 0x1106
	_, err := adopt(name, c, raw, driver.GetMemObjectInfo, memContext, func(q query) (*memory, error) {
		var info memInfo
		if err := errors.Join(checkElem[T](name), q.fill(&info, nil)); err != nil {
			return nil, err
		}
		if err := accept(info); err != nil {
			return nil, err
		}
		if err := call(c.api, driver.RetainMemObject, raw); err != nil {
			return nil, err
		}
		m.own(c, raw, info.Size, info.Flags&^(useHost|copyHost))
		if info.Type == memBuffer && info.Root != 0 {
			m.root, m.origin = info.Root, info.Origin
		}
		if info.Flags&useHost != 0 && info.Host != 0 {
			m.host = info.Host - uintptr(m.origin)
		}
		return m, nil
	})
	return err
}

// BufferFromHandle returns a Buffer for another library's cl_mem in c.
func BufferFromHandle[T any](c *Context, buffer uintptr) (*Buffer[T], error) {
	const name = "BufferFromHandle"
	b := new(Buffer[T])
	err := adoptMemory[T](name, c, buffer, &b.mem, func(info memInfo) error {
		if info.Type != memBuffer {
			return refuse(name, "the handle is an image or a pipe")
		}
		if info.Size%sizeOf[T]() != 0 {
			return refuse(name, "%d bytes are not a whole number of %d-byte elements", info.Size, sizeOf[T]())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

// ProgramFromHandle returns a Program for another library's cl_program in c,
// which must have been built for all of c's devices.
func ProgramFromHandle(c *Context, program uintptr) (*Program, error) {
	const programContext = 0x1161
	return adopt("ProgramFromHandle", c, program, driver.GetProgramInfo, programContext, func(query) (*Program, error) {
		if err := call(c.api, driver.RetainProgram, program); err != nil {
			return nil, err
		}
		p := c.ownProgram(program, origin{})
		if err := p.built(p.adoptSource(), true); err != nil {
			return nil, err
		}
		return p, nil
	})
}

// KernelFromHandle returns a Kernel for another library's cl_kernel in c. The
// two share its arguments: see [Kernel.Handle].
func KernelFromHandle(c *Context, kernel uintptr) (*Kernel, error) {
	const kernelContext = 0x1193
	return adopt("KernelFromHandle", c, kernel, driver.GetKernelInfo, kernelContext, func(q query) (*Kernel, error) {
		var info struct {
			Name    string  `cl:"CL_KERNEL_FUNCTION_NAME,0x1190"`
			Program uintptr `cl:"CL_KERNEL_PROGRAM,0x1194"`
		}
		if err := q.fill(&info, nil); err != nil {
			return nil, err
		}
		p, err := ProgramFromHandle(c, info.Program)
		if err != nil {
			return nil, err
		}
		defer p.Close() // the kernel holds it
		if err := call(c.api, driver.RetainKernel, kernel); err != nil {
			return nil, err
		}
		return p.ownKernel(kernel, info.Name)
	})
}
