package child

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// bequeath hands pipe to the child. The child leads a process group, so that Ctrl-C reaches
// only the parent.
func bequeath(cmd *exec.Cmd, pipe *os.File) error {
	handle := syscall.Handle(pipe.Fd())
	cmd.Env = append(cmd.Env, fmt.Sprintf("%s=%d", pipeVariable, handle))
	detach(cmd)
	cmd.SysProcAttr.AdditionalInheritedHandles = []syscall.Handle{handle}
	return syscall.SetHandleInformation(handle, syscall.HANDLE_FLAG_INHERIT, syscall.HANDLE_FLAG_INHERIT)
}

// detach gives the child a process group of its own.
func detach(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func inheritedPipe(name string) (*os.File, error) {
	handle, err := strconv.ParseUint(name, 10, strconv.IntSize)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), "messages"), syscall.SetHandleInformation(syscall.Handle(handle), syscall.HANDLE_FLAG_INHERIT, 0)
}

func die() { os.Exit(1) }

// fatalSignal reads the exception that ended a process, which Windows makes its exit status.
func fatalSignal(state *os.ProcessState) (name, reason string) {
	if code := uint32(state.ExitCode()); code>>28 == 0xc {
		return fmt.Sprintf("%#x", code), "unhandled exception"
	}
	return "", ""
}
