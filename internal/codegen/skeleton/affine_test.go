package skeleton

import (
	_ "embed"
	"encoding/binary"
	"math/rand/v2"
	"os"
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
	t      *testing.T
	queue  *cl.Queue
	target Target
	slow   bool // a simulator, which gets small groups and short input
	client []cl.RawArg
}

// onAffineRigs runs a test on the tier that suits the device, or that CLOVE_TUNING
// names. NVIDIA's devices also run the portable tier.
func onAffineRigs(t *testing.T, test func(t *testing.T, rig *affineRig)) {
	device := cltest.Device(t)
	info, traits := device.Info(), device.Traits()
	tiers := []Tier{GPU}
	switch {
	case strings.Contains(info.Vendor, "NVIDIA"):
		tiers = append(tiers, NVIDIA)
	case traits.Kind == cl.CPU && os.Getenv("CLOVE_TUNING") != "gpu":
		tiers[0] = CPU
	}
	for _, tier := range tiers {
		t.Run(tier.String(), func(t *testing.T) {
			rig := &affineRig{t: t, queue: cltest.Queue(t), slow: traits.Simulator, target: Target{
				Tier: tier, Vendor: info.Vendor, Name: info.Name, Units: 2,
				GroupSize: info.MaxWorkGroupSize, LocalBytes: traits.LocalMemory,
			}}
			if rig.slow {
				rig.target.GroupSize = 8
			}
			test(t, rig)
		})
	}
}

type affineKernel struct{ *cl.Kernel }

func (k affineKernel) GroupLimit() int { return k.MaxWorkGroupSize() }

type affineBuffer struct{ memory *cl.Buffer[byte] }

func (b affineBuffer) Bytes() int { return b.memory.Len() }

func (r *affineRig) Target() Target { return r.target }

func (r *affineRig) Compile(source string, names ...string) (compiled []Kernel, err error) {
	built := cltest.Keep(r.queue.Context().Build(source))(r.t)
	for _, name := range names {
		compiled = append(compiled, affineKernel{cltest.Keep(built.Kernel(name))(r.t)})
	}
	return compiled, nil
}

func (r *affineRig) Launch(k Kernel, groups, groupSize int, args Args) error {
	raw := append([]cl.RawArg(nil), r.client...)
	for _, arg := range args {
		switch {
		case arg.Kind == NumberArg:
			raw = append(raw, rawNumber(int(arg.Number)))
		case arg.Kind == BufferArg && arg.Buffer == nil:
			raw = append(raw, cl.RawArg{})
		case arg.Kind == BufferArg:
			raw = append(raw, cl.RawArg{Buffer: arg.Buffer.(affineBuffer).memory})
		}
	}
	return k.(affineKernel).LaunchRaw(r.queue, cl.Global(groups*groupSize).Local(groupSize), raw)
}

// Scratch returns memory full of a pattern, which shows up what reads it too early.
func (r *affineRig) Scratch(bytes int) (Buffer, error) {
	return affineBuffer{sent(r, []byte(strings.Repeat("\x01", bytes))).Bytes()}, nil
}

func rawNumber(n int) cl.RawArg {
	return cl.RawArg{Bytes: binary.LittleEndian.AppendUint64(nil, uint64(n))}
}

func (r *affineRig) bind(in *cl.Buffer[affine], flags []byte, out *cl.Buffer[affine], down, along int) {
	r.client = []cl.RawArg{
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
	return cltest.Keep(cl.BufferFrom(r.queue.Context(), data))(r.t)
}

func fetched[T any](r *affineRig, b *cl.Buffer[T]) []T {
	data := make([]T, b.Len())
	r.must(b.Read(r.queue, 0, data))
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
