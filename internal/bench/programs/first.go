package programs

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/clove/clove/internal/diagnose/child"
	"github.com/clove/clove/nd"
)

// firstRun describes a program's inputs to another process. That one takes zeros for them, since
// making the true ones would start the driver's compiler before the clock.
type firstRun struct {
	Selector, Program string
	Size              Size
	Inputs            []Summary
}

var firstRunJob = child.NewJob("bench-first-run", func(ctx context.Context, run firstRun, send func(time.Duration)) error {
	chosen, err := Choose([]string{run.Program})
	if err != nil {
		return err
	}
	dev, err := nd.Open(run.Selector)
	if err != nil {
		return err
	}
	defer dev.Close()
	in := chosen[0].bare(ctx, dev, run.Size)
	defer in.close()
	for i, name := range chosen[0].inputNames() {
		a, err := zeros(ctx, dev, run.Inputs[i])
		if err != nil {
			return err
		}
		in.vars[name], in.inputs = a, append(in.inputs, a)
	}
	if err := dev.Wait(ctx); err != nil {
		return err
	}
	took, err := in.timed()
	send(took)
	return err
})

var inputTypes = []nd.DType{
	nd.Bool, nd.Int8, nd.Int16, nd.Int32, nd.Int64, nd.Uint8, nd.Uint16, nd.Uint32, nd.Uint64,
	nd.Float16, nd.Float32, nd.Float64, nd.Complex64, nd.Complex128,
}

// zeros uploads them, which needs no kernel.
func zeros(ctx context.Context, dev *nd.Device, like Summary) (*nd.Array, error) {
	dtype := inputTypes[slices.IndexFunc(inputTypes, func(t nd.DType) bool { return t.String() == like.DType })]
	a, err := nd.Empty(dev, dtype, like.Shape...)
	if err != nil {
		return nil, err
	}
	return a, nd.WriteBytes(ctx, a, make([]byte, a.Size()*dtype.Size()))
}

// firstResults times the first run in a process with empty caches, the driver's too, and in the next.
func (o Options) firstResults(p Program, in *instance) (first, later float64, err error) {
	folder, remove, err := child.TempDir("clove-bench-")
	if err != nil {
		return 0, 0, err
	}
	defer remove()
	var options child.Options
	for _, name := range []string{"CLOVE_CACHE", "CUDA_CACHE_PATH", "POCL_CACHE_DIR"} {
		options.Env = append(options.Env, name+"="+filepath.Join(folder, name))
	}
	run := firstRun{Selector: o.Selector, Program: p.Name, Size: o.Size}
	for _, a := range in.inputs {
		run.Inputs = append(run.Inputs, Summary{DType: a.DType().String(), Shape: a.Shape()})
	}
	for _, ms := range []*float64{&first, &later} {
		if err := firstRunJob.Run(in.ctx, run, options, func(d time.Duration) { *ms = milliseconds(d) }); err != nil {
			return 0, 0, err
		}
	}
	return first, later, nil
}
