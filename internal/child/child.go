// Package child runs a job in a second process of the running executable, so that a
// driver or a kernel that crashes or hangs takes only that process with it.
//
// A package declares a job, and serves it from an init function:
//
//	var probe = child.NewJob("probe", func(ctx context.Context, device string, send func(Step)) error { ... })
//
//	func init() { probe.Serve() }
//
//	err := probe.Run(ctx, "0:0", child.Options{Limit: time.Minute}, func(s Step) { ... })
//
// The child does its job inside that init function and exits, so main needs no set-up and
// never runs. Two things follow. A job can rely only on the packages that its own imports.
// And Go holds back callbacks from a driver's threads until initialisation ends, so a job
// must not make a buffer that uses Go memory in place, whose release is such a callback.
//
// The input and the messages travel in [encoding/gob], on pipes that nothing prints to.
package child

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"
)

// The environment tells a child its job, and where to send messages.
const (
	jobVariable  = "CLOVE_CHILD_JOB"
	pipeVariable = "CLOVE_CHILD_PIPE"
)

// A Job is work that takes an In and sends any number of Messages.
type Job[In, Message any] struct {
	name   string
	work   func(ctx context.Context, in In, send func(Message)) error
	served bool
}

// NewJob declares a job, whose name must be unique in the program. The function send is
// safe from many goroutines, and a message arrives even if the child dies straight after.
func NewJob[In, Message any](name string, work func(ctx context.Context, in In, send func(Message)) error) *Job[In, Message] {
	return &Job[In, Message]{name: name, work: work}
}

// frame is a message or, if Last, the job's result.
type frame[Message any] struct {
	Message      Message
	Last, Failed bool
	Error        string
}

// Serve does the job and exits, in a child that was started for it. In any other process it
// returns at once. Call it from an init function.
func (j *Job[In, Message]) Serve() {
	j.served = true
	if os.Getenv(jobVariable) != j.name {
		return
	}
	if err := j.serve(); err != nil {
		fmt.Fprintf(os.Stderr, "%s is set to %q, but the parent process cannot be reached: %v\n", jobVariable, j.name, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func (j *Job[In, Message]) serve() error {
	pipe, err := inheritedPipe(os.Getenv(pipeVariable))
	if err = errors.Join(err, os.Unsetenv(jobVariable), os.Unsetenv(pipeVariable)); err != nil {
		return err
	}
	var in In
	if err := gob.NewDecoder(os.Stdin).Decode(&in); err != nil {
		return err
	}
	// The parent holds standard input open for as long as it lives.
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // any error means the same as the end
		die()
	}()

	var lock sync.Mutex
	var unsent error
	encoder := gob.NewEncoder(pipe)
	err = j.work(context.Background(), in, func(m Message) {
		lock.Lock()
		defer lock.Unlock()
		if unsent == nil {
			unsent = encoder.Encode(frame[Message]{Message: m})
		}
	})
	lock.Lock() // for good: nothing follows the last frame
	last := frame[Message]{Last: true}
	if err = errors.Join(err, unsent); err != nil {
		last.Failed, last.Error = true, err.Error()
	}
	return encoder.Encode(last)
}

// Options are the conditions of one run. The zero value sets no limit and discards output.
type Options struct {
	// Limit bounds the whole run, and Silence the wait for each message. Zero is no bound.
	Limit, Silence time.Duration
	// Env holds NAME=value entries that add to the parent's environment, or override it.
	Env []string
	// Stdout and Stderr receive what the child prints, less any crash dump of Go's. They
	// may be the same writer, and are not written to after Run returns.
	Stdout, Stderr io.Writer
}

// Run does the job in a new process, and calls receive, which may be nil, with each message
// in order, on the calling goroutine. The process is gone when Run returns.
//
// The error is nil if the job returned nil, a [*Failure] if it returned an error, a [*Crash]
// if the process died first, a [*Hang] if it passed a limit, and ctx's if that ended it.
// Any other error means that no child could be run.
func (j *Job[In, Message]) Run(ctx context.Context, in In, o Options, receive func(Message)) error {
	if !j.served {
		return fmt.Errorf("job %s is not served by an init function", j.name)
	}
	executable, err := executable()
	if err != nil {
		return fmt.Errorf("cannot start a child process: %w", err)
	}
	// Linux kills the child when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var lock sync.Mutex
	stderr := &dumpFilter{to: lockedWriter{&lock, o.Stderr}}
	cmd := exec.CommandContext(running, executable)
	cmd.Env = append(append(os.Environ(), o.Env...), jobVariable+"="+j.name, "GOTRACEBACK=single")
	cmd.Stdout, cmd.Stderr = lockedWriter{&lock, o.Stdout}, stderr
	cmd.WaitDelay = time.Second // a process that the driver started may hold the pipes
	input, messages, err := start(cmd)
	if err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("cannot start a child process: %w", err)
	}
	defer messages.Close()
	wait := sync.OnceFunc(func() { _ = cmd.Wait() }) // the frames and ProcessState say more
	defer func() { stop(nil); wait() }()             // receive may panic

	go func() {
		// A write fails only when the child has died, which the reader sees too.
		var broken *os.PathError
		if err := gob.NewEncoder(input).Encode(&in); err != nil && !errors.As(err, &broken) {
			stop(fmt.Errorf("cannot send job %s its input: %w", j.name, err))
		}
	}()
	defer watch(o.Limit, stop)()
	var last frame[Message]
	for decoder := gob.NewDecoder(messages); !last.Last; {
		var next frame[Message]
		heard := watch(o.Silence, stop)
		err := decoder.Decode(&next)
		heard()
		if err != nil {
			break
		}
		if last = next; !next.Last && receive != nil {
			receive(next.Message)
		}
	}
	// A child with no more to say is exiting, unless it has damaged itself.
	cause := context.Cause(running)
	defer watch(exitLimit, stop)()
	wait()

	dump := stderr.finish(last.Last)
	switch {
	case last.Failed:
		return &Failure{Message: last.Error}
	case last.Last:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case cause != nil:
		return cause
	}
	return newCrash(cmd.ProcessState, dump)
}

const exitLimit = 10 * time.Second

// watch stops the run as a hang, unless the function it returns is called within limit.
func watch(limit time.Duration, stop context.CancelCauseFunc) func() bool {
	if limit <= 0 {
		return func() bool { return true }
	}
	return time.AfterFunc(limit, func() { stop(&Hang{Limit: limit}) }).Stop
}

// start starts cmd, and returns the parent's ends of its input and its messages.
func start(cmd *exec.Cmd) (io.Writer, *os.File, error) {
	messages, theirs, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer theirs.Close()
	var input io.Writer
	if err = bequeath(cmd, theirs); err == nil {
		input, err = cmd.StdinPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, nil, errors.Join(err, messages.Close())
	}
	return input, messages, nil
}

// executable names the running program, if starting it again would reach Serve.
func executable() (string, error) {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "-buildmode" && strings.HasPrefix(s.Value, "c-") {
				return "", fmt.Errorf("this code is a library (-buildmode=%s) in another program", s.Value)
			}
		}
	}
	return os.Executable()
}

// lockedWriter never fails, because a child whose output is not drained would block.
type lockedWriter struct {
	lock *sync.Mutex
	to   io.Writer
}

func (w lockedWriter) Write(p []byte) (int, error) {
	if w.to != nil && len(p) > 0 {
		w.lock.Lock()
		defer w.lock.Unlock()
		_, _ = w.to.Write(p)
	}
	return len(p), nil
}
