package cl

import (
	"context"
	"errors"
	"image"
	"io"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/clove/clove/internal/driver"
)

// A tour uses all of the package, and goes on past errors with the nil objects
// that they leave. At the end it closes what it was given, oldest first.
type tour struct {
	errs    []error
	closers []io.Closer
}

func (t *tour) do(err error) {
	if err != nil {
		t.errs = append(t.errs, err)
	}
}

func keep[T io.Closer](value T, err error) func(*tour) T {
	return func(t *tour) T {
		t.do(err)
		if err == nil {
			t.closers = append(t.closers, value)
		}
		return value
	}
}

func only[T any](_ T, err error) error { return err }

func (t *tour) run(f *fakeDriver, cache string) {
	defer func() {
		for _, c := range t.closers {
			t.do(c.Close())
		}
	}()
	platform := f.open()
	devices, err := platform.Devices()
	if t.do(err); err != nil {
		return
	}
	parts, err := devices[0].PartitionEqually(2)
	t.do(err)
	for _, part := range parts {
		keep(part, nil)(t)
		devices[0] = part
	}
	c := keep(NewContext(devices[0]))(t)
	if c == nil {
		return
	}
	keep(platform.adoptContext(c.Handle()))(t)
	q := keep(c.NewQueue(nil, Profiling))(t)
	keep(QueueFromHandle(c, q.Handle()))(t)
	b := t.buffers(c, q)
	t.images(c, q, b)
	t.programs(c, q, b, cache)
	t.do(q.Finish())
}

type lender struct {
	b *Buffer[byte]
	q *Queue
}

func (l lender) Borrow() (Region, error) {
	return Region{Buffer: l.b, Offset: 4, Len: 4, Elem: reflect.TypeFor[byte](), Queue: l.q}, nil
}

func (t *tour) buffers(c *Context, q *Queue) *Buffer[byte] {
	host := make([]byte, 12)
	b := keep(BufferOver(c, host))(t)
	keep(BufferFromHandle[int32](c, b.Handle()))(t)
	sub := keep(b.Sub(4, 4))(t)
	gate := keep(c.NewUserEvent())(t)
	if gate != nil {
		t.do(q.Barrier(After(gate.Event)))
		t.do(gate.Complete())
	}
	keep(c.NewUserEvent())(t)
	e := keep(sub.WriteAsync(q, 0, host[:4]))(t)
	keep(EventFromHandle(c, e.Handle()))(t)
	t.do(e.Wait(context.Background()))
	t.do(only(e.Profile()))
	keep(b.ReadRectAsync(q, Rect{}, host, Rect{}, []int{2, 2}, e))(t)
	var filled *Event
	t.do(keep(View[[3]byte](b))(t).Fill(q, 0, 4, [3]byte{1, 2, 3}, Record(&filled)))
	keep(filled, nil)(t)
	borrowed := keep(View[byte](lender{b, keep(c.NewQueue(nil))(t)}))(t)
	t.do(borrowed.Copy(q, 0, b, 0, 4))
	keep(borrowed.Map(q, 0, 4, MapRead))(t)
	keep(NewPinned[int32](q, 4))(t)
	return b
}

func (t *tour) images(c *Context, q *Queue, b *Buffer[byte]) {
	format := ImageFormat{OrderRGBA, ChannelUNorm8}
	m := keep(ImageFromGo[uint8](c, image.NewGray(image.Rect(0, 0, 1, 1)), OrderRGBA))(t)
	keep(ImageFromHandle[uint8](c, m.Handle()))(t)
	keep(ImageOver(c, format, ImageShape{Width: 1}, make([]byte, 4)))(t)
	keep(b.Image(format, ImageShape{Width: 1}))(t)
	keep(m.Map(q, Box{}, MapWrite))(t)
	keep(m.ReadAsync(q, Box{}, make([]byte, 4)))(t)
	keep(SamplerFromHandle(c, keep(c.NewSampler(SamplerInfo{}))(t).Handle()))(t)
	keep(PipeFromHandle[int32](c, keep(NewPipe[int32](c, 4))(t).Handle()))(t)
}

func (t *tour) programs(c *Context, q *Queue, b *Buffer[byte], cache string) {
	keep(c.Build("source", CacheIn(cache)))(t)
	keep(c.Build("source", CacheIn(cache)))(t)
	p := keep(c.Build("source", NoCache()))(t)
	t.do(only(p.Warnings()))
	binaries, err := p.Binaries()
	t.do(err)
	keep(c.BuildBinary(binaries))(t)
	keep(c.Link([]*Program{keep(c.Compile("source"))(t)}))(t)
	keep(c.BuildIL(append([]byte{3, 2, 0x23, 7}, make([]byte, 16)...), Specialize(1, true)))(t)

	t.do(only(keep(c.BuildBinary(binaries, DeclaredBy("#define T thing\nstruct T; kernel"), NoCache()))(t).Binaries()))
	// The fake answers every probe with zeros, which tell no type, so this "thing" needs none.
	k := keep(keep(c.Build("typedef struct hidden thing;", NoCache()))(t).Kernel("f"))(t)
	keep(KernelFromHandle(c, k.Handle()))(t)
	s := keep(NewSVM[int32](c, 4, SVMFineGrainBuffer))(t)
	keep(s.Map(q, 0, 4, MapRead))(t)
	t.do(k.UseSVM(s))
	t.do(k.Launch(q, Global(1), s))
	var ran *Event
	t.do(k.Launch(q, Global(1), lender{b, keep(c.NewQueue(nil))(t)}, Record(&ran)))
	keep(ran, nil)(t)
}

// settled returns the leaks that remain once the goroutines that release closed
// events have had their turn.
func settled(f *fakeDriver, between func()) []string {
	for deadline := time.Now().Add(10 * time.Second); len(f.leaks()) > 0 && time.Now().Before(deadline); {
		between()
		time.Sleep(time.Millisecond)
	}
	return f.leaks()
}

func TestNoErrorPathLeaksAHandle(t *testing.T) {
	// The collector would release what the package forgot.
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	caches, failed := t.TempDir(), map[driver.Func]bool{}
	for n := 0; ; n++ {
		f, visit := newFakeDriver(), new(tour)
		f.failAt = n
		visit.run(f, filepath.Join(caches, strconv.Itoa(n)))
		if leaks := settled(f, func() {}); len(leaks) > 0 || len(f.misuse) > 0 {
			t.Fatalf("when call %d, %s, fails: leaked %q, misused %q", n, f.failed, leaks, f.misuse)
		}
		if n > len(f.calls) {
			t.Logf("failed each of %d calls to %d functions", len(f.calls), len(failed))
			break
		}
		switch {
		case n == 0 && len(visit.errs) > 0:
			t.Fatalf("with no failure: %v", errors.Join(visit.errs...))
		case len(visit.errs) > 0 && !slices.ContainsFunc(visit.errs, func(err error) bool { return errors.Is(err, ErrOutOfMemory) }) && f.failed != driver.GetPlatformInfo:
			t.Errorf("the failure of call %d, %s, was reported as: %v", n, f.failed, errors.Join(visit.errs...))
		}
		failed[f.failed] = true
		if n%100 == 0 {
			runtime.GC()
		}
	}
	for _, fn := range []driver.Func{driver.CreateSubDevices, driver.CreateProgramWithBinary, driver.SVMAlloc, driver.EnqueueNDRangeKernel} {
		if !failed[fn] {
			t.Errorf("the tour never reached %s", fn)
		}
	}
}

func fakeQueue(t *testing.T, f *fakeDriver) *Queue {
	t.Helper()
	c, err := NewContext(f.open().devices...)
	if err != nil {
		t.Fatal(err)
	}
	q, err := c.NewQueue(nil)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func TestCollectorReleasesForgottenObjects(t *testing.T) {
	f, visit := newFakeDriver(), new(tour)
	func() {
		q := fakeQueue(t, f)
		b := keep(BufferOver(q.context, make([]byte, 8)))(visit)
		keep(b.ReadAsync(q, 0, make([]byte, 8)))(visit)
		keep(View[int32](b))(visit)
		keep(q.context.NewUserEvent())(visit)
		keep(keep(q.context.Build("source", NoCache()))(visit).Kernel("f"))(visit)
	}()
	if len(visit.errs) > 0 || len(f.leaks()) < 7 {
		t.Fatalf("made only %q: %v", f.leaks(), visit.errs)
	}
	visit.closers = nil
	if leaks := settled(f, runtime.GC); len(leaks) > 0 {
		t.Errorf("leaked %q", leaks)
	}
}

func TestWarmLaunchIsOneCallAndMakesNoEvent(t *testing.T) {
	f, visit := newFakeDriver(), new(tour)
	q := fakeQueue(t, f)
	k := keep(keep(q.context.Build("source", NoCache()))(visit).Kernel("f"))(visit)
	a, b := keep(NewBuffer[byte](q.context, 4))(visit), keep(NewBuffer[byte](q.context, 4))(visit)
	calls, objects := len(f.calls), len(f.leaks())
	for _, buffer := range []*Buffer[byte]{a, a, a, b} {
		visit.do(k.LaunchRaw(q, Global(1), []RawArg{{Buffer: buffer}}))
	}
	set, launch := driver.SetKernelArg, driver.EnqueueNDRangeKernel
	if want := []driver.Func{set, launch, launch, launch, set, launch}; !slices.Equal(f.calls[calls:], want) || len(f.leaks()) != objects {
		t.Errorf("called %v, want %v: %v", f.calls[calls:], want, visit.errs)
	}
	runtime.KeepAlive(visit)
	runtime.KeepAlive(q)
}

func TestNewerCallsAreUnsupportedOnAnOldPlatform(t *testing.T) {
	f := newFakeDriver()
	f.platform[0x0901] = "OpenCL 1.2 fake" // while the device claims everything
	q := fakeQueue(t, f)
	p, _ := q.context.Build("source", NoCache())
	k, _ := p.Kernel("f")
	_, _, clocks := q.device.Clocks()
	for _, err := range []error{
		clocks, only(NewSVM[byte](q.context, 1, SVMCoarseGrainBuffer)), only(NewPipe[byte](q.context, 1)),
		only(q.context.BuildIL(append([]byte{3, 2, 0x23, 7}, make([]byte, 16)...))), only(k.SubGroupInfo(nil, 1)),
	} {
		if !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("got %v", err)
		}
	}
	if newest := slices.Max(f.calls); newest >= driver.CreatePipe {
		t.Errorf("called %s", newest)
	}
	f.platform[0x0901] = "OpenCL 1.1 fake"
	if _, err := f.open().Devices(); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("OpenCL 1.1: got %v", err)
	}
}

func TestLargeFillIsSplitWhereTheDriverNeedsIt(t *testing.T) {
	for vendor, want := range map[string]int{"NVIDIA CUDA": 3, "Fake": 1} {
		f := newFakeDriver()
		f.platform[0x0902], f.device[0x101F], f.device[0x1010] = vendor, 1<<33, 1<<33
		q := fakeQueue(t, f)
		b, _ := NewBuffer[int32](q.context, 1<<29+1)
		if err := b.Fill(q, 0, b.Len(), 1); err != nil || f.count(driver.EnqueueFillBuffer) != want {
			t.Errorf("%s: %d fills, want %d: %v", vendor, f.count(driver.EnqueueFillBuffer), want, err)
		}
	}
}
