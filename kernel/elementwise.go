package kernel

import (
	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/skeleton"
)

// Elementwise runs statements once for each index, in no particular order.
type Elementwise struct {
	program *program
	maps    *variants[*skeleton.Map] // special is a step other than 1
}

// storeOnly starts the hooks of a map whose work is all in its store.
const storeOnly = `typedef char clove_item;
CLOVE_INLINE clove_item clove_load(CLOVE_PARAMS, CLOVE_PLACE) { return 0; }
`

// NewElementwise builds a kernel from statements such as "y[i] = a * x[i]". They also see n, the
// number of indices, and may end early with return.
func NewElementwise(q *cl.Queue, spec Spec, operation string) (*Elementwise, error) {
	p, err := newProgram(q, spec, layout{kind: "elementwise", snippets: map[string]string{"operation": operation}})
	k := &Elementwise{program: p}
	if err == nil {
		k.maps, err = newVariants(func(v variant) (*skeleton.Map, error) {
			code := storeOnly + "#define PYOPENCL_ELWISE_CONTINUE return\n" + p.function("void",
				"clove_store(CLOVE_PARAMS, CLOVE_PLACE, clove_item clove_unused)", p.indexLocals("n", v.special), "operation")
			return skeleton.NewMap(p.compiler, skeleton.MapSpec{Hooks: p.hooks(code, 1, v.long), OneRow: true})
		})
	}
	return finish(k, p, err)
}

// Run queues the kernel. A [Span] may follow the arguments.
func (k *Elementwise) Run(args ...any) error {
	if k == nil {
		return errNotMade
	}
	return k.program.run(args, true, func(c *call) error {
		m, err := k.maps.get(c.count, c.span.step != 1)
		if err != nil {
			return err
		}
		return m.Run(c, c.table())
	})
}

// Close frees the kernel.
func (k *Elementwise) Close() error {
	if k == nil {
		return nil
	}
	return k.program.close()
}
