package chunked

import (
	"errors"
	"strings"
	"testing"

	"github.com/clove/clove/internal/compile/graph"
)

const rows, columns = 100_000, 40

var limits = Limits{Memory: 4 << 20, Chunk: 256 << 10}

func source(shape ...int) *graph.Node {
	return (&Source{Type: graph.Float32, Count: graph.Count(shape)}).Node(shape)
}

func sum(x *graph.Node, axes graph.Axes) *graph.Node {
	return graph.Reduction(graph.FoldOf(graph.OpAdd, graph.Float32, 0), x, axes)
}

func minus(a, b *graph.Node) *graph.Node {
	n, _ := graph.Apply(graph.OpSub, graph.Float32, a, b)
	return n
}

// novel is an algorithm that the package has never heard of, which keeps its rows apart.
type novel struct{ graph.Sort }

func TestPassesReadTheirSourceAsOftenAsTheyMust(t *testing.T) {
	x := source(rows, columns)
	_, unknown := graph.Run(graph.Job{Algorithm: novel{}, Axes: 2, Results: []graph.Result{{Type: x.Type, Shape: x.Shape}}}, []*graph.Node{x}, nil)
	for name, c := range map[string]struct {
		output *graph.Node
		reads  int
	}{
		"a total":                  {sum(x, 3), 1},
		"the total of each column": {sum(x, 1), 1},
		"centred columns":          {minus(x, sum(x, 1)), 2},
		"centred rows":             {minus(x, graph.Reshape(sum(x, 2), rows, 1)), 1},
		"sorted rows":              {graph.Sorted(graph.Sort{}, x)[0], 1},
		"a new algorithm":          {unknown[0], 1},
		"a product with a matrix":  {graph.MatrixProduct(x, standIn(x.Type, []int{columns, 30})), 1},
		"a product with a vector":  {graph.MatrixProduct(standIn(x.Type, []int{1, rows}), x), 1},
		"sums by key":              {graph.SumsByKey(graph.Cast(x, graph.Int32), x, 100, false), 1},
	} {
		passes, err := Plan([]*graph.Node{c.output}, RowMajor, limits)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		read := 0
		for _, p := range passes {
			covered := 0
			for i := range p.Chunks() {
				chunk := p.Preview(i)
				read, covered = read+chunk.Bytes, covered+graph.Count(chunk.Box.Shape)
				if Depth*chunk.Bytes > limits.Memory {
					t.Errorf("%s: a chunk takes %d bytes", name, chunk.Bytes)
				}
			}
			if want := graph.Count(p.Tasks[0].domain); covered != want {
				t.Errorf("%s: the chunks cover %d points of %d", name, covered, want)
			}
		}
		if want := c.reads * bytesOf(x); read < want || read > want+want/50 {
			t.Errorf("%s: %d bytes are read, want %d", name, read, want)
		}
	}
}

func TestWhatNeedsAllItsDataAtOnceIsRefusedByName(t *testing.T) {
	x := source(rows * columns)
	for activity, n := range map[string]*graph.Node{
		"sorting":         graph.Sorted(graph.Sort{}, x)[0],
		"a running total": graph.Scan{Fold: graph.FoldOf(graph.OpAdd, x.Type, 0)}.Of(x, nil, 0),
	} {
		_, err := Plan([]*graph.Node{minus(n, x)}, RowMajor, limits)
		if refusal, ok := errors.AsType[*Refusal](err); !ok || refusal.Node != n || !strings.Contains(err.Error(), activity+" needs 15.3 MiB") {
			t.Errorf("%s: got %v", activity, err)
		}
	}
}
