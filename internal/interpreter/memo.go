package interpreter

import (
	"bytes"
	"slices"
	"sync/atomic"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine"
	"github.com/clove/clove/internal/handle"
	"github.com/clove/clove/nd"
)

// memo keeps the graph of a formula that was given the same numbers, and arrays of the same types
// and shapes, twice in a row. Further evaluations of that kind then build nothing.
type memo struct {
	// key spells the variables of this evaluation, and is empty if one cannot be spelled.
	key, lastKey []byte
	inputs       []*graph.Node
	template     *template
}

// memoSlot lends its memo to one evaluation at a time. Any other gets an empty one.
type memoSlot struct{ atomic.Pointer[memo] }

func (s *memoSlot) take() *memo {
	if m := s.Swap(nil); m != nil {
		return m
	}
	return new(memo)
}

func (s *memoSlot) put(m *memo) {
	clear(m.inputs)
	m.key, m.lastKey, m.inputs = m.lastKey[:0], m.key, m.inputs[:0]
	s.Store(m)
}

// fits looks at the variables, and reports whether the template serves them.
func (m *memo) fits(t *tree, in *interpreter) bool {
	m.key = append(m.key, byte(graph.Bit(in.Several)))
	for _, name := range t.free {
		if v, given := in.vars[name]; !given {
			m.key = append(m.key, '-')
		} else if !m.spell(v) {
			m.key = m.key[:0]
			break
		}
	}
	if !m.again() {
		m.template = nil
	}
	return m.template != nil
}

func (m *memo) again() bool { return len(m.key) > 0 && bytes.Equal(m.key, m.lastKey) }

func (m *memo) spell(variable any) bool {
	switch v := variable.(type) {
	case *nd.Array:
		n := nodeOf(v.Expr())
		if n == nil || slices.ContainsFunc(m.inputs, func(other *graph.Node) bool {
			return engine.ArrayOf(n.Array).Aliases(engine.ArrayOf(other.Array))
		}) {
			return false
		}
		m.key = graph.AppendInts(graph.AppendInts(append(m.key, 'a'), int(n.Type), slices.Index(m.inputs, n)), n.Shape...)
		m.inputs = append(m.inputs, n)
	case int:
		m.key = graph.AppendInts(append(m.key, 'i'), v)
	case []int:
		m.key = graph.AppendInts(append(m.key, 't'), v...)
	case bool:
		m.key = append(m.key, 'b', byte(graph.Bit(v)))
	case float64:
		m.key = appendFloat(append(m.key, 'd'), v)
	case float32:
		m.key = appendFloat(append(m.key, 'f'), float64(v))
	case nd.DType:
		m.key = graph.AppendInts(append(m.key, 'T'), int(handle.DType(v).Type()))
	default:
		return false
	}
	return true
}

func (m *memo) evaluate(in *interpreter) ([]*nd.Array, error) {
	return m.template.evaluate(in.ctx, in.dev, m.inputs)
}

// remember takes results that depend on nothing but what the key spells.
func (m *memo) remember(results []nd.Value) {
	if !m.again() {
		return
	}
	outputs := make([]*graph.Node, len(results))
	for i, v := range results {
		if outputs[i] = nodeOf(v.Expr()); outputs[i] == nil {
			return
		}
	}
	if t := newTemplate(m.inputs, outputs); !t.foreign {
		m.template = t
	}
}

func appendFloat(key []byte, x float64) []byte {
	bits := graph.ValueOf(x)
	return append(key, bits.Bytes(graph.Float64)...)
}
