// Cities prints the great-circle distances between some cities, and each one's nearest
// neighbour. It shows broadcasting, and a formula written with operators.
//
//	go run ./examples/cities
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"os"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/nd"
)

// place is an element of an array: a struct of numbers moves to a device as it is.
type place struct{ Latitude, Longitude float32 }

var (
	names  = []string{"Paris", "London", "New York", "Lima", "Nairobi", "Tokyo", "Sydney"}
	places = []place{{48.86, 2.35}, {51.51, -0.13}, {40.71, -74.01}, {-12.05, -77.04}, {-1.29, 36.82}, {35.68, 139.69}, {-33.87, 151.21}}
)

func main() {
	dev, err := nd.Open("")
	if err == nil {
		err = run(context.Background(), dev, os.Stdout)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dev *nd.Device, out io.Writer) error {
	p, err := nd.From(dev, places)
	if err != nil {
		return err
	}
	defer p.Close()

	// A column against a row gives every pair.
	km := formula.Expr(`
		h = sin((lat[:, None] - lat)/2)**2 + cos(lat[:, None]) * cos(lat) * sin((lon[:, None] - lon)/2)**2
		2 * 6371 * arcsin(sqrt(minimum(h, 1)))`,
		formula.Vars{"lat": nd.Deg2Rad(p.Field("Latitude")), "lon": nd.Deg2Rad(p.Field("Longitude"))})
	table, err := nd.Get[float32](ctx, dev, km)
	if err != nil {
		return err
	}

	// The pairs fuse into the reduction, so this would need no more memory for a million places.
	n := len(places)
	others := nd.Where(nd.Eye(nd.Bool, n, n, 0), math.Inf(1), km)
	nearest, err := nd.Get[int](ctx, dev, nd.ArgMin(others, nd.Axis(1)))
	if err != nil {
		return err
	}
	for i, name := range names {
		fmt.Fprintf(out, "%-8s %5.0f km; nearest: %s\n", name, table[i*n:][:n], names[nearest[i]])
	}
	return nil
}
