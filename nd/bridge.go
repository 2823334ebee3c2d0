package nd

import (
	"github.com/clove/clove/internal/bridge"
	"github.com/clove/clove/internal/graph"
)

func init() {
	bridge.Node = func(expr any) *graph.Node { return expr.(Expr).node }
	bridge.Expr = func(n *graph.Node) any { return Expr{node: n} }
	bridge.Type = func(dtype any) graph.Type { return dtype.(DType).t }
	bridge.Engine = func(dev any) any { return dev.(*Device).engine }
}
