package remotetest

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/clove/clove/nd"
)

const (
	pocldVariable = "CLOVE_TEST_POCLD"
	childVariable = "CLOVE_TEST_REMOTE_CHILD"
)

func needPocld(t testing.TB) string {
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
// once. It returns true in that process, where the test is to go on, and false in this one.
func Isolate(t *testing.T) bool {
	t.Helper()
	needPocld(t)
	if os.Getenv(childVariable) != "" {
		return true
	}
	t.Parallel()
	pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	run := func() ([]byte, error) {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run", pattern, "-test.v", "-test.timeout", "90s")
		child.Env = append(os.Environ(), childVariable+"=1")
		child.Stdin = strings.NewReader(Stdin)
		return child.CombinedOutput()
	}
	out, err := run()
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
	Port    int
	process *os.Process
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

// Start starts servers, which listen only on loopback.
func Start(t testing.TB, n int) []*Server {
	t.Helper()
	pocld := needPocld(t)
	module, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}").Output()
	if err != nil {
		t.Fatalf("finding the module: %v", err)
	}
	source := filepath.Join(strings.TrimSpace(string(module)), "scripts", "pocld", "loopback.c")
	// The folder goes as soon as the servers have loaded it. At the end of a test it could be too
	// late: PoCL uses up the process's file descriptors as it tries to reach a lost server.
	folder, err := os.MkdirTemp("", "pocld")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	library := filepath.Join(folder, "loopback.so")
	if out, err := exec.CommandContext(t.Context(), "cc", "-shared", "-fPIC", "-o", library, source, "-ldl").CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", source, err, out)
	}
	servers := make([]*Server, n)
	for i := range servers {
		port := FreePorts(t)
		server := exec.CommandContext(t.Context(), pocld, "-a", "127.0.0.1", "-p", strconv.Itoa(port))
		server.Env = append(os.Environ(), "LD_PRELOAD="+library, "POCL_DEVICES=cpu")
		server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		if err := server.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = server.Wait() }) // the context kills it
		awaitListening(t, port+2)
		servers[i] = &Server{port, server.Process}
	}
	return servers
}

// awaitListening reads the kernel's table, which also shows the address.
func awaitListening(t testing.TB, port int) {
	t.Helper()
	onLoopback := fmt.Sprintf("0100007F:%04X 00000000:0000 0A", port)
	for start := time.Now(); time.Since(start) < 30*time.Second; time.Sleep(5 * time.Millisecond) {
		table, err := os.ReadFile("/proc/net/tcp")
		switch {
		case err != nil:
			t.Fatal(err)
		case strings.Contains(string(table), onLoopback):
			return
		case strings.Contains(string(table), " 00000000"+onLoopback[8:]):
			t.Fatalf("pocld listens on port %d of every address", port)
		}
	}
	t.Fatalf("pocld does not listen on %s", Address(port))
}

// Signal sends the server a signal: SIGKILL to end it, SIGSTOP to stall it, or SIGCONT.
func (s *Server) Signal(t testing.TB, signal syscall.Signal) {
	t.Helper()
	if err := s.process.Signal(signal); err != nil {
		t.Error(err)
	}
	if signal == syscall.SIGSTOP {
		// Some of its threads may run on until this.
		_, _ = syscall.Wait4(s.process.Pid, nil, syscall.WUNTRACED, nil)
	}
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
