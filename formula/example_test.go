package formula_test

import (
	"context"
	"fmt"
	"log"

	"github.com/clove/clove/formula"
	"github.com/clove/clove/nd"
)

func ExampleExpr() {
	dev, err := nd.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	x, err := nd.From(dev, []float32{1, 2, 3, 4, 5, 6}, 2, 3)
	if err != nil {
		log.Fatal(err)
	}

	e := formula.Expr("k * (x - x.min(axis=1, keepdims=True))", formula.Vars{"x": x, "k": 0.5})
	fmt.Println(nd.Get[float32](context.Background(), dev, e))
	// Output: [0 0.5 1 0 0.5 1] <nil>
}

func ExampleEval() {
	dev, err := nd.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	fmt.Println(formula.Eval(context.Background(), dev, "i = arange(n); i[i % 3 == 1]", formula.Vars{"n": 12}))
	// Output: [ 1  4  7 10] <nil>
}

func ExampleEval_loop() {
	dev, err := nd.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()

	fmt.Println(formula.Eval(context.Background(), dev, `
		u = np.zeros(5, np.float32)
		u[-1] = 100
		for _ in range(steps):
			u[1:-1] = (u[:-2] + u[2:]) / 2
		np.round(u)`, formula.Vars{"steps": 200}))
	// Output: [  0.  25.  50.  75. 100.] <nil>
}

func ExampleError() {
	fmt.Println(formula.Expr("2 * sinn(pi)", nil).Err())
	// Output:
	// formula: column 5: unknown name "sinn"; did you mean "sin"?
	//     2 * sinn(pi)
	//         ^
}

func ExampleCompile() {
	ctx := context.Background()
	dev, err := nd.Open("")
	if err != nil {
		log.Fatal(err)
	}
	defer dev.Close()
	u, err := nd.From(dev, []float32{0, 0, 0})
	if err != nil {
		log.Fatal(err)
	}

	shift, err := formula.Compile(ctx, dev, "for _ in range(2): u[1:] = u[:-1] + step", formula.Vars{"u": u, "step": 1.0})
	if err != nil {
		log.Fatal(err)
	}
	defer shift.Close()
	err = shift.Run(ctx, formula.Vars{"step": 0.5})
	fmt.Println(u, err)
	// Output: [0.  0.5 1. ] <nil>
}
