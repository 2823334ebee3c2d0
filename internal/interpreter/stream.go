package interpreter

import (
	"context"
	"errors"
	"fmt"

	"github.com/clove/clove/internal/compile/chunked"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/engine"
	"github.com/clove/clove/nd"
)

// Evaluator computes a value that may read streamed arrays into a new array.
type Evaluator func(nd.Value) (*nd.Array, error)

// Stream builds a formula whose variables may come from package stream, and calls use with a
// value for each array that it ends in. The values last until use returns. A single number that
// is needed on the way, such as an end of a histogram's range, comes from evaluate. If a part of
// the formula cannot be streamed, the error points at it.
func Stream(ctx context.Context, dev *nd.Device, text string, vars map[string]any, evaluate Evaluator, use func([]nd.Value) error) error {
	in := running(ctx, dev, vars, Options{Several: true})
	in.streaming = &streaming{evaluate: evaluate}
	defer in.close()
	results, failed := in.results(text)
	if failed != nil {
		return failed
	}
	err := use(results)
	func() {
		defer in.catch(text, &failed)
		in.streaming.blame(err)
	}()
	if failed != nil {
		return failed
	}
	return err
}

// streaming is what the interpreter needs for [Stream].
type streaming struct {
	evaluate Evaluator
	// made lists the arrays that calls, operators and subscripts gave, in order.
	made []origin
}

// blame fails at the part of the formula that an error says cannot be streamed, if it says so.
func (s *streaming) blame(err error) {
	refusal, ok := errors.AsType[*chunked.Refusal](err)
	if !ok || refusal.Node == nil {
		return
	}
	seen := map[*graph.Node]bool{}
	for _, o := range s.made {
		if chunked.Visit(o.node, seen); seen[refusal.Node] {
			o.at.check(refusal)
		}
	}
}

// scalarOf computes a value with one element.
func scalarOf[T graph.Number](ctx context.Context, dev *nd.Device, v nd.Value, s *streaming) (x T, err error) {
	if s != nil {
		array, err := s.evaluate(v)
		if s.blame(err); err != nil {
			return x, err
		}
		defer array.Close()
		v = array
	}
	x, err = nd.Scalar[T](ctx, dev, v)
	if errors.Is(err, engine.ErrStreamed) {
		err = errors.New("this needs a number from a streamed array; compute it first with package stream, and pass it as a variable")
	}
	return x, err
}

var errNeedsWhole = fmt.Errorf("%w: this needs its whole operand on the device, since the data decides where the elements go, "+
	"so it cannot be streamed", nd.ErrOutOfMemory)
