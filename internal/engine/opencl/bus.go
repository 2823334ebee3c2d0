package opencl

import (
	"errors"
	"slices"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/engine"
)

// spareBytes bounds the pinned memory that is kept for reuse. It holds what a streamed
// evaluation takes, twice over.
const spareBytes = 256 << 20

// Bus implements [engine.Engine].
func (e *Engine) Bus() engine.Bus { return e }

// Queues implements [engine.Bus].
func (e *Engine) Queues() (up, down *cl.Queue, err error) {
	s := &e.staging
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := e.ensureQueue(&s.up); err != nil {
		return nil, nil, err
	}
	err = e.ensureQueue(&s.down)
	return s.up, s.down, err
}

// ensureQueue makes one of the staging's queues at its first use. It needs the staging's lock.
func (e *Engine) ensureQueue(q **cl.Queue) (err error) {
	if *q == nil {
		*q, err = e.queue.Context().NewQueue(e.queue.Device())
	}
	return err
}

// Pinned implements [engine.Bus]. Locking memory takes far longer than a transfer through it, so
// [Engine.Recycle] keeps it for the next caller.
func (e *Engine) Pinned(bytes int) (*cl.Mapping[byte], error) {
	if e.Traits.UnifiedMemory {
		return nil, nil
	}
	s := &e.staging
	s.mu.Lock()
	defer s.mu.Unlock()
	best := -1
	for i, m := range s.spare {
		if size := len(m.Slice()); size >= bytes && (best < 0 || size < len(s.spare[best].Slice())) {
			best = i
		}
	}
	if best >= 0 {
		m := s.spare[best]
		s.spare = slices.Delete(s.spare, best, best+1)
		return m, nil
	}
	return e.pin(max(bytes, smallBytes))
}

// pin makes page-locked memory. It needs the staging's lock.
func (e *Engine) pin(bytes int) (*cl.Mapping[byte], error) {
	if err := e.ensureQueue(&e.staging.mapper); err != nil {
		return nil, err
	}
	return cl.NewPinned[byte](e.staging.mapper, bytes)
}

// Recycle implements [engine.Bus].
func (e *Engine) Recycle(m *cl.Mapping[byte]) {
	if m == nil {
		return
	}
	s := &e.staging
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || len(m.Slice()) > spareBytes {
		_ = m.Close() // it holds nothing that is still wanted
		return
	}
	s.spare = append(s.spare, m)
	_ = s.keepSpare(spareBytes)
}

// Trim implements [engine.Engine].
func (e *Engine) Trim() {
	e.pool.Trim()
	e.staging.mu.Lock()
	defer e.staging.mu.Unlock()
	_ = e.staging.keepSpare(0) // it holds nothing that is still wanted
}

// keepSpare frees the oldest spare memory beyond a size. It needs the lock.
func (s *staging) keepSpare(bytes int) (err error) {
	for i, m := range slices.Backward(s.spare) {
		if bytes -= len(m.Slice()); bytes < 0 {
			err = errors.Join(err, m.Close())
			s.spare = slices.Delete(s.spare, i, i+1)
		}
	}
	return err
}
