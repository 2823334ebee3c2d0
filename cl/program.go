package cl

import (
	"runtime"
	"slices"
	"strings"

	"github.com/clove/clove/internal/base/diskcache"
	"github.com/clove/clove/internal/driver"
)

// A Program is a set of kernels, built for the devices of a context.
type Program struct {
	handle  handle
	context *Context
	origin
	cached      bool
	executable  bool // linked, and not a library
	kernelNames []string
	// params has the kernels' parameters, where they are already known.
	params  map[string][]Param
	catalog catalog
	// declared is true if the caller gave the catalog's source, which then overrules the rest of it.
	declared bool
}

// An origin is what a program was made from.
type origin struct {
	source string              // empty unless it was OpenCL C
	files  map[string][]string // the lines of each file in source
	flags  []string
	cache  *diskcache.Cache
	// noArgInfo builds it without the kernels' argument info.
	noArgInfo bool
}

func (c *Context) ownProgram(raw uintptr, text origin) *Program {
	p := &Program{context: c, origin: text}
	p.handle.own(&object{api: c.api, raw: raw, release: driver.ReleaseProgram, parent: c.handle.obj})
	return p
}

func (p *Program) ref() *handle {
	if p == nil {
		return nil
	}
	return &p.handle
}

// Context returns the program's context.
func (p *Program) Context() *Context { return orZero(p).context }

// Handle returns the cl_program. It is valid until Close.
func (p *Program) Handle() uintptr { return p.ref().raw() }

// Close releases the program. Its kernels work until they are closed themselves.
func (p *Program) Close() error { return p.ref().close() }

// Cached reports whether the program came from the disk cache.
func (p *Program) Cached() bool { return orZero(p).cached }

// Source returns the text that the compiler saw, with all defines and headers
// written in. With [Program.Flags] it builds the same program anywhere.
func (p *Program) Source() string { return orZero(p).source }

// Flags returns the caller's compiler flags, less -D and -I.
func (p *Program) Flags() []string { return slices.Clone(orZero(p).flags) }

// KernelNames lists the program's kernels in alphabetical order.
func (p *Program) KernelNames() []string { return slices.Clone(orZero(p).kernelNames) }

// Log returns what the driver wrote while it built the program. For warnings,
// see [Program.Warnings].
func (p *Program) Log() (string, error) {
	o, err := p.ref().acquire("Program.Log", "program")
	if err != nil {
		return "", err
	}
	defer o.drop()
	const buildLog = 0x1183
	var logs []string
	for _, d := range p.context.devices {
		log, err := ask(o.api, driver.GetProgramBuildInfo, o.raw, d.handle.obj.raw).text(buildLog)
		if err != nil {
			return "", err
		}
		if log != "" && !slices.Contains(logs, log) {
			logs = append(logs, log)
		}
	}
	return strings.Join(logs, "\n"), nil
}

// DriverBinaries is [Program.Binaries] without the kernels' declarations: the driver's own
// form alone, for its tools and for other libraries.
func (p *Program) DriverBinaries() ([][]byte, error) {
	const name = "Program.DriverBinaries"
	o, err := p.ref().acquire(name, "program")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	const programDevices, binarySizes, programBinaries = 0x1163, 0x1165, 0x1166
	q := ask(o.api, driver.GetProgramInfo, o.raw)
	ids, err := q.words(programDevices)
	if err != nil {
		return nil, err
	}
	sizes, err := q.words(binarySizes)
	if err != nil {
		return nil, err
	}
	if len(sizes) == 0 || slices.Contains(sizes, 0) {
		return nil, unsupported(name, "the driver gives no binary for this program")
	}
	var pin runtime.Pinner
	defer pin.Unpin()
	binaries, data := make([][]byte, len(sizes)), make([]*byte, len(sizes))
	for i, size := range sizes {
		binaries[i] = make([]byte, size)
		data[i] = &binaries[i][0]
		pin.Pin(data[i])
	}
	if err := q.call(programBinaries, uintptr(len(bytesOf(data))), uintptr(first(data)), 0); err != nil {
		return nil, err
	}
	// The driver has its own order, and PoCL lists a whole device for its parts.
	ordered := make([][]byte, len(p.context.devices))
	for i, d := range p.context.devices {
		ordered[i] = binaries[min(max(slices.Index(ids, d.handle.obj.raw), 0), len(binaries)-1)]
	}
	return ordered, nil
}
