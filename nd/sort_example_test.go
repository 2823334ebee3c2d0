package nd_test

import (
	"context"
	"fmt"
	"log"

	"github.com/clove/clove/nd"
)

func ExampleTopK() {
	dev, err := nd.Open("host")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	scores, err := nd.From(dev, []float32{4, 9, 4, 9, 1})
	if err != nil {
		log.Fatal(err)
	}
	best, where := nd.TopK(scores, 3)
	fmt.Println(nd.Get[float32](context.Background(), dev, best))
	fmt.Println(nd.Get[int64](context.Background(), dev, where))
	// Output:
	// [9 9 4] <nil>
	// [1 3 0] <nil>
}

func ExampleMatMul() {
	dev, err := nd.Open("host")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	a, err := nd.From(dev, []int32{1, 2, 3, 4, 5, 6}, 2, 3)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(nd.Get[int32](context.Background(), dev, nd.MatMul(a, a.T())))
	// Output: [14 32 32 77] <nil>
}
