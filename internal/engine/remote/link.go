package remote

import (
	"context"
	"sync"

	"github.com/clove/clove/cl"
)

// link is the [opencl.Link] to a server.
type link struct {
	context *cl.Context
	// copying is read-locked while a transfer touches a caller's slice.
	copying sync.RWMutex
}

// Allocate leaves the server to find the memory later, since the pool's lock must not wait for it.
func (l *link) Allocate(bytes int) (*cl.Buffer[byte], error) {
	return cl.NewBuffer[byte](l.context, bytes)
}

// releases has a lock for each remote device, so that a server that has stopped holds one
// thread and not one for each buffer.
var releases sync.Map

func (l *link) Free(buffer *cl.Buffer[byte]) {
	entry, _ := releases.LoadOrStore(l.context.Devices()[0], new(sync.Mutex))
	go func(lock *sync.Mutex) {
		lock.Lock()
		defer lock.Unlock()
		_ = buffer.Close()
	}(entry.(*sync.Mutex))
}

func (*link) Staging(bytes int) ([]byte, *cl.Mapping[byte], error) {
	return make([]byte, bytes), nil, nil
}

// BeginTransfer lets the context end a transfer halfway, since it might never finish.
func (*link) BeginTransfer(ctx context.Context) (context.Context, error) { return ctx, nil }

// Copy leaves the slice alone once the context has ended, since its owner is then gone.
func (l *link) Copy(ctx context.Context, dst, src []byte) error {
	l.copying.RLock()
	defer l.copying.RUnlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	copy(dst, src)
	return nil
}

// Await uses the driver's own wait, which ends sooner than a poll. It is [Engine] that abandons it.
func (*link) Await(_ context.Context, event *cl.Event) error { return event.Wait(context.Background()) }
