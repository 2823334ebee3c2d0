package nd_test

import (
	"context"
	"fmt"
	"log"

	"github.com/clove/clove/nd"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	ctx := context.Background()
	dev := must(nd.Open(""))
	defer dev.Close()

	x := must(nd.From(dev, []float32{1, 2, 3}))
	y := must(nd.From(dev, []float32{4, 6, 3}))

	fmt.Println(must(nd.Get[float32](ctx, dev, nd.Add(nd.Mul(2, x), nd.Mul(3, y)))))
	fmt.Println(must(nd.Scalar[float32](ctx, dev, nd.Sqrt(nd.Sum(nd.Square(nd.Sub(x, y)))))))
	// Output:
	// [14 22 15]
	// 5
}

func ExampleAssignAll() {
	ctx := context.Background()
	dev := must(nd.Open(""))
	defer dev.Close()

	a, b := must(nd.Zeros(dev, nd.Int64)), must(nd.Ones(dev, nd.Int64))
	for range 50 {
		if err := nd.AssignAll(ctx, nd.Set(a, b), nd.Set(b, nd.Add(a, b))); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(must(nd.Scalar[int](ctx, dev, a)))
	// Output: 12586269025
}

func ExampleCompile() {
	ctx := context.Background()
	dev := must(nd.Open(""))
	defer dev.Close()
	x, history := must(nd.From(dev, []float32{8, 16})), must(nd.Zeros(dev, nd.Float32, 3))

	rate, t := nd.Placeholder(nd.Float32), nd.Counter()
	decay := must(nd.Compile(ctx, dev, nd.For(3, t,
		nd.Set(x, nd.Mul(x, rate)),
		nd.SetAt(history, []nd.Value{t}, nd.Sum(x)),
	)))
	defer decay.Close()
	if err := decay.Run(ctx, nd.Bind(rate, 0.5)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(x, history)
	// Output: [1. 2.] [12.  6.  3.]
}
