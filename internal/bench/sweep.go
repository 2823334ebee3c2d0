package bench

import (
	"context"
	"errors"
	"fmt"
	"math/cmplx"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
)

// sweep times cases on one device, and checks them against the host engine.
type sweep struct {
	ctx       context.Context
	dev, host *nd.Device
}

// chooseCases keeps the cases that have one of the names, or are of that family.
func chooseCases(cases []sweepCase, names []string) ([]sweepCase, error) {
	matches := func(c sweepCase, name string) bool { return c.Name == name || strings.HasPrefix(c.Name, name+"/") }
	for _, name := range names {
		if !slices.ContainsFunc(cases, func(c sweepCase) bool { return matches(c, name) }) {
			return nil, NameError{fmt.Errorf("the sweep has no family or case %q; --list prints them", name)}
		}
	}
	return slices.DeleteFunc(cases, func(c sweepCase) bool {
		return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return matches(c, name) })
	}), nil
}

func (c sweepCase) inputBytes() (bytes int) {
	for _, in := range c.Inputs {
		bytes += in.expr(0).Size() * in.dtype.Size()
	}
	return bytes
}

// inputs gives a formula its variables. Those of more than `most` elements stay expressions.
func (s sweep) inputs(c sweepCase, dev *nd.Device, most int) (vars formula.Vars, release func(), err error) {
	var arrays []*nd.Array
	release = func() {
		for _, a := range arrays {
			_ = a.Close()
		}
	}
	vars = formula.Vars{"rng": random.New(0)}
	for i, in := range c.Inputs {
		name, e := "xyz"[i:i+1], in.expr(uint64(i+1))
		if vars[name] = e; e.Size() > most {
			continue
		}
		a, err := nd.Eval(s.ctx, dev, e)
		if err != nil {
			return nil, release, err
		}
		vars[name], arrays = a, append(arrays, a)
	}
	return vars, release, nil
}

// sampleSize is about the most elements of a result that are checked.
const sampleSize = 1 << 18

// sample ends with the last element, and has an odd step so that it meets every lane.
func sample(e nd.Expr) nd.Expr { return e.Reshape(-1).Flip().Slice("::?", e.Size()/sampleSize|1) }

// expected computes the sample of a case's result on the host, which need store no long input.
func (s sweep) expected(c sweepCase) (want *nd.Array, shape []int, err error) {
	vars, release, err := s.inputs(c, s.host, 1<<24)
	defer release()
	if err != nil {
		return nil, nil, err
	}
	e := formula.Expr(c.Formula, vars)
	if errors.Is(e.Err(), formula.ErrNeedsEval) {
		whole, err := formula.Eval(s.ctx, s.host, c.Formula, vars)
		if err != nil {
			return nil, nil, err
		}
		defer whole.Close()
		e = whole.Expr()
	}
	want, err = nd.Eval(s.ctx, s.host, sample(e))
	return want, e.Shape(), err
}

// result evaluates a case once, which builds its kernels.
func (s sweep) result(c sweepCase) (*nd.Array, error) {
	vars, release, err := s.inputs(c, s.dev, 1<<sweepLog2n)
	defer release()
	if err != nil {
		return nil, err
	}
	return formula.Eval(s.ctx, s.dev, c.Formula, vars)
}

func (s sweep) check(c sweepCase, result *nd.Array) error {
	want, shape, err := s.expected(c)
	if err != nil {
		return err
	}
	defer want.Close()
	if !slices.Equal(result.Shape(), shape) {
		return fmt.Errorf("wrong result: its shape is %v, not %v", result.Shape(), shape)
	}
	// The host converts, since the device may have no float64.
	sampled, err := nd.Eval(s.ctx, s.dev, sample(result.Expr()))
	if err != nil {
		return err
	}
	defer sampled.Close()
	got, err := nd.Copy(s.ctx, s.host, sampled)
	if err != nil {
		return err
	}
	defer got.Close()
	// The engines add in different orders.
	tolerance, inexact := map[nd.DType]float64{nd.Float16: 2e-3, nd.Float32: 5e-5, nd.Complex64: 5e-5, nd.Float64: 1e-11}[want.DType()]
	if !inexact {
		return compareAs(s, got, want, nd.Int64, func(got, want int64) bool { return got == want })
	}
	// An element near 0 is a difference of larger ones, and has their error.
	floor, err := nd.Scalar[float64](s.ctx, s.host, nd.Max(nd.Concat(0, nd.Minimum(nd.Abs(want.AsType(nd.Complex128)), 1), nd.Full(0.0, 1))))
	if err != nil {
		return err
	}
	return compareAs(s, got, want, nd.Complex128, func(got, want complex128) bool {
		return cmplx.Abs(got-want) <= tolerance*max(cmplx.Abs(want), floor)
	})
}

func compareAs[T int64 | complex128](s sweep, result, expected *nd.Array, t nd.DType, agree func(got, want T) bool) error {
	got, gotErr := nd.Get[T](s.ctx, s.host, result.AsType(t))
	want, wantErr := nd.Get[T](s.ctx, s.host, expected.AsType(t))
	if err := errors.Join(gotErr, wantErr); err != nil {
		return err
	}
	for i := range want {
		if !agree(got[i], want[i]) {
			return fmt.Errorf("wrong result: an element is %v, not %v", got[i], want[i])
		}
	}
	return nil
}

// verifiedTogether is enough cases to keep the cores busy, and few enough for times to appear as they go.
const verifiedTogether = 64

// verify runs and checks every case, several at a time, since most of that is waiting for
// the compiler. It returns each one's error.
func (s sweep) verify(cases []sweepCase) []error {
	const copiesOfInput = 6 // bounds what a case holds at once
	workers := min(runtime.GOMAXPROCS(0), 12)
	share := min(s.dev.Stats().Limit, s.host.Stats().Limit) / int64(workers*copiesOfInput)
	errs := make([]error, len(cases))
	one := func(i int) {
		result, err := s.result(cases[i])
		if errs[i] = err; err == nil {
			errs[i] = errors.Join(s.check(cases[i], result), result.Close())
		}
	}
	var large, small []int
	for i, c := range cases {
		if int64(c.inputBytes()) > 2*share {
			large = append(large, i)
		} else {
			small = append(small, i)
		}
	}
	var group sync.WaitGroup
	slots := make(chan struct{}, workers)
	for _, i := range small {
		slots <- struct{}{}
		group.Go(func() { one(i); <-slots })
	}
	group.Wait()
	for _, i := range large {
		one(i)
	}
	return errs
}

// settle keeps the device busy with small work for a moment after verify. Without it, the first
// cases on a GPU take tens of microseconds longer.
func (s sweep) settle() error {
	runtime.GC()
	for start := time.Now(); time.Since(start) < 200*time.Millisecond; {
		if _, err := nd.Scalar[int32](s.ctx, s.dev, nd.Full(int32(1))); err != nil {
			return err
		}
	}
	return nil
}

// measure times a case. That includes parsing its formula.
func (s sweep) measure(c sweepCase) (Measurement, error) {
	vars, release, err := s.inputs(c, s.dev, 1<<sweepLog2n)
	defer release()
	if err != nil {
		return Measurement{}, err
	}
	t := trial{run: func() (*nd.Array, error) { return formula.Eval(s.ctx, s.dev, c.Formula, vars) }}
	t.check = func(result *nd.Array) error {
		t.bytes = c.inputBytes() + result.Size()*result.DType().Size()
		return nil
	}
	m, err := t.measure(s.ctx, s.dev, c.Name)
	m.Formula, m.Inputs = c.Formula, c.Inputs
	return m, err
}
