package stream

import (
	"context"
	"fmt"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/compile/chunked"
	"github.com/clove/clove/internal/engine"
	"github.com/clove/clove/internal/handle"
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
// there would wait for the kernels before it. The bus uses the engine's queue for each direction,
// and orders them by events.
//
// If the engine has no [engine.Bus], transfers go through nd, and overlap only reading and writing.
type bus struct {
	dev            *nd.Device
	engine         engine.Bus
	counters       *engine.Counters
	main, up, down *cl.Queue
}

func openBus(dev *nd.Device) (b bus, err error) {
	e := (*handle.Device)(dev).Engine()
	b = bus{dev: dev, engine: e.Bus(), counters: e.Counters()}
	if b.engine != nil {
		b.main = e.OpenCL().Queue()
		b.up, b.down, err = b.engine.Queues()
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
	if bytes > cap(m.data) {
		b.recycle(*m)
		*m = hostMemory{}
		if b.engine != nil {
			m.pinned, err = b.engine.Pinned(roomy(bytes))
		}
		if m.data = m.pinned.Slice(); m.pinned == nil && err == nil {
			m.data, err = engine.MakeSlice[byte](roomy(bytes))
		}
		if err != nil {
			return nil, b.named(err)
		}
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
	if b.engine == nil {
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
	b.counters.Uploaded.Add(int64(len(data)))
	return b.named(b.up.Flush())
}

// mark makes the slot wait for the kernels that are queued.
func (b *bus) mark(s *slot) (err error) {
	if b.engine == nil {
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
	if b.engine == nil {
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
	b.counters.Downloaded.Add(int64(len(data)))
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

// release frees the slots' memory on the device.
func (b *bus) release(slots []slot) {
	for i := range slots {
		s := &slots[i]
		if s.pending != nil {
			b.abandon(s.pending, s.in, s.out)
			s.in, s.out = hostMemory{}, hostMemory{}
		}
		_, _ = s.staging.Close(), s.result.Close()
		*s = slot{in: s.in, out: s.out}
	}
}

// abandon leaves a command to end by itself, since it may be behind a kernel that never does.
func (b *bus) abandon(command *cl.Event, in, out hostMemory) {
	// The pool knows of no queue but the device's own, so later work there must wait.
	if b.main.Barrier(cl.After(command)) != nil {
		<-command.Done()
	}
	go func() {
		<-command.Done()
		_ = command.Close()
		b.recycle(in, out)
	}()
}

func (b *bus) recycle(memories ...hostMemory) {
	for _, m := range memories {
		if m.pinned != nil {
			b.engine.Recycle(m.pinned)
		}
	}
}
