package opencl

import (
	"context"
	"errors"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/driver"
	"github.com/clove/clove/internal/engine"
)

// memory is the [engine.Memory] of this engine.
type memory struct {
	link   Link
	buffer *cl.Buffer[byte]
	// freed, if set, is called after the link has freed the buffer.
	freed func()
}

// Free implements [engine.Memory]. The driver keeps the buffer for work that is queued.
func (m memory) Free() {
	m.link.Free(m.buffer)
	if m.freed != nil {
		m.freed()
	}
}

// Buffer implements [engine.Memory].
func (m memory) Buffer() *cl.Buffer[byte] { return m.buffer }

// Adopt implements [engine.OpenCL].
func (e *Engine) Adopt(buffer *cl.Buffer[byte]) *engine.Block {
	return e.pool.Adopt(memory{e.Link, buffer, nil}, buffer.Len())
}

// newPool returns the pool for a device.
func (e *Engine) newPool(info cl.DeviceInfo) *engine.Pool {
	// The driver needs some of the memory for itself. NVIDIA's states a quarter as the
	// largest buffer, but grants more.
	limit, largest := info.GlobalMemSize/32*31, int(info.MaxMemAllocSize)
	if e.Traits.Family == cl.NVIDIA {
		largest = int(limit)
	}
	if e.Traits.Kind == cl.CPU && e.Traits.UnifiedMemory && !e.Traits.Simulator {
		return engine.NewSystemPool(limit, largest, e.allocateInProcess)
	}
	return engine.NewPool(limit, largest, e.allocate)
}

func (e *Engine) allocate(bytes int) (engine.Memory, error) {
	if err := e.Err(); err != nil {
		return nil, err
	}
	buffer, err := e.Link.Allocate(bytes)
	if errors.Is(err, cl.ErrOutOfMemory) {
		// Buffers that were freed come back only when the work on them has run.
		if err := e.Wait(context.Background()); err != nil {
			return nil, err
		}
		buffer, err = e.Link.Allocate(bytes)
	}
	if err != nil {
		return nil, e.check(err)
	}
	return memory{e.Link, buffer, nil}, nil
}

// allocateInProcess gives a CPU driver memory that is claimed already. Left to itself, PoCL
// allocates at a buffer's first use, and aborts the process if it cannot.
func (e *Engine) allocateInProcess(bytes int) (engine.Memory, error) {
	if err := e.Err(); err != nil {
		return nil, err
	}
	claim, err := engine.NewClaim(bytes)
	if err != nil && engine.AnyRetired() {
		if err := e.Wait(context.Background()); err != nil {
			return nil, err
		}
		engine.AwaitRetired()
		claim, err = engine.NewClaim(bytes)
	}
	if err != nil {
		return nil, err
	}
	c := e.queue.Context()
	if claim.Pages() == nil {
		buffer, err := cl.NewBuffer[byte](c, bytes)
		if err != nil {
			claim.Release()
			return nil, e.check(err)
		}
		return memory{e.Link, buffer, claim.Release}, nil
	}
	buffer, err := cl.BufferOver(c, claim.Pages())
	if err == nil {
		status := driver.TableOf(e.queue.Device().Platform().Handle()).OnDestroy(buffer.Handle(), claim.Release)
		if status == 0 {
			return memory{e.Link, buffer, claim.Retire}, nil
		}
		err = errors.Join(cl.Status(status), buffer.Close())
	}
	claim.Release()
	return nil, e.check(err)
}
