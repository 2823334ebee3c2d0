//go:build !unix && !windows

package child

import (
	"errors"
	"os"
	"os/exec"
)

func bequeath(*exec.Cmd, *os.File) error { return errors.ErrUnsupported }

func detach(*exec.Cmd) {}

func inheritedPipe(string) (*os.File, error) { return nil, errors.ErrUnsupported }

func die() { os.Exit(1) }

func fatalSignal(*os.ProcessState) (name, reason string) { return "", "" }
