//go:build !linux

package atomicfile

import (
	"errors"
	"io/fs"
	"os"
)

func openUnnamed(_, _ string, _ fs.FileMode) *os.File { return nil }

func link(*os.File, string) error { return errors.ErrUnsupported }
