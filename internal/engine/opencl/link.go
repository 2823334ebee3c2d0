package opencl

import (
	"context"

	"github.com/clove/clove/cl"
)

// Link is the part of an engine that depends on the way to its device. Package remote has one
// for a device across a network.
type Link interface {
	// Allocate makes a buffer, under the pool's lock.
	Allocate(bytes int) (*cl.Buffer[byte], error)
	// Free closes a buffer, under the pool's lock.
	Free(buffer *cl.Buffer[byte])
	// Staging returns host memory for transfers to go through, with its mapping if it is pinned.
	Staging(bytes int) ([]byte, *cl.Mapping[byte], error)
	// BeginTransfer returns the context for the pieces of a large transfer, which has the queue's lock.
	BeginTransfer(ctx context.Context) (context.Context, error)
	// Copy copies between staging memory and the slice of the caller whose context is given.
	Copy(ctx context.Context, dst, src []byte) error
	// Await waits for an event.
	Await(ctx context.Context, event *cl.Event) error
}

// local is the [Link] to a device of this machine.
type local struct{ *Engine }

// Allocate has the driver find a card's memory now, where it would otherwise fail at some later launch.
func (l local) Allocate(bytes int) (*cl.Buffer[byte], error) {
	buffer, err := cl.NewBuffer[byte](l.queue.Context(), bytes)
	if err != nil || l.Traits.UnifiedMemory {
		return buffer, err
	}
	if err := buffer.Migrate(l.queue, cl.MigrateDiscard); err != nil {
		_ = buffer.Close()
		return nil, err
	}
	return buffer, nil
}

func (local) Free(buffer *cl.Buffer[byte]) { _ = buffer.Close() }

func (l local) Staging(bytes int) ([]byte, *cl.Mapping[byte], error) {
	if l.Traits.UnifiedMemory {
		return make([]byte, bytes), nil, nil
	}
	l.staging.mu.Lock()
	defer l.staging.mu.Unlock()
	pinned, err := l.pin(bytes)
	return pinned.Slice(), pinned, err
}

// BeginTransfer lets the context end the wait for earlier work, but not leave an array half written.
func (l local) BeginTransfer(ctx context.Context) (context.Context, error) {
	if ctx.Done() == nil {
		return ctx, nil
	}
	return context.WithoutCancel(ctx), l.Wait(ctx)
}

func (local) Copy(_ context.Context, dst, src []byte) error {
	copy(dst, src)
	return nil
}

func (local) Await(ctx context.Context, event *cl.Event) error { return event.Wait(ctx) }
