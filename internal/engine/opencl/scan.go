package opencl

import (
	"github.com/clove/clove/internal/codegen/printer"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/graph"
)

func (b *builder) scanStep(scan graph.Scan) (queuer, error) {
	// The starts of segments have a hook of their own, and are no part of an item.
	body := b.Body
	b.item.Fields = b.item.Fields[:1]

	spec := skeleton.ScanSpec{Segmented: scan.Segmented, Exact: scan.Exact(), Monotone: scan.Monotone(), OneRow: body.Rows() == 1}
	if scan.Exclusive {
		spec.Output = skeleton.Exclusive
	}
	// Scattered stores cost more than scattered loads, so the result decides.
	result := body.Accesses[body.Stores[0]]
	spec.Down = !spec.OneRow && result.Strides[body.Split-1] < result.Strides[b.axis]
	if b.widenFolds(scan.Fold); spec.Down || b.compiler.Target().Tier == skeleton.CPU || result.Type != scan.Fold.Type {
		b.Width = 1
	}
	b.printFolds(scan.Fold)
	b.SetLane(b.hook("set_lane"), b.item)

	store, total := taking(b.item), 0
	if scan.Finish != nil {
		total = store.Call(scan.Finish, 0, total)
	}
	store.Body, store.Values, store.Stores = body, []int{store.Cast(total, result.Type)}, body.Stores
	b.printBoth("store", store)
	if scan.Segmented {
		b.Print(printer.Hook{Name: b.hook("starts"), Body: body, Code: body.Code, Values: body.Values[1:], Gives: printer.Plain(graph.Bool)})
	}
	table := b.table()
	spec.Hooks = b.hooks()
	kernels, err := skeleton.NewScan(b.compiler, spec)
	return func(r *run) error { return kernels.Run(r, table) }, err
}
