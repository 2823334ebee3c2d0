package selftest

import (
	"slices"
	"strings"

	"github.com/clove/clove/internal/diagnose/child"
	"github.com/clove/clove/internal/driver"
)

// mendedChecks look for the faults that package cl mends in every build.
func mendedChecks() []check {
	one := []int{1}
	null := argument{make: func(*session) (any, error) { return nil, nil }}
	untaken := launch[int32]{source: kernelText("untaken_load"), global: one, args: []argument{value("count", 0), null},
		want: exactly[int32](1, 0)}.checkUnmended("indexing", "untaken_load")
	run := untaken.run
	untaken.run = func(s *session) error {
		if !child.OwnsProcess() && s.has(driver.UntakenLoad) {
			return unsupported("a load in a branch that is not taken kills the process, so it is tested only in a child process")
		}
		return run(s)
	}
	return []check{
		untaken,
		launch[int32]{source: kernelText("struct_copy"), global: one, want: exactly[int32](1, 2, 3, 4, 5, 6, 10)}.checkUnmended("structs", "struct_copy"),
		launch[float32]{source: kernelText("half_round_trip"), global: one, args: []argument{value("x", 2049.0)},
			want: exactly[float32](2048)}.checkUnmended("conversions", "half_round_trip"),
	}
}

// checkUnmended tests the kernel as Clove builds it and, if that is right, as the driver does alone.
func (l launch[T]) checkUnmended(area, name string) check {
	return check{area: area, name: name, run: func(s *session) error {
		s.workaround = NotWorkedAround
		if err := l.test(s, name); err != nil || s.found {
			return err
		}
		s.workaround = WorkedAround
		unmended := l
		unmended.source = driver.Unmended + "\n" + l.source
		return unmended.test(s, name)
	}}
}

func (s *session) has(fault driver.Faults) bool {
	return driver.Faults(s.queue.Device().Traits().Faults)&fault != 0
}

// KnownFault returns the name of the device's known fault that a check can find, or "".
func (d Device) KnownFault(check string) string {
	stem, _, _ := strings.Cut(check, "(")
	for _, f := range d.Faults.Rows() {
		if slices.Contains(strings.Fields(f.Checks), stem) {
			return f.Name
		}
	}
	return ""
}
