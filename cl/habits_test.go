package cl_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/testdriver"
)

const setOnes = `kernel void ones(global int *out) { out[get_global_id(0)] = 1; }`

func TestFillWithoutAnEventWorksOnApple(t *testing.T) {
	if !testdriver.Apple().InChild(t) {
		return
	}
	q := cltest.Queue(t)
	b := upload(t, q, []int32{1, 2, 3, 4})
	ok(t, b.Fill(q, 1, 2, 7))
	equal(t, download(t, q, b), []int32{1, 7, 7, 4})
}

func TestTimesOnAppleSiliconAreInNanoseconds(t *testing.T) {
	if !testdriver.Apple().InChild(t) {
		return
	}
	q := cltest.Queue(t, cl.Profiling)
	b := zeros[int32](t, q, 4)
	queued := func() time.Duration {
		var e *cl.Event
		ok(t, b.Fill(q, 0, 4, 1, cl.Record(&e)))
		defer e.Close()
		ok(t, e.Wait(t.Context()))
		p, err := e.Profile()
		ok(t, err)
		return p.Queued
	}
	const pause = 200 * time.Millisecond
	start, first := time.Now(), queued()
	time.Sleep(pause)
	if apart, most := queued()-first, time.Since(start); apart < pause*9/10 || apart > most*11/10 {
		t.Errorf("two commands were queued %v apart, want from %v to %v", apart, pause, most)
	}
}

func TestPitchAlignmentHoldsOnOpenCL12(t *testing.T) {
	if !testdriver.Apple().InChild(t) {
		return
	}
	q := cltest.Queue(t)
	equal(t, q.Device().Info().ImagePitchAlignment, 256)
	refused(t, failure(zeros[float32](t, q, 100*2*4).Image(rgbaFloat, cl.ImageShape{Width: 100, Height: 2})), "width 100 must be a multiple of 256")
}

func TestGlobalSizeOfROCmIsNamed(t *testing.T) {
	if math.MaxInt < 1<<32 || !testdriver.ROCm().InChild(t) {
		return
	}
	q := cltest.Queue(t)
	k, b := kernel(t, build(t, q, setOnes), "ones"), zeros[int32](t, q, 1)
	r := cl.Global(min(1<<32, math.MaxInt)).Local(256)
	refused(t, k.Launch(q, r, b), "at most 4294967295", "Range.Offset")
	refused(t, k.LaunchRaw(q, r, []cl.RawArg{{Buffer: b.Bytes()}}), "Traits.MaxGlobalSize")
}

func TestCardListedTwiceIsTakenOnceFromItsMaker(t *testing.T) {
	windows := testdriver.ROCm()
	windows.Twin = testdriver.OpenCLOn12().Info
	for layer, proxy := range map[string]testdriver.Proxy{"rusticl": testdriver.ROCm(), "OpenCLOn12": windows} {
		t.Run(layer, func(t *testing.T) {
			if !proxy.InChild(t) {
				return
			}
			equal(t, len(cltest.Devices(t)), 2)
			for _, selector := range []string{"", "gpu", "amd"} {
				one, err := cl.SelectDevice(selector)
				ok(t, err)
				all, err := cl.SelectDevices(selector)
				ok(t, err)
				equal(t, fmt.Sprint(one, all), "gfx1030 [gfx1030]")
			}
			named, err := cl.SelectDevice(layer)
			ok(t, err)
			equal(t, named.Platform().String(), layer)
		})
	}
}

func TestEveryWaitNamesTheWatchdog(t *testing.T) {
	proxy := testdriver.OpenCLOn12()
	proxy.GroupTime = 3 * time.Second
	if !proxy.InChild(t) {
		return
	}
	q := cltest.Keep(cltest.Context(t).NewQueue(nil))(t)
	b := zeros[int32](t, q, 1)
	var e *cl.Event
	ok(t, kernel(t, build(t, q, setOnes), "ones").Launch(q, cl.Global(1), b, cl.Record(&e)))
	defer e.Close()
	for _, err := range []error{e.Wait(t.Context()), q.Finish(), failure(e.State()), b.Read(q, 0, make([]int32, 1))} {
		refused(t, err, "likely cause is the system's watchdog")
	}
}
