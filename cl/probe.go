package cl

import (
	_ "embed" // for the probe's macros
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Drivers give typedefs and structs by name only, and some accept a struct of
// the wrong size. A probe is a kernel, added to the program's source, that
// reports what the compiler made of them.

//go:embed kernels/probe.cl
var probeMacros string

var probeScalars = []string{"", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double", "half"}

// typeOf describes the type that a parameter has or points to.
func (p *Program) typeOf(param Param, d *Device) (cType, error) {
	name := param.baseType()
	if t, ok := builtinType(name); ok || name == "" || p.source == "" {
		return t, nil
	}
	p.typesLock.Lock()
	defer p.typesLock.Unlock()
	if t, ok := p.types[name]; ok {
		return t, nil
	}
	// One probe serves all the kernels, where their parameters are known.
	names := []string{name}
	if p.types == nil {
		p.types = map[string]cType{}
		for _, params := range p.params {
			for _, other := range params {
				if _, ok := builtinType(other.baseType()); !ok && other.baseType() != "" {
					names = append(names, other.baseType())
				}
			}
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	types, err := p.probeTypes(names, d)
	// A type without a size, such as a struct that is only declared, spoils a probe.
	if errors.Is(err, BuildProgramFailure) && len(names) > 1 {
		types, err = p.probeTypes([]string{name}, d)
	}
	if errors.Is(err, BuildProgramFailure) {
		types, err = map[string]cType{name: {}}, nil
	}
	maps.Copy(p.types, types)
	return types[name], err
}

func (p *Program) probeTypes(names []string, d *Device) (map[string]cType, error) {
	var declarations strings.Builder
	var questions []string
	for i, name := range names {
		fmt.Fprintf(&declarations, "typedef %s clove_type_%d;\n", name, i)
		questions = append(questions, fmt.Sprintf("sizeof(clove_type_%d)", i), fmt.Sprintf("CLOVE_KIND(clove_type_%d)", i))
	}
	text := p.origin
	text.source += probeMacros + declarations.String()
	answers, err := p.context.probe(text, questions, d)
	if err != nil {
		return nil, err
	}
	types := map[string]cType{}
	for i, name := range names {
		types[name] = probedType(answers[2*i], answers[2*i+1])
	}
	return types, nil
}

// probedType describes a type by its sizeof and its CLOVE_KIND.
func probedType(size, kind uint32) cType {
	t := cType{Size: int(size)}
	if int(kind/32) < len(probeScalars) {
		t.Scalar, t.Lanes = probeScalars[kind/32], int(kind%32)
	}
	return t
}

// probe returns the values of integer expressions at the end of a source, as d
// computes them. The caller holds the context, which may be closed.
func (c *Context) probe(text origin, questions []string, d *Device) ([]uint32, error) {
	var kernel strings.Builder
	kernel.WriteString("\nkernel void clove_probe(global uint *clove_answers) {\n")
	for i, question := range questions {
		fmt.Fprintf(&kernel, "  clove_answers[%d] = (uint)(%s);\n", i, question)
	}
	text.source += kernel.String() + "}\n"
	key := c.cacheKey("probe on "+d.info.Name, text.source, text.flags)
	var answers []uint32
	if text.cache.load(key, &answers) && len(answers) == len(questions) {
		return answers, nil
	}

	if r := c.recorder.Load(); r != nil {
		defer r.Building()()
	}
	open := c.reopen()
	defer open.Close()
	answers = make([]uint32, len(questions))
	if err := open.runProbe(text, d, answers); err != nil {
		return nil, err
	}
	_ = text.cache.store(key, answers) // the answers are good even if they cannot be kept
	return answers, nil
}

func (c *Context) runProbe(text origin, d *Device, answers []uint32) error {
	text.flags = slices.DeleteFunc(slices.Clone(text.flags), func(f string) bool { return f == "-Werror" })
	p, err := c.buildText(text)
	if err != nil {
		return err
	}
	defer p.Close()
	k, err := p.Kernel("clove_probe")
	if err != nil {
		return err
	}
	defer k.Close()
	q, err := c.NewQueue(d)
	if err != nil {
		return err
	}
	defer q.Close()
	b, err := NewBuffer[uint32](c, len(answers))
	if err != nil {
		return err
	}
	defer b.Close()
	if err := k.LaunchRaw(q, Global(1).Local(1), []RawArg{{Buffer: b.Bytes()}}); err != nil {
		return err
	}
	return b.Read(q, 0, answers)
}
