package kernel

import (
	"cmp"
	"context"
	"errors"
	"unsafe"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/skeleton"
)

// ReductionSpec has the snippets of a [Reduction], which are expressions.
type ReductionSpec struct {
	// Type is the C type of the items. It may be left out if the Go type is a number.
	Type string
	// Map gives the item for i, such as "x[i] * y[i]". It also sees n, the number of indices.
	Map string
	// Reduce combines the items a and b. It must be associative and commute.
	Reduce string
	// Neutral is the item that changes nothing, and the result for no indices.
	Neutral string
}

// Reduction combines an item for each index into one T, in the same order every time.
type Reduction[T any] struct {
	program *program
	reduces *variants[*skeleton.Reduce]
}

func sizeOf[T any]() int { return int(unsafe.Sizeof(*new(T))) }

// NewReduction builds a reduction. It needs no array if it is run with a [Span].
func NewReduction[T any](q *cl.Queue, spec Spec, reduction ReductionSpec) (*Reduction[T], error) {
	t, err := cType[T](reduction.Type)
	if err != nil {
		return finish[Reduction[T]](nil, named(cmp.Or(spec.Name, "reduction")), err)
	}
	p, err := newProgram(q, spec, layout{kind: "reduction", own: 1, types: []string{t},
		snippets: map[string]string{"map": reduction.Map, "reduce": reduction.Reduce, "neutral": reduction.Neutral}})
	k := &Reduction[T]{program: p}
	if err == nil {
		err = checkType[T](p, 0)
	}
	if err == nil {
		p.study(p.Reduction())
		k.reduces, err = newVariants(p, func(v variant) (*skeleton.Reduce, error) {
			return skeleton.NewReduce(p.compiler, skeleton.ReduceSpec{Hooks: p.hooks(sizeOf[T](), v)})
		})
	}
	return finish(k, p, err)
}

func (k *Reduction[T]) queue(c *call, out cl.Region) error {
	r, err := k.reduces.get(c.variant)
	if err != nil {
		return err
	}
	c.setOwn(0, out)
	return r.Run(c, c.table())
}

// Run waits for the result. A [Span] may follow the arguments.
func (k *Reduction[T]) Run(ctx context.Context, args ...any) (result T, err error) {
	if k == nil {
		return result, errNotMade
	}
	err = k.program.run(args, true, func(c *call) error {
		out, err := c.working(sizeOf[T]())
		if err == nil {
			err = k.queue(c, out)
		}
		if err == nil {
			err = c.verify(ctx)
		}
		if err != nil {
			return err
		}
		data, err := c.download(ctx, out.Buffer, sizeOf[T]())
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&result)), sizeOf[T]()), data)
		return err
	})
	return result, err
}

// RunInto queues the reduction, and leaves the result on the device, in the one element of out. It
// waits only if the device must check a subscript.
func (k *Reduction[T]) RunInto(out cl.Memory, args ...any) error {
	if k == nil {
		return errNotMade
	}
	return k.program.run(args, true, func(c *call) error {
		r, err := c.writable(out, len(c.Params), "the output", c.Types[0])
		if err != nil {
			return err
		}
		if r.Len != 1 {
			return errors.New("the output must be one element of " + c.Types[0])
		}
		if !c.mayFail {
			return k.queue(c, r)
		}
		// The output keeps its value if a subscript is out of range.
		result, err := c.working(sizeOf[T]())
		if err == nil {
			err = k.queue(c, result)
		}
		if err == nil {
			err = c.verify(context.Background())
		}
		if err != nil {
			return err
		}
		return r.Buffer.Copy(c.queue, r.Offset*sizeOf[T](), result.Buffer, 0, sizeOf[T]())
	})
}

// Close frees the kernel.
func (k *Reduction[T]) Close() error {
	if k == nil {
		return nil
	}
	return k.program.close()
}
