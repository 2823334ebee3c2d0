package programs

import (
	"context"
	"fmt"
	"strings"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/nd"
)

// instance is a program with its inputs on a device.
type instance struct {
	ctx    context.Context
	dev    *nd.Device
	text   string
	vars   formula.Vars
	inputs []*nd.Array
}

// bare returns an instance that has no inputs yet.
func (p Program) bare(ctx context.Context, dev *nd.Device, size Size) *instance {
	in := &instance{ctx: ctx, dev: dev, text: p.text, vars: formula.Vars{}}
	for name, n := range p.lengths[size] {
		in.vars[name] = n
	}
	return in
}

func (p Program) instantiate(ctx context.Context, dev *nd.Device, size Size) (*instance, error) {
	in, names := p.bare(ctx, dev, size), p.inputNames()
	var err error
	if in.inputs, err = formula.EvalAll(ctx, dev, noise+p.inputs+"\n"+strings.Join(names, ", ")+",", in.vars); err != nil {
		return nil, fmt.Errorf("its inputs: %w", err)
	}
	for i, name := range names {
		in.vars[name] = in.inputs[i]
	}
	return in, nil
}

func (in *instance) run() ([]*nd.Array, error) {
	return formula.EvalAll(in.ctx, in.dev, in.text, in.vars)
}

func (in *instance) close() { closeAll(in.inputs) }

func closeAll(arrays []*nd.Array) {
	for _, a := range arrays {
		_ = a.Close() // it cannot fail
	}
}
