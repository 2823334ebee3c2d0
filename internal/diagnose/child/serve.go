package child

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
)

// The environment tells a child its job, and where to send messages.
const (
	jobVariable  = "CLOVE_CHILD_JOB"
	pipeVariable = "CLOVE_CHILD_PIPE"
)

// These are set before the program's own work starts.
var (
	servers = map[string]func() error{sweepJob: sweep}
	// serving says that this executable calls Serve, and so may be started again.
	serving bool
	isChild bool
)

// Serve does a job and exits, in a child that was started for one. In any other process it
// returns at once, and later jobs start this executable again. Only the clove command and
// Clove's own tests call it, first thing in main or TestMain.
func Serve() {
	serving = true
	name := os.Getenv(jobVariable)
	if name == "" {
		return
	}
	isChild = true
	err := errors.New("there is no such job")
	if serve := servers[name]; serve != nil {
		err = serve()
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s is set to %q, which cannot be done: %v\n", jobVariable, name, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// OwnsProcess tells a job that it runs in a child. Otherwise it shares the caller's process: it
// must release what it makes and leave signals and standard output alone, and [Options.Env] is
// not in force.
func OwnsProcess() bool { return isChild }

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
	return j.answer(context.Background(), in, pipe)
}

// answer does the job, and writes its frames.
func (j *Job[In, Message]) answer(ctx context.Context, in In, to io.Writer) error {
	var lock sync.Mutex
	var unsent error
	encoder := gob.NewEncoder(to)
	err := j.work(ctx, in, func(m Message) {
		lock.Lock()
		defer lock.Unlock()
		if unsent == nil {
			unsent = encoder.Encode(frame[Message]{Message: m})
		}
	})
	lock.Lock()
	defer lock.Unlock()
	last := frame[Message]{Last: true}
	if err = errors.Join(err, unsent); err != nil {
		last.Failed, last.Error = true, err.Error()
	}
	unsent = io.ErrClosedPipe // nothing follows the last frame
	return encoder.Encode(last)
}
