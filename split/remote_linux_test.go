package split_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/driver"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/internal/testing/remotetest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/split"
)

// A hang in these tests is caught by the timeout of their process.

func expectLost(t *testing.T, err error, port int) {
	t.Helper()
	t.Log(err)
	ndtest.WantError(t, err, remotetest.Address(port))
	if !errors.Is(err, cl.DeviceNotAvailable) {
		t.Errorf("%v is not cl.DeviceNotAvailable", err)
	}
}

func TestRemoteServersRunKMeansAndHeat(t *testing.T) {
	if !remotetest.Isolate(t) {
		return
	}
	servers := remotetest.Start(t, 2)
	input := os.Stdin
	devices := remotetest.Open(t, servers[0].Port, servers[1].Port)
	checkHeat(t, devices)
	checkKMeans(t, devices)
	runtime.GC()
	expect(t, string(must(io.ReadAll(input))), remotetest.Stdin)

	// Several pieces each way, from one server to the other.
	data := ramp(5<<20 + 3)
	moved := must(nd.Copy(t.Context(), devices[1], ndtest.From(t, devices[0], data)))
	if !slices.Equal(ndtest.Get[int32](t, devices[1], moved), data) {
		t.Error("the copy differs")
	}
	for i, dev := range devices {
		named := must(nd.Open(remotetest.Address(servers[i].Port)))
		if !strings.Contains(dev.String(), " at "+remotetest.Address(servers[i].Port)) || named.String() != dev.String() {
			t.Errorf("server %d has the devices %s and %s", i, dev, named)
		}
		ndtest.Check(t, errors.Join(named.Close(), dev.Close()))
	}
}

func TestRemoteServerThatIsKilledMidRunIsNamed(t *testing.T) {
	if !remotetest.Isolate(t) {
		return
	}
	servers := remotetest.Start(t, 2)
	devices := remotetest.Open(t, servers[0].Port, servers[1].Port)
	kept := ndtest.From(t, devices[0], noise(3))
	got, err := heat(t.Context(), devices, func(step int) {
		if step == heatSteps/2 {
			servers[1].Signal(t, syscall.SIGKILL)
		}
	})
	expectLost(t, err, servers[1].Port)
	expect(t, got, nil)
	expectLost(t, second(nd.From(devices[1], ramp(4))), servers[1].Port)
	expectLost(t, second(nd.OpenAll("")), servers[1].Port)
	ndtest.Check(t, devices[1].Close())
	// The other server gives up the client as soon as it notices, and the error names the first.
	for err = nil; err == nil; {
		err = second(nd.Get[float32](t.Context(), devices[0], kept))
	}
	expectLost(t, err, servers[1].Port)
}

// The server that lives gives up the client at a moment of its own, so here it is stopped.
func TestRemoteOpenBlamesTheServerThatWentFirst(t *testing.T) {
	if !remotetest.Isolate(t) {
		return
	}
	servers := remotetest.Start(t, 2)
	remotetest.Open(t, servers[0].Port, servers[1].Port)
	servers[0].Signal(t, syscall.SIGSTOP)
	servers[1].Signal(t, syscall.SIGKILL)
	expectLost(t, second(nd.OpenAll("")), servers[1].Port)
}

// The server that lives may also end the connection, and then looks like the one that died.
func TestRemoteErrorNamesEveryServerThatIsLost(t *testing.T) {
	if !remotetest.Isolate(t) {
		return
	}
	servers := remotetest.Start(t, 2)
	devices := remotetest.Open(t, servers[0].Port, servers[1].Port)
	for _, server := range servers {
		server.Signal(t, syscall.SIGKILL)
	}
	for _, dev := range devices {
		for d := must(dev.Queue()).Device(); d.Err() == nil; {
			time.Sleep(time.Millisecond)
		}
	}
	for _, server := range servers {
		expectLost(t, second(nd.From(devices[0], ramp(4))), server.Port)
		expectLost(t, second(nd.OpenAll("")), server.Port)
	}
}

func TestRemoteServerMayDieAtAnyMoment(t *testing.T) {
	ndtest.Full(t)
	if !remotetest.Isolate(t) {
		return
	}
	servers := remotetest.Start(t, 2)
	devices := remotetest.Open(t, servers[0].Port, servers[1].Port)
	victim, delay := servers[rand.N(2)], rand.N(2*time.Second)
	t.Log("after", delay)
	time.AfterFunc(delay, func() { victim.Signal(t, syscall.SIGKILL) })
	for data := ramp(1 << 20); ; {
		got, err := heat(t.Context(), devices, func(int) {})
		if err == nil {
			expect(t, got, heatInGo())
			var x *split.Array
			if x, err = split.Scatter(t.Context(), must(split.NewLayout(devices, len(data))), data); err == nil {
				var back []int32
				if back, err = split.Gather[int32](t.Context(), x); err == nil && !slices.Equal(back, data) {
					t.Fatal("a partial result is taken for a whole one")
				}
			}
			ndtest.Check(t, x.Close())
			devices[0].Trim()
			devices[1].Trim()
		}
		if err != nil {
			expectLost(t, err, victim.Port)
			return
		}
	}
}

// Left to itself, PoCL leaks a socket with each of thousands of attempts a second to reconnect.
func TestRemoteServerThatIsLostCostsNoDescriptors(t *testing.T) {
	for _, way := range []string{"direct", "tunnel"} {
		t.Run(way, func(t *testing.T) {
			if !remotetest.Isolate(t) {
				return
			}
			server := remotetest.Start(t, 1)[0]
			port := server.Port
			if way == "tunnel" {
				port = remotetest.NewProxy(t, server).Port
			}
			dev := remotetest.Open(t, port)[0]
			x := ndtest.From(t, dev, ramp(3))
			expect(t, ndtest.Get[int32](t, dev, x), ramp(3))
			before := len(must(os.ReadDir("/proc/self/fd")))
			server.Signal(t, syscall.SIGKILL)
			expectLost(t, second(nd.Get[int32](t.Context(), dev, x)), port)
			time.Sleep(time.Second)
			if after := len(must(os.ReadDir("/proc/self/fd"))); after > before {
				t.Errorf("%d descriptors are open, and %d were before the loss", after, before)
			}
		})
	}
}

// PoCL reports such a read as complete.
func TestRemoteReadThatIsCutOffIsAnError(t *testing.T) {
	if !remotetest.Isolate(t) {
		return
	}
	server := remotetest.Start(t, 1)[0]
	dev := remotetest.Open(t, server.Port)[0]
	q := must(dev.Queue())
	buffer := must(cl.NewBuffer[byte](q.Context(), 5))
	ndtest.Check(t, buffer.Write(q, 0, []byte("bytes")))
	server.Signal(t, syscall.SIGSTOP)
	reading := must(buffer.ReadAsync(q, 0, make([]byte, 5)))
	time.Sleep(100 * time.Millisecond) // for the request to be sent
	server.Signal(t, syscall.SIGKILL)
	expectLost(t, reading.Wait(context.Background()), server.Port)
	// Now the driver refuses the wait itself, without a name.
	expectLost(t, reading.Wait(context.Background()), server.Port)
}

// A tunnel goes on accepting connections, and PoCL then never ends the commands in flight.
func TestRemoteServerThatDiesBehindATunnelIsNamed(t *testing.T) {
	if !remotetest.Isolate(t) {
		return
	}
	server := remotetest.Start(t, 1)[0]
	proxy := remotetest.NewProxy(t, server)
	dev := remotetest.Open(t, proxy.Port)[0]
	x := ndtest.From(t, dev, []byte("in flight"))
	ndtest.Check(t, dev.Wait(t.Context()))

	proxy.Replies.Shut()
	read := make(chan error)
	go func() { read <- second(nd.Get[byte](context.Background(), dev, x)) }()
	for !proxy.Replies.Holds([]byte("in flight")) {
		time.Sleep(time.Millisecond)
	}
	marker := must(must(dev.Queue()).Marker())
	server.Signal(t, syscall.SIGKILL)
	expectLost(t, <-read, proxy.Port)
	expectLost(t, marker.Wait(t.Context()), proxy.Port)
	ndtest.Check(t, dev.Close())
}

func TestRemoteStallEndsAtTheDeadlineAndLeavesSlicesAlone(t *testing.T) {
	if !remotetest.Isolate(t) {
		return
	}
	t.Setenv("CLOVE_REMOTE_TIMEOUT", "1h")
	server := remotetest.Start(t, 1)[0]
	dev := remotetest.Open(t, server.Port)[0]
	const large = 16 << 20
	x, y := ndtest.From(t, dev, ramp(large)), ndtest.From(t, dev, ramp(large))
	z := ndtest.From(t, dev, ramp(3))
	ndtest.Check(t, ndtest.Eval(t, dev, nd.Add(z, 1)).Close())
	ndtest.Check(t, dev.Wait(t.Context()))
	inUse := dev.Stats().InUse
	// The process dies if it touches this once it is protected.
	memory := must(syscall.Mmap(-1, 0, 4*large, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE))

	for _, calls := range [][]func(context.Context) error{
		{func(ctx context.Context) error { return nd.ReadBytes(ctx, dev, memory[:12], z) }, dev.Wait},
		{func(ctx context.Context) error { return nd.ReadBytes(ctx, dev, memory, x) }},
		{func(ctx context.Context) error { return nd.WriteBytes(ctx, y, memory) }},
		// A kernel to build, and memory to allocate.
		{func(ctx context.Context) error { return second(nd.Eval(ctx, dev, nd.Mul(z, z))) }},
		{func(ctx context.Context) error { return second(nd.Eval(ctx, dev, nd.Add(x, 1))) }},
	} {
		ndtest.Check(t, syscall.Mprotect(memory, syscall.PROT_READ|syscall.PROT_WRITE))
		server.Signal(t, syscall.SIGSTOP)
		for _, call := range calls {
			ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
			err := call(ctx)
			cancel()
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("got %v, want the end of the context", err)
			}
			ndtest.WantError(t, err, remotetest.Address(server.Port))
		}
		ndtest.Check(t, syscall.Mprotect(memory, syscall.PROT_NONE))
		dev.Trim()
		server.Signal(t, syscall.SIGCONT)
		expect(t, ndtest.Get[int32](t, dev, nd.Add(z, 1)), []int32{1, 2, 3})
	}
	// What the abandoned calls took comes back when they end.
	for dev.Stats().InUse != inUse {
		time.Sleep(time.Millisecond)
	}
	server.Signal(t, syscall.SIGSTOP)
	ndtest.Check(t, nd.Write(t.Context(), z, ramp(3)))
	expectLost(t, dev.Close(), server.Port)
}

func TestRemoteSilenceFailsTheDeviceButALongKernelDoesNot(t *testing.T) {
	if !remotetest.Isolate(t) {
		return
	}
	const timeout = 2 * time.Second
	server := remotetest.Start(t, 1)[0]
	remotetest.Configure(t, server.Port)
	ndtest.Check(t, second(cl.Devices()))
	// The kernel is built under the usual timeout, since a server that builds is silent.
	patient := remotetest.Open(t, server.Port)[0]
	q := must(patient.Queue())
	spin := must(must(q.Context().Build(`kernel void spin(volatile global int *flag) { while (*flag == 0) {} }`)).Kernel("spin"))
	t.Setenv("CLOVE_REMOTE_TIMEOUT", timeout.String())
	dev := must(nd.OpenQueue(q))
	flag := ndtest.From(t, dev, []int32{0})
	ndtest.Check(t, spin.Launch(q, cl.Global(1).Local(1), flag))
	ctx, cancel := context.WithTimeout(t.Context(), timeout+time.Second)
	defer cancel()
	if err := dev.Wait(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("waiting for a kernel that runs on gives %v", err)
	}

	server.Signal(t, syscall.SIGSTOP)
	opened := make(chan error)
	go func() { opened <- second(nd.Open("")) }()
	expectLost(t, second(nd.Get[int32](context.Background(), dev, flag)), server.Port)
	expectLost(t, second(nd.Zeros(dev, nd.Int32, 4)), server.Port)
	expectLost(t, <-opened, server.Port)
	ndtest.Check(t, dev.Close())
}

// lateStall is a driver that never returns from the release of a context, as when its server has stopped.
type lateStall struct {
	driver.Driver
	reached chan struct{}
}

func (s lateStall) Call(f driver.Func, args []uintptr) uintptr {
	if f == driver.ReleaseContext {
		s.reached <- struct{}{}
		select {}
	}
	return s.Driver.Call(f, args)
}

func TestRemoteCloseEndsIfTheServerStopsAtItsLastStep(t *testing.T) {
	if !remotetest.Isolate(t) {
		return
	}
	server := remotetest.Start(t, 1)[0]
	dev := remotetest.Open(t, server.Port)[0]
	table := must(driver.Load())[0]
	stall := lateStall{table.Driver(), make(chan struct{}, 1)}
	table.SetDriver(stall)
	// There is no error if a question to the server held the context, and so took over its release.
	if err := dev.Close(); err != nil {
		expectLost(t, err, server.Port)
	}
	<-stall.reached
}

func TestRemoteServerThatCannotBeReachedIsNoFallback(t *testing.T) {
	for name, prepare := range map[string]func(t *testing.T) (port int){
		"absent": func(t *testing.T) int {
			present, absent := remotetest.Start(t, 1)[0].Port, remotetest.FreePorts(t)
			remotetest.Configure(t, present, absent)
			return absent
		},
		"stalled": func(t *testing.T) int {
			server := remotetest.Start(t, 1)[0]
			server.Signal(t, syscall.SIGSTOP)
			t.Setenv("CLOVE_REMOTE_TIMEOUT", "500ms")
			remotetest.Configure(t, server.Port)
			return server.Port
		},
	} {
		t.Run(name, func(t *testing.T) {
			if !remotetest.Isolate(t) {
				return
			}
			port := prepare(t)
			for _, err := range []error{second(nd.Open("")), second(nd.Open("gpu")), second(nd.OpenAll("")), second(nd.OpenAll("cpu"))} {
				expectLost(t, err, port)
				if !errors.Is(err, nd.ErrNoDevice) {
					t.Errorf("%v is not nd.ErrNoDevice", err)
				}
			}
			hosts(t, 1)
		})
	}
}

// tripCounter is a driver that lets the server's replies through only during a wait for an
// event that has not ended, and counts those. Any other call that needs a reply never returns.
type tripCounter struct {
	driver.Driver
	replies *remotetest.Gate
	trips   *atomic.Int32
}

func (c tripCounter) Call(f driver.Func, args []uintptr) uintptr {
	if f == driver.WaitForEvents {
		const executionStatus = 0x11D3
		var pin runtime.Pinner
		defer pin.Unpin()
		status := new(int32)
		pin.Pin(status)
		c.Driver.Call(driver.GetEventInfo, []uintptr{*(*uintptr)(driver.Pointer(args[1])), executionStatus, 4, uintptr(unsafe.Pointer(status)), 0})
		if *status > 0 {
			c.trips.Add(1)
			c.replies.Open()
			defer c.replies.Shut()
		}
	}
	return c.Driver.Call(f, args)
}

func TestRemoteWarmEvaluationMakesAtMostOneRoundTrip(t *testing.T) {
	if !remotetest.Isolate(t) {
		return
	}
	ctx, proxy := t.Context(), remotetest.NewProxy(t, remotetest.Start(t, 1)[0])
	dev := remotetest.Open(t, proxy.Port)[0]
	const n = 1 << 18
	x, index := ndtest.From(t, dev, ramp(n)), ndtest.From(t, dev, []int32{5})
	checked := nd.Take(x, index)
	get := func(v nd.Value, want []int32) func() {
		return func() {
			if !slices.Equal(ndtest.Get[int32](t, dev, v), want) {
				t.Error("the result is wrong")
			}
		}
	}
	for _, test := range []struct {
		name  string
		trips int32
		run   func()
	}{
		{"Eval", 0, func() { ndtest.Check(t, ndtest.Eval(t, dev, nd.Max(x)).Close()) }},
		{"Assign", 0, func() { ndtest.Check(t, nd.Assign(ctx, x, nd.Abs(x))) }},
		{"From", 0, func() { ndtest.Check(t, ndtest.From(t, dev, ramp(3)).Close()) }},
		{"a reduction", 1, get(nd.Max(x), []int32{n - 1})},
		{"a MiB", 1, get(nd.Abs(x), ramp(n))},
		{"a checked index", 1, get(checked, []int32{5})},
		{"Eval of a checked index", 1, func() { ndtest.Check(t, ndtest.Eval(t, dev, checked).Close()) }},
		{"two evaluations", 2, func() { get(nd.Max(x), []int32{n - 1})(); get(checked, []int32{5})() }},
	} {
		test.run()
		ndtest.Check(t, dev.Wait(ctx))
		table := must(driver.Load())[0]
		counter := tripCounter{table.Driver(), &proxy.Replies, new(atomic.Int32)}
		table.SetDriver(counter)
		proxy.Replies.Shut()
		test.run()
		proxy.Replies.Open()
		table.SetDriver(counter.Driver)
		if trips := counter.trips.Load(); trips != test.trips {
			t.Errorf("%s makes %d round trips, want %d", test.name, trips, test.trips)
		}
	}
	ndtest.Check(t, nd.Write(ctx, index, []int32{n}))
	dst := []int32{-1}
	if err := nd.Read(ctx, dev, dst, checked); !errors.Is(err, nd.ErrData) || dst[0] != -1 {
		t.Errorf("an index out of range gives %v and %v", dst, err)
	}
}

// PoCL 7.1 writes to the stack of a request that has returned, mostly on a busy machine.
func TestRemoteRequestsLeaveTheStackWhole(t *testing.T) {
	ndtest.Full(t)
	if !remotetest.Isolate(t) {
		return
	}
	dev := remotetest.Open(t, remotetest.Start(t, 1)[0].Port)[0]
	for i := range int32(1000) {
		x := must(nd.From(dev, []int32{i}))
		expect(t, ndtest.Scalar[int32](t, dev, x), i)
		ndtest.Check(t, x.Close())
		dev.Trim()
	}
}

// BenchmarkRemote measures what docs/scaling.md quotes. Its server is on this machine.
func BenchmarkRemote(b *testing.B) {
	servers := remotetest.Start(b, 2)
	devices := remotetest.Open(b, servers[0].Port, servers[1].Port)
	ctx, dev := b.Context(), devices[0]
	const large, batch = 4 << 20, 10
	one, data := ndtest.From(b, dev, ramp(1)), ramp(large)
	big := ndtest.From(b, dev, data)
	l := must(split.NewLayout(devices, 4, split.Halo(1)))
	plate := must(split.Scatter(ctx, l, noise(4*4096), 4, 4096))
	for _, bench := range []struct {
		name         string
		calls, bytes int
		run          func() error
	}{
		{"launch", batch, 0, func() error {
			for range batch {
				ndtest.Check(b, nd.Assign(ctx, one, nd.Add(one, 1)))
			}
			return dev.Wait(ctx)
		}},
		{"read", 1, 0, func() error { return second(nd.Scalar[int32](ctx, dev, one)) }},
		{"launch-and-read", 1, 0, func() error { return second(nd.Scalar[int32](ctx, dev, nd.Add(one, 1))) }},
		{"exchange", 1, 0, func() error { return plate.Exchange(ctx) }},
		{"upload", 1, 4 * large, func() error { return errors.Join(nd.Write(ctx, big, data), dev.Wait(ctx)) }},
		{"download", 1, 4 * large, func() error { return nd.Read(ctx, dev, data, big) }},
	} {
		b.Run(bench.name, func(b *testing.B) {
			ndtest.Check(b, bench.run())
			var times []float64
			for b.Loop() {
				start := time.Now()
				ndtest.Check(b, bench.run())
				times = append(times, float64(time.Since(start))/float64(bench.calls))
			}
			slices.Sort(times)
			b.ReportMetric(0, "ns/op")
			if best, median := times[0], times[len(times)/2]; bench.bytes > 0 {
				b.ReportMetric(float64(bench.bytes)/best, "best-GB/s")
				b.ReportMetric(float64(bench.bytes)/median, "median-GB/s")
			} else {
				b.ReportMetric(best/1e3, "best-µs")
				b.ReportMetric(median/1e3, "median-µs")
			}
		})
	}
}
