package nd

import (
	"github.com/clove/clove/internal/bridge"
	"github.com/clove/clove/internal/compile/graph"
)

func init() {
	bridge.Arange = func(t graph.Type, start, stop, step *graph.Node) (*graph.Node, error) {
		e := arange(dtypeFrom(t), exprFrom(start), exprFrom(stop), exprFrom(step))
		return e.node(), e.err()
	}
	bridge.Linspace = func(t graph.Type, start, stop *graph.Node, n int, endpoint bool) (*graph.Node, error) {
		e := newSpacing(exprFrom(start), exprFrom(stop), n, endpoint).as(dtypeFrom(t))
		return e.node(), e.err()
	}
	bridge.Histogram = func(x, weights *graph.Node, bins int, low, high *graph.Node) (*graph.Node, *graph.Node, error) {
		var options []HistogramOption
		if weights != nil {
			options = append(options, Weights(exprFrom(weights)))
		}
		counts, edges := histogram(exprFrom(x), bins, exprFrom(low), exprFrom(high), options)
		return counts.node(), edges.node(), counts.err()
	}
}
