package interpreter

import (
	"bytes"
	"errors"
	"slices"
	"strconv"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/handle"
	"github.com/clove/clove/internal/program"
	"github.com/clove/clove/nd"
)

// repeats reports whether every later pass would build the graph that this one did. That is so if it
// left all as it found it but for the arrays' elements, and looked neither at those nor at its counter.
func (r *loopRun) repeats(last, next *state) bool {
	counter, named := r.target.(*nameNode)
	_, counts := r.subject.value.(span)
	return last != nil && !r.stepwise && named && counts && !r.readsTarget && r.in.frame.bindings[counter.name] == nil &&
		next.plain && next.checkpoints == last.checkpoints+1 && next.unrepeatable == last.unrepeatable &&
		bytes.Equal(last.key, next.key)
}

// replay makes a program of the pass from last to next, which writes the arrays of next. It runs that for
// the passes that are left, and returns the number that are then done. It leaves a pass that
// fails to the interpreter, which says why.
func (r *loopRun) replay(last, next *state, done int) int {
	in, current := r.in, map[*graph.Node]*graph.Node{}
	for i, n := range last.after {
		if n.Class == graph.ArrayNode {
			current[n] = next.after[i]
		}
	}
	later := program.Rewriter{Before: func(n *graph.Node) *graph.Node { return current[n] }}
	pass := &program.Assign{Place: r.place(in.source)}
	for i, array := range next.after {
		if array.Class != graph.ArrayNode || next.before[i] == last.after[i] || slices.Index(next.after, array) < i {
			continue
		}
		if !in.frees(array) {
			return done
		}
		pass.Writes = append(pass.Writes, program.Write{Dest: array, Value: later.Of(next.before[i])})
	}
	options := program.Options{Noun: "line", Private: true}
	if in.loops == 1 && in.Progress != nil {
		options.OnPass = func(more int) { in.Progress(done+more, r.total) }
	}
	rest := &program.Loop{Place: pass.Place, Count: r.total - done, Body: []program.Statement{pass}}
	p, err := program.Compile(in.ctx, (*handle.Device)(in.dev), []program.Statement{rest}, options)
	if err != nil {
		r.stepwise = true
		return done
	}
	defer p.Close()
	if err = p.Run(in.ctx, nil); err == nil {
		return r.total
	}
	if failed, ok := errors.AsType[*program.Failure](err); ok {
		if err = failed.Err; len(failed.Passes) > 0 {
			done += failed.Passes[0] - 1
		}
	}
	if in.pass, r.stepwise = done+1, true; !errors.Is(err, nd.ErrData) {
		r.check(err)
	}
	return done
}

// place is a position as a program knows it.
func (p position) place(source string) program.Place {
	return program.Place{Name: strconv.Itoa(p.line(source)), At: int(p)}
}
