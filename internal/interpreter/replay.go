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

// end ends the pass that follows so many others and began at the checkpoint last, which may be nil. If the
// later passes are like it, a program makes them too. It returns the new state, and the number of the last pass made.
func (r *loopRun) end(last *state, done int) (*state, int) {
	c := checkpoint{r.position, "in each pass of the loop"}
	next := r.in.reach(r.position, r.live, nil)
	patched := next.gather()
	if len(patched) == 0 && done+1 < r.total && r.repeats(last, next) {
		if p := r.compile(last, next, done); p != nil {
			defer p.Close()
			next.observe(c)
			done = r.replay(p, done)
			next.after = last.after
			next.finish()
			return nil, done - 1
		}
	}
	next.storeGathered(c, patched)
	return next, done
}

// observe shows the values of a checkpoint that a program will compute.
func (s *state) observe(c checkpoint) {
	if nodes, _ := s.computed(); s.in.observe != nil && len(nodes) > 0 {
		s.in.observe(c, valuesOf(nodes))
	}
}

// repeats reports whether every later pass would build the graph that this one did. That is so if it
// left all as it found it but for the arrays' elements, and looked neither at those nor at its counter.
func (r *loopRun) repeats(last, next *state) bool {
	in := r.in
	counter, named := r.target.(*nameNode)
	_, counts := r.subject.value.(span)
	return last != nil && !r.stepwise && named && counts && !r.readsTarget && next.numbers[binding{in.frame, counter.name}] == 0 &&
		in.checkpoints == last.checkpoints && in.unrepeatable == last.unrepeatable && bytes.Equal(last.key, next.keyWith(next.before))
}

// compile returns the program that makes the passes from this one on, in the arrays of last. It returns
// nil if it may not write those.
func (r *loopRun) compile(last, next *state, done int) *program.Program {
	in, pass := r.in, &program.Assign{Place: r.place(r.in.source)}
	for i, array := range last.after {
		if array.Class != graph.ArrayNode || next.before[i] == array || slices.Index(last.after, array) < i {
			continue
		}
		if !in.frees(array) {
			return nil
		}
		pass.Writes = append(pass.Writes, program.Write{Dest: array, Value: next.before[i]})
	}
	options := program.Options{Noun: "line", Private: true}
	if in.loops == 1 && in.Progress != nil {
		options.OnPass = func(more int) {
			if more > 0 { // this pass has been reported
				in.Progress(done+more, r.total)
			}
		}
	}
	rest := &program.Loop{Place: pass.Place, Count: r.total - done, Body: []program.Statement{pass}}
	p, err := program.Compile(in.ctx, (*handle.Device)(in.dev), []program.Statement{rest}, options)
	r.stepwise = err != nil // which may need less memory, and otherwise meets the error again
	return p
}

// replay returns the number of passes that are done after a program's. It leaves one that fails to the
// interpreter, which says why.
func (r *loopRun) replay(p *program.Program, done int) int {
	err := p.Run(r.in.ctx, nil)
	if err == nil {
		return r.total
	}
	if failed, ok := errors.AsType[*program.Failure](err); ok {
		if err = failed.Err; len(failed.Passes) > 0 {
			done += failed.Passes[0] - 1
		}
	}
	if r.in.pass, r.stepwise = done+1, true; !errors.Is(err, nd.ErrData) {
		r.check(err)
	}
	return done
}

// place is a position as a program knows it.
func (p position) place(source string) program.Place {
	return program.Place{Name: strconv.Itoa(p.line(source)), At: int(p)}
}
