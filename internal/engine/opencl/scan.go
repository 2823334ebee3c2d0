package opencl

import (
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
)

func (g *generator) scanStep(scan graph.Scan) (queuer, error) {
	if err := g.supportedFunc(scan.Fold.Func); err != nil {
		return nil, err
	}
	// The starts of segments have a hook of their own, and are no part of an item.
	values, body := g.body.Values, *g.body
	body.Values, g.body = values[:1], &body

	spec := skeleton.ScanSpec{Segmented: scan.Segmented, Exact: scan.Exact(), Monotone: scan.Monotone(), OneRow: body.Rows() == 1}
	if scan.Exclusive {
		spec.Output = skeleton.Exclusive
	}
	// Scattered stores cost more than scattered loads, so the result decides.
	strides := g.storeAccess(0).Strides
	spec.Down = !spec.OneRow && strides[body.Split-1] < strides[len(strides)-1]
	if g.widen(len(body.Shape)-1, scan.Fold); spec.Down || g.tier == skeleton.CPU {
		g.width = 1
	}
	g.loadHooks()
	g.foldHooks([]graph.Fold{scan.Fold})
	switch result := g.storeAccess(0); {
	case scan.Finish != nil:
		g.printf("CLOVE_INLINE void clove_store(%s, clove_item item) {\n%s%s    *%s = stored_0;\n}\n\n", placeParams,
			g.coordinates(), g.call(scan.Finish, 0, "stored", []string{"item.f0"}), g.address(result, ""))
	case result.t != scan.Fold.Type:
		g.printf("CLOVE_INLINE void clove_store(%s, clove_item item) {\n%s    *%s = %s;\n}\n\n", placeParams,
			g.coordinates(), g.address(result, ""), g.library.Cast(scan.Fold.Type, result.t, 1, "item.f0"))
	default:
		g.storeHooks()
	}
	if g.width > 1 {
		g.printf("CLOVE_INLINE void clove_set_lane(clove_wide* wide, int lane, clove_item item) { wide->f0.lane[lane] = item.f0; }\n\n")
	}
	if scan.Segmented {
		g.printf("CLOVE_INLINE bool clove_starts(%s) {\n%s", placeParams, g.coordinates())
		for v := range body.Code {
			g.printf("%s", g.statement(body.Code, v, ""))
		}
		g.printf("    return %s;\n}\n", variable(values[1]))
	}
	table := g.table()
	spec.Hooks = g.hooks()
	kernels, err := skeleton.NewScan(g.compiler, spec)
	return func(r *run) error { return kernels.Run(r, table) }, err
}
