package host

import (
	"unsafe"

	"github.com/clove/clove/internal/codegen/ir"
	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/internal/compile/plan"
	"github.com/clove/clove/internal/engine/host/loops"
	"github.com/clove/clove/internal/engine/host/vector"
)

const (
	// fanIn is how many totals one level takes before it passes theirs up. A long
	// chain of float additions loses precision, and at last stalls.
	fanIn = 16
	// downBlock is the block for long lines that lie far apart. A processor fetches
	// ahead only once it has seen a line begin.
	downBlock = 4 * maxBlock
	// reduceTasks is the number of tasks beyond which rows are not cut further.
	reduceTasks = 256
	// partialBytes is the most memory for the totals of the rows' parts.
	partialBytes = 512 << 10
)

// reduceStep cuts the table into bands of rows, and long rows into parts. Each
// tile of a band's part is collapsed to an item for each row, and these climb a
// tree of levels. The parts' totals are combined last.
type reduceStep struct {
	body    *body
	folds   []reduceFold
	results []ir.Operand

	// short says that a tile has whole rows, for which every fold has a loop.
	down, short   bool
	height, width int // of a tile
	bands, parts  int
	span          int // the columns in a part
	bandsPerTask  int
	levels        int
	scratchBytes  int

	// partials has, for each fold, the totals of each part's rows.
	partials         unsafe.Pointer
	partialBytes     int
	task, finishTask func(*worker, int) error
}

// reduceFold is a fold and where its data are.
type reduceFold struct {
	*folder
	// input is the first of the body's values that it takes.
	input int
	// dot, if set, adds up the products of that value and the one numbered factor.
	dot      *vector.Reduction
	multiply *vector.Map
	factor   int
	// These are offsets in a worker's scratch, and in the step's partials.
	spare, levels, partials int
}

func prepareReduce(s *plan.Step, algorithm graph.Reduce) (step, error) {
	b, err := translate(s.Body)
	if err != nil {
		return nil, err
	}
	d := &reduceStep{body: b, results: s.Results, down: b.rows > 1 && b.runsDown()}
	l := layout{block: maxBlock, down: d.down, strided: make([]bool, len(b.values))}
	if d.down && s.Body.Shape[s.Body.Split-1] > maxBlock {
		l.block = downBlock
	}
	input, itemBytes := 0, 0
	for _, fold := range algorithm.Folds {
		f, err := folderOf(fold)
		if err != nil {
			return nil, err
		}
		next := reduceFold{folder: f, input: input}
		if dot := vectorFold("dot", fold); dot != nil && fold.Op == graph.OpAdd && !d.down && b.columns >= longRow && b.leaveProduct(input, fold.Type) {
			next.dot, next.factor = dot, len(b.values)-1
			next.multiply = loops.ApplyIn(vector.Best, graph.OpMul, graph.OpMul.Inputs(fold.Type)).Vector
			l.strided[input], l.strided = true, append(l.strided, true)
		}
		d.folds = append(d.folds, next)
		input += fold.Inputs()
		itemBytes += f.size + 8*graph.Bit(f.arg)
	}
	b.finish(l)
	d.cut(s.Body.Shape[s.Body.Split-1], itemBytes)
	d.short = !d.down && d.width == b.columns
	for i := range d.folds {
		f := &d.folds[i]
		d.short = d.short && f.rows != nil
		f.spare = d.scratchBytes
		f.levels = f.spare + f.bytes(d.height*d.width)
		d.scratchBytes = f.levels + f.bytes(d.levels*d.height)
		f.partials = d.partialBytes
		d.partialBytes += f.bytes(d.parts * b.rows)
	}
	d.task, d.finishTask = d.reduceBands, d.finish
	return d, nil
}

// cut chooses the tiles and the tasks. The rows' last axis has lastRows elements.
func (d *reduceStep) cut(lastRows, itemBytes int) {
	b := d.body
	d.width = evenPart(b.columns, b.block)
	d.height = min(b.rows, b.block/d.width)
	if d.down {
		// Memory is contiguous only within the last axis, so a tile takes it whole.
		line := min(lastRows, b.block)
		d.width = min(b.columns, b.block/line)
		d.height = min(b.rows, b.block/d.width/line*line)
	}
	d.bands = ceilDiv(b.rows, d.height)
	across, perTask := ceilDiv(b.columns, d.width), b.tilesPerTask(d.height*d.width)
	parts := max(1, min(ceilDiv(reduceTasks, d.bands), across/perTask, partialBytes/itemBytes/b.rows))
	tiles := ceilDiv(across, parts)
	d.span, d.parts = tiles*d.width, ceilDiv(across, tiles)
	d.bandsPerTask = max(1, perTask/tiles)
	for d.levels = 1; tiles > fanIn; tiles = ceilDiv(tiles, fanIn) {
		d.levels++
	}
}

func (d *reduceStep) run(r *run) error {
	tasks := ceilDiv(d.bands, d.bandsPerTask) * d.parts
	if d.parts == 1 {
		return r.each(tasks, d.task)
	}
	var err error
	if d.partials, err = r.temporary(d.partialBytes); err != nil {
		return err
	}
	if err = r.each(tasks, d.task); err == nil {
		err = r.each(1, d.finishTask)
	}
	d.partials = nil
	return err
}

func (d *reduceStep) reduceBands(w *worker, task int) error {
	first := task / d.parts * d.bandsPerTask
	for band := first; band < min(first+d.bandsPerTask, d.bands); band++ {
		if err := d.reducePart(w, band, task%d.parts); err != nil {
			return err
		}
	}
	return nil
}

func (d *reduceStep) reducePart(w *worker, band, part int) error {
	b, scratch := d.body, w.scratch(d.scratchBytes)
	t := tile{row: band * d.height, down: d.down}
	t.rows = min(d.height, b.rows-t.row)
	if d.short {
		return d.reduceShortRows(w, t)
	}
	for i := range d.folds {
		f := &d.folds[i]
		f.reset(d.level(f, scratch, 0), d.levels*d.height)
	}
	end, tiles := min((part+1)*d.span, b.columns), 0
	for t.column = part * d.span; t.column < end; t.column += d.width {
		t.columns = min(d.width, end-t.column)
		if err := w.evaluate(b, t); err != nil {
			return err
		}
		// Every fanIn tiles fill one level, and the last tile empties them all.
		tiles++
		full := 0
		for n := tiles; full < d.levels-1 && (n%fanIn == 0 || t.column+d.width >= end); n /= fanIn {
			full++
		}
		for i := range d.folds {
			if err := d.absorb(w, &d.folds[i], scratch, t, full); err != nil {
				return err
			}
		}
	}
	for i := range d.folds {
		f := &d.folds[i]
		if totals := d.level(f, scratch, d.levels-1); d.parts == 1 {
			d.deliver(w.run, i, t.row, t.rows, totals)
		} else {
			f.copy(f.from(d.partialsOf(f), part*b.rows+t.row), totals, t.rows)
		}
	}
	return nil
}

// reduceShortRows reduces a band that is one tile, and so needs no levels.
func (d *reduceStep) reduceShortRows(w *worker, t tile) error {
	t.columns = d.width
	if err := w.evaluate(d.body, t); err != nil {
		return err
	}
	for i := range d.folds {
		f := &d.folds[i]
		totals, err := f.foldTile(w, f.itemsAt(unsafe.Add(w.scratch(d.scratchBytes), f.spare), t.rows), t)
		if err != nil {
			return err
		}
		d.deliver(w.run, i, t.row, t.rows, totals)
	}
	return nil
}

func (f *reduceFold) inputs(w *worker) items {
	if f.arg {
		return items{w.value(f.input), w.value(f.input + 1)}
	}
	return items{values: w.value(f.input)}
}

// foldTile folds each row of the last tile. It works in spare, which holds a tile.
func (f *reduceFold) foldTile(w *worker, spare items, t tile) (items, error) {
	if f.dot == nil {
		return f.collapse(w, spare, f.inputs(w), t)
	}
	x, y := w.at[w.body.values[f.input]], w.at[w.body.values[f.factor]]
	if t.columns >= f.dot.Least() {
		f.dot.Run(spare.values, x, y, t.rows, t.columns)
		return spare, nil
	}
	products := items{values: grow(&w.blocks, t.count()*f.size)}
	f.multiply.Run(t.rows, t.columns, &[4]vector.Operand{t.dense(products.values, f.size).operand(), x, y})
	return f.collapse(w, spare, products, t)
}

// absorb adds a tile to the lowest level, and passes the full levels up.
func (d *reduceStep) absorb(w *worker, f *reduceFold, scratch unsafe.Pointer, t tile, full int) error {
	spare := f.itemsAt(unsafe.Add(scratch, f.spare), d.height*d.width)
	totals, err := f.foldTile(w, spare, t)
	if err != nil {
		return err
	}
	for level := range full + 1 {
		sums := d.level(f, scratch, level)
		if err := f.combine(w, t.rows, sums, sums, totals); err != nil {
			return err
		}
		if level > 0 {
			f.reset(totals, t.rows)
		}
		totals = sums
	}
	return nil
}

func (d *reduceStep) level(f *reduceFold, scratch unsafe.Pointer, level int) items {
	return f.from(f.itemsAt(unsafe.Add(scratch, f.levels), d.levels*d.height), level*d.height)
}

func (d *reduceStep) partialsOf(f *reduceFold) items {
	return f.itemsAt(unsafe.Add(d.partials, f.partials), d.parts*d.body.rows)
}

func (d *reduceStep) finish(w *worker, _ int) error {
	for i := range d.folds {
		f := &d.folds[i]
		partials := d.partialsOf(f)
		totals, err := f.halve(w, partials, partials, d.parts, d.body.rows)
		if err != nil {
			return err
		}
		d.deliver(w.run, i, 0, d.body.rows, totals)
	}
	return nil
}

func (d *reduceStep) deliver(r *run, fold, row, rows int, totals items) {
	from, size := totals.values, d.folds[fold].size
	if d.folds[fold].arg {
		from, size = totals.positions, 8
	}
	copyBytes(unsafe.Add(r.address(d.results[fold].Access), row*size), from, rows*size)
}
