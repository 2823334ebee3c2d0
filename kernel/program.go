package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/engine"
)

// program is what all kinds of kernel share: the arguments, the snippets, and the means to build
// and launch skeletons around them.
type program struct {
	name     string
	queue    *cl.Queue
	params   []param
	snippets snippets
	options  []cl.BuildOption
	// own is the number of pointers, clove_own0, clove_own1, …, that follow the user's arguments.
	own int
	// types are the C types that Go types must match, which the code knows as clove_type0, ….
	types []string

	// code is the hooks, and the rest is what [program.study] finds in them.
	code       string
	usage      *usage
	unreadable error
	// For each parameter: its accesses, whether a snippet has it as x[i], whether any may write it, the
	// element that an index writes if it also reads others, and its claims if indices may share an update.
	accessesOf        [][]*access
	covering, written []bool
	neighbours        []*ownElement
	claims            []*claims
	optionMacros      []string
	workarounds       string
	// stages is true of a scan, which can read all its input before it writes.
	stages bool

	// signature is a kernel that does nothing, with the user's parameters and then a pointer to
	// each of types. Package cl checks arguments against it.
	signature *cl.Kernel
	compiler  *skeleton.Driver
	pool      *engine.Pool

	mu     sync.Mutex // one run at a time, which guards all that is built late
	closed bool
}

// layout describes one kind of kernel to newProgram.
type layout struct {
	kind     string
	snippets map[string]string
	own      int
	types    []string
}

// newProgram always returns a program, for [finish].
func newProgram(q *cl.Queue, spec Spec, l layout) (p *program, err error) {
	p = &program{name: cmp.Or(spec.Name, l.kind), queue: q, own: l.own, types: l.types, snippets: snippets{}}
	switch {
	case !identifier.MatchString(p.name):
		p.name = l.kind
		return p, fmt.Errorf("the name %.60q is not a C identifier", spec.Name)
	case q.Handle() == 0:
		return p, errors.New("the queue is nil or closed")
	case q.Flags()&cl.OutOfOrder != 0:
		return p, errors.New("the queue must be in order")
	case spec.MaxGroupSize < 0:
		return p, fmt.Errorf("a work-group cannot be limited to %d", spec.MaxGroupSize)
	}
	if p.params, err = parseParams(spec.Args); err != nil {
		return p, err
	}
	p.covering, p.written = make([]bool, len(p.params)), make([]bool, len(p.params))
	p.claims = make([]*claims, len(p.params))
	p.accessesOf, p.neighbours = make([][]*access, len(p.params)), make([]*ownElement, len(p.params))
	for _, name := range slices.Sorted(maps.Keys(l.snippets)) {
		text := l.snippets[name]
		if strings.TrimSpace(text) == "" {
			return p, fmt.Errorf("the %s snippet is empty", name)
		}
		p.snippets[p.file(name)] = text
	}
	p.snippets[p.file("arguments")], p.snippets[p.file("preamble")] = spec.Args, spec.Preamble
	for i, t := range l.types {
		p.snippets[p.file(fmt.Sprint("type", i))] = t
	}

	target, err := skeleton.TargetOf(q.Device())
	if err != nil {
		return p, err
	}
	target.GroupSize = min(target.GroupSize, cmp.Or(spec.MaxGroupSize, math.MaxInt))
	p.options = append([]cl.BuildOption{cl.Include(p.snippets)}, spec.Options...)
	p.compiler = skeleton.NewDriver(q.Context(), target, p.options...)
	p.pool = engine.NewPool(math.MaxInt64, math.MaxInt, func(bytes int) (engine.Memory, error) {
		buffer, err := cl.NewBuffer[byte](q.Context(), bytes)
		return scratchMemory{buffer}, err
	})
	return p, p.buildSignature()
}

type scratchMemory struct{ *cl.Buffer[byte] }

func (m scratchMemory) Free() { _ = m.Close() }

func (p *program) file(snippet string) string { return p.name + "/" + snippet }

// wrap names the kernel in an error.
func (p *program) wrap(err error) error {
	if err == nil {
		return nil
	}
	if _, failed := errors.AsType[*cl.BuildError](err); failed {
		if bracket := p.snippets.unbalanced(); bracket != nil {
			return fmt.Errorf("kernel %s: %w", p.name, hiding{bracket, err})
		}
	}
	return fmt.Errorf("kernel %s: %w", p.name, err)
}

// hiding is an error with a cause that would only confuse a reader.
type hiding struct {
	error
	cause error
}

func (h hiding) Unwrap() error { return h.cause }

var (
	complexName = regexp.MustCompile(`\bc(float|double)_`)
	macroName   = regexp.MustCompile(`(?m)^[\s\x{FEFF}]*#\s*define\s+(\w+)`)
)

// head is the preamble, and the names of the user's types.
func (p *program) head() string {
	var text strings.Builder
	if slices.ContainsFunc(slices.Collect(maps.Values(p.snippets)), complexName.MatchString) {
		text.WriteString("#include <clove/complex.h>\n")
	}
	// The list is included only so that messages can show its lines.
	fmt.Fprintf(&text, "#if 0\n#include %q\n#endif%s", p.file("arguments"), p.snippets.include(p.file("preamble"), ";"))
	for i, param := range p.params {
		text.WriteString("typedef" + p.snippets.at(p.file("arguments"), param.at, fmt.Sprintf("%s clove_param%d;", param.typ, i)))
	}
	for i := range p.types {
		text.WriteString("typedef" + p.snippets.include(p.file(fmt.Sprint("type", i)), fmt.Sprintf(" clove_type%d;", i)))
	}
	return text.String()
}

func (p *program) buildSignature() error {
	var list []string
	for _, param := range p.params {
		list = append(list, p.snippets.at(p.file("arguments"), param.at, param.declaration(param.typ)))
	}
	for i, t := range p.types {
		list = append(list, fmt.Sprintf("global %s* clove_item%d", t, i))
	}
	kernels, err := p.compiler.Compile(fmt.Sprintf("%skernel void %s_arguments(%s) {}\n", p.head(), p.name, strings.Join(list, ", ")),
		p.name+"_arguments")
	if err == nil {
		p.signature = kernels[0].(skeleton.DriverKernel).Kernel
	}
	return err
}

// checkType checks that T has the layout of the C type with this number.
func checkType[T any](p *program, number int) error {
	empty, err := cl.NewBuffer[T](p.queue.Context(), 0)
	if err != nil {
		return err
	}
	defer empty.Close()
	size, err := p.signature.ParamSize(p.queue, len(p.params)+number)
	if err != nil {
		return err
	}
	if _, err := p.signature.CheckArg(p.queue, len(p.params)+number, empty); err != nil || size != 0 && size != sizeOf[T]() {
		return hiding{fmt.Errorf("the C type %s does not have the layout of Go's %T", p.types[number], *new(T)), err}
	}
	return nil
}

// noElements is empty memory, which has a type and no flags.
type noElements cl.Region

// Borrow implements [cl.Memory].
func (n noElements) Borrow() (cl.Region, error) { return cl.Region(n), nil }

// checkElem checks that a parameter of the signature may point to a Go type.
func (p *program) checkElem(param int, elem reflect.Type) error {
	empty, err := cl.NewBuffer[byte](p.queue.Context(), 0)
	if err != nil {
		return err
	}
	defer empty.Close()
	_, err = p.signature.CheckArg(p.queue, param, noElements{Buffer: empty, Elem: elem})
	return err
}

// close frees the kernels and the working memory, once queued work is done with them.
func (p *program) close() error {
	if p == nil || p.compiler == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	p.pool.Close()
	return p.compiler.Close()
}

// variant selects one of the programs of a kernel. A stepped one takes a step other than 1, a staged
// scan reads all its input first, and a checked one has the code of bounds.cl.
type variant struct{ long, stepped, staged, checked bool }

// variants builds each when it is first needed.
type variants[T any] struct {
	build func(variant) (T, error)
	built map[variant]T
}

// newVariants builds the usual variant at once, so that mistakes in snippets show early.
func newVariants[T any](p *program, build func(variant) (T, error)) (*variants[T], error) {
	v := &variants[T]{build: build, built: map[variant]T{}}
	_, err := v.get(variant{})
	return v, cmp.Or(err, p.unreadable)
}

func (v *variants[T]) get(key variant) (result T, err error) {
	result, ok := v.built[key]
	if !ok {
		if result, err = v.build(key); err == nil {
			v.built[key] = result
		}
	}
	return result, err
}

// finish ends a constructor: it returns the kernel, or else closes what was built.
func finish[K any](k *K, p *program, err error) (*K, error) {
	if err != nil {
		_ = p.close()
		return nil, p.wrap(err)
	}
	return k, nil
}
