package opencl

import (
	"errors"
	"fmt"

	"github.com/clove/clove/internal/compile/graph"
)

// dispatch builds the generator's step.
func (g *generator) dispatch() (queuer, error) {
	switch algorithm := g.step.Algorithm.(type) {
	case nil:
		return g.mapStep()
	case graph.Reduce:
		return g.reduceStep(g.steps)
	case graph.Indexed:
		return g.indexedStep(algorithm)
	case graph.Sort:
		return g.sortStep(algorithm)
	case graph.Pick:
		return g.pickStep(algorithm)
	case graph.Search:
		return g.searchStep(algorithm)
	case graph.MatMul:
		return g.matMulStep()
	case graph.Scan:
		return g.scanStep(algorithm)
	case graph.Mark:
		return g.markStep()
	case graph.Compact:
		return g.compactStep(algorithm)
	case graph.Histogram:
		return g.histogramStep(algorithm)
	case graph.Scatter:
		return g.scatterStep()
	}
	return nil, fmt.Errorf("%v on a driver: %w", g.step.Algorithm, errors.ErrUnsupported)
}
