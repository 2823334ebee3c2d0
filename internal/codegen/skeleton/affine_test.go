package skeleton

import (
	_ "embed"
	"encoding/binary"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

//go:embed testdata/affine.cl
var affineSource string

var affineHooks = Hooks{Source: affineSource, ItemBytes: 8, Width: 2}

// affine is the item of affine.cl.
type affine struct{ Scale, Shift uint32 }

func (a affine) then(b affine) affine { return affine{a.Scale * b.Scale, a.Shift*b.Scale + b.Shift} }

// randomAffines have odd scales, so that no item is ever forgotten in a total.
func randomAffines(random *rand.Rand, n int) []affine {
	items := make([]affine, n)
	for i := range items {
		items[i] = affine{random.Uint32() | 1, random.Uint32()}
	}
	return items
}

// affineRig compiles and runs algorithms over the hooks of affine.cl.
type affineRig struct {
	strictDriver
	Launcher
	t    *testing.T
	slow bool // a simulator, which gets small groups and short input
}

// onAffineRigs runs a test for each target of [onTargets].
func onAffineRigs(t *testing.T, test func(t *testing.T, rig *affineRig)) {
	onTargets(t, func(t *testing.T, target Target) {
		rig := &affineRig{t: t, Launcher: Launcher{Queue: cltest.Queue(t)}, slow: cltest.Device(t).Traits().Simulator}
		if target.Units = 2; rig.slow {
			target.GroupSize = 8
		}
		rig.strictDriver = newStrictDriver(t, rig.Queue, target)
		test(t, rig)
	})
}

// Scratch returns memory full of a pattern, which shows up what reads it too early.
func (r *affineRig) Scratch(bytes int) (Buffer, error) {
	return DriverBuffer{sent(r, []byte(strings.Repeat("\x01", bytes))).Bytes()}, nil
}

func rawNumber(n int) cl.RawArg {
	return cl.RawArg{Bytes: binary.LittleEndian.AppendUint64(nil, uint64(n))}
}

func (r *affineRig) bind(in *cl.Buffer[affine], flags []byte, out *cl.Buffer[affine], down, along int) {
	r.Client = []cl.RawArg{
		{Buffer: in.Bytes()}, {Buffer: sent(r, flags)}, {Buffer: out.Bytes()}, rawNumber(down), rawNumber(along),
	}
}

func (r *affineRig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func sent[T any](r *affineRig, data []T) *cl.Buffer[T] {
	return cltest.Keep(cl.BufferFrom(r.Queue.Context(), data))(r.t)
}

func fetched[T any](r *affineRig, b *cl.Buffer[T]) []T {
	data := make([]T, b.Len())
	r.must(b.Read(r.Queue, 0, data))
	return data
}

// mismatch returns the first index at which two lists of one length differ, or -1.
func mismatch[T comparable](got, want []T) int {
	for i := range want {
		if got[i] != want[i] {
			return i
		}
	}
	return -1
}
