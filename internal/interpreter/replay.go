package interpreter

import (
	"bytes"
	"slices"

	"github.com/clove/clove/internal/compile/graph"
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
	pass, place := newTemplate(last.after, outputs), map[*graph.Node]int{}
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
	next.commit(current)
	return done
}
