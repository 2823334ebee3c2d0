package capture

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/child"
	"github.com/clove/clove/internal/driver/cdecl"
)

// An order asks a child to replay a capture file.
type order struct {
	Path, Device string
	// launch takes the place of the file in the caller's own process.
	launch *Launch
	// Log is where Oclgrind writes what it finds.
	Log       string
	Repeats   int
	Tolerance Tolerance
}

// news is a child's message. Each one restarts the time limit.
type news struct {
	Phase       phase
	Findings    []Finding
	Unsupported string
	Time        time.Duration
	Piece       *piece
	// Padding marks, for each argument, the bytes of an element that mean nothing.
	Padding [][]bool
}

// A piece is a part of an argument's result.
type piece struct {
	Arg, Offset int
	Bytes       []byte
}

const pieceBytes = 16 << 20

var replayJob = child.NewJob("replay", replayHere)

// A session is a launch on a device. In a child it closes nothing: the process ends with
// it, and a driver whose memory a kernel has damaged is best left alone.
type session struct {
	*Launch
	order       order
	send        func(news)
	queue       *cl.Queue
	kernel      *cl.Kernel
	params      []cl.Param
	padding     [][]bool
	args        []any
	allocations []*allocation
	images      []pixels // by argument
	launches    int
	// bare leaves out the guards and the checks.
	bare bool
}

func replayHere(ctx context.Context, o order, send func(news)) (err error) {
	l := o.launch
	if l == nil {
		if l, err = Load(ctx, o.Path); err != nil {
			return err
		}
	}
	s := &session{Launch: l, order: o, send: send}
	defer runtime.KeepAlive(s)
	if s.queue, err = OpenQueue(o.Device); err != nil {
		return err
	}
	if !child.OwnsProcess() {
		defer s.close()
	}
	if err = s.prepare(); err == nil {
		var findings []Finding
		findings, err = repeater{l, o.Tolerance, s.launch, s.namesOfAllocations()}.repeat(o.Repeats)
		send(news{Findings: findings})
	}
	if stray, ok := errors.AsType[strayed](err); ok {
		send(news{Findings: stray})
		return nil
	}
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, cl.MisalignedSubBufferOffset) {
		send(news{Unsupported: err.Error()})
		return nil
	}
	return err
}

// close releases the device's memory, queue and context. Small objects are left to the collector.
func (s *session) close() {
	for _, arg := range s.args {
		switch arg := arg.(type) {
		case cl.RawArg:
			_ = arg.Buffer.Close()
		case io.Closer:
			_ = arg.Close()
		}
	}
	for _, a := range s.allocations {
		_ = a.whole.Close()
	}
	c := s.queue.Context()
	_, _, _ = s.kernel.Close(), s.queue.Close(), c.Close()
}

// strayed is the error of a launch that went where it must not.
type strayed []Finding

func (s strayed) Error() string { return s[0].Summary }

// OpenQueue returns a queue that times its commands, in a context of its own.
func OpenQueue(selector string) (*cl.Queue, error) {
	d, err := cl.SelectDevice(selector)
	if err != nil {
		return nil, err
	}
	c, err := cl.NewContext(d)
	if err != nil {
		return nil, err
	}
	return c.NewQueue(nil, cl.Profiling)
}

// Rehearse makes a launch ready and runs it once, since a first launch pays for much that later
// ones do not. The function that it returns builds, uploads, launches and downloads as an ordinary
// program would. It is for a child that profiles a launch which Replay has passed.
func Rehearse(q *cl.Queue, l *Launch) (perform func() error, err error) {
	s := &session{Launch: l, send: func(news) {}, queue: q, bare: true}
	launch := func() error {
		_, err := s.launch(func(int) bool { return false })
		return err
	}
	if err := s.prepare(); err != nil {
		return nil, err
	}
	return func() error {
		if _, err := q.Context().Build(l.Source, cl.NoCache(), cl.Flags(l.Flags...)); err != nil {
			return err
		}
		return launch()
	}, launch()
}

func (s *session) prepare() error {
	s.send(news{Phase: building})
	program, err := s.queue.Context().Build(s.Source, cl.Flags(s.Flags...))
	if err != nil {
		return err
	}
	if s.kernel, err = program.Kernel(s.Kernel); err != nil {
		return err
	}
	if s.params = s.kernel.Params(); len(s.params) != len(s.Args) {
		return fmt.Errorf("kernel %s has %d parameters here, and the launch %d arguments", s.Kernel, len(s.params), len(s.Args))
	}
	s.args, s.images, s.padding = make([]any, len(s.Args)), make([]pixels, len(s.Args)), make([][]bool, len(s.Args))
	for i := range s.Args {
		if err := s.checkType(i); err != nil {
			return err
		}
	}
	s.send(news{Phase: placing, Padding: s.padding})
	for _, group := range s.Launch.allocations() {
		if err := s.place(group); err != nil {
			return fmt.Errorf("argument %s: %w", s.Args[group[0]].Name, err)
		}
	}
	for i := range s.Args {
		if err := s.bind(i); err != nil {
			return fmt.Errorf("argument %s: %w", s.Args[i].Name, err)
		}
	}
	return nil
}

// checkType refuses an argument whose type has another size here, as one may that a macro chooses.
func (s *session) checkType(i int) error {
	a := &s.Args[i]
	t, err := cdecl.OfParam(s.kernel, s.queue, i)
	if err != nil {
		return err
	}
	if want := map[Kind]int{Value: len(a.Bytes), Buffer: a.Size}[a.Kind]; want != 0 && t.Size != 0 && t.Size != want {
		return fmt.Errorf("kernel %s: the type of %s has %d bytes here, and %d in the launch", s.Kernel, s.params[i], t.Size, want)
	}
	if a.Kind == Buffer && t.Size <= len(a.Data.Bytes) {
		s.padding[i] = t.Padding()
	}
	return nil
}

// place makes the memory of a group of arguments.
func (s *session) place(group []int) error {
	first := &s.Args[group[0]]
	if first.Kind == Buffer {
		a, err := allocate(s.queue, s.Launch, group, s.bare)
		s.allocations = append(s.allocations, a)
		return err
	}
	format, shape, err := first.Image.layout(first.Data)
	if err != nil {
		return err
	}
	image, err := imageOrigin{format: format, shape: shape, inBuffer: first.Image.Type == cl.Image1DBuffer.String()}.open(s.queue.Context())
	for _, i := range group {
		s.images[i] = image
	}
	return err
}

// bind makes what Kernel.Launch takes for an argument.
func (s *session) bind(i int) (err error) {
	switch a := &s.Args[i]; a.Kind {
	case Value:
		s.args[i] = cl.RawArg{Bytes: a.Bytes}
	case Local:
		s.args[i] = cl.RawArg{Local: a.Size}
	case Image:
		s.args[i] = s.images[i].image()
	case Sampler:
		info, _ := a.Sampler.info() // Load has checked it
		s.args[i], err = s.queue.Context().NewSampler(info)
	case Buffer:
		holder := s.allocations[slices.IndexFunc(s.allocations, func(a *allocation) bool { return slices.Contains(a.args, i) })]
		var part *cl.Buffer[byte]
		part, err = holder.part(a)
		s.args[i] = cl.RawArg{Buffer: part}
	}
	return err
}

func (s *session) namesOfAllocations() [][]string {
	names := make([][]string, len(s.allocations))
	for g, a := range s.allocations {
		for _, i := range a.args {
			names[g] = append(names[g], s.Args[i].Name)
		}
	}
	return names
}

// launch runs the kernel on fresh arguments, and returns those that it can write.
func (s *session) launch(flipped func(allocation int) bool) ([]*Array, error) {
	for g, a := range s.allocations {
		if err := a.reset(s.queue, filler(g, flipped(g))); err != nil {
			return nil, err
		}
	}
	for i, image := range s.images {
		if image != nil {
			if err := image.write(s.queue, s.Args[i].Data.Bytes); err != nil {
				return nil, err
			}
		}
	}
	s.send(news{Phase: running})
	err := s.execute()
	if s.launches++; s.launches == 1 && child.OwnsProcess() {
		fmt.Fprint(os.Stdout, endOfOutput)
	}
	if err != nil {
		return nil, err
	}
	if findings, err := s.inspect(); err != nil {
		return nil, err
	} else if len(findings) > 0 {
		return nil, strayed(findings)
	}
	return s.download()
}

// execute queues the kernel and waits for it, or for a fault.
func (s *session) execute() error {
	finished := make(chan error, 1)
	faulted, stop := func() *fault { return nil }, func() {}
	if child.OwnsProcess() { // the handler would also catch the caller's nil pointers
		faulted, stop = watchFaults()
	}
	defer stop()
	go func() {
		var done *cl.Event
		if err := s.kernel.Launch(s.queue, s.workItems(), append(slices.Clone(s.args), cl.Record(&done))...); err != nil {
			finished <- err
			return
		}
		defer done.Close()
		err := s.queue.Finish()
		if err == nil {
			_, err = done.State()
		}
		if err != nil {
			finished <- s.stopped(err)
			return
		}
		if times, err := done.Profile(); err == nil { // an empty range has no times
			s.send(news{Time: times.Duration()})
		}
		finished <- nil
	}()
	ticker := time.NewTicker(5 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case err := <-finished:
			return err
		case <-ticker.C:
			if f := faulted(); f != nil {
				return strayed{s.blame(*f)}
			}
		}
	}
}

// stopped explains the error of a kernel that was queued and did not finish.
func (s *session) stopped(err error) error {
	const nvidiaIllegalAddress cl.Status = -9999
	e, ok := errors.AsType[*cl.Error](err)
	if !ok || !slices.Contains([]cl.Status{cl.OutOfResources, cl.InvalidCommandQueue, nvidiaIllegalAddress}, e.Status) {
		return fmt.Errorf("kernel %s: %w", s.Kernel, err)
	}
	return strayed{{Kind: OutOfBounds, Summary: fmt.Sprintf("the device stopped kernel %s with %v: it probably went far out of bounds; "+
		"a driver for the CPU can tell of which argument", s.Kernel, e.Status)}}
}

// download reads what the kernel can write, and checks that it left the other buffers alone.
func (s *session) download() ([]*Array, error) {
	results := make([]*Array, len(s.Args))
	var findings []Finding
	for i := range s.Args {
		a := &s.Args[i]
		output := writable(s.params[i])
		if a.Data == nil || !output && (a.Kind == Image || s.bare || s.aliasesOutput(a)) {
			continue
		}
		result := a.Data.blank()
		var err error
		if a.Kind == Image {
			err = s.images[i].read(s.queue, result.Bytes)
		} else {
			err = s.args[i].(cl.RawArg).Buffer.Read(s.queue, 0, result.Bytes)
		}
		if err != nil {
			return nil, err
		}
		if output {
			result.keepPadding(s.padding[i], a.Data)
			results[i] = result
		} else if at := firstDifference(result.Bytes, a.Data.Bytes); at >= 0 {
			findings = append(findings, Finding{Kind: OutOfBounds, Argument: a.Name, Summary: fmt.Sprintf(
				"kernel %s changed %s[%d], which is read-only: it wrote far out of the bounds of another argument, or cast const away",
				s.Kernel, a.Name, at/a.stride())})
		}
	}
	if len(findings) > 0 {
		return nil, strayed(findings)
	}
	for i, result := range results {
		for at := 0; s.launches == 1 && result != nil && (at == 0 || at < len(result.Bytes)); at += pieceBytes {
			s.send(news{Piece: &piece{i, at, result.Bytes[at:min(at+pieceBytes, len(result.Bytes))]}})
		}
	}
	return results, nil
}

func (s *session) aliasesOutput(a *Arg) bool {
	for i, other := range s.Args {
		if a.Memory != 0 && other.Memory == a.Memory && writable(s.params[i]) {
			return true
		}
	}
	return false
}

func firstDifference(a, b []byte) int {
	for i := range a {
		if a[i] != b[i] {
			return i
		}
	}
	return -1
}
