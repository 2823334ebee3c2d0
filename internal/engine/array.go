package engine

import "sync/atomic"

// Array owns a block for as long as it is open or an evaluation retains it. If
// it becomes unreachable while open, the pool takes the block back.
type Array struct {
	pool  *Pool
	block *Block
	bytes int
	// state is twice the number of evaluations that retain the array, plus 1 once
	// it is closed.
	state atomic.Int64
}

// Own makes a the owner of a block, which is nil for an empty array.
func (a *Array) Own(pool *Pool, block *Block, bytes int) {
	a.pool, a.block, a.bytes = pool, block, bytes
	if block != nil {
		pool.watch(a, block)
	}
}

// Bytes is the size of the array's elements.
func (a *Array) Bytes() int { return a.bytes }

// Closed reports whether Close was called.
func (a *Array) Closed() bool { return a.state.Load()&1 != 0 }

// Retain keeps the array's block until Release. It fails once the array is closed.
func (a *Array) Retain() (*Block, bool) {
	for {
		state := a.state.Load()
		if state&1 != 0 {
			return nil, false
		}
		if a.state.CompareAndSwap(state, state+2) {
			return a.block, true
		}
	}
}

// Release ends one Retain.
func (a *Array) Release() {
	if a.state.Add(-2) == 1 {
		a.giveBack()
	}
}

// Close gives the block back as soon as nothing retains it. A second call does
// nothing.
func (a *Array) Close() {
	if a.state.Or(1) == 0 {
		a.giveBack()
	}
}

func (a *Array) giveBack() {
	a.pool.Put(a.block)
	// Keeps a reachable until here, or a sweep could put the block back as well.
	a.block = nil
}
