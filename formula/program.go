package formula

import (
	"context"
	"errors"
	"slices"

	"github.com/clove/clove/internal/interpreter"
	"github.com/clove/clove/nd"
)

// Program is a formula that was planned, built and given its memory once, as an [nd.Program] is.
type Program struct{ compiled *interpreter.Compiled }

// Compile returns the program of a formula, which need not end in an expression. Nothing runs.
//
// Unlike [Eval], a program writes the caller's arrays, and one whose name is given a new value, as
// by u = u + dt*f, receives its last. A name that is carried round a loop must keep its type and shape, and no
// length may depend on the data. Nothing else may draw from a generator in vars until Compile returns.
func Compile(ctx context.Context, dev *nd.Device, text string, vars Vars) (*Program, error) {
	compiled, err := interpreter.Compile(ctx, dev, text, vars)
	if err != nil {
		return nil, public(err)
	}
	return &Program{compiled}, nil
}

var errNoProgram = errors.New("formula: the Program was not made by Compile")

// Run runs the program as [nd.Program.Run] does. The changes, which may be nil, replace some of the
// variables for this run: a number by one of its Go type, or an array by one of its type and shape.
// A number that decides a length, an index or the passes of a loop cannot change.
//
// A failure is an [*Error] that names the pass. The writes before it stand, but an array whose name
// was given a new value does not receive that.
func (p *Program) Run(ctx context.Context, changes Vars) error {
	if p == nil || p.compiled == nil {
		return errNoProgram
	}
	return public(p.compiled.Run(ctx, changes))
}

// Results returns an array for the formula's final expression, or for each item if that is a tuple of arrays.
// They belong to the program: each run writes them, and Close closes them.
func (p *Program) Results() []*nd.Array {
	if p == nil || p.compiled == nil {
		return nil
	}
	return slices.Clone(p.compiled.Results)
}

// Explain lists the formula's lines with the steps that they take, as [nd.Program.Explain] does.
func (p *Program) Explain() (string, error) {
	if p == nil || p.compiled == nil {
		return "", errNoProgram
	}
	return p.compiled.Explain()
}

// Close frees the program's memory and its results, and leaves the caller's arrays open. A second
// call does nothing. The error is always nil.
func (p *Program) Close() error {
	if p != nil && p.compiled != nil {
		p.compiled.Close()
	}
	return nil
}
