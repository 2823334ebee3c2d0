package capture

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/driver/cdecl"
	"github.com/clove/clove/nd"
)

// A Recording is a launch taken from a running program, whose memory it holds until Close.
type Recording struct {
	Launch
	queue  *cl.Queue
	params []cl.Param
	// types has what each buffer's parameter points to.
	types []cdecl.Type
	// Each argument that holds data has one of these.
	buffers []*cl.Buffer[byte]
	images  []pixels
}

// Record waits for the queue, and reads the arguments of a launch that is yet to be made.
func Record(ctx context.Context, q *cl.Queue, k *cl.Kernel, r cl.Range, args []any) (*Recording, error) {
	switch {
	case q == nil || k == nil:
		return nil, errors.New("the queue or the kernel is nil")
	case slices.ContainsFunc(args, func(arg any) bool { _, ok := arg.(cl.Option); return ok }):
		return nil, errors.New("a captured launch takes no options; wait for its events first")
	case k.Program().Source() == "":
		return nil, fmt.Errorf("kernel %s was not built from one source: %w", k.Name(), errors.ErrUnsupported)
	case len(args) != len(k.Params()):
		return nil, fmt.Errorf("kernel %s: got %d arguments for %d parameters", k.Name(), len(args), len(k.Params()))
	}
	rec := &Recording{
		Launch: Launch{Source: k.Program().Source(), Kernel: k.Name(), Flags: k.Program().Flags(), Args: make([]Arg, len(args))},
		queue:  q, params: k.Params(), types: make([]cdecl.Type, len(args)),
		buffers: make([]*cl.Buffer[byte], len(args)), images: make([]pixels, len(args)),
	}
	rec.Global, rec.Local, rec.Offset = r.Sizes()
	if err := rec.take(ctx, k, args); err != nil {
		rec.Close()
		return nil, err
	}
	return rec, nil
}

func (r *Recording) take(ctx context.Context, k *cl.Kernel, args []any) error {
	total := 0
	for i, arg := range args {
		size, err := r.describe(k, i, arg)
		if err != nil {
			return err
		}
		if total += size; total > MaxBytes {
			return errTooLarge
		}
	}
	r.findAliases()
	if err := wait(ctx, r.queue); err != nil {
		return err
	}
	for i := range r.Args {
		if a := r.Args[i].Data; a != nil {
			a.Bytes = make([]byte, count(a.Shape)*a.DType.Size())
			if err := r.read(i, a.Bytes); err != nil {
				return err
			}
		}
	}
	return nil
}

// describe fills in an argument, all but the bytes of its Data, which it counts.
func (r *Recording) describe(k *cl.Kernel, i int, arg any) (size int, err error) {
	a := &r.Args[i]
	a.Name = cmp.Or(r.params[i].Name, fmt.Sprint("arg", i))
	if a.Bytes, err = k.CheckArg(r.queue, i, arg); err != nil {
		return 0, err
	}
	switch arg := arg.(type) {
	case nil:
		a.Kind = Null
	case cl.LocalMemory:
		a.Kind, a.Size = Local, max(arg.Size(), 1)
	case *cl.Sampler:
		info := arg.Info()
		a.Kind, a.Sampler = Sampler, &SamplerModes{info.Normalized, info.Addressing.String(), info.Filter.String()}
	case anyImage:
		format, shape := arg.Format(), arg.Shape()
		a.Kind, a.Image = Image, &ImageType{arg.Kind().String(), format.Order.String(), format.Type.String()}
		a.Data, size = &Array{DType: channelTypes[format.Type]}, format.PixelSize()
		for _, extent := range axes(arg.Kind(), &shape) {
			a.Data.Shape, size = append(a.Data.Shape, *extent), size**extent
		}
		a.Data.Shape = append(a.Data.Shape, format.PixelSize()/a.Data.DType.Size())
		image, err := imageOrigin{handle: arg.Handle(), format: format}.open(r.queue.Context())
		if err != nil {
			return 0, err
		}
		r.images[i] = image
	case cl.Memory:
		a.Kind = Buffer
		if a.Data, err = formOf(arg); err != nil {
			return 0, err
		}
		if r.types[i], err = cdecl.OfParam(k, r.queue, i); err != nil {
			return 0, err
		}
		a.Size = r.types[i].Size
		r.buffers[i], err = cl.View[byte](arg)
		size = r.buffers[i].Len()
	default:
		if a.Kind = Value; len(a.Bytes) == 0 {
			err = fmt.Errorf("kernel %s, argument %s: a %T cannot be captured: %w", r.Kernel, a.Name, arg, errors.ErrUnsupported)
		}
	}
	return size, err
}

// formOf returns the type and the shape of memory.
func formOf(m cl.Memory) (*Array, error) {
	// A kernel may store any byte in an array of bools.
	if v, ok := m.(nd.Value); ok && v.DType().Kind() != 'b' && v.DType().Kind() != 'V' {
		return &Array{DType: v.DType(), Shape: v.Shape()}, nil
	}
	region, err := m.Borrow()
	if err != nil {
		return nil, err
	}
	if region.Release != nil {
		defer region.Release()
	}
	outer := []int{region.Len}
	if v, ok := m.(nd.Value); ok {
		outer = v.Shape()
	}
	dtype, inner := elementOf(region.Elem)
	return &Array{DType: dtype, Shape: slices.Concat(outer, inner)}, nil
}

var kindTypes = map[reflect.Kind]nd.DType{
	reflect.Int8: nd.Int8, reflect.Int16: nd.Int16, reflect.Int32: nd.Int32, reflect.Int64: nd.Int64, reflect.Int: nd.Int64,
	reflect.Uint8: nd.Uint8, reflect.Uint16: nd.Uint16, reflect.Uint32: nd.Uint32, reflect.Uint64: nd.Uint64, reflect.Uint: nd.Uint64,
	reflect.Uintptr: nd.Uint64, reflect.Bool: nd.Uint8, reflect.Float32: nd.Float32, reflect.Float64: nd.Float64,
	reflect.Complex64: nd.Complex64, reflect.Complex128: nd.Complex128,
}

// elementOf describes a Go type as an array. A struct that has no dtype is bytes.
func elementOf(t reflect.Type) (nd.DType, []int) {
	switch {
	case t.Kind() == reflect.Array:
		dtype, shape := elementOf(t.Elem())
		return dtype, append([]int{t.Len()}, shape...)
	case t.Kind() == reflect.Uint16 && t.Name() == "Float16":
		return nd.Float16, nil
	case t.Kind() != reflect.Struct:
		return kindTypes[t.Kind()], nil
	}
	var fields []nd.Field
	for f := range t.Fields() {
		dtype, shape := elementOf(f.Type)
		padding := fmt.Sprint(paddingPrefix, f.Offset)
		switch name := cmp.Or(f.Tag.Get("cl"), f.Name); {
		case f.Type.Size() == 0:
		case f.Name == "_":
			fields = append(fields, nd.Field{Name: padding, Type: dtype, Shape: shape})
		case strings.HasPrefix(f.Type.String(), "cl.Vec3["):
			fields = append(fields, nd.Field{Name: name, Type: dtype, Shape: []int{3}}, nd.Field{Name: padding, Type: dtype})
		default:
			fields = append(fields, nd.Field{Name: name, Type: dtype, Shape: shape})
		}
	}
	if dtype, err := nd.StructOf(fields...); err == nil && dtype.Size() == int(t.Size()) {
		return dtype, nil
	}
	return nd.Uint8, []int{int(t.Size())}
}

// findAliases gives one Memory to the arguments that overlap, directly or through others.
func (r *Recording) findAliases() {
	region := func(i int) cl.Region {
		return cl.Region{Buffer: r.buffers[i], Len: r.buffers[i].Len(), Elem: reflect.TypeFor[byte]()}
	}
	for i := range r.Args {
		for j := range i {
			sameImage := r.images[i] != nil && r.images[j] != nil && r.images[i].image().Handle() == r.images[j].image().Handle()
			if !sameImage && !region(i).Overlaps(region(j)) {
				continue
			}
			r.Args[j].Memory = cmp.Or(r.Args[j].Memory, j+1)
			r.Args[i].Memory = cmp.Or(r.Args[i].Memory, i+1)
			from, to := r.Args[i].Memory, r.Args[j].Memory
			for m := range r.Args {
				if r.Args[m].Memory == from {
					r.Args[m].Memory = to
				}
			}
		}
	}
	for _, group := range r.allocations() {
		if r.Args[group[0]].Kind != Buffer {
			continue
		}
		first := slices.MinFunc(group, func(i, j int) int { return r.buffers[i].Origin() - r.buffers[j].Origin() })
		for _, i := range group {
			r.Args[i].Offset = r.buffers[i].Origin() - r.buffers[first].Origin()
		}
	}
}

func (r *Recording) read(i int, dst []byte) error {
	b := r.buffers[i]
	if b == nil {
		return r.images[i].read(r.queue, dst)
	}
	if b.Flags()&(cl.HostNoAccess|cl.HostWriteOnly) == 0 {
		return b.Read(r.queue, 0, dst)
	}
	staged, err := cl.NewBuffer[byte](r.queue.Context(), len(dst))
	if err != nil {
		return err
	}
	defer staged.Close()
	if err := errors.Join(staged.Copy(r.queue, 0, b, 0, len(dst)), r.queue.Barrier()); err != nil {
		return err
	}
	return staged.Read(r.queue, 0, dst)
}

// Finish waits for the launch, and reads its results.
func (r *Recording) Finish(ctx context.Context) error {
	if err := wait(ctx, r.queue); err != nil {
		return err
	}
	r.Device = DeviceName(r.queue.Device())
	for i := range r.Args {
		a := &r.Args[i]
		if a.Data == nil || !writable(r.params[i]) {
			continue
		}
		a.Result = a.Data.blank()
		if err := r.read(i, a.Result.Bytes); err != nil {
			return err
		}
		a.Result.keepPadding(r.types[i].Padding(), a.Data)
	}
	return nil
}

// Close lets go of the program's memory.
func (r *Recording) Close() {
	for i := range r.Args {
		_ = r.buffers[i].Close() // these are only further references
		if r.images[i] != nil {
			_ = r.images[i].Close()
		}
	}
}

func wait(ctx context.Context, q *cl.Queue) error {
	done, err := q.Marker()
	if err != nil {
		return err
	}
	defer done.Close()
	return done.Wait(ctx)
}
