// Kmeans finds clusters among random points. It shows reductions of broadcasts: the
// differences between every point and every centre are never stored.
//
//	go run ./examples/kmeans
package main

import (
	"context"
	"flag"
	"fmt"
	"log"

	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
)

func main() {
	n := flag.Int("n", 100_000, "the number of points in each cluster")
	k := flag.Int("k", 5, "the number of clusters")
	flag.Parse()
	if *n < 1 || *k < 1 {
		log.Fatal("-n and -k must be at least 1")
	}
	dev, err := nd.Open("")
	if err != nil {
		log.Fatal(err)
	}
	ctx, g := context.Background(), random.New(1)
	middles := random.Uniform(g, nd.Float32, -10, 10, *k, 3)
	points, err := nd.Eval(ctx, dev, random.Normal(g, nd.Float32, middles, 1, *n, *k, 3).Reshape(-1, 3))
	if err != nil {
		log.Fatal(err)
	}
	centres, rounds, err := cluster(ctx, points, *k)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("centres after %d rounds:\n%v\n", rounds, centres)
}

// cluster moves k centres, which start at the first points, until they rest.
func cluster(ctx context.Context, points *nd.Array, k int) (centres *nd.Array, rounds int, err error) {
	dev := points.Device()
	state, err := nd.EvalAll(ctx, dev, points.Slice(":?", k), nd.AsExpr(true))
	if err != nil {
		return nil, 0, err
	}
	centres, moved := state[0], state[1]
	defer moved.Close()

	each := points.Slice(":, None") // n × 1 × d, against the centres' k × d
	nearest := nd.ArgMin(nd.Sum(nd.Square(nd.Sub(each, centres)), nd.Axis(2)), nd.Axis(1))
	member := nd.Equal(nearest.Slice(":, None, None"), nd.Arange(nd.Int64, 0, k, 1).Slice(":, None"))
	counts := nd.Sum(member, nd.Axis(0), nd.Float32)
	means := nd.Div(nd.Sum(nd.Where(member, each, 0), nd.Axis(0)), counts)
	next := nd.Where(counts, means, centres) // a centre with no points stays

	for moving := true; moving && rounds < 300; rounds++ {
		// Both right sides are read before either array is written.
		if err = nd.AssignAll(ctx, nd.Set(centres, next), nd.Set(moved, nd.Any(nd.NotEqual(next, centres)))); err != nil {
			return nil, 0, err
		}
		if moving, err = nd.Scalar[bool](ctx, dev, moved); err != nil {
			return nil, 0, err
		}
	}
	return centres, rounds, nil
}
