package opencl

import (
	"context"
	"errors"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/driver"
	"github.com/clove/clove/internal/engine"
)

// Memory is the [engine.Memory] of this engine.
type Memory struct {
	Buffer *cl.Buffer[byte]
	// freed, if set, is called after the buffer is closed.
	freed func()
}

// Free implements [engine.Memory]. The driver keeps the buffer for work that is queued.
func (m Memory) Free() {
	if d := m.Buffer.Context().Devices()[0]; d.Traits().Remote {
		go freeRemote(d, m.Buffer)
		return
	}
	_ = m.Buffer.Close()
	if m.freed != nil {
		m.freed()
	}
}

// BufferOf returns a block's buffer, or nil for the nil block of an empty array.
func BufferOf(block *engine.Block) *cl.Buffer[byte] {
	if block == nil {
		return nil
	}
	return block.Memory.(Memory).Buffer
}

// newPool returns the pool for a device.
func (e *Engine) newPool(info cl.DeviceInfo) *engine.Pool {
	// The driver needs some of the memory for itself. NVIDIA's states a quarter as the
	// largest buffer, but grants more.
	limit, largest := info.GlobalMemSize/32*31, int(info.MaxMemAllocSize)
	if e.Traits.Family == cl.NVIDIA {
		largest = int(limit)
	}
	if e.Traits.Kind == cl.CPU && !e.Traits.Remote && !e.Traits.Simulator {
		return engine.NewSystemPool(limit, largest, e.allocateInProcess)
	}
	return engine.NewPool(limit, largest, e.allocate)
}

func (e *Engine) allocate(bytes int) (engine.Memory, error) {
	if err := e.failed(); err != nil {
		return nil, err
	}
	buffer, err := e.commit(bytes)
	if errors.Is(err, cl.ErrOutOfMemory) {
		// Buffers that were freed come back only when the work on them has run.
		if err := e.Wait(context.Background()); err != nil {
			return nil, err
		}
		buffer, err = e.commit(bytes)
	}
	if err != nil {
		return nil, e.check(err)
	}
	return Memory{Buffer: buffer}, nil
}

// commit makes a buffer and has the driver find memory for it now, where it would
// otherwise fail at some later launch. For a remote device that would be a wait for the
// server, under the pool's lock.
func (e *Engine) commit(bytes int) (*cl.Buffer[byte], error) {
	buffer, err := cl.NewBuffer[byte](e.queue.Context(), bytes)
	if err != nil || e.Traits.UnifiedMemory || e.Traits.Remote {
		return buffer, err
	}
	if err := buffer.Migrate(e.queue, cl.MigrateDiscard); err != nil {
		_ = buffer.Close()
		return nil, err
	}
	return buffer, nil
}

// allocateInProcess gives a CPU driver memory that is claimed already. Left to itself, PoCL
// allocates at a buffer's first use, and aborts the process if it cannot.
func (e *Engine) allocateInProcess(bytes int) (engine.Memory, error) {
	if err := e.failed(); err != nil {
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
		return Memory{Buffer: buffer, freed: claim.Release}, nil
	}
	buffer, err := cl.BufferOver(c, claim.Pages())
	if err == nil {
		status := driver.TableOf(c).OnDestroy(buffer.Handle(), claim.Release)
		if status == 0 {
			return Memory{Buffer: buffer, freed: claim.Retire}, nil
		}
		err = errors.Join(cl.Status(status), buffer.Close())
	}
	claim.Release()
	return nil, e.check(err)
}
