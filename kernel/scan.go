package kernel

import (
	"cmp"
	"context"
	"reflect"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/skeleton"
)

// ScanSpec has the snippets of a [Scan]. All see N, the number of indices, and Input, SegmentStart
// and Output see i.
type ScanSpec struct {
	// Type is the C type of the items. It may be left out if the Go type is a number.
	Type string
	// Input is an expression for the item at i. It may be evaluated more than once.
	Input string
	// Scan is an expression that combines a with the later b. It must be associative, but need not
	// commute. It need not handle segments, so PyOpenCL's across_seg_boundary is always false.
	Scan string
	// Neutral is an expression for the item that changes nothing.
	Neutral string
	// SegmentStart, unless empty, is an expression that is true where the scan starts afresh. It sees
	// the item at i as a, unless an argument has that name.
	SegmentStart string
	// Output is statements that see item, the total up to and including i; prev_item, the total
	// before i, which is Neutral at a start; and last_item, which is item at N-1.
	Output string
}

// Scan computes running totals of items of the type T. It may work in place: all inputs are read
// before any output that could change them.
type Scan[T any] struct {
	program *program
	scans   *variants[*skeleton.Scan]
}

// NewScan builds a scan.
func NewScan[T any](q *cl.Queue, spec Spec, scan ScanSpec) (*Scan[T], error) {
	t, err := cType[T](scan.Type)
	if err != nil {
		return finish[Scan[T]](nil, named(cmp.Or(spec.Name, "scan")), err)
	}
	texts := map[string]string{"input": scan.Input, "scan": scan.Scan, "neutral": scan.Neutral, "output": scan.Output}
	if scan.SegmentStart != "" {
		texts["segment-start"] = scan.SegmentStart
	}
	p, err := newProgram(q, spec, layout{kind: "scan", snippets: texts, types: []string{t}})
	k := &Scan[T]{program: p}
	if err == nil {
		err = checkType[T](p, 0)
	}
	if err != nil {
		return finish(k, p, err)
	}
	kind := reflect.TypeFor[T]().Kind()
	shape := skeleton.ScanSpec{
		Output: skeleton.General, Segmented: scan.SegmentStart != "", OneRow: true,
		Exact: kind >= reflect.Bool && kind <= reflect.Uint64, Monotone: kind >= reflect.Float32 && kind <= reflect.Complex128,
	}
	p.stages = true
	if p.study(p.Scan(shape.Segmented)); p.usage.uses("clove_output", "last_item") {
		shape.Output = skeleton.GeneralWithLast // which costs a pass
	}
	k.scans, err = newVariants(p, func(v variant) (*skeleton.Scan, error) {
		shape.Hooks, shape.Staged = p.hooks(sizeOf[T](), v), v.staged
		return skeleton.NewScan(p.compiler, shape)
	})
	return finish(k, p, err)
}

// Run queues the scan, and waits only if the device must check a subscript. A [Length] may follow the arguments.
func (k *Scan[T]) Run(args ...any) error {
	if k == nil {
		return errNotMade
	}
	return k.program.run(args, false, func(c *call) error {
		c.variant.staged = c.inPlace()
		s, err := k.scans.get(c.variant)
		if err == nil {
			err = s.Run(c, c.table())
		}
		if err != nil {
			return err
		}
		return c.verify(context.Background())
	})
}

// Close frees the kernel.
func (k *Scan[T]) Close() error {
	if k == nil {
		return nil
	}
	return k.program.close()
}
