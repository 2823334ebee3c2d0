package cl_test

import (
	"encoding/binary"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

const addSource = `
kernel void add(global int *out, global const int *in, int k) {
  size_t i = get_global_id(0);
  out[i] = in[i] + k;
}`

func TestLaunchRawSeesEveryChangeOfArgument(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, addSource), "add")
	in, value := upload(t, q, []int32{10, 20}), make([]byte, 4)
	for i := range int32(20) {
		// A driver tends to give the new buffer the handle of the one just closed.
		out := zeros[int32](t, q, 2)
		binary.LittleEndian.PutUint32(value, uint32(i/2))
		ok(t, k.LaunchRaw(q, cl.Global(2).Local(1), []cl.RawArg{{Buffer: out.Bytes()}, {Buffer: in.Bytes()}, {Bytes: value}}))
		equal(t, download(t, q, out), []int32{10 + i/2, 20 + i/2})
		ok(t, out.Close())
	}
}

func TestLaunchRawAllocatesNothing(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, addSource), "add")
	a, b := zeros[int32](t, q, 2).Bytes(), zeros[int32](t, q, 2).Bytes()
	args := []cl.RawArg{{Buffer: a}, {Buffer: b}, {Bytes: make([]byte, 4)}}
	allocations := testing.AllocsPerRun(100, func() {
		args[0], args[1] = args[1], args[0]
		args[2].Bytes[0]++
		ok(t, k.LaunchRaw(q, cl.Global(2).Local(1), args))
	})
	// Under the race detector sync.Pool, which purego uses, drops items on purpose.
	if allocations != 0 && !raceDetector {
		t.Errorf("%v allocations in a launch", allocations)
	}
}

func TestLaunchRawRefusesWhatWouldCrash(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, addSource), "add")
	b, value := cl.RawArg{Buffer: zeros[int32](t, q, 2).Bytes()}, cl.RawArg{Bytes: make([]byte, 8)}
	refused(t, k.LaunchRaw(q, cl.Global(2), []cl.RawArg{b, b}), "2 arguments for 3")
	refused(t, k.LaunchRaw(q, cl.Global(2), []cl.RawArg{value, b, value}), "argument 1", "got a value")
	refused(t, k.LaunchRaw(q, cl.Global(2), []cl.RawArg{b, b, b}), "argument 3", "got a buffer")
	refused(t, k.LaunchRaw(q, cl.Global(2), []cl.RawArg{b, {Local: 8}, value}), "argument 2", "local memory")
	refused(t, k.LaunchRaw(q, cl.Global(-2), []cl.RawArg{b, b, value}), "negative")
}

func BenchmarkLaunch(b *testing.B) {
	q := cltest.Queue(b)
	k := kernel(b, build(b, q, addSource), "add")
	x, y := zeros[int32](b, q, 1024), zeros[int32](b, q, 1024)
	r := cl.Global(1024).Local(256)
	args := []cl.RawArg{{Buffer: x.Bytes()}, {Buffer: y.Bytes()}, {Bytes: make([]byte, 4)}}
	for _, form := range []struct {
		name   string
		launch func() error
	}{
		{"raw", func() error { return k.LaunchRaw(q, r, args) }},
		{"raw-changing", func() error {
			args[0], args[1] = args[1], args[0]
			args[2].Bytes[0]++
			return k.LaunchRaw(q, r, args)
		}},
		{"checked", func() error { return k.Launch(q, r, x, y, 3) }},
	} {
		b.Run(form.name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 1; b.Loop(); i++ {
				err := form.launch()
				if err == nil && i%1000 == 0 {
					err = q.Finish()
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkBuildFromCache(b *testing.B) {
	q, cache := cltest.Queue(b), cl.CacheIn(b.TempDir())
	build(b, q, addSource, cache)
	for b.Loop() {
		p, err := q.Context().Build(addSource, cache)
		ok(b, err)
		equal(b, p.Cached(), true)
		k, err := p.Kernel("add")
		ok(b, err)
		ok(b, k.Close())
		ok(b, p.Close())
	}
}

func TestLaunchTakesRawArguments(t *testing.T) {
	q := cltest.Queue(t)
	k := kernel(t, build(t, q, addSource), "add")
	out, in := zeros[float32](t, q, 2), upload(t, q, []int32{10, 20})
	r := cl.Global(2).Local(1)
	ok(t, k.Launch(q, r, cl.RawArg{Buffer: out.Bytes()}, in, cl.RawArg{Bytes: []byte{3, 0, 0, 0}}))
	equal(t, download(t, q, out.Bytes()), []byte{13, 0, 0, 0, 23, 0, 0, 0})
	for _, wrong := range []cl.RawArg{{Bytes: []byte{3}}, {Buffer: in.Bytes()}, {Local: 4}, {}} {
		if err := k.Launch(q, r, in, in, wrong); err == nil {
			t.Errorf("an int took %+v", wrong)
		}
	}
}
