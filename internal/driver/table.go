package driver

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A Driver carries out calls. Arguments and results are C integers or addresses.
type Driver interface {
	// Has reports whether the entry point exists.
	Has(f Func) bool
	// Call runs it. It does not keep args.
	Call(f Func, args []uintptr) uintptr
	// Callback returns the address of a C function void(cl_mem, void *id)
	// that calls [Destroyed].
	Callback() uintptr
}

// A Table is one platform and the way to call it.
type Table struct {
	// Platform is the cl_platform_id.
	Platform uintptr
	// Library is the driver, if it was opened without the loader.
	Library string

	driver  atomic.Pointer[Driver]
	version int
	serial  bool
}

// Oclgrind is not thread-safe, even across contexts.
var simulatorLock sync.Mutex

// NewTable returns the table for one platform of a driver.
func NewTable(d Driver, platform uintptr) *Table {
	const platformVersion = 0x0901
	t := &Table{Platform: platform}
	t.driver.Store(&d)
	var major, minor int
	if _, err := fmt.Sscanf(t.platformText(platformVersion), "OpenCL %d.%d", &major, &minor); err == nil {
		t.version = 10*major + minor
	}
	name := t.Name()
	if needsQueueLocks(name) {
		t.SetDriver(&queueLocking{Driver: d})
	}
	t.serial = strings.Contains(name, "Oclgrind")
	return t
}

// Driver returns what carries out the table's calls.
func (t *Table) Driver() Driver { return *t.driver.Load() }

// SetDriver sends later calls to d, with which a test wraps the real driver.
func (t *Table) SetDriver(d Driver) { t.driver.Store(&d) }

// Name returns the platform's name.
func (t *Table) Name() string {
	const platformName = 0x0902
	return t.platformText(platformName)
}

func (t *Table) platformText(param uintptr) string {
	var text [1024]byte
	t.Call(GetPlatformInfo, t.Platform, param, uintptr(len(text)), uintptr(unsafe.Pointer(&text)), 0)
	s, _, _ := strings.Cut(string(text[:]), "\x00")
	return s
}

// Has reports whether f may be called. A loader exports every entry point, and
// jumps through a null pointer for one that is newer than the platform.
func (t *Table) Has(f Func) bool { return t.version >= f.since() && t.Driver().Has(f) }

// Call calls f. An argument written as uintptr(unsafe.Pointer(p)) in the call
// itself moves *p to the heap and keeps it alive until the call returns.
//
//go:uintptrescapes
func (t *Table) Call(f Func, args ...uintptr) uintptr { return t.Invoke(f, args) }

// Invoke is Call without its allocation. The caller keeps args, and all that
// they point to, on the heap and alive.
func (t *Table) Invoke(f Func, args []uintptr) uintptr {
	if t.serial {
		simulatorLock.Lock()
		defer simulatorLock.Unlock()
	}
	if f.replacesSignals() {
		defer guardSignals()()
	}
	return t.Driver().Call(f, args)
}

// Pointer turns an address that a driver returned into a pointer.
func Pointer(address uintptr) unsafe.Pointer {
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}

// TableOf returns the table of a cl_platform_id that [Load] has found.
func TableOf(platform uintptr) *Table {
	tables, _ := Load() // with an error there would be no platform
	return tables[slices.IndexFunc(tables, func(t *Table) bool { return t.Platform == platform })]
}

// C callbacks are never freed and few can exist, so one serves every memory
// object and finds its Go function here.
var destructors struct {
	sync.Mutex
	last  uintptr
	funcs map[uintptr]func()
}

// OnDestroy arranges for f to run, on any thread, once the driver has finished
// with a memory object. It returns the driver's status.
func (t *Table) OnDestroy(mem uintptr, f func()) int32 {
	destructors.Lock()
	if destructors.funcs == nil {
		destructors.funcs = map[uintptr]func(){}
	}
	destructors.last++
	id := destructors.last
	destructors.funcs[id] = f
	destructors.Unlock()

	status := int32(t.Call(SetMemObjectDestructorCallback, mem, t.Driver().Callback(), id))
	if status != 0 {
		takeDestructor(id)
	}
	return status
}

// Destroyed runs the function that OnDestroy registered under id.
func Destroyed(id uintptr) {
	if f := takeDestructor(id); f != nil {
		f()
	}
}

func takeDestructor(id uintptr) func() {
	destructors.Lock()
	defer destructors.Unlock()
	f := destructors.funcs[id]
	delete(destructors.funcs, id)
	return f
}
