package chunked

import (
	"slices"

	"github.com/clove/clove/internal/compile/graph"
)

// Task computes one node, a box of its domain at a time. Each box gives a partial result for
// one tile of the node, and the partial results of a tile are combined.
type Task struct {
	Node *graph.Node
	// Fold combines partial results. Each is one value, or with Arg the extreme and its position.
	Fold graph.Fold

	domain []int
	// folded are the axes of the domain that the node lacks.
	folded  graph.Axes
	partial func(r *restrictor, box Box) []*graph.Node
	// level is greater than that of every task that this one needs.
	level int
	// leaves says that the tiles leave the device.
	leaves bool
}

// Tile is the part of the node to which a box of the domain adds.
func (t *Task) Tile(box Box) Box {
	if t.folded == graph.AllAxes(len(t.domain)) {
		return whole(t.Node.Shape)
	}
	start, _ := t.folded.Split(box.Start)
	shape, _ := t.folded.Split(box.Shape)
	return Box{start, shape}
}

func fillTask(n *graph.Node) *Task {
	return &Task{Node: n, domain: n.Shape, partial: func(r *restrictor, box Box) []*graph.Node {
		return []*graph.Node{r.restrict(n, box)}
	}}
}

// foldTask returns the task of a job's result, or nil unless the job can be done in parts that
// are then combined.
func foldTask(n *graph.Node) *Task {
	partitioner, ok := n.In[0].Job.Algorithm.(graph.Partitioner)
	if !ok {
		return nil
	}
	p := partitioner.Partition(n.In[0])
	if p == nil {
		return nil
	}
	return &Task{Node: n, Fold: p.Fold, domain: p.Domain, folded: p.Folded, partial: func(r *restrictor, box Box) []*graph.Node {
		return p.Partial(r.inputs(n, box, p.Follows))
	}}
}

// chooser decides which nodes become tasks.
type chooser struct {
	limits Limits
	// lazy computes the rows of a job in the chunk that needs them, where eager choice would
	// give the job a pass of its own.
	lazy  bool
	tasks []*Task
	seen  map[*graph.Node]dependence
}

// dependence is what a node needs.
type dependence struct {
	// level is the greatest of the tasks' that it reads, and task its own, if it has one.
	level int
	task  *Task
	// streams says that it reads a source other than through a task.
	streams bool
}

func bytesOf(n *graph.Node) int { return n.Count() * n.Type.Size() }

func (c *chooser) small(n *graph.Node) bool { return bytesOf(n) <= c.limits.Memory/4 }

func (c *chooser) add(t *Task, reads dependence) dependence {
	t.level = reads.level + 1
	c.tasks = append(c.tasks, t)
	c.seen[t.Node] = dependence{level: t.level, task: t}
	return c.seen[t.Node]
}

// keep makes a node a task, if it is not one.
func (c *chooser) keep(n *graph.Node) dependence {
	if d := c.visit(n); d.task == nil {
		c.add(fillTask(n), d)
	}
	return c.seen[n]
}

// keepIfSmall is for an input that is needed whole, which would otherwise be read for each chunk.
func (c *chooser) keepIfSmall(n *graph.Node) {
	if c.visit(n).streams && c.small(n) {
		c.keep(n)
	}
}

func (c *chooser) visitAll(nodes []*graph.Node) (all dependence) {
	for _, n := range nodes {
		d := c.visit(n)
		all.level, all.streams = max(all.level, d.level), all.streams || d.streams
	}
	return all
}

func (c *chooser) visit(n *graph.Node) dependence {
	if d, ok := c.seen[n]; ok || n.Count() == 0 {
		return d
	}
	if _, ok := n.Array.(*Source); ok {
		if bytesOf(n) <= min(c.limits.Chunk, c.limits.Memory/64) {
			return c.add(fillTask(n), dependence{})
		}
		return dependence{streams: true}
	}
	if isJobResult(n) {
		return c.visitJob(n)
	}
	if n.Class == graph.TakeNode {
		table := n.In[0]
		if indexed := table.Shape[n.Index:][:len(n.In)-1]; !c.lazy || graph.Count(indexed) == table.Count() {
			c.keepIfSmall(table)
		}
	}
	c.seen[n] = c.visitAll(n.In)
	return c.seen[n]
}

func (c *chooser) visitJob(n *graph.Node) dependence {
	run := n.In[0]
	follows := follows(run)
	axes := independent(run, follows...)
	inline := func(reads dependence) bool { return !c.small(n) || c.lazy && reads.streams && axes != 0 }
	if task := foldTask(n); task != nil {
		if reads := c.visitAll(run.In); !inline(reads) {
			return c.add(task, reads)
		}
	}
	// An input that does not follow every independent axis is read again for other parts.
	var reread []*graph.Node
	for i, x := range run.In {
		if axes == 0 || independent(run, follows[i]) != axes {
			reread = append(reread, x)
		}
	}
	if axes != 0 && len(reread) == len(run.In) { // the largest has to stream
		slices.SortStableFunc(reread, func(a, b *graph.Node) int { return a.Reads - b.Reads })
		reread = reread[:len(reread)-1]
	}
	for _, x := range reread {
		c.keepIfSmall(x)
	}
	reads := c.visitAll(run.In)
	if !inline(reads) {
		return c.add(fillTask(n), reads)
	}
	c.seen[n] = reads
	return reads
}
