package stream_test

import (
	"context"
	"fmt"
	"log"

	"github.com/clove/clove/nd"
	"github.com/clove/clove/stream"
)

func Example() {
	dev, err := nd.Open("host", nd.MemoryLimit(1<<20))
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	samples := make([]float64, 1<<19) // 4 MiB
	for i := range samples {
		samples[i] = float64(i % 4)
	}
	x := stream.From(samples)
	if err := stream.Read(context.Background(), dev, samples, nd.Sub(x, nd.Mean(x))); err != nil {
		log.Fatal(err)
	}
	fmt.Println(samples[:4])
	// Output: [-1.5 -0.5 0.5 1.5]
}
