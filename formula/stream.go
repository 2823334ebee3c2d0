package formula

import (
	"context"
	"errors"
	"fmt"

	"github.com/clove/clove/internal/bridge"
	"github.com/clove/clove/internal/chunked"
	"github.com/clove/clove/internal/graph"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/stream"
)

// Stream builds a formula whose variables may come from [stream.File] and [stream.From], and
// calls use to evaluate what it ends in, with package stream. There is a value for each array
// of a tuple, and they last until use returns.
//
// For a formula that [Expr] takes, passing its result to package stream does as well. Stream
// also takes the forms that need a single number first, such as a histogram with no range, and
// streams for that with the options. And if a part of the formula cannot be streamed, the error
// is an [*Error] that points at it.
func Stream(ctx context.Context, dev *nd.Device, text string, vars Vars, use func([]nd.Value) error, options ...stream.Option) (err error) {
	if use == nil {
		return errors.New("formula.Stream: the function is nil")
	}
	in := interpreter{vars: vars, runs: true, ctx: ctx, dev: dev, streaming: &streaming{options: options}}
	defer in.close()
	results, err := in.results(text, true)
	if err != nil {
		return err
	}
	defer catch(text, &err)
	err = use(results)
	in.streaming.blame(err)
	return err
}

// streaming is what the interpreter needs for [Stream].
type streaming struct {
	options []stream.Option
	// made lists the arrays that calls, operators and subscripts gave, in order.
	made []origin
}

type origin struct {
	at   position
	node *graph.Node
}

// note records where the arrays of a value were made, and returns the value.
func (in *interpreter) note(at position, v value) value {
	if in.streaming == nil {
		return v
	}
	switch v := v.(type) {
	case array:
		in.streaming.made = append(in.streaming.made, origin{at, bridge.Node(v.Expr)})
	case sequence:
		for _, item := range v.items {
			in.note(at, item)
		}
	}
	return v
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
func scalarOf[T graph.Number](ctx context.Context, dev *nd.Device, v nd.Value, s *streaming) (T, error) {
	if s == nil {
		x, err := nd.Scalar[T](ctx, dev, v)
		if errors.Is(err, bridge.ErrStreamed) {
			err = errors.New("this reads a streamed array, so it needs formula.Stream")
		}
		return x, err
	}
	x, err := stream.Scalar[T](ctx, dev, v, s.options...)
	s.blame(err)
	return x, err
}

var errNeedsWhole = fmt.Errorf("%w: this needs its whole operand on the device, since the data decides where the elements go, "+
	"so it cannot be streamed", nd.ErrOutOfMemory)
