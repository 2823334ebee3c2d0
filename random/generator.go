package random

import (
	"math/rand/v2"
	"sync"
)

// Generator is a counter-based generator: a key, and a 128-bit count of the
// blocks used so far. It belongs to no device and owns no device memory. The zero
// Generator equals New(0).
//
// It is safe from many goroutines, but then their order decides who gets which
// values. To stay repeatable, give each a [Generator.Substream].
type Generator struct {
	mu     sync.Mutex
	stream Stream
	// half says that Uint64 has used the first half of the block at the counter.
	half bool
	rest uint64 // the other half
}

var _ rand.Source = (*Generator)(nil)

// New returns a Philox4x32-10 generator. All seeds are equally good.
func New(seed uint64) *Generator { return &Generator{stream: Stream{key: split(seed, 0)}} }

// NewThreefry returns a Threefry4x32-20 generator. It needs no multiplications,
// but is slower than Philox on most devices.
func NewThreefry(seed uint64) *Generator {
	return &Generator{stream: Stream{key: split(seed, 0), algorithm: threefryAlgorithm}}
}

// NewUnseeded returns a Philox generator whose values differ in every run. To be
// able to repeat a run, keep its [Generator.MarshalText].
func NewUnseeded() *Generator { return New(rand.Uint64()).Substream(rand.Uint64()) }

// Substream returns an independent generator, the same one for the same id,
// however much has been drawn from g; only a [Generator.Skip] past a multiple of
// 2⁶⁴ blocks changes it. It leaves g as it is. A substream can have substreams of
// its own.
func (g *Generator) Substream(id uint64) *Generator {
	g.mu.Lock()
	defer g.mu.Unlock()
	return &Generator{stream: substream(g.stream, id)}
}

// Skip moves ahead by high·2⁶⁴ + low blocks, in constant time. A block makes four
// elements of 32 bits or fewer, or two of 64.
func (g *Generator) Skip(high, low uint64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stream.counter = g.stream.counter.plus(high, low)
	g.moveTo(g.stream, g.half)
}

func (g *Generator) moveTo(s Stream, half bool) {
	b := block(s, 0)
	g.stream, g.half, g.rest = s, half, join(b.z, b.w)
}

// Reserve sets aside the next blocks for a kernel of your own, and moves past them.
func (g *Generator) Reserve(blocks uint64) Stream {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.half {
		g.stream.counter, g.half = g.stream.counter.plus(0, 1), false
	}
	s := g.stream
	g.stream.counter = s.counter.plus(0, blocks)
	return s
}

// Uint64 returns the next 64 bits, as [Bits] would. It makes g a source for
// math/rand/v2: rand.New(g).
func (g *Generator) Uint64() uint64 {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.half {
		g.stream.counter, g.half = g.stream.counter.plus(0, 1), false
		return g.rest
	}
	b := block(g.stream, 0)
	g.half, g.rest = true, join(b.z, b.w)
	return join(b.x, b.y)
}
