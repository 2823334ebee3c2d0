// Conjugate solves Poisson's equation on a square by conjugate gradients. It shows an
// iteration whose scalars stay on the device, so that the program seldom waits.
//
//	go run ./examples/conjugate
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"

	"github.com/clove/clove/nd"
)

func main() {
	size := flag.Int("size", 255, "the number of unknowns along a side")
	flag.Parse()
	if *size < 1 {
		log.Fatal("-size must be at least 1")
	}
	dev, err := nd.Open("")
	if err != nil {
		log.Fatal(err)
	}
	ctx, spacing := context.Background(), 1/float32(*size+1)
	u, steps, err := solve(ctx, dev, laplacian, nd.Full(spacing*spacing, *size, *size), 1e-5)
	if err != nil {
		log.Fatal(err)
	}
	peak, err := nd.Scalar[float32](ctx, dev, nd.Max(u))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("after %d steps, the peak of -Δu = 1 is %.5f\n", steps, peak)
}

// laplacian is the five-point -Δ, with zeros around the grid.
func laplacian(u nd.Value) nd.Expr {
	p := nd.Pad(u, [][2]int{{1, 1}})
	around := nd.Add(nd.Add(p.Slice(":-2, 1:-1"), p.Slice("2:, 1:-1")), nd.Add(p.Slice("1:-1, :-2"), p.Slice("1:-1, 2:")))
	return nd.Sub(nd.Mul(4, u.Expr()), around)
}

// solve returns the x for which apply(x) is b, to a fraction of b's norm. The operator must be
// symmetric and positive definite.
func solve(ctx context.Context, dev *nd.Device, apply func(nd.Value) nd.Expr, b nd.Value, tolerance float64) (*nd.Array, int, error) {
	state, err := nd.EvalAll(ctx, dev, nd.ZerosLike(b), b, b, nd.VDot(b, b))
	if err != nil {
		return nil, 0, err
	}
	x, r, p, rr := state[0], state[1], state[2], state[3]
	defer r.Close()
	defer p.Close()
	defer rr.Close()

	// One whole step, built once. Every right side sees the arrays as they were before it.
	ap := apply(p)
	alpha := ratio(rr.Expr(), nd.VDot(p, ap))
	nextR := nd.Sub(r, nd.Mul(alpha, ap))
	nextRR := nd.VDot(nextR, nextR)
	step := []nd.Assignment{
		nd.Set(x, nd.Add(x, nd.Mul(alpha, p))), nd.Set(r, nextR),
		nd.Set(p, nd.Add(nextR, nd.Mul(ratio(nextRR, rr.Expr()), p))), nd.Set(rr, nextRR),
	}

	var goal float64
	for steps := range 10*x.Size() + 1 {
		if steps%10 == 0 {
			left, err := nd.Scalar[float64](ctx, dev, rr)
			if steps == 0 {
				goal = left * tolerance * tolerance
			}
			if err != nil || left <= goal {
				return x, steps, err
			}
		}
		if err := nd.AssignAll(ctx, step...); err != nil {
			return nil, 0, err
		}
	}
	return nil, 0, errors.New("the iteration did not converge")
}

// ratio is 0 once the residual is, which can be between two looks at it.
func ratio(a, b nd.Expr) nd.Expr { return nd.Where(b, nd.Div(a, b), 0) }
