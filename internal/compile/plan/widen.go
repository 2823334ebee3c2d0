package plan

import "github.com/clove/clove/internal/compile/graph"

// widenSum has a running sum of single precision add up in double precision. The store rounds.
func (s *Step) widenSum() {
	scan, ok := s.Algorithm.(graph.Scan)
	if !ok || !scan.Monotone() || scan.Fold.Type.Real() != graph.Float32 {
		return
	}
	wide, b := graph.Promote(scan.Fold.Type, graph.Float64), s.Body
	scan.Fold = graph.FoldOf(graph.OpAdd, wide, scan.Zero())
	b.Code = append(b.Code, Instr{Code: Cast, Type: wide, Args: []int{b.Values[0]}})
	s.Algorithm, b.Values[0] = scan, len(b.Code)-1
}
