package nd_test

import (
	"context"
	"runtime"
	"slices"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
)

func TestCopyMovesOnlyTheResultOfAnyValue(t *testing.T) {
	ctx, host := t.Context(), must(nd.Open("host"))
	defer host.Close()
	for _, pair := range [][2]*nd.Device{{ndtest.Open(t), host}, {host, ndtest.Open(t)}} {
		from, to := pair[0], pair[1]
		x := ndtest.From(t, from, []int32{1, 2, 3, 4, 5, 6}, 3, 2)
		for _, test := range []struct {
			value nd.Value
			want  []int32
			moved int64
		}{
			{x, []int32{1, 2, 3, 4, 5, 6}, 24},
			{x.Slice("1:"), []int32{3, 4, 5, 6}, 16},
			{x.T(), []int32{1, 3, 5, 2, 4, 6}, 24},
			{x.Slice(":0"), nil, 0},
			{nd.Full(int32(7), 2), []int32{7, 7}, 0},
		} {
			before, inUse := to.Stats().Uploaded, from.Stats().InUse
			a, err := nd.Copy(ctx, to, test.value)
			ndtest.Check(t, err)
			if moved := to.Stats().Uploaded - before; moved != test.moved || from.Stats().InUse != inUse || !slices.Equal(a.Shape(), test.value.Shape()) {
				t.Errorf("moved %d bytes into shape %v, and left %d behind", moved, a.Shape(), from.Stats().InUse-inUse)
			}
			if got := ndtest.Get[int32](t, to, a); !slices.Equal(got, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
			ndtest.Check(t, a.Close())
		}
		y, inUse := ndtest.From(t, to, []int32{1}), to.Stats().InUse
		_, err := nd.Copy(ctx, to, nd.Add(x, y))
		ndtest.WantError(t, err, "cannot be used on")
		ended, cancel := context.WithCancel(ctx)
		cancel()
		_, err = nd.Copy(ended, to, x)
		expectCause(t, err, context.Canceled)
		_, err = nd.Copy(ctx, nil, x)
		ndtest.WantError(t, err, "device is nil")
		if left := to.Stats().InUse - inUse; left != 0 {
			t.Errorf("failed copies left %d bytes", left)
		}
	}
}

func TestCopyHoldsLittleOfGosMemory(t *testing.T) {
	ctx, dev, host := t.Context(), ndtest.Open(t), must(nd.Open("host"))
	defer host.Close()
	const n = 17<<20 + 5
	source := ndtest.Eval(t, host, nd.Arange(nd.Int32, 0, n, 1))
	// The pool then has the result's memory, which on the host is Go's too.
	ndtest.Check(t, must(nd.Empty(dev, nd.Int32, n-1)).Close())
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	moved := must(nd.Copy(ctx, dev, source.Slice("1:")))
	runtime.ReadMemStats(&after)
	if grown := after.TotalAlloc - before.TotalAlloc; grown > 33<<20 {
		t.Errorf("copying %d bytes allocated %d", 4*n, grown)
	}
	for i, x := range ndtest.Get[int32](t, host, must(nd.Copy(ctx, host, moved))) {
		if x != int32(i+1) {
			t.Fatalf("element %d is %d", i, x)
		}
	}
}

func TestOpenAllHasTheDeviceThatOpenTakes(t *testing.T) {
	for _, selector := range []string{"", "HOST"} {
		one, names := must(nd.Open(selector)), []string{}
		for _, dev := range must(nd.OpenAll(selector, nil, nd.MemoryLimit(4096))) {
			names = append(names, dev.String())
			if limit := dev.Stats().Limit; limit != 4096 {
				t.Errorf("%s has the limit %d", dev, limit)
			}
			ndtest.Check(t, dev.Close())
		}
		if !slices.Contains(names, one.String()) {
			t.Errorf("%q opens %q, and not %s", selector, names, one)
		}
		ndtest.Check(t, one.Close())
	}
	_, err := nd.OpenAll("no such device")
	expectCause(t, err, nd.ErrNoDevice)
	_, err = nd.OpenAll("", nd.MemoryLimit(0))
	ndtest.WantError(t, err, "must be positive")
}
