package bench

import (
	"slices"

	"github.com/clove/clove/nd"
)

// benchRelaxSmall is the steps of a five-point stencil with its borders, as one program.
func benchRelaxSmall(s *stage) trial {
	n, steps := min(s.rows, 128), min(s.n/256+4, 500)
	start, p, b := upload(s, s.xs[:n*n], n, n), upload(s, s.xs[:n*n], n, n), upload(s, s.ys[:n*n], n, n)
	around := nd.Add(nd.Add(nd.Add(p.Slice("1:-1, 2:"), p.Slice("1:-1, :-2")), p.Slice("2:, 1:-1")), p.Slice(":-2, 1:-1"))
	relax, err := nd.Compile(s.ctx, s.dev, nd.Set(p, start), nd.For(steps, nil,
		nd.Set(p.Slice("1:-1, 1:-1"), nd.Sub(nd.Mul(0.25, around), nd.Mul(0.01, b.Slice("1:-1, 1:-1")))),
		nd.Set(p.Slice(":, -1"), p.Slice(":, -2")),
		nd.Set(p.Slice("0"), p.Slice("1")),
		nd.Set(p.Slice(":, 0"), p.Slice(":, 1")),
		nd.Set(p.Slice("-1"), 0),
	))
	s.keep(relax, err)
	return inPlace(s, steps*12*n*n, p, func() error { return relax.Run(s.ctx) }, func() []float32 {
		now, next := slices.Clone(s.xs[:n*n]), slices.Clone(s.xs[:n*n])
		for range steps {
			for row := n; row < n*n-n; row += n {
				for i := row + 1; i < row+n-1; i++ {
					next[i] = float32(0.25*(now[i+1]+now[i-1]+now[i+n]+now[i-n])) - float32(0.01*s.ys[i])
				}
				next[row+n-1], next[row] = next[row+n-2], next[row+1]
			}
			copy(next[:n], next[n:])
			clear(next[n*n-n:])
			now, next = next, now
		}
		return now
	})
}

// benchProgramSmall is many runs of a compiled y += a*x, with a new a each time.
func benchProgramSmall(s *stage) trial {
	const rounds = 1000
	xs := s.xs[:min(s.n, 1024)]
	x, y, a := upload(s, xs), upload(s, xs), nd.Placeholder(nd.Float32)
	axpy, err := nd.Compile(s.ctx, s.dev, nd.Set(y, nd.Add(y, nd.Mul(a, x))))
	s.keep(axpy, err)
	run := func() error {
		err := nd.Assign(s.ctx, y, 0)
		for i := 0; i < rounds && err == nil; i++ {
			err = axpy.Run(s.ctx, nd.Bind(a, float32(i)))
		}
		return err
	}
	return inPlace(s, rounds*12*len(xs), y, run, func() []float32 {
		want := make([]float32, len(xs))
		for round := range rounds {
			for i, x := range xs {
				want[i] += float32(float32(round) * x)
			}
		}
		return want
	})
}

// inPlace is the trial of a run that writes an array, with the bits of its plain loop.
func inPlace(s *stage, bytes int, result *nd.Array, run func() error, loop func() []float32) trial {
	return trial{
		bytes: bytes, run: func() (*nd.Array, error) { return nil, run() },
		plain: func() { loop() },
		check: func(*nd.Array) error { return compare(s, result, loop(), 0) },
	}
}
