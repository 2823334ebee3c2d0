package cl_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

// NVIDIA's driver crashes within seconds of this unless the calls on a queue hold a lock.
func TestGoroutinesFlushAQueueThatOthersAddTo(t *testing.T) {
	q := cltest.Queue(t)
	want := count[int32](256)
	shared := upload(t, q, want)
	rounds := 20
	if q.Device().Traits().Family == cl.NVIDIA {
		rounds = 600
	}
	var group errgroup.Group
	for i := range 12 {
		group.Go(func() (err error) {
			for round := 0; round < rounds && err == nil; round++ {
				got := slices.Clone(want)
				switch (i + round) % 8 {
				case 0:
					err = q.Finish()
				case 1:
					clear(got)
					err = shared.Read(q, 0, got)
				default:
					var b *cl.Buffer[byte]
					if b, err = cl.NewBuffer[byte](q.Context(), 4096); err == nil {
						err = errors.Join(b.Migrate(q, cl.MigrateDiscard), q.Flush(), b.Close())
					}
				}
				if err == nil && !slices.Equal(got, want) {
					err = fmt.Errorf("read %v", got)
				}
			}
			return err
		})
	}
	ok(t, group.Wait())
}

func TestOutOfOrderQueueFollowsWaitListsAndBarriers(t *testing.T) {
	c := cltest.Queue(t).Context()
	q, err := c.NewQueue(nil, cl.OutOfOrder)
	needs(t, c.Devices()[0].Info().QueueProperties&cl.OutOfOrder != 0, err)
	defer q.Close()
	a, b, gate := zeros[int32](t, q, 4), zeros[int32](t, q, 4), cltest.Keep(c.NewUserEvent())(t)
	var filled *cl.Event
	ok(t, a.Fill(q, 0, 4, 7, cl.After(gate.Event), cl.Record(&filled)))
	defer filled.Close()
	ok(t, b.Copy(q, 0, a, 0, 2, cl.After(filled)))
	ok(t, q.Barrier())
	ok(t, b.Copy(q, 3, b, 0, 1))
	all := cltest.Keep(q.Marker())(t)
	ok(t, q.Flush())
	if state, err := all.State(); state == cl.Complete {
		t.Errorf("the marker did not wait: %v", err)
	}
	ok(t, gate.Complete())
	ok(t, all.Wait(context.Background()))
	equal(t, download(t, q, b), []int32{7, 7, 0, 7})
	refused(t, gate.Complete(), "already")
}

func TestWaitIsAbandonedButTheCommandRuns(t *testing.T) {
	q := cltest.Queue(t)
	b, gate := zeros[int32](t, q, 1), cltest.Keep(q.Context().NewUserEvent())(t)
	var filled *cl.Event
	ok(t, b.Fill(q, 0, 1, 5, cl.After(gate.Event), cl.Record(&filled)))
	defer filled.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	done := filled.Done()
	is(t, filled.Wait(ctx), context.DeadlineExceeded)
	select {
	case <-done:
		t.Error("Done was closed early")
	default:
	}
	ok(t, gate.Complete())
	<-done
	state, err := filled.State()
	ok(t, err)
	equal(t, state, cl.Complete)
	command, err := filled.Command()
	ok(t, err)
	equal(t, command, "fill-buffer")
	equal(t, download(t, q, b), []int32{5})
}

func TestBlockingReadWaitsForAnotherGoroutinesUserEvent(t *testing.T) {
	q := cltest.Queue(t)
	b, gate := zeros[int32](t, q, 1), cltest.Keep(q.Context().NewUserEvent())(t)
	ok(t, b.Fill(q, 0, 1, 5, cl.After(gate.Event)))
	result := make(chan error)
	time.AfterFunc(5*time.Millisecond, func() { result <- gate.Complete() })
	equal(t, download(t, q, b), []int32{5})
	ok(t, <-result)
}

func TestFailedUserEventIsAnErrorForItsWaiters(t *testing.T) {
	c := cltest.Queue(t).Context()
	failed, abandoned := cltest.Keep(c.NewUserEvent())(t), cltest.Keep(c.NewUserEvent())(t)
	ok(t, failed.Fail())
	is(t, failed.Wait(context.Background()), cl.ExecStatusErrorForEventsInWaitList)
	is(t, failed.Wait(t.Context()), cl.ExecStatusErrorForEventsInWaitList)
	done := abandoned.Done()
	ok(t, abandoned.Close())
	<-done
}

func TestFailedUserEventCancelsACommand(t *testing.T) {
	c := cltest.Context(t)
	q, gate := cltest.Keep(c.NewQueue(nil))(t), cltest.Keep(c.NewUserEvent())(t)
	var filled *cl.Event
	ok(t, zeros[int32](t, q, 1).Fill(q, 0, 1, 5, cl.After(gate.Event), cl.Record(&filled)))
	defer filled.Close()
	ok(t, gate.Fail())
	refused(t, filled.Wait(t.Context()), "queued command")
	is(t, q.Barrier(cl.After(filled)), cl.ExecStatusErrorForEventsInWaitList)
}

func TestProfileGivesOrderedTimes(t *testing.T) {
	q := cltest.Queue(t, cl.Profiling)
	b := zeros[int32](t, q, 1<<12)
	var ran *cl.Event
	ok(t, kernel(t, build(t, q, addSource), "add").Launch(q, cl.Global(b.Len()), b, b, 1, cl.Record(&ran)))
	defer ran.Close()
	ok(t, ran.Wait(t.Context()))
	p, err := ran.Profile()
	ok(t, err)
	if p.Queued > p.Started || p.Duration() <= 0 {
		t.Errorf("times out of order: %+v", p)
	}
	refused(t, failure(cltest.Keep(cltest.Queue(t).Marker())(t).Profile()), "cl.Profiling")
}

// residentBytes is what the process holds outside Go's idle heap, or zero where
// the system does not say.
func residentBytes() int {
	debug.FreeOSMemory()
	var size, resident int
	if text, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(text), &size, &resident)
	}
	return resident * os.Getpagesize()
}

func TestEventsDoNotPileUp(t *testing.T) {
	q := cltest.Queue(t)
	b := zeros[int32](t, q, 4)
	fills := func(n int) {
		for i := range n {
			ok(t, b.Fill(q, 0, 4, int32(i)))
			// Commands that have not run yet rightly take memory.
			if i%1000 == 999 {
				ok(t, q.Finish())
			}
		}
	}
	fills(5_000)
	before := residentBytes()
	fills(100_000)
	// A leak of 80 bytes a fill would show.
	if grown := residentBytes() - before; grown > 8_000_000 && !raceDetector {
		t.Errorf("the process grew by %d MiB", grown>>20)
	}
	equal(t, download(t, q, b)[3], 99_999)
}

func TestCloseTwiceIsHarmlessAndUseAfterCloseAnError(t *testing.T) {
	q := cltest.Keep(cltest.Context(t).NewQueue(nil))(t)
	c, b, p := q.Context(), zeros[int32](t, q, 2), build(t, q, addSource)
	k, e := kernel(t, p, "add"), cltest.Keep(q.Marker())(t)
	for _, step := range []struct {
		close func() error
		use   func() error
	}{
		{c.Close, func() error { return failure(cl.NewBuffer[int32](c, 1)) }},
		{p.Close, func() error { return failure(p.Kernel("add")) }},
		{e.Close, func() error { return q.Barrier(cl.After(e)) }},
		{b.Close, func() error { return k.Launch(q, cl.Global(2), b, b, 1) }},
		{k.Close, func() error { return k.Launch(q, cl.Global(0), nil, nil, 1) }},
		{q.Close, q.Finish},
	} {
		ok(t, step.use())
		ok(t, step.close())
		ok(t, step.close())
		is(t, step.use(), cl.ErrClosed)
	}
	equal(t, b.Handle(), 0)
	<-e.Done()
}

func TestNilAndZeroObjectsAreErrors(t *testing.T) {
	q := cltest.Queue(t)
	b := zeros[int32](t, q, 2)
	var noBuffer *cl.Buffer[int32]
	var noImage *cl.Image[float32]
	var noSVM *cl.SVM[int32]
	for _, err := range []error{
		b.Fill(nil, 0, 1, 0), b.Fill(new(cl.Queue), 0, 1, 0), b.Copy(q, 0, nil, 0, 1), noBuffer.Read(q, 0, nil),
		new(cl.Buffer[int32]).Fill(q, 0, 0, 0), noBuffer.Migrate(q, 0), noBuffer.CopyRect(q, cl.Rect{}, b, cl.Rect{}, []int{1}),
		failure(noBuffer.Map(q, 0, 1, cl.MapRead)), failure(cl.View[byte](noBuffer)), failure(cl.View[byte](nil)),
		noImage.Read(q, cl.Box{}, nil), noImage.Copy(q, nil, nil, cl.Box{}), noImage.Fill(q, cl.Box{}, [4]float64{}),
		failure(noImage.Map(q, cl.Box{}, cl.MapRead)), failure(noImage.GoImage(q)),
		noSVM.Fill(q, 0, 1, 0), noSVM.Migrate(q, 0), failure(noSVM.Slice()),
		q.Barrier(cl.After(nil)), (*cl.Event)(nil).Wait(t.Context()), (*cl.UserEvent)(nil).Complete(),
		(*cl.Kernel)(nil).Launch(q, cl.Global(1)), failure((*cl.Context)(nil).Build("")), failure(cl.NewPinned[byte](nil, 1)),
		failure(q.Context().Link([]*cl.Program{nil})),
	} {
		refused(t, err, "nil")
	}
	ok(t, noBuffer.Close())
}

func TestEmptyListsAndLaunchesRunNothing(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, addSource), "add")
	b, empty := upload(t, q, []int32{1}), upload(t, q, []int32{})
	ok(t, k.Launch(q, cl.Global(1), b, b, 1, cl.After([]*cl.Event{}...)))
	var done *cl.Event
	ok(t, k.Launch(q, cl.Global(4, 0).Local(2, 2), b, b, 1, cl.Record(&done)))
	ok(t, done.Wait(t.Context()))
	ok(t, done.Close())
	ok(t, k.Launch(q, cl.Global(empty.Len()), empty, empty, 1))
	ok(t, empty.Fill(q, 0, 0, 9))
	ok(t, empty.Write(q, 0, nil))
	ok(t, empty.Migrate(q, cl.MigrateToHost))
	ok(t, b.Copy(q, 1, empty, 0, 0))
	ok(t, cltest.Keep(empty.ReadAsync(q, 0, nil))(t).Wait(t.Context()))
	equal(t, len(cltest.Keep(empty.Map(q, 0, 0, cl.MapRead))(t).Slice()), 0)
	equal(t, cltest.Keep(b.Sub(1, 0))(t).Len(), 0)
	ok(t, cl.WaitAll(t.Context()))
	equal(t, download(t, q, b), []int32{2})
}

func TestKernelsPrintAndCompilersDoNot(t *testing.T) {
	if !inChild() {
		cltest.Device(t)
		output, err := child(t, "POCL_KERNEL_CACHE=0", "CUDA_CACHE_DISABLE=1")
		ok(t, err)
		output, _, _ = strings.Cut(output, "PASS")
		t.Logf("the process wrote %q", output)
		equal(t, output, "lane 42\nasking\n")
		return
	}
	q := cltest.Queue(t)
	p := build(t, q, "kernel void say(int n) {\n#warning careful\n  printf(\"lane %d\\n\", n);\n}", cl.FileName("say.cl"))
	ok(t, kernel(t, p, "say").Launch(q, cl.Global(1), 42))
	ok(t, q.Finish())
	fmt.Println("asking")
	warnings, err := p.Warnings()
	ok(t, err)
	if q.Device().Traits().Family == cl.NVIDIA {
		equal(t, len(warnings), 0) // its compiler has them turned off, even under -Werror
		return
	}
	if len(warnings) == 0 || warnings[0].Severity != "warning" || warnings[0].File != "say.cl" || warnings[0].Source != "#warning careful" {
		t.Errorf("got the warnings %+v", warnings)
	}
}

func TestRawHandlesGoOutAndComeBack(t *testing.T) {
	theirs := cltest.Keep(cltest.Context(t).NewQueue(nil, cl.Profiling))(t)
	buffer, program := upload(t, theirs, []int32{1, 2}), build(t, theirs, addSource)
	original, marker := kernel(t, program, "add"), cltest.Keep(theirs.Marker())(t)

	d, err := cl.DeviceFromHandle(theirs.Device().Handle())
	ok(t, err)
	equal(t, d == theirs.Device(), true)
	c := cltest.Keep(cl.ContextFromHandle(theirs.Context().Handle()))(t)
	q := cltest.Keep(cl.QueueFromHandle(c, theirs.Handle()))(t)
	b := cltest.Keep(cl.BufferFromHandle[int32](c, buffer.Handle()))(t)
	k := cltest.Keep(cl.KernelFromHandle(c, original.Handle()))(t)
	e := cltest.Keep(cl.EventFromHandle(c, marker.Handle()))(t)
	equal(t, cltest.Keep(cl.ProgramFromHandle(c, program.Handle()))(t).KernelNames(), []string{"add"})
	refused(t, failure(cl.BufferFromHandle[[3]byte](c, buffer.Handle())), "whole number")
	foreign := cltest.Queue(t)
	refused(t, failure(cl.BufferFromHandle[int32](foreign.Context(), buffer.Handle())), "another context")
	refused(t, b.Fill(foreign, 0, 1, 0), "buffer", "another context")
	refused(t, foreign.Barrier(cl.After(e)), "event", "another context")
	refused(t, k.Launch(foreign, cl.Global(2), b, b, 1), "queue", "another context")
	refused(t, k.Launch(q, cl.Global(2), zeros[int32](t, foreign, 2), b, 1), "int* out", "another context")
	refused(t, failure(cl.QueueFromHandle(c, 0)), "null")

	ok(t, original.Launch(q, cl.Global(2), b, buffer, 10)) // the two sides mix
	for _, closer := range []interface{ Close() error }{buffer, program, original, marker, theirs, theirs.Context()} {
		ok(t, closer.Close())
	}
	ok(t, k.Launch(q, cl.Global(2), b, b, 100, cl.After(e)))
	equal(t, download(t, q, b), []int32{111, 112})
	equal(t, q.Flags(), cl.Profiling)
	refused(t, failure(d.Platform().ExtensionFunction("clNoSuchFunction")), "clNoSuchFunction")
}
