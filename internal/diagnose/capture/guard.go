package capture

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"unsafe"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/child"
)

// An allocation is the memory of one buffer, or of several that overlap:
//
//	fence | guard | arguments | guard | fence
//	      └───────── whole ───────────┘
//
// A guard is filled before a launch and inspected after it. A fence, which only a driver for
// the CPU can have, is address space in which any access faults. Oclgrind needs neither.
type allocation struct {
	launch *Launch
	args   []int
	whole  *cl.Buffer[byte]
	// The arguments take size bytes, from guard.
	guard, size int
	// base is the arguments' address as kernels see it, or zero if that is not known. An
	// address within reach of them belongs to nothing else.
	base, reach uint64
	filler      byte
}

// On a device that cannot be fenced, each guard is as large as the arguments, within these limits.
const (
	minGuard = 1 << 20
	maxGuard = 64 << 20
	// fencedGuard is a multiple of any page, and of any driver's alignment.
	fencedGuard = 64 << 10
)

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

func allocate(q *cl.Queue, l *Launch, args []int, bare bool) (*allocation, error) {
	a := &allocation{launch: l, args: args}
	for _, i := range args {
		a.size = max(a.size, l.Args[i].Offset+len(l.Args[i].Data.Bytes))
	}
	c, traits := q.Context(), q.Device().Traits()
	var err error
	if bare || isLogged(q) {
		a.whole, err = cl.NewBuffer[byte](c, a.size)
		return a, err
	}
	if traits.Kind == cl.CPU && traits.UnifiedMemory && child.OwnsProcess() {
		if memory, reach := fenced(roundUp(a.size, fencedGuard) + 2*fencedGuard); memory != nil {
			a.guard, a.base, a.reach = fencedGuard, uint64(uintptr(unsafe.Pointer(&memory[fencedGuard]))), uint64(reach)
			a.whole, err = cl.BufferOver(c, memory)
			return a, err
		}
	}
	a.guard = min(roundUp(max(a.size, 1), minGuard), maxGuard)
	a.whole, err = cl.NewBuffer[byte](c, a.size+2*a.guard)
	return a, err
}

// part returns the buffer that a kernel gets for an argument.
func (a *allocation) part(arg *Arg) (*cl.Buffer[byte], error) {
	if len(arg.Data.Bytes) == a.whole.Len() {
		return a.whole, nil
	}
	return a.whole.Sub(a.guard+arg.Offset, len(arg.Data.Bytes))
}

// filler is the byte in an allocation's guards. It differs between allocations, so that a copy
// from one guard to another shows. As a float of any size it is a small number, positive or
// (flipped) negative, which adding, scaling and clamping all change.
func filler(allocation int, flipped bool) byte {
	if flipped {
		return byte(0xB0 + (allocation+allocation/15)%15)
	}
	return byte(0x30 + allocation%15)
}

// zones returns the starts and lengths of the guards before and after the arguments.
func (a *allocation) zones() [2][2]int {
	return [2][2]int{{0, a.guard}, {a.guard + a.size, a.whole.Len() - a.guard - a.size}}
}

// reset fills the guards and uploads the arguments.
func (a *allocation) reset(q *cl.Queue, filler byte) error {
	a.filler = filler
	for _, zone := range a.zones() {
		if err := a.whole.Write(q, zone[0], bytes.Repeat([]byte{filler}, zone[1])); err != nil {
			return err
		}
	}
	for _, i := range a.args {
		arg := &a.launch.Args[i]
		if err := a.whole.Write(q, a.guard+arg.Offset, arg.Data.Bytes); err != nil {
			return err
		}
	}
	return nil
}

// inspect has a finding for each guard that is not as reset left it.
func (a *allocation) inspect(q *cl.Queue) ([]Finding, error) {
	var findings []Finding
	for side, zone := range a.zones() {
		contents := make([]byte, zone[1])
		if err := a.whole.Read(q, zone[0], contents); err != nil {
			return nil, err
		}
		if bytes.Count(contents, []byte{a.filler}) == len(contents) {
			continue
		}
		arg := a.edge(side == 1)
		var elements []int64
		for at, b := range contents {
			if b != a.filler {
				if e := arg.element(int64(zone[0] + at - a.guard)); len(elements) == 0 || e != elements[len(elements)-1] {
					elements = append(elements, e)
				}
			}
		}
		p := arg.outOfBounds(a.launch.Kernel, "wrote", elements[0])
		if n := len(elements); n > 1 {
			p.Summary += fmt.Sprintf("; at least %d elements were written, up to %s[%d]", n, arg.Name, elements[n-1])
		}
		findings = append(findings, p)
	}
	return findings, nil
}

// edge returns the argument that lies first in the allocation, or last.
func (a *allocation) edge(last bool) *Arg {
	args := a.launch.Args
	// Of equals, the last parameter is the most likely to be written.
	candidates := slices.Clone(a.args)
	slices.Reverse(candidates)
	if last {
		return &args[slices.MaxFunc(candidates, func(i, j int) int {
			return cmp.Compare(args[i].Offset+len(args[i].Data.Bytes), args[j].Offset+len(args[j].Data.Bytes))
		})]
	}
	return &args[slices.MinFunc(candidates, func(i, j int) int { return cmp.Compare(args[i].Offset, args[j].Offset) })]
}

// stride is the size of an element as the kernel counts them.
func (a *Arg) stride() int { return cmp.Or(a.Size, a.Data.DType.Size()) }

// element is the index by which the kernel reaches a byte of the argument's allocation.
func (a *Arg) element(at int64) int64 {
	at, stride := at-int64(a.Offset), int64(a.stride())
	if at < 0 {
		at -= stride - 1
	}
	return at / stride
}

func (a *Arg) outOfBounds(kernel, verb string, element int64) Finding {
	n, unit := len(a.Data.Bytes)/a.stride(), "elements"
	if n == 1 {
		unit = "element"
	}
	return Finding{Kind: OutOfBounds, Argument: a.Name,
		Summary: fmt.Sprintf("kernel %s %s out of bounds: %s[%d], and %[3]s has %[5]d %s", kernel, verb, a.Name, element, n, unit)}
}

// A fault is an access that the processor or a simulator refused.
type fault struct {
	// verb is "read" or "wrote", or "went" if that is not known.
	verb    string
	address uint64
	// lost says that the address is not known.
	lost bool
}

// blame finds the argument that a fault is near.
func (s *session) blame(f fault) Finding {
	p := Finding{Kind: OutOfBounds, Summary: fmt.Sprintf("kernel %s %s out of bounds, at an address near no buffer; "+
		"suspect a wild index, a local or private array, or the driver", s.Kernel, f.verb)}
	if f.lost {
		p.Summary = fmt.Sprintf("kernel %s went far out of bounds, or used a misaligned pointer", s.Kernel)
		return p
	}
	for _, a := range s.allocations {
		if at := int64(f.address - a.base); a.base != 0 && at >= -int64(a.reach) && at < int64(a.reach)+int64(a.size) {
			arg := a.edge(at >= 0)
			return arg.outOfBounds(s.Kernel, f.verb, arg.element(at))
		}
	}
	for _, arg := range s.Args {
		if f.address < minGuard && (arg.Kind == Null || arg.Kind == Buffer && len(arg.Data.Bytes) == 0) {
			p.Argument = arg.Name
			p.Summary = fmt.Sprintf("kernel %s %s out of bounds, through a null pointer; %s is null or empty", s.Kernel, f.verb, arg.Name)
			break
		}
	}
	return p
}

// inspect looks for the traces of a launch that strayed.
func (s *session) inspect() ([]Finding, error) {
	if !s.bare && isLogged(s.queue) {
		return s.simulatorFindings()
	}
	var all []Finding
	for _, a := range s.allocations {
		findings, err := a.inspect(s.queue)
		if err != nil {
			return nil, err
		}
		all = append(all, findings...)
	}
	return all, nil
}
