package engine

import "context"

// Lock is a mutex for which a wait can be abandoned. Unlike semaphore.Weighted, it allocates
// nothing when it has to wait, or when its context is new.
type Lock chan struct{}

// NewLock returns a Lock that is free.
func NewLock() Lock { return make(Lock, 1) }

// Acquire takes the lock, unless the context has ended by then. So a call that was abandoned
// never does its work after that of a later call.
func (l Lock) Acquire(ctx context.Context) error {
	select {
	case l <- struct{}{}:
	default:
		select {
		case l <- struct{}{}:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	err := ctx.Err()
	if err != nil {
		l.Release()
	}
	return err
}

// Release frees the lock.
func (l Lock) Release() { <-l }
