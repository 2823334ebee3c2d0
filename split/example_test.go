package split_test

import (
	"context"
	"fmt"
	"log"

	"github.com/clove/clove/nd"
	"github.com/clove/clove/split"
)

// Heat spreads along a rod that lies on two devices.
func Example() {
	check := func(err error) {
		if err != nil {
			log.Fatal(err)
		}
	}
	ctx := context.Background()
	a, err := nd.Open("host") // or all of nd.OpenAll("gpu")
	check(err)
	defer a.Close()
	b, err := nd.Open("host")
	check(err)
	defer b.Close()

	l, err := split.NewLayout([]*nd.Device{a, b}, 8, split.Halo(1))
	check(err)
	u, err := split.Scatter(ctx, l, []float32{0, 0, 0, 16, 0, 0, 0, 0})
	check(err)
	defer u.Close()
	for range 2 {
		check(l.Each(ctx, func(ctx context.Context, p split.Part) error {
			v := u.Padded(p)
			return nd.Assign(ctx, v.Slice("1:-1"), nd.Div(nd.Add(v.Slice(":-2"), v.Slice("2:")), 2))
		}))
		check(u.Exchange(ctx))
	}
	rod, err := split.Gather[float32](ctx, u)
	check(err)
	total, err := split.Sum[float32](ctx, l, func(p split.Part) nd.Value { return nd.Sum(u.Local(p)) })
	check(err)
	fmt.Println(rod, total)
	// Output: [0 4 0 8 0 4 0 0] [16]
}
