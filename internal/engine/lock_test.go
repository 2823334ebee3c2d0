package engine

import (
	"context"
	"errors"
	"testing"
)

func TestLockIsNeverHeldForAContextThatHasEnded(t *testing.T) {
	lock := NewLock()
	if err := lock.Acquire(t.Context()); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	waited := make(chan error)
	go func() { waited <- lock.Acquire(ctx) }()
	cancel()
	lock.Release()
	if err := <-waited; !errors.Is(err, context.Canceled) {
		t.Errorf("the abandoned wait gave %v", err)
	}
	if err := lock.Acquire(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("the free lock gave %v", err)
	}
	if len(lock) != 0 {
		t.Error("the lock is still held")
	}
}
