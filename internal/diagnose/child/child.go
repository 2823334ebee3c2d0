// Package child runs a job in another process, so that a driver or a kernel that crashes or
// hangs takes only that process with it.
//
//	var probe = child.NewJob("probe", func(ctx context.Context, device string, send func(Step)) error { ... })
//
//	err := probe.Run(ctx, "0:0", child.Options{Limit: time.Minute}, func(s Step) { ... })
//
// The child is the clove command, which calls [Serve]. The command starts itself. Any other
// program starts the installed command of its own version, and if there is none it does the job
// in its own process; see [Unavailable].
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
	"sync"
	"time"
)

// A Job is work that takes an In and sends any number of Messages.
type Job[In, Message any] struct {
	name string
	work func(ctx context.Context, in In, send func(Message)) error
}

// NewJob declares a job in a package's variable. Its name must be unique. The function send is
// safe from many goroutines, and a message arrives even if the child dies straight after.
func NewJob[In, Message any](name string, work func(ctx context.Context, in In, send func(Message)) error) *Job[In, Message] {
	j := &Job[In, Message]{name: name, work: work}
	servers[name] = j.serve
	return j
}

// frame is a message or, if Last, the job's result.
type frame[Message any] struct {
	Message      Message
	Last, Failed bool
	Error        string
}

// outcome is the error of a job whose last frame this is, or of one that cause stopped before that.
func (f frame[Message]) outcome(ctx context.Context, cause error) error {
	switch {
	case f.Failed:
		return &Failure{Message: f.Error}
	case f.Last:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return cause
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
//
// If children are [Unavailable], the job runs in this process, and of the options only the limits apply.
func (j *Job[In, Message]) Run(ctx context.Context, in In, o Options, receive func(Message)) error {
	executable, err := executable()
	if err != nil {
		return j.runInProcess(ctx, in, o, receive)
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
	last := listen(messages, o.Silence, stop, receive)
	// A child with no more to say is exiting, unless it has damaged itself.
	cause := context.Cause(running)
	defer watch(exitLimit, stop)()
	wait()

	dump := stderr.finish(last.Last)
	if err := last.outcome(ctx, cause); err != nil || last.Last {
		return err
	}
	return newCrash(cmd.ProcessState, dump)
}

// listen passes on a job's messages until its last frame, an error or too long a silence. It
// returns the latest frame.
func listen[Message any](messages io.Reader, silence time.Duration, stop context.CancelCauseFunc, receive func(Message)) (last frame[Message]) {
	for decoder := gob.NewDecoder(messages); !last.Last; {
		var next frame[Message]
		heard := watch(silence, stop)
		err := decoder.Decode(&next)
		heard()
		if err != nil {
			break
		}
		if last = next; !next.Last && receive != nil {
			receive(next.Message)
		}
	}
	return last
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
