//go:build linux || darwin

package engine

import "golang.org/x/sys/unix"

// mapPages returns memory from outside any heap. As in a heap, a vector load may run past its end.
func mapPages(bytes int) ([]byte, error) {
	const slack = 256
	pages, err := unix.Mmap(-1, 0, bytes+slack, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	preferHugePages(pages)
	return pages[:bytes], nil
}

func unmapPages(pages []byte) { _ = unix.Munmap(pages[:cap(pages)]) }
