package cl

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// Compile compiles OpenCL C without linking it, for [Context.Link]. The result is
// not kept in the disk cache.
func (c *Context) Compile(source string, options ...BuildOption) (result *Program, _ error) {
	o, err := c.ref().acquire("Context.Compile", "context")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	defer c.recordBuild()(&result)
	r := newRecipe(options)
	x, err := expand(source, r)
	if err != nil {
		return nil, err
	}
	p, err := c.compileText(r.origin(x))
	if err != nil {
		return nil, err
	}
	p.catalog.sources = []origin{p.origin}
	return p, nil
}

func (c *Context) compileText(text origin) (*Program, error) {
	p, err := c.fromSource(text)
	if err != nil {
		return nil, err
	}
	if err := p.compile(p.quietFlags()); err != nil {
		return nil, err
	}
	return p, nil
}

// compile closes p if it fails.
func (p *Program) compile(flags []string) error {
	text := cString(strings.Join(flags, " "))
	return p.built(call(p.context.api, driver.CompileProgram, p.handle.obj.raw, 0, 0, uintptr(unsafe.Pointer(text)), 0, 0, 0, 0, 0), false)
}

// Link joins compiled programs and libraries into one whose kernels can run, or
// with Flags("-create-library"), into a library.
func (c *Context) Link(parts []*Program, options ...BuildOption) (result *Program, _ error) {
	const name = "Context.Link"
	o, err := c.ref().acquire(name, "context")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	defer c.recordBuild()(&result)
	r := newRecipe(options)
	if len(parts) == 0 {
		r.refuse(name, "there is nothing to link")
	}
	raws := make([]uintptr, len(parts))
	for i, part := range parts {
		input, err := part.ref().acquire(name, "program")
		if err != nil {
			return nil, err
		}
		defer input.drop()
		switch raws[i] = input.raw; {
		case !part.context.same(c):
			r.refuse(name, "program %d belongs to another context", i+1)
		case part.executable:
			r.refuse(name, "program %d is already linked; make it with Context.Compile", i+1)
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	p, err := c.link(raws, r.flags)
	// NVIDIA's linker gives no reason.
	if errors.Is(err, LinkProgramFailure) && c.devices[0].traits.Family == NVIDIA {
		if again, failed := c.linkWithoutArgInfo(parts, r.flags); failed == nil {
			p, err = again, nil
		}
	}
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		p.catalog.include(part)
	}
	return p, nil
}

func (c *Context) link(raws []uintptr, flags []string) (*Program, error) {
	options := strings.Join(flags, " ")
	// PoCL tells the kernels' parameters only if the last step asked for them.
	if t := &c.devices[0].traits; t.Family == PoCL && !t.Remote {
		options += " -cl-kernel-arg-info"
	}
	raw, err := create(c.api, driver.LinkProgram, c.handle.obj.raw, 0, 0, uintptr(unsafe.Pointer(cString(options))),
		uintptr(len(raws)), uintptr(first(raws)), 0, 0)
	if raw == 0 {
		return nil, err
	}
	p := c.ownProgram(raw, origin{flags: flags})
	if err := p.built(err, !slices.Contains(flags, "-create-library")); err != nil {
		return nil, err
	}
	return p.mend()
}

// BuildBinary loads what [Program.Binaries] returned, on the same devices and
// driver. The binaries of a compiled program or a library can be linked again.
//
// It also loads a driver's own binary. That has no checksum, so a damaged one can crash the
// driver, and it may not tell its kernels' parameters: see [DeclaredBy].
func (c *Context) BuildBinary(binaries [][]byte, options ...BuildOption) (result *Program, _ error) {
	o, err := c.ref().acquire("Context.BuildBinary", "context")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	defer c.recordBuild()(&result)
	r := newRecipe(options)
	if r.err != nil {
		return nil, r.err
	}
	binaries, signatures := slices.Clone(binaries), make([]map[string]signature, len(binaries))
	for i := range binaries {
		if binaries[i], signatures[i], err = splitBinary(binaries[i]); err != nil {
			return nil, err
		}
	}
	p, err := c.loadBinaries(binaries, origin{flags: r.flags})
	if err != nil {
		return nil, err
	}
	for i := range signatures {
		p.catalog.know(i, signatures[i])
	}
	const binaryType, compiled, library = 0x1184, 1, 2
	kind, err := ask(c.api, driver.GetProgramBuildInfo, p.handle.obj.raw, c.devices[0].handle.obj.raw).number(binaryType)
	if err == nil {
		err = p.declare(r)
	}
	if err != nil {
		_ = p.Close()
		return nil, err
	}
	if kind != compiled && kind != library {
		if err := p.build(p.quietFlags()); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// BuildIL builds a SPIR-V module. On a device that takes none, the error is
// [errors.ErrUnsupported]. It does not use the disk cache.
func (c *Context) BuildIL(module []byte, options ...BuildOption) (result *Program, _ error) {
	const name = "Context.BuildIL"
	o, err := c.ref().acquire(name, "context")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	defer c.recordBuild()(&result)
	r := newRecipe(options)
	const headerSize = 20
	if len(module) < headerSize || len(module)%4 != 0 || !bytes.HasPrefix(module, []byte{0x03, 0x02, 0x23, 0x07}) {
		r.refuse(name, "these %d bytes are not a whole binary SPIR-V module", len(module))
	}
	if r.err != nil {
		return nil, r.err
	}
	for _, d := range c.devices {
		if !c.api.Has(driver.CreateProgramWithIL) || len(d.info.ILVersion) == 0 {
			return nil, unsupported(name, "%s takes no SPIR-V; build from OpenCL C", d)
		}
	}
	signatures, err := moduleSignatures(module)
	if err != nil {
		return nil, refuseAs(err, name, "%v", err)
	}
	raw, err := create(c.api, driver.CreateProgramWithIL, o.raw, uintptr(first(module)), uintptr(len(module)))
	if err != nil {
		return nil, err
	}
	p := c.ownProgram(raw, origin{flags: r.flags})
	for i := range c.devices {
		p.catalog.know(i, signatures)
	}
	if err := p.declare(r); err != nil {
		_ = p.Close()
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(r.constants)) {
		value := r.constants[id]
		if err = require(c.api, driver.SetProgramSpecializationConstant); err == nil {
			err = call(c.api, driver.SetProgramSpecializationConstant, raw, uintptr(id), uintptr(len(value)), uintptr(first(value)))
		}
		if err != nil {
			_ = p.Close()
			return nil, err
		}
	}
	if err := p.build(p.quietFlags()); err != nil {
		return nil, err
	}
	return p, nil
}

// Warnings returns the compiler's warnings about a program from OpenCL C, with
// their notes. It compiles the source again. NVIDIA's driver reports none.
func (p *Program) Warnings() ([]Diagnostic, error) {
	o, err := p.ref().acquire("Program.Warnings", "program")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	if p.source == "" {
		return nil, nil
	}
	again, err := p.context.fromSource(p.origin)
	if err != nil {
		return nil, err
	}
	defer again.Close()
	if err := again.compile(p.plainFlags()); err != nil {
		return nil, err
	}
	log, err := again.Log()
	return p.diagnostics(log), err
}
