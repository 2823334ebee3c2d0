package cl

import (
	"encoding/binary"
	"fmt"
	"strings"
	"sync"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// A fakeDriver computes nothing. It keeps the books of references, and fails the
// call that it is told to.
type fakeDriver struct {
	sync.Mutex
	platform, device map[uintptr]any // answers to queries
	binary           string          // what any source is built into

	failAt int // counts from 1
	failed driver.Func
	calls  []driver.Func
	last   uintptr
	live   map[uintptr]*fakeObject
	// misuse lists calls on objects that were already gone.
	misuse []string
}

type fakeObject struct {
	maker      driver.Func
	references int
	info       map[uintptr]any
	destroyed  uintptr // the id for driver.Destroyed
	memory     []byte
}

// A fakeBinary is an answer that is written through the caller's pointer.
type fakeBinary string

const fakePlatformID, fakeDeviceID = 1, 2

func newFakeDriver() *fakeDriver {
	return &fakeDriver{
		last:     100,
		binary:   "code",
		live:     map[uintptr]*fakeObject{},
		platform: map[uintptr]any{0x0901: "OpenCL 3.0 fake", 0x0902: "Fake", 0x0905: 1},
		device: map[uintptr]any{
			0x1000: int(GPU), 0x102B: "Fake GPU", 0x102F: "OpenCL 3.0", 0x102D: "1.0", 0x1002: 4, 0x1004: 64, 0x1010: 1 << 20,
			0x1016: 1, 0x1011: 64, 0x1012: 64, 0x1040: 64, 0x1019: 32, 0x1023: 4096, 0x102A: 3, 0x1044: int(PartitionEqually),
			0x1053: 15, 0x1071: 1, 0x1057: 64, 0x105B: "SPIR-V_1.0", 0x105C: 1,
		},
	}
}

func (f *fakeDriver) open() *Platform { return newPlatform(driver.NewTable(f, fakePlatformID)) }

func (f *fakeDriver) Has(driver.Func) bool { return true }
func (f *fakeDriver) Callback() uintptr    { return 1 }

func put[T any](address uintptr, value T) {
	if address != 0 {
		*(*T)(driver.Pointer(address)) = value
	}
}

func (f *fakeDriver) make(maker driver.Func, info map[uintptr]any) uintptr {
	f.last++
	f.live[f.last] = &fakeObject{maker: maker, references: 1, info: info}
	return f.last
}

func (f *fakeDriver) release(raw uintptr) {
	o := f.live[raw]
	if o.references--; o.references == 0 {
		delete(f.live, raw)
		driver.Destroyed(o.destroyed)
	}
}

func (f *fakeDriver) Call(fn driver.Func, args []uintptr) uintptr {
	f.Lock()
	defer f.Unlock()
	f.calls = append(f.calls, fn)
	name, end := fn.String(), len(args)-1
	maps := fn == driver.EnqueueMapBuffer || fn == driver.EnqueueMapImage
	creates := fn == driver.LinkProgram || strings.HasPrefix(name, "clCreate") && fn != driver.CreateSubDevices
	if subject := args[0]; subject > fakeDeviceID && f.live[subject] == nil && fn != driver.CreateContext && fn != driver.WaitForEvents {
		f.misuse = append(f.misuse, fmt.Sprintf("%s on %d", name, subject))
		return 0
	}
	// Nobody can do anything about a release that fails, so it counts as done.
	switch {
	case strings.HasPrefix(name, "clRelease"):
		f.release(args[0])
	case fn == driver.SVMFree:
		f.release(args[1])
	}
	if len(f.calls) == f.failAt {
		status := OutOfHostMemory
		switch f.failed = fn; {
		case creates || maps:
			put(args[end], status)
			return 0
		case fn == driver.SVMAlloc:
			return 0
		}
		return uintptr(status)
	}

	switch {
	case strings.HasPrefix(name, "clRetain"):
		f.live[args[0]].references++
	case creates:
		return f.make(fn, f.describe(fn, args))
	case strings.HasPrefix(name, "clEnqueue"):
		if maps {
			end--
		}
		if args[end] != 0 {
			put(args[end], f.make(fn, map[uintptr]any{0x11D0: args[0], 0x11D4: f.live[args[0]].info[0x1090], 0x11D3: uint32(0)}))
		}
		if maps {
			f.live[args[1]].memory = make([]byte, 1024)
			return uintptr(first(f.live[args[1]].memory))
		}
	case strings.HasSuffix(name, "Info") && fn != driver.SetKernelExecInfo && fn != driver.GetKernelSubGroupInfo:
		return f.answer(fn, args)
	}
	return f.other(fn, args)
}

func (f *fakeDriver) other(fn driver.Func, args []uintptr) uintptr {
	switch fn {
	case driver.GetDeviceIDs:
		put(args[3], uintptr(fakeDeviceID))
		put(args[4], uint32(1))
	case driver.CreateSubDevices:
		if put(args[4], uint32(2)); args[3] != 0 {
			info := map[uintptr]any{0x1042: args[0]}
			put(args[3], [2]uintptr{f.make(fn, info), f.make(fn, info)})
		}
	case driver.GetSupportedImageFormats:
		put(args[4], ImageFormat{OrderRGBA, ChannelUNorm8})
		put(args[5], uint32(1))
	case driver.SetMemObjectDestructorCallback:
		f.live[args[0]].destroyed = args[2]
	case driver.SetUserEventStatus:
		f.live[args[0]].info[0x11D3] = uint32(args[1])
	case driver.SVMAlloc:
		memory := make([]byte, args[2])
		f.live[uintptr(first(memory))] = &fakeObject{maker: fn, references: 1, memory: memory}
		return uintptr(first(memory))
	}
	return 0
}

// describe returns the answers that a new object gives.
func (f *fakeDriver) describe(fn driver.Func, args []uintptr) map[uintptr]any {
	switch fn {
	case driver.CreateContext:
		return map[uintptr]any{0x1081: *(*uintptr)(driver.Pointer(args[2]))}
	case driver.CreateCommandQueue:
		return map[uintptr]any{0x1090: args[0], 0x1091: args[1], 0x1093: args[2]}
	case driver.CreateBuffer:
		return map[uintptr]any{0x1106: args[0], 0x1100: memBuffer, 0x1102: args[2]}
	case driver.CreateImage:
		return map[uintptr]any{0x1106: args[0], 0x1100: int(Image2D), 0x1110: *(*uint64)(driver.Pointer(args[2])), 0x1114: 1, 0x1115: 1}
	case driver.CreatePipe:
		return map[uintptr]any{0x1106: args[0], 0x1100: memPipe, 0x1120: args[2]}
	case driver.CreateSampler:
		return map[uintptr]any{0x1151: args[0]}
	case driver.CreateUserEvent:
		return map[uintptr]any{0x11D4: args[0], 0x11D3: uint32(Submitted)}
	case driver.CreateKernel:
		// Every kernel has the one parameter "global thing* p".
		return map[uintptr]any{0x1193: f.live[args[0]].info[0x1161], 0x1194: args[0], 0x1190: "f", 0x1191: 1,
			0x1198: "thing*", 0x119A: "p", 0x1196: int(GlobalSpace), 0x1197: int(AccessNone)}
	}
	code := f.binary
	if fn == driver.CreateProgramWithBinary {
		code = string(unsafe.Slice(*(**byte)(driver.Pointer(args[4])), *(*int)(driver.Pointer(args[3]))))
	}
	return map[uintptr]any{0x1161: args[0], 0x1168: "f;clove_probe", 0x1163: fakeDeviceID, 0x1165: len(code), 0x1166: fakeBinary(code), 0x1183: "", 0x1184: 4}
}

func (f *fakeDriver) answer(fn driver.Func, args []uintptr) uintptr {
	tail := args[len(args)-4:]
	param, room, to, sizeTo := tail[0], tail[1], tail[2], tail[3]
	var value any
	if o := f.live[args[0]]; o != nil {
		value = o.info[param]
	}
	if value == nil {
		value = map[driver.Func]map[uintptr]any{driver.GetPlatformInfo: f.platform, driver.GetDeviceInfo: f.device}[fn][param]
	}
	var data []byte
	switch v := value.(type) {
	case nil:
		status := InvalidValue
		return uintptr(status)
	case fakeBinary:
		copy(unsafe.Slice(*(**byte)(driver.Pointer(to)), len(v)), v)
		return 0
	case string:
		data = []byte(v)
	case int:
		data = binary.LittleEndian.AppendUint64(nil, uint64(v))
	case uintptr:
		data = binary.LittleEndian.AppendUint64(nil, uint64(v))
	default:
		data, _ = binary.Append(nil, binary.LittleEndian, v)
	}
	put(sizeTo, len(data))
	if to != 0 {
		copy(unsafe.Slice((*byte)(driver.Pointer(to)), room), data)
	}
	return 0
}

// leaks lists the objects that still have references.
func (f *fakeDriver) leaks() []string {
	f.Lock()
	defer f.Unlock()
	var list []string
	for raw, o := range f.live {
		list = append(list, fmt.Sprintf("%d from %s", raw, o.maker))
	}
	return list
}

func (f *fakeDriver) count(fn driver.Func) (n int) {
	f.Lock()
	defer f.Unlock()
	for _, called := range f.calls {
		if called == fn {
			n++
		}
	}
	return n
}
