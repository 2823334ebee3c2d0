package stream

import (
	"context"
	"errors"
	"fmt"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/bridge"
	"github.com/clove/clove/internal/chunked"
	"github.com/clove/clove/nd"
)

// slot is the memory of one chunk on its way.
type slot struct {
	chunk           *chunked.Chunk
	in, out         hostMemory
	staging, result *nd.Array
	// pending, if not nil, is what the slot's next stage must wait for.
	pending *cl.Event
}

type hostMemory struct {
	data   []byte
	pinned *cl.Mapping[byte]
}

// bus moves chunks to and from a device. A device's own queue is in order, so a transfer
// there would wait for the kernels before it. The bus has a queue for each direction, and orders
// them by events.
//
// It has none for the host engine, or for a remote device, whose waits only package nd can
// abandon safely. Their transfers go through nd, and overlap only reading and writing.
type bus struct {
	dev            *nd.Device
	main, up, down *cl.Queue
}

func openBus(dev *nd.Device) (bus, error) {
	b := bus{dev: dev}
	q, err := dev.Queue()
	if errors.Is(err, errors.ErrUnsupported) || err == nil && q.Device().Traits().Remote {
		return b, nil
	}
	if err != nil {
		return b, err
	}
	b.main = q
	if b.up, err = q.Context().NewQueue(q.Device()); err != nil {
		return b, b.named(err)
	}
	if b.down, err = q.Context().NewQueue(q.Device()); err != nil {
		_ = b.up.Close()
	}
	return b, b.named(err)
}

func (b *bus) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", b.dev, err)
}

// roomy leaves room for later chunks that are a little larger.
func roomy(bytes int) int { return bytes + bytes/64 }

// reserve gives host memory a length. For a card it is pinned, which the bus reads directly.
func (b *bus) reserve(m *hostMemory, bytes int) (_ []byte, err error) {
	switch {
	case bytes <= cap(m.data):
	case b.main == nil || b.main.Device().Traits().UnifiedMemory:
		m.data = make([]byte, roomy(bytes))
	default:
		_ = m.pinned.Close()
		*m = hostMemory{}
		if m.pinned, err = cl.NewPinned[byte](b.up, roomy(bytes)); err != nil {
			return nil, b.named(err)
		}
		m.data = m.pinned.Slice()
	}
	m.data = m.data[:bytes]
	return m.data, nil
}

// upload starts to copy data to the slot's staging array.
func (b *bus) upload(ctx context.Context, s *slot, data []byte) (err error) {
	if s.staging.Size() < len(data) {
		_ = s.staging.Close()
		if s.staging, err = nd.Empty(b.dev, nd.Uint8, len(data)); err != nil {
			return err
		}
		// Memory from the pool may still be in use by work on the device's own queue.
		if err := b.dev.Wait(ctx); err != nil {
			return err
		}
	}
	if b.main == nil {
		return nd.WriteBytes(ctx, s.staging.Slice(":?", len(data)), data)
	}
	region, err := s.staging.Borrow()
	if err != nil {
		return err
	}
	defer region.Release()
	if s.pending, err = region.Buffer.WriteAsync(b.up, 0, data); err != nil {
		return b.named(err)
	}
	bridge.Count(b.dev, len(data), 0)
	return b.named(b.up.Flush())
}

// mark makes the slot wait for the kernels that are queued.
func (b *bus) mark(s *slot) (err error) {
	if b.main == nil {
		return nil
	}
	if s.pending, err = b.main.Marker(); err != nil {
		return b.named(err)
	}
	return b.named(b.main.Flush())
}

// download starts to copy the slot's result to its host memory, after the kernels that are queued.
func (b *bus) download(ctx context.Context, s *slot) error {
	data, err := b.reserve(&s.out, s.result.Size()*s.result.DType().Size())
	if err != nil {
		return err
	}
	if b.main == nil {
		return nd.ReadBytes(ctx, b.dev, data, s.result)
	}
	region, err := s.result.Borrow()
	if err != nil {
		return err
	}
	defer region.Release()
	if err := b.mark(s); err != nil {
		return err
	}
	computed := s.pending
	defer computed.Close()
	if s.pending, err = region.Buffer.ReadAsync(b.down, 0, data, computed); err != nil {
		return b.named(err)
	}
	bridge.Count(b.dev, 0, len(data))
	return b.named(b.down.Flush())
}

func (b *bus) await(ctx context.Context, s *slot) error {
	event := s.pending
	if event == nil {
		return ctx.Err()
	}
	err := event.Wait(ctx)
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	s.pending = nil
	_ = event.Close()
	return b.named(err)
}

// release frees the slots' memory on the device. After a failure it first waits for the few
// transfers that are under way, since the pool knows of no queue but the device's own.
func (b *bus) release(slots []slot) {
	if b.main != nil {
		_, _ = b.up.Finish(), b.down.Finish()
	}
	for i := range slots {
		s := &slots[i]
		_, _, _ = s.pending.Close(), s.staging.Close(), s.result.Close()
		*s = slot{in: s.in, out: s.out}
	}
}

func (b *bus) close(slots []slot) {
	for i := range slots {
		_, _ = slots[i].in.pinned.Close(), slots[i].out.pinned.Close()
	}
	if b.main != nil {
		_ = b.up.Finish() // closing pinned memory queues its unmapping
	}
	_, _ = b.up.Close(), b.down.Close()
}
