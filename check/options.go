package check

import (
	"context"
	"fmt"
	"time"

	"github.com/clove/clove/internal/diagnose/capture"
)

// SelfTestOption is an option of [SelfTest]: [OnlyChecks], [Progress] or [Timeout].
type SelfTestOption interface{ applySelfTest(*selfTestSettings) error }

// ReplayOption is an option of [Replay]: [ULP], [ATol], [RTol], [Repeats] or [Timeout].
type ReplayOption interface{ applyReplay(*capture.Options) error }

// Timeout is how long one step, such as a build or a launch, may take before it counts as a
// hang. The default is a minute.
type Timeout time.Duration

func (t Timeout) applySelfTest(s *selfTestSettings) error { return t.set(&s.limit) }

func (t Timeout) applyReplay(o *capture.Options) error { return t.set(&o.Timeout) }

func (t Timeout) set(limit *time.Duration) error {
	if *limit = time.Duration(t); t <= 0 {
		return fmt.Errorf("the time limit must be positive, not %v", *limit)
	}
	return nil
}

// OnlyChecks runs a part of the self-test. A name is an area, a check such as "sin(float)", or the
// part of a check's name before its bracket. The areas are transfers, indexing, structs,
// barriers, atomics, images, vectors, integers, floats, math, conversions and algorithms.
func OnlyChecks(names ...string) SelfTestOption { return onlyChecks(names) }

type onlyChecks []string

func (names onlyChecks) applySelfTest(s *selfTestSettings) error {
	s.only = append(s.only, names...)
	return nil
}

// Progress is a function that is called at the start of each device and after each check, on
// the goroutine that called [SelfTest].
type Progress func(SelfTestStatus)

func (p Progress) applySelfTest(s *selfTestSettings) error {
	s.progress = p
	return nil
}

// Repeats is the number of launches on each device. The default is 3.
type Repeats int

func (n Repeats) applyReplay(o *capture.Options) error {
	if o.Repeats = int(n); n < 1 {
		return fmt.Errorf("there must be at least 1 launch, not %d", n)
	}
	return nil
}

// ULP accepts floats that are up to so many units in the last place apart. The default is 0.
type ULP uint64

func (n ULP) applyReplay(o *capture.Options) error {
	o.Tolerance.ULP = uint64(n)
	return nil
}

// ATol and [RTol] accept a number a, where b is expected, if |a - b| <= atol + rtol*|b|, as
// nd.IsClose does. Here both are 0 by default.
type ATol float64

func (x ATol) applyReplay(o *capture.Options) error {
	o.Tolerance.ATol = float64(x)
	return nil
}

// RTol is a tolerance as a fraction of the expected value; see [ATol].
type RTol float64

func (x RTol) applyReplay(o *capture.Options) error {
	o.Tolerance.RTol = float64(x)
	return nil
}

func orBackground(ctx context.Context) context.Context {
	if ctx == nil {
		return context.Background()
	}
	return ctx
}
