//go:build !linux && !darwin && !windows

package doctor

import "runtime"

func readSystem() system { return system{os: runtime.GOOS} }
