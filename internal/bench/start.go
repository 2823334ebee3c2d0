package bench

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/clove/clove/internal/diagnose/child"
	"github.com/clove/clove/nd"
)

// firstResult opens a device, and sends the time from then until it has downloaded the chain
// workload for a few elements.
var firstResult = child.NewJob("bench-first-result", func(ctx context.Context, selector string, send func(time.Duration)) error {
	dev, err := nd.Open(selector)
	if err != nil {
		return err
	}
	defer dev.Close()
	const log2n = 10
	start := time.Now()
	s := newStage(ctx, dev, log2n)
	if s.err != nil {
		return s.err
	}
	t := benchChain(s)
	result, err := t.run()
	if err == nil {
		err = t.check(result)
	}
	send(time.Since(start))
	return err
})

// temporaryFolder is the function that removes one.
type temporaryFolder func()

func (remove temporaryFolder) Close() error {
	remove()
	return nil
}

// starting is the trial of a process's first result. Its caches, the driver's too, are either
// empty or as the process before it left them.
func starting(s *stage, empty bool) trial {
	if _, err := s.dev.Queue(); err != nil {
		return trial{} // the host engine builds nothing
	}
	folder, remove, err := child.TempDir("clove-bench-")
	if err != nil {
		s.err = err
		return trial{}
	}
	s.held = append(s.held, temporaryFolder(remove))
	var options child.Options
	for _, name := range []string{"CLOVE_CACHE", "CUDA_CACHE_PATH", "POCL_CACHE_DIR"} {
		options.Env = append(options.Env, name+"="+filepath.Join(folder, "caches", name))
	}
	took := new(time.Duration)
	return trial{
		bytes: 12 << 10, took: took,
		run: func() (*nd.Array, error) {
			if empty {
				if err := os.RemoveAll(filepath.Join(folder, "caches")); err != nil {
					return nil, err
				}
			}
			return nil, firstResult.Run(s.ctx, s.selector, options, func(d time.Duration) { *took = d })
		},
		check: func(*nd.Array) error { return nil }, // the process has checked it
	}
}

func benchFirstResult(s *stage) trial { return starting(s, true) }

func benchLaterResult(s *stage) trial { return starting(s, false) }
