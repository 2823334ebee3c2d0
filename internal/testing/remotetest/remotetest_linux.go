package remotetest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/clove/clove/internal/serve"
	"github.com/clove/clove/nd"
)

const (
	pocldVariable = "CLOVE_TEST_POCLD"
	childVariable = "CLOVE_TEST_REMOTE_CHILD"
)

// The test's executable is also the keeper of its servers.
func init() { serve.Keep() }

// Pocld returns the path of pocld, or skips the test.
func Pocld(t testing.TB) string {
	t.Helper()
	pocld := os.Getenv(pocldVariable)
	if pocld == "" {
		t.Skipf("needs PoCL-Remote: set %s to the path of pocld, and OCL_ICD_VENDORS to its PoCL", pocldVariable)
	}
	return pocld
}

// Stdin is what a test that [Isolate] has started finds on its standard input.
const Stdin = "the program's own input\n"

// firstContextCrash matches a process that dies in clCreateContext before its test has logged
// anything. On a busy machine PoCL 7.1 does so about once in a thousand starts: the time of a
// request lands on the stack of LLVM's constructor, within that one call.
var firstContextCrash = regexp.MustCompile(`^=== RUN .*\nSIGSEGV: .*\nPC=.*\nsignal arrived during cgo execution\n\n(.+\n)+.*/cl\.NewContext\(`)

// Isolate runs the test again in a process of its own, because PoCL connects to its servers
// once, and in a network namespace that has only loopback. It returns true in that process, where
// the test is to go on, and false in this one. It skips the test where there are no namespaces.
func Isolate(t *testing.T) bool {
	t.Helper()
	Pocld(t)
	if os.Getenv(childVariable) != "" {
		if err := serve.RaiseLoopback(); err != nil {
			t.Skipf("needs a network namespace: %v", err)
		}
		return true
	}
	t.Parallel()
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	run := func() ([]byte, error) {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", pattern, "-test.v", "-test.timeout", "90s")
		child.Env = append(os.Environ(), childVariable+"=1")
		child.Stdin = strings.NewReader(Stdin)
		child.SysProcAttr = serve.Namespace()
		return child.CombinedOutput()
	}
	out, err := run()
	var refused *os.PathError
	if errors.As(err, &refused) || err == nil && strings.Contains(string(out), "--- SKIP: "+t.Name()+" ") {
		t.Skipf("needs a network namespace, or skipped itself there: %v\n%s", err, out)
	}
	if err != nil && firstContextCrash.Match(out) {
		t.Logf("starting again, since PoCL crashed before the test began:\n%s", out)
		out, err = run()
	}
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("%v\n%s", err, out)
	} else {
		t.Logf("%s", out)
	}
	return false
}

// Server is a pocld that ends with the test.
type Server struct {
	// Port is the first of its three.
	Port int
	pid  int
}

// Address is the "host:port" of a server, or of a proxy, with that first port.
func Address(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

// FreePorts returns the first of three ports in a row on which nothing listens. It holds
// the fourth until the test ends, so that a test in another process does not choose them too.
func FreePorts(t testing.TB) int {
	for {
		// These lie below the ports that Linux gives to clients.
		port, free := 22000+4*rand.N(2500), true
		claim, err := net.Listen("tcp", Address(port+3))
		if err != nil {
			continue
		}
		t.Cleanup(func() { _ = claim.Close() })
		for i := range 3 {
			l, err := net.Listen("tcp", Address(port+i))
			free = free && err == nil && l.Close() == nil
		}
		if free {
			return port
		}
	}
}

// Start starts servers as "clove serve" does. It skips a test whose network has more than loopback.
func Start(t testing.TB, n int) []*Server {
	t.Helper()
	pocld := Pocld(t)
	if err := serve.OnlyLoopback(); err != nil {
		t.Skipf("needs a network namespace of its own: %v", err)
	}
	ports := make([]int, n)
	for i := range ports {
		ports[i] = FreePorts(t)
	}
	servers := make([]*Server, n)
	for i, port := range ports {
		server, err := serve.Start(t.Context(), serve.Config{Pocld: pocld, Port: port, Peers: ports[i+1:], Env: []string{"POCL_DEVICES=cpu"}})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = server.Wait() }) // the test may have killed it
		servers[i] = &Server{port, server.Pid}
	}
	return servers
}

// Signal sends the server a signal: SIGKILL to end it, SIGSTOP to stall it, or SIGCONT.
func (s *Server) Signal(t testing.TB, signal syscall.Signal) {
	t.Helper()
	if err := syscall.Kill(s.pid, signal); err != nil {
		t.Error(err)
	}
	for signal == syscall.SIGSTOP && s.runs() {
		time.Sleep(time.Millisecond)
	}
}

// runs reports whether one of the server's threads has yet to stop.
func (s *Server) runs() bool {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", s.pid))
	return slices.ContainsFunc(threads, func(file string) bool {
		state, err := os.ReadFile(file)
		return err == nil && !strings.Contains(string(state), ") T ")
	})
}

// Configure makes PoCL look for one device behind each port, and for no other.
func Configure(t testing.TB, ports ...int) {
	t.Setenv("CLOVE_DEVICE", "")
	t.Setenv("POCL_DEVICES", strings.TrimSpace(strings.Repeat("remote ", len(ports))))
	for i, port := range ports {
		t.Setenv(fmt.Sprintf("POCL_REMOTE%d_PARAMETERS", i), Address(port)+"/0")
	}
}

// Open is [Configure], and returns those devices. They are closed when the test ends.
func Open(t testing.TB, ports ...int) []*nd.Device {
	t.Helper()
	Configure(t, ports...)
	devices, err := nd.OpenAll("remote")
	if err != nil || len(devices) != len(ports) {
		t.Fatalf("got the devices %v from %d servers: %v", devices, len(ports), err)
	}
	for _, dev := range devices {
		t.Cleanup(func() { _ = dev.Close() }) // its server has gone with the test's context
	}
	return devices
}
