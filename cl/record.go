package cl

import (
	"context"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/clove/clove/internal/diagnose/profile"
	"github.com/clove/clove/internal/driver"
)

// profiled is embedded under this name so that the field is not exported.
type profiled = profile.Owner //nolint:unused // see Context

// recorder returns the recorder of the profile that covers the queue, or nil.
func (q *Queue) recorder() *profile.Recorder {
	if r := profile.SlotOf(q.context).Load(); r != nil && r.Device == q.device.handle.obj.raw {
		return r
	}
	return nil
}

// A twinQueue has the timestamps that a queue without [Profiling] lacks, since a queue's
// properties cannot change. A command that is profiled runs on the twin, after a marker in the
// queue itself and before a barrier there. So it keeps its place even among commands that
// another library queues through the handle.
type twinQueue struct {
	once sync.Once
	raw  uintptr // 0 if there is none
}

// twinHandle returns the queue's twin, or 0 if it needs none or can have none. In an
// out-of-order queue, the marker would wait for commands that the program lets it pass.
func (q *Queue) twinHandle() uintptr {
	if q.flags&(Profiling|OutOfOrder) != 0 {
		return 0
	}
	q.twin.once.Do(func() {
		// If this fails, the profile counts the commands as untimed.
		q.twin.raw, _ = create(q.context.api, driver.CreateCommandQueue, q.context.handle.obj.raw, q.device.handle.obj.raw, uintptr(Profiling))
	})
	return q.twin.raw
}

// A recording is the state of a command that is profiled.
type recording struct {
	recorder *profile.Recorder
	work     profile.Work
	asked    time.Duration
	// twin and marker are set if the command runs on the queue's twin.
	twin, marker uintptr
}

// moves says what the command is about to do with a cl_mem, for a profile.
func (c *command) moves(kind profile.Kind, name string, memory uintptr, bytes int) {
	if c.err != nil {
		return
	}
	if r := c.queue.recorder(); r != nil && !r.Muted(memory) {
		// One operation says that the arithmetic is known to be none to speak of.
		c.recording = &recording{recorder: r, work: profile.Work{Kind: kind, Name: name, Bytes: int64(bytes), Operations: 1}}
	}
}

func (c *command) transfers(toHost bool, memory uintptr, bytes int) {
	if toHost {
		c.moves(profile.Download, "", memory, bytes)
	} else {
		c.moves(profile.Upload, "", memory, bytes)
	}
}

func (c *command) copies(bytes int) { c.moves(profile.Kernel, "copy", 0, 2*bytes) }

func (c *command) fills(memory uintptr, bytes int) { c.moves(profile.Kernel, "fill", memory, bytes) }

// maps counts a mapping as a download, unless it is to be overwritten, and returns the bytes
// that its end uploads. Memory that lies on the host does not move.
func (c *command) maps(mode MapMode, flags MemFlags, memory uintptr, bytes int) (upload int) {
	if flags&AllocHost != 0 {
		return 0
	}
	if mode != MapOverwrite {
		c.transfers(true, memory, bytes)
	}
	if mode == MapRead {
		return 0
	}
	return bytes
}

// launches describes a launch, unless a layer above has. Without knowing the kernel, the best
// guess at its traffic is that it goes once through each argument.
func (c *command) launches(r *profile.Recorder, k *Kernel, global extent, args []RawArg) {
	work, claimed := r.Claimed(k)
	if claimed {
		work.Part = k.name
	} else {
		size := strings.ReplaceAll(strings.Trim(global.String(), "[]"), " ", " × ")
		work = profile.Work{Name: k.name, Size: size, Guessed: true}
		for _, arg := range args {
			if arg.Buffer != nil {
				work.Bytes += int64(arg.Buffer.mem.size)
			} else if arg.other != nil {
				work.Bytes += int64(arg.other.size)
			}
		}
	}
	c.recording = &recording{recorder: r, work: work}
}

// beginRecording returns the cl_command_queue that is to take the command.
func (c *command) beginRecording() uintptr {
	q, r := c.queue, c.recording
	queue := q.handle.obj.raw
	r.twin, r.marker = q.twinHandle(), 0
	if r.twin != 0 && call(q.context.api, driver.EnqueueMarkerWithWaitList, queue, 0, 0, uintptr(unsafe.Pointer(&r.marker))) == nil {
		c.fail(q.flush())
		c.wait, queue = append(c.wait, r.marker), r.twin
	}
	r.asked = r.recorder.Now()
	return queue
}

// endRecording follows the driver's call, which has left an event unless it failed.
func (c *command) endRecording(failed bool) {
	q, r, api := c.queue, c.recording, c.queue.context.api
	if r.marker != 0 {
		defer func() { _ = call(api, driver.ReleaseEvent, r.marker) }()
		if !failed {
			if !q.stalled() {
				c.fail(call(api, driver.Flush, r.twin))
			}
			c.fail(call(api, driver.EnqueueBarrierWithWaitList, q.handle.obj.raw, 1, uintptr(unsafe.Pointer(&c.event)), 0))
		}
	}
	if failed || call(api, driver.RetainEvent, c.event) != nil {
		return
	}
	q.handle.obj.hold()
	r.recorder.Queued(r.asked, r.work.Next(), &recordedEvent{
		object: object{api: api, raw: c.event, release: driver.ReleaseEvent, parent: q.handle.obj},
		queue:  q, timed: r.marker != 0 || q.flags&Profiling != 0,
	})
}

// A recordedEvent is the [profile.Event] of a command.
type recordedEvent struct {
	object
	queue *Queue
	timed bool
}

// Ended implements [profile.Event].
func (e *recordedEvent) Ended() bool {
	state, _ := eventState(&e.object)
	return state == Complete
}

// Wait implements [profile.Event]. A failure is for the command's owner to report.
func (e *recordedEvent) Wait(ctx context.Context) { _ = poll(ctx, &e.object, e.queue, 0) }

// Take implements [profile.Event].
func (e *recordedEvent) Take() (profile.Times, bool) {
	defer func() { _ = e.destroy() }()
	if state, err := eventState(&e.object); !e.timed || state != Complete || err != nil {
		return profile.Times{}, false
	}
	p, err := e.queue.device.times(&e.object)
	return profile.Times{Queued: p.Queued, Started: p.Started, Ended: p.Ended}, err == nil
}

// recordBuild times a build, until the result is called with its program, which is nil if it failed.
func (c *Context) recordBuild() func(**Program) {
	r := profile.SlotOf(c).Load()
	if r == nil {
		return func(**Program) {}
	}
	start, done := r.Now(), r.Building()
	return func(result **Program) {
		defer done()
		if p := *result; p != nil {
			names := p.kernelNames[:min(len(p.kernelNames), 8)]
			r.Built(start, strings.Join(names, ", "), p.cached)
		}
	}
}

// recordUpload times the making of memory from a copy of the host's, until the result is called.
func (c *Context) recordUpload(use MemFlags, bytes int) func() {
	r := profile.SlotOf(c).Load()
	if r == nil || use != copyHost || bytes == 0 {
		return func() {}
	}
	start := r.Now()
	return func() { r.Since(start, profile.Work{Kind: profile.Upload, Bytes: int64(bytes)}) }
}
