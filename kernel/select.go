package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/printer"
	"github.com/clove/clove/internal/codegen/skeleton"
)

// Selection copies some elements of its first array to an output, in order.
type Selection struct {
	program *program
	source  int // the parameter
	scans   *variants[*skeleton.Scan]
}

// NewCopyIf builds the selection of the elements for which an expression in i is true.
func NewCopyIf(q *cl.Queue, spec Spec, predicate string) (*Selection, error) {
	return newSelection(q, spec, "copy_if", predicate, printer.SnippetSelection{})
}

// NewRemoveIf builds the selection of the elements for which an expression in i is false.
func NewRemoveIf(q *cl.Queue, spec Spec, predicate string) (*Selection, error) {
	return newSelection(q, spec, "remove_if", predicate, printer.SnippetSelection{Remove: true})
}

// NewUnique builds the selection of the first element of each run of equal ones. The expression
// says whether the element a equals the next, b. If it is empty, it is "a == b".
func NewUnique(q *cl.Queue, spec Spec, equal string) (*Selection, error) {
	return newSelection(q, spec, "unique", cmp.Or(equal, "a == b"), printer.SnippetSelection{Remove: true, Unique: true})
}

func newSelection(q *cl.Queue, spec Spec, kind, predicate string, how printer.SnippetSelection) (*Selection, error) {
	p, err := newProgram(q, spec, layout{kind: kind, own: 3, snippets: map[string]string{"predicate": predicate}})
	k := &Selection{program: p, source: slices.IndexFunc(p.Params, func(p param) bool { return p.Pointer })}
	if err == nil && k.source < 0 {
		err = errors.New("no argument is an array to select from")
	}
	if err != nil {
		return finish(k, p, err)
	}
	p.covering[k.source] = true
	p.study(p.Selection(k.source, how))
	k.scans, err = newVariants(p, func(v variant) (*skeleton.Scan, error) {
		return skeleton.NewScan(p.compiler, skeleton.ScanSpec{
			Hooks: p.hooks(8, v), Output: skeleton.GeneralWithLast, Exact: true, OneRow: true,
		})
	})
	return finish(k, p, err)
}

// Run writes the selected elements to the start of out, and waits for their number. If they do not
// fit, that is an error and nothing is written. A [Length] may follow the arguments.
func (k *Selection) Run(ctx context.Context, out cl.Memory, args ...any) (int, error) {
	return k.run(ctx, []cl.Memory{out}, args)
}

func (k *Selection) run(ctx context.Context, outputs []cl.Memory, args []any) (count int, err error) {
	if k == nil {
		return 0, errNotMade
	}
	err = k.program.run(args, false, func(c *call) error {
		report, err := c.newReport(3)
		if err != nil {
			return err
		}
		longs, err := cl.View[int](report.Buffer)
		if err != nil {
			return err
		}
		defer longs.Close()
		room := []int{0, math.MaxInt}
		for i, out := range outputs {
			r, err := c.output(out, k.source)
			if err != nil {
				return err
			}
			c.setOwn(1+i, r)
			room[i] = r.Len
		}
		scan, err := k.scans.get(c.variant)
		if err == nil {
			err = errors.Join(longs.Fill(c.queue, 1, 1, room[0]), longs.Fill(c.queue, 2, 1, room[1]), scan.Run(c, c.table()))
		}
		if err != nil {
			return err
		}
		numbers, err := report.read(ctx)
		if err != nil {
			return err
		}
		for i, needed := range []int{numbers[0], c.count - numbers[0]} {
			if needed > room[i] {
				return fmt.Errorf("%d elements do not fit in an output of %d", needed, room[i])
			}
		}
		count = numbers[0]
		return nil
	})
	return count, err
}

// Close frees the kernel.
func (k *Selection) Close() error {
	if k == nil {
		return nil
	}
	return k.program.close()
}

// Partition divides the elements of its first array between two outputs, in order.
type Partition struct{ selection Selection }

// NewPartition builds the division of the elements by an expression in i.
func NewPartition(q *cl.Queue, spec Spec, predicate string) (*Partition, error) {
	selection, err := newSelection(q, spec, "partition", predicate, printer.SnippetSelection{Partition: true})
	if err != nil {
		return nil, err
	}
	return &Partition{*selection}, nil
}

// Run writes the elements for which the expression is true to one output and the rest to the other,
// and waits for the number of the first. Otherwise it is like [Selection.Run].
func (k *Partition) Run(ctx context.Context, whereTrue, whereFalse cl.Memory, args ...any) (int, error) {
	if k == nil {
		return 0, errNotMade
	}
	return k.selection.run(ctx, []cl.Memory{whereTrue, whereFalse}, args)
}

// Close frees the kernel.
func (k *Partition) Close() error {
	if k == nil {
		return nil
	}
	return k.selection.Close()
}
