//go:build unix

package child

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// bequeath hands pipe to the child. The child leads a process group, so that Ctrl-C reaches
// only the parent, and a kill reaches the compilers and linkers that a driver starts.
func bequeath(cmd *exec.Cmd, pipe *os.File) error {
	cmd.ExtraFiles = []*os.File{pipe}
	cmd.Env = append(cmd.Env, pipeVariable+"=3")
	detach(cmd)
	dieWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return nil
}

// detach gives the child a process group of its own.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func inheritedPipe(name string) (*os.File, error) {
	fd, err := strconv.Atoi(name)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(fd)
	return os.NewFile(uintptr(fd), "messages"), nil
}

// die ends this process and the group that it leads.
func die() {
	_ = syscall.Kill(-os.Getpid(), syscall.SIGKILL) // Exit is the fallback
	os.Exit(1)
}

func fatalSignal(state *os.ProcessState) (name, reason string) {
	if state == nil {
		return "", ""
	}
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return unix.SignalName(status.Signal()), status.Signal().String()
	}
	return "", ""
}
