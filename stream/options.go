package stream

// Option is an option of an evaluation: [ChunkBytes] or [Progress].
type Option interface{ apply(*evaluation) }

// ChunkBytes is about how much memory one chunk takes, with its inputs, temporaries and results.
// Four chunks are on their way at once. The default is 32 MiB. Chunks are smaller if the device
// is short of memory, and larger if smaller ones would read the same data again and again.
type ChunkBytes int

const defaultChunkBytes = 32 << 20

func (n ChunkBytes) apply(e *evaluation) { e.chunkBytes = int(n) }

// Progress is a function that is called after each chunk, on the goroutine that started the
// evaluation, which waits for it.
type Progress func(Status)

func (p Progress) apply(e *evaluation) { e.progress = p }

// Status says how far an evaluation has come.
type Status struct {
	// Fraction is the share of the work of all passes that is done. It rises to 1.
	Fraction float64
}
