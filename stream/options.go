package stream

// Option is an option of an evaluation: [ChunkBytes] or [OnProgress].
type Option interface{ apply(*evaluation) }

// ChunkBytes is about how much memory one chunk takes, with its inputs, temporaries and results.
// Four chunks are on their way at once. The default is 32 MiB. Chunks are smaller if the device
// is short of memory, and larger if smaller ones would read the same data again and again.
type ChunkBytes int

const defaultChunkBytes = 32 << 20

func (n ChunkBytes) apply(e *evaluation) { e.chunkBytes = int(n) }

// OnProgress has f called after each chunk, on the goroutine that started the evaluation, which
// waits for it.
func OnProgress(f func(Progress)) Option { return onProgress(f) }

type onProgress func(Progress)

func (f onProgress) apply(e *evaluation) { e.progress = f }

// Progress says how far an evaluation has come.
type Progress struct {
	// Fraction is the share of the work of all passes that is done. It rises to 1.
	Fraction float64
}
