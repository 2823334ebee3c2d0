package opencl

import (
	"errors"
	"slices"

	"github.com/clove/clove/cl"
)

// spareBytes bounds the pinned memory that is kept for reuse. It holds what a streamed
// evaluation takes, twice over.
const spareBytes = 256 << 20

// TransferQueues returns a queue for each direction, whose transfers overlap the kernels of the
// engine's own. All callers share them, and the engine closes them.
func (e *Engine) TransferQueues() (up, down *cl.Queue, err error) {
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

// Pinned lends page-locked host memory of at least the given size. Locking it takes far longer
// than a transfer through it, so [Engine.Recycle] keeps it for the next caller.
func (e *Engine) Pinned(bytes int) (*cl.Mapping[byte], error) {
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
	if err := e.ensureQueue(&s.mapper); err != nil {
		return nil, err
	}
	return cl.NewPinned[byte](s.mapper, max(bytes, smallBytes))
}

// Recycle takes back what [Engine.Pinned] lent, once no transfer uses it. It ignores nil.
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

// TrimPinned frees the pinned memory that is kept for reuse.
func (e *Engine) TrimPinned() {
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
