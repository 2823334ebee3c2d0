package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/skeleton"
)

// SortSpec describes a [Sort].
type SortSpec struct {
	// Key is an integer expression in i. It must lie from 0 up to 2^KeyBits, so a signed key needs
	// an offset, as in (uint)x[i] ^ 0x80000000. It may be evaluated more than once.
	Key string
	// KeyBits is at most 64. Each 8 cost a pass. The default is 32.
	KeyBits int
	// Carry names the arrays to put in order, one for each output.
	Carry []string
}

// Sort is a stable radix sort of arrays by a rising key.
type Sort struct {
	program *program
	bits    int
	carried []int // parameters
	sorts   *variants[*skeleton.Sort]
}

// NewSort builds a sort.
func NewSort(q *cl.Queue, spec Spec, sort SortSpec) (*Sort, error) {
	p, err := newProgram(q, spec, layout{kind: "sort", own: 1 + len(sort.Carry), snippets: map[string]string{"key": sort.Key}})
	k := &Sort{program: p, bits: cmp.Or(sort.KeyBits, 32)}
	switch {
	case err != nil:
		return finish(k, p, err)
	case k.bits < 1 || k.bits > 64:
		return finish(k, p, fmt.Errorf("a key has from 1 to 64 bits, not %d", k.bits))
	case len(sort.Carry) == 0:
		return finish(k, p, errors.New("there is nothing to sort: Carry names no array"))
	}
	keyBytes := 4
	if k.bits > 32 {
		keyBytes = 8
	}
	for _, name := range sort.Carry {
		i := slices.IndexFunc(p.Params, func(p param) bool { return p.Pointer && p.Name == name })
		if i < 0 {
			return finish(k, p, fmt.Errorf("cannot carry %.60q, which is not an array among the arguments", name))
		}
		k.carried, p.covering[i] = append(k.carried, i), true
	}
	p.study(p.Sort(keyBytes, k.carried))
	k.sorts, err = newVariants(p, func(v variant) (*skeleton.Sort, error) {
		shape := skeleton.SortSpec{Hooks: p.hooks(keyBytes, v), KeyBits: k.bits, ValueBytes: 4}
		if v.long {
			shape.ValueBytes = 8
		}
		return skeleton.NewSort(p.compiler, shape)
	})
	return finish(k, p, err)
}

// Run writes each carried array, in the order of the keys, to its output, which overlaps no argument.
// It waits, to report a key out of range. A [Length] may follow the arguments.
func (k *Sort) Run(ctx context.Context, outputs []cl.Memory, args ...any) error {
	if k == nil {
		return errNotMade
	}
	return k.program.run(args, false, func(c *call) error {
		if len(outputs) != len(k.carried) {
			return fmt.Errorf("got %d outputs for %d carried arrays", len(outputs), len(k.carried))
		}
		for n, out := range outputs {
			r, err := c.output(out, k.carried[n])
			if err != nil {
				return err
			}
			if r.Len < c.count {
				return fmt.Errorf("the output for %s has %d elements, and needs %d", c.Params[k.carried[n]].Name, r.Len, c.count)
			}
			c.setOwn(1+n, r)
		}
		sort, err := k.sorts.get(c.variant)
		if err != nil {
			return err
		}
		report, err := c.newReport(2)
		if err == nil {
			err = sort.Run(c, c.table(), skeleton.Spare{})
		}
		if err != nil {
			return err
		}
		numbers, err := report.read(ctx)
		if err == nil && numbers[0] != 0 {
			err = fmt.Errorf("the key at i = %d is negative or does not fit in %d bits", numbers[1], k.bits)
		}
		return err
	})
}

// Close frees the kernel.
func (k *Sort) Close() error {
	if k == nil {
		return nil
	}
	return k.program.close()
}
