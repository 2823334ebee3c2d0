package cl

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clove/clove/internal/driver"
	"github.com/clove/clove/internal/driver/cdecl"
)

// resolver is embedded under this name so that the field is not exported.
type resolver = cdecl.Resolver[*Queue]

// A signature is a kernel's declaration on one device.
type signature struct {
	Params []Param      `json:"params"`
	Types  []cdecl.Type `json:"types"`
}

// A catalog has what a program knows of its kernels' declarations, beyond what the driver tells.
type catalog struct {
	// known has, for each device, the signatures that came with a binary or SPIR-V.
	known []map[string]signature
	// sources declare kernels of a program that was not built from one source.
	sources []origin

	lock sync.Mutex
	// outlines has an entry for each of sources, once it has been needed.
	outlines []outline
	probers  map[proberKey]*prober
}

// An outline is a source that builds by itself, with the parameters of its kernels.
type outline struct {
	text   origin
	params map[string][]Param
}

type proberKey struct {
	source string
	device int
}

// know adds signatures for the device with this index.
func (c *catalog) know(device int, signatures map[string]signature) {
	for len(c.known) <= device {
		c.known = append(c.known, map[string]signature{})
	}
	maps.Copy(c.known[device], signatures)
}

// include adds the declarations of a program that is linked into c's.
func (c *catalog) include(part *Program) {
	c.sources = append(c.sources, part.catalog.sources...)
	for device, signatures := range part.catalog.known {
		c.know(device, signatures)
	}
}

func (c *catalog) signature(device int, kernel string) (signature, bool) {
	if device >= len(c.known) {
		return signature{}, false
	}
	s, ok := c.known[device][kernel]
	return s, ok
}

// outlines builds each of the catalog's sources without the bodies of its functions, which may
// call into other parts. The caller holds the catalog's lock.
func (p *Program) outlines() ([]outline, error) {
	c := &p.catalog
	for _, whole := range c.sources[len(c.outlines):] {
		var o outline
		code, _ := cdecl.BlankComments(whole.source)
		for _, source := range []string{cdecl.Outline(code), whole.source} {
			o.text = whole
			o.text.source = source
			var err error
			if o.params, err = p.context.paramsIn(o.text); err == nil {
				break
			} else if !errors.Is(err, BuildProgramFailure) {
				return nil, err
			}
		}
		c.outlines = append(c.outlines, o)
	}
	return c.outlines, nil
}

// paramsIn returns the parameters of the kernels that a source defines.
func (c *Context) paramsIn(text origin) (map[string][]Param, error) {
	if !strings.Contains(text.source, "kernel") {
		return nil, nil
	}
	return remember(c, text, "parameters", func(open *Context) (map[string][]Param, error) {
		p, err := open.buildQuietly(text)
		if err != nil {
			return nil, err
		}
		defer p.Close()
		return p.allParams()
	})
}

// outlineOf returns the source that declares a kernel. The caller holds the catalog's lock.
func (p *Program) outlineOf(kernel string) (outline, error) {
	if p.source != "" && p.executable {
		return outline{p.origin, p.params}, nil
	}
	outlines, err := p.outlines()
	for _, o := range outlines {
		if _, ok := o.params[kernel]; ok {
			return o, nil
		}
	}
	return outline{}, err
}

// recoverParams fills in the parameters of a kernel for which the driver has none.
func (p *Program) recoverParams(kernel string, params []Param) error {
	p.catalog.lock.Lock()
	defer p.catalog.lock.Unlock()
	s, _ := p.catalog.signature(0, kernel)
	if len(p.catalog.sources) > 0 && (len(s.Params) == 0 || p.declared) {
		o, err := p.outlineOf(kernel)
		if err != nil {
			return err
		}
		if declared, ok := o.params[kernel]; ok {
			s.Params = declared
		}
	}
	if len(s.Params) == len(params) {
		copy(params, s.Params)
	}
	return nil
}

// typesOf returns the type that each parameter of a kernel has or points to, on a device.
func (p *Program) typesOf(kernel string, params []Param, device int) ([]cdecl.Type, error) {
	types, needed := make([]cdecl.Type, len(params)), typeNames(params)
	var learnt map[string]cdecl.Type
	c := &p.catalog
	c.lock.Lock()
	defer c.lock.Unlock()
	s, known := c.signature(device, kernel)
	if known = known && len(s.Types) == len(params); len(needed) > 0 && (!known || p.declared) {
		o, err := p.outlineOf(kernel)
		if err != nil {
			return nil, err
		}
		if o.text.source != "" {
			prober := p.proberOf(o.text, device)
			if err := prober.learn(needed, typeNames(slices.Concat(slices.Collect(maps.Values(o.params))...))); err != nil {
				return nil, err
			}
			learnt, known = prober.types, false
		}
	}
	for i, param := range params {
		name, extents := param.baseType()
		t, ok := builtinType(name)
		if !ok && known {
			types[i] = s.Types[i]
			continue
		}
		if probed, ok := learnt[name]; ok {
			t = probed
		}
		for _, n := range slices.Backward(extents) {
			t = cdecl.Array(t, n)
		}
		types[i] = t
	}
	return types, nil
}

func (p *Program) proberOf(text origin, device int) *prober {
	c, key := &p.catalog, proberKey{strings.Join(text.flags, " ") + "\n" + text.source, device}
	if c.probers == nil {
		c.probers = map[proberKey]*prober{}
	}
	if c.probers[key] == nil {
		c.probers[key] = &prober{context: p.context, text: text, device: p.context.devices[device], types: map[string]cdecl.Type{}}
	}
	return c.probers[key]
}

// typeNames lists the names of the types that only a compiler can tell.
func typeNames(params []Param) []string {
	var names []string
	for _, param := range params {
		name, _ := param.baseType()
		if _, ok := builtinType(name); !ok && name != "" {
			names = append(names, name)
		}
	}
	return names
}

// signatures returns the declarations of all the program's kernels on a device.
func (p *Program) signatures(device int) (map[string]signature, error) {
	all, params := map[string]signature{}, p.params
	var err error
	if !p.executable {
		if device < len(p.catalog.known) {
			maps.Copy(all, p.catalog.known[device])
		}
		params, err = p.declaredParams()
	} else if params == nil {
		params, err = p.allParams()
	}
	if err != nil {
		return nil, err
	}
	for kernel, list := range params {
		types, err := p.typesOf(kernel, list, device)
		if err != nil {
			return nil, err
		}
		all[kernel] = signature{list, types}
	}
	return all, nil
}

// declaredParams returns the parameters of the kernels in the catalog's sources.
func (p *Program) declaredParams() (map[string][]Param, error) {
	p.catalog.lock.Lock()
	defer p.catalog.lock.Unlock()
	outlines, err := p.outlines()
	params := map[string][]Param{}
	for _, o := range outlines {
		maps.Copy(params, o.params)
	}
	return params, err
}

// declare takes the source that was given with [DeclaredBy], if any.
func (p *Program) declare(r *recipe) error {
	if r.declaredBy == "" {
		return nil
	}
	x, err := expand(r.declaredBy, r)
	if err != nil {
		return err
	}
	text := r.origin(x)
	// Built at once, since an error in it would otherwise show only as a refused argument.
	params, err := p.context.paramsIn(text)
	p.catalog.sources, p.catalog.outlines, p.declared = []origin{text}, []outline{{text, params}}, true
	return err
}

// adoptSource takes the source of another library's program, if the driver still has it.
func (p *Program) adoptSource() error {
	const programSource, buildOptions = 0x1164, 0x1182
	api, raw := p.context.api, p.handle.obj.raw
	source, err := ask(api, driver.GetProgramInfo, raw).text(programSource)
	var options string
	if err == nil && source != "" {
		options, err = ask(api, driver.GetProgramBuildInfo, raw, p.context.devices[0].handle.obj.raw).text(buildOptions)
	}
	if errors.Is(err, ErrOutOfMemory) {
		return err
	}
	// Drivers look for headers in the working directory.
	r := newRecipe([]BuildOption{Flags(ownFlags.ReplaceAllString(options, "")), IncludeDir(".")})
	if x, failed := expand(source, r); err == nil && failed == nil && source != "" {
		p.catalog.sources = []origin{r.origin(x)}
	}
	return nil
}

// ownFlags matches those that [Program.plainFlags] adds.
var ownFlags = regexp.MustCompile(`-cl-kernel-arg-info|-DCLOVE_QUIET=1|-fno-caret-diagnostics`)

// moduleSignatures reads the declarations of the kernels in SPIR-V.
func moduleSignatures(module []byte) (map[string]signature, error) {
	kernels, err := cdecl.ModuleParams(module)
	spaces := map[cdecl.StorageClass]AddressSpace{
		cdecl.UniformConstant: ConstantSpace, cdecl.Workgroup: LocalSpace, cdecl.CrossWorkgroup: GlobalSpace, cdecl.Function: PrivateSpace,
	}
	signatures := map[string]signature{}
	for name, list := range kernels {
		var s signature
		for _, p := range list {
			var param Param
			if p.Spelling != "" {
				param = Param{Name: p.Name, Type: p.Spelling, Space: spaces[p.Class], Access: AccessNone}
			}
			s.Params, s.Types = append(s.Params, param), append(s.Types, p.Type)
		}
		signatures[name] = s
	}
	return signatures, err
}

// types returns the parameters' types on a queue's device. Only the first call may build.
func (k *Kernel) types(q *Queue) ([]cType, error) {
	device := k.deviceIndex(q)
	if types := k.resolved[device].Load(); types != nil {
		return *types, nil
	}
	layouts, err := k.program.typesOf(k.name, k.params, device)
	if err != nil {
		return nil, err
	}
	types := make([]cType, len(layouts))
	for i, layout := range layouts {
		types[i] = cType{Type: layout, verdicts: new(sync.Map)}
	}
	k.resolved[device].Store(&types)
	return types, nil
}
