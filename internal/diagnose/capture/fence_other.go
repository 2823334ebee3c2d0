//go:build !linux || !(amd64 || arm64)

package capture

// Here buffers have guard zones alone, and a fault ends the child.

func fenced(int) (memory []byte, reach int) { return nil, 0 }

func watchFaults() (faulted func() *fault, stop func()) {
	return func() *fault { return nil }, func() {}
}
