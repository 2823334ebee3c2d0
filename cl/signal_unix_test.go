//go:build unix

package cl_test

import (
	"os"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

//go:noinline
func dereference(p *int) (recovered any) {
	defer func() { recovered = recover() }()
	return *p
}

func TestGoKeepsItsSignalsUnderADriver(t *testing.T) {
	if !inChild() {
		cltest.Device(t)
		// A driver's own cache would spare it from starting its compiler.
		ok(t, failure(child(t, "POCL_KERNEL_CACHE=0")))
		return
	}
	early, late := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(early, syscall.SIGUSR1)
	for _, d := range cltest.Devices(t) {
		c := cltest.Keep(cl.NewContext(d))(t)
		q := cltest.Keep(c.NewQueue(nil))(t)
		k := kernel(t, build(t, q, `kernel void divide(global int *p) { p[2] = p[0] / p[1]; p[3] = 42; }`), "divide")
		// Run it now, and again once every other driver has been through its own start.
		divide := func() {
			b := upload(t, q, []int32{7, 0, 0, 0})
			ok(t, k.Launch(q, cl.Global(1), b))
			equal(t, download(t, q, b)[3], 42)
		}
		divide()
		defer divide()
	}
	signal.Notify(late, syscall.SIGTERM)

	if _, isError := dereference(nil).(error); !isError {
		t.Error("a nil dereference did not panic")
	}
	for sig, arrived := range map[syscall.Signal]chan os.Signal{syscall.SIGUSR1: early, syscall.SIGTERM: late} {
		ok(t, syscall.Kill(os.Getpid(), sig))
		select {
		case <-arrived:
		case <-time.After(time.Minute):
			t.Errorf("%v did not reach signal.Notify", sig)
		}
	}
}
