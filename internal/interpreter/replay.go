package interpreter

import (
	"bytes"
	"maps"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

// repeats reports whether every later pass would build the graph that this one did. That is so if it
// left all as it found it but for the arrays' elements, and looked neither at those nor at its counter.
func (r *loopRun) repeats(last, next *state) bool {
	counter, named := r.target.(*nameNode)
	_, counts := r.subject.value.(span)
	return last != nil && named && counts && !r.readsTarget && r.in.frame.bindings[counter.name] == nil &&
		next.plain && next.checkpoints == last.checkpoints+1 && next.unrepeatable == last.unrepeatable &&
		bytes.Equal(last.key, next.key)
}

// replay evaluates the graph of the pass from last to next for each pass that is left, and returns
// the number that are then done. It leaves one that fails to the interpreter, which says why.
func (r *loopRun) replay(last, next *state, done int) int {
	in := r.in
	outputs, numbers := next.computed()
	if done == r.total {
		return done
	}
	hoisted := r.hoist(last, next, outputs)
	pass, place := newTemplate(last.after, outputs, maps.Clone(hoisted)), map[*graph.Node]int{}
	for i, n := range last.after {
		place[n] = i
	}
	kept := make([]bool, len(last.after))
	for _, n := range next.before {
		if i, ok := place[n]; ok {
			kept[i] = true
		}
	}
	current, following := slices.Clone(next.after), slices.Clone(next.after)
	for results := make([]*graph.Node, len(outputs)); done < r.total; done++ {
		r.begin(done)
		arrays, err := pass.evaluate(in.ctx, in.dev, current)
		if err != nil {
			break
		}
		for k, a := range arrays {
			results[k] = in.adopt(a)
		}
		for i, n := range next.before {
			if k, ok := numbers[n]; ok {
				following[i] = results[k]
			} else if from, ok := place[n]; ok {
				following[i] = current[from]
			}
		}
		for i, n := range last.after {
			if !kept[place[n]] {
				in.release(current[i])
			}
		}
		current, following = following, current
		in.queue(r.position)
	}
	for _, array := range hoisted {
		in.release(array)
	}
	next.commit(current)
	return done
}

// hoist computes once the results of a pass's algorithms, such as sorts and products, that read only arrays
// which stay as they are. It returns the array for each.
func (r *loopRun) hoist(last, next *state, outputs []*graph.Node) map[*graph.Node]*graph.Node {
	varies := map[*graph.Node]bool{}
	for i, n := range last.after {
		varies[n] = varies[n] || next.before[i] != n
	}
	var constant []*graph.Node
	var visit func(*graph.Node) bool
	visit = func(n *graph.Node) bool {
		if v, seen := varies[n]; seen {
			return v
		}
		v := false
		for _, in := range n.In {
			v = visit(in) || v
		}
		varies[n] = v
		return v
	}
	seen := map[*graph.Node]bool{}
	for pending := slices.Clone(outputs); len(pending) > 0; {
		n := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[n] {
			continue
		}
		if seen[n] = true; n.Class == graph.ResultNode && n.Stored() && !visit(n) {
			constant = append(constant, n)
		} else {
			pending = append(pending, n.In...)
		}
	}
	hoisted := map[*graph.Node]*graph.Node{}
	if len(constant) > 0 {
		arrays, _ := nd.EvalAll(r.in.ctx, r.in.dev, valuesOf(constant)...) // if it fails, each pass computes them
		for i, a := range arrays {
			hoisted[constant[i]] = r.in.adopt(a)
		}
	}
	return hoisted
}
