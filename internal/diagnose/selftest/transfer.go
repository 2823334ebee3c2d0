package selftest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/clove/clove/cl"
)

// transfer makes a check of commands that the host gives. Its reproducer can only list them.
func transfer[T number](area, name, steps string, run func(s *session) (got, want []T, err error)) check {
	return check{area: area, name: name, run: func(s *session) error {
		reproducer := comment(steps)
		if name == "map" || name == "events" {
			reproducer += kernelText("increment")
		}
		s.attempt("testing "+name, reproducer)
		got, want, err := run(s)
		if err != nil {
			return err
		}
		f := compare("element", got, want, 0)
		if f == nil {
			return nil
		}
		f.Reproducer = f.verdict() + reproducer
		s.report(*f)
		if got, want, err = run(s); err == nil {
			f.Reproduced = !slices.Equal(got, want)
			s.report(*f)
		}
		return err
	}}
}

// inOrder runs steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// onBuffer gives edit a buffer of 0, 1, 2 and so on, and a slice to which it does the same.
func onBuffer[T number](n int, edit func(s *session, b *cl.Buffer[T], model []T) error) func(*session) (got, want []T, err error) {
	return func(s *session) (got, want []T, err error) {
		want = tabulate(n, func(i int) T { return T(i) })
		b, err := upload(s, want)
		if err == nil {
			err = edit(s, b, want)
		}
		if err == nil {
			got, err = download(s, b)
		}
		return got, want, err
	}
}

func negatives(n int) []int32 { return tabulate(n, func(i int) int32 { return int32(-1 - i) }) }

func transferChecks() []check {
	const area, n = "transfers", 1 << 16
	start := fmt.Sprintf("In a buffer of the %d ints 0, 1, 2, ...: ", n)
	return []check{
		transfer(area, "unaligned", "In a buffer of 4099 bytes 0, 1, 2, ...: write 1001 bytes at 3, copy 777 from 1 to 2049, and read 5 at 1000 to write them at 4093.",
			onBuffer(4099, func(s *session, b *cl.Buffer[uint8], model []uint8) error {
				data, few := tabulate(1001, func(i int) uint8 { return uint8(7 * i) }), make([]uint8, 5)
				copy(model[3:], data)
				copy(model[2049:], model[1:778])
				copy(model[4093:], model[1000:1005])
				return inOrder(
					func() error { return b.Write(s.queue, 3, data) },
					func() error { return b.Copy(s.queue, 2049, b, 1, 777) },
					func() error { return b.Read(s.queue, 1000, few) },
					func() error { return b.Write(s.queue, 4093, few) })
			})),
		transfer(area, "large", "Make a buffer of the ints 0, 1, 2, ..., of 64 MiB or a quarter of the limit, and write all but its ends from pinned memory.", largeTransfer),
		transfer(area, "fill", "In a buffer of 4096 bytes 0, 1, 2, ...: fill three elements each with patterns of 1, 2, 4, 16 and 128 bytes.",
			onBuffer(4096, func(s *session, b *cl.Buffer[uint8], model []uint8) error {
				return errors.Join(fill[[1]byte](s, b, model, 1), fill[[2]byte](s, b, model, 5), fill[[4]byte](s, b, model, 7),
					fill[[16]byte](s, b, model, 9), fill[[128]byte](s, b, model, 11))
			})),
		transfer(area, "rectangle", start+"with rows of 32 and slices of 1024, write a block of 5 x 3 x 2 at (1, 2, 3), and copy it to (20, 9, 7).",
			onBuffer(n, func(s *session, b *cl.Buffer[int32], model []int32) error {
				size, block, back := []int{5, 3, 2}, negatives(30), make([]int32, 30)
				from, to := cl.Rect{X: 1, Y: 2, Z: 3, RowPitch: 32, SlicePitch: 1024}, cl.Rect{X: 20, Y: 9, Z: 7, RowPitch: 32, SlicePitch: 1024}
				for i, v := range block {
					for _, r := range []cl.Rect{from, to} {
						model[r.X+i%5+32*(r.Y+i/5%3)+1024*(r.Z+i/15)] = v
					}
				}
				copy(model, block)
				return inOrder(
					func() error { return b.WriteRect(s.queue, from, block, cl.Rect{}, size) },
					func() error { return b.CopyRect(s.queue, to, b, from, size) },
					func() error { return b.ReadRect(s.queue, to, back, cl.Rect{}, size) },
					func() error { return b.Write(s.queue, 0, back) })
			})),
		transfer(area, "sub_buffer", start+"make a sub-buffer from 16384, write 100 ints at 5 in it, and fill 50 at 200.",
			onBuffer(n, func(s *session, b *cl.Buffer[int32], model []int32) error {
				const origin = n / 4
				part, err := b.Sub(origin, 1000)
				if err != nil {
					return err
				}
				s.own(part)
				copy(model[origin+5:], negatives(100))
				copy(model[origin+200:], slices.Repeat([]int32{-9}, 50))
				return errors.Join(part.Write(s.queue, 5, negatives(100)), part.Fill(s.queue, 200, 50, -9))
			})),
		transfer(area, "map", start+"run the kernel, double 1000 ints at 33 through a mapping, overwrite 500 at 5001 through another, and run it again.",
			onBuffer(n, mapTransfer)),
		transfer(area, "events", start+"write it on one queue, run the kernel on another, and copy its first half to its second on the first, each after the last one's event.",
			onBuffer(n, eventTransfer)),
	}
}

func largeTransfer(s *session) (got, want []int32, err error) {
	n := int(min(64<<20, s.info.MaxMemAllocSize/4) / 4)
	return onBuffer(n, func(s *session, b *cl.Buffer[int32], model []int32) error {
		pinned, err := cl.NewPinned[int32](s.queue, n-2)
		if err != nil {
			return err
		}
		s.own(pinned)
		data := pinned.Slice()
		for i := range data {
			data[i], model[1+i] = int32(-i), int32(-i)
		}
		return b.Write(s.queue, 1, data)
	})(s)
}

// fill sets three patterns, from number at.
func fill[P [1]byte | [2]byte | [4]byte | [16]byte | [128]byte](s *session, b *cl.Buffer[uint8], model []uint8, at int) error {
	view, err := cl.View[P](b)
	if err != nil {
		return err
	}
	s.own(view)
	var pattern P
	for i := range 3 * len(pattern) {
		pattern[i%len(pattern)] = byte(255 - i%len(pattern))
		model[at*len(pattern)+i] = pattern[i%len(pattern)]
	}
	return view.Fill(s.queue, at, 3, pattern)
}

// incrementer returns a function that adds one to every element of a buffer and of its model.
func incrementer(s *session, b *cl.Buffer[int32], model []int32) (func(q *cl.Queue, options ...any) error, error) {
	k, err := s.build(kernelText("increment"), "test")
	if err != nil {
		return nil, err
	}
	s.own(k)
	return func(q *cl.Queue, options ...any) error {
		for i := range model {
			model[i]++
		}
		return k.Launch(q, cl.Global(b.Len()).Local(s.group(k, 64)), append([]any{b}, options...)...)
	}, nil
}

func mapTransfer(s *session, b *cl.Buffer[int32], model []int32) error {
	increment, err := incrementer(s, b, model)
	if err != nil {
		return err
	}
	edit := func(offset, n int, mode cl.MapMode, change func(data []int32)) error {
		mapped, err := b.Map(s.queue, offset, n, mode)
		if err != nil {
			return err
		}
		change(mapped.Slice())
		change(model[offset:][:n])
		return mapped.Close()
	}
	double := func(data []int32) {
		for i := range data {
			data[i] *= 2
		}
	}
	return inOrder(
		func() error { return increment(s.queue) },
		func() error { return edit(33, 1000, cl.MapReadWrite, double) },
		func() error {
			return edit(5001, 500, cl.MapOverwrite, func(data []int32) { copy(data, negatives(500)) })
		},
		func() error { return increment(s.queue) })
}

func eventTransfer(s *session, b *cl.Buffer[int32], model []int32) error {
	increment, err := incrementer(s, b, model)
	if err != nil {
		return err
	}
	other, err := s.context.NewQueue(nil)
	if err != nil {
		return err
	}
	s.own(other)
	data, half := negatives(len(model)), len(model)/2
	copy(model, data)
	written, err := b.WriteAsync(s.queue, 0, data)
	if err != nil {
		return err
	}
	s.own(written)
	var computed *cl.Event
	if err := errors.Join(s.queue.Flush(), increment(other, cl.After(written), cl.Record(&computed)), other.Flush()); err != nil {
		return err
	}
	s.own(computed)
	copy(model[half:], model[:half])
	return b.Copy(s.queue, half, b, 0, half, cl.After(computed))
}
