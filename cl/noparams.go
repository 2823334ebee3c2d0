package cl

import (
	"errors"
	"fmt"
	"strings"
)

// Asked to keep argument info, NVIDIA's compiler writes PTX that its assembler refuses if
// any kernel has no parameters. Such a program is built without the info.

// refusedNoParams reports whether a build failed for that reason.
func refusedNoParams(err error) bool {
	e, ok := errors.AsType[*BuildError](err)
	return ok && strings.Contains(e.Log, "ptxas") && strings.Contains(e.Log, "Parsing error near '}'")
}

// buildText builds expanded source, without the disk cache.
func (c *Context) buildText(text origin) (*Program, error) {
	p, err := c.buildOnce(text)
	if !refusedNoParams(err) {
		return p, err
	}
	text.noArgInfo = true
	if p, err = c.buildOnce(text); err == nil {
		p.params, _ = p.paramsOfTwin() // without them, Launch takes only raw arguments
	}
	return p, err
}

func (c *Context) buildOnce(text origin) (*Program, error) {
	p, err := c.fromSource(text)
	if err != nil {
		return nil, err
	}
	if err := p.build(p.quietFlags()); err != nil {
		return nil, err
	}
	return p, nil
}

// paramsOfTwin learns the kernels' parameters from a second program, in which macros give
// one to those that have none.
func (p *Program) paramsOfTwin() (map[string][]Param, error) {
	counted, err := p.allParams()
	if err != nil {
		return nil, err
	}
	text := p.origin
	text.noArgInfo = false
	for name, params := range counted {
		if len(params) == 0 {
			text.source = fmt.Sprintf("#define %s(nothing) %[1]s(int clove_unused)\n%s", name, text.source)
		}
	}
	twin, err := p.context.buildOnce(text)
	if err != nil {
		return nil, err
	}
	defer twin.Close()
	described, err := twin.allParams()
	for name, params := range counted {
		copy(params, described[name])
	}
	return counted, err
}

// linkWithoutArgInfo compiles the parts again, and links those.
func (c *Context) linkWithoutArgInfo(parts []*Program, flags []string) (*Program, error) {
	raws := make([]uintptr, len(parts))
	for i, part := range parts {
		if text := part.origin; text.source != "" {
			text.noArgInfo = true
			var err error
			if part, err = c.compileText(text); err != nil {
				return nil, err
			}
			defer part.Close()
		}
		raws[i] = part.handle.obj.raw
	}
	return c.link(raws, flags)
}
