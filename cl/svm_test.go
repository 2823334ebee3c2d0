package cl_test

import (
	"slices"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

func newSVM[T any](t *testing.T, q *cl.Queue, n int, kind cl.SVMCapabilities) *cl.SVM[T] {
	t.Helper()
	s, err := cl.NewSVM[T](q.Context(), n, kind)
	needs(t, q.Device().Info().SVMCapabilities&kind == kind, err)
	return cltest.Keep(s, nil)(t)
}

func TestCoarseSVMThroughMapsAndCommands(t *testing.T) {
	q := cltest.Queue(t)
	a, b := newSVM[int32](t, q, 6, cl.SVMCoarseGrainBuffer), newSVM[int32](t, q, 6, cl.SVMCoarseGrainBuffer)
	m := cltest.Keep(a.Map(q, 0, 6, cl.MapOverwrite))(t)
	copy(m.Slice(), count[int32](6))
	ok(t, m.Close())
	ok(t, b.Fill(q, 0, 6, -1))
	ok(t, b.Write(q, 0, []int32{9}))
	ok(t, b.Copy(q, 1, a, 4, 2))
	ok(t, b.Migrate(q, 0))
	tail, err := b.Sub(3, 2)
	ok(t, err)
	k := kernel(t, build(t, q, addSource), "add")
	ok(t, k.Launch(q, cl.Global(2), tail, a, 100))
	ok(t, a.Close()) // while the kernel may still read it
	got := make([]int32, 6)
	ok(t, b.Read(q, 0, got))
	equal(t, got, []int32{9, 4, 5, 100, 101, -1})

	is(t, k.Launch(q, cl.Global(2), b, a, 1), cl.ErrClosed)
	is(t, b.Copy(q, 4, tail, 0, 2), cl.MemCopyOverlap)
	refused(t, b.Read(q, 1, got), "do not fit")
	refused(t, failure(b.Slice()), "coarse-grained")
	refused(t, k.Launch(q, cl.Global(1), newSVM[float32](t, q, 1, cl.SVMCoarseGrainBuffer), b, 1), "int* out", "SVM[float32]")

	odd := newSVM[[3]int16](t, q, 5, cl.SVMCoarseGrainBuffer)
	ok(t, odd.Fill(q, 0, 5, [3]int16{1, 2, 3}))
	equal(t, cltest.Keep(odd.Map(q, 0, 5, cl.MapRead))(t).Slice(), slices.Repeat([][3]int16{{1, 2, 3}}, 5))
}

func TestFineSVMIsASlice(t *testing.T) {
	q := cltest.Queue(t)
	s := newSVM[int32](t, q, 3, cl.SVMFineGrainBuffer)
	data, err := s.Slice()
	ok(t, err)
	copy(data, []int32{1, 2, 3})
	ok(t, kernel(t, build(t, q, addSource), "add").Launch(q, cl.Global(3), s, s, 10))
	ok(t, q.Finish())
	equal(t, data, []int32{11, 12, 13})
}

func TestKernelFollowsAPointerIntoSVM(t *testing.T) {
	q := cltest.Queue(t)
	target, out := newSVM[int32](t, q, 2, cl.SVMCoarseGrainBuffer), zeros[int32](t, q, 1)
	ok(t, target.Write(q, 0, []int32{5, 6}))
	k := kernel(t, build(t, q, `kernel void follow(global int *out, global const ulong *link) { *out = ((global int *)*link)[1]; }`), "follow")
	link := upload(t, q, []uint64{uint64(target.Address())})
	ok(t, k.UseSVM(target))
	ok(t, target.Close()) // the kernel keeps it
	ok(t, k.Launch(q, cl.Global(1), out, link))
	equal(t, download(t, q, out), []int32{6})
}

func TestPipeCarriesPacketsBetweenKernels(t *testing.T) {
	q := cltest.Queue(t)
	pipe, err := cl.NewPipe[int32](q.Context(), 16)
	needs(t, q.Device().Info().PipeSupport, err)
	defer pipe.Close()
	p := build(t, q, `
kernel void produce(write_only pipe int out) { int x = get_global_id(0); write_pipe(out, &x); }
kernel void consume(read_only pipe int in, global int *out) { int x = -1; read_pipe(in, &x); out[get_global_id(0)] = x; }`, cl.Flags("-cl-std=CL2.0"))
	produce, out := kernel(t, p, "produce"), zeros[int32](t, q, 8)
	again := cltest.Keep(cl.PipeFromHandle[int32](q.Context(), pipe.Handle()))(t)
	equal(t, again.Cap(), 16)
	ok(t, produce.Launch(q, cl.Global(8), pipe))
	ok(t, kernel(t, p, "consume").Launch(q, cl.Global(8), again, out))
	equal(t, slices.Sorted(slices.Values(download(t, q, out))), count[int32](8))
	refused(t, produce.Launch(q, cl.Global(1), out), "pipe int out", "Buffer[int32]")
	refused(t, produce.Launch(q, cl.Global(1), cltest.Keep(cl.NewPipe[float64](q.Context(), 1))(t)), "Pipe[float64]")
}
