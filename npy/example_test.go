package npy_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/clove/clove/nd"
	"github.com/clove/clove/npy"
)

// A file that is larger than the device is summed a slab at a time.
func ExampleReader_Next() {
	ctx := context.Background()
	dev, err := nd.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	var file bytes.Buffer
	if err := npy.Write(ctx, dev, &file, nd.Arange(nd.Int32, 0, 10, 1).Reshape(5, 2)); err != nil {
		log.Fatal(err)
	}

	r, err := npy.NewReader(&file)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.DType(), r.Shape())
	for {
		slab, err := r.Next(ctx, dev, 2)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			log.Fatal(err)
		}
		total, err := nd.Scalar[int64](ctx, dev, nd.Sum(slab))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(slab.Shape(), total)
		slab.Close()
	}
	// Output:
	// int32 [5 2]
	// [2 2] 6
	// [2 2] 22
	// [1 2] 17
}
