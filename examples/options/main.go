// Options prices European calls by Monte Carlo. It shows random draws that fuse into a
// reduction, so that no path is ever stored.
//
//	go run ./examples/options -paths 100000000
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"

	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
)

const spot, rate, volatility, years = 100, 0.05, 0.2, 1.5

func main() {
	paths := flag.Int("paths", 10_000_000, "the number of simulated prices")
	flag.Parse()
	if *paths < 2 {
		log.Fatal("a standard error needs at least 2 paths")
	}
	dev, err := nd.Open("")
	if err != nil {
		log.Fatal(err)
	}
	g := random.New(1)
	for strike := 80.0; strike <= 120; strike += 10 {
		price, deviation, err := call(context.Background(), dev, g, strike, *paths)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("strike %3.0f: %7.4f ± %.4f\n", strike, price, deviation)
	}
}

// call returns a price and its standard error. The strike and the generator's position are
// arguments of the kernel, so only the first call compiles anything.
func call(ctx context.Context, dev *nd.Device, g *random.Generator, strike float64, paths int) (price, deviation float64, err error) {
	growth := random.Normal(g, nd.Float32, (rate-volatility*volatility/2)*years, volatility*math.Sqrt(years), paths)
	payoff := nd.Mul(math.Exp(-rate*years), nd.Maximum(nd.Sub(nd.Mul(spot, nd.Exp(growth)), strike), 0))
	moments, err := nd.Get[float64](ctx, dev, nd.Stack(0, nd.Mean(payoff), nd.Mean(nd.Square(payoff))))
	if err != nil {
		return 0, 0, err
	}
	return moments[0], math.Sqrt((moments[1] - moments[0]*moments[0]) / float64(paths)), nil
}
