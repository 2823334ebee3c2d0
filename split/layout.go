package split

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

// Layout divides a number of rows among devices. It owns nothing, and is safe to use from
// many goroutines.
type Layout struct {
	rows, halo int
	parts      []Part
}

// Part is one device's share of a [Layout]: the rows from Start up to, but without, Stop.
type Part struct {
	// Index is the part's place in [Layout.Parts].
	Index       int
	Device      *nd.Device
	Start, Stop int

	layout *Layout
}

// Rows returns the part's rows of a whole value that reads no array, such as a random draw
// or a range. Evaluating it computes only those.
func (p Part) Rows(whole nd.Value) nd.Expr {
	if err := p.layout.checkWhole(whole); err != nil {
		return nd.Invalid(err)
	}
	return whole.Expr().Slice("?:?", p.Start, p.Stop)
}

// padded returns the bounds of the part's rows with its halo.
func (p Part) padded() (start, stop int) {
	l := p.layout
	return p.Start - min(l.halo, p.Start), p.Stop + min(l.halo, l.rows-p.Stop)
}

func (p Part) blame(err error) error {
	return fmt.Errorf("split: rows %d:%d on %s: %w", p.Start, p.Stop, p.Device, cause(err))
}

// cause drops the place that nd gives an error in a goroutine of [together], whose stack has
// no call of the user's.
func cause(err error) error {
	if e, ok := errors.AsType[*nd.Error](err); ok && strings.HasPrefix(e.Func, "split.together") {
		return e.Err
	}
	return err
}

// LayoutOption is an option of [NewLayout]: [Weights] or [Halo].
type LayoutOption interface{ applyLayout(*settings) }

type settings struct {
	weights Weights
	halo    int
}

// Weights gives each device, in order, a share of the rows in proportion to its weight.
// Without it the shares are equal. [Measure] estimates weights.
type Weights []float64

func (w Weights) applyLayout(s *settings) { s.weights = w }

// Halo is the number of rows on either side of a part that each array keeps a copy of: as
// many as a stencil reaches.
type Halo int

func (h Halo) applyLayout(s *settings) { s.halo = int(h) }

// NewLayout divides rows among devices, in their order. A device whose share comes to no
// rows has no part, and is left alone. A layout of no rows has one empty part.
func NewLayout(devices []*nd.Device, rows int, options ...LayoutOption) (*Layout, error) {
	s := settings{weights: slices.Repeat(Weights{1}, len(devices))}
	for _, option := range options {
		if option != nil {
			option.applyLayout(&s)
		}
	}
	if err := s.check(devices, rows); err != nil {
		return nil, fmt.Errorf("split.NewLayout: %w", err)
	}
	l := &Layout{rows: rows, halo: s.halo}
	largest := slices.Max(s.weights)
	// Dividing by the largest keeps the sums finite.
	sums := make([]float64, len(devices)+1)
	for i, w := range s.weights {
		sums[i+1] = sums[i] + w/largest
	}
	start := 0
	for i, dev := range devices {
		stop := rows
		if bound := math.Round(sums[i+1] / sums[len(devices)] * float64(rows)); bound < float64(rows) {
			stop = int(bound)
		}
		if stop > start || rows == 0 && len(l.parts) == 0 && s.weights[i] > 0 {
			l.parts = append(l.parts, Part{Index: len(l.parts), Device: dev, Start: start, Stop: stop, layout: l})
		}
		start = stop
	}
	return l, nil
}

func (s *settings) check(devices []*nd.Device, rows int) error {
	switch {
	case len(devices) == 0:
		return errors.New("there are no devices")
	case slices.Contains(devices, nil):
		return fmt.Errorf("device %d is nil", slices.Index(devices, nil))
	case rows < 0:
		return fmt.Errorf("the number of rows is %d", rows)
	case s.halo < 0:
		return fmt.Errorf("the halo is %d rows", s.halo)
	case len(s.weights) != len(devices):
		return fmt.Errorf("there are %d weights for %d devices", len(s.weights), len(devices))
	case !(slices.Min(s.weights) >= 0) || math.IsInf(slices.Max(s.weights), 1) || slices.Max(s.weights) == 0:
		return fmt.Errorf("the weights are %v; they must be finite, none negative, and not all zero", s.weights)
	}
	return nil
}

// Parts returns the parts, in the order of their rows.
func (l *Layout) Parts() []Part {
	if l == nil {
		return nil
	}
	return slices.Clone(l.parts)
}

func (l *Layout) err() error {
	if l == nil || l.parts == nil {
		return errors.New("split: the layout is nil or was not made by NewLayout")
	}
	return nil
}

// checkWhole returns an error unless a value has the layout's rows.
func (l *Layout) checkWhole(v nd.Value) error {
	if err := cmp.Or(l.err(), valid(v)); err != nil {
		return err
	}
	if shape := v.Shape(); len(shape) == 0 || shape[0] != l.rows {
		return fmt.Errorf("split: shape %s does not have the layout's %d rows", graph.FormatShape(shape), l.rows)
	}
	return nil
}

func valid(v nd.Value) error {
	if v == nil {
		return errors.New("split: the value is nil")
	}
	return v.Err()
}

var errNoFunc = errors.New("split: the function is nil")

// Each calls f for all parts at once, and returns when all calls have. As with [nd.Assign],
// work that they queued may still be running. The first failure ends the context of the
// others. The error has that failure, and any other that it did not cause.
func (l *Layout) Each(ctx context.Context, f func(ctx context.Context, p Part) error) error {
	if err := l.err(); err != nil {
		return err
	}
	if f == nil {
		return errNoFunc
	}
	return together(ctx, len(l.parts), func(ctx context.Context, i int) error {
		if err := f(ctx, l.parts[i]); err != nil {
			return l.parts[i].blame(err)
		}
		return nil
	})
}

// together runs n jobs at once, by the rules of [Layout.Each].
func together(ctx context.Context, n int, job func(ctx context.Context, i int) error) error {
	if ctx == nil {
		ctx = context.Background()
	}
	inner, cancel := context.WithCancel(ctx)
	defer cancel()
	errs := make([]error, n)
	var jobs sync.WaitGroup
	for i := range n {
		jobs.Go(func() {
			err := job(inner, i)
			if stopped := inner.Err() != nil && ctx.Err() == nil; err != nil && (!stopped || !errors.Is(err, context.Canceled)) {
				errs[i] = err
				cancel()
			}
		})
	}
	jobs.Wait()
	return errors.Join(errs...)
}
