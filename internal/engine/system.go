package engine

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
	"weak"
)

// Go ends a process whose heap cannot grow, PoCL aborts it, and Linux kills one that outgrows its
// control group. So whatever takes much of the process's memory first asks here whether there is room.

const (
	// unknownMemory is the limit where the system does not tell its size.
	unknownMemory = 16 << 30
	// maxHeadroom is left free under each limit, for Go's runtime, threads and a driver's compiler.
	maxHeadroom = 128 << 20
	// minMapped is the least size that gets pages of its own. A heap keeps what is freed, and the
	// system goes on counting it.
	minMapped = 128 << 10
	// maxCredit is how much may be claimed before the system is asked again.
	maxCredit = 4 << 20
)

// bound is one limit on the process's memory.
type bound struct {
	name        string
	limit, used int64
	// fixed is the part of used that is neither Go's nor claimed, and is unlikely to come back.
	fixed int64
}

func (b bound) usable() int64 { return b.limit - min(b.limit/4, maxHeadroom) }

// limitError is the refusal of memory by a limit on the process.
type limitError string

func (e limitError) Error() string { return string(e) }

func (limitError) Unwrap() error { return ErrOutOfMemory }

// system counts the claims of all engines.
var system struct {
	mapped, small atomic.Int64
	// retired counts the claims that only a driver still holds.
	retired atomic.Int64

	mu sync.Mutex // guards the rest
	// smallPeak is the most that small ever was. A heap has room for that much again.
	smallPeak int64
	credit    int64
	pools     []weak.Pointer[Pool]
}

func runtimeBytes(name string) int64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

// currentBounds returns the limits. They count what the process has been given and has yet to touch.
func currentBounds() []bound {
	heap := runtimeBytes("/memory/classes/total:bytes") - runtimeBytes("/memory/classes/heap/released:bytes")
	return bounds(heap + system.mapped.Load())
}

// systemLimit is the most of the process's memory that a pool could hold.
func systemLimit() int64 {
	limit := int64(math.MaxInt)
	for _, b := range currentBounds() {
		limit = min(limit, b.usable()-b.fixed)
	}
	return max(limit, minMapped)
}

// checkRoom fails unless the process may take more memory. It needs the system's lock.
func checkRoom(bytes int64) error {
	if bytes <= system.credit {
		system.credit -= bytes
		return nil
	}
	system.credit = 0
	credit := int64(maxCredit)
	for _, b := range currentBounds() {
		// Small blocks count again, since the collector lets Go's heap grow to twice what is alive.
		room := b.usable() - b.used - system.small.Load()
		if room < bytes {
			return limitError(fmt.Sprintf("%s is %s, of which %s can still be had", b.name, FormatBytes(b.limit), FormatBytes(max(room, 0))))
		}
		credit = min(credit, (room-bytes)/2)
	}
	system.credit = credit
	return nil
}

// Claim is a part of the process's memory. One that becomes unreachable is released.
type Claim struct {
	share
	cleanup runtime.Cleanup
	retired atomic.Bool
}

type share struct {
	pages []byte
	bytes int
}

// NewClaim claims memory, or fails with [ErrOutOfMemory].
func NewClaim(bytes int) (*Claim, error) {
	system.mu.Lock()
	defer system.mu.Unlock()
	c := &Claim{share: share{bytes: bytes}}
	if bytes < minMapped {
		if total := system.small.Load() + int64(bytes); total > system.smallPeak {
			if err := checkRoom(int64(bytes)); err != nil {
				return nil, err
			}
			system.smallPeak = total
		}
		system.small.Add(int64(bytes))
	} else {
		err := checkRoom(int64(bytes))
		if err != nil {
			return nil, err
		}
		if c.pages, err = mapPages(bytes); err != nil {
			return nil, limitError("the system refuses it: " + err.Error())
		}
		system.mapped.Add(int64(bytes))
	}
	c.cleanup = runtime.AddCleanup(c, share.release, c.share)
	return c, nil
}

// Pages returns the memory of a large claim. For a small one it is nil, and the caller takes the
// memory from a heap.
func (c *Claim) Pages() []byte { return c.pages }

// Retire says that a driver will release the claim once its work on the pages has run.
func (c *Claim) Retire() {
	system.retired.Add(1)
	if c.retired.Swap(true) {
		system.retired.Add(-1) // it is released already
	}
}

// AnyRetired reports whether a driver has yet to release a claim that was retired.
func AnyRetired() bool { return system.retired.Load() > 0 }

// AwaitRetired gives drivers a moment to release the retired claims. PoCL 7 does so in a thread
// of its own, even if it has no work.
func AwaitRetired() {
	for pause := 50 * time.Microsecond; AnyRetired() && pause < 200*time.Millisecond; pause *= 2 {
		time.Sleep(pause)
	}
}

// Release ends a claim. It is called once, on any thread.
func (c *Claim) Release() {
	c.cleanup.Stop()
	c.release()
	c.share = share{}
	if c.retired.Swap(true) {
		system.retired.Add(-1)
	}
}

func (s share) release() {
	if s.pages == nil {
		system.small.Add(-int64(s.bytes))
		return
	}
	unmapPages(s.pages)
	system.mapped.Add(-int64(s.bytes))
}

// NewSystemPool is [NewPool] for blocks that are claims. Its limit is at most the process's, and
// it gives up its free blocks when another part of the process runs short.
func NewSystemPool(limit int64, maxBlock int, allocate func(bytes int) (Memory, error)) *Pool {
	limit = min(limit, systemLimit())
	p := NewPool(limit, min(maxBlock, int(limit)), allocate)
	system.mu.Lock()
	defer system.mu.Unlock()
	system.pools = slices.DeleteFunc(system.pools, func(p weak.Pointer[Pool]) bool { return p.Value() == nil })
	system.pools = append(system.pools, weak.Make(p))
	return p
}

// makeRoom gives back to the system what Go's heap and the pools can spare. It passes over a pool
// that is locked, which may be the caller's own, or be calling it too.
func makeRoom() {
	debug.FreeOSMemory()
	system.mu.Lock()
	pools := slices.Clone(system.pools)
	system.mu.Unlock()
	for _, pointer := range pools {
		if p := pointer.Value(); p != nil && p.mu.TryLock() {
			p.sweep()
			p.drop()
			p.mu.Unlock()
		}
	}
	AwaitRetired()
}

// MakeSlice is make([]T, n), but fails with [ErrOutOfMemory] where that could end the process.
func MakeSlice[T any](n int) ([]T, error) {
	var element T
	bytes := int64(n) * int64(unsafe.Sizeof(element))
	if bytes < minMapped {
		return make([]T, n), nil
	}
	attempt := func() ([]T, error) {
		system.mu.Lock()
		defer system.mu.Unlock()
		if err := checkRoom(bytes); err != nil {
			return nil, fmt.Errorf("%w: need a slice of %s, but %w", ErrOutOfMemory, FormatBytes(bytes), err)
		}
		return make([]T, n), nil
	}
	if s, err := attempt(); err == nil {
		return s, nil
	}
	makeRoom()
	return attempt()
}
