package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// ordersVariable makes a process the keeper, and holds its orders.
const ordersVariable = "CLOVE_SERVE_KEEPER"

type orders struct {
	Pocld string
	Port  int
	Peers []int
}

const (
	// lineDescriptor is followed by the listening sockets.
	lineDescriptor = 3
	startLimit     = time.Minute
)

// Keep returns at once, unless [Start] started this process as the keeper. A program that calls
// Start must call Keep before it does anything else.
func Keep() {
	text := os.Getenv(ordersVariable)
	if text == "" {
		return
	}
	line, err := lineAt(lineDescriptor)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s is for the use of \"clove serve\"; unset it\n", ordersVariable)
		os.Exit(1)
	}
	var o orders
	if err = errors.Join(json.Unmarshal([]byte(text), &o), os.Unsetenv(ordersVariable)); err == nil {
		err = o.keep(line)
	}
	_ = line.send(message{Error: err.Error()}, nil) // the caller may be gone
	os.Exit(1)
}

// keep returns why pocld ended, or did not start.
func (o orders) keep(line line) error {
	// Capabilities belong to a thread, and Linux kills pocld when the thread that started it ends.
	runtime.LockOSThread()
	if err := RaiseLoopback(); err != nil {
		return refusal(err)
	}
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
		return refusal(err)
	}
	var listeners [Ports]net.Listener
	for i := range listeners {
		var err error
		if listeners[i], err = listenerAt(lineDescriptor + 1 + i); err != nil {
			return err
		}
	}
	for _, peer := range o.Peers {
		file, err := listen(peer + Ports - 1)
		if err != nil {
			return err
		}
		if err := errors.Join(line.send(message{}, file), file.Close()); err != nil {
			return err
		}
	}

	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		_, _ = line.Read(make([]byte, 1)) // the caller only ever closes it
		stop()
	}()
	pocld := exec.CommandContext(ctx, o.Pocld, "-a", "127.0.0.1", "-p", strconv.Itoa(o.Port))
	pocld.Stdout, pocld.Stderr = os.Stdout, os.Stderr
	pocld.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := pocld.Start(); err != nil {
		return fmt.Errorf("cannot start pocld: %w", err)
	}
	ended := make(chan error, 1)
	go func() {
		_ = pocld.Wait() // the state says more
		ended <- fmt.Errorf("pocld has ended (%v)", pocld.ProcessState)
	}()
	if err := awaitListening(o.Port, ended); err != nil {
		return err
	}
	for i, listener := range listeners {
		go relay(ctx, listener, o.Port+i)
	}
	if err := line.send(message{Pid: pocld.Process.Pid}, nil); err != nil {
		return err
	}
	return <-ended
}

// OnlyLoopback returns an error if this process's network has another interface that is up.
func OnlyLoopback() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp {
			return fmt.Errorf("the network has the interface %s", i.Name)
		}
	}
	return err
}

// RaiseLoopback switches on the one interface of a new [Namespace]. It refuses any other network.
func RaiseLoopback() error {
	if err := OnlyLoopback(); err != nil {
		return err
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK)
	return os.NewSyscallError("switching loopback on", unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}

// awaitListening reads the kernel's table, since pocld would take a connection for a client's.
func awaitListening(first int, ended <-chan error) error {
	for limit := time.After(startLimit); ; {
		table, err := os.ReadFile("/proc/self/net/tcp")
		if err != nil {
			return err
		}
		port := first
		for port < first+Ports && strings.Contains(string(table), fmt.Sprintf(":%04X 00000000:0000 0A", port)) {
			port++
		}
		if port == first+Ports {
			return nil
		}
		select {
		case err := <-ended:
			return fmt.Errorf("%w before it listened on port %d", err, port)
		case <-limit:
			return fmt.Errorf("pocld has not listened on port %d within %v; Clove is tested with that of PoCL 7.1", port, startLimit)
		case <-time.After(10 * time.Millisecond):
		}
	}
}
