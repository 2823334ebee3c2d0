package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Start returns once pocld listens. The server ends with ctx, or with this process however that ends.
func Start(ctx context.Context, c Config) (*Server, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	keeper, line, err := startKeeper(c)
	if err != nil {
		return nil, err
	}
	relaying, stop := context.WithCancel(ctx)
	context.AfterFunc(relaying, func() { _ = line.CloseWrite() })
	// end takes the error of the latest message.
	end := func(err error) error {
		stop()
		state := keeper.Wait()
		_ = line.Close()
		if errors.Is(err, errSilent) {
			return fmt.Errorf("the process that keeps pocld has ended: %w", errors.Join(state, ctx.Err()))
		}
		return err
	}
	for _, peer := range c.Peers {
		_, listener, err := line.receive()
		if err != nil {
			return nil, end(err)
		}
		go relay(relaying, listener, peer+Ports-1)
	}
	ready, _, err := line.receive()
	if err != nil {
		return nil, end(err)
	}
	s := &Server{Pid: ready.Pid, done: make(chan struct{})}
	go func() {
		defer close(s.done)
		_, _, err := line.receive()
		if err = end(err); ctx.Err() == nil {
			s.err = err
		}
	}()
	return s, nil
}

// startKeeper gives the keeper its end of the line, and then the server's listening sockets.
func startKeeper(c Config) (*exec.Cmd, line, error) {
	text, err := json.Marshal(orders{c.Pocld, c.Port, c.Peers})
	if err != nil {
		return nil, line{}, err
	}
	ours, theirs, err := newLine()
	if err != nil {
		return nil, line{}, err
	}
	keeper := exec.Command("/proc/self/exe")
	keeper.Args[0] = os.Args[0]
	keeper.Env = append(append(os.Environ(), c.Env...), ordersVariable+"="+string(text))
	keeper.Stdout, keeper.Stderr, keeper.WaitDelay = c.Log, c.Log, time.Second
	keeper.SysProcAttr = Namespace()
	keeper.SysProcAttr.Setsid = true // a terminal's signals are for the caller
	keeper.ExtraFiles = []*os.File{theirs}
	defer func() {
		for _, file := range keeper.ExtraFiles {
			_ = file.Close()
		}
	}()
	for port := c.Port; port < c.Port+Ports; port++ {
		file, err := listen(port)
		if err != nil {
			_ = ours.Close()
			return nil, line{}, fmt.Errorf("the server needs the ports %d to %d, so choose another first port: %w", c.Port, c.Port+Ports-1, err)
		}
		keeper.ExtraFiles = append(keeper.ExtraFiles, file)
	}
	if err := keeper.Start(); err != nil {
		_ = ours.Close()
		return nil, line{}, refusal(err)
	}
	return keeper, ours, nil
}

// Namespace describes a process with a network of its own, which needs no privilege. The process
// keeps its user, and may call [RaiseLoopback].
func Namespace() *syscall.SysProcAttr {
	same := func(id int) []syscall.SysProcIDMap {
		return []syscall.SysProcIDMap{{ContainerID: id, HostID: id, Size: 1}}
	}
	return &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: same(os.Geteuid()), GidMappings: same(os.Getegid()),
		AmbientCaps: []uintptr{unix.CAP_NET_ADMIN},
	}
}

func refusal(cause error) error {
	return fmt.Errorf("pocld was not started, since it cannot have a network namespace of its own: %w\n"+
		"This user must be allowed to create user and network namespaces, so that \"unshare -rn ip link set lo up\" works. "+
		"The sysctls user.max_user_namespaces and kernel.apparmor_restrict_unprivileged_userns can forbid that, "+
		"as can a container's seccomp profile", cause)
}

// listen returns a socket that listens on loopback.
func listen(port int) (*os.File, error) {
	listener, err := net.ListenTCP("tcp4", loopback(port))
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	return listener.File()
}
