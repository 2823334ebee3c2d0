package skeleton

import "github.com/clove/clove/internal/codegen/ir"

type contractTuning struct {
	group int
	// totalBytes is the room in a work-item's registers for its totals, and work the most additions in its loop.
	totalBytes, work int
	// groupsPerUnit is how many groups it takes to keep one unit busy.
	groupsPerUnit int
}

var contractTunings = []tuned[contractTuning]{
	{tier: CPU, values: contractTuning{group: 1, groupsPerUnit: 4}},
	{tier: GPU, values: contractTuning{group: 256, totalBytes: 64, work: 200, groupsPerUnit: 8}},
	{tier: NVIDIA, values: contractTuning{group: 256, totalBytes: 128, work: 400, groupsPerUnit: 24}},
}

// ContractionOf returns the tiles in which a device gains from reducing a body, if there are any.
func ContractionOf(target Target, b *ir.Body) (ir.Contraction, bool) {
	widthAxes := len(b.Shape)
	if target.Tier == CPU {
		widthAxes = 1
	}
	c, ok := b.Contraction(widthAxes)
	ok = ok && !b.Weight().HeavyFunc
	return c, ok && (target.Tier == CPU || sideBytes(b, c.Left)+sideBytes(b, c.Right) <= target.LocalBytes/1024*(1+15*bit(c.Height == 1)))
}

// sideBytes bounds the size of the item that has some values.
func sideBytes(b *ir.Body, values []int) (bytes int) {
	align := 1
	for _, t := range ir.TypesOf(b.Code, values) {
		bytes, align = bytes+t.Size(), max(align, t.Align())
	}
	return divideUp(bytes, align) * align
}

// ContractSpec describes a reduction that is an [ir.Contraction]. It needs the hooks of a [ReduceSpec]
// but for clove_load, and in its place
//
//	clove_left  clove_load_left(clove_index row, clove_index column)
//	clove_right clove_load_right(clove_index row, clove_index column)
//	clove_item  clove_accumulate(clove_index row, clove_index column, clove_item total, clove_left left, clove_right right)
//
// with no right if the height is 1. A CPU has no left either, and the rest only in their wide forms,
// which run across the width from any row. With a height of 1 it may have a right that is the same in every column.
type ContractSpec struct {
	Hooks
	ir.Contraction
	Body *ir.Body
	// Rounds says that a long chain of totals would lose precision.
	Rounds bool
}

// Contract is a reduction in tiles, in an order that depends only on the table's extent and the device.
type Contract struct {
	program
	spec ContractSpec
	// A group's tile has height by width rows, and takes depth columns at a time.
	height, width, depth int
	groupsPerUnit        int
}

// NewContract compiles a contraction.
func NewContract(c Compiler, spec ContractSpec) (*Contract, error) {
	target := c.Target()
	tuning := tune(target, contractTunings)
	k := &Contract{spec: spec, groupsPerUnit: tuning.groupsPerUnit}
	values := defines{"RIGHT": bit(spec.Height > 1), "ROUNDS": bit(spec.Rounds), "BATCH": 4}
	var err error
	if target.Tier == CPU {
		k.height, k.width = 1+63*bit(spec.Height > 1), spec.Hooks.Width
		k.depth = min(128, floorPower((32<<10)/(k.width*max(sideBytes(spec.Body, spec.Right)*bit(spec.Height > 1), 1))))
		values["HEIGHT"], values["DEPTH"], values["FIXED"] = k.height, k.depth, bit(spec.Height == 1 && len(spec.Right) > 0)
		k.program, err = build(c, spec.Hooks, 1, values, []string{"contract_cpu.cl", "reduce_finish_cpu.cl"}, "clove_contract", "clove_reduce_finish")
		return k, err
	}
	// A work-item takes as many rows as its registers and its code have room for.
	each := floorPower(min(tuning.totalBytes>>bit(spec.Rounds && spec.Height > 1)/max(spec.ItemBytes, 4), tuning.work/spec.Body.Weight().Cost))
	eachWidth := min(each, 4)
	eachHeight := 1
	if spec.Height > 1 {
		eachWidth = min(eachWidth, 1<<((log2(each)+1)/2))
		eachHeight = min(each/eachWidth, ceilPower(divideUp(spec.Height, 4)))
	}
	left, right := sideBytes(spec.Body, spec.Left), sideBytes(spec.Body, spec.Right)
	for group := floorPower(min(tuning.group, target.GroupSize, target.LocalBytes/spec.ItemBytes)); ; group = k.group {
		across := group
		if spec.Height > 1 {
			across = min(group, max(min(16, ceilPower(divideUp(spec.Contraction.Width, eachWidth))), group/ceilPower(divideUp(spec.Height, eachHeight))))
		} else {
			eachWidth = min(eachWidth, floorPower(spec.Contraction.Width/group))
		}
		k.height, k.width = group/across*eachHeight, across*eachWidth
		k.depth = min(16<<(4*bit(spec.Height == 1)), floorPower(min(target.LocalBytes/2, 16<<10)/(k.height*left+k.width*right)))
		values["ACROSS"], values["EACH_HEIGHT"], values["EACH_WIDTH"], values["DEPTH"] = across, eachHeight, eachWidth, k.depth
		values["LEFT_ALONG"], values["RIGHT_ALONG"] = bit(readsAlong(spec.Body, spec.Left)), bit(readsAlong(spec.Body, spec.Right))
		files := []string{"fold_gpu.cl", "contract_gpu.cl", "reduce_finish_gpu.cl"}
		if k.program, err = build(c, spec.Hooks, group, values, files, "clove_contract", "clove_reduce_finish"); err != nil || k.group == group {
			return k, err
		}
	}
}

// readsAlong reports whether the loads of some values are denser along the columns than down the rows.
func readsAlong(b *ir.Body, values []int) bool {
	side := *b
	side.Values, side.Stores = values, nil
	pruned := side.Pruned()
	main := pruned.MainLoad()
	if main < 0 {
		return false
	}
	strides := pruned.Accesses[main].Strides
	along := max(strides[len(strides)-1], -strides[len(strides)-1])
	for _, stride := range strides[:b.Split] {
		if stride != 0 && max(stride, -stride) < along {
			return false
		}
	}
	return true
}

// Run queues the contraction.
func (k *Contract) Run(q Queue) error {
	const room = 16 << 20 // for partial results
	spec := &k.spec
	rows, columns := spec.Body.Rows(), spec.Body.Columns()
	across, down := divideUp(spec.Contraction.Width, k.width), divideUp(spec.Height, k.height)
	tiles := spec.Batches * down * across
	splits := max(min(k.groupsPerUnit*k.target.Units/tiles, columns/max(k.depth, 128), room/(rows*spec.ItemBytes)), 1)
	span := divideUp(columns, splits)
	if spec.Height > 1 {
		span = divideUp(span, k.depth) * k.depth
	}
	splits = divideUp(columns, span)
	s := scratches{q: q}
	partials := s.take(bit(splits > 1) * splits * rows * spec.ItemBytes)
	if s.err != nil {
		return s.err
	}
	err := q.Launch(k.kernels[0], tiles*splits, k.group, Args{
		number(spec.Height), number(spec.Contraction.Width), number(columns), number(span), number(splits), partials,
	})
	if err != nil || splits == 1 {
		return err
	}
	return finishReduction(q, k.program, rows, splits, partials)
}
