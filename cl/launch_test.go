package cl_test

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/x448/float16"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

func TestScalarsAreConvertedOrRefusedByName(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, `
kernel void keep(global long *out, global float *real, float scale, int count, ushort width, ulong big, char flag) {
  *real = scale;
  out[0] = count; out[1] = width; out[2] = big; out[3] = flag;
}`), "keep")
	out, scale := zeros[int64](t, q, 4), zeros[float32](t, q, 1)
	launch := func(args ...any) error { return k.Launch(q, cl.Global(1), append([]any{out, scale}, args...)...) }
	ok(t, launch(3, -4.0, 65535, uint64(math.MaxUint64), true))
	equal(t, download(t, q, scale), []float32{3})
	equal(t, download(t, q, out), []int64{-4, 65535, -1, 1})

	refused(t, launch(3, 2.5, 1, 1, 1), "kernel keep, argument 4 (int count)", "2.5")
	refused(t, launch(3, 1, 70000, 1, 1), "ushort width", "70000")
	refused(t, launch(3, 1, 1, -1, 1), "ulong big", "-1")
	refused(t, launch(3, 1, 1, 0x1p64, 1), "ulong big", "range")
	refused(t, launch(3, 1, 1, 1, uint8(128)), "char flag", "128")
	refused(t, launch(3, math.NaN(), 1, 1, 1), "count", "NaN")
	refused(t, launch(1e39, 1, 1, 1, 1), "float scale", "range")
	refused(t, launch(1i, 1, 1, 1, 1), "scale", "complex128")
	refused(t, launch(true, 1, 1, 1, 1), "scale", "bool")
	refused(t, launch(float16.Fromfloat32(1), 1, 1, 1, 1), "scale", "Float16")
	refused(t, launch("3", 1, 1, 1, 1), "scale", "string")
	refused(t, launch(nil, 1, 1, 1, 1), "scale", "nil")
	refused(t, launch(scale, 1, 1, 1, 1), "scale", "Buffer[float32]")
	refused(t, launch(1, 1), "4 arguments for 7 parameters", "ushort width")
}

func TestPointersAreCheckedBySpaceAndType(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, `
kernel void blur(global float *dst, global const float4 *src, constant half *gain, local int *tile, global void *extra) {
  size_t i = get_local_id(0);
  tile[i] = src[i].y;
  barrier(CLK_LOCAL_MEM_FENCE);
  dst[i] = tile[1 - i] * vload_half(0, gain) + (extra == 0);
}`), "blur")
	dst, gain := zeros[float32](t, q, 2), upload(t, q, []float16.Float16{float16.Fromfloat32(0.5)})
	good := []any{dst, upload(t, q, count[float32](8)), gain, cl.Local[int32](2), nil}
	with := func(i int, arg any) error {
		args := slices.Clone(good)
		args[i] = arg
		return k.Launch(q, cl.Global(2).Local(2), args...)
	}
	ok(t, with(4, nil))
	equal(t, download(t, q, dst), []float32{3.5, 1.5})
	ok(t, with(1, upload(t, q, []cl.Vec4[float32]{{0, 2}, {0, 4}})))
	equal(t, download(t, q, dst), []float32{3, 2})

	equal(t, with(0, zeros[float64](t, q, 2)).Error(), "cl: kernel blur, argument 1 (global float* dst): got Buffer[float64]")
	refused(t, with(0, zeros[int32](t, q, 2)), "Buffer[int32]")
	refused(t, with(0, []float32{1, 2}), "Go slice", "BufferFrom")
	refused(t, with(0, 0), "dst", "int")
	refused(t, with(0, cl.Local[float32](2)), "dst", "Local[float32]")
	refused(t, with(0, (*cl.Buffer[float32])(nil)), "nil Buffer")
	refused(t, with(1, zeros[[3]float32](t, q, 2)), "global const float4* src", "12 bytes")
	refused(t, with(1, upload(t, q, count[float32](8), cl.WriteOnly)), "WriteOnly")
	refused(t, with(3, zeros[int32](t, q, 2)), "local int* tile", "cl.Local[int32]")
	refused(t, with(3, cl.Local[float32](2)), "Local[float32]")
	refused(t, with(3, cl.Local[int32](math.MaxInt)), "local memory left")
	refused(t, with(3, cl.After()), "options follow")
	if most := q.Device().Info().MaxConstantBufferSize; most < 1<<26 {
		refused(t, with(2, zeros[uint16](t, q, int(most))), "constant memory")
	}
}

func TestRangesAreCheckedAndOffset(t *testing.T) {
	q := cltest.Queue(t)
	p := build(t, q, `
kernel void ids(global int *out) {
  size_t x = get_global_id(0), y = get_global_id(1);
  out[(y - get_global_offset(1)) * 2 + x - get_global_offset(0)] = 100 * y + x;
}
__attribute__((reqd_work_group_size(2, 1, 1))) kernel void fixed(global int *out) {
  local int mine[64];
  mine[get_local_id(0)] = get_local_size(0);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0)] = mine[1 - get_local_id(0)];
}`)
	ids, fixed, out := kernel(t, p, "ids"), kernel(t, p, "fixed"), zeros[int32](t, q, 4)
	ok(t, ids.Launch(q, cl.Global(2, 2).Local(1, 2).Offset(5, 3), out))
	equal(t, download(t, q, out), []int32{305, 306, 405, 406})
	ok(t, fixed.Launch(q, cl.Global(4), out))
	equal(t, download(t, q, out), []int32{2, 2, 2, 2})

	most := q.Device().Info().MaxWorkGroupSize
	for want, r := range map[string]cl.Range{
		"one to three": cl.Global(1, 1, 1, 1), "dimensions differ": cl.Global(2, 2).Local(2), "negative": cl.Global(1).Offset(-1),
		"at least 1": cl.Global(2).Local(0), "must divide": cl.Global(5).Local(2), "at most": cl.Global(most, 2).Local(most, 2),
		"cannot count": cl.Global(math.MaxInt, 4), "global []": {},
	} {
		refused(t, ids.Launch(q, r, out), "kernel ids", want)
	}
	refused(t, fixed.Launch(q, cl.Global(4).Local(4), out), "requires the local size [2 1 1]")

	info, err := fixed.WorkGroupInfo(nil)
	ok(t, err)
	equal(t, info.RequiredSize, []int{2, 1, 1})
	if info.LocalMemSize < 8 || ids.MaxWorkGroupSize() < 1 || ids.MaxWorkGroupSize() > most {
		t.Errorf("implausible limits: %+v, %d", info, ids.MaxWorkGroupSize())
	}
	ok(t, failure(fixed.Attributes()))
	equal(t, ids.Params(), []cl.Param{{Name: "out", Type: "int*", Space: cl.GlobalSpace, Access: cl.AccessNone}})
	refused(t, failure(p.Kernel("idz")), `"idz"`, "fixed, ids")
}

func TestSubGroupsCoverTheWorkGroup(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, addSource), "add")
	info, err := k.SubGroupInfo(nil, 64)
	needs(t, q.Device().Info().MaxNumSubGroups > 0, err)
	if info.MaxSize*info.Count < 64 || info.MaxCount < 1 {
		t.Errorf("implausible: %+v", info)
	}
	size, err := k.LocalSizeForSubGroups(nil, 1)
	ok(t, err)
	if size > 0 {
		info, err = k.SubGroupInfo(nil, size)
		ok(t, err)
		equal(t, info.Count, 1)
	}
}

func TestIndexThroughAUshortIsCompiledRightly(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, `
kernel void pick(global int *out, global const int *A, global const ushort *B, global const int *C, ushort count) {
  size_t i = get_global_id(0);
  global const int *p = C + count * B[i];
  out[i] = p[A[i]];
}`), "pick")
	const n = 100
	for range 20 {
		c := q.Context()
		out, a := cltest.Keep(cl.NewBuffer[int32](c, n))(t), cltest.Keep(cl.NewBuffer[int32](c, n))(t)
		b, table := cltest.Keep(cl.NewBuffer[uint16](c, n))(t), cltest.Keep(cl.NewBuffer[int32](c, n*n))(t)
		ok(t, a.Fill(q, 0, n, 3))
		ok(t, b.Fill(q, 0, n, n-1))
		ok(t, table.Fill(q, 0, n*n, 1))
		ok(t, k.Launch(q, cl.Global(n), out, a, b, table, n))
		m := cltest.Keep(out.Map(q, 0, n, cl.MapRead))(t)
		equal(t, m.Slice(), slices.Repeat([]int32{1}, n))
		ok(t, m.Close())
	}
}

func TestDroppedArgumentSurvivesTheCollector(t *testing.T) {
	q := cltest.Queue(t)
	k, out := kernel(t, build(t, q, addSource), "add"), zeros[int32](t, q, 3)
	gate := cltest.Keep(q.Context().NewUserEvent())(t)
	temporary, err := cl.BufferFrom(q.Context(), []int32{1, 2, 3})
	ok(t, err)
	ok(t, k.Launch(q, cl.Global(3), out, temporary, 10, cl.After(gate.Event)))
	for range 4 {
		runtime.GC()
		upload(t, q, []int32{9, 9, 9})
	}
	ok(t, gate.Complete())
	equal(t, download(t, q, out), []int32{11, 12, 13})
}

func TestManyGoroutinesLaunchOneKernel(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, addSource), "add")
	queues := []*cl.Queue{q, cltest.Keep(q.Context().NewQueue(nil))(t)}
	var group sync.WaitGroup
	for i := range int32(32) {
		b, q := zeros[int32](t, q, 8), queues[i%2]
		group.Go(func() {
			for range 20 {
				if err := k.Launch(q, cl.Global(8).Local(4), b, b, i); err != nil {
					t.Error(err)
				}
			}
			got := make([]int32, 8)
			if err := b.Read(q, 0, got); err != nil {
				t.Error(err)
			}
			equal(t, got, slices.Repeat([]int32{20 * i}, 8))
		})
	}
	group.Wait()
}

func TestTypedefsAndStructsAreProbed(t *testing.T) {
	q := cltest.Queue(t)
	p := build(t, q, `
typedef ushort index_t;
typedef float4 colour;
typedef struct { int a; float b; } pair;
kernel void typed(global pair *out, pair in, index_t i, colour c) { out[i].a = in.a; out[i].b = in.b + c.w; }`)
	k := kernel(t, p, "typed")
	type pair struct {
		A int32
		B float32
	}
	out, c := zeros[pair](t, q, 2), cl.Vec4[float32]{0, 0, 0, 0.5}
	ok(t, p.Close())
	ok(t, k.Launch(q, cl.Global(1), out, pair{1, 2}, 1, c))
	equal(t, download(t, q, out), []pair{{}, {1, 2.5}})
	refused(t, k.Launch(q, cl.Global(1), out, pair{}, 70000, c), "index_t i", "range of ushort")
	refused(t, k.Launch(q, cl.Global(1), out, [3]int32{}, 0, c), "pair in", "12 bytes where the device has 8")
	refused(t, k.Launch(q, cl.Global(1), out, int64(1), 0, c), "pair in", "int64")
	refused(t, k.Launch(q, cl.Global(1), zeros[[4]int32](t, q, 2), pair{}, 0, c), "pair* out", "16 bytes")
	refused(t, k.Launch(q, cl.Global(1), out, pair{}, 0, cl.Vec4[int32]{}), "colour c")
}

func TestComplexNumbersAsArgumentsAndHeader(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, `
#include <clove/complex.h>
kernel void turn(global cfloat_t *z, cfloat_t by, cfloat_t shift, float2 plain) {
  z[0] = cfloat_add(cfloat_mul(z[0], by), shift);
  z[1] = cfloat_new(plain.x, plain.y);
}`), "turn")
	z := upload(t, q, []complex64{1 + 2i, 0})
	ok(t, k.Launch(q, cl.Global(1), z, 3-1i, 10, complex64(7+8i)))
	equal(t, download(t, q, z), []complex64{15 + 5i, 7 + 8i})
	refused(t, k.Launch(q, cl.Global(1), zeros[complex128](t, q, 2), 1, 1, 1i), "cfloat_t* z", "complex128")
	refused(t, k.Launch(q, cl.Global(1), z, 1e39i, 1, 1i), "by", "range")
}

func TestKnownFaultOfVectorSineIsFlagged(t *testing.T) {
	q := cltest.Queue(t)
	b := upload(t, q, []float32{1e-6, 0.5, 1e7, 2})
	ok(t, kernel(t, build(t, q, `kernel void wave(global float4 *p) { *p = sin(*p); }`), "wave").Launch(q, cl.Global(1), b))
	if got := download(t, q, b)[0]; math.Abs(float64(got)-1e-6) > 1e-9 && q.Device().Traits().Faults&cl.FaultVectorMath == 0 {
		t.Errorf("sin(1e-6) is %g, and the device's traits do not warn of it", got)
	}
}
