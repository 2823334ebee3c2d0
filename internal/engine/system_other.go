//go:build !linux && !darwin && !windows

package engine

func bounds(own int64) []bound {
	return []bound{{name: "the memory that is assumed", limit: unknownMemory, used: own}}
}

func mapPages(bytes int) ([]byte, error) { return make([]byte, bytes), nil }

func unmapPages([]byte) {}
