// Program is a first program of somebody who has only just fetched the library.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/clove/clove/nd"
)

func main() {
	dev, err := nd.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	x, err := nd.From(dev, []float32{1, 2, 3, 4})
	if err != nil {
		log.Fatal(err)
	}
	sum, err := nd.Scalar[float32](context.Background(), dev, nd.Sum(nd.Square(nd.Add(nd.Mul(2, x), 1))))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(sum)
}
