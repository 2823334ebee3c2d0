package bench

import (
	"math"

	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
)

// drawn is the trial of a float32 draw, whose plain loop makes two elements from two words.
func drawn(s *stage, tolerance float64, draw func(*random.Generator) nd.Expr, pair func(a, b uint32) (x, y float32)) trial {
	const seed = 1
	stream := random.New(seed).Reserve(0)
	build := func() nd.Expr { return draw(random.New(seed)) }
	return mapped(s, 4*s.n, tolerance, build, (s.n+3)/4, func(want []float32, start, end int) {
		for i := start; i < end; i++ {
			var block [4]float32
			w := stream.Block(uint64(i))
			block[0], block[1] = pair(w[0], w[1])
			block[2], block[3] = pair(w[2], w[3])
			copy(want[4*i:], block[:])
		}
	})
}

func benchUniform(s *stage) trial {
	draw := func(g *random.Generator) nd.Expr { return random.Uniform(g, nd.Float32, 0, 1, s.n) }
	return drawn(s, 0, draw, func(a, b uint32) (x, y float32) { return float32(a>>8) * 0x1p-24, float32(b>>8) * 0x1p-24 })
}

func benchNormal(s *stage) trial {
	draw := func(g *random.Generator) nd.Expr { return random.Normal(g, nd.Float32, 0, 1, s.n) }
	return drawn(s, floatTolerance, draw, func(a, b uint32) (x, y float32) {
		r := math.Sqrt(-2 * math.Log(float64(float32(a|1))*0x1p-32))
		sin, cos := math.Sincos(2 * math.Pi * 0x1p-32 * float64(b))
		return float32(r * cos), float32(r * sin)
	})
}
