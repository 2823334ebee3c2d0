package programs

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/internal/interpreter"
	"github.com/clove/clove/nd"
)

// instance is a program with its inputs on a device.
type instance struct {
	ctx    context.Context
	dev    *nd.Device
	vars   formula.Vars
	inputs []*nd.Array
	// passes are one for a program without a loop, and otherwise three.
	passes []pass
}

// pass is a text that is evaluated some times. Its results get the names, unless it is the last.
type pass struct {
	text, counter string
	names         []string
	times         int
}

func (p Program) bare(ctx context.Context, dev *nd.Device, size Size) *instance {
	in := &instance{ctx: ctx, dev: dev, vars: formula.Vars{}, passes: p.split(size)}
	for name, n := range p.lengths[size] {
		in.vars[name] = n
	}
	return in
}

var noiseCall = regexp.MustCompile(`noise\((\d+), (\([^()]*\))\)`)

// instantiate makes a program's inputs.
func (p Program) instantiate(ctx context.Context, dev *nd.Device, size Size) (*instance, error) {
	in, names := p.bare(ctx, dev, size), p.inputNames()
	_, body, _ := strings.Cut(strings.ReplaceAll(noise, "\n    ", "\n"), "\n")
	var text strings.Builder
	for _, call := range noiseCall.FindAllStringSubmatch(p.inputs, -1) {
		fmt.Fprintf(&text, "seed, shape = %s, %s\n%s", call[1], call[2], strings.Replace(body, "return", "noise"+call[1]+" =", 1))
	}
	text.WriteString(noiseCall.ReplaceAllString(p.inputs, "noise$1") + strings.Join(names, ", ") + ",")
	var err error
	if in.inputs, err = formula.EvalAll(ctx, dev, text.String(), in.vars); err != nil {
		return nil, fmt.Errorf("its inputs: %w", err)
	}
	for i, name := range names {
		in.vars[name] = in.inputs[i]
	}
	return in, nil
}

func (in *instance) close() { closeAll(in.inputs) }

func closeAll(arrays []*nd.Array) {
	for _, a := range arrays {
		_ = a.Close() // it cannot fail
	}
}

var (
	loop         = regexp.MustCompile(`(?ms)\A(.*)^for (\w+) in range\(steps\):\n((?: [^\n]*\n)+)(.*)\z`)
	assignment   = regexp.MustCompile(`(?m)^(\w+)(?:\[[^=]*\])? [-+*/]?= `)
	constantLine = regexp.MustCompile(`(?m)^[\w, ]+ = [-\d.e, ]+\n`)
)

// split takes a program's loop apart from what comes before it and after it.
func (p Program) split(size Size) (passes []pass) {
	parts := loop.FindStringSubmatch(p.text)
	if parts == nil {
		return []pass{{text: p.text, times: 1}}
	}
	assigned := func(text string) (names []string) {
		for _, match := range assignment.FindAllStringSubmatch(text, -1) {
			names = append(names, match[1])
		}
		return slices.Compact(slices.Sorted(slices.Values(names)))
	}
	constants := strings.Join(constantLine.FindAllString(parts[1], -1), "")
	before, body := constantLine.ReplaceAllString(parts[1], ""), strings.ReplaceAll("\n"+parts[3], "\n    ", "\n")
	defined := assigned(before)
	if len(defined) > 0 {
		passes = append(passes, pass{text: constants + before + strings.Join(defined, ", ") + ",", names: defined, times: 1})
	}
	defined = slices.Concat(defined, p.inputNames())
	carried := slices.DeleteFunc(assigned(body), func(name string) bool { return !slices.Contains(defined, name) })
	return append(passes,
		pass{constants + body + strings.Join(carried, ", ") + ",", parts[2], carried, p.lengths[size]["steps"]},
		pass{text: constants + parts[4], times: 1})
}

// run evaluates the program. Unless see is nil, it gets the values of each distinct evaluation first.
func (in *instance) run(see func([]nd.Value) error) (results []*nd.Array, err error) {
	vars, held := maps.Clone(in.vars), map[string]*nd.Array{}
	defer func() { closeAll(slices.Collect(maps.Values(held))) }()
	for _, p := range in.passes {
		for i := range p.times {
			vars[p.counter] = i
			if see != nil && i == 0 {
				values, release, failure := interpreter.Run(in.ctx, in.dev, p.text, vars, true)
				if failure != nil {
					return nil, failure
				}
				err := see(values)
				if release(); err != nil {
					return nil, err
				}
			}
			if results, err = formula.EvalAll(in.ctx, in.dev, p.text, vars); err != nil {
				return nil, err
			}
			for k, name := range p.names {
				_ = held[name].Close()
				vars[name], held[name] = results[k], results[k]
			}
		}
	}
	return results, nil
}
