// Conjugate solves Poisson's equation on a square by conjugate gradients. It shows a
// program that loops until a value on the device is small enough.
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
	state, err := nd.EvalAll(ctx, dev, nd.ZerosLike(b), b, b, nd.AsExpr(0))
	if err != nil {
		return nil, 0, err
	}
	x, r, p, steps := state[0], state[1], state[2], state[3]
	defer r.Close()
	defer p.Close()
	defer steps.Close()

	// Each statement reads an expression afresh, so what must outlast a write is held by Let.
	rr := nd.VDot(r, r)
	goal, setGoal := nd.Let(nd.Mul(rr, tolerance*tolerance))
	before, setBefore := nd.Let(rr)
	alpha, setAlpha := nd.Let(nd.Div(before, nd.VDot(p, apply(p))))
	solver, err := nd.Compile(ctx, dev, setGoal, nd.While(nd.Greater(rr, goal), 10*x.Size(),
		setBefore, setAlpha,
		nd.Set(x, nd.Add(x, nd.Mul(alpha, p))),
		nd.Set(r, nd.Sub(r, nd.Mul(alpha, apply(p)))),
		nd.Set(p, nd.Add(r, nd.Mul(nd.Div(rr, before), p))),
		nd.Set(steps, nd.Add(steps, 1)),
	))
	if err == nil {
		defer solver.Close()
		err = solver.Run(ctx)
	}
	n, readErr := nd.Scalar[int](ctx, dev, steps)
	return x, n, errors.Join(err, readErr)
}
