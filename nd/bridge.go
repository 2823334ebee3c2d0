package nd

import (
	"github.com/clove/clove/internal/bridge"
	"github.com/clove/clove/internal/compile/graph"
)

func init() {
	bridge.Node = func(expr any) *graph.Node { return expr.(Expr).node }
	bridge.Expr = func(n *graph.Node) any { return Expr{node: n} }
	bridge.Type = func(dtype any) graph.Type { return dtype.(DType).t }
	bridge.Engine = func(dev any) any { return dev.(*Device).engine }
	bridge.ShareBuffer = func(a, b *graph.Node) bool {
		x, y := arrayUnder(a), arrayUnder(b)
		return x != nil && y != nil && x.aliases(y)
	}
	bridge.Arange = func(t graph.Type, start, stop, step *graph.Node) (*graph.Node, error) {
		e := arange(DType{t}, Expr{node: start}, Expr{node: stop}, Expr{node: step})
		return e.node, e.err
	}
	bridge.Linspace = func(t graph.Type, start, stop *graph.Node, n int, endpoint bool) (*graph.Node, error) {
		e := newSpacing(Expr{node: start}, Expr{node: stop}, n, endpoint).as(DType{t})
		return e.node, e.err
	}
	bridge.Histogram = func(x, weights *graph.Node, bins int, low, high *graph.Node) (*graph.Node, *graph.Node, error) {
		var options []HistogramOption
		if weights != nil {
			options = append(options, Weights(Expr{node: weights}))
		}
		counts, edges := histogram(Expr{node: x}, bins, Expr{node: low}, Expr{node: high}, options)
		return counts.node, edges.node, counts.err
	}
}
