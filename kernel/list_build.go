package kernel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/clove/clove/cl"
)

// BuiltList is one list of lists. List j is Items[Starts[j]:Starts[j+1]].
type BuiltList[I Index] struct {
	// Items is a *cl.Buffer[T], for the T of its [List], with Count elements.
	Items cl.Memory
	Count int
	// Starts has one element more than there are objects, or with RemoveEmpty, than there are objects
	// with items.
	Starts *cl.Buffer[I]
	// Objects and Places are nil without RemoveEmpty. Objects lists the objects that have items, and
	// Places[i] counts those before object i, with the total at the end.
	Objects, Places *cl.Buffer[I]
}

// Lists are the results of a [ListBuilder], by name.
type Lists[I Index] map[string]BuiltList[I]

// Close frees all the buffers.
func (l Lists[I]) Close() (err error) {
	for _, list := range l {
		if items, ok := list.Items.(io.Closer); ok {
			err = errors.Join(err, items.Close())
		}
		err = errors.Join(err, list.Starts.Close(), list.Objects.Close(), list.Places.Close())
	}
	return err
}

// Omit names a list not to build. It may follow the arguments of [ListBuilder.Run].
type Omit string

// Run builds the lists for the objects from 0 up to a number, and waits.
func (k *ListBuilder[I]) Run(ctx context.Context, objects int, args ...any) (Lists[I], error) {
	if k == nil {
		return nil, errNotMade
	}
	var omitted []string
	for ; len(args) > 0; args = args[:len(args)-1] {
		name, ok := args[len(args)-1].(Omit)
		if !ok {
			break
		}
		omitted = append(omitted, string(name))
	}
	if k.program != nil && (objects < 0 || int(I(objects)) != objects) {
		return nil, k.program.wrap(fmt.Errorf("%d objects cannot be numbered with %T", objects, I(0)))
	}
	lists := Lists[I]{}
	err := k.program.run(append(slices.Clip(args), Length(objects)), false, func(c *call) error {
		b := listBuild[I]{call: c, builder: k, lists: lists, wanted: slices.Repeat([]bool{true}, len(k.lists))}
		for _, name := range omitted {
			if k.find(name) < 0 {
				return fmt.Errorf("there is no list %.60q to omit", name)
			}
			b.wanted[k.find(name)] = false
		}
		return b.run(ctx)
	})
	if err != nil {
		_ = lists.Close()
		return nil, err
	}
	return lists, nil
}

// listBuild is one run of a list builder.
type listBuild[I Index] struct {
	*call
	builder *ListBuilder[I]
	lists   Lists[I]
	wanted  []bool
	passes  listPasses
	// temporaries end with the run.
	temporaries []io.Closer
}

func (b *listBuild[I]) clearOwn() {
	for n := range b.Own {
		b.setOwn(n, cl.Region{})
	}
}

func (b *listBuild[I]) run(ctx context.Context) (err error) {
	defer func() {
		for _, t := range b.temporaries {
			_ = t.Close()
		}
	}()
	if b.passes, err = b.builder.passes.get(b.variant); err != nil {
		return err
	}
	counts := map[int]cl.Region{}
	for n, l := range b.builder.lists {
		if _, counted := counts[l.counter]; b.wanted[n] && !counted {
			if counts[l.counter], err = b.working(8 * b.count); err != nil {
				return err
			}
			b.setOwn(ownPerList*l.counter+listCounts, counts[l.counter])
		}
	}
	if err := b.passes.generate.Run(b.call, b.table()); err != nil {
		return err
	}

	shapes, starts := map[int]BuiltList[I]{}, map[int]cl.Region{}
	for n, region := range counts {
		if shapes[n], starts[n], err = b.measure(ctx, b.builder.lists[n], region); err != nil {
			return err
		}
	}
	b.clearOwn()
	for n, l := range b.builder.lists {
		if b.wanted[n] {
			b.setOwn(ownPerList*l.counter+listStarts, starts[l.counter])
			if err := b.add(n, shapes[l.counter]); err != nil {
				return err
			}
		}
	}
	return b.write(ctx)
}

// indices returns a temporary buffer whose first element is 0, bound as an own pointer.
func (b *listBuild[I]) indices(own int) (*cl.Buffer[I], error) {
	buffer, err := cl.NewBuffer[I](b.queue.Context(), b.count+1)
	if err != nil {
		return nil, err
	}
	b.temporaries = append(b.temporaries, buffer)
	b.setOwn(own, cl.Region{Buffer: buffer.Bytes()})
	return buffer, buffer.Fill(b.queue, 0, 1, 0)
}

// measure scans a list's counts. It returns the list without items, in temporary buffers, and the
// starts of all objects.
func (b *listBuild[I]) measure(ctx context.Context, l list, counts cl.Region) (shape BuiltList[I], starts cl.Region, err error) {
	b.clearOwn()
	b.setOwn(1, counts)
	buffers := make([]*cl.Buffer[I], 1, 4)
	if l.removeEmpty {
		buffers = buffers[:4]
	}
	for i := range buffers {
		if buffers[i], err = b.indices(2 + i); err != nil {
			return shape, starts, err
		}
	}
	report, err := b.newReport(2)
	if err == nil {
		err = b.passes.starts.Run(b.call, b.table())
	}
	if err != nil {
		return shape, starts, err
	}
	totals, err := report.read(ctx)
	if err != nil {
		return shape, starts, err
	}
	if int(I(totals[0])) != totals[0] {
		return shape, starts, fmt.Errorf("list %s has %d items, which overflows %T; use a ListBuilder[int64]", l.name, totals[0], I(0))
	}
	shape, starts = BuiltList[I]{Count: totals[0], Starts: buffers[0]}, cl.Region{Buffer: buffers[0].Bytes()}
	if l.removeEmpty {
		var other error
		shape.Places = buffers[3]
		shape.Starts, err = buffers[1].Sub(0, totals[1]+1)
		shape.Objects, other = buffers[2].Sub(0, totals[1])
		b.temporaries, err = append(b.temporaries, shape.Starts, shape.Objects), errors.Join(err, other)
	}
	return shape, starts, err
}

// add puts a list among the results, with room for its items and views of its shape's buffers.
func (b *listBuild[I]) add(n int, shape BuiltList[I]) (err error) {
	l, built := b.builder.lists[n], BuiltList[I]{Count: shape.Count}
	defer func() { b.lists[l.name] = built }()
	for to, from := range map[**cl.Buffer[I]]*cl.Buffer[I]{&built.Starts: shape.Starts, &built.Objects: shape.Objects, &built.Places: shape.Places} {
		if from != nil {
			if *to, err = cl.View[I](from); err != nil {
				return err
			}
		}
	}
	items, err := l.allocate(b.queue.Context(), shape.Count)
	if err != nil {
		return err
	}
	built.Items = items
	region, err := b.borrow(items)
	if err == nil && shape.Count == 0 {
		region, err = b.working(1) // a null pointer would turn off the check that nothing is appended
	}
	b.setOwn(ownPerList*n+listItems, region)
	return err
}

func (b *listBuild[I]) write(ctx context.Context) error {
	report, err := b.newReport(3)
	if err == nil {
		err = b.passes.generate.Run(b.call, b.table())
	}
	if err != nil {
		return err
	}
	numbers, err := report.read(ctx)
	if err == nil && numbers[0] != 0 {
		l := b.builder.lists[numbers[1]]
		err = fmt.Errorf("object %d appended another number of items to list %s than was counted for list %s",
			numbers[2], l.name, b.builder.lists[l.counter].name)
	}
	return err
}
