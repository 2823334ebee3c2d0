package selftest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/child"
	"github.com/clove/clove/internal/driver"
	"github.com/clove/clove/internal/engine/fallback"
	"github.com/clove/clove/internal/handle"
	"github.com/clove/clove/nd"
)

// host is the selector of the engine that needs no driver.
const host = "host"

func listDevices(_ context.Context, selector string, send func(listing)) error {
	if selector = strings.TrimSpace(selector); strings.EqualFold(selector, host) {
		send(listing{Devices: []Device{{host, "Go on " + runtime.GOOS + "/" + runtime.GOARCH, "no driver", 0}}})
		return nil
	}
	chosen, err := cl.SelectDevice(selector)
	if errors.Is(err, cl.ErrNoDriver) {
		send(listing{NoDriver: err.Error()})
		return nil
	} else if err != nil {
		return err
	}
	platforms, err := cl.Platforms()
	if err != nil {
		return err
	}
	var list listing
	for i, p := range platforms {
		devices, _ := p.Devices() // a platform that has none to offer has none to test
		for j, d := range devices {
			if d == chosen || selector == "" && !d.Traits().Simulator {
				list.Devices = append(list.Devices, Device{fmt.Sprintf("%d:%d", i, j), d.String(), p.String() + " " + d.Info().DriverVersion, driver.Faults(d.Traits().Faults)})
			}
		}
	}
	send(list)
	return nil
}

// An assignment tells a child which checks to run.
type assignment struct {
	Selector  string
	Only      []string
	Next, End int      // the first check's index, and that after the last
	Apart     []string // batches that failed to build
}

// An attempt is what the child is about to ask of the driver.
type attempt struct {
	What       string // follows "crashed while"
	Reproducer string
	Batch      string // set if this is the build of a kernel that several checks share
	Workaround string // set if Clove's own way has been tried
}

// An event is news of the current check. At most one field is set.
type event struct {
	Attempt     *attempt
	Finding     *Finding // replaces an earlier one
	Unsupported string   // ends the check
	Done        bool     // ends the check
}

// A session is a child's hold on its device.
type session struct {
	ctx   context.Context
	send  func(event)
	apart []string

	// These are zero on the host engine.
	context *cl.Context
	queue   *cl.Queue
	info    cl.DeviceInfo
	rules   rules
	// The last program is kept, because neighbouring checks often have the same.
	source  string
	program *cl.Program

	clove *nd.Device

	// These belong to the current check. found says that it has reported a wrong result, and
	// workaround what it already knows of Clove's own way.
	owned      []io.Closer
	found      bool
	workaround string
}

func runChecks(ctx context.Context, a assignment, send func(event)) error {
	checks, err := catalogue(a.Only)
	if err != nil {
		return err
	}
	s := &session{ctx: ctx, send: send, apart: a.Apart}
	if !child.OwnsProcess() {
		defer s.close()
	}
	if err := s.open(a.Selector); err != nil {
		return err
	}
	send(event{})
	for _, c := range checks[a.Next:a.End] {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := error(unsupported("there is no driver to test"))
		if s.queue != nil || c.area == "algorithms" {
			err = c.run(s)
		}
		for _, object := range s.owned {
			if closing := object.Close(); err == nil {
				err = closing
			}
		}
		s.owned, s.found, s.workaround = nil, false, ""
		if reason, ok := errors.AsType[unsupported](err); ok {
			send(event{Unsupported: string(reason)})
		} else if e, ok := errors.AsType[*cl.Error](err); ok && errors.Is(err, errors.ErrUnsupported) {
			send(event{Unsupported: cmp.Or(e.Advice, e.Error())})
		} else if errors.Is(err, errors.ErrUnsupported) {
			send(event{Unsupported: err.Error()})
		} else if err != nil {
			// After an error a context may be unusable, so the next check gets a new process.
			return err
		} else {
			send(event{Done: true})
		}
	}
	return nil
}

func (s *session) open(selector string) (err error) {
	if selector == host {
		s.clove, err = nd.Open(host)
		return err
	}
	d, err := cl.SelectDevice(selector)
	if err != nil {
		return err
	}
	if s.context, err = cl.NewContext(d); err != nil {
		return err
	}
	if s.queue, err = s.context.NewQueue(nil); err != nil {
		return err
	}
	s.info, s.rules = d.Info(), rulesOf(d)
	// The host engine must not answer for the driver.
	s.clove, err = nd.OpenQueue(s.queue, nd.NoFallback)
	if e, ok := (*handle.Device)(s.clove).Engine().(*fallback.Engine); ok {
		e.Trusting = true
	}
	return err
}

// close releases the device. Any error has been reported by the check that caused it.
func (s *session) close() {
	_, _, _, _ = s.clove.Close(), s.program.Close(), s.queue.Close(), s.context.Close()
}

// attempt says what comes next, in case it is the last thing that this process does.
func (s *session) attempt(what, reproducer string) {
	s.send(event{Attempt: &attempt{What: what, Reproducer: reproducer, Workaround: s.workaround}})
}

// report gives the current check a wrong result, or updates the one it has.
func (s *session) report(f Finding) {
	f.Kind, f.Workaround, s.found = Wrong, cmp.Or(f.Workaround, s.workaround, Untested), true
	s.send(event{Finding: &f})
}

// own closes an object when the check ends.
func (s *session) own(object io.Closer) { s.owned = append(s.owned, object) }

// build returns the named kernel, which the caller closes.
func (s *session) build(source, name string) (*cl.Kernel, error) {
	if !s.info.CompilerAvailable {
		return nil, unsupported("the device has no compiler")
	}
	if source != s.source {
		p, err := s.context.Build(source, cl.NoCache())
		if err != nil {
			return nil, err
		}
		if s.program != nil {
			s.own(s.program)
		}
		s.source, s.program = source, p
	}
	return s.program.Kernel(name)
}

// group returns the greatest power of two, up to most, that k can have as a work-group.
func (s *session) group(k *cl.Kernel, most int) int {
	for most > 1 && most > min(k.MaxWorkGroupSize(), s.info.MaxWorkItemSizes[0]) {
		most /= 2
	}
	return most
}

// upload returns a copy of data on the device, which lasts until the check ends.
func upload[T any](s *session, data []T) (*cl.Buffer[T], error) {
	b, err := cl.BufferFrom(s.context, data)
	if err == nil {
		s.own(b)
	}
	return b, err
}

func download[T any](s *session, b *cl.Buffer[T]) ([]T, error) {
	data := make([]T, b.Len())
	return data, b.Read(s.queue, 0, data)
}

type number interface {
	uint8 | int8 | uint16 | int16 | uint32 | int32 | int64 | float32 | float64
}

// compare describes the elements that differ by more than tolerance, or returns nil.
func compare[T number](name string, got, want []T, tolerance float64) *Finding {
	if len(got) != len(want) {
		return &Finding{Summary: name + " has the wrong length", Expected: fmt.Sprint(len(want)), Actual: fmt.Sprint(len(got))}
	}
	first, count := 0, 0
	for i := len(want) - 1; i >= 0; i-- {
		if d := float64(got[i]) - float64(want[i]); got[i] != want[i] && !(tolerance > 0 && max(d, -d) <= tolerance) {
			first, count = i, count+1
		}
	}
	if count == 0 {
		return nil
	}
	f := &Finding{Summary: fmt.Sprintf("%s[%d] is wrong (%d of %d elements)", name, first, count, len(want)),
		Expected: fmt.Sprint(want[first]), Actual: fmt.Sprint(got[first])}
	if tolerance > 0 {
		f.Expected += fmt.Sprintf(", within %.2g", tolerance)
	}
	return f
}

// tabulate returns f(0) to f(n-1).
func tabulate[T any](n int, f func(i int) T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = f(i)
	}
	return values
}

// comment turns text into comment lines of OpenCL C.
func comment(text string) string {
	return strings.ReplaceAll("// "+strings.ReplaceAll(text, "\n", "\n// ")+"\n", "// \n", "//\n")
}

// verdict is the line that heads a reproducer.
func (f *Finding) verdict() string {
	return comment(fmt.Sprintf("%s: expected %s; got %s.", f.Summary, f.Expected, f.Actual))
}
