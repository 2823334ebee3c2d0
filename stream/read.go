package stream

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/clove/clove/internal/compile/chunked"
)

const (
	// maxCopiers is how many goroutines it takes to copy as fast as a bus carries.
	maxCopiers = 8
	// pieceBytes is worth a goroutine, and pieceRuns as many calls to the system.
	pieceBytes = 1 << 20
	pieceRuns  = 256
)

// readers holds a pass's reader of each source.
type readers map[*chunked.Source]chunked.Reader

func (r readers) close() {
	for _, reader := range r {
		reader.Close()
	}
}

// piece is consecutive elements of a source, and their place.
type piece struct {
	dst   []byte
	first int
}

// read makes a chunk's loads.
func (r readers) read(ctx context.Context, staging []byte, loads []chunked.Load) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(maxCopiers, runtime.GOMAXPROCS(0)))
	inOrder := map[*chunked.Source][]piece{}
	start := func(reader chunked.Reader, pieces []piece) {
		group.Go(func() error {
			for _, p := range pieces {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := reader.Read(p.dst, p.first); err != nil {
					return err
				}
			}
			return nil
		})
	}
	for _, l := range loads {
		if r[l.Source] == nil {
			r[l.Source] = l.Source.Open()
		}
		pieces := piecesOf(l, staging)
		if !l.Source.Concurrent {
			inOrder[l.Source] = append(inOrder[l.Source], pieces...)
			continue
		}
		for batch := range slices.Chunk(pieces, min(max(pieceBytes/len(pieces[0].dst), 1), pieceRuns)) {
			start(r[l.Source], batch)
		}
	}
	for source, pieces := range inOrder {
		slices.SortStableFunc(pieces, func(a, b piece) int { return a.first - b.first })
		start(r[source], pieces)
	}
	return group.Wait()
}

func piecesOf(l chunked.Load, staging []byte) (pieces []piece) {
	size := l.Source.Type.Size()
	most := pieceBytes / size
	for at, first := range l.Runs() {
		for done := 0; done < l.Length; done += most {
			pieces = append(pieces, piece{staging[at+done*size:][:min(most, l.Length-done)*size], first + done})
		}
	}
	return pieces
}

func copyInParallel(dst, src []byte) {
	var group sync.WaitGroup
	share := max(len(src)/min(maxCopiers, runtime.GOMAXPROCS(0))+1, pieceBytes)
	for at := 0; at < len(src); at += share {
		group.Go(func() { copy(dst[at:], src[at:min(at+share, len(src))]) })
	}
	group.Wait()
}
