package cl_test

import (
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

func TestBufferTransfersCountInElements(t *testing.T) {
	q := cltest.Queue(t)
	a, b := upload(t, q, count[int16](8)), zeros[int16](t, q, 8)
	ok(t, b.Write(q, 1, []int16{-1, -2}))
	ok(t, b.Copy(q, 3, a, 5, 2))
	ok(t, b.Fill(q, 6, 2, 777))
	equal(t, download(t, q, b), []int16{0, -1, -2, 5, 6, 0, 777, 777})
	part := make([]int16, 2)
	ok(t, b.Read(q, 4, part))
	equal(t, part, []int16{6, 0})
}

func TestBufferRefusesRangesOutsideIt(t *testing.T) {
	q := cltest.Queue(t)
	b := zeros[float32](t, q, 4)
	refused(t, b.Read(q, 3, make([]float32, 2)), "2 elements from 3", "of 4")
	refused(t, b.Write(q, -1, make([]float32, 1)), "from -1")
	refused(t, b.Fill(q, 1, math.MaxInt, 0), "do not fit")
	refused(t, b.Copy(q, 0, b, 3, 2), "source")
	refused(t, failure(b.Map(q, 0, 5, cl.MapRead)), "do not fit")
	refused(t, failure(b.Map(q, 0, 4, 0)), "mode")
	refused(t, failure(b.Sub(2, 3)), "do not fit")
	is(t, b.Copy(q, 0, b, 1, 2), cl.MemCopyOverlap)
	refused(t, failure(cl.NewBuffer[int8](q.Context(), -1)), "negative")
	is(t, failure(cl.NewBuffer[float64](q.Context(), math.MaxInt/4)), cl.ErrOutOfMemory)
}

func TestElementsWithGoPointersAreRefused(t *testing.T) {
	c := cltest.Queue(t).Context()
	type named struct{ Tags [2]string }
	refused(t, failure(cl.NewBuffer[named](c, 1)), "string holds a Go pointer")
	refused(t, failure(cl.BufferFrom(c, []*int{nil})), "*int")
	refused(t, failure(cl.BufferOver(c, []any{1})), "Go pointer")
	refused(t, failure(cl.NewSVM[unsafe.Pointer](c, 1, cl.SVMCoarseGrainBuffer)), "Go pointer")
	refused(t, failure(cl.NewPipe[[]int](c, 1)), "Go pointer")
	refused(t, failure(cl.NewBuffer[struct{}](c, 1)), "no size")
}

func fillsWith[T comparable](t *testing.T, q *cl.Queue, value T) {
	t.Helper()
	for _, n := range []int{1, 2, 37} {
		b, want := zeros[T](t, q, n+3), make([]T, n+3)
		copy(want[2:], slices.Repeat([]T{value}, n))
		var done *cl.Event
		ok(t, b.Fill(q, 2, n, value, cl.Record(&done)))
		ok(t, done.Wait(t.Context()))
		ok(t, done.Close())
		equal(t, download(t, q, b), want)
	}
}

func TestFillTakesElementsOfAnySize(t *testing.T) {
	flags := cltest.Device(t).Info().QueueProperties & cl.OutOfOrder
	q := cltest.Queue(t, flags)
	fillsWith(t, q, complex(1.0, 2.0))
	fillsWith(t, q, [3]uint8{1, 2, 3})
	fillsWith(t, q, [3]float32{1, 2, 3})
	fillsWith(t, q, [3]float32{5, 5, 5})
	fillsWith(t, q, [32]float64{0: 1, 31: 2})
}

func TestFillPastTwoGibibytes(t *testing.T) {
	cltest.Full(t)
	q := cltest.Queue(t)
	const n = 1<<29 + 8
	b, err := cl.NewBuffer[uint32](q.Context(), n)
	if q.Device().Info().MaxMemAllocSize < 4*n {
		is(t, err, cl.ErrOutOfMemory)
		t.Skip(err)
	}
	cltest.Keep(b, err)(t)
	ok(t, b.Fill(q, 0, n, 0x01020304))
	for _, at := range []int{0, 1<<28 - 1, 1<<29 - 1, n - 2} {
		got := make([]uint32, 2)
		ok(t, b.Read(q, at, got))
		equal(t, got, []uint32{0x01020304, 0x01020304})
	}
}

func TestHostAccessFlagsAreEnforced(t *testing.T) {
	q := cltest.Queue(t)
	data := []int32{1, 2}
	hidden, readable, writable := upload(t, q, data, cl.HostNoAccess), upload(t, q, data, cl.HostReadOnly, cl.WriteOnly), upload(t, q, data, cl.HostWriteOnly|cl.AllocHost)
	refused(t, hidden.Read(q, 0, data), "HostNoAccess")
	refused(t, readable.Write(q, 0, data), "HostReadOnly")
	refused(t, failure(writable.Map(q, 0, 1, cl.MapReadWrite)), "HostWriteOnly")
	ok(t, writable.Write(q, 0, []int32{5}))
	ok(t, hidden.Copy(q, 1, writable, 0, 1))
	ok(t, readable.Copy(q, 0, hidden, 0, 2))
	equal(t, download(t, q, readable), []int32{1, 5})
	equal(t, readable.Flags(), cl.HostReadOnly|cl.WriteOnly)
	refused(t, failure(cl.NewBuffer[int32](q.Context(), 1, cl.ReadOnly, cl.WriteOnly)), "do not go together")
}

func TestSubBuffersShareMemoryAndOutliveTheirParent(t *testing.T) {
	q := cltest.Queue(t)
	step := q.Device().Info().MemBaseAddrAlign / 32
	whole := zeros[int32](t, q, 4*step)
	outer := cltest.Keep(whole.Sub(step, 3*step))(t)
	inner := cltest.Keep(outer.Sub(step, 2, cl.ReadOnly))(t)
	ok(t, inner.Write(q, 0, []int32{7, 8}))
	equal(t, download(t, q, whole)[2*step-1:2*step+3], []int32{0, 7, 8, 0})
	is(t, failure(whole.Sub(1, 1)), cl.MisalignedSubBufferOffset)
	is(t, whole.Copy(q, 2*step+1, inner, 0, 2), cl.MemCopyOverlap)
	refused(t, failure(inner.Sub(0, 1, cl.WriteOnly)), "ReadOnly", "WriteOnly")
	ok(t, whole.Close())
	ok(t, outer.Close())
	equal(t, download(t, q, inner), []int32{7, 8})
}

func TestMappingIsASliceThatOutlivesItsBuffer(t *testing.T) {
	q := cltest.Queue(t)
	b := upload(t, q, count[float32](6))
	m := cltest.Keep(b.Map(q, 2, 3, cl.MapReadWrite))(t)
	equal(t, m.Slice(), []float32{2, 3, 4})
	m.Slice()[1] = -1
	ok(t, m.Close())
	equal(t, m.Slice(), nil)

	m = cltest.Keep(b.Map(q, 0, 6, cl.MapRead))(t)
	ok(t, b.Close())
	ok(t, q.Close())
	runtime.GC()
	equal(t, m.Slice(), []float32{0, 1, 2, -1, 4, 5})
}

func TestBufferOverUsesTheSlice(t *testing.T) {
	q := cltest.Queue(t)
	data := count[uint32](1024)
	b := cltest.Keep(cl.BufferOver(q.Context(), data))(t)
	ok(t, b.Fill(q, 1, 2, 99))
	m := cltest.Keep(b.Map(q, 0, 4, cl.MapRead))(t)
	equal(t, &m.Slice()[0] == &data[0], true)
	equal(t, data[:4], []uint32{0, 99, 99, 3})
}

func TestAsyncTransfersThroughPinnedMemory(t *testing.T) {
	q := cltest.Queue(t)
	const n = 1 << 12
	b, pinned := zeros[int64](t, q, n), cltest.Keep(cl.NewPinned[int64](q, n))(t)
	written := cltest.Keep(b.WriteAsync(q, 0, count[int64](n)))(t)
	read := cltest.Keep(b.ReadAsync(q, 0, pinned.Slice(), written))(t)
	ok(t, cl.WaitAll(t.Context(), written, read))
	equal(t, slices.Equal(pinned.Slice(), count[int64](n)), true)
}

func TestAsyncWriteKeepsADroppedSliceAlive(t *testing.T) {
	q := cltest.Queue(t)
	const n = 1 << 14
	b, gate := zeros[int32](t, q, n), cltest.Keep(q.Context().NewUserEvent())(t)
	written, err := b.WriteAsync(q, 0, count[int32](n), gate.Event)
	ok(t, err)
	ok(t, written.Close())
	for range 8 {
		runtime.GC()
		garbage = slices.Repeat([]int32{-1}, n)
	}
	ok(t, gate.Complete())
	equal(t, slices.Equal(download(t, q, b), count[int32](n)), true)
}

var garbage []int32

func TestBlockIsNotReusedUnderAQueuedKernel(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, `kernel void sum(global int *out, global const int *in) { *out = in[0] + in[1] + in[2]; }`), "sum")
	in, out := upload(t, q, []int32{1, 2, 3}), zeros[int32](t, q, 1)
	gate := cltest.Keep(q.Context().NewUserEvent())(t)
	ok(t, k.Launch(q, cl.Global(1), out, in, cl.After(gate.Event)))
	ok(t, in.Close())
	ok(t, upload(t, q, []int32{9, 9, 9}).Fill(q, 0, 3, 9))
	ok(t, gate.Complete())
	equal(t, download(t, q, out), []int32{6})
}

func TestRectangularCopies(t *testing.T) {
	q := cltest.Queue(t)
	cube := upload(t, q, count[int16](3*4*5)) // 3 slices of 4 rows of 5
	inside := cl.Rect{X: 1, Y: 2, Z: 1, RowPitch: 5, SlicePitch: 20}
	got := make([]int16, 8)
	ok(t, cube.ReadRect(q, inside, got, cl.Rect{}, []int{2, 2, 2}))
	equal(t, got, []int16{31, 32, 36, 37, 51, 52, 56, 57})

	grid := zeros[int16](t, q, 12) // 3 rows of 4
	ok(t, grid.WriteRect(q, cl.Rect{X: 2, Y: 1, RowPitch: 4}, got, cl.Rect{X: 1, RowPitch: 4}, []int{2, 2}))
	ok(t, grid.CopyRect(q, cl.Rect{RowPitch: 4}, cube, inside, []int{1, 2}))
	equal(t, download(t, q, grid), []int16{31, 0, 0, 0, 36, 0, 32, 36, 0, 0, 52, 56})

	written := cltest.Keep(grid.WriteRectAsync(q, cl.Rect{X: 1, RowPitch: 4}, []int16{1, 2, 3}, cl.Rect{}, []int{1, 3}))(t)
	read := cltest.Keep(grid.ReadRectAsync(q, cl.Rect{RowPitch: 4}, got, cl.Rect{}, []int{2, 3}, written))(t)
	ok(t, read.Wait(t.Context()))
	equal(t, got[:6], []int16{31, 1, 36, 2, 0, 3})

	// Two columns of one buffer interleave without overlapping.
	ok(t, grid.CopyRect(q, cl.Rect{X: 3, RowPitch: 4}, grid, cl.Rect{X: 1, RowPitch: 4}, []int{1, 3}))
	equal(t, download(t, q, grid), []int16{31, 1, 0, 1, 36, 2, 32, 2, 0, 3, 52, 3})
	is(t, grid.CopyRect(q, cl.Rect{Y: 1, RowPitch: 4}, grid, cl.Rect{X: 1, RowPitch: 4}, []int{2, 2}), cl.MemCopyOverlap)

	refused(t, cube.ReadRect(q, inside, got, cl.Rect{}, []int{5, 1}), "wider than a row of 5")
	refused(t, cube.ReadRect(q, inside, got, cl.Rect{}, []int{1, 3}), "higher than a slice")
	refused(t, cube.ReadRect(q, inside, got, cl.Rect{}, []int{1, 1, 3}), "buffer", "past the 60")
	refused(t, cube.ReadRect(q, inside, got[:7], cl.Rect{}, []int{2, 2, 2}), "slice", "past the 7")
	refused(t, cube.ReadRect(q, cl.Rect{Z: math.MaxInt}, got, cl.Rect{}, []int{2, 2}), "past the 60")
	refused(t, cube.ReadRect(q, inside, got, cl.Rect{}, nil), "one to three")
	ok(t, cube.ReadRect(q, inside, nil, cl.Rect{}, []int{2, 0}))
}

// An array lends a part of a buffer, as a pooled array does.
type array struct {
	block       *cl.Buffer[byte]
	queue       *cl.Queue
	offset, len int
	loans       int
}

func (a *array) Borrow() (cl.Region, error) {
	a.loans++
	return cl.Region{Buffer: a.block, Offset: a.offset, Len: a.len, Elem: reflect.TypeFor[int32](), Queue: a.queue, Release: func() { a.loans-- }}, nil
}

func TestAnyMemoryCanBeViewedAndLaunchedOn(t *testing.T) {
	q := cltest.Queue(t)
	step := q.Device().Info().MemBaseAddrAlign / 32
	block := upload(t, q, count[int32](2*step))
	a := &array{block: block.Bytes(), queue: q, offset: step, len: 2}
	k := kernel(t, build(t, q, addSource), "add")

	// The kernel, on a queue of its own, must run between the owner's two commands.
	other, gate := cltest.Keep(q.Context().NewQueue(nil))(t), cltest.Keep(q.Context().NewUserEvent())(t)
	ok(t, block.Fill(q, step, 1, 500, cl.After(gate.Event)))
	ok(t, k.Launch(other, cl.Global(2), a, a, 1000))
	ok(t, gate.Complete())
	equal(t, download(t, q, block)[step-1:step+3], []int32{int32(step - 1), 1500, int32(step + 1001), int32(step + 2)})
	equal(t, a.loans, 0)

	view := cltest.Keep(cl.View[uint16](a))(t)
	equal(t, download(t, q, view), []uint16{1500, 0, uint16(step + 1001), 0})
	equal(t, a.loans, 1)
	ok(t, view.Close())
	refused(t, failure(cl.View[[3]byte](a)), "whole number")
	a.offset = 1
	is(t, k.Launch(q, cl.Global(2), a, a, 0), cl.MisalignedSubBufferOffset)
	a.len = 2 * step
	refused(t, failure(cl.View[byte](a)), "not inside")
	equal(t, a.loans, 0)

	bytes := cltest.Keep(cl.View[byte](block))(t)
	ok(t, block.Close())
	equal(t, download(t, q, bytes)[:5], []byte{0, 0, 0, 0, 1})
}

func BenchmarkTransfer(b *testing.B) {
	q := cltest.Queue(b)
	const n = 16 << 20
	buffer := zeros[byte](b, q, n)
	for name, host := range map[string][]byte{"go": make([]byte, n), "pinned": cltest.Keep(cl.NewPinned[byte](q, n))(b).Slice()} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(n)
			for b.Loop() {
				ok(b, buffer.Write(q, 0, host))
			}
		})
	}
}

func TestRegionsOverlapThroughSubBuffers(t *testing.T) {
	q := cltest.Queue(t)
	step := q.Device().Info().MemBaseAddrAlign / 32
	whole := upload(t, q, make([]int32, 2*step))
	region := func(b *cl.Buffer[int32]) cl.Region {
		r, err := b.Borrow()
		ok(t, err)
		t.Cleanup(r.Release)
		return r
	}
	first, second := region(cltest.Keep(whole.Sub(0, step))(t)), region(cltest.Keep(whole.Sub(step, step))(t))
	got := []bool{second.Overlaps(region(whole)), first.Overlaps(second), first.Overlaps(region(upload(t, q, []int32{1}))), first.Overlaps(cl.Region{})}
	equal(t, got, []bool{true, false, false, false})
}

func TestRectangularCopiesReachSubBuffers(t *testing.T) {
	q := cltest.Queue(t)
	whole, other := upload(t, q, count[int32](4096)), zeros[int32](t, q, 4)
	a, b := cltest.Keep(whole.Sub(1024, 6))(t), cltest.Keep(whole.Sub(2048, 6))(t)
	right, size := cl.Rect{X: 1, RowPitch: 3}, []int{2, 2}
	ok(t, other.CopyRect(q, cl.Rect{}, a, right, size))
	equal(t, download(t, q, other), []int32{1025, 1026, 1028, 1029})
	ok(t, b.CopyRect(q, right, other, cl.Rect{}, size))
	equal(t, download(t, q, whole)[2048:2055], []int32{2048, 1025, 1026, 2051, 1028, 1029, 2054})
}
