package profile

import "time"

// Kind is a sort of work.
type Kind uint8

// The kinds. Fills and copies within a device are kernels.
const (
	Kernel Kind = iota
	Upload
	Download
	Build
)

// Work describes one command.
type Work struct {
	Kind Kind
	// Name and Size identify a kernel, as in "sum(a*b)" and "1000 float32".
	Name, Size string
	// Part is the function that was launched, if Name is not.
	Part string
	// Bytes counts memory that is read, and memory that is written, once each.
	Bytes int64
	// Guessed says that Bytes is only the size of the arguments.
	Guessed bool
	// Operations is the rough arithmetic in additions, or 0 if it is unknown.
	Operations int64
	// Continued marks a command that is not the first of its call.
	Continued bool
}

// Next returns the work for the next command of a call. The first takes all of the call's
// bytes and operations.
func (w *Work) Next() Work {
	next := *w
	w.Bytes, w.Operations, w.Continued = 0, 0, true
	return next
}

// Step is one call of an algorithm, which may take several launches.
type Step struct {
	// Recorder is nil if nobody profiles.
	Recorder *Recorder
	Work     Work
}

// Claim makes a launch of kernel, until done is called, a part of the step.
func (s *Step) Claim(kernel any) (done func()) {
	r := s.Recorder
	r.claims.Store(kernel, s.Work.Next())
	return func() { r.claims.Delete(kernel) }
}

// Claimed returns the work of a kernel that a [Step] is launching.
func (r *Recorder) Claimed(kernel any) (Work, bool) {
	claim, _ := r.claims.Load(kernel)
	w, ok := claim.(Work)
	return w, ok
}

// Total is the sum of all the commands with one kind, name and size.
type Total struct {
	Work
	// Calls counts the commands that are not continued.
	Calls, Commands int64
	Time            time.Duration
}

// Span is one command or build in time.
type Span struct {
	Work
	// Start counts from the start of the profile.
	Start, Time time.Duration
	// onDevice says that Start is still on the device's clock.
	onDevice bool
}

// Record is all that a recorder has seen.
type Record struct {
	Elapsed time.Duration
	// Totals are in the order of their first commands. Builds are not among them.
	Totals []Total
	// Building is the time for which any build was in progress.
	Building             time.Duration
	Builds, CachedBuilds int64
	// Spans are the first [MaxSpans], and Dropped counts the rest.
	Spans   []Span
	Dropped int64
	// Untimed counts the commands in Totals that have no time.
	Untimed int64
}
