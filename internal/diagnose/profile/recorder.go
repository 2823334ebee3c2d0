package profile

import (
	"context"
	"sync"
	"time"
)

// These bound the memory of a long profile.
const (
	// MaxSpans is the most that a record has.
	MaxSpans = 100_000
	// MaxKernels is the number of totals from which new kernels share one, called [Others].
	MaxKernels = 1000
	// maxPending is how many commands may be unfinished. Further ones go untimed, because
	// to wait for room could deadlock a queue that is held up by its own program.
	maxPending = 1 << 16
)

// Others names the total of the kernels past [MaxKernels].
const Others = "other kernels"

// Times are a command's, on the device's clock.
type Times struct{ Queued, Started, Ended time.Duration }

// Event is a queued command.
type Event interface {
	// Ended reports whether the command has run or failed.
	Ended() bool
	// Wait returns when it has ended, or the context has.
	Wait(ctx context.Context)
	// Take releases the event, and returns its times if it has any.
	Take() (Times, bool)
}

type pending struct {
	work  Work
	event Event
	asked time.Duration // just before the command was queued
}

type totalKey struct {
	kind       Kind
	name, size string
}

// Recorder collects one profile. It is safe for concurrent use, and ignores work that comes
// after Stop.
type Recorder struct {
	// Device is the cl_device_id whose queues are recorded.
	Device uintptr

	start  time.Time
	claims sync.Map // of kernels to their Work

	mu      sync.Mutex
	stopped bool
	record  Record
	totals  map[totalKey]int
	pending []pending
	muted   map[uintptr]int
	// builders counts the builds in progress, of which the first began at buildStart.
	builders   int
	buildStart time.Duration
	// offset leads from the device's clock to the profile's, once synced is set.
	offset time.Duration
	synced bool
	// lastEnd is the latest end of a command, on the device's clock.
	lastEnd time.Duration
}

// NewRecorder starts the clock of a profile.
func NewRecorder(device uintptr) *Recorder {
	return &Recorder{Device: device, start: time.Now(), totals: map[totalKey]int{}, muted: map[uintptr]int{}}
}

// Now is the time since the profile began.
func (r *Recorder) Now() time.Duration { return time.Since(r.start) }

// Since records work that the host has timed, from start until now.
func (r *Recorder) Since(start time.Duration, w Work) {
	span := Span{Work: w, Start: start, Time: r.Now() - start}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.stopped {
		r.add(span)
	}
}

// Queued records a command that was asked for at the given time, and takes over its event.
func (r *Recorder) Queued(asked time.Duration, w Work, event Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		event.Take()
		return
	}
	// Asking the driver after every command would slow the queue that is being measured.
	const batch = 64
	for len(r.pending) >= batch && r.pending[0].event.Ended() {
		r.settle(r.pending[0])
		r.pending[0], r.pending = pending{}, r.pending[1:]
	}
	if p := (pending{w, event, asked}); len(r.pending) < maxPending {
		r.pending = append(r.pending, p)
	} else {
		r.settle(p)
	}
}

func (r *Recorder) settle(p pending) {
	times, ok := p.event.Take()
	if !ok {
		r.record.Untimed++
		r.count(p.work, 0)
		return
	}
	if !r.synced || times.Ended > r.lastEnd {
		r.lastEnd = times.Ended
	}
	// A command is queued after it is asked for, so the largest difference is the nearest.
	if offset := p.asked - times.Queued; !r.synced || offset > r.offset {
		r.offset, r.synced = offset, true
	}
	r.add(Span{Work: p.work, Start: times.Started, Time: max(times.Ended-times.Started, 0), onDevice: true})
}

func (r *Recorder) add(s Span) {
	if s.Kind != Build {
		r.count(s.Work, s.Time)
	}
	if len(r.record.Spans) < MaxSpans {
		r.record.Spans = append(r.record.Spans, s)
	} else {
		r.record.Dropped++
	}
}

func (r *Recorder) count(w Work, took time.Duration) {
	key := totalKey{kind: w.Kind}
	if w.Kind == Kernel {
		key.name, key.size = w.Name, w.Size
		if _, known := r.totals[key]; !known && len(r.totals) >= MaxKernels {
			key.name, key.size = Others, ""
		}
	}
	i, known := r.totals[key]
	if !known {
		i = len(r.record.Totals)
		r.totals[key] = i
		r.record.Totals = append(r.record.Totals, Total{Work: Work{Kind: w.Kind, Name: key.name, Size: key.size}})
	}
	t := &r.record.Totals[i]
	t.Commands++
	if !w.Continued {
		t.Calls++
	}
	t.Time += took
	t.Bytes += w.Bytes
	t.Operations += w.Operations
	t.Guessed = t.Guessed || w.Guessed
}

// Building counts the time until done is called as building. Calls may overlap.
func (r *Recorder) Building() (done func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.builders++; r.builders == 1 {
		r.buildStart = r.Now()
	}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.builders--; r.builders == 0 && !r.stopped {
			r.record.Building += r.Now() - r.buildStart
		}
	}
}

// Built records a program whose build began at start.
func (r *Recorder) Built(start time.Duration, name string, cached bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return
	}
	r.record.Builds++
	if cached {
		r.record.CachedBuilds++
	}
	r.add(Span{Work: Work{Kind: Build, Name: name}, Start: start, Time: r.Now() - start})
}

// Mute leaves out the transfers and fills of a cl_mem, until done is called.
func (r *Recorder) Mute(memory uintptr) (done func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.muted[memory]++
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.muted[memory]--; r.muted[memory] == 0 {
			delete(r.muted, memory)
		}
	}
}

// Muted reports whether a cl_mem is muted.
func (r *Recorder) Muted(memory uintptr) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.muted[memory] > 0
}

// Stop waits for the queued commands and returns the record. Those that have not run when
// the context ends go untimed. It may be called once.
func (r *Recorder) Stop(ctx context.Context) Record {
	r.mu.Lock()
	r.stopped, r.record.Elapsed = true, r.Now()
	if r.builders > 0 {
		r.record.Building += r.Now() - r.buildStart
	}
	r.mu.Unlock()
	// Nothing else touches the record from here on.
	for _, p := range r.pending {
		p.event.Wait(ctx)
		r.settle(p)
	}
	// The wait can oversleep by a millisecond, so the device says when its work ended.
	if r.record.Untimed > 0 {
		r.record.Elapsed = r.Now()
	} else if r.synced {
		r.record.Elapsed = max(r.record.Elapsed, min(r.lastEnd+r.offset, r.Now()))
	}
	record := r.record
	r.record, r.pending = Record{}, nil
	for i := range record.Spans {
		if s := &record.Spans[i]; s.onDevice {
			s.Start, s.onDevice = max(s.Start+r.offset, 0), false
		}
	}
	return record
}
