package selftest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clove/clove/cl"
)

// A launch runs the kernel called test, whose first parameter is out, a buffer of zeros.
type launch[T number] struct {
	source string
	global []int
	// local is the work-group. Without it, it is the greatest power of two that fits.
	local []int
	args  []argument
	// lacks, if set, names what the kernel needs and the device has not.
	lacks     func(s *session) string
	want      func(group int) []T
	tolerance float64
	// after, if set, looks at what the kernel did besides filling out.
	after func(s *session) (*Finding, error)
}

// An argument makes a value for a parameter, and tells the reader of a reproducer how.
type argument struct {
	flag string // for clove run, if it can make such a value
	note string // otherwise, unless the kernel's comment says it
	make func(s *session) (any, error)
}

func value[T any](name string, v T) argument {
	return argument{flag: fmt.Sprintf("%s=%v", name, v), make: func(*session) (any, error) { return v, nil }}
}

func compound[T any](v T) argument {
	return argument{make: func(*session) (any, error) { return v, nil }}
}

// ramp is a buffer of 0, 1, 2 and so on.
func ramp[T number](name string, n int) argument {
	return argument{flag: fmt.Sprintf("'%s=arange(%d).astype(%T)'", name, n, T(0)),
		make: func(s *session) (any, error) { return upload(s, tabulate(n, func(i int) T { return T(i) })) }}
}

// filled is a buffer that the driver fills.
func filled[T number](name string, n int, v T) argument {
	return argument{flag: fmt.Sprintf("'%s=full(%d, %v, %T)'", name, n, v, v), make: func(s *session) (any, error) {
		b, err := cl.NewBuffer[T](s.context, n)
		if err != nil {
			return nil, err
		}
		s.own(b)
		return b, b.Fill(s.queue, 0, n, v)
	}}
}

func (l launch[T]) check(area, name string) check {
	return check{area: area, name: name, run: func(s *session) error {
		if l.lacks != nil && l.lacks(s) != "" {
			return unsupported("the device has no " + l.lacks(s))
		}
		return l.test(s, name)
	}}
}

// repeats is how often a launch is tried, since races and stale memory do not show every time.
const repeats = 8

func (l launch[T]) test(s *session, name string) error {
	s.attempt("making the arguments of "+name, l.source)
	args := []any{nil}
	for _, a := range l.args {
		v, err := a.make(s)
		if err != nil {
			return err
		}
		args = append(args, v)
	}
	s.attempt("building "+name, l.source)
	k, err := s.build(l.source, "test")
	if err != nil {
		return err
	}
	s.own(k)
	if l.local == nil {
		l.local = []int{s.group(k, min(256, l.global[0]&-l.global[0]))}
	}
	group := 1
	for i, n := range l.local {
		if group *= n; group > k.MaxWorkGroupSize() || n > s.info.MaxWorkItemSizes[i] {
			return unsupported(fmt.Sprintf("the device has no work-groups of %v", l.local))
		}
	}
	want := l.want(group)
	reproducer := l.instructions(len(want)) + l.source
	s.attempt("running "+name, reproducer)
	var first *Finding
	for range repeats {
		f, err := l.once(s, k, args, want)
		switch {
		case err != nil:
			return err
		case f != nil && first != nil:
			first.Reproduced = true
			s.report(*first)
			return nil
		case f != nil:
			first, f.Reproducer = f, f.verdict()+reproducer
			s.report(*f)
		}
	}
	return nil
}

func (l launch[T]) once(s *session, k *cl.Kernel, args []any, want []T) (*Finding, error) {
	out, err := upload(s, make([]T, len(want)))
	if err != nil {
		return nil, err
	}
	args[0] = out
	if err := k.Launch(s.queue, cl.Global(l.global...).Local(l.local...), args...); err != nil {
		return nil, err
	}
	mapped, err := out.Map(s.queue, 0, len(want), cl.MapRead)
	if err != nil {
		return nil, err
	}
	f := compare("out", mapped.Slice(), want, l.tolerance)
	if err := mapped.Close(); f != nil || err != nil || l.after == nil {
		return f, err
	}
	return l.after(s)
}

// instructions says how to launch the kernel: as a command, if its arguments allow.
func (l launch[T]) instructions(n int) string {
	sizes := strings.NewReplacer("[", "", "]", "", " ", ",")
	global, local := sizes.Replace(fmt.Sprint(l.global)), sizes.Replace(fmt.Sprint(l.local))
	if slices.ContainsFunc(l.args, func(a argument) bool { return a.flag == "" }) {
		text := fmt.Sprintf("Launch %s work-items in groups of %s. out has %d zeros.", global, local, n)
		for _, a := range l.args {
			if a.flag+a.note != "" {
				text += "\n" + a.flag + a.note
			}
		}
		return comment(text)
	}
	text := fmt.Sprintf("clove run FILE --global %s --local %s 'out=zeros(%d, %T)'", global, local, n, T(0))
	for _, a := range l.args {
		text += " " + a.flag
	}
	return comment(text)
}
