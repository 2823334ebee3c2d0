package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/child"
	"github.com/clove/clove/internal/driver/cdecl"
	"github.com/clove/clove/nd"
)

// A Question asks what a kernel in a file of OpenCL C takes.
type Question struct {
	Path string
	// Kernel may be empty if the file has only one.
	Kernel string
	// Defines are NAME or NAME=VALUE.
	Defines, IncludeDirs, Flags []string
	// Initializers are C's, such as "{1, .y = 2}", by the name of a parameter.
	Initializers map[string]string

	Device string // set by Describe
}

// A Description is the answer to a Question.
type Description struct {
	// Source has its macros and headers written in.
	Source string
	Flags  []string
	// Kernels lists all in the file. Kernel is empty if the question chose none of them.
	Kernels []string
	Kernel  string
	Params  []Param
}

// A Param is a parameter, with what the compiler made of its type or the one it points to.
type Param struct {
	cl.Param
	// Size is zero for void, an image and a sampler.
	Size   int
	Layout cdecl.Type
	// Value is the result of the parameter's initializer.
	Value []byte
}

// DType returns the type of the scalars, if the parameter has or points to scalars, vectors or arrays of either.
func (p Param) DType() (nd.DType, bool) {
	t, ok := scalarDTypes[p.Layout.Innermost().Scalar]
	return t, ok
}

// Lanes counts those of the vectors that the parameter has or points to. A scalar has one.
func (p Param) Lanes() int { return p.Layout.Innermost().Lanes }

// Writable reports whether the kernel may change the parameter's memory.
func (p Param) Writable() bool { return writable(p.Param) }

type answer struct {
	Phase       phase
	Description *Description
}

var describeJob = child.NewJob("describe", describeHere)

// Describe builds a file in a child process, on the first of the devices that can.
func Describe(ctx context.Context, devices []*cl.Device, q Question, o Options) (*Description, error) {
	var first error
	for _, d := range devices {
		q.Device = selector(d)
		var last answer
		err := describeJob.Run(ctx, q, child.Options{Silence: cmp.Or(o.Timeout, DefaultTimeout), Stderr: o.Stderr}, func(a answer) { last = a })
		p := ending(err, cmp.Or(last.Phase, starting), q.Kernel)
		if p == nil {
			return last.Description, err
		}
		first = cmp.Or(first, errors.New(p.Summary))
	}
	return nil, cmp.Or(first, cl.ErrNoDriver)
}

func describeHere(_ context.Context, q Question, send func(answer)) error {
	queue, err := OpenQueue(q.Device)
	if err != nil {
		return err
	}
	send(answer{Phase: building})
	options := []cl.BuildOption{cl.IncludeDir(q.IncludeDirs...), cl.Flags(q.Flags...)}
	for _, define := range q.Defines {
		name, value, hasValue := strings.Cut(define, "=")
		if !hasValue {
			value = "1"
		}
		options = append(options, cl.Define(name, value))
	}
	program, err := queue.Context().BuildFile(q.Path, options...)
	if err != nil {
		return err
	}
	d := &Description{Source: program.Source(), Flags: program.Flags(), Kernels: program.KernelNames()}
	for _, name := range d.Kernels {
		if name == q.Kernel || q.Kernel == "" && len(d.Kernels) == 1 {
			d.Kernel = name
			if d.Params, err = describeParams(queue, program, name, q.Initializers); err != nil {
				return err
			}
		}
	}
	send(answer{Phase: building, Description: d})
	return nil
}

func describeParams(q *cl.Queue, program *cl.Program, kernel string, initializers map[string]string) ([]Param, error) {
	k, err := program.Kernel(kernel)
	if err != nil {
		return nil, err
	}
	var params []Param
	for i, declared := range k.Params() {
		p := Param{Param: declared}
		if p.Layout, err = cdecl.OfParam(k, q, i); err != nil {
			return nil, err
		}
		p.Size, p.Type = p.Layout.Size, cmp.Or(p.Layout.Object, p.Type)
		if text, ok := initializers[p.Name]; ok && p.Space == cl.PrivateSpace && p.Size > 0 {
			if p.Value, err = initialize(q, program, p, text); err != nil {
				return nil, fmt.Errorf("%s: %w", p.Param, err)
			}
		}
		params = append(params, p)
	}
	return params, nil
}

var initializerText = regexp.MustCompile(`^\{[\w {}\[\],.=+-]*\}$`)

// checkInitializer admits only text that stays within its own declaration.
func checkInitializer(text string) error {
	depth := 0
	for i, c := range text {
		if depth += map[rune]int{'{': 1, '}': -1}[c]; (depth == 0) != (i == len(text)-1) || !initializerText.MatchString(text) {
			return fmt.Errorf("%q is not a list of numbers in braces, such as {1.5, 2, {3, 4}} or {.mass = 1.5}", text)
		}
	}
	return nil
}

// initializerKernel makes warnings errors in itself alone, so that a value too many is refused.
// Oclgrind ignores -Werror, and older compilers lack some of the names.
const initializerKernel = `#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Weverything"
%s
#pragma clang diagnostic pop
#pragma clang diagnostic ignored "-Wunknown-warning-option"
#pragma clang diagnostic error "-Wexcess-initializers"
#pragma clang diagnostic error "-Wliteral-conversion"
#pragma clang diagnostic error "-Wconstant-conversion"
kernel void clove_initialize(global %s *clove_out) { %[2]s clove_value = %s; *clove_out = clove_value; }
`

// initialize has the compiler lay a value out.
func initialize(q *cl.Queue, program *cl.Program, p Param, text string) ([]byte, error) {
	if err := checkInitializer(text); err != nil {
		return nil, err
	}
	if hasExcess(p.Layout, text) {
		return nil, fmt.Errorf("%s: excess elements for %s", text, p.Type)
	}
	source := fmt.Sprintf(initializerKernel, program.Source(), p.Type, text)
	extended, err := q.Context().Build(source, cl.Flags(program.Flags()...), cl.Flags("-Werror"))
	if failed, ok := errors.AsType[*cl.BuildError](err); ok && len(failed.Diagnostics) > 0 {
		return nil, fmt.Errorf("%s: %s", text, failed.Diagnostics[0].Message)
	} else if err != nil {
		return nil, err
	}
	k, err := extended.Kernel("clove_initialize")
	if err != nil {
		return nil, err
	}
	value := make([]byte, p.Size)
	out, err := cl.BufferFrom(q.Context(), value)
	if err != nil {
		return nil, err
	}
	if err := k.LaunchRaw(q, cl.Global(1).Local(1), []cl.RawArg{{Buffer: out}}); err != nil {
		return nil, err
	}
	return value, out.Read(q, 0, value)
}
