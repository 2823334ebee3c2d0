package skeleton

import (
	"context"
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"sync"
	"time"

	"github.com/clove/clove/cl"
)

// A launch is cut into pieces, each a run of its work-groups, where a watchdog would end it or the
// driver cannot count its work-items. Every group computes what it would in the whole launch (see
// cut.cl), so the results keep their bits.
//
// A user's function may loop, so only a clock can tell what a group costs. The first launch of a
// kind starts with one group for each compute unit, waits for that piece, and sizes the next by its
// time. Later launches of that kind take the size that it found, and wait for nothing.
const (
	// pieceTime is what a piece should take. The shortest watchdog, Windows's, allows 50 times as
	// much, which is the margin for groups that cost more than those that were timed.
	pieceTime = 40 * time.Millisecond
	// pieceGrowth is how many times larger than the last a timed piece may be.
	pieceGrowth = 4
	// mostGroupsPerUnit bounds a piece however cheap its groups were, since other data may make
	// them costly. So many outlast the cost of a launch even if they only copy.
	mostGroupsPerUnit = 256
	// patience is the longest that a launch waits. The queue may be held by an event that the caller has yet to set.
	patience = time.Second
	// timingLife is how long a timing is believed, and mostTimings how many a kernel keeps.
	timingLife  = 10 * time.Second
	mostTimings = 256
)

// A cutter sizes the pieces of one kernel's launches.
type cutter struct {
	// least and most bound the groups in a piece, and are 0 without a watchdog.
	least, most int
	// items is the largest global size.
	items int

	mu      sync.Mutex
	timings map[launchKind]timing
}

// A launchKind is a hash of the orders of magnitude of a launch's numbers. One of them may be the
// depth of a product, or the count of a user's loop.
type launchKind uint64

type timing struct {
	piece int
	when  time.Time
}

func (d *Driver) newCutter() *cutter {
	if !d.target.Cut {
		return nil
	}
	c := &cutter{items: math.MaxInt, timings: map[launchKind]timing{}}
	for _, device := range d.context.Devices() {
		traits := device.Traits()
		if traits.MaxGlobalSize > 0 {
			c.items = int(min(int64(c.items), traits.MaxGlobalSize))
		}
		if traits.Watchdog {
			// OpenCLOn12 reports one compute unit for any GPU.
			c.least, c.most = max(d.target.Units, 8), mostGroupsPerUnit*max(d.target.Units, 32)
		}
	}
	return c
}

func kindOf(groups int, client []cl.RawArg, args *Args) launchKind {
	var kind launchKind
	add := func(n uint64) { kind = (kind ^ launchKind(bits.Len64(n)+3)/2) * 0x100000001b3 } // FNV, of powers of 4
	add(uint64(groups))
	for i := range args {
		add(args[i].Number)
	}
	for i := range client {
		for b := client[i].Bytes; len(b) > 0; b = b[min(4, len(b)):] {
			var word [4]byte
			copy(word[:], b)
			add(uint64(binary.LittleEndian.Uint32(word[:])))
		}
	}
	return kind
}

// known returns the size of piece that was found for a kind of launch, or 0.
func (c *cutter) known(kind launchKind) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t, ok := c.timings[kind]; ok && time.Since(t.when) < timingLife {
		return t.piece
	}
	return 0
}

func (c *cutter) remember(kind launchKind, piece int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.timings) >= mostTimings {
		clear(c.timings)
	}
	c.timings[kind] = timing{piece, time.Now()}
}

// fit returns how many groups take pieceTime, if so many took so long. They load the units evenly.
func (c *cutter) fit(groups int, took time.Duration) int {
	n := int(min(float64(groups)*float64(pieceTime)/float64(max(took, 1)), float64(c.most)))
	return max(n/c.least, 1) * c.least
}

// pieces is a launch of which the groups before next are queued.
type pieces struct {
	*Launcher
	kernel                  DriverKernel
	next, groups, groupSize int
}

// cut is Launch for a kernel with a cutter.
func (l *Launcher) cut(k DriverKernel, groups, groupSize int, args *Args) (err error) {
	c, p := k.cutter, pieces{Launcher: l, kernel: k, groups: groups, groupSize: groupSize}
	size := math.MaxInt
	if c.least > 0 && groups > c.least {
		kind := kindOf(groups, l.Client, args)
		if size = c.known(kind); size == 0 {
			if size, err = p.time(kind); err != nil {
				return err
			}
		}
	}
	for p.next < groups && err == nil {
		// A watchdog times all that is submitted together, so a piece of any weight goes alone.
		if err = p.queue(size); err == nil && groups > size/8 {
			err = l.Queue.Flush()
		}
	}
	return err
}

// queue queues the next piece, of at most size groups.
func (p *pieces) queue(size int) error {
	first, n := p.next, min(size, p.groups-p.next, p.kernel.cutter.items/p.groupSize)
	p.next += n
	if n == p.groups {
		return p.launch(p.kernel, cl.Global(n*p.groupSize).Local(p.groupSize))
	}
	return p.launch(p.kernel, cl.Global(n*p.groupSize, 1, 1).Local(p.groupSize, 1, 1).Offset(0, first, p.groups))
}

// time queues pieces one by one and waits for each, until they or its patience are at an end. It
// returns the size for those that are left.
func (p *pieces) time(kind launchKind) (int, error) {
	ctx := p.Context
	if ctx == nil {
		ctx = context.Background()
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()

	c := p.kernel.cutter
	size, found, slowest := c.least, c.least, c.most
	idle, err := p.await(ctx) // earlier work must not count
	for idle && p.next < p.groups {
		start, full := time.Now(), p.groups-p.next >= size
		if err := p.queue(size); err != nil {
			return 0, err
		}
		idle, err = p.await(ctx)
		took := time.Since(start)
		fit := c.fit(size, took)
		// A short piece's time is mostly that of waiting, and the first's may be that of loading the kernel.
		if took > pieceTime/2 && size > c.least {
			slowest = min(slowest, fit)
		}
		if full {
			found = fit
		}
		if idle {
			size *= pieceGrowth
		}
		size = min(size, fit)
	}
	if idle {
		c.remember(kind, min(found, slowest))
	}
	return size, err
}

// await reports whether the queue's work ended before the context did.
func (p *pieces) await(ctx context.Context) (bool, error) {
	marker, err := p.Queue.Marker()
	if err != nil {
		return false, err
	}
	defer marker.Close()
	if err = marker.Wait(ctx); err != nil && errors.Is(err, ctx.Err()) {
		return false, nil
	}
	return err == nil, err
}
