package child

import (
	"context"
	"fmt"
	"io"
)

// runInProcess does the job on a goroutine. The messages are encoded as a child's are, so the
// job shares none of their memory with the caller. A job that is stuck in a driver cannot be
// stopped, and is left behind with an ended context.
func (j *Job[In, Message]) runInProcess(ctx context.Context, in In, o Options, receive func(Message)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	messages, theirs := io.Pipe()
	context.AfterFunc(running, func() { _ = messages.Close() })
	go func() {
		defer func() {
			if value := recover(); value != nil {
				stop(&Crash{Reason: fmt.Sprint("panic: ", value)})
			}
		}()
		if err := j.answer(running, in, theirs); err != nil {
			stop(err)
		}
	}()
	defer watch(o.Limit, stop)()
	last := listen(messages, o.Silence, stop, receive)
	return last.outcome(ctx, context.Cause(running))
}
