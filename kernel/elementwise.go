package kernel

import (
	"context"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/skeleton"
)

// Elementwise runs statements once for each index, in no particular order.
type Elementwise struct {
	program *program
	maps    *variants[*skeleton.Map]
}

// NewElementwise builds a kernel from statements such as "y[i] = a * x[i]". They also see n, the
// number of indices, and may end early with return.
func NewElementwise(q *cl.Queue, spec Spec, operation string) (*Elementwise, error) {
	p, err := newProgram(q, spec, layout{kind: "elementwise", snippets: map[string]string{"operation": operation}})
	k := &Elementwise{program: p}
	if err == nil {
		p.study(p.Elementwise())
		k.maps, err = newVariants(p, func(v variant) (*skeleton.Map, error) {
			return skeleton.NewMap(p.compiler, skeleton.MapSpec{Hooks: p.hooks(1, v), OneRow: true})
		})
	}
	return finish(k, p, err)
}

// Run queues the kernel, and waits only if the device must check a subscript. A [Span] may follow the arguments.
func (k *Elementwise) Run(args ...any) error {
	if k == nil {
		return errNotMade
	}
	return k.program.run(args, true, func(c *call) error {
		m, err := k.maps.get(c.variant)
		if err == nil {
			err = m.Run(c, c.table())
		}
		if err != nil {
			return err
		}
		return c.verify(context.Background())
	})
}

// Close frees the kernel.
func (k *Elementwise) Close() error {
	if k == nil {
		return nil
	}
	return k.program.close()
}
